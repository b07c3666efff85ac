"""What to do about an open step: in words, and as a directive that is ready to paste."""

from dataclasses import replace

from gpverify.audit.results import StepResult
from gpverify.claims.causes import Cause
from gpverify.claims.pages import Change, Slot

_HOLE = "..."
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


def with_remedy(step: StepResult, slot: Slot | None, place: str) -> StepResult:
    """`slot` is None outside documents. `place` is its file's path as results give it."""
    if step.verdict != "open":
        return step
    if step.blamed:
        return replace(step, advice="make the repair, if it is what you meant")
    usable = [
        directive
        for directive in step.directives
        if slot and (slot.is_for_display or not directive.startswith(_FOR_A_DISPLAY))
    ]
    blanks = [d for d in usable if d.endswith(_HOLE) and not d.startswith("trust")]
    ready = [] if blanks else [d for d in usable if not d.endswith(_HOLE)]
    advice = _advice(step, blanks, ready)
    if "claim" in ready:  # the two exclude each other, and `claim` alone settles nothing
        ready = ["suppose"] if "suppose" in ready else []
    if slot is None:
        return replace(step, advice=advice.replace("`assume`", "a hypothesis"))
    may_trust = slot.is_for_display and not step.suspect and step.cause not in _NEVER_TRUSTED
    if not ready and may_trust:
        ready = ["trust checked by hand"]
        advice += "" if _BY_HAND in advice else f"; or else {_BY_HAND}"
    text = "".join(slot.opening + " ".join(one.split()) + slot.closing for one in ready)
    location, column = replace(slot.spot.location, path=place), slot.spot.column
    insertion = Change(location, column, location.line, column, "", text) if text else None
    return replace(step, advice=advice, insertion=insertion)


def _advice(step: StepResult, blanks: list[str], ready: list[str]) -> str:
    if "claim" in ready:
        claimed = "if it is meant to hold as it stands, mend it, or mark it `claim` to be told how"
        return claimed + "; if it is imposed, mark it as supposed" * ("suppose" in ready)
    if ready == ["suppose"]:
        return "derive it, or mark it as supposed if it is a definition or is imposed"
    if ready:
        return "add the directive, if it says what you mean"
    if step.suspect and step.cause != Cause.ILL_FORMED:
        return "check it by hand: if it is right, state with `assume` or `define` what it relies on"
    if blanks:
        listed = ", ".join(f"`{blank}`" for blank in blanks)
        return f"give the formula, in the text or in a directive {listed}"
    return _ADVICE.get(step.cause or "", _BY_HAND)
