"""Points aimed at a conclusion: where a subterm breaks down, and where a margin is least."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise

from gpverify.numeric.domains import Domain
from gpverify.numeric.evaluation import SCOUT_DIGITS, Exact, evaluate
from gpverify.numeric.narrowing import located
from gpverify.numeric.regions import Region
from gpverify.numeric.sampling import Plan, Sample, Wish, moved, settled
from gpverify.numeric.solving import (
    Unknown,
    UnsolvableError,
    breaks,
    ground,
    solve,
    unknowns_in,
)
from gpverify.syntax.rewriting import substitute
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
    Term,
)

_MOST_ROOTS = 150
_SLACK_BUDGET = 100_000
# The places among its arguments at which an operator has the poles of Γ, and by what shift.
_POLES = {
    "gamma": ((0,), 0),
    "rgamma": ((0,), 0),
    "digamma": ((0,), 0),
    "polygamma": ((1,), 0),
    "beta": ((0, 1), 0),
    "lowergamma": ((0, 1), 0),
    "uppergamma": ((0, 1), 0),
    "factorial": ((0,), 1),
    "binomial": ((0,), 1),
    "zeta": ((0,), -1),
}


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
    places = [part for part in binder.outer if isinstance(part, Term) and part not in (OO, -OO)]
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
            return [upper - lower] + [
                exponent + 1
                for base, exponent in powers
                if var.name in base.free and var.name not in exponent.free
            ]
        case Apply(op, args) if op in _POLES:
            places, shift = _POLES[op]
            return [args[place] + (shift + below) for place in places for below in (0, 1)]
        case Apply("tan" | "cos", (x,)):
            return [x - PI / 2, x + PI / 2]
        case Apply("sin", (x,)):
            return [x, x - PI, x - PI / 2, x + PI / 2]
        case Apply("floor" | "ceil", (x,)):
            return [x, x - 1, x + 1]
        case Apply("pow", (base, exponent)) if exponent.free:
            return [base, base - 1, base + 1, exponent]
        case Term():
            return breaks(node)
    return []


def root_plans(domain: Domain, conclusion: Condition) -> Iterator[Plan]:
    """Points at, beside and between the zeros of the critical terms."""
    terms = critical_terms(conclusion)
    if isinstance(conclusion, Compare) and conclusion.op == "=":
        terms = terms[1:]  # where the sides are equal is of no interest
    terms += [c.lhs - c.rhs for c in domain.constraints if isinstance(c, Compare) and c.op != "="]
    short: dict[Unknown, Wish] = dict.fromkeys(domain.lengths, Fraction(2))
    starts = [Plan(short)]
    if any(domain.bounds[s].integer for s in domain.symbols) or domain.families:
        one = Fraction(1)  # generic values seldom leave a whole root
        starts.append(
            Plan(dict.fromkeys(domain.symbols, one), dict.fromkeys(domain.families, (one,)))
        )
    left = _MOST_ROOTS
    for base in filter(None, (settled(domain, start, 0) for start in starts)):
        for unknown, roots in _roots(terms, base).items():
            region = domain.region(unknown, base.values)
            for at, value in _around(located(roots), region):
                if at in region and (left := left - 1) >= 0:
                    yield moved(base, unknown, value)


def _roots(terms: list[Term], base: Sample) -> dict[Unknown, list[Exact]]:
    found: dict[Unknown, list[Exact]] = {}
    symbols: dict[Unknown, Exact] = {symbol: base.values[symbol] for symbol in base.domain.symbols}
    for term in terms:
        try:
            members = unknowns_in(ground(term, symbols))
            for each in members:
                base.read(each)
        except UnsolvableError:
            continue
        for unknown in [s for s in base.domain.symbols if s.name in term.free] + members[:4]:
            others = {other: value for other, value in base.values.items() if other != unknown}
            try:
                found.setdefault(unknown, []).extend(solve(ground(term, others)))
            except UnsolvableError:
                continue
    return found


def _around(roots: list[tuple[Fraction, Exact]], region: Region) -> list[tuple[Fraction, Exact]]:
    if region.integer:
        near = [Fraction(round(at) + step) for at, _ in roots for step in (0, -1, 1)]
        return [(at, at) for at in dict.fromkeys(near)]
    hull = region.hull
    ends = [end for end in (hull.low, hull.high) if roots and end is not None]
    places = sorted({at for at, _ in roots if at in hull}.union(ends))
    between = [simple_between(low, high) for low, high in pairwise(places)]
    if places:
        between += [Fraction(round(places[0]) - 1), Fraction(round(places[-1]) + 1)]
    return roots + [(at, at) for at in between]


def simple_between(low: Fraction, high: Fraction) -> Fraction:
    """A fraction with few digits near the middle of an interval."""
    return ((low + high) / 2).limit_denominator(2 + int(4 / (high - low)))


def scale_plans(domain: Domain) -> Iterator[Plan]:
    """Each symbol very far out and very near its bounds, where inequalities tend to give way."""
    for symbol in domain.symbols:
        most = domain.most_terms.get(symbol.name)
        reaches = [10**power for power in ((6,) if domain.costly else (2, 4, 9, 30))]
        for reach in reaches if most is None else [most // 4, most * (30 if most > 100 else 5)]:
            yield Plan({symbol: "near high"}, reach=reach)
            yield Plan({symbol: "near low"}, reach=reach)
    for reach in () if domain.lengths or domain.costly else (10**3, 10**9):
        yield Plan(style="near high", reach=reach)
        yield Plan(style="near low", reach=reach)


def least_slack(relation: Compare, starts: list[Sample], budget: int) -> Iterator[Plan]:
    """Points near the least margin of an inequality, by pattern search from the best starts."""
    ranked = [(slack, start) for start in starts if (slack := _slack(relation, start)) is not None]
    ranked.sort(key=lambda pair: pair[0])
    chosen = ranked[:2] + ranked[len(ranked) // 2 :][:1]
    for slack, start in chosen:
        best = _descend(lambda s: _slack(relation, s), start, slack, budget // len(chosen))
        for most in (1, 10, 100, 10**4, 10**9):
            yield Plan(
                {
                    unknown: value.limit_denominator(most) if isinstance(value, Fraction) else value
                    for unknown, value in best.values.items()
                }
            )


def _slack(relation: Compare, sample: Sample) -> float | None:
    """By how much the relation holds, relative to the size of its sides."""
    lhs, rhs = (
        evaluate(side, sample.point, SCOUT_DIGITS, _SLACK_BUDGET).ball
        for side in (relation.lhs, relation.rhs)
    )
    if lhs is None or rhs is None:
        return None
    lhs, rhs = lhs.mid(), rhs.mid()
    gap = abs(lhs - rhs) if relation.op == "!=" else lhs - rhs if ">" in relation.op else rhs - lhs
    size = abs(lhs) + abs(rhs)
    return float(gap / (size if lhs * rhs > 0 else 1 + size))


def _descend(
    slack_at: Callable[[Sample], float | None], best: Sample, slack: float, budget: int
) -> Sample:
    domain = best.domain
    steps = {
        unknown: max(abs(value), Fraction(1, 8)) / 2
        for unknown, value in best.values.items()
        if isinstance(value, Fraction) and unknown not in domain.lengths
    }
    while steps and budget > 0 and slack >= 0:
        for unknown in list(steps)[:budget]:
            budget -= 1
            value, step = best.values.get(unknown), steps[unknown]
            whole = domain.region(unknown, best.values).integer
            if not isinstance(value, Fraction) or (whole and abs(step) < Fraction(1, 4)):
                del steps[unknown]
                continue
            move = (round(step) or (1 if step > 0 else -1)) if whole else step
            target = (value + move).limit_denominator(10**12)
            trial = settled(domain, moved(best, unknown, target), 0, attempts=1)
            found = slack_at(trial) if trial and trial.values.get(unknown) == target else None
            if trial and found is not None and found < slack:
                best, slack, steps[unknown] = trial, found, step * 2
            else:
                steps[unknown] = -step / 2
    return best
