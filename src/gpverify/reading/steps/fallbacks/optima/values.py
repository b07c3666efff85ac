"""The place and the value of an optimum in one real variable.

A pass needs the inequality on the whole range, and a refutation a point that does better. Every
objective is made one to minimise.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Reading, Unread
from gpverify.claims.statements import Proposition, Relation, Statement
from gpverify.reading.evidence.restrictions import follows
from gpverify.reading.latex.grammar.ellipsis import agree
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.shorthand.optima import Optimum
from gpverify.reading.page import english
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.table import SectionTable
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.fallbacks.optima import ranges
from gpverify.reading.steps.fallbacks.restating import Restater, Sides, firm
from gpverify.reading.steps.readings import Readings
from gpverify.syntax.names import SLOT
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.queries import conjuncts, families, names
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    ZERO,
    And,
    Apply,
    Compare,
    Comparison,
    Condition,
    Defined,
    Indexed,
    IsInteger,
    Number,
    Symbol,
    Term,
)

_NEAR = Number(Fraction(1, 1000))
_MOST_POINTS = 4
_LOCAL = Unread(
    Cause.FAILS_ON_PART,
    "it is best among the points near it, but was not shown to be on the whole range",
    ("trust ...",),
)
_STATIONARY = replace(
    _LOCAL, reason="it is the stationary value, but may need a condition to be the optimum"
)
_BOUND = replace(_LOCAL, reason="it is a bound, but was not shown to be reached")


@dataclass(frozen=True)
class _Problem:
    sides: Sides  # the objective, and what is claimed of it
    x: Symbol
    sense: int

    def f(self, point: Term) -> Term:
        return substitute(self.sides.left, {self.x.name: point})

    def beats(self, one: Term, other: Term, hypotheses: Sequence[Condition]) -> Relation:
        return Relation(one, ">=" if self.sense > 0 else "<=", other, tuple(hypotheses))

    def allows(self, point: Term) -> list[Condition]:
        own = [c for c in self.sides.hypotheses if self.x.name in c.free]
        return [substitute(c, {self.x.name: point}) for c in own]

    def excludes(self, point: Term) -> bool:
        return any(follows(~c, self.fixed) for c in self.allows(point))

    @property
    def fixed(self) -> list[Condition]:
        return [c for c in self.sides.hypotheses if self.x.name not in c.free]

    def everywhere(self, *terms: Term) -> list[Condition]:
        """The hypotheses. On a guessed domain, these terms and the objective have values."""
        defined = [Defined(x) for x in (self.sides.left, *terms) if names(x)]
        return [*self.sides.hypotheses, *(defined if self.sides.reading.guessed else ())]

    def at(self, point: Term, main: Relation, *others: Condition) -> Statement:
        """The relation, together with other conditions and with the point being in the range."""
        asked = [*others, *[c for c in self.allows(point) if not follows(c, self.fixed)]]
        if not asked:
            return main
        assert main.op != "∝"
        return Proposition(And((*asked, Compare(main.lhs, main.op, main.rhs))), main.hypotheses)


def compared(
    restater: Restater, optimum: Optimum, op: Comparison, value: Span, table: SectionTable
) -> Check | None:
    """The check of `optimum op value`."""
    stated = ranges.constraints(optimum, restater.formulas.scope)
    head, *others = optimum.variables
    if stated is None or others or head.power or ranges.is_constrained(restater.link.block):
        return None
    found = restater.sides(optimum.objective, value, optimum.names)
    if optimum.constraint:
        found = [sides.apart_from(head.name).under(stated) for sides in found]
    x = Symbol(head.name)
    if not found or not all(_is_plain(sides, x) for sides in found):
        return None
    problems = [_Problem(sides, x, optimum.sense) for sides in found]
    if optimum.is_place:
        readings = [reading for problem in problems for reading in _place(problem)]
    else:
        readings = [reading for problem in problems for reading in _value(problem, op)]
    if not readings:
        return None
    is_ranged = bool(optimum.constraint) or x.name not in found[0].reading.guessed
    is_global = x.name in readings[-1].statement.formulas()[-1].free
    excuses = [
        found[0].doubt,
        in_words(restater.link),
        None if is_ranged else _of_range(restater, problems[0], optimum.is_place, is_global),
        *_of_symbols(problems[0], table, restater.link.block),
    ]
    narrowing = [c for c in readings[-1].statement.hypotheses if not isinstance(c, Defined)]
    if optimum.constraint and not (optimum.is_place or is_global):
        is_narrowed = not all(follows(c, problems[0].fixed) for c in narrowing)
        excuses += [replace(_STATIONARY, suspect=True)] * is_narrowed
    if all(reading.helps_only for reading in readings):
        readings[0] = replace(readings[0], helps_only=False)
        excuses.append(Unread(Cause.UNSETTLED, "no point of its range was shown to reach it"))
    excuse = firm(excuses)
    if excuse and excuse.suspect and not optimum.is_place:  # the telling reading is an equation
        excuse = replace(excuse, lapses_for=SIGN_OR_NUMBER if names(found[0].right) else ("sign",))
    return Check(Readings(), tuple(readings), excuse, is_as_written=False)


def _is_plain(sides: Sides, x: Symbol) -> bool:
    """Whether a formula in x is compared with one in its other symbols."""
    is_index = any(x.name in p.free for p in sides.left.walk() if isinstance(p, Indexed))
    is_bound = x.name in sides.left.free - sides.right.free and not is_index
    is_known = names(sides.right) <= names(sides.left, *sides.hypotheses)
    return sides.are_formulas and is_bound and is_known and OO not in (sides.right, -sides.right)


def _place(problem: _Problem) -> Iterator[Reading]:
    sides, point = problem.sides, problem.sides.right
    best = problem.f(point)
    whole = problem.beats(best, sides.left, problem.everywhere(best))
    yield sides.passing(problem.at(point, whole), f"no {problem.x} does better")
    step = ONE if IsInteger(problem.x) in conjuncts(*sides.hypotheses) else _NEAR
    near = [x for x in (point - step, point + step) if not problem.excludes(x)]
    if not near or problem.excludes(point):
        return
    rivals = [*map(problem.f, near)]
    rival = OPERATORS["max" if problem.sense > 0 else "min"](*rivals) if near[1:] else rivals[0]
    allowed = [c for one in (point, *near) for c in problem.allows(one)]
    local = problem.beats(best, rival, (*problem.fixed, *allowed, Defined(rival)))
    yield sides.telling(local, f"no point at a distance of {step} does better", _LOCAL)


def _value(problem: _Problem, op: Comparison) -> Iterator[Reading]:
    from gpverify.reading.steps.fallbacks.optima.stationary import stationary_points

    sides, value = problem.sides, problem.sides.right
    bound = problem.beats(value, sides.left, problem.everywhere(value))
    if op == ("<=" if problem.sense > 0 else ">="):
        plain = replace(bound, hypotheses=sides.hypotheses)
        yield replace(sides.reading, statement=plain, note=f"for every {problem.x}")
        return
    inside = [
        (point, bend)
        for point, bend in stationary_points(sides.left, problem.x)
        if not problem.excludes(point)
    ]
    for point in [*[point for point, _ in inside], *_ends(problem)][:_MOST_POINTS]:
        best = problem.f(point)
        given = problem.everywhere(value, best)
        if op == "=":
            statement = problem.at(point, replace(bound, hypotheses=tuple(given)), best.eq(value))
        else:
            statement = problem.at(point, problem.beats(best, value, given))
        yield sides.passing(statement, f"at {problem.x} = {point}")
    if op != "=":
        return
    is_whole = IsInteger(problem.x) in conjuncts(*sides.hypotheses)
    # For some values of the other symbols, the optimum may be at an end.
    at_end = any(_may_equal(problem.f(end), value) for end in _ends(problem, "<", ">"))
    for point, bend in inside if len(inside) == 1 and not (is_whole or at_end) else ():
        turns = bend < 0 if problem.sense > 0 else bend > 0
        given = [*problem.fixed, *problem.allows(point), Defined(problem.f(point))]
        if not follows(~turns, given):  # the only stationary point is then the best one
            statement = Relation(problem.f(point), "=", value, (*given, turns))
            yield sides.telling(statement, f"at the stationary point {point}", _STATIONARY)
            return
    yield sides.telling(bound, f"no {problem.x} does better", _BOUND)


def _ends(problem: _Problem, *strict: str) -> Iterator[Term]:
    for condition in conjuncts(*problem.sides.hypotheses):
        if isinstance(condition, Compare) and condition.op in ("<=", ">=", *strict):
            pair = condition.lhs, condition.rhs
            others = [side for side in pair if problem.x.name not in side.free]
            yield from others if problem.x in pair else ()


def _of_range(
    restater: Restater, problem: _Problem, is_place: bool, is_global: bool
) -> Unread | None:
    """Why a point that does better may be outside a range that nobody states."""
    x, value = problem.x, problem.sides.right
    reason = f"the range of {x} is not stated: write it below the operator"
    doubt = Unread(Cause.FAILS_ON_PART, reason)
    is_rounded = any(isinstance(p, Apply) and p.op in ("floor", "ceil") for p in value.walk())
    if is_rounded or ranges.may_be_narrowed(restater.link.block):
        return doubt
    ends = [problem.f(end) for end in (ZERO, ONE)]
    if value in (ZERO, ONE) if is_place else any(_may_equal(end, value) for end in ends):
        return doubt
    is_end = not is_place or isinstance(value, Symbol | Indexed) or not names(value)
    return replace(doubt, suspect=not is_global) if is_end or is_global else None


def _may_equal(one: Term, other: Term) -> bool:
    return not families(one + other) and agree(one, other)


def _of_symbols(problem: _Problem, table: SectionTable, block: Block) -> Iterator[Unread]:
    """Why the other symbols may be related, as weights that sum to 1 are."""
    sides = problem.sides
    own = names(sides.left) - {problem.x.name}
    if any(isinstance(part, Number) and part.places for part in sides.right.walk()):
        yield Excuse.ROUNDED.given()
    for equation in table.equations:
        is_solved = problem.x.name in equation.names and equation.op == "="
        if equation.given and not (is_solved or equation.names.isdisjoint(own)):
            yield Excuse.UNSTATED_PREMISE.given(line=equation.link.line)
    x = problem.x
    if ranges.may_count(x.name) and IsInteger(x) not in conjuncts(*sides.hypotheses):
        yield Unread(Cause.NOT_AN_INTEGER, f"{x} may run over the integers only")
    lost = own - names(sides.right)
    if sides.reading.guessed and (lost or len(families(sides.left)) > 1):
        listed = ", ".join(sorted(name.removesuffix(SLOT) for name in lost or own))
        is_totalled = english.TOTALLING.search(block.before + block.after)
        advice = "declare every symbol with `assume`"
        yield Excuse.DEPENDENT.given(names=listed, advice=advice, suspect=not is_totalled)
