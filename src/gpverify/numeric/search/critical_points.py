"""Points aimed at a conclusion: where a subterm breaks down, and at extreme scales."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from gpverify.numeric.arithmetic.functions import FUNCTIONS
from gpverify.numeric.arithmetic.records import Trait
from gpverify.numeric.decide import SCOUT_DIGITS, Exact, evaluate
from gpverify.numeric.sampling.domain import Domain, is_costly
from gpverify.numeric.sampling.narrowing import located
from gpverify.numeric.sampling.regions import Region
from gpverify.numeric.sampling.sample import PointRequest, Sample, ValueRequest, build_point, moved
from gpverify.numeric.sampling.solve import breaks, solve
from gpverify.numeric.sampling.unknowns import (
    Unknown,
    UnsolvableError,
    partially_evaluate,
    unknowns_in,
)
from gpverify.syntax.infinities import direction
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import (
    OO,
    PI,
    Apply,
    Binder,
    Compare,
    Condition,
    ForAll,
    Integral,
    Iterated,
    Node,
    Number,
    Symbol,
    Term,
)

_MOST_ROOTS = 150


def critical_terms(node: Node) -> list[Term]:
    """Terms without bound variables at whose zeros something special happens in the node."""
    found = _own_critical_terms(node)
    if not isinstance(node, Binder):
        found += [term for child in node.children for term in critical_terms(child)]
        return list(dict.fromkeys(found))
    found += [term for part in node.outer for term in critical_terms(part)]
    for term in [term for part in node.scoped for term in critical_terms(part)]:
        if node.var.name in term.free:
            found += [substitute(term, {node.var.name: at}) for at in _visited(node)]
        else:
            found.append(term)
    return list(dict.fromkeys(found))


def _visited(binder: Binder) -> list[Term]:
    """Some values that the bound variable takes or nears."""
    places = [part for part in binder.outer if isinstance(part, Term) and not direction(part)]
    if isinstance(binder, Iterated | ForAll) and places:
        places.append(places[0] + 1)
    return places


def _own_critical_terms(node: Node) -> list[Term]:
    match node:
        case Compare(lhs, _, rhs):
            return [lhs - rhs]
        case Iterated(_, _, _, lower, upper) if OO not in (upper, *lower.children):
            return [upper - lower + gap for gap in (0, 1, 2)]
        case Integral(var, body, lower, upper):
            powers = [p.args for p in body.walk() if isinstance(p, Apply) and p.op == "pow"]
            outer = node.free - {var.name}  # not the variable, nor one bound further in
            return [upper - lower] + [
                exponent + 1
                for base, exponent in powers
                if var.name in base.free and exponent.free <= outer
            ]
        case Apply(op, args) if shifted := FUNCTIONS[op].poles:
            return [arg + (shift + below) for arg, shift in shifted(*args) for below in (0, 1, 5)]
        case Apply("tan" | "cos", (x,)):
            poles = [x - PI / 2, x + PI / 2, x - 3 * PI / 2, x - 101 * PI / 2]
            return [Apply("cos", (x,)), *poles, x - PI / 4, x - PI / 3, x - 2 * PI / 3]
        case Apply("sin", (x,)):
            return [x, x - PI, x - PI / 2, x + PI / 2, x - 50 * PI, x - PI / 4, x - PI / 6]
        case Apply("floor" | "ceil", (x,)):
            return [x, x - 1, x + 1]
        case Apply("pow", (base, exponent)) if exponent.free:
            return [base, base - 1, base + 1, exponent]
        case Term():
            return breaks(node)
    return []


def root_requests(domain: Domain, conclusion: Condition) -> Iterator[PointRequest]:
    """Points at, beside and between the zeros of the critical terms."""
    terms = critical_terms(conclusion)
    if isinstance(conclusion, Compare) and conclusion.op == "=":
        terms = terms[1:]  # where the sides are equal is of no interest
    terms += [c.lhs - c.rhs for c in domain.constraints if isinstance(c, Compare) and c.op != "="]
    short: dict[Unknown, ValueRequest] = dict.fromkeys(domain.lengths, Fraction(2))
    starts = [PointRequest(short)]
    if len(domain.symbols) > 1 or domain.families:
        one = Fraction(1)  # generic values seldom leave a root that is whole, or easy to read
        ones = PointRequest(
            dict.fromkeys(domain.symbols, one), dict.fromkeys(domain.families, (one,))
        )
        starts.insert(0, ones)
    for base in filter(None, (build_point(domain, start, 0) for start in starts)):
        left = _MOST_ROOTS
        for unknown, roots in _roots(terms + _next_jumps(conclusion, base), base).items():
            region = domain.region(unknown, base.values)
            for at, value in _around(located(roots), region):
                if at in region and (left := left - 1) >= 0:
                    yield moved(base, unknown, value)


def _next_jumps(conclusion: Condition, base: Sample) -> list[Term]:
    """Terms that are 0 where a rounded value next jumps, wherever the domain lies."""
    found = []
    for part in conclusion.walk():
        if isinstance(part, Apply) and part.op in ("floor", "ceil") and not is_costly(part):
            whole = evaluate(part, base.point, SCOUT_DIGITS).exact
            found += [] if whole is None else [part.args[0] - (whole + step) for step in (0, 1)]
    return found


def _roots(terms: list[Term], base: Sample) -> dict[Unknown, list[Exact]]:
    found: dict[Unknown, list[Exact]] = {}
    symbols: dict[Unknown, Exact] = {symbol: base.values[symbol] for symbol in base.domain.symbols}
    for term in terms[:_MOST_ROOTS]:
        try:
            members = unknowns_in(partially_evaluate(term, symbols))
            for each in members:
                base.read(each)
        except UnsolvableError:
            continue
        for unknown in [s for s in base.domain.symbols if s.name in term.free][:12] + members[:4]:
            others = {other: value for other, value in base.values.items() if other != unknown}
            try:
                found.setdefault(unknown, []).extend(solve(partially_evaluate(term, others)))
            except UnsolvableError:
                continue
    return found


def _around(roots: list[tuple[Fraction, Exact]], region: Region) -> list[tuple[Fraction, Exact]]:
    if not region.intervals:
        return []
    if region.integer:
        near = [Fraction(round(at) + step) for at, _ in roots for step in (0, -1, 1)]
        return [(at, at) for at in dict.fromkeys(near)]
    hull = region.hull
    ends = [end for end in (hull.low, hull.high) if roots and end is not None]
    places = sorted({at for at, _ in roots if at in hull}.union(ends))
    between = [simple_between(low, high) for low, high in pairwise(places)]
    if places:
        for end, outward in ((places[0], -1), (places[-1], 1)):
            between.append(Fraction(round(end) + outward * (1 + abs(end) // 1000)))
    return roots + [(at, at) for at in between]


def simple_between(low: Fraction, high: Fraction) -> Fraction:
    """A fraction with few digits near the middle of an interval."""
    return ((low + high) / 2).limit_denominator(2 + int(4 / (high - low)))


def scale_requests(domain: Domain, conclusion: Condition) -> Iterator[PointRequest]:
    """Each symbol very far out and very near its bounds, where inequalities tend to give way."""
    integrals = [part for part in conclusion.walk() if isinstance(part, Integral)]
    in_bounds = {name for part in integrals for name in part.lower.free | part.upper.free}
    for symbol in domain.symbols:
        most = domain.longest(symbol)
        costly = (6, 60) if symbol.name in in_bounds else (6,)
        reaches = [10**power for power in (costly if domain.costly else (2, 4, 9, 30, 300))]
        for reach in reaches if most is None else [most // 4, most * (30 if most > 100 else 5)]:
            yield PointRequest({symbol: "near high"}, reach=reach)
            yield PointRequest({symbol: "near low"}, reach=reach)
            if most and domain.families:  # a long and constant sample
                ones = dict.fromkeys(domain.families, (Fraction(1),))
                yield PointRequest({symbol: "near high"}, ones, reach=reach)
        if most and not domain.families:  # a smooth sum need not be added term by term
            yield from (PointRequest({symbol: "near high"}, reach=10**power) for power in (9, 50))
    for reach in () if domain.lengths or domain.costly else (10**3, 10**9):
        yield PointRequest(style="near high", reach=reach)
        yield PointRequest(style="near low", reach=reach)


def unavoidable_zero(domain: Domain, conclusion: Condition, samples: list[Sample]) -> Term | None:
    """A denominator, or the like, that changes sign between two points, and so is 0 somewhere."""
    convex = all(region.integer or len(region.intervals) == 1 for region in domain.bounds.values())
    if domain.constraints or domain.families or not (convex and isinstance(conclusion, Compare)):
        return None
    whole = [symbol for symbol in domain.symbols if domain.bounds[symbol].integer]
    for denominator in dict.fromkeys(
        d for side in conclusion.children for d in _denominators(side)
    ):
        signs: dict[tuple[Exact, ...], int] = {}
        for sample in samples if all(map(_is_continuous, denominator.walk())) else ():
            sign = evaluate(denominator, sample.point, SCOUT_DIGITS).sign
            if sign and signs.setdefault(tuple(sample.values[s] for s in whole), sign) != sign:
                return denominator
    return None


def _denominators(node: Node) -> Iterator[Term]:
    """What must not be 0 at any point, being under no guard or binder."""
    match node:
        case Apply("div", (_, bottom)) | Apply("log" | "logb", (bottom, *_)):
            yield from _vanishing_parts(bottom)
        case Apply("pow", (bottom, Apply("neg", (Number(n),)))) if n > 0:
            yield from _vanishing_parts(bottom)
        case Apply("pow", (bottom, Number(n))) if n < 0:
            yield from _vanishing_parts(bottom)
    for arg in node.args if isinstance(node, Apply) else ():
        yield from _denominators(arg)


def _vanishing_parts(term: Term) -> Iterator[Term]:
    """Parts at whose zeros the term is 0 or undefined. It may keep its sign where they do not."""
    match term:
        case Apply("mul" | "abs" | "neg" | "sqrt", args):
            yield from (part for arg in args for part in _vanishing_parts(arg))
        case Apply("pow", (base, Number(n))) if n:
            yield from _vanishing_parts(base)
        case _ if term.free:
            yield term


def _is_continuous(node: Node) -> bool:
    """Whether the operator is continuous along any line on which it stays defined."""
    if isinstance(node, Apply):
        return Trait.JUMPS not in FUNCTIONS[node.op].traits
    return isinstance(node, Symbol | Number)
