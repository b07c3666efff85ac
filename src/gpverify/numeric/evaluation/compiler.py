"""Terms and guards compiled, once each, to closures over a frame's number system."""

from collections.abc import Callable
from functools import lru_cache
from math import inf
from operator import eq, ge, gt, is_, le, lt, ne

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.functions import COSTS, FUNCTIONS
from gpverify.numeric.arithmetic.mpmath_check import confirm
from gpverify.numeric.arithmetic.reals import (
    NIL,
    UNIT,
    CannotEvaluate,
    Imprecise,
    NoValue,
    Real,
    Undefined,
    bounded,
    integer,
    sign,
    to_fmpq,
)
from gpverify.numeric.evaluation.frames import Code, Frame, Test
from gpverify.syntax.arrays.nodes import ArrayOp
from gpverify.syntax.chance import densities as d
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.infinities import direction
from gpverify.syntax.terms import (
    EULER,
    And,
    Apply,
    ArraySymbol,
    Compare,
    Condition,
    Defined,
    Derivative,
    ForAll,
    Independent,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    IsRandom,
    Iterated,
    Limit,
    Moment,
    Named,
    Node,
    Not,
    Number,
    Opaque,
    Or,
    Piecewise,
    Product,
    RandomSymbol,
    Sum,
    Symbol,
    Term,
)
from gpverify.syntax.variants import BinderTerm, unhandled, variant

# The signs of lhs - rhs at which each comparison is true.
SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
COMPARISONS = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_PROBED_INDICES = 20  # of an endless ForAll


@lru_cache(maxsize=1 << 13)
def compiled(term: Term) -> Code:
    """A function that gives the term's value in a frame, or raises `NoValue`."""
    match term := variant(term):
        case Number(value):
            constant = to_fmpq(value)
            return lambda _: constant
        case Symbol(name):
            return _symbol(name)
        case Named(body=body):
            return compiled(body)
        case Apply("pow", (base, exponent)) if base == EULER:
            return _application(term, "exp", (exponent,))
        case Apply("log", (Apply("e"),)):
            return lambda _: UNIT
        case Apply(op, args):
            code = _application(term, op, args)
            return _remembering(term, code) if COSTS[op] > 1 else code
        case Indexed():
            return _blaming(term, _member(term))
        case Indicator(condition):
            test = guard(condition)
            return _blaming(term, lambda frame: UNIT if test(frame) else NIL)
        case Piecewise():
            return _blaming(term, _piecewise(term))
        case Sum() | Product():
            return _remembering(term, _blaming(term, _iterated(term)))
        case Integral() | Limit() | Derivative():
            return _blaming(term, _analysed(term))
        case Opaque(name):
            return _refusal(f"nothing is known about {name}", term)
        case ArrayOp():
            return _refusal(f"{term} is about arrays, and only scalars are evaluated", term)
        case RandomSymbol(name) | ArraySymbol(name):
            return _refusal(f"{name} is {term.sort}, and only scalars are evaluated", term)
        case Moment() | d.Density() | d.Total() | d.Information() | d.Members():
            return _refusal(f"{term} has a value only on a probability table", term)
        case _:
            unhandled(term)


def _refusal(reason: str, term: Term) -> Code:
    def run(_: Frame) -> Real:
        raise CannotEvaluate(reason, term)

    return run


@lru_cache(maxsize=1 << 13)
def size(node: Node) -> int:
    """The operations that one evaluation is charged, loops apart."""
    own = COSTS[node.op] if isinstance(node, Apply) else 1
    return own + sum(map(size, node.children))


def _analysed(term: BinderTerm) -> Code:
    return lambda frame: frame.analyse(term, frame)


def _blaming(term: Term, code: Code) -> Code:
    def run(frame: Frame) -> Real:
        try:
            return code(frame)
        except NoValue as failure:
            failure.culprit = failure.culprit or term
            raise

    return run


def _remembering(term: Term, code: Code) -> Code:
    """Keeps a mean, or a constant such as B(a, b), from being worked out again for every term."""
    names = sorted(term.free)

    def run(frame: Frame) -> Real:
        inputs = [frame.values.get(name) for name in names]
        latest = frame.latest.get(term)
        state = ctx.prec, frame.estimated
        if latest and latest[1] == state and all(map(is_, inputs, latest[0])):
            return latest[2]
        value = code(frame)
        # A value that may be an estimate then serves only a frame that is marked as one.
        frame.latest[term] = inputs, (ctx.prec, frame.estimated), value
        return value

    return run


def _symbol(name: str) -> Code:
    def run(frame: Frame) -> Real:
        try:
            return frame.values[name]
        except KeyError:
            raise CannotEvaluate(f"{name} has no value") from None

    return run


def _application(term: Term, op: str, args: tuple[Term, ...]) -> Code:
    codes, function = [compiled(arg) for arg in args], FUNCTIONS[op]
    confirmed = function.reference is not None

    def run(frame: Frame) -> Real:
        values = [code(frame) for code in codes]
        try:
            result = frame.operations[op](*values)
            if type(result) is arb:
                if not result.is_finite():
                    raise Imprecise("a value is too large, or too close to a pole, to compute")
                if confirmed and frame.confirmations:
                    frame.confirmations -= 1
                    confirm(op, function, values, result)
        except NoValue as failure:
            failure.culprit = term
            raise
        return result

    return run


def _member(term: Indexed) -> Code:
    codes = [compiled(index) for index in term.indices]

    def run(frame: Frame) -> Real:
        return frame.read((term.name, tuple([_whole(code(frame), "an index") for code in codes])))

    return run


def _whole(x: Real, role: str) -> int:
    n = integer(x)
    if n is None:
        raise Undefined(f"{role} is not an integer")
    return n


def _piecewise(term: Piecewise) -> Code:
    branches = [(guard(g), compiled(v)) for g, v in zip(term.guards, term.values, strict=True)]

    def run(frame: Frame) -> Real:
        for test, code in branches:
            if test(frame):
                return code(frame)
        raise Undefined("none of the cases applies")

    return run


def infinity(bound: Term) -> float | None:
    """±inf if the bound is written as such."""
    return way * inf if (way := direction(bound)) else None


def index_range(node: Iterated | ForAll, frame: Frame) -> tuple[float, float]:
    """The bounds, each an int or infinite."""
    lower, upper = (
        infinity(bound) or _whole(compiled(bound)(frame), "a bound")
        for bound in (node.lower, node.upper)
    )
    return lower, upper


def _iterated(term: Sum | Product) -> Code:
    def run(frame: Frame) -> Real:
        lower, upper = index_range(term, frame)
        if upper < lower or lower == inf or upper == -inf:
            return NIL if isinstance(term, Sum) else UNIT
        if lower == -inf or upper == inf or upper - lower > frame.direct_terms:
            return frame.analyse(term, frame)
        return term_by_term(term, int(lower), int(upper), frame)

    return run


def term_by_term(term: Iterated, lower: int, upper: int, frame: Frame) -> Real:
    """A finite sum or product, exact where its terms are."""
    frame.spend((upper - lower + 1) * 2 * size(term.body))
    body, where, name = compiled(term.body), guard(term.where), term.var.name
    is_sum = isinstance(term, Sum)
    combine = frame.operations["add" if is_sum else "mul"]
    total: Real = NIL if is_sum else UNIT
    with frame.binding(name) as values:
        for index in range(lower, upper + 1):
            values[name] = fmpq(index)
            if where(frame):
                total = bounded(combine(total, body(frame)))
    return total


@lru_cache(maxsize=1 << 12)
def guard(condition: Condition) -> Test:
    """A function that gives the certain truth of a condition whose terms must be defined."""
    match condition := variant(condition):
        case Compare(lhs, op, rhs):
            left, right, signs = compiled(lhs), compiled(rhs), SIGNS[op]
            if lhs == rhs:
                return lambda frame: left(frame) is not None and 0 in signs
            return lambda frame: sign(left(frame) - right(frame)) in signs
        case IsInteger(term):
            code = compiled(term)
            return lambda frame: integer(code(frame)) is not None
        case Defined(term):
            return _definedness(compiled(term))
        case Not(part):
            test = guard(part)
            return lambda frame: not test(frame)
        case And(parts) | Or(parts):
            tests = [guard(part) for part in parts]
            join: Callable[[list[bool]], bool] = all if isinstance(condition, And) else any
            return lambda frame: join([test(frame) for test in tests])
        case ForAll():
            return _for_all(condition)
        case IsRandom() | Independent() | HasLaw():
            refusal = _refusal(f"{condition} has no truth at one point", Indicator(condition))
            return lambda frame: bool(refusal(frame))
        case _:
            unhandled(condition)


def _definedness(code: Code) -> Test:
    def run(frame: Frame) -> bool:
        try:
            code(frame)
        except Undefined:
            return False
        return True

    return run


def instances(condition: ForAll, frame: Frame) -> tuple[range, bool]:
    """The indices to try, and whether they are all."""
    lower, upper = index_range(condition, frame)
    if upper < lower or lower == inf or upper == -inf:
        return range(0), True
    first = min(upper, 0) - _PROBED_INDICES if lower == -inf else lower
    last = max(first, 0) + _PROBED_INDICES if upper == inf else upper
    frame.spend(int(last - first + 1) * 2 * size(condition.body))
    return range(int(first), int(last) + 1), (first, last) == (lower, upper)


def _for_all(condition: ForAll) -> Test:
    test, name = guard(condition.body), condition.var.name

    def run(frame: Frame) -> bool:
        indices, complete = instances(condition, frame)
        with frame.binding(name) as values:
            for index in indices:
                values[name] = fmpq(index)
                if not test(frame):
                    return False
        if not complete:
            raise CannotEvaluate("a condition on infinitely many indices cannot be tried")
        return True

    return run
