"""Check code against the math: a Python function against a formula, over the formula's domain."""

import inspect
import math
import sys
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from hypothesis import assume, strategies
from hypothesis.errors import Unsatisfiable

from gpverify.authoring.claims import ClaimBuilder
from gpverify.authoring.declarations import declared_hypotheses
from gpverify.claims.statements import Relation
from gpverify.drawing import below, drive, one_of
from gpverify.errors import GpverifyError
from gpverify.numeric.check import samples_of
from gpverify.numeric.decide import SCOUT_DIGITS, Exact, Point, evaluate
from gpverify.numeric.evaluation.outcomes import Truth
from gpverify.numeric.sampling.domain import Domain, separate
from gpverify.numeric.sampling.narrowing import approximate
from gpverify.numeric.sampling.sample import PointRequest, Sample
from gpverify.numeric.sampling.unknowns import (
    Unknown,
    UnsolvableError,
    indices_of,
    integer_value,
    member,
)
from gpverify.numeric.search.boundary_points import boundary_requests, further_requests
from gpverify.numeric.search.critical_points import root_requests
from gpverify.numeric.search.shrinking import shrink
from gpverify.syntax.queries import families
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    And,
    Condition,
    Defined,
    ForAll,
    Indexed,
    Iterated,
    Term,
    TermLike,
    as_condition,
    as_term,
)

__all__ = ["Mismatch", "check_function", "points"]

Formula = TermLike | Relation | ClaimBuilder
Given = Condition | list[Condition] | tuple[Condition, ...]
_DIGITS = 30
_TINY = sys.float_info.min / sys.float_info.epsilon  # below this, floats begin to lose digits


@dataclass(eq=False)
class Mismatch(AssertionError):
    """The function disagrees with the formula. `expected` is None where that is undefined."""

    function: str
    arguments: dict[str, Any]
    expected: float | None
    got: float | Exception

    @property
    def relative_error(self) -> float:
        if isinstance(self.got, Exception) or not self.expected or math.isnan(self.got):
            return math.inf
        return abs(self.got - self.expected) / abs(self.expected)

    def __str__(self) -> str:
        listed = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        verb = "raised" if isinstance(self.got, Exception) else "returned"
        wanted = "is undefined" if self.expected is None else f"gives {self.expected!r}"
        error = self.relative_error
        suffix = f" (relative error {error:.3g})" if math.isfinite(error) else ""
        return f"{self.function}({listed}) {verb} {self.got!r}, but the formula {wanted}{suffix}"


class _Fails(Exception):
    """The function fails at the sample that this holds."""


class _Subject:
    """A formula and its domain."""

    def __init__(self, formula: Formula, given: Given) -> None:
        extra = [as_condition(c) for c in (given if isinstance(given, list | tuple) else [given])]
        stated = formula.statement() if isinstance(formula, ClaimBuilder) else formula
        if isinstance(stated, Relation) and stated.op == "=":
            term, extra = stated.rhs, [*stated.hypotheses, *declared_hypotheses(extra), *extra]
        elif isinstance(formula, ClaimBuilder | Relation):
            raise GpverifyError("this claim does not end in an equation: pass a formula instead")
        else:
            term = as_term(formula)
            extra = [*declared_hypotheses([term, *extra]), *extra]
        self.term: Term = unfold(term)
        self.defined = Defined(self.term)
        hypotheses = separate([unfold(condition) for condition in extra], self.defined)[0]
        self.domain = Domain(hypotheses, self.defined)
        self._ranges = [
            part
            for part in And((*hypotheses, self.defined)).walk()
            if isinstance(part, Iterated | ForAll) and families(part)
        ]

    def special_plans(self) -> list[PointRequest]:
        domain = self.domain
        return [
            *boundary_requests(domain),
            *root_requests(domain, self.defined),
            *further_requests(domain),
        ]

    def samples(self) -> strategies.SearchStrategy[Sample]:
        """The strategy behind `points`: ordinary, extreme and special points."""
        kinds = [PointRequest()], [PointRequest(style="wild")], self.special_plans()

        @strategies.composite
        def sample(draw: strategies.DrawFn) -> Sample:
            request = draw(one_of(draw(one_of(kinds)) or kinds[0]))
            drawn = request.sample(self.domain, lambda bound: draw(below(bound)))
            assume(drawn.settle())
            if self.domain.families:  # to learn which members the formula reads
                evaluate(self.term, drawn.point, SCOUT_DIGITS)
            self.arguments(drawn)
            assume(drawn.confirm())
            return drawn

        return sample()

    def number(self, sample: Sample, unknown: Unknown) -> int | float:
        value: Exact = sample.read(unknown)
        near = approximate(value) or 0
        return int(near) if self.domain.region(unknown, sample.values).integer else float(near)

    def point(self, sample: Sample) -> Point:
        """The point as floats hold it, which is what the function is given."""
        symbols = {s.name: Fraction(self.number(sample, s)) for s in self.domain.symbols}
        return Point(symbols, lambda name, at: Fraction(self.number(sample, member(name, at))))

    def arguments(self, sample: Sample) -> dict[str, Any]:
        """Numbers for symbols. A family is a list, or with several indices a dict."""
        for binder in self._ranges:  # also the members that a filter or a guard passes over
            with suppress(UnsolvableError):
                first, last = (
                    integer_value(end, sample.values) for end in (binder.lower, binder.upper)
                )
                for part in binder.walk():
                    if isinstance(part, Indexed) and part.indices == (binder.var,):
                        for index in range(first, last + 1):
                            sample.read(member(part.name, (index,)))
        found: dict[str, Any] = {s.name: self.number(sample, s) for s in self.domain.written}
        for name, rank in self.domain.families.items():
            read = sorted(indices_of(each) for each in sample.members if each.name == name)
            if rank == 1:
                span = range(min(1, read[0][0]), read[-1][0] + 1) if read else ()
                found[name] = [self.number(sample, member(name, (index,))) for index in span]
            else:
                found[name] = {at: self.number(sample, member(name, at)) for at in read}
        return found


def _caller(function: Callable[..., Any], names: list[str]) -> dict[str, str]:
    """The keyword under which the function takes each name that it takes."""
    parameters = inspect.signature(function).parameters.values()
    keywords = {name: unicodedata.normalize("NFKC", name) for name in names}  # as Python does
    for parameter in parameters:
        variadic = parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        needed = parameter.default is parameter.empty and not variadic
        by_place = parameter.kind is parameter.POSITIONAL_ONLY
        if needed and (by_place or parameter.name not in keywords.values()):
            raise GpverifyError(
                f"the formula has no value for the parameter {parameter.name}: "
                f"wrap the function as lambda {', '.join(names)}: ..."
            )
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    taken = {parameter.name for parameter in parameters}
    return {name: keyword for name, keyword in keywords.items() if takes_any or keyword in taken}


def check_function(
    function: Callable[..., Any],
    formula: Formula,
    *,
    given: Given = (),
    rtol: float = 1e-7,
    atol: float = 0.0,
    must_refuse: bool = False,
    examples: int = 100,
    seed: int = 0,
) -> int:
    """Compare a function with a formula, or with the last member of a claim, and count the points.

    The function is called with the symbols that it names as keywords. The special points of the
    domain come first, then `examples` that Hypothesis draws from `points`. Where the formula is
    undefined the point is skipped, or with `must_refuse` the function has to raise or return NaN.

    Raises `Mismatch` with the simplest failing point found.
    """
    __tracebackhide__ = True
    if not (rtol >= 0 and atol >= 0 and examples >= 0):
        raise GpverifyError("rtol, atol and examples cannot be negative")
    subject = _Subject(formula, given)
    domain = subject.domain
    keywords = _caller(function, [*[s.name for s in domain.written], *domain.families])
    outcomes: dict[str, Mismatch | None] = {}

    def compare(sample: Sample) -> Mismatch | None:
        value = evaluate(subject.term, subject.point(sample), _DIGITS)
        arguments = subject.arguments(sample)
        expected = float(value) if value.kind == "number" else None
        if expected is None:
            usable = must_refuse and value.kind != "unknown"
        else:
            usable = math.isfinite(expected) and (value.digits >= 15 or value.sign is None)
        if (key := repr(arguments)) not in outcomes and usable and sample.confirm():
            passed = {keyword: arguments[name] for name, keyword in keywords.items()}
            got = _call(function, passed)
            if isinstance(got, Exception) or math.isnan(got) or expected is None:
                agrees = expected is None and (isinstance(got, Exception) or math.isnan(got))
            else:
                agrees = abs(got - expected) <= max(rtol * abs(expected), atol, _TINY)
            name = getattr(function, "__name__", "the function")
            outcomes[key] = None if agrees else Mismatch(name, passed, expected, got)
        return outcomes.get(key)

    def attempt(sample: Sample) -> Truth:
        return Truth(holds=compare(sample) is None)

    def hold(sample: Sample) -> None:
        if compare(sample):
            raise _Fails(sample)

    try:
        for sample in samples_of(domain, subject.special_plans()):
            hold(sample)
        with suppress(Unsatisfiable):
            if examples:
                drive(hold, subject.samples(), examples, seed)
    except _Fails as failure:
        # Hypothesis shrinks the draws. This goes on to simpler numbers, such as 2 for 195/97.
        (sample,) = failure.args
        simplest = compare(shrink((sample, Truth(False)), attempt)[0]) or compare(sample)
        assert simplest
        raise simplest from (simplest.got if isinstance(simplest.got, Exception) else None)
    if not outcomes:
        raise GpverifyError(
            "no point was found at which the conditions hold and the formula has a value"
        )
    return len(outcomes)


def _call(function: Callable[..., Any], arguments: dict[str, Any]) -> float | Exception:
    try:
        # Each call gets its own lists, as the function may change them.
        return float(function(**deepcopy(arguments)))
    except Exception as error:
        return error


def points(formula: Formula, *, given: Given = ()) -> strategies.SearchStrategy[dict[str, Any]]:
    """A Hypothesis strategy for the domain of a formula, as keyword arguments for a function."""
    subject = _Subject(formula, given)
    return subject.samples().map(subject.arguments)
