"""The search for a proof. Nothing here is trusted: every theorem comes from the kernel."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TypeAlias

from gpverify.claims.claims import Hints
from gpverify.kernel import logic
from gpverify.kernel.algebra.rules import algebra, compare, normal_form, residue
from gpverify.kernel.binders import canonical, height, is_finite, open_parts
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import arithmetic, evident, require
from gpverify.kernel.side_conditions.smtlib import compared_terms
from gpverify.kernel.side_conditions.solver import entails, enter
from gpverify.kernel.theorem import Context, Theorem, sides
from gpverify.syntax.queries import families
from gpverify.syntax.terms import (
    FALSE,
    And,
    Apply,
    Binder,
    Compare,
    Condition,
    Defined,
    ForAll,
    IsInteger,
    Iterated,
    Node,
    Not,
    Or,
    Symbol,
    Term,
)
from gpverify.tactics import termwise
from gpverify.tactics.case_splits import split
from gpverify.tactics.exponentials import undone_logs
from gpverify.tactics.inequalities import angle_sums, gamma_bounds, sum_bounds
from gpverify.tactics.lemmas import Lemma
from gpverify.tactics.permutations import reorderings

Attempt: TypeAlias = Callable[[], Theorem]
DEPTH = 5  # nested case splits, inductions and steps under a binder
ALLOWANCE = 40_000  # operations
SMALL = 60  # parts of an equation that the solver is asked about as it stands


def first(attempts: Iterable[Attempt]) -> Theorem:
    """The first attempt that succeeds. Otherwise the first reason, with everyone's candidates."""
    failures = []
    for attempt in attempts:
        try:
            return attempt()
        except Rejected as rejection:
            failures.append(rejection)
    points = dict.fromkeys(point for failure in failures for point in failure.candidates)
    raise Rejected(failures[0].reason, tuple(points))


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
    floor: int = 0  # the budget at which speculation stops, once it has begun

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
            case _ if context.has_fact(goal):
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
        if 0 < self.depth < DEPTH and any(map(height, context.facts)):
            yield lambda: logic.refute(context, goal, _absurd(context))

    def _connective(self, context: Context, goal: Condition) -> Iterator[Attempt]:
        yield partial(arithmetic, context, goal)
        if goal == FALSE:
            yield partial(_absurd, context)
        elif self.depth or height(goal):
            yield partial(_in_normal_form, context, goal)
        match goal:
            case Or(parts):
                yield from (partial(self._one_of, context, goal, part) for part in parts)
            case Not(part) if self.depth:
                yield lambda: logic.refute(context, goal, self.derive(context.assume(part), FALSE))

    def _one_of(self, context: Context, goal: Or, part: Condition) -> Theorem:
        others = [Not(other) for other in goal.parts if other != part] * bool(self.depth)
        return logic.disjoin(context, goal, self.derive(context.assume(*others), part))

    def _by_counterexample(self, context: Context, goal: Condition, statement: ForAll) -> Theorem:
        witness = logic.counterexample(context, statement, goal)
        others = [fact for fact in context.facts if fact != Not(statement)]
        inner = Context([*others, witness], context.session)
        return logic.choose(context, statement, self.deeper.with_lemmas(inner, goal))

    def _comparison(self, context: Context, goal: Compare) -> Theorem:
        require(context, Defined(goal.lhs) & Defined(goal.rhs))
        return first(chain(_routine(context, goal), self._speculative(context, goal)))

    def _speculative(self, context: Context, goal: Compare) -> Iterator[Attempt]:
        """Most goals that get this far are false, so these attempts share a small allowance."""
        session = context.session
        search = self if self.floor else replace(self, floor=session.budget - ALLOWANCE)
        direct = search._equation if goal.op == "=" else search._inequality
        attempts = chain(direct(context, goal), search._indirect(context, goal))
        while self.depth and session.budget > search.floor and (attempt := next(attempts, None)):
            yield attempt

    def _equation(self, context: Context, goal: Compare) -> Iterator[Attempt]:
        lhs, rhs = goal.lhs, goal.rhs
        finish = partial(_concluding, context, goal)
        yield partial(finish, [reorderings(context, goal), angle_sums(context, goal)])
        if len(open_parts(goal)) < SMALL:
            yield partial(arithmetic, context, goal)
        if any(isinstance(fact, Or) or getattr(fact, "op", "") == "=" for fact in context.facts):
            yield partial(compare, context, goal, "plain")
        left = residue(context, lhs - rhs, evaluate=True)
        if any(exponent.offset.denominator == 2 for powers, _ in left for _, exponent in powers):
            yield partial(compare, context, goal, "squares")
        if links := undone_logs(context, goal):
            yield partial(_rewritten, context, goal, links, Search(depth=0).derive)
        if height(goal):
            from gpverify.tactics.calculus.dispatch import relate  # loaded only for calculus

            yield lambda: finish([list(relate(context, lhs, rhs))])
            yield partial(finish, termwise.reindexed(context, goal))
            if self.lemmas or termwise.hides_cases(context, left.term):
                yield partial(finish, termwise.links(context, goal, self._below))

    def _inequality(self, context: Context, goal: Compare) -> Iterator[Attempt]:
        yield partial(_concluding, context, goal, [gamma_bounds(context, goal)])
        if _has_growth(goal):
            yield partial(compare, context, goal, "logs", sharp=True)
        yield partial(arithmetic, context, goal, sharp=True)
        yield partial(compare, context, goal, "plain", sharp=True)
        if height(goal):
            yield partial(_concluding, context, goal, termwise.links(context, goal, self._below))
            yield partial(_concluding, context, goal, sum_bounds(context, goal))

    def _indirect(self, context: Context, goal: Compare) -> Iterator[Attempt]:
        if self.inducts and (n := _counter(context, goal)) is not None:
            yield partial(self.by_induction, context, goal, n)
        if (conditions := split(context, goal)) is not None:
            yield partial(self.by_cases, context, goal, conditions)

    def by_cases(
        self, context: Context, goal: Condition, conditions: Sequence[Condition]
    ) -> Theorem:
        theorems = [self.deeper.with_lemmas(context.assume(case), goal) for case in conditions]
        return logic.cases(context, conditions, theorems)

    def by_induction(self, context: Context, goal: Condition, n: Symbol) -> Theorem:
        start = 0
        while start < 16 and entails(context, n > start):
            start += 1
        theorems = [self._below(*sub) for sub in logic.induction_goals(context, goal, n, start)]
        return logic.induction(context, goal, n, start, theorems)

    def _below(self, context: Context, goal: Condition) -> Theorem:
        return replace(self.deeper, inducts=False).with_lemmas(context, goal)


def _routine(context: Context, goal: Compare) -> Iterator[Attempt]:
    if goal.op == "=":
        for evaluate in (False, True)[: 1 + bool(height(goal))]:
            yield partial(algebra, context, goal.lhs, goal.rhs, evaluate)
        return
    yield partial(arithmetic, context, goal)
    yield partial(compare, context, goal, "plain")
    yield partial(compare, context, goal, "factored")
    if _has_growth(goal):
        yield partial(compare, context, goal, "logs")


def _has_growth(node: Node) -> bool:
    """Whether a symbol stands in an exponent or a factorial."""
    calls = [part for part in open_parts(node) if isinstance(part, Apply)]
    return any(call.op in ("pow", "exp", "rgamma") and call.args[-1].free for call in calls)


def _concluding(context: Context, goal: Compare, choices: Iterable[list[Theorem]]) -> Theorem:
    """Finish cheaply from one of several lists of links between the parts of the goal."""
    for links in filter(None, choices):
        with suppress(Rejected):
            return assuming(context, links, partial(Search(depth=0).derive, goal=goal))
    raise Rejected("no link between the two sides was found")


def _in_normal_form(context: Context, goal: Condition) -> Theorem:
    equations = [normal_form(context, term) for term in dict.fromkeys(compared_terms(goal))]
    return _rewritten(context, goal, equations, arithmetic)


def _rewritten(
    context: Context,
    goal: Condition,
    equations: list[Theorem],
    then: Callable[[Context, Condition], Theorem],
) -> Theorem:
    """The goal, from what `then` proves once each left side is replaced by its right side."""
    rewritten = logic.replaced(
        goal, {canonical(a): b for a, b in (sides(e.conclusion) for e in equations)}
    )
    return logic.transport(context, goal, equations, then(context, rewritten))


def _absurd(context: Context) -> Theorem:
    """Tell the solver the values of the binders in the hypotheses."""
    values = []
    for part in open_parts(And(context.facts)):
        if isinstance(part, Binder) and isinstance(part, Term):
            with suppress(Rejected):
                values.append(normal_form(context, part))
    return assuming(context, values, lambda known: arithmetic(known, FALSE, sharp=True))


def _counter(context: Context, goal: Compare) -> Symbol | None:
    """A natural number to induct on: one that ends a range, or in an inequality any."""
    left = residue(context, goal.lhs - goal.rhs, evaluate=True).term
    ranges = [part for part in open_parts(left) if isinstance(part, Iterated) and is_finite(part)]
    plain = height(left) < 2 and all(isinstance(r.upper, Symbol) for r in ranges)
    if goal.op == "=" and families(left) and plain:  # the normal form did all that induction could
        return None
    names = [name for r in ranges for name in sorted(r.upper.free) if name not in r.body.free]
    if goal.op != "=" and _has_growth(left):
        names += sorted(left.free)
    whole = [Symbol(name) for name in names if context.has_fact(IsInteger(Symbol(name)))]
    return next((n for n in whole if entails(context, n >= 0)), None)
