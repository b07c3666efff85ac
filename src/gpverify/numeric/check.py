"""The numeric check: try a goal at special points, then at aimed and random ones."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, count, islice
from math import ceil

from gpverify.claims.statements import Goal
from gpverify.numeric.decide import OPERATIONS_PER_POINT, SCOUT_DIGITS, Exact, decide
from gpverify.numeric.evaluation.outcomes import Truth
from gpverify.numeric.evidence import Effort, Evidence
from gpverify.numeric.replay import witness_at
from gpverify.numeric.sampling.domain import Domain, separate
from gpverify.numeric.sampling.draws import fixed_draw, seeded_draw
from gpverify.numeric.sampling.sample import Enumeration, PointRequest, Sample, build_point
from gpverify.numeric.sampling.unknowns import Unknown
from gpverify.numeric.search.boundary_points import boundary_requests, further_requests
from gpverify.numeric.search.critical_points import root_requests, scale_requests, unavoidable_zero
from gpverify.numeric.search.generic_points import generic_samples, whole_samples
from gpverify.numeric.search.least_margin import least_margin_requests
from gpverify.numeric.search.precision import parting_digits, unseen_part
from gpverify.numeric.search.shrinking import Failure, shrink
from gpverify.numeric.tally import Tally
from gpverify.syntax.terms import FALSE, Compare, Condition, Symbol, Term

LEAST_DIGITS = 30
# Budgets, in the evaluator's operations.
_POINT_BUDGET = 400_000
_STAGE_BUDGET = 300_000  # for each kind of search beyond the points that must agree
_SHRINK_BUDGET = 600_000
_WASTE_BUDGET = 5_000_000  # for all points that end undecided
_AGREEMENT_BUDGET = 12_000_000  # for the points that must agree, going by the cheapest so far
_VETTING_BUDGET = 4 * OPERATIONS_PER_POINT
_MOST_DOUBTED = 3  # failures that are vetted in vain
_OVERHEAD = 60  # of choosing a value
_TRIES_A_POINT = 40  # misses that each point of the domain pays for, with two in advance
_NO_POINT = "no point that satisfies the hypotheses was found"


def check(
    goal: Goal, effort: Effort, candidates: Sequence[Mapping[str, Fraction]] = ()
) -> Evidence:
    """`candidates` are values of symbols that are worth a try."""
    related, others = separate(goal.hypotheses, goal.conclusion)
    if others and not _has_point(tuple(others)):
        return Evidence("undecided", reason=_NO_POINT)
    return _Search(Domain(related, goal.conclusion), goal.conclusion, effort).run(candidates)


@lru_cache(maxsize=256)
def _has_point(hypotheses: tuple[Condition, ...]) -> bool:
    domain = Domain(hypotheses)
    requests = chain(
        boundary_requests(domain), [PointRequest(style="positive"), PointRequest(style="wild")] * 20
    )
    return any(sample.confirm() for sample in samples_of(domain, requests))


def samples_of(domain: Domain, requests: Iterable[PointRequest]) -> Iterator[Sample]:
    return filter(
        None, (build_point(domain, request, index) for index, request in enumerate(requests))
    )


def judged(sample: Sample, conclusion: Condition, digits: int, budget: int) -> Truth | None:
    """The truth of a conclusion at a point, or None if that proves not to be allowed."""
    truth = decide(conclusion, sample.point, digits, budget)
    if not sample.confirm():
        return None
    if truth.holds is False and not sample.can_refute:
        return Truth(None, reason="it is not certain that the hypotheses hold", cost=truth.cost)
    return truth


def vetted(sample: Sample, conclusion: Condition, failed: Truth, digits: int) -> Truth:
    """A failure again, or an undecided truth if it rests on an estimate that may be wrong."""
    if failed.certified:
        return failed
    again = decide(conclusion, sample.point, digits, _VETTING_BUDGET, is_wary=True)
    if again.holds is False:
        return again
    return Truth(None, reason=again.reason or "its estimates differ", cost=failed.cost)


class _Search:
    def __init__(self, domain: Domain, conclusion: Condition, effort: Effort) -> None:
        self.domain, self.conclusion, self.effort = domain, conclusion, effort
        self.digits = max(effort.digits, LEAST_DIGITS)
        self.tally = Tally(conclusion)
        self.seen: dict[frozenset[tuple[Unknown, Exact]], bool] = {}  # whether each point counted
        self.holding: list[Sample] = []
        self.inexact: list[Sample] = []  # those of them that hold only to so many digits
        self.failure: Failure | None = None
        self.doubted: list[str] = []  # why each failure that did not stand was not believed
        self.exhaustive = False
        self.spent = self.wasted = 0
        self.least_cost = 0  # of a point that agreed
        self.point_budget = OPERATIONS_PER_POINT

    def run(self, candidates: Sequence[Mapping[str, Fraction]]) -> Evidence:
        domain, aimed = self.domain, self.effort.aimed
        reserve = max(2, self.effort.points // 5)  # of the points, for ordinary ones
        suggested = [
            PointRequest({Symbol(n): x for n, x in c.items() if Symbol(n) in domain.bounds})
            for c in candidates
        ]
        self.try_requests(chain(boundary_requests(domain), suggested), reserve)
        if aimed:
            self.try_requests(root_requests(domain, self.conclusion), reserve)
            self.try_requests(further_requests(domain), reserve)
        self.enumerate()
        self.fill()
        if aimed and not self.exhaustive:
            self.hunt()
        if aimed:
            self.sharpen()
        return self.evidence()

    @property
    def stopped(self) -> bool:
        hopeless = self.tally.undecided > 8 + 2 * self.tally.points or self.wasted > _WASTE_BUDGET
        hopeless |= len(self.doubted) >= _MOST_DOUBTED or self.is_too_dear
        return self.failure is not None or hopeless or self.domain.is_barren

    @property
    def is_too_dear(self) -> bool:
        left = self.effort.points - self.tally.points
        return bool(self.domain.symbols) and self.least_cost * left > _AGREEMENT_BUDGET

    @property
    def enough(self) -> bool:
        """Points where both sides are 0 make up at most half, unless few others can be found."""
        wanted, points, weak = self.effort.points, self.tally.points, self.tally.weak
        strong = points - weak
        return points >= wanted and (2 * strong >= wanted or not strong or points >= 2 * wanted)

    def attempt(self, sample: Sample, digits: int, budget: int | None = None) -> Truth | None:
        truth = judged(sample, self.conclusion, digits, budget or self.point_budget)
        self.spent += _OVERHEAD * (5 + len(sample.values)) + (truth.cost if truth else 0)
        if truth and truth.holds is False and not self.failure:
            if self.effort.shrinks:
                truth = vetted(sample, self.conclusion, truth, digits)
            if truth.holds is False:
                self.failure = sample, truth
            else:
                self.doubted.append(truth.reason)
        return truth

    def visit(self, sample: Sample, counted: bool = True) -> bool:
        """Try a point. True if it agreed or is outside the domain."""
        if not self.domain.families and (known := self.seen.get(_key(sample))) is not None:
            return known
        # A rough look at an integral is far cheaper, and finds a failure just as surely.
        rough = self.domain.costly and not counted
        truth = self.attempt(sample, SCOUT_DIGITS if rough else self.digits)
        if truth is None:
            return not sample.doubtful
        if truth.holds and truth.digits < LEAST_DIGITS and not rough:
            truth = self.attempt(sample, 2 * self.digits) or truth
        agreed = bool(truth.holds) and truth.digits >= LEAST_DIGITS
        if truth.holds is None:
            self.wasted += truth.cost
        if _key(sample) in self.seen or (rough and not agreed):
            return agreed
        self.seen[_key(sample)] = agreed
        if agreed:
            if not self.tally.points:
                self.point_budget = max(_POINT_BUDGET, 8 * truth.cost)
            self.least_cost = min(self.least_cost, truth.cost) if self.holding else truth.cost
            self.tally.agree(sample, truth)
            self.holding.append(sample)
            self.inexact += [] if truth.certain else [sample]
        else:
            reason = truth.reason or f"fewer than {LEAST_DIGITS} digits were reached"
            self.tally.pass_over(sample, reason)
        return agreed

    def try_requests(self, requests: Iterable[PointRequest], reserve: int = 0) -> None:
        """Past the points that count, an unproved step's are tried while a budget lasts."""
        if self.stopped:
            return
        limit = self.spent + _STAGE_BUDGET
        for sample in samples_of(self.domain, requests):
            counted = self.tally.points < self.effort.points - reserve
            if not counted and (self.spent > limit or not self.effort.aimed):
                return
            self.visit(sample, counted)
            if counted:
                limit = self.spent + _STAGE_BUDGET
            if self.stopped:
                return

    def enumerate(self) -> None:
        """Go through the small points of a countable domain, which may be all of them."""
        regions = self.domain.bounds.values()
        if self.stopped or not (self.domain.constraints or all(r.countable for r in regions)):
            return
        wanted = self.effort.points
        finite = all(region.size is not None for region in regions)
        unbounded = sum(region.size is None for region in regions) + 3 * bool(self.domain.families)
        points = Enumeration(self.domain, wanted if finite else ceil(wanted ** (1 / unbounded)))
        decided, limit = True, self.spent + _STAGE_BUDGET
        for sample in islice(points, 40 * wanted):
            decided &= self.visit(sample) if sample.settle() else not sample.doubtful
            more = points.whole_so_far and self.effort.aimed and self.spent < limit
            if self.stopped or points.uncountable or (self.tally.points > wanted and not more):
                return
        self.exhaustive = points.complete and decided

    def fill(self) -> None:
        """Add ordinary points until there are enough, and some random ones in any case."""
        aimed, wanted = self.effort.aimed, self.effort.points
        least = self.tally.points + (wanted // 5 if aimed else 0)
        misses = 0
        for index in count():
            done = self.enough and (self.tally.points >= least or misses > wanted)
            patience = min(200 + 10 * wanted, _TRIES_A_POINT * (2 + len(self.seen)))
            if self.exhaustive or self.stopped or done or misses > patience:
                return
            # Wild points are the likeliest to be new, and also to be slow or undecided.
            wild = index % 2 and (misses > 3 or (aimed and self.tally.undecided < 4))
            request = PointRequest(style="wild" if wild else "positive" if index % 4 else "generic")
            if wild and misses > 20 and index % 4 == 1:
                request = PointRequest(style="wild", reach=2 * wanted + misses)
            draw = seeded_draw(self.effort.seed, index) if aimed else fixed_draw(index + 100)
            sample, before = request.sample(self.domain, draw), len(self.seen)
            if sample.settle():
                self.visit(sample)
            misses += len(self.seen) == before

    def hunt(self) -> None:
        """Look for an inequality's failure at extreme scales and where its margin is least."""
        relation = self.conclusion
        if isinstance(relation, Compare) and relation.op != "=" and self.holding:
            self.try_requests(scale_requests(self.domain, relation))
            self.try_requests(least_margin_requests(relation, self.holding))

    def sharpen(self) -> None:
        for sample in dict.fromkeys(
            self.holding[:1] + self.holding[-1:] * (not self.domain.costly)
        ):
            if not self.failure and (
                digits := parting_digits(self.conclusion, sample.point, self.digits)
            ):
                self.attempt(sample, digits, OPERATIONS_PER_POINT)

    def evidence(self) -> Evidence:
        tally = self.tally
        counts = tally.points, tally.digits, self.exhaustive and not self.failure, tally.samples
        if self.failure:
            sample, truth = self.shrunk(self.failure) if self.effort.shrinks else self.failure
            power = truth.fault.culprit if truth.fault and truth.fault.negative_base else None
            witness = witness_at(self.conclusion, sample, truth)
            return Evidence("failed", *counts, witness=witness, negative_base=power)
        reason = self.doubt()
        return Evidence("undecided" if reason else "agreed", *counts, reason=reason)

    def doubt(self) -> str:
        """Why a goal that did not fail has not agreed either, if that is so."""
        tally, wanted = self.tally, self.effort.points
        if self.doubted:
            return f"it seems to fail, but {self.doubted[0]}"
        if not tally.points:
            return tally.reason or _NO_POINT
        if self.is_too_dear and not self.exhaustive:
            return f"it agreed where it was tried, but {wanted} points would take too long"
        if tally.points < wanted and not self.exhaustive:
            cause = tally.reason or "no more points of the domain were found"
            return f"only {tally.points} of {wanted} points agreed: {cause}"
        if not self.effort.aimed:
            return ""
        if self.domain.is_barren:
            return "too few of the points that were tried satisfy the hypotheses"
        if 2 * tally.undecided > max(tally.points, 16):  # a whole region may hide among them
            return f"{tally.undecided} points could not be decided: {tally.reason}"
        if zero := unavoidable_zero(self.domain, self.conclusion, self.holding):
            return f"{zero} must not be 0, but changes sign; its zero was not found exactly"
        if part := self.unseen():
            return f"{part} is too near a simpler value for any precision to tell them apart"
        return tally.suspicion

    def unseen(self) -> Term | None:
        """A part that no point can check, as none with x ≥ 10^6 can tell tanh x from 1."""
        part = None
        for sample in self.inexact if 2 * len(self.inexact) > len(self.holding) else ():
            if (part := unseen_part(self.conclusion, sample.point, self.digits)) is None:
                break
        return part

    def shrunk(self, failure: Failure) -> Failure:
        limit = self.spent + _SHRINK_BUDGET + 20 * failure[1].cost
        digits = (
            parting_digits(self.conclusion, failure[0].point, self.digits, SCOUT_DIGITS)
            or self.digits
        )

        def attempt(sample: Sample) -> Truth | None:
            return self.attempt(sample, digits) if self.spent < limit else None

        sample, truth = shrink(failure, attempt)
        final = self.attempt(sample, max(digits, self.digits), OPERATIONS_PER_POINT)
        if (
            sample is not failure[0]
            and vetted(sample, self.conclusion, truth, digits).holds is None
        ):
            return failure
        return sample, final if final and final.holds is False else truth


def _key(sample: Sample) -> frozenset[tuple[Unknown, Exact]]:
    return frozenset(sample.values.items())


def fails_almost_everywhere(goal: Goal, effort: Effort, idle: Condition = FALSE) -> bool:
    """Whether the goal fails at all generic points tried, of every sign and scale.

    One generic point at which it holds stands for a region, and so rules this out. So does
    holding at all whole numbers. Points at which `idle` holds are passed over.
    """
    domain = Domain(separate(goal.hypotheses, goal.conclusion)[0], goal.conclusion)
    digits = SCOUT_DIGITS if domain.costly else effort.digits
    if isinstance(claim := goal.conclusion, Compare):  # sides that all but vanish are alike
        idle |= (abs(claim.lhs) > 0) & (abs(claim.lhs) < Fraction(1, 10**300))

    def truth_at(sample: Sample | None) -> Truth | None:
        truth = judged(sample, goal.conclusion, digits, _POINT_BUDGET) if sample else None
        is_idle = sample and truth and truth.holds and judged(sample, idle, digits, _POINT_BUDGET)
        if is_idle and is_idle.holds:
            return None
        # Sides that level off, such as Φ(z) and Φ(z + 1) far out, only seem to agree.
        unsure = sample and truth and truth.holds and not (truth.certain or domain.costly)
        if sample and unsure and (finer := parting_digits(goal.conclusion, sample.point, digits)):
            return judged(sample, goal.conclusion, finer, OPERATIONS_PER_POINT)
        return truth

    failed = undecided = 0
    for truth in filter(None, map(truth_at, generic_samples(domain, goal.conclusion))):
        failed += truth.holds is False
        undecided += truth.holds is None
        if truth.holds or undecided > 8 + failed:
            return False
    whole = map(truth_at, whole_samples(domain))
    is_sure = failed > 2 * undecided and not all(truth and truth.holds for truth in whole)
    return is_sure and not domain.is_barren
