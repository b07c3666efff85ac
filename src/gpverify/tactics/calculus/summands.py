"""Reading the general term of a sum, and finding the facts that have such a term."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import comb
from typing import TypeAlias

from gpverify.kernel.algebra.rules import vanishes
from gpverify.kernel.binders import is_finite
from gpverify.kernel.side_conditions.definedness import provable
from gpverify.kernel.theorem import Context
from gpverify.library.integrals_and_sums import FACTS
from gpverify.syntax.operators import rgamma
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import (
    ONE,
    OO,
    Apply,
    Sum,
    Term,
    TermLike,
    as_term,
)
from gpverify.tactics.calculus.shapes import (
    FactInstance,
    affine,
    equals,
    natural,
)
from gpverify.tactics.monomials import Monomial, constant, simplified

MOST_DEGREE = 8  # of a polynomial weight
# The name of a fact, its values, and what its body is multiplied by.
Match: TypeAlias = tuple[str, dict[str, TermLike], Term]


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


def matching_facts(
    context: Context, inner: Context, monomial: Monomial, node: Sum
) -> list[tuple[Term, FactInstance]]:
    """Multiples of facts that add up to the sum of one product. `inner` holds the range."""
    summand = _read(inner, monomial, node)
    return list(_citations(context, summand, node.upper)) if summand else []


def _read(inner: Context, monomial: Monomial, node: Sum) -> Summand | None:
    """A product in the form of `Summand`, or None if a factor does not fit."""
    k, found = node.var, Summand([as_term(monomial.coefficient)])
    for base, exponent in monomial.powers:
        if k.name not in base.free | exponent.free:
            found.factors.append(base**exponent)
        elif k.name not in base.free and (line := affine(inner, exponent, k)):
            _read_exponential(inner, found, node, base, *line)
        elif k.name in exponent.free:
            return None
        elif base == k and (degree := natural(inner, exponent)) and degree <= MOST_DEGREE:
            found.degree = degree
        elif isinstance(base, Apply) and base.op == "rgamma":
            if not _read_gamma(inner, found, affine(inner, base.args[0], k), exponent):
                return None
        elif isinstance(base, Apply) and base.op == "binomial" and exponent == ONE:
            if not _read_binomial(found, node, *base.args):
                return None
        elif line := affine(inner, base, k):
            found.factors.append(line[1] ** exponent)
            found.poles.append((line[0] / line[1], -exponent))
        else:
            return None
    _absorb(inner, found)
    return found


def _read_exponential(
    inner: Context, found: Summand, node: Sum, base: Term, start: Term, step: Term
) -> None:
    """Take in base^(start + step·k). In a finite sum, a falling power counts from the top."""
    if is_finite(node) and natural(inner, -step):
        found.down.append(base**-step)
        found.factors.append(base ** (start + step * node.upper))
    else:
        found.up.append(base**step)
        found.factors.append(base**start)


def _read_gamma(
    inner: Context, found: Summand, line: tuple[Term, Term] | None, exponent: Term
) -> bool:
    """Take in a small power of 1/Γ(c ± k), if it is one."""
    count = constant(inner, exponent)
    if line is None or count not in (-2, -1, 1, 2):
        return False
    if (direction := constant(inner, line[1])) not in (1, -1):
        return False
    found.gammas.setdefault((int(direction), count > 0), []).extend([line[0]] * abs(int(count)))
    return True


def _read_binomial(found: Summand, node: Sum, top: Term, bottom: Term) -> bool:
    """Take in C(top, k), if it is the only such factor of a series."""
    if bottom != node.var or node.var.name in top.free or found.top or is_finite(node):
        return False
    found.top = top
    return True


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
    if FACTS[name].weighted:  # k^d is a combination of the weights C(k, m)
        for m in range(min(degree, 1), degree + 1):
            surjections = sum((-1) ** (m - j) * comb(m, j) * j**degree for j in range(m + 1))
            yield factor * surjections, FactInstance(name, {**values, "m": m})
    elif not degree:
        yield factor, FactInstance(name, values)
    elif (name, degree) == ("geometric-sum", 1):
        yield factor, FactInstance("geometric-sum-weighted", values)


def _without(context: Context, offsets: list[Term], wanted: Term) -> list[Term] | None:
    for position, offset in enumerate(offsets):
        if vanishes(context, offset - wanted):
            return offsets[:position] + offsets[position + 1 :]
    return None


def _is_harmonic(context: Context, summand: Summand) -> bool:
    """Whether the only pole is 1/(k + 1)."""
    return len(summand.poles) == 1 and all(equals(context, v, 1) for v in summand.poles[0])


def _series(context: Context, summand: Summand, _: Term) -> Match | None:
    """The fact for an infinite sum, by the Gamma functions and poles of its summand."""
    z = simplified(context, multiply_all(summand.up))
    gammas = dict(summand.gammas)
    divisors, rising = gammas.pop((1, True), []), gammas.pop((1, False), [])
    poles, others = summand.poles, _without(context, divisors, ONE)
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
        case _, [], _ if _is_harmonic(context, summand):
            return "exponential-tail" if divisors else "logarithmic-series", {"z": z}, 1 / z
        case False, [], _:
            return _rational_series(context, z, poles)
    return None


def _rational_series(context: Context, z: Term, poles: list[tuple[Term, Term]]) -> Match | None:
    """The fact for Σ zᵏ/(k + c)ˢ, or for Σ 1/((k + a)(k + b))."""
    match poles:
        case [(c, s)] if equals(context, 2 * c, 1) and equals(context, s, 1):
            return "arctangent-series", {"z": -z}, as_term(2)
        case [(c, s)] if z == ONE and equals(context, c, 1):
            return "zeta-series", {"s": s}, ONE
        case [(c, s)] if z == ONE and equals(context, s, 2):
            return "trigamma-series", {"a": c}, ONE
        case [(a, s), (b, t)] if z == ONE and equals(context, s, 1) and equals(context, t, 1):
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
