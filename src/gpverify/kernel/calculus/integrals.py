"""Rules for integrals and series.

A premise is "known" about a node if it concludes `node = value` or `Defined(node)`. Either way the
node converges, and each rule says that another converges too.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias, TypeVar

from gpverify.kernel.binders import canonical, is_finite, is_infinite
from gpverify.kernel.calculus.derivatives import closed_range, differentiate
from gpverify.kernel.calculus.limits import Approach
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import provable, require
from gpverify.kernel.side_conditions.solver import enter
from gpverify.kernel.theorem import Context, Theorem, rule, sides
from gpverify.syntax.substitution import add_all, fresh, rename_bound, substitute
from gpverify.syntax.terms import OO, TRUE, Condition, Defined, Integral, IsInteger, Sum, Term

Total: TypeAlias = Integral | Sum
T = TypeVar("T", bound=Total)


def stated(conclusion: Condition) -> tuple[Term, Term]:
    """The node that a conclusion is about, and its value."""
    return (conclusion.term,) * 2 if isinstance(conclusion, Defined) else sides(conclusion)


def _known(context: Context, theorem: Theorem, like: Total) -> tuple[Total, Term]:
    node, value = stated(context.use(theorem))
    if not isinstance(node, type(like)):
        raise Rejected(f"{node} and {like} are not of one kind")
    return _checked(context, node), value


def _checked(context: Context, node: Total) -> Total:
    """The node, once its ends are shown to be proper ones."""
    if isinstance(node, Sum) and node.where != TRUE:
        raise Rejected(f"{node} is filtered")
    for end, infinite in ((node.lower, -OO), (node.upper, OO)):
        if end != infinite:
            require(context, IsInteger(end) if isinstance(node, Sum) else Defined(end))
    return node


def _require_same(context: Context, found: Term, wanted: Term) -> None:
    if found != wanted:
        require(context, found.eq(wanted))


def _body_at(node: Total, point: Term) -> Term:
    return substitute(node.body, {node.var.name: point})


def _enter(context: Context, node: Total, *others: Term) -> tuple[Context, Total]:
    """Go inside the node, under a variable that is not free in the others."""
    taken = context.free.union(node.free, *[other.free for other in others])
    return enter(context, rename_bound(node, fresh(node.var.name, taken)))


@rule("linearity")
def linear(context: Context, node: Total, parts: Sequence[tuple[Term, Theorem]]) -> Condition:
    """If f = Σ c·g throughout the range and each ∫g is known, then ∫f = Σ c·∫g."""
    known = [(constant, *_known(context, theorem, node)) for constant, theorem in parts]
    for constant, part, _ in known:
        require(context, Defined(constant))
        _require_same(context, part.lower, node.lower)
        _require_same(context, part.upper, node.upper)
    inner, own = _enter(context, _checked(context, node), *[c * part for c, part, _ in known])
    require(inner, own.body.eq(add_all(c * _body_at(part, own.var) for c, part, _ in known)))
    return node.eq(add_all(constant * value for constant, _, value in known))


@rule("term by term")
def interchange(context: Context, node: Total, known: Theorem) -> Condition:
    """The body is a finite sum, and the total of its general term is known inside that sum."""
    terms = _checked(context, node).body
    if not (isinstance(terms, Sum) and is_finite(terms)):
        raise Rejected(f"{terms} is not a finite sum")
    if node.var.name in (terms.lower + terms.upper).free:
        raise Rejected(f"the range of {terms} depends on {node.var}")
    inner, terms = enter(context, _checked(context, terms))
    if terms.var.name in node.free | {node.var.name}:
        raise Rejected(f"{terms.var} is not a new variable")
    part, value = _known(inner, known, node)
    if canonical(part) != canonical(replace(node, body=terms.body)):
        raise Rejected(f"{part} is not the general term")
    return node.eq(replace(terms, body=value))


@rule("split the range")
def split(
    context: Context, whole: Total, point: Term, known: Sequence[Theorem | None]
) -> Condition:
    """Of the whole and its pieces before and from `point` on, two that are known give the third."""
    pieces = [_checked(context, piece) for piece in (whole, *pieces_of(whole, point))]
    if isinstance(whole, Sum):  # empty sums do not cancel as reversed integrals do
        if whole.lower != -OO:
            require(context, whole.lower <= point)
        if whole.upper != OO:
            require(context, point <= whole.upper + 1)
    values, missing = [], []
    for piece, theorem, sign in zip(pieces, known, (-1, 1, 1), strict=True):
        if theorem is None:
            missing.append((piece, sign))
            continue
        node, value = _known(context, theorem, whole)
        if canonical(node) != canonical(piece):
            raise Rejected(f"{node} is not {piece}")
        values.append(sign * value)
    if len(missing) != 1:
        raise Rejected("two of the three must be known")
    piece, sign = missing[0]
    return piece.eq(-sign * add_all(values))


def pieces_of(whole: T, point: Term) -> tuple[T, T]:
    last = point - 1 if isinstance(whole, Sum) else point
    return replace(whole, upper=last), replace(whole, lower=point)


@rule("shift the index")
def shift(context: Context, node: Sum, offset: Term, reflect: bool, known: Theorem) -> Condition:
    """The index k of the node is offset + j, or offset - j, for the index j of the known sum."""
    new, value = _known(context, known, _checked(context, node))
    require(context, IsInteger(offset))
    ends = (new.upper, new.lower) if reflect else (new.lower, new.upper)
    for end, wanted in zip(ends, (node.lower, node.upper), strict=True):
        if is_infinite(end):
            image = OO if (end == OO) != reflect else -OO
        else:
            image = offset - end if reflect else offset + end
        _require_same(context, image, wanted)
    inner, new = _enter(context, new, node, offset)
    require(inner, new.body.eq(_body_at(node, offset - new.var if reflect else offset + new.var)))
    return node.eq(value)


def ordered(context: Context, node: Integral) -> bool:
    """Whether the lower end is provably below the upper."""
    return node.lower == -OO or node.upper == OO or provable(context, node.lower < node.upper)


def _interval(
    context: Context, node: Total, function: Term, *others: Term
) -> tuple[Context, Integral, Term]:
    """Where a function of an integral's variable must be smooth: strictly between the ends.

    If their order is unknown, the ends belong too. The integral and the function come back over a
    new variable.
    """
    inner, own = _enter(context, _checked(context, node), replace(node, body=function), *others)
    assert isinstance(own, Integral)
    if not ordered(context, own):
        inner = closed_range(context, own)
    return inner, own, substitute(function, {node.var.name: own.var})


def _at_ends(context: Context, node: Integral, function: Term) -> list[Term]:
    if not ordered(context, node):
        return [substitute(function, {node.var.name: end}) for end in (node.lower, node.upper)]
    return [approach.limit(function) for approach in _approaches(context, node)]


def _approaches(context: Context, node: Integral) -> list[Approach]:
    return [Approach(context, node.var, node.lower, 1), Approach(context, node.var, node.upper, -1)]


@rule("substitution")
def substitution(context: Context, node: Integral, change: Term, known: Theorem) -> Condition:
    """The node's variable is `change`, a strictly monotone function of the known one's."""
    new, value = _known(context, known, _checked(context, node))
    inner, new, change = _interval(context, new, change, node)
    slope = differentiate(inner, change, new.var)
    ends = _at_ends(context, new, change)
    if not provable(inner, slope > 0):
        require(inner, slope < 0)
        slope, ends = -slope, ends[::-1]
    for end, wanted in zip(ends, (node.lower, node.upper), strict=True):
        _require_same(context, end, wanted)
    require(inner, new.body.eq(_body_at(node, change) * slope))
    return node.eq(value)


@rule("fundamental theorem of calculus")
def fundamental(context: Context, node: Integral, antiderivative: Term) -> Condition:
    inner, own, antiderivative = _interval(context, node, antiderivative)
    require(inner, differentiate(inner, antiderivative, own.var).eq(own.body))
    first, last = _at_ends(context, own, antiderivative)
    if {first, last} & {OO, -OO}:
        raise Rejected(f"{node} diverges")
    return node.eq(last - first)


@rule("telescoping")
def telescope(context: Context, node: Sum, tail: Term) -> Condition:
    """Each term of the series is tail(k) - tail(k + 1), and the tail has a limit."""
    inner, own = _enter(context, _checked(context, node), replace(node, body=tail))
    k, tails = own.var, replace(node, body=tail)
    require(inner, own.body.eq(_body_at(tails, k) - _body_at(tails, k + 1)))
    last = Approach(context, k, OO, 1, whole=True).limit(_body_at(tails, k))
    if node.lower == -OO or node.upper != OO or is_infinite(last):
        raise Rejected(f"{node} does not telescope to a limit")
    return node.eq(_body_at(tails, node.lower) - last)


@rule("convergence by comparison")
def converges(context: Context, node: Total) -> Condition:
    """The body is smooth inside the range, or defined in a series, and falls fast at each end."""
    if isinstance(node, Sum):
        inner, own = _enter(context, _checked(context, node))
        require(inner, Defined(own.body))
        ends = [end for end in (node.lower, node.upper) if is_infinite(end)]
        approaches = [Approach(context, own.var, end, 1, whole=True) for end in ends]
    else:
        inner, own, _ = _interval(context, node, node.body)
        differentiate(inner, own.body, own.var)
        approaches = _approaches(context, own) if ordered(context, own) else []
    for approach in approaches:
        approach.require_integrable(own.body)
    return Defined(node)


@rule("swap the ends")
def reverse(context: Context, known: Theorem) -> Condition:
    node, value = stated(context.use(known))
    if not isinstance(node, Integral):
        raise Rejected(f"{node} is not an integral")
    return replace(node, lower=node.upper, upper=node.lower).eq(-value)
