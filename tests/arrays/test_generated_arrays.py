"""On generated steps about arrays, nothing that is true or proved is refuted."""

from collections import Counter
from random import Random

from gpverify.claims.arrays import with_dimensions
from gpverify.claims.statements import Goal
from gpverify.kernel.theorem import Theorem
from gpverify.numeric.arrays.check import check_on_matrices
from gpverify.numeric.evidence import Effort
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, blocks, definite, op, shape
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import ONE, ArraySymbol, Symbol
from gpverify.tactics.arrays.prove import prove_with_arrays

SHORT, LONG = 60, 3000
n, p, c = Symbol("n"), Symbol("p"), Symbol("c")
A, B, S = (ArraySymbol(name, n, n) for name in "ABS")
X, C = ArraySymbol("X", n, p), ArraySymbol("C", p, p)
x, y, w = ArraySymbol("x", n, ONE), ArraySymbol("y", n, ONE), ArraySymbol("w", p, ONE)
LETTERS = [A, B, S, X, C, x, y, w]


def T(term):
    return op("transpose", term)


def mul(*factors):
    return multiply_all(factors)


CONDITIONS = [
    definite(S), definite(C), definite(B, False), A.eq(T(A)), op("det", A).ne(0), c > 0,
    op("rank", X).eq(p), mul(T(X), X).eq(op("identity", p)), mul(B, B).eq(B), mul(A, x).eq(y),
]  # fmt: skip


def drawn(random, size, depth):
    """A term of this shape, which may well be undefined."""
    rows, columns = size
    leaves = [z for z in (*LETTERS, *map(T, LETTERS)) if shape(z) == size]
    leaves += [op("identity", rows)] * (rows == columns != ONE) + [c, ONE + 1] * (
        size == (ONE, ONE)
    )
    if depth == 0:
        return random.choice(leaves)

    def part(*size):
        return drawn(random, size, random.randrange(depth))

    middle = random.choice([n, p, ONE])
    options = [
        lambda: part(*size) + part(*size),
        lambda: mul(part(rows, middle), part(middle, columns)),
        lambda: mul(part(rows, middle), part(middle, columns)),
        lambda: T(part(columns, rows)),
        lambda: mul(part(ONE, ONE), part(*size)),
        lambda: op("hadamard", part(*size), part(*size)),
        lambda: mul(
            blocks([[part(rows, n), part(rows, p)]]),
            blocks([[part(n, columns)], [part(p, columns)]]),
        ),
    ]
    if rows == columns:
        options += [lambda: op("inverse", part(*size))] * 2
    if size == (ONE, ONE):
        options += [
            lambda name=name: op(name, part(n, n)) for name in ("trace", "det", "det", "norm")
        ]
        options += [lambda: op("trace", op("kronecker", part(n, n), part(p, p)))]
    if size == (n, ONE):
        options += [lambda: op("gradient", part(ONE, ONE), x, x)]
        options += [lambda: mul(op("diag", part(n, ONE)), part(n, ONE))]
    if size == (n, n):
        options += [lambda: op("gradient", part(ONE, ONE), A, A)]
    return random.choice(options)()


def rewritten(term):
    """Terms that a careless hand might write for this one. Some are equal to it."""
    match term:
        case ArrayOp(
            "transpose" | "inverse" | "det" | "trace" as name,
            (t.Apply("mul" | "add" as way, parts),),
        ):
            for order in (parts, parts[::-1]):
                yield t.Apply(way, tuple(op(name, z) for z in order))
                yield op(name, t.Apply(way, order))
        case ArrayOp("transpose" | "inverse", (ArrayOp("transpose" | "inverse" as name, (z,)),)):
            yield from (z, op(name, op(term.op, z)))
        case t.Apply("mul", (a, t.Apply("add", (b, d)))):
            yield from (mul(a, b) + mul(a, d), mul(b, a) + mul(d, a))
        case t.Apply("mul" | "add" as way, parts):
            yield t.Apply(way, parts[::-1])
    yield from (T(term), mul(term, op("inverse", term), term), op("inverse", op("inverse", term)))
    if not isinstance(term, ArraySymbol) and getattr(term, "op", "") not in ("identity", "blocks"):
        for k, child in enumerate(
            term.children[: 1 if getattr(term, "op", "") == "gradient" else None]
        ):
            for new in rewritten(child):
                yield term.with_children([*term.children[:k], new, *term.children[k + 1 :]])


def test_nothing_that_is_proved_is_refuted(request):
    draws, counts = LONG if request.config.getoption("--full") else SHORT, Counter()
    for seed in range(draws):
        random = Random(seed)
        term = drawn(random, random.choice([(ONE, ONE), (n, n), (n, ONE), (n, p)]), 3)
        other = random.choice(list(rewritten(term)))
        given = random.sample(CONDITIONS, random.randrange(5))
        given += [t.Defined(term)] * (seed % 2)
        goal = with_dimensions(Goal(tuple(given), term.eq(other)))
        is_proved = isinstance(prove_with_arrays(goal), Theorem)
        evidence = check_on_matrices(goal, Effort(points=15), shrinks=False)
        assert not (is_proved and evidence.witness), (seed, str(goal.conclusion), evidence.witness)
        counts[is_proved, evidence.outcome] += 1
    assert min(counts[True, "agreed"], counts[False, "failed"]) > draws // 6
