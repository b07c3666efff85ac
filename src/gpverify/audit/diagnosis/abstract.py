"""Small edits that mend a failing step about every law or every smooth function."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice

from gpverify.audit.diagnosis.screen import with_sides
from gpverify.audit.diagnosis.sieve import Sieve, seems_to_pass
from gpverify.audit.judging.verdicts import passing_verdict
from gpverify.audit.results import Repair
from gpverify.audit.settings import Precision
from gpverify.claims.chance import declared_random, involves_chance
from gpverify.claims.claims import Reading, Slip
from gpverify.claims.slip_wording import describe
from gpverify.claims.slips import Kind, Place, Variation, places, size, variations
from gpverify.claims.statements import Relation
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Total
from gpverify.syntax.queries import names, operands
from gpverify.syntax.substitution import unfold
from gpverify.syntax.traversal import replace_parts

_KINDS: tuple[Kind, ...] = ("sign", "inverted", "constant", "power", "dropped factor", "off-by-one")
_TELLING: dict[Slip, tuple[Kind, ...]] = {
    "sign": ("sign",),
    "number": ("constant", "power", "dropped term"),
    "symbol": ("dropped factor", "added factor", "swapped symbols"),
    "part": ("off-by-one", "inverted", "dropped factor", "added factor", "function"),
}
_REVERSED: dict[str, t.Comparison] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MOST_SCREENED, _MOST_JUDGED = 80, 3
_SMALL = 4  # nodes in a side that may be a value or a condition, and no rearrangement


def repairs(statement: Relation, precision: Precision) -> tuple[Repair, ...]:
    """The first edit that gives a step which passes, if one does."""
    if statement.op in _REVERSED and (found := _reversed(statement, precision)):
        return found
    statement = _with_averages_opened(statement)
    sides = _sides(statement)
    swaps = [(name, edit) for name, side in sides for edit in _exchanges(side, statement)]
    edits = (
        (name, edit)
        for is_outer in (True, False)
        for kind in _KINDS
        for name, side in sides
        for edit in variations(side, (), [kind])
        if _is_open_to_edits(edit.place) and _is_outside_moments(edit.place) == is_outer
    )
    return _first(statement, chain(swaps[: _MOST_SCREENED // 2], edits), precision)


def near_misses(
    statement: Relation, slips: Collection[Slip], precision: Precision
) -> tuple[Repair, ...]:
    """The repair, if one sign, factor or power outside the moments, or one swap, mends the step."""
    if statement.op in _REVERSED:
        return _reversed(statement, precision) if "sign" in slips else ()
    if (
        statement.op not in ("=", "∝")
        or min(size(unfold(side)) for _, side in _sides(statement)) < 2
    ):
        return ()
    if statement.lhs in statement.rhs.walk() and size(statement.lhs) <= _SMALL:
        return ()  # an equation for that side, as p = p² is
    statement = _with_averages_opened(statement)
    kinds = [kind for slip in slips for kind in _TELLING[slip]]
    random = declared_random(statement.hypotheses)
    edits = (
        (name, edit)
        for kind in kinds
        for name, side in _sides(statement)
        for edit in variations(side, (), [kind])
        if (size(unfold(side)) > _SMALL or edit.place.path)
        and edit.term not in statement.formulas()
        if _is_telling(edit, random) and _is_open_to_edits(edit.place) and not edit.place.is_bound
    )
    swaps = [
        (name, edit)
        for name, side in _sides(statement)
        for edit in _exchanges(side, statement)
        if "symbol" in slips or ("part" in slips and _is_reversal(edit))
    ]
    return _first(statement, chain(swaps, edits), precision)


def _with_averages_opened(statement: Relation) -> Relation:
    """With each `E_q[…]` as its integral, since no edit enters what a name stands for."""

    def opened(node: t.Node) -> t.Node | None:
        if isinstance(node, t.Named) and isinstance(node.body, Total):
            return replace_parts(node.body, opened) if "KL" not in node.label else node
        return node if isinstance(node, t.Named) else None

    lhs, rhs = (replace_parts(side, opened) for side in (statement.lhs, statement.rhs))
    return replace(statement, lhs=lhs, rhs=rhs)


def _is_reversal(edit: Variation) -> bool:
    """Whether the two parts of a conditional moment, a density or a divergence change places."""
    old, new = (Counter(x for x in term.walk() if not x.children) for term in (edit.old, edit.new))
    return isinstance(edit.old, t.Named) or old == new


def _reversed(statement: Relation, precision: Precision) -> tuple[Repair, ...]:
    """The repair, if an inequality is a theorem once it, or one in its events, is turned round."""
    turned = replace(statement, op=_REVERSED[statement.op])
    if verdict := _seems_to_hold(turned, precision) and passing_verdict(Reading(turned), precision):
        return (Repair("the inequality should be the other way round", verdict, edit=True),)
    edits = (
        (name, Variation("sign", place, t.Indicator(replace(event, op=_REVERSED[event.op]))))
        for name, side in _sides(statement)
        for place in places(side)
        if isinstance(place.term, t.Indicator)
        if isinstance(event := place.term.condition, t.Compare) and event.op in _REVERSED
    )
    return _first(statement, edits, precision)


def _seems_to_hold(relation: Relation, precision: Precision) -> bool:
    return seems_to_pass(Reading(relation), precision, is_thorough=False)


def _sides(statement: Relation) -> list[tuple[str, t.Term]]:
    return [("right", statement.rhs), ("left", statement.lhs)]


def _first(
    statement: Relation, edits: Iterator[tuple[str, Variation]], precision: Precision
) -> tuple[Repair, ...]:
    def mended(name: str, edit: Variation) -> Relation:
        sides = (statement.lhs, edit.term) if name == "right" else (edit.term, statement.rhs)
        return with_sides(statement, *sides)

    edits = (x for x in edits if not _adds_second_number(x[1]))
    tried = ((name, edit, mended(name, edit)) for name, edit in islice(edits, _MOST_SCREENED))
    sieve = Sieve(statement, precision)
    possible = (x for x in tried if x[2].lhs != x[2].rhs and not sieve.rules_out(x[2]))
    likely = (x for x in possible if _seems_to_hold(x[2], precision))
    for name, edit, relation in islice(likely, _MOST_JUDGED):
        if verdict := passing_verdict(Reading(relation), precision):
            return (Repair(f"on the {name}, {describe(edit)}", verdict, edit=True),)
    return ()


def _adds_second_number(edit: Variation) -> bool:
    """`2·2·Var(X)`, for which another edit gives `4·Var(X)`."""
    factors = list(operands("mul", edit.new))
    return edit.kind == "constant" and sum(isinstance(x, t.Number) for x in factors) > 1


def _is_telling(edit: Variation, random: Collection[str]) -> bool:
    """Inside a moment only a sign between terms or a power of a sum tells: X² is X for a coin."""
    if edit.kind == "dropped term":
        gone = [x for x in edit.old.children if x not in (edit.new, *edit.new.children)]
        return bool(gone) and not any(map(names, gone)) and not involves_chance(gone[0])
    if edit.kind == "added factor":  # of a constant, which may have been lost from an exponent
        added = names(*set(edit.new.children) - {edit.old, *edit.old.children})
        return bool(added) and added.isdisjoint(random)
    if edit.kind == "swapped symbols" and involves_chance(edit.old):
        return False
    is_between = edit.kind == "sign" and isinstance(edit.old, t.Apply) and edit.old.op == "add"
    base = edit.old.children[0] if edit.kind == "power" and edit.old.children else None
    is_centred = getattr(edit.old, "op", "") == "pow" and getattr(base, "op", "") == "add"
    return is_between or is_centred or _is_outside_moments(edit.place)


def _is_outside_moments(place: Place) -> bool:
    return all(isinstance(node, t.Apply | t.Iterated | Total) for node, _ in place.path)


def _is_open_to_edits(place: Place) -> bool:
    """Whether it is a number, and not the name of a variable or a part of an event."""
    is_named = isinstance(place.parent, Total) and place.term in place.parent.over
    is_given = isinstance(place.parent, t.Moment) and place.term in place.parent.given
    closed = Density | Information | t.Indicator | t.Condition | t.Indexed | t.RandomSymbol
    return not (
        is_named
        or is_given
        or isinstance(place.term, t.Indicator)
        or any(isinstance(node, closed) for node, _ in place.path)
    )


def _exchanges(side: t.Term, statement: Relation) -> Iterator[Variation]:
    """A density or probability the other way round, or with one variable for another."""
    parts = [x for part in statement.formulas() for x in part.walk()]
    known, random = (
        [x for x in parts if isinstance(x, Density)],
        declared_random(statement.hypotheses),
    )
    letters = [x for x in dict.fromkeys(parts) if isinstance(x, t.Symbol) and x.name in random]
    for place in places(side):
        others: list[t.Term] = []
        if place.term in letters and any(isinstance(x, t.Moment) for x, _ in place.path):
            others += [x for x in letters if random[x.name] == random[str(place.term)]]
        for new in dict.fromkeys([*_exchanged(place.term, known), *others]):
            if new != place.term:
                yield Variation("swapped symbols", place, new)


def _exchanged(term: t.Term, known: list[Density]) -> Iterator[t.Term]:
    match term:
        case Density(law, variables, values, given, given_values, parameters):
            if given:
                yield Density(law, given, given_values, variables, values, parameters)
            pool = dict.fromkeys(pair for density in known for pair in density.arguments)
            for old in term.arguments:
                for new in (x for x in pool if x[0] == old[0] or x[0] not in variables + given):
                    pairs = [new if pair == old else pair for pair in term.arguments]
                    listed, at = zip(*pairs, strict=True)
                    cut = len(variables)
                    yield Density(law, listed[:cut], at[:cut], listed[cut:], at[cut:], parameters)
        case Information("H" | "h", left, _, given) if given:
            yield replace(term, left=given, given=left)
        case t.Moment("E" | "Var", (inner,), (condition,)):
            yield replace(term, args=(condition,), given=(inner,))
        case t.Moment("P", (t.Indicator(event),), (), known_event):
            if known_event != t.TRUE:
                yield replace(term, args=(t.Indicator(known_event),), event=event)
                yield replace(term, event=_complement(known_event))
            yield replace(term, args=(t.Indicator(_complement(event)),))
        case t.Named(label, (Density() as one, Density() as other)) if "KL" in label:
            yield replace_parts(term, {one: other, other: one}.get)  # type: ignore[arg-type]


def _complement(event: t.Condition) -> t.Condition:
    if isinstance(event, t.Compare) and event.op in _REVERSED:
        return replace(event, op=_REVERSED[event.op])
    return event.part if isinstance(event, t.Not) else ~event
