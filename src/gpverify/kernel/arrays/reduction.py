"""The rule for a goal about arrays: it holds if the goal about numbers that it reduces to does."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations

from gpverify.claims.arrays import random_names, with_dimensions
from gpverify.claims.statements import Goal
from gpverify.kernel.arrays.normal import Normal
from gpverify.kernel.arrays.scalars import Scalars
from gpverify.kernel.arrays.stated import Stated
from gpverify.kernel.arrays.words import MakeSimplifier, Poly, identity, product
from gpverify.kernel.errors import Rejected
from gpverify.kernel.language import fits
from gpverify.kernel.theorem import Context, Ground, ProofSession, Theorem, _distinct, _seal, states
from gpverify.library.arrays import CAUCHY_SCHWARZ, DETERMINANTS, GAUSSIAN_INTEGRAL
from gpverify.library.principles import Principle
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, array_symbols, has_arrays, op, shape, transposed
from gpverify.syntax.queries import conjuncts, quantified_conjuncts
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import ONE, ZERO, ArraySymbol, Compare, Condition, Term
from gpverify.syntax.traversal import parts_through


def by_arrays(
    goal: Goal,
    session: ProofSession,
    simplifier: MakeSimplifier,
    prove: Callable[[Goal], Theorem],
    entrywise: bool = False,
) -> Theorem:
    """The goal must state that its dimensions are positive integers. `prove` may be `Rejected`."""
    _check(goal)
    facts = list(conjuncts(*goal.hypotheses))
    scalars = Scalars(Context(filter(fits(Condition), facts), session))
    normal = Normal(scalars, Stated(facts, random_names(goal)), simplifier, entrywise)
    facts = sorted(filter(has_arrays, facts), key=lambda fact: isinstance(fact, t.Defined))
    try:
        _lowered(normal, facts, goal.conclusion)
    except Rejected:
        if not normal.algebra.relations:
            raise
    # The first pass has met each inverse, so that the second can use all relations throughout.
    if normal.algebra.relations:
        normal.forget()
    conclusion = _lowered(normal, facts, goal.conclusion)
    used = {x.op for x in goal.conclusion.walk() if isinstance(x, ArrayOp)}
    principles: list[Principle] = [DETERMINANTS] if used & {"det", "inverse"} else []
    principles += [GAUSSIAN_INTEGRAL] if "integral" in used else []
    premises = []
    if conclusion != t.TRUE:
        if "det" in used:
            normal.inverses.state_determinants()
        for bound in _bounds(goal.conclusion):
            with suppress(Rejected):
                scalars.learn(normal.number(bound.lhs) <= normal.number(bound.rhs))
                principles.append(CAUCHY_SCHWARZ)
        reduced = Goal(scalars.hypotheses(), conclusion)
        premises.append(theorem := prove(reduced))
        if not states(theorem, reduced):
            raise Rejected("the premise is not what the arrays reduce to")
    trusted = [g for g in session._grounds if not isinstance(g, Condition)]
    grounds: list[Ground] = _distinct([*premises, *trusted, *principles])
    return _seal("matrix algebra", goal.hypotheses, goal.conclusion, grounds)


def _check(goal: Goal) -> None:
    if not set(with_dimensions(goal).hypotheses) <= set(goal.hypotheses):
        raise Rejected("the dimensions are not stated to be positive integers")
    parts = [part for _, part in quantified_conjuncts(*goal.hypotheses)]
    if any(isinstance(x, t.IsRandom) and not isinstance(x.subject, ArraySymbol) for x in parts):
        raise Rejected("no rule applies to random numbers beside arrays")
    nodes = (*goal.hypotheses, goal.conclusion)
    names = t.And(nodes).free | t.And(nodes).family_names | {x.name for x in array_symbols(*nodes)}
    if any(sign in name for name in names for sign in "‹⟨∙"):
        raise Rejected("a name has a sign that the kernel keeps for its own names")


def _lowered(normal: Normal, facts: list[Condition], conclusion: Condition) -> Condition:
    for fact in facts:
        with suppress(Rejected), normal.assuming(True):  # a hypothesis may always be left out
            _learn(normal, fact)
    parts = [part for claim in conjuncts(conclusion) for part in _needed(normal, claim)]
    return parts[0] if len(parts) == 1 else t.And(tuple(parts))


def _learn(normal: Normal, fact: Condition) -> None:
    algebra = normal.algebra
    match fact:
        case t.Defined(term) if term.sort.shape:
            normal.array(term)
        case t.Defined(term):
            normal.scalars.learn(t.Defined(normal.number(term)))
        case Compare(ArrayOp("definiteness", (matrix,)), ">" | ">=" as sign, t.ZERO):
            poly = normal.array(matrix)
            algebra.relate(poly, poly.transposed)
            if not isinstance(matrix, ArraySymbol):
                normal.definite[poly] = max(int(sign == ">"), normal.definite.get(poly, 0))
        case Compare(lhs, "=", rhs) if lhs.sort.shape or rhs.sort.shape:
            left, right = _sides(normal, lhs, rhs)
            algebra.relate(left, right)
            for one, other in ((left, right), (right, left)):
                if len(one.terms) == 1 and other == identity(other.rows):
                    # A square matrix with an inverse on one side has it on the other too.
                    ((word, value),) = one.terms.items()
                    for k in (k for k in range(1, len(word)) if word[k].rows == one.rows):
                        algebra.relate(product(word[k:] + word[:k]).scaled(value), other)
                    if any(x.kind == "symbol" and x.rows == x.columns for x in word):
                        normal.inverses.know_determinant(one, other)
        case Compare(lhs, sign, rhs):
            normal.scalars.learn(Compare(normal.number(lhs), sign, normal.number(rhs)))


def _sides(normal: Normal, lhs: Term, rhs: Term) -> tuple[Poly, Poly]:
    """The number 0 may stand for an array of zeros."""
    left, right = normal.array(lhs), normal.array(rhs)
    return right.like([]) if lhs == ZERO else left, left.like([]) if rhs == ZERO else right


def _needed(normal: Normal, claim: Condition) -> Iterator[Condition]:
    """Conditions on numbers from which the claim follows."""
    match claim:
        case t.Defined(term):
            normal.array(term)
        case Compare(ArrayOp("definiteness", (matrix,)), ">" | ">=" as sign, t.ZERO):
            normal.array(matrix)
            if (level := normal.level(matrix)) is None or level < (sign == ">"):
                raise Rejected(f"could not show {claim}")
        case Compare(lhs, "=", rhs) if lhs.sort.shape or rhs.sort.shape:
            left, right = _sides(normal, lhs, rhs)
            gap = normal.algebra.settled(left - right)
            if normal.entrywise or any(x.kind == "total" for word in gap.terms for x in word):
                # A matrix M is 0 if uᵀMv is, for all vectors u and v.
                u, v = (
                    normal.array(ONE if size == ONE else ArraySymbol(name, size, ONE))
                    for name, size in (("‹u›", gap.rows), ("‹v›", gap.columns))
                )
                gap = normal.algebra.settled(u.transposed * gap * v)
            yield from (normal.scalars.term(value).eq(0) for value in gap.terms.values())
        case Compare(lhs, sign, rhs):
            yield Compare(normal.number(lhs), sign, normal.number(rhs))
        case _:
            raise Rejected(f"no rule applies to {claim}")


def _bounds(conclusion: Condition) -> Iterator[Compare]:
    """The inequality of Cauchy and Schwarz, for the norms in an inequality."""
    if not isinstance(conclusion, Compare) or conclusion.op == "=":
        return
    parts = dict.fromkeys(parts_through(conclusion, lambda x: not isinstance(x, t.Binder)))
    normed = [x.args[0] for x in parts if isinstance(x, ArrayOp) and x.op == "norm"]
    normed += [x for x in parts if isinstance(x, ArraySymbol) and x.columns == ONE]
    normed = list(dict.fromkeys(normed))[:4]

    def square(array: Term) -> Term:
        return op("norm", array) ** 2

    for u, v in combinations(normed, 2):
        if shape(u) == shape(v):
            yield op("trace", multiply_all([transposed(u), v])) ** 2 <= square(u) * square(v)
    for whole in normed:
        if isinstance(whole, t.Apply) and whole.op == "mul" and len(whole.args) == 2:
            yield square(whole) <= square(whole.args[0]) * square(whole.args[1])
