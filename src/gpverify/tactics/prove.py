"""The search for a proof. Nothing here is trusted: every theorem comes from the kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import product
from types import MappingProxyType
from typing import TypeAlias

from gpverify.kernel import logic
from gpverify.kernel.algebra import algebra, compare, normal_form, residue
from gpverify.kernel.binders import enter, height, is_finite, open_parts
from gpverify.kernel.conditions import arithmetic, evident, require
from gpverify.kernel.solver import entails
from gpverify.kernel.theorem import Context, Exhausted, Point, Rejected, Session, Theorem
from gpverify.syntax.claims import Hints
from gpverify.syntax.rewriting import families, substitute
from gpverify.syntax.statements import Goal
from gpverify.syntax.terms import (
    FALSE,
    And,
    Apply,
    Binder,
    Compare,
    Condition,
    Defined,
    ForAll,
    Integral,
    IsInteger,
    Iterated,
    Not,
    Or,
    Symbol,
    Term,
)
from gpverify.tactics.lemmas import Lemma
from gpverify.tactics.splits import split

Attempt: TypeAlias = Callable[[], Theorem]
DEPTH = 5  # nested case splits, inductions and steps under a binder


@dataclass(frozen=True)
class Unproved:
    """`candidates` are points, by symbol name, at which a side condition may fail."""

    reason: str
    candidates: tuple[Point, ...] = ()


def prove(
    goal: Goal, hints: Hints = Hints(), lemmas: Mapping[str, Goal] = MappingProxyType({})
) -> Theorem | Unproved:
    """A theorem with the goal's conclusion. `lemmas` are taken as given, if they are needed."""
    given = [Lemma(g, partial(_as_given, name, g)) for name, g in lemmas.items()]
    outcome = _attempt(goal, hints, [])
    return _attempt(goal, hints, given) if given and isinstance(outcome, Unproved) else outcome


def contradictory(hypotheses: Iterable[Condition]) -> bool:
    """True only if no point satisfies the hypotheses."""
    try:
        return entails(Context(hypotheses), FALSE)
    except (Exhausted, RecursionError):
        return False


def context_of(hypotheses: Iterable[Condition]) -> Context:
    """A context for a new proof, in which the kernel can call on the tactics."""
    return Context(hypotheses, Session(_analyse, Search(depth=0).derive))


def derive(context: Context, goal: Condition) -> Theorem:
    """Prove a subgoal, or raise `Rejected`."""
    return Search().derive(context, goal)


def _attempt(goal: Goal, hints: Hints, lemmas: list[Lemma]) -> Theorem | Unproved:
    context = context_of(goal.hypotheses)
    try:
        for hint in hints.lemmas:
            with suppress(Rejected):
                own = Context(hint.hypotheses, context.session)
                theorem = Search(tuple(lemmas)).start(own, hint.conclusion, Hints())
                lemmas = [*lemmas, Lemma(hint, partial(_as_proved, theorem))]
        return Search(tuple(lemmas)).start(context, goal.conclusion, hints)
    except Rejected as rejection:
        return Unproved(rejection.reason, rejection.candidates)
    except (Exhausted, RecursionError):
        return Unproved(
            "the search for a proof reached its limit: split the step into smaller ones"
        )


def _as_given(name: str, goal: Goal, context: Context, values: Mapping[str, Term]) -> Theorem:
    return logic.lemma(context, name, goal, values)


def _as_proved(theorem: Theorem, context: Context, values: Mapping[str, Term]) -> Theorem:
    return logic.specialise(context, theorem, values)


def _analyse(context: Context, node: Term) -> Theorem | None:
    return import_module("gpverify.tactics.calculus").analyse(context, node)  # type: ignore[no-any-return]


def first(attempts: Iterable[Attempt]) -> Theorem:
    """The first attempt that succeeds. Otherwise the first reason, with everyone's candidates."""
    failures = []
    for attempt in attempts:
        try:
            return attempt()
        except Rejected as rejection:
            failures.append(rejection)
    points = {tuple(point.items()): point for failure in failures for point in failure.candidates}
    raise Rejected(failures[0].reason, tuple(points.values()))


def assuming(
    context: Context, premises: Sequence[Theorem], then: Callable[[Context], Theorem]
) -> Theorem:
    return logic.cut(context, premises, then(context.assume(*[p.conclusion for p in premises])))


@dataclass(frozen=True)
class Search:
    """At depth 0 it tries only what is cheap. `inducts` is false inside an induction."""

    lemmas: tuple[Lemma, ...] = ()
    depth: int = DEPTH
    inducts: bool = True

    @property
    def deeper(self) -> Search:
        return replace(self, depth=self.depth - 1)

    def start(self, context: Context, goal: Condition, hints: Hints) -> Theorem:
        attempts: list[Attempt] = [partial(self.with_lemmas, context, goal)]
        if hints.cases:
            attempts.append(partial(self.by_cases, context, goal, hints.cases))
        if hints.induction is not None:
            attempts.append(partial(self.by_induction, context, goal, hints.induction))
        return first(reversed(attempts))

    def with_lemmas(self, context: Context, goal: Condition) -> Theorem:
        found = [t for lemma in self.lemmas for t in lemma.instances(context, goal)]
        new = [theorem for theorem in found if theorem.conclusion not in context.hypotheses]
        if not new:
            return self.derive(context, goal)
        return first(
            [
                partial(assuming, context, new, partial(self.derive, goal=goal)),
                partial(self.derive, context, goal),
            ]
        )

    def derive(self, context: Context, goal: Condition) -> Theorem:
        key = "derive", goal, self.depth, self.inducts, len(self.lemmas)
        return context.memo(key, lambda: first(self._attempts(context, goal)))

    def _attempts(self, context: Context, goal: Condition) -> Iterator[Attempt]:
        for fact in context.facts if self.depth else ():
            if isinstance(fact, Not) and isinstance(fact.part, ForAll) and fact != goal:
                yield partial(self._by_counterexample, context, goal, fact.part)
        match goal:
            case _ if goal in context.facts:
                yield partial(evident, context, goal)
            case And(parts):
                yield lambda: logic.conjoin(context, *[self.derive(context, p) for p in parts])
            case ForAll():
                inner, renamed = enter(context, goal)
                yield lambda: logic.generalise(context, goal, self.with_lemmas(inner, renamed.body))
            case Defined():
                yield partial(evident, context, goal)
            case Compare():
                yield partial(self._comparison, context, goal)
            case _:
                yield from self._connective(context, goal)
        if self.depth < DEPTH:
            yield partial(logic.impossible, context, goal)

    def _connective(self, context: Context, goal: Condition) -> Iterator[Attempt]:
        yield partial(arithmetic, context, goal)
        match goal:
            case Or(()):
                yield partial(self._absurd, context)
            case Or(parts):
                for part in parts:
                    yield partial(self._one_of, context, goal, part)
            case Not(part) if self.depth:
                yield lambda: logic.refute(context, goal, self.derive(context.assume(part), FALSE))
            case IsInteger(term):
                yield partial(self._after_rewriting, context, goal, term)

    def _one_of(self, context: Context, goal: Or, part: Condition) -> Theorem:
        others = [Not(other) for other in goal.parts if other != part] * bool(self.depth)
        return logic.disjoin(context, goal, self.derive(context.assume(*others), part))

    def _after_rewriting(self, context: Context, goal: IsInteger, term: Term) -> Theorem:
        equation = normal_form(context, term)
        value = equation.conclusion.children[1]
        return logic.transport(
            context, goal, [equation], arithmetic(context, goal.with_children([value]))
        )

    def _absurd(self, context: Context) -> Theorem:
        """Tell the solver the values of the binders in the hypotheses."""
        values = []
        for part in open_parts(And(context.facts)):
            if isinstance(part, Binder) and isinstance(part, Term):
                with suppress(Rejected):
                    values.append(normal_form(context.parent or context, part))
        return assuming(context, values, lambda known: arithmetic(known, FALSE, sharp=True))

    def _by_counterexample(self, context: Context, goal: Condition, statement: ForAll) -> Theorem:
        witness = logic.counterexample(context, statement, goal)
        others = [fact for fact in context.facts if fact != Not(statement)]
        inner = Context([*others, witness], context.session)
        return logic.choose(context, statement, self.deeper.with_lemmas(inner, goal))

    def _comparison(self, context: Context, goal: Compare) -> Theorem:
        require(context, Defined(goal.lhs) & Defined(goal.rhs))
        direct = self._equation if goal.op == "=" else self._inequality
        return first(attempt for way in (direct, self._indirect) for attempt in way(context, goal))

    def _equation(self, context: Context, goal: Compare) -> Iterator[Attempt]:
        lhs, rhs = goal.lhs, goal.rhs
        yield partial(algebra, context, lhs, rhs)
        if height(goal):
            yield partial(algebra, context, lhs, rhs, evaluate=True)
        if not self.depth:
            return
        if len(open_parts(goal)) < 60:
            yield partial(arithmetic, context, goal)
        left = residue(context, lhs - rhs, evaluate=True)
        if any(isinstance(f, Compare | Or) and getattr(f, "op", "=") == "=" for f in context.facts):
            yield partial(compare, context, goal, "plain")
        if any(e.offset.denominator == 2 for powers, _ in left for b, e in powers):
            yield partial(compare, context, goal, "squares")
        if height(goal):
            yield partial(self._by_bodies, context, goal)
            yield partial(self._by_calculus, context, goal)

    def _inequality(self, context: Context, goal: Compare) -> Iterator[Attempt]:
        yield partial(arithmetic, context, goal)
        yield partial(compare, context, goal, "plain")
        yield partial(compare, context, goal, "factored")
        if self.depth:
            yield partial(arithmetic, context, goal, sharp=True)
            yield partial(compare, context, goal, "plain", sharp=True)
            if any(isinstance(p, Apply) and p.op in ("pow", "exp") for p in open_parts(goal)):
                yield partial(compare, context, goal, "logs", sharp=True)
            if height(goal):
                yield partial(self._by_bodies, context, goal)

    def _indirect(self, context: Context, goal: Compare) -> Iterator[Attempt]:
        if not self.depth:
            return
        for n in _counters(context, goal)[:1] if self.inducts else ():
            yield partial(self.by_induction, context, goal, n)
        if (conditions := split(context, goal)) is not None:
            yield partial(self.by_cases, context, goal, conditions)

    def by_cases(
        self, context: Context, goal: Condition, conditions: Sequence[Condition]
    ) -> Theorem:
        search = replace(self.deeper, inducts=self.inducts)
        theorems = [search.with_lemmas(context.assume(case), goal) for case in conditions]
        return logic.cases(context, conditions, theorems)

    def by_induction(self, context: Context, goal: Condition, n: Symbol) -> Theorem:
        start = 0
        while start < 16 and entails(context, n > start):
            start += 1
        search = replace(self.deeper, inducts=False)
        theorems = [
            search.with_lemmas(*sub) for sub in logic.induction_goals(context, goal, n, start)
        ]
        return logic.induction(context, goal, n, start, theorems)

    def _by_bodies(self, context: Context, goal: Compare) -> Theorem:
        """Compare a binder on the left with one on the right over the same range, term by term."""
        flipped = goal.op in (">", ">=")
        sides = [_binders(side) for side in (goal.lhs, goal.rhs)[:: -1 if flipped else 1]]
        links = []
        for left, right in list(product(*sides))[:4]:
            inner, renamed = enter(context, left)
            scoped = [substitute(part, {right.var.name: renamed.var}) for part in right.scoped]
            right = right.with_children([renamed.var, *scoped, *right.outer])
            with suppress(Rejected):
                if left == right or replace(renamed, body=right.body) != right:
                    continue
                if goal.op == "=":
                    bodies = self.deeper.with_lemmas(inner, renamed.body.eq(right.body))
                    links.append(logic.congruence(context, left, bodies))
                else:
                    bodies = self.deeper.with_lemmas(inner, renamed.body <= right.body)
                    links.append(logic.termwise(context, left, right, bodies))
        return self._concluding(context, goal, links)

    def _by_calculus(self, context: Context, goal: Compare) -> Theorem:
        relate = import_module("gpverify.tactics.calculus").relate
        return self._concluding(context, goal, list(relate(context, goal.lhs, goal.rhs)))

    def _concluding(self, context: Context, goal: Compare, links: list[Theorem]) -> Theorem:
        if not links:
            raise Rejected(f"could not show {goal}")
        return assuming(context, links, partial(Search(depth=0).derive, goal=goal))


def _binders(term: Term) -> list[Iterated | Integral]:
    return [part for part in open_parts(term) if isinstance(part, Iterated | Integral)]


def _counters(context: Context, goal: Compare) -> list[Symbol]:
    """Natural numbers to induct on: those that end a range, or in an inequality any."""
    left = residue(context, goal.lhs - goal.rhs, evaluate=True).term
    if families(left):
        return []
    ranges = [b for b in _binders(left) if isinstance(b, Iterated) and is_finite(b)]
    names = [name for b in ranges for name in sorted(b.upper.free) if name not in b.body.free]
    if goal.op != "=":
        names += sorted(left.free)
    whole = [Symbol(name) for name in names if IsInteger(Symbol(name)) in context.facts]
    return [n for n in whole if entails(context, n >= 0)]
