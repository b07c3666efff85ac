"""The statements about numbers by which one under named laws is tried."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import TypeVar

from gpverify.claims.chance import declared_random, involves_chance, key_of, moment, random_symbols
from gpverify.claims.statements import FormulaStatement, Goal, Proposition, Relation, last_place
from gpverify.library.joint_laws import (
    Model,
    Undetermined,
    as_numbers,
    distribution,
    with_values,
)
from gpverify.numeric.counters import shortfall, targets
from gpverify.numeric.evaluation.compiler import SIGNS
from gpverify.numeric.laws import generating
from gpverify.numeric.laws.averaging import Averager, counts_members, written_out
from gpverify.numeric.laws.polynomials import POWER_MEANS, expanded, power_mean, rational
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Members
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.operators import exp, sqrt
from gpverify.syntax.substitution import add_all, fresh, substitute, unfold
from gpverify.syntax.terms import TRUE, Condition, RandomSymbol, Term, as_term

Formula = TypeVar("Formula", Term, Condition)

_SIZES, _MOST_SIZES, _MOST_COUNTERS, _POWERS = range(9), 4, 4, range(1, 5)


@dataclass(frozen=True)
class Trial:
    """A goal that the statement implies. `fixed` and `about` say how it came from that.

    It is `sure` if a failure is one of the statement, and `sure_of_faults` if so is a divergence.
    One that `is_partial` compares only a moment of two laws, and so cannot pass them by itself.
    One that `is_bound` says only that the means of another exist.
    """

    statement: FormulaStatement
    fixed: dict[str, str] = field(default_factory=dict)
    about: str = ""
    sure: bool = True
    sure_of_faults: bool = True
    is_partial: bool = False
    is_bound: bool = False

    @property
    def goal(self) -> Goal:
        return self.statement.goal()


def sizes(statement: FormulaStatement) -> list[dict[str, Term]]:
    """Small values for the symbols that count or pick members, as the hypotheses allow."""
    model = Model(tuple(map(unfold, statement.hypotheses)))
    formulas = [
        model.typed(unfold(x)) for x in statement.formulas() if isinstance(x, Term | Condition)
    ]
    counters: set[str] = set()
    for part in (part for formula in formulas for part in formula.walk()):
        if isinstance(part, RandomSymbol | Members):
            counters |= part.free
        elif isinstance(part, t.Iterated) and counts_members(part):
            counters |= part.lower.free | part.upper.free
    names = sorted(counters & frozenset[str]().union(*[formula.free for formula in formulas]))
    if len(names) > _MOST_COUNTERS:
        raise Undetermined("it has too many indices to try")
    stated = _on_counters(model, names)
    near = {int(n.value) for c in stated for n in c.walk() if isinstance(n, t.Number)}
    pool = sorted({*_SIZES[1 : 9 - len(names)], *near, *[n + 1 for n in near]} - {0})
    # Counters differ from each other first, as they do in general.
    choices = sorted(
        product(pool, repeat=len(names)), key=lambda c: (max(c, default=0), -len({*c}))
    )
    found = (dict(zip(names, map(as_term, choice), strict=True)) for choice in choices)
    allowed = (one for one in found if all(_may_hold(substitute(c, one)) for c in stated))
    return list(islice(allowed, _MOST_SIZES + 2 * (len(names) - 1) if names else 1))


def further_sizes(
    statement: FormulaStatement, tried: list[dict[str, Term]]
) -> Iterator[dict[str, Term]]:
    """Sizes after these, until each counter has had three values and has reached its target."""
    model, names = Model(tuple(map(unfold, statement.hypotheses))), sorted(tried[0])
    stated = _on_counters(model, names)
    wanted = targets(Goal(tuple(stated), model.typed(statement.goal().conclusion)), names)
    rows = [[int(rational(size[name]) or 0) for name in names] for size in tried]
    for place, name in enumerate(names):
        target = wanted.get(name, 0)
        for value in range(max(1, target - 2), target + 1):
            had = {row[place] for row in rows}
            if value in had or (len(had) > 2 and (value < target or max(had) > target)):
                continue
            # The other counters stay small, unless the hypotheses tie them to this one.
            pools = [
                [value] if other == name else sorted({*column, value - 1, value, value + 1} - {0})
                for other, column in zip(names, zip(*rows, strict=True), strict=True)
            ]
            for row in sorted(product(*pools), key=lambda row: (-len({*row}), sum(row))):
                size = dict(zip(names, map(as_term, row), strict=True))
                if all(_may_hold(substitute(c, size)) for c in stated):
                    rows.append(list(row))
                    yield size
                    break
        if max(row[place] for row in rows) < target:
            raise Undetermined(shortfall({name: target}))


def _on_counters(model: Model, names: Collection[str]) -> list[Condition]:
    return [c for c in (*model.others, *model.domain()) if c.free and c.free <= {*names}]


def _may_hold(condition: Condition) -> bool:
    if isinstance(condition, t.Compare):
        gap = rational(condition.lhs - condition.rhs)
        return gap is None or (gap > 0) - (gap < 0) in SIGNS[condition.op]
    return True


def trials(
    statement: FormulaStatement, size: Mapping[str, Term], in_full: bool = False
) -> list[Trial]:
    """`in_full` they can pass it with no proof. If the joint law is open, raises `MayDepend`."""
    return list(_Trials(statement, size, in_full=in_full).made())


def possible_laws(statement: FormulaStatement, size: Mapping[str, Term]) -> Iterator[Trial]:
    """Trials under some joint laws with the stated margins, which can only refute.

    The hypotheses on moments are worked out under each. Those on independence must be built in.
    """
    own = _Trials(statement, size, as_product=True)
    kinds = declared_random(statement.hypotheses)
    samples = {key: said for key, said in kinds.items() if said - {"random", "event"}}
    if own.model.independences or not all(_is_sample(own.model, *x) for x in samples.items()):
        return
    for trial in own.made():
        yield replace(trial, fixed=trial.fixed | {"the variables": "independent"})
    if not samples and (coupling := _coupling(own.model)):
        shown = {str(x): str(value) for x, value in coupling.items()}
        for trial in _Trials(statement, size, True, coupling).made():
            yield replace(trial, fixed=trial.fixed | shown)


def _is_sample(model: Model, key: str, said: Collection[str]) -> bool:
    """Whether the product of the laws makes a family independent, and alike if it is iid."""
    members = [f for f in model.factors if key in map(key_of, random_symbols(f.statement.subject))]
    laws = {(f.statement.label, f.statement.parameters) for f in members}
    is_alike = len(laws) < 2 and not any(
        f.index in p.free for f in members for p in f.law.parameters
    )
    return not any(f.parents for f in members) and (is_alike or "iid" not in said)


def _coupling(model: Model) -> dict[Term, Term]:
    """One of just two variables as a function of the other, which keeps its law."""
    laws = [f.statement for f in model.factors if not (f.index or f.parents)]
    if len(laws) != 2 or len(model.factors) != 2 or any(x.independence != "unstated" for x in laws):
        return {}
    first, second = laws
    if first.label == second.label == r"\mathrm{N}(#1; #2, #3)":
        (m, v), (n, w) = first.parameters, second.parameters
        return {second.subject: n - sqrt(w / v) * (first.subject - m)}
    is_alike = (first.label, first.parameters) == (second.label, second.parameters)
    return {second.subject: first.subject} if is_alike else {}


class _Trials:
    def __init__(
        self,
        statement: FormulaStatement,
        size: Mapping[str, Term],
        as_product: bool = False,
        coupling: Mapping[Term, Term] = {},
        in_full: bool = False,
    ) -> None:
        self._statement, self._size, self._coupling = statement, size, coupling
        self.model = Model([substitute(unfold(h), size) for h in statement.hypotheses])
        self._averager = Averager(self.model, as_product, is_wary=in_full)
        self._in_full = in_full

    def _prepared(self, node: Formula) -> Formula:
        typed = self.model.typed(substitute(unfold(node), self._size))
        return with_values(written_out(typed), self._coupling)

    def made(self) -> Iterator[Trial]:
        yield from self._of_statement()
        if bounds := self._averager.bounds:
            whole = add_all(list(dict.fromkeys(bounds)))
            bounds.clear()
            trial = self._trial(Relation(whole, "=", whole))
            yield replace(trial, sure=False, is_bound=True)

    def _of_statement(self) -> Iterator[Trial]:
        statement, value = self._statement, self._averager.value
        if isinstance(statement, Relation):
            if statement.infinite and statement.op not in ("<", ">"):
                raise Undetermined("it is not checked that a moment is infinite")
            lhs, rhs = (
                _undecimal(value(self._prepared(x))) for x in (statement.lhs, statement.rhs)
            )
            unit = statement.rounded
            yield self._trial(replace(statement, lhs=lhs, rhs=rhs, tolerance=unit and unit / 2))
        elif isinstance(claim := self._prepared(statement.conclusion), HasLaw):
            yield from self._of_law(claim)
        else:
            yield self._trial(Proposition(value(claim)))

    def _of_law(self, claim: HasLaw) -> Iterator[Trial]:
        value, subject = self._averager.value, claim.subject
        law = distribution(replace(claim, parameters=tuple(map(value, claim.parameters))))
        known, rest = self.model.observed(claim.given, claim.event)
        taken = t.And((claim, *self.model.others, *self.model.domain())).free | self.model.constants
        if claim.independence != "unstated":
            raise Undetermined("it is not checked that variables are independent")

        def compared(ours: Term, theirs: Term, *domain: Condition) -> Trial:
            in_range = t.Piecewise((theirs,), (t.And(law.conditions),))
            trial = self._trial(Relation(value(ours), "=", in_range), *domain)
            return replace(trial, about=str(ours))

        def mean(quantity: Term) -> Term:
            return moment("E", quantity, given=claim.given, event=claim.event)

        def by_density() -> Trial:
            """Both have a total of 1, so it is enough to compare them where one is positive."""
            point = fresh(f"{subject if isinstance(subject, RandomSymbol) else 'z'}′", taken)
            ours = Density("p", (subject,), (point,), tuple(known), tuple(known.values()))
            return compared(ours, law.formula(point), *law.support(point))

        def by_generating() -> Trial | None:
            if rest != TRUE or not {*hidden}.isdisjoint(self.model.lineage(known)):
                return None
            self.model.require_product(self.model.lineage([*variables, *known]), ())
            at = fresh("t", taken)
            with suppress(Undetermined):
                drawn = [(x, self.model.factor(x).law) for x in hidden]
                ours = generating.of_exponent(at * subject, drawn)
                theirs, finite = generating.of_law(law, at)
                found = compared(with_values(ours, known), theirs, at.ne(0), *finite)
                return replace(found, about=f"ln {mean(exp(at * subject))}", sure_of_faults=False)
            return None

        is_alike = (
            self.model.has_law(subject) and self.model.factor(subject).law.discrete == law.discrete
        )
        atoms = {atom for monomial in expanded(subject) for atom, _ in monomial if atom.sort.random}
        variables = self.model.lineage(random_symbols(subject))
        hidden = [x for x in variables if x not in known]
        labels = {self.model.factor(x).law.label for x in hidden}
        is_tabled = {law.label, *labels} <= POWER_MEANS.keys() and atoms <= {*variables}
        if is_alike and rest == TRUE and subject not in known:
            yield by_density()
            if is_tabled and law.discrete and not known:  # two masses often agree at some values
                yield compared(mean(subject), power_mean(law, 1))
        elif is_tabled and not self._in_full:
            for k in _POWERS:
                one = compared(mean(subject**k if k > 1 else subject), power_mean(law, k))
                yield replace(one, is_partial=True)
        elif is_tabled and (whole := by_generating()):
            yield whole
        elif (
            len(hidden) == 1
            and rest == TRUE
            and self.model.factor(hidden[0]).law.discrete == law.discrete
        ):
            yield by_density()
        else:  # the means of these bounded functions fix a law
            shift = fresh("t", taken)
            theirs = unfold(law.expectation(lambda x: 1 / (1 + (x - shift) ** 2)))
            yield compared(mean(1 / (1 + (subject - shift) ** 2)), theirs, abs(shift) <= 4)

    def _supposed(self, hypothesis: Condition) -> Condition:
        """A hypothesis on moments, which says too that they exist."""
        bounds = self._averager.bounds
        before = len(bounds)
        found = self._averager.value(with_values(written_out(hypothesis), self._coupling))
        own, bounds[before:] = bounds[before:], []
        return t.And((found, *map(t.Defined, own))) if own else found

    def _trial(self, found: FormulaStatement, *more: Condition) -> Trial:
        model, averager = self.model, self._averager
        free = frozenset[str]().union(*[x.free for x in found.formulas()])
        possible = [evidence > 0 for evidence in averager.evidence if evidence.free <= free]
        present = {key_of(x) for x in random_symbols(*found.formulas(), *more)}
        domain, sure = model.domain(*found.formulas(), *more), True
        supports = [
            f.everywhere(c) for f in model.factors for c in f.law.support(f.statement.subject)
        ]
        if averager.is_conditional:  # at the end of a parameter's range, data may be impossible
            edges = [
                f.everywhere(_strict(c))
                for f in model.factors
                for c in f.law.conditions
                if _is_edge(c, f.law.conditions)
            ]
            domain += [c for c in edges if not any(map(model.has_law, random_symbols(c)))]
        for hypothesis in model.others:
            if involves_chance(as_numbers(hypothesis)):
                hypothesis = self._supposed(hypothesis)
            else:
                hypothesis = with_values(hypothesis, self._coupling)
            # `X > 0` at every outcome may say something of the parameters of X.
            if all(
                key_of(x) in present or not model.has_law(x) for x in random_symbols(hypothesis)
            ):
                domain.append(hypothesis)
            else:
                sure &= hypothesis in supports
        hypotheses = tuple(dict.fromkeys(map(as_numbers, [*domain, *more, *possible])))
        hypotheses = tuple(h for h in hypotheses if h.free or h.family_names or not _is_true(h))
        if isinstance(found, Relation):
            found = replace(found, lhs=as_numbers(found.lhs), rhs=as_numbers(found.rhs))
        else:
            found = replace(found, conclusion=as_numbers(found.conclusion))
        fixed = {name: str(value) for name, value in self._size.items()}
        sure_of_faults = not (averager.is_split or averager.is_conditional)
        return Trial(replace(found, hypotheses=hypotheses), fixed, "", sure, sure_of_faults)


def _undecimal(side: Term) -> Term:
    """A mean that comes to a parameter such as 0.3 is exact, and no rounded result."""
    return t.Apply("add", (side,)) if last_place(side) else side


def _is_edge(condition: Condition, conditions: tuple[Condition, ...]) -> bool:
    is_weak = isinstance(condition, t.Compare) and condition.op in ("<=", ">=")
    return is_weak and bool(condition.free) and t.IsInteger(condition.children[0]) not in conditions  # type: ignore[arg-type]


def _strict(condition: Condition) -> Condition:
    assert isinstance(condition, t.Compare)
    return replace(condition, op="<" if condition.op == "<=" else ">")


def _is_true(condition: Condition) -> bool:
    if isinstance(condition, t.IsInteger):
        return (value := rational(condition.term)) is not None and value.denominator == 1
    is_plain = (
        isinstance(condition, t.Compare) and rational(condition.lhs - condition.rhs) is not None
    )
    return is_plain and _may_hold(condition)
