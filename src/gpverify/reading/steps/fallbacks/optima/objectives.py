"""Two objectives have the same optima if one is an increasing function of the other.

That is tried for `g = a f + b` with a > 0, and with the logarithm or the square of either. Three
points show such a pair, whatever a and b are.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from operator import pos
from typing import TypeVar

from gpverify.claims.causes import Cause
from gpverify.claims.chance import involves_chance
from gpverify.claims.claims import Reading, Unread
from gpverify.claims.statements import Relation
from gpverify.reading.latex.shorthand.optima import Optimum
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.fallbacks.optima.ranges import constraints
from gpverify.reading.steps.fallbacks.optima.unknowns import Unknowns, with_norms_called
from gpverify.reading.steps.fallbacks.restating import Restater, Sides, letter
from gpverify.reading.steps.readings import Readings
from gpverify.syntax.names import ACCENTS, family_key
from gpverify.syntax.operators import log
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.terms import (
    EULER,
    Apply,
    Comparison,
    Condition,
    Defined,
    Indexed,
    IsInteger,
    Named,
    Node,
    Opaque,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import rebuild

_Part = TypeVar("_Part", Term, Condition)
_Scale = Callable[[Term], Term]
_OBJECTIVES = frozenset("LℒℓJQRΩ")  # which are written without their arguments
_PRIME = "′"
_UNLIKE = Unread(
    Cause.UNSTATED_CONDITION,
    "neither objective was shown to increase with the other, but they may share an optimum",
    ("trust ...",),
)
_REVERSED = Unread(
    Cause.UNSTATED_CONDITION,
    "one side is best where the other is worst: a sign, or max for min, seems wrong",
    ("trust ...",),
    suspect=True,
)
_UNEQUAL = Unread(
    Cause.UNSTATED_CONDITION, "objectives that differ may have the same best value", ("trust ...",)
)


def same_place(restater: Restater, one: Optimum, other: Optimum, is_sure: bool) -> Check | None:
    """The check of `argmax f = argmax g`, with argmin for either.

    `is_sure` says that the page does claim the two to be the same.
    """
    found = _read(restater, one, other)
    if not found:
        return None
    readings = [r for sides in found for r in _alike(sides, one.names, one.sense, other.sense)]
    if not readings:
        return None
    excuse = in_words(restater.link)
    is_denied = excuse and excuse.rule == Excuse.DENIED.label
    if is_sure and not (found[0].doubt or len(found) > 1 or is_denied):
        opposite = _alike(found[0], one.names, one.sense, -other.sense)
        readings += [replace(reading, proviso=_REVERSED) for reading in opposite]
    readings[0] = replace(readings[0], helps_only=False)
    return Check(Readings(), tuple(readings), _UNLIKE, is_as_written=False)


def same_value(restater: Restater, one: Optimum, other: Optimum, op: Comparison) -> Check | None:
    """The check of `max f ≤ max g` and the like, for which `f ≤ g` is enough."""
    found = _read(restater, one, other) if one.sense == other.sense else []
    readings = [
        replace(x.reading, statement=Relation(x.left, op, x.right, x.hypotheses))
        for x in found
        if x.are_formulas
    ]
    return Check(Readings(), tuple(readings), _UNEQUAL, is_as_written=False) if readings else None


def _read(restater: Restater, one: Optimum, other: Optimum) -> list[Sides]:
    """The objectives, if they are taken over the same set. A set's name may be written once."""
    ranges = {x.constraint.key for x in (one, other) if x.constraint}
    if {*one.names} != {*other.names} or len(ranges) > 1:
        return []
    stated = constraints(one if one.constraint else other, restater.formulas.scope)
    if stated and not (one.constraint and other.constraint):
        return []
    left, right = (with_norms_called(x.objective) for x in (one, other))
    found = restater.sides(left, right, one.names, any_call=True)
    return [sides.under(stated or ()) for sides in found]


def _alike(sides: Sides, variables: Sequence[str], *senses: int) -> Iterator[Reading]:
    written = [*sides.left.walk(), *sides.right.walk(), *sides.hypotheses]
    taken = {letter(name) for part in written for name in part.names} | {*map(letter, variables)}
    unknowns = Unknowns(variables, taken)
    f, g = unknowns.replaced(sides.left), unknowns.replaced(sides.right)
    bayes = unknowns.by_bayes()
    f, g = substitute(f, bayes), substitute(g, bayes)
    present = names(f, g)
    varying = unknowns.varying | sides.hidden | _components(variables, present)
    if names(f).isdisjoint(varying) or names(g).isdisjoint(varying):
        return
    indices = {i for x in (f + g).walk() if isinstance(x, Indexed) for i in x.indices}
    given = [*sides.hypotheses, *unknowns.conditions]
    given = [c for c in given if not names(c).isdisjoint(present) and not _is_abstract(c)]
    given += [IsInteger(x) for x in map(Symbol, variables) if x in indices]
    primes = max(name.count(_PRIME) for name in names(f, g, *given))
    marks = ["", _PRIME * (primes + 1), _PRIME * (primes + 2)]
    fs, gs = (
        [Named(label + "'" * n, (), _at(x, varying, mark)) for n, mark in enumerate(marks)]
        for label, x in ((r"\mathrm{left}", f), (r"\mathrm{right}", g))
    )
    given = [_at(c, varying, mark) for mark in marks for c in given]
    given.append(fs[0].ne(fs[2]) | gs[0].ne(gs[2]))
    note = "; ".join(["the objectives at three points", *unknowns.legend])
    for one, other in _scales(f, g):
        left, right = _slope([*map(one, fs)]), _slope([*map(other, gs)])
        domain: list[Condition] = [*map(Defined, (*fs, *gs))]
        # The logarithm of a formula leaves out its negative values, among which its minimum is.
        for scale, values, sense in ((one, fs, senses[0]), (other, gs, senses[1])):
            if scale is log and one is not other and sense < 0 and not unknowns.legend:
                domain = [x.ne(0) for x in values]
        hypotheses = tuple(dict.fromkeys((*given, *(domain if sides.reading.guessed else ()))))
        right = right if senses[0] == senses[1] else -right
        yield sides.passing(Relation(left, "=", right, hypotheses), note)


def _slope(values: Sequence[Term]) -> Term:
    """What no constant summand or positive factor changes."""
    return (values[0] - values[1]) / abs(values[0] - values[2])


def _is_abstract(condition: Condition) -> bool:
    return involves_chance(condition) or any(isinstance(x, Opaque) for x in condition.walk())


def _components(variables: Sequence[str], present: Collection[str]) -> set[str]:
    """The variables, losses and fitted values. An absent variable stands for its components."""
    own = {*map(letter, variables)}
    fitted = {x for x in present if ACCENTS["hat"] in x and letter(x) not in own}
    fitted |= _OBJECTIVES.intersection(present)
    whole = {letter(name) for name in variables if name not in present}
    families = map(family_key, variables)
    return {*variables, *families, *fitted} | {name for name in present if letter(name) in whole}


def _at(part: _Part, varying: Collection[str], mark: str) -> _Part:
    """The same at another point, whose coordinates have this mark."""

    def marked(node: Node) -> Node:
        if isinstance(node, Indexed) and family_key(node.name) in varying:
            return Indexed(node.name + mark, node.indices)
        return node

    moved = substitute(part, {name: Symbol(name + mark) for name in part.free & {*varying}})
    return rebuild(moved, marked)


def _scales(f: Term, g: Term) -> Iterator[tuple[_Scale, _Scale]]:
    """The increasing functions of each objective that their operators suggest."""
    own, other = _operators(f), _operators(g)
    yield pos, pos
    if "log" in other or "exp" in own:
        yield log, pos
    if "log" in own or "exp" in other:
        yield pos, log
    if "exp" in own & other or (own | other) & {"div", "pow", "sqrt"}:
        yield log, log
    if "sqrt" in own or ("pow" in other and ("abs" in own or "pow" not in own)):
        yield _signed_square, pos
    if "sqrt" in other or ("pow" in own and ("abs" in other or "pow" not in other)):
        yield pos, _signed_square


def _signed_square(term: Term) -> Term:
    return term * abs(term)


def _operators(term: Term) -> set[str]:
    found = [part for part in unfold(term).walk() if isinstance(part, Apply)]
    ops = {"exp" if x.op == "pow" and x.args[0] == EULER else x.op for x in found}
    return ops | {"log"} if "logb" in ops else ops
