"""Conditions that may mend a step which fails only on a part of its domain."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations, islice, zip_longest

from gpverify.audit.diagnosis.screen import Proposal
from gpverify.claims.slips import places, size
from gpverify.claims.statements import Relation
from gpverify.numeric.check import judged, samples_of
from gpverify.numeric.decide import SCOUT_DIGITS, decide, evaluate
from gpverify.numeric.evaluation.compiler import SIGNS
from gpverify.numeric.evidence import Witness
from gpverify.numeric.replay import read_point
from gpverify.numeric.sampling.domain import Domain, separate
from gpverify.numeric.sampling.sample import PointRequest, Sample
from gpverify.numeric.search.boundary_points import boundary_requests, further_requests
from gpverify.numeric.search.critical_points import critical_terms, root_requests
from gpverify.numeric.search.generic_points import generic_samples
from gpverify.syntax.printing import to_latex
from gpverify.syntax.substitution import add_all, unfold
from gpverify.syntax.terms import (
    ZERO,
    And,
    Apply,
    Compare,
    Comparison,
    Condition,
    ForAll,
    Indexed,
    Iterated,
    Named,
    Number,
    Symbol,
    Term,
    as_term,
)

_SURVEY_BUDGET, _CONDITION_BUDGET = 250_000, 20_000  # in the evaluator's operations
_MOST_POINTS, _MOST_TERMS = 120, 40
_OPERATORS: tuple[Comparison, ...] = (">", ">=", "<", "<=", "!=")
_STRICT: dict[Comparison, Comparison] = {">=": ">", "<=": "<"}


class FailureMap:
    """Points of the domain, sorted by whether the statement holds there."""

    def __init__(self, statement: Relation, witness: Witness | None) -> None:
        goal = statement.goal()
        conclusion = goal.conclusion
        self.domain = domain = Domain(separate(goal.hypotheses, conclusion)[0], conclusion)
        self.holding: list[Sample] = []
        self.failing = list(
            samples_of(domain, [PointRequest(read_point(goal, witness.values))] if witness else [])
        )
        self._signs: dict[tuple[Term, Term, Sample], int | None] = {}
        self._telling: list[Sample] = []  # the holding points at which the sides are not merely 0
        requests = chain(
            boundary_requests(domain), root_requests(domain, conclusion), further_requests(domain)
        )
        mixed = chain.from_iterable(
            zip_longest(samples_of(domain, requests), generic_samples(domain, conclusion))
        )
        budget = _SURVEY_BUDGET
        for sample in islice(filter(None, mixed), _MOST_POINTS):
            truth = judged(sample, conclusion, SCOUT_DIGITS, _SURVEY_BUDGET // 2)
            if truth and truth.holds is not None:
                (self.holding if truth.holds else self.failing).append(sample)
                if truth.holds and (not truth.zero or ZERO in (statement.lhs, statement.rhs)):
                    self._telling.append(sample)
            if (budget := budget - (truth.cost if truth else 0)) < 0:
                break

    def excludes_failures(self, condition: Condition) -> bool:
        return not any(self._is_true(condition, sample) for sample in self.failing)

    def keeps_all(self, condition: Condition) -> bool:
        return all(self._is_true(condition, sample) for sample in self.holding)

    def kept(self, condition: Condition) -> list[Sample]:
        return [sample for sample in self.holding if self._is_true(condition, sample)]

    def is_roomy(self, parts: list[Condition], kept: list[Sample]) -> bool:
        """Whether the condition leaves each symbol room to vary, and the step something to say."""
        for symbol in self.domain.symbols:
            taken = {sample.values[symbol] for sample in self.holding + self.failing}
            wanted = min(3 if any(symbol.name in p.free for p in parts) else 2, len(taken))
            if len({sample.values[symbol] for sample in kept}) < wanted:
                return False
        strict = [
            replace(p, op=_STRICT.get(p.op, p.op)) if isinstance(p, Compare) else p for p in parts
        ]
        return any(self._is_true(And(tuple(strict)), sample) for sample in self._telling)

    def _is_true(self, condition: Condition, sample: Sample) -> bool:
        """The comparisons of two terms share one look at their difference."""
        if isinstance(condition, And):
            return all(self._is_true(part, sample) for part in condition.parts)
        if isinstance(condition, Compare):
            if (key := (condition.lhs, condition.rhs, sample)) not in self._signs:
                self._signs[key] = _certain_sign(*key)
            if (sign := self._signs[key]) is not None:
                return sign in SIGNS[condition.op]
        return bool(decide(unfold(condition), sample.point, SCOUT_DIGITS, _CONDITION_BUDGET).holds)


def _certain_sign(lhs: Term, rhs: Term, sample: Sample) -> int | None:
    gap = evaluate(unfold(lhs - rhs), sample.point, SCOUT_DIGITS, _CONDITION_BUDGET)
    return gap.sign if gap.certified else None


def condition_proposals(statement: Relation, witness: Witness | None) -> Iterator[Proposal]:
    """Conditions that exclude every failure seen. Those that keep most of the rest come first."""
    survey = FailureMap(statement, witness)
    if not (survey.holding and survey.failing):
        return
    sides = statement.lhs, statement.rhs
    restated = {*_signs(sides[0] - sides[1]), *_signs(sides[1] - sides[0])}
    singles = [c for c in dict.fromkeys(_conditions(statement, survey)) if c not in restated]
    options = [[single] for single in singles if survey.excludes_failures(single)]
    if not any(survey.keeps_all(single) for (single,) in options):
        reals = [s for s in survey.domain.written if not survey.domain.bounds[s].integer]
        harmless = list(filter(survey.keeps_all, singles))
        for parts in (harmless, [s >= 0 for s in reals], [s > 0 for s in reals]):
            if survey.excludes_failures(And(tuple(parts))):
                options.append(_pruned(list(parts), survey))
    ranked = [(parts, survey.kept(And(tuple(parts)))) for parts in options if len(parts) <= 4]
    ranked.sort(key=lambda option: (-len(option[1]), len(option[0])))
    for parts, kept in ranked:
        if survey.is_roomy(parts, kept):
            message = f"holds if {' and '.join(map(str, parts))}"
            narrowed = replace(statement, hypotheses=(*statement.hypotheses, *parts))
            # A directive's condition on `y_i` is one on every member.
            latex = ", ".join(to_latex(p.body if isinstance(p, ForAll) else p) for p in parts)
            yield Proposal(message, narrowed, latex)


def _pruned(parts: list[Condition], survey: FailureMap) -> list[Condition]:
    for part in parts[::-1]:
        rest = [other for other in parts if other != part]
        if survey.excludes_failures(And(tuple(rest))):
            parts = rest
    return parts


def _conditions(statement: Relation, survey: FailureMap) -> Iterator[Condition]:
    """Candidates in the author's own terms, the plainest first."""
    sides = statement.lhs, statement.rhs
    free = statement.lhs.free | statement.rhs.free
    symbols = [symbol for symbol in survey.domain.written if symbol.name in free]
    written = [place for side in sides for place in places(side)]
    names = [p.term for p in written if isinstance(p.term, Named) and p.term.free <= free]
    critical = [term for side in sides for term in critical_terms(unfold(side))]
    terms: list[Term] = [*symbols, *names]
    terms += [a - b for a, b in islice(combinations(symbols, 2), 10)]
    terms += sorted((t for t in critical if t.free and size(t) <= 12), key=size)
    terms = list(dict.fromkeys(terms))[:_MOST_TERMS]
    for term in terms:
        yield from _signs(term)
    for symbol in symbols:
        yield from _thresholds(symbol, survey)
    yield from _positive_data(statement)


def _positive_data(statement: Relation) -> Iterator[Condition]:
    """That all the members are positive which a sum or product runs over."""
    sides, free = (statement.lhs, statement.rhs), statement.lhs.free | statement.rhs.free
    for part in (part for side in sides for part in unfold(side).walk()):
        if isinstance(part, Iterated) and part.free <= free:
            members = [
                m for m in part.body.walk() if isinstance(m, Indexed) and m.indices == (part.var,)
            ]
            yield from (ForAll(part.var, m > 0, part.lower, part.upper) for m in members)


def _signs(term: Term) -> Iterator[Compare]:
    """Each comparison of a term with 0, written without minus signs if it is a sum."""
    parts = term.args if isinstance(term, Apply) and term.op == "add" else (term,)
    minus = [part.args[0] for part in parts if isinstance(part, Apply) and part.op == "neg"]
    plus = [part for part in parts if not (isinstance(part, Apply) and part.op == "neg")]
    constant = sum(p.value for p in plus if isinstance(p, Number)) - sum(
        m.value for m in minus if isinstance(m, Number)
    )
    left, right = ([t for t in side if not isinstance(t, Number)] for side in (plus, minus))
    if not left:
        left, right, constant = right, left, -constant
    if len(left) == 2 and not (right or left[1].free):
        right.append(-left.pop())
    if constant > 0 and right:
        left.append(as_term(constant))
    elif constant:
        right.append(as_term(-constant))
    return (Compare(add_all(left), op, add_all(right)) for op in _OPERATORS)


def _thresholds(symbol: Symbol, survey: FailureMap) -> Iterator[Compare]:
    """Bounds at the plain values that lie between the failures and the rest."""
    failing, holding = (
        {value for sample in samples if isinstance(value := sample.values[symbol], Fraction)}
        for samples in (survey.failing, survey.holding)
    )
    if not failing:
        return
    low, high = min(failing), max(failing)
    bounds: list[tuple[Comparison, Fraction | None]] = [(">", high), ("<", low)]
    if survey.domain.bounds[symbol].integer:
        bounds = [(">=", high + 1), ("<=", low - 1)]
    else:
        bounds.append((">=", min((x for x in holding if x > high), default=None)))
        bounds.append(("<=", max((x for x in holding if x < low), default=None)))
    if low == high:
        bounds.append(("!=", low))
    for op, bound in bounds:
        if bound is not None and bound.denominator <= 20:
            yield Compare(symbol, op, as_term(bound))
