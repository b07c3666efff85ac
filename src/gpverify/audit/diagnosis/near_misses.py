"""Whether a failing relation is an identity but for one sign, number, symbol or other part.

No relation between its symbols that a page leaves unsaid is likely to bring that about.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

from gpverify.audit.diagnosis import abstract
from gpverify.audit.diagnosis.edits import is_wrong_part
from gpverify.audit.diagnosis.screen import Screen, with_sides
from gpverify.audit.judging.tasks import claimed
from gpverify.audit.judging.verdicts import passing_verdict
from gpverify.audit.results import Judgement, Repair
from gpverify.audit.settings import Precision
from gpverify.claims.arrays import is_about_arrays
from gpverify.claims.claims import SIGN_OR_NUMBER, Reading, Slip
from gpverify.claims.slip_wording import describe
from gpverify.claims.slips import Kind, Variation, atoms, size, variations
from gpverify.claims.statements import Relation, is_about_chance
from gpverify.numeric.chance.concrete import Functions, unknown_calls
from gpverify.syntax.names import has_accent
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import ONE, ZERO, Apply, Indexed, Named, Number, Symbol, Term

_KINDS: dict[Slip, tuple[Kind, ...]] = {
    "sign": ("sign",),
    "number": ("off-by-one", "constant", "dropped term"),
    "symbol": ("swapped symbols",),
    "part": (
        "power",
        "inverted",
        "bracket",
        "dropped factor",
        "added factor",
        "complement",
        "function",
        "swapped symbols",
    ),
}
_MOST_JUDGED = 3
_VARIED = 4  # a choice of unknown functions that are positive, and satisfy no simple identity
_SMALL = 4  # nodes in a side that is more likely a name or a value than a rearrangement


def near_miss(reading: Reading, slips: tuple[Slip, ...], precision: Precision) -> Judgement:
    """An open judgement, with the repair if one of these slips accounts for the failure."""
    statement = claimed(reading)
    found: tuple[Repair, ...] = ()
    if is_about_arrays(statement):
        from gpverify.audit.diagnosis.arrays.repairs import mending_edits

        found = tuple(islice(mending_edits(reading, slips, precision, telling=True), 1))
        return Judgement(verdict="open", reason="", repairs=found)
    is_scalar = not is_about_chance(statement)
    if isinstance(statement, Relation) and not is_scalar:
        found = abstract.near_misses(statement, slips, precision)
    if isinstance(statement, Relation) and statement.op in ("=", "∝") and is_scalar:
        for message, mended in islice(_screened(statement, slips), _MOST_JUDGED):
            if verdict := passing_verdict(Reading(mended), precision):
                found = (Repair(message, verdict, edit=True),)
                break
    return Judgement(verdict="open", reason="", repairs=found)


def _screened(statement: Relation, slips: Collection[Slip]) -> Iterator[tuple[str, Relation]]:
    calls = unknown_calls(*statement.formulas())
    concrete = Functions(calls, _VARIED, seed=0).put_in
    lhs, rhs = concrete(statement.lhs), concrete(statement.rhs)
    hypotheses = tuple(map(concrete, statement.hypotheses))
    screen = Screen.of(replace(statement, lhs=lhs, rhs=rhs, hypotheses=hypotheses))
    if screen is None or screen.passes(lhs, rhs):
        return
    for slip in slips:
        for name, side, other in (
            ("right", statement.rhs, statement.lhs),
            ("left", statement.lhs, statement.rhs),
        ):
            borrowed = list(dict.fromkeys([*atoms(other), *atoms(unfold(other))]))
            for edit in variations(side, () if slip in SIGN_OR_NUMBER else borrowed, _KINDS[slip]):
                if screen.exhausted:
                    return
                if not (
                    _is_telling(edit, slip, other) and (calls or screen.passes_after(edit, other))
                ):
                    continue
                sides = (other, edit.term) if name == "right" else (edit.term, other)
                if screen.passes(*map(concrete, sides)):
                    yield f"on the {name}, {describe(edit)}", with_sides(statement, *sides)


def _is_telling(edit: Variation, slip: Slip, other: Term) -> bool:
    """Whether nothing but a slip is likely to need this edit.

    A symmetry takes `f(-x)` to `f(x)`, a value of 0 or 1 takes `x²` to `x`, a first term of 0 moves
    the bound of a sum, and an estimate may be equal to another symbol.
    """
    place = edit.place
    if slip == "part":
        return is_wrong_part(edit, other)
    if edit.term == other and size(other) <= (_SMALL if slip == "symbol" else 2):
        return False
    if slip == "symbol":
        is_plain = all(
            isinstance(part, Symbol | Indexed) and not has_accent(part.name)
            for part in (edit.old, edit.new)
        )
        return is_plain and size(other) > _SMALL
    if place.is_bound or any(isinstance(node, Indexed | Named) for node, _ in place.path):
        return False
    if edit.kind == "dropped term":
        gone = [part for part in edit.old.children if part not in (edit.new, *edit.new.children)]
        return all(map(_is_numeral, gone)) and bool(gone)
    return edit.new != ZERO and not (edit.new == ONE and place.under("pow"))


def _is_numeral(part: object) -> bool:
    unsigned = part.args[0] if isinstance(part, Apply) and part.op == "neg" else part
    return isinstance(unsigned, Number)
