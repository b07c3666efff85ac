"""The search for the value of a series, or of a binomial or geometric sum."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import comb

from gpverify.kernel.binders import is_finite, is_infinite, open_parts
from gpverify.kernel.calculus.integrals import converges, linear, pieces_of, shift, split, telescope
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import evident, provable
from gpverify.kernel.side_conditions.solver import entails, enter
from gpverify.kernel.theorem import Context, Theorem
from gpverify.library.facts import FACTS
from gpverify.syntax.operators import rgamma
from gpverify.syntax.rewriting import add_all, multiply_all, substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    TRUE,
    ZERO,
    Apply,
    Defined,
    Indexed,
    IsInteger,
    Sum,
    Term,
    TermLike,
    as_term,
)
from gpverify.tactics.calculus.shapes import (
    FactInstance,
    NoClosedForm,
    affine,
    equals,
    natural,
    resolved,
)
from gpverify.tactics.monomials import Monomial, constant, factors, is_zero, monomials, simplified

MOST_PEELED = 4  # terms added to a sum, or taken off, to reach a known one
MOST_DEGREE = 8  # of a polynomial weight


@dataclass
class Summand:
    """factor · k^degree · up^k · down^(n-k), times Gamma functions and powers of k + c."""

    factors: list[Term] = field(default_factory=list)
    degree: int = 0
    up: list[Term] = field(default_factory=list)
    down: list[Term] = field(default_factory=list)
    # The c of each Γ(c + k) or Γ(c - k), by the sign of k and by whether it divides.
    gammas: dict[tuple[int, bool], list[Term]] = field(default_factory=dict)
    poles: list[tuple[Term, Term]] = field(default_factory=list)  # (c, s) for (k + c)^(-s)
    top: Term | None = None  # of a coefficient C(top, k) that is no ratio of Gamma functions


def summate(context: Context, node: Sum) -> Theorem | None:
    """The sum's value, in which the parts without a closed form are convergent sums."""
    if node.where != TRUE or (is_finite(node) and not _may_be_special(context, node)):
        return None
    for attempt in (_from_zero, _extended, _truncated, _telescoped):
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
                    node.upper == OO or not is_zero(context, top - node.upper)
                ):
                    head, rest = pieces_of(node, top + 1)
                    vanishes = linear(context, rest, [])
                    known = summate(context, head) or evident(context, Defined(head))
                    return split(context, node, top + 1, [None, known, vanishes])
    raise Rejected("no binomial coefficient ends the sum")


def _telescoped(context: Context, node: Sum) -> Theorem:
    """The tail may be a multiple of a written summand, or of the body times a linear factor."""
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

    def citations(monomial: Monomial) -> list[tuple[Term, FactInstance]]:
        summand = _read(inner, monomial, node)
        return list(_citations(context, summand, node.upper)) if summand else []

    expanded = monomials(inner, body)
    if len(expanded) > 1 and _is_product(body):
        cited = citations(factors(inner, body))
    for monomial in () if cited else expanded:
        if found := citations(monomial):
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


def _read(inner: Context, monomial: Monomial, node: Sum) -> Summand | None:
    k, found = node.var, Summand([as_term(monomial.coefficient)])
    for base, exponent in monomial.powers:
        if k.name not in base.free | exponent.free:
            found.factors.append(base**exponent)
        elif k.name not in base.free and (line := affine(inner, exponent, k)):
            start, step = line
            if is_finite(node) and natural(inner, -step):
                found.down.append(base**-step)
                found.factors.append(base ** (start + step * node.upper))
            else:
                found.up.append(base**step)
                found.factors.append(base**start)
        elif k.name in exponent.free:
            return None
        elif base == k and (degree := natural(inner, exponent)) and degree <= MOST_DEGREE:
            found.degree = degree
        elif isinstance(base, Apply) and base.op == "rgamma":
            line, count = affine(inner, base.args[0], k), constant(inner, exponent)
            if line is None or count not in (-2, -1, 1, 2):
                return None
            if (direction := constant(inner, line[1])) not in (1, -1):
                return None
            key = int(direction), count > 0
            found.gammas.setdefault(key, []).extend([line[0]] * abs(int(count)))
        elif isinstance(base, Apply) and base.op == "binomial" and exponent == ONE:
            if base.args[1] != k or k.name in base.args[0].free or found.top or is_finite(node):
                return None
            found.top = base.args[0]
        elif line := affine(inner, base, k):
            found.factors.append(line[1] ** exponent)
            found.poles.append((line[0] / line[1], -exponent))
        else:
            return None
    _absorb(inner, found)
    return found


def _absorb(context: Context, summand: Summand) -> None:
    """Undo the normal form's shifts of 1/Γ: x/Γ(x + 1) = 1/Γ(x), read either way."""
    for c, s in list(summand.poles):
        step = constant(context, s)
        for sign in (1, -1) if step in (1, -1) and not equals(context, c, 1) else ():
            offsets = summand.gammas.get((sign, True), [])
            old = sign * c + int(step == -1)
            if (others := _without(context, offsets, old)) is not None:
                summand.gammas[sign, True] = [*others, old + s]
                summand.factors.append(as_term(sign))
                summand.poles.remove((c, s))
                return _absorb(context, summand)
    return None


def _citations(context: Context, summand: Summand, n: Term) -> Iterator[tuple[Term, FactInstance]]:
    """Multiples of facts that add up to the summand."""
    factor, degree = multiply_all(summand.factors), summand.degree
    match = (_series if n == OO else _finite_sum)(context, summand, n)
    if match is None:
        return
    name, values, scale = match
    factor = simplified(context, factor * scale)
    if "m" in FACTS[name].conclusion.free:  # k^d is a combination of the weights C(k, m)
        for m in range(min(degree, 1), degree + 1):
            surjections = sum((-1) ** (m - j) * comb(m, j) * j**degree for j in range(m + 1))
            yield factor * surjections, FactInstance(name, {**values, "m": m})
    elif not degree or (name, degree) == ("geometric-sum", 1):
        yield factor, FactInstance(name + "-weighted" * degree, values)


Match = tuple[
    str, dict[str, TermLike], Term
]  # a fact, its values, and what its body is multiplied by


def _without(context: Context, offsets: list[Term], wanted: Term) -> list[Term] | None:
    for position, offset in enumerate(offsets):
        if is_zero(context, offset - wanted):
            return offsets[:position] + offsets[position + 1 :]
    return None


def _is_harmonic(context: Context, summand: Summand) -> bool:
    """Whether the only pole is 1/(k + 1)."""
    return len(summand.poles) == 1 and all(equals(context, v, 1) for v in summand.poles[0])


def _series(context: Context, summand: Summand, _: Term) -> Match | None:
    z = simplified(context, multiply_all(summand.up))
    gammas = dict(summand.gammas)
    divisors, rising = gammas.pop((1, True), []), gammas.pop((1, False), [])
    poles, harmonic, others = (
        summand.poles,
        _is_harmonic(context, summand),
        _without(context, divisors, ONE),
    )
    if summand.top:
        return (
            None if summand.gammas or poles else ("newton-series", {"a": summand.top, "z": z}, ONE)
        )
    if gammas:
        return None
    if z == ONE and not poles and len(rising) == len(divisors):
        match [*rising, ONE] if others is None else rising, others or divisors:
            case [a, b], [c]:
                return "gauss-sum", {"a": a, "b": b, "c": c}, ONE
    if divisors and others != []:
        return None
    match bool(divisors), rising, poles:
        case False, [], []:
            return "geometric-series", {"z": z}, ONE
        case True, [], []:
            return "exponential-series", {"z": z}, ONE
        case True, [a], []:
            return "binomial-series", {"a": a, "z": z}, ONE
        case _, [], _ if harmonic:
            return "exponential-tail" if divisors else "logarithmic-series", {"z": z}, 1 / z
        case False, [], [(c, s)] if equals(context, 2 * c, 1) and equals(context, s, 1):
            return "arctangent-series", {"z": -z}, as_term(2)
        case False, [], [(c, s)] if z == ONE and equals(context, c, 1):
            return "zeta-series", {"s": s}, ONE
        case False, [], [(c, s)] if z == ONE and equals(context, s, 2):
            return "trigamma-series", {"a": c}, ONE
        case False, [], [(a, s), (b, t)] if (
            z == ONE and equals(context, s, 1) and equals(context, t, 1)
        ):
            return "digamma-series", {"a": a, "b": b}, ONE
    return None


def _finite_sum(context: Context, summand: Summand, n: Term) -> Match | None:
    x, y = (simplified(context, multiply_all(bases)) for bases in (summand.up, summand.down))
    if not (summand.gammas or summand.poles):
        z = simplified(context, x / y)
        return ("geometric-sum", {"z": z, "n": n}, y**n) if provable(context, z.ne(1)) else None
    from_start = _without(context, summand.gammas.get((1, True), []), ONE)
    from_end = _without(context, summand.gammas.get((-1, True), []), n + 1)
    rising, falling = (summand.gammas.get((sign, False), []) for sign in (1, -1))
    match from_start, from_end, rising, falling:
        case [], [], [], [] if _is_harmonic(context, summand):
            return "binomial-integrated", {"x": x, "y": y, "n": n}, rgamma(n + 1) / x
        case _ if summand.poles:
            return None
        case [], [], [], []:
            return "binomial-theorem", {"x": x, "y": y, "n": n}, rgamma(n + 1)
        case [], [], [a], [b] if x == y == ONE:
            return "beta-binomial", {"a": a, "b": b - n, "n": n}, rgamma(n + 1)
        case [c], [d], [], [] if x == y == ONE:
            return "vandermonde", {"a": d - 1, "b": c + n - 1, "n": n}, rgamma(d) * rgamma(c + n)
    return None
