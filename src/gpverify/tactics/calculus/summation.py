"""The search for the value of a series, or of a binomial or geometric sum."""

from contextlib import suppress
from dataclasses import replace

from gpverify.kernel.algebra.rules import vanishes
from gpverify.kernel.binders import is_finite, is_infinite, open_parts
from gpverify.kernel.calculus.integrals import converges, linear, pieces_of, shift, split, telescope
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import evident
from gpverify.kernel.side_conditions.solver import entails, enter
from gpverify.kernel.theorem import Context, Theorem
from gpverify.syntax.substitution import add_all, substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    TRUE,
    ZERO,
    Apply,
    Compare,
    Defined,
    Indexed,
    IsInteger,
    Sum,
    Symbol,
    Term,
)
from gpverify.tactics.calculus.shapes import (
    FactInstance,
    NoClosedForm,
    affine,
    natural,
    resolved,
)
from gpverify.tactics.calculus.summands import matching_facts
from gpverify.tactics.monomials import constant, factors, monomials, simplified

MOST_PEELED = 4  # terms added to a sum, or taken off, to reach a known one


def summate(context: Context, node: Sum) -> Theorem | None:
    """The sum's value, in which the parts without a closed form are convergent sums."""
    # Cutting one sum can lead to another that is cut into the first, which the memo refuses.
    return context.memo(("summate", node), lambda: _summate(context, node))


def _summate(context: Context, node: Sum) -> Theorem | None:
    if node.where != TRUE or (is_finite(node) and not _may_be_special(context, node)):
        return None
    for attempt in (_from_zero, _extended, _truncated, _at_edge, _telescoped):
        with suppress(Rejected):
            return attempt(context, node)
    if node.lower == ZERO:
        with suppress(Rejected):
            return _by_facts(context, node, partial=True)
    return None if is_finite(node) else converges(context, node)


def _may_be_special(context: Context, node: Sum) -> bool:
    varying = [part for part in node.body.walk() if node.var.name in part.free]
    if any(isinstance(part, Indexed) for part in varying):
        return False
    length = constant(context, node.upper - node.lower)
    return (length is None or length > MOST_PEELED) and any(
        isinstance(part, Apply)
        and part.op in ("binomial", "rgamma", "exp", "pow")
        and node.var.name in part.args[-1].free
        for part in varying
    )


def _is_product(body: Term) -> bool:
    return not (isinstance(body, Apply) and body.op == "add") and not any(
        isinstance(part, Apply) and part.op == "log" for part in open_parts(body)
    )


def reindexed(context: Context, node: Sum, offset: Term, reflect: bool = False) -> Sum:
    """The same sum over j, where the node's index is offset + j, or offset - j."""
    _, node = enter(context, node)

    def image(end: Term) -> Term:
        if is_infinite(end):
            return OO if (end == OO) != reflect else -OO
        return simplified(context, offset - end if reflect else end - offset)

    ends = [image(node.lower), image(node.upper)]
    body = substitute(
        node.body, {node.var.name: offset - node.var if reflect else offset + node.var}
    )
    return Sum(node.var, body, TRUE, *(ends[::-1] if reflect else ends))


def _from_zero(context: Context, node: Sum) -> Theorem:
    if node.lower == ZERO:
        return _by_facts(context, node)
    if node.lower == -OO and node.upper == OO:
        pieces = [_from_zero(context, piece) for piece in pieces_of(node, ZERO)]
        return split(context, node, ZERO, [None, *pieces])
    reflect = node.lower == -OO
    offset = node.upper if reflect else node.lower
    known = _by_facts(context, reindexed(context, node, offset, reflect))
    return shift(context, node, offset, reflect, known)


def _extended(context: Context, node: Sum) -> Theorem:
    """As a known sum from 0 without its first few terms."""
    if is_infinite(node.lower) or natural(context, node.lower) not in range(1, MOST_PEELED + 1):
        raise Rejected("the sum does not start just above 0")
    whole = replace(node, lower=ZERO)
    head = evident(context, Defined(pieces_of(whole, node.lower)[0]))
    return split(context, whole, node.lower, [_by_facts(context, whole), head, None])


def _truncated(context: Context, node: Sum) -> Theorem:
    """As a sum that ends where its binomial coefficient does."""
    for part in open_parts(node.body):
        match part:
            case Apply("binomial", (top, index)) if (
                index == node.var and node.var.name not in top.free
            ):
                if node.upper != OO and natural(context, top - node.upper) in range(1, MOST_PEELED):
                    whole, point = replace(node, upper=top), node.upper + 1
                    tail = evident(context, Defined(pieces_of(whole, point)[1]))
                    known = split(context, whole, point, [_from_zero(context, whole), None, tail])
                    return shift(context, node, ZERO, False, known)
                if entails(context, IsInteger(top)) and (
                    node.upper == OO
                    or not (
                        vanishes(context, top - node.upper) or entails(context, node.upper <= top)
                    )
                ):
                    head, rest = pieces_of(node, top + 1)
                    nothing = linear(context, rest, [])
                    known = summate(context, head) or evident(context, Defined(head))
                    return split(context, node, top + 1, [None, known, nothing])
    raise Rejected("no binomial coefficient ends the sum")


def _at_edge(context: Context, node: Sum) -> Theorem:
    """In two pieces, on one of which a guard fails, as the support of a mass makes it."""
    inner, node = enter(context, node)
    for guard in dict.fromkeys(open_parts(node.body)):
        if not isinstance(guard, Compare) or (point := _first_past(inner, guard, node.var)) is None:
            continue
        is_inside = node.lower == -OO or entails(context, node.lower <= point)
        if is_inside and (node.upper == OO or entails(context, point <= node.upper + 1)):
            pieces = [_piece(context, piece) for piece in pieces_of(node, point)]
            return split(context, node, point, [None, *pieces])
    raise NoClosedForm(node)


def _first_past(inner: Context, guard: Compare, index: Symbol) -> Term | None:
    """The first index at which an inequality has changed its truth, if it does in the range."""
    line = affine(inner, guard.lhs - guard.rhs, index) if guard.op not in ("=", "!=") else None
    slope = constant(inner, line[1]) if line else None
    if line is None or slope not in (1, -1) or entails(inner, guard) or entails(inner, ~guard):
        return None
    starts_at_zero = guard.op in ((">=", "<") if slope == 1 else ("<=", ">"))
    point = simplified(inner, -line[0] / line[1] + (0 if starts_at_zero else 1))
    return point if entails(inner, IsInteger(point)) else None


def _piece(context: Context, node: Sum) -> Theorem:
    with suppress(Rejected):
        return linear(context, node, [])  # every term is 0
    return summate(context, node) or evident(context, Defined(node))


def _telescoped(context: Context, node: Sum) -> Theorem:
    """A series such as Σ 1/(k(k + 1)), whose tail is a summand, or the body times a factor."""
    if node.upper != OO:
        raise NoClosedForm(node)
    inner, node = enter(context, node)
    k, body = node.var, node.body
    if isinstance(body, Apply) and body.op == "add":
        guesses = list(body.args)
    else:
        guesses = [body * base for base, _ in factors(inner, body).powers if affine(inner, base, k)]
    for guess in guesses[:MOST_PEELED]:
        with suppress(Rejected):
            ratio = simplified(inner, body / (guess - substitute(guess, {k.name: k + 1})))
            if k.name not in ratio.free:
                return telescope(context, node, ratio * guess)
    raise NoClosedForm(node)


def _by_facts(context: Context, node: Sum, partial: bool = False) -> Theorem:
    """The sum starts at 0. If `partial`, the parts that match no fact need only converge."""
    inner, node = enter(context, node)
    cited: list[tuple[Term, FactInstance]] = []
    left: dict[Term, list[Term]] = {}
    body = resolved(inner, node.body)
    expanded = monomials(inner, body)
    if len(expanded) > 1 and _is_product(body):
        cited = matching_facts(context, inner, factors(inner, body), node)
    for monomial in () if cited else expanded:
        if found := matching_facts(context, inner, monomial, node):
            cited += found
        elif partial:
            factor, kernel = monomial.split(node.var.name)
            left.setdefault(kernel.term, []).append(factor)
        else:
            raise NoClosedForm(node)
    if partial and not cited and (is_finite(node) or list(left.values()) == [[ONE]]):
        raise Rejected(f"{node} is as simple as it gets")
    parts = [(factor, citation.theorem(context)) for factor, citation in cited]
    for term, constants in left.items():
        rest = replace(node, body=term)
        known = evident(context, Defined(rest)) if is_finite(rest) else converges(context, rest)
        parts.append((add_all(constants), known))
    return linear(context, node, parts)
