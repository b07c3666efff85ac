"""What to do about an open step: in words, and as a directive that is ready to paste."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gpverify.audit.results import PASSING, Judgement, StepResult
from gpverify.audit.running.discovery import shown_place
from gpverify.claims.causes import Cause
from gpverify.claims.pages import Change, Slot

# What only the author can complete or confirm: a missing formula, or the sort of a letter.
_GUESS = re.compile(r"\.\.\.$|^assume .*(?:\\text\{ \w+\}|\\mathbb\{R\}\^)")
_TRUST = "trust checked by hand"
_FOR_A_DISPLAY = ("trust", "suppose", "claim")
_BY_HAND = "check it by hand, and mark it as trusted"
_SIMPLER = "split it into smaller steps, or state the domain with `assume`"
_REPORT = "report this as a bug of gpverify"
_ADVICE: dict[str, str] = {
    Cause.MATRICES: f"state the shapes with `assume`, or {_BY_HAND}",
    Cause.EXPECTATIONS: f"say with `assume` which letters are random, or {_BY_HAND}",
    Cause.UNBOUNDED: f"write the bounds, or {_BY_HAND}",
    Cause.UNKNOWN: f"write it in other notation or `define` the notation, or {_BY_HAND}",
    Cause.AMBIGUOUS: "write it so that it has one reading, as the reason says",
    Cause.TOO_LARGE: "split it into smaller steps",
    Cause.CIRCULAR: "give one of the names a definition that does not lead back to it",
    Cause.APPROXIMATION: f"show the digits that are meant, or {_BY_HAND}",
    Cause.RELATED_IN_WORDS: "state with `assume` or `define` how its symbols are related",
    Cause.UNREAD_DIRECTIVE: "mend the directive that the reason names",
    Cause.ILL_FORMED: "mend the formula, as the reason says",
    Cause.UNSTATED_CONDITION: "state the condition with `assume`, if it is meant",
    Cause.UNSETTLED: _SIMPLER,
    Cause.UNCONFIRMED: _SIMPLER,
    Cause.FAILS_ON_PART: "state with `assume` for which values it is meant",
    Cause.CONTRADICTORY: "drop or mend one of the hypotheses",
    Cause.NO_COUNTEREXAMPLE: "weaken the hypotheses, or claim the statement",
    Cause.MISSING_PREMISE: "claim what the reason names, and add it to this step's `uses`",
    Cause.BROKEN_DEPENDENCY: "settle what it rests on first",
    Cause.TWO_CONVENTIONS: "keep to one convention, or say in words where it changes",
    Cause.TIME_LIMIT: "raise --timeout, or split it into smaller steps",
    Cause.WORKER_DIED: "run it again, with fewer --jobs if memory is short",
    Cause.OUT_OF_SPACE: "split it into smaller steps",
    Cause.INTERNAL_ERROR: _REPORT,
    Cause.CONFLICT: _REPORT,
}
# Trust would hide what has to be mended.
_NEVER_TRUSTED = (Cause.UNREAD_DIRECTIVE, Cause.CONTRADICTORY, Cause.CONFLICT, Cause.ILL_FORMED)


def with_remedy(step: StepResult, slot: Slot | None, beside: Sequence[Judgement]) -> StepResult:
    """`slot` is None outside documents. `beside` are the judgements of the step's whole formula."""
    if step.verdict != "open":
        return step
    if step.blamed:
        return replace(step, advice="make the repair, if it is what you meant")
    if slot is None:
        return replace(step, advice=_advice(step, ()).replace("`assume`", "a hypothesis"))
    # `trust` and `suppose` cover a whole display, and must hide no mistake in it.
    wrong = sum(other.verdict == "refuted" or other.suspect for other in beside)
    may_cover = slot.is_for_display and wrong <= step.suspect
    usable = [d for d in step.directives if may_cover or not d.startswith(_FOR_A_DISPLAY)]
    usable = [directive for directive in usable if not directive.startswith("trust")]
    advice = _advice(step, usable)
    # `claim` excludes `suppose`, and alone it settles nothing.
    ready = [] if any(map(_GUESS.search, usable)) else [d for d in usable if d != "claim"]
    if not ready and may_cover and not step.suspect and step.cause not in _NEVER_TRUSTED:
        ready = [_TRUST]
        advice += "" if _BY_HAND in advice else f"; or else {_BY_HAND}"
    if {_TRUST, "suppose"} & set(ready) and any(other.verdict in PASSING for other in beside):
        advice += " (that covers its whole display, so give it a display of its own first)"
    text = "".join(slot.opening + " ".join(one.split()) + slot.closing for one in ready)
    place, column = slot.spot.location, slot.spot.column
    insertion = Change(shown_place(place), column, place.line, column, "", text)
    return replace(step, advice=advice, insertion=insertion if text else None)


def _advice(step: StepResult, directives: Sequence[str]) -> str:
    listed = ", ".join(f"`{directive}`" for directive in directives)
    if "claim" in directives:
        claimed = "if it is meant to hold as it stands, mend it, or mark it `claim` to be told how"
        return claimed + "; if it is imposed, mark it as supposed" * ("suppose" in directives)
    if list(directives) == ["suppose"]:
        return "derive it, or mark it as supposed if it is a definition or is imposed"
    if any(directive.endswith("...") for directive in directives):
        return f"give the formula, in the text or in a directive {listed}"
    if any(map(_GUESS.search, directives)):
        return f"say what its letters are, in the text or in a directive such as {listed}"
    if directives:
        return "add the directive, if it says what you mean"
    if step.suspect and step.cause != Cause.ILL_FORMED:
        return "check it by hand: if it is right, state with `assume` or `define` what it relies on"
    return _ADVICE.get(step.cause or "", _BY_HAND)
