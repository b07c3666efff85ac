"""Phrases that every format shares, and the guard that keeps users' text inert."""

import re
from collections.abc import Iterator, Mapping

from gpverify.audit.results import (
    Audit,
    Citation,
    ClaimResult,
    Edited,
    Regression,
    Repair,
    StepResult,
    Verdict,
)
from gpverify.claims.claims import Premise
from gpverify.claims.pages import Change
from gpverify.errors import Location
from gpverify.numeric.evidence import Witness
from gpverify.report.summaries import Gap, Mistake

MARKS: dict[Verdict, str] = {
    "refuted": "✗",
    "open": "?",
    "assumed": "△",
    "tested": "≈",
    "proved": "✓",
}
DENIAL = "It is not always true that"  # what a counterexample claims of its formula
EXAMPLE = "It can happen that"  # the same, where the formula is itself a denial
WORSE = "Worse than the baseline"
DIRECTIVES = "Directives that would settle the most steps"
EDITED = "Edited since the baseline, and no worse"
UNUSUAL = "Passed under a less usual convention"
DISAGREES = "The cross-check disagrees"
UNREAD = "Math that was not read"
_CERTIFICATES = {
    "exact": "by exact arithmetic",
    "ball": "by ball arithmetic",
    None: "no (found in high-precision floating point)",
}

_WHITESPACE = re.compile(r"[ \t\r\n]+")
# Controls, line separators, direction overrides, surrogates, and what XML cannot hold.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# CI runners obey `::name` at the start of a line, and `##[name]` or `##vso[` anywhere in it.
_RUNNER_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=(?:vso)?\[)")


def printable(text: str) -> str:
    """`text` on one line, with control characters spelled out."""
    text = _WHITESPACE.sub(lambda run: " " if run[0].strip(" ") else run[0], text)
    return _UNPRINTABLE.sub(lambda char: char[0].encode("unicode_escape").decode(), text)


def inert(text: str) -> str:
    """`text` as one line that neither a terminal nor a CI runner takes for a command."""
    return _RUNNER_COMMAND.sub(lambda start: start[0] + " ", printable(text))


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def label(step: StepResult) -> str:
    """The names of a step's claim and of the step itself, where they have any."""
    return " / ".join(dict.fromkeys(name for name in (step.claim, step.name) if name))


def line(place: Location, seen_from: Location | None = None) -> str:
    """As in "line 12". The cell and the file are named unless they are those of `seen_from`."""
    if seen_from and seen_from.path != place.path:
        return str(place)
    is_near = place.cell is None or (seen_from and seen_from.cell == place.cell)
    return f"{'' if is_near else f'cell {place.cell}, '}line {place.line}"


def premise(used: Premise, step: StepResult) -> str:
    return f"{line(used.location, step.location)}: {used.text}"


def repair(found: Repair) -> str:
    where = f"{line(found.change.location)}: " if found.change else ""
    return f"{where}{found.message} (then {found.verdict})"


def in_context(edit: Change, width: int = 44) -> tuple[str, str]:
    """What stands before and after an edit on its line, cut to this width."""
    before = edit.line_text[: edit.column - 1].lstrip()
    after = edit.line_text[edit.end_column - 1 :] if edit.end_line == edit.location.line else ""
    before = before if len(before) <= width else "..." + before[3 - width :]
    return before, clip(after.rstrip(), width)


def slot(insertion: Change) -> str:
    """Where directives go."""
    if insertion.column == 1:
        return f"above {line(insertion.location)}"
    return f"at {line(insertion.location)}, column {insertion.column}"


def pasted(insertion: Change) -> list[str]:
    return insertion.new.strip("\n").split("\n")


def remedy(step: StepResult) -> str:
    """What to do about an open step, on one line."""
    words = step.advice[:1].upper() + step.advice[1:]
    if not (added := step.insertion):
        return words
    return f"{words}: {slot(added)}, {' '.join(map(str.strip, pasted(added)))}"


def consequences(mistake: Mistake) -> str:
    """As in "it also makes line 9 and line 12 fail", or nothing."""
    places = [s.location for s in mistake.steps if s.location != mistake.location]
    names = list(dict.fromkeys(line(place, mistake.location) for place in places))
    listed = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    also = "also " * (len(places) < len(mistake.steps))
    return f"it {also}makes {listed} fail" if names else ""


def gist(mistake: Mistake) -> str:
    """The repair, or else the reason, and the consequences."""
    found = mistake.repair
    parts = [mistake.step.reason] * (not mistake.change) + [found.message] if found else []
    return "; ".join(filter(None, [*(parts or [mistake.step.reason]), consequences(mistake)]))


def title(mistake: Mistake) -> str:
    return f"{mistake.location} {label(mistake.step)}".rstrip()


def edit(edited: Edited) -> str:
    was, now = (text or "unrestricted" for text in (edited.was, edited.now))
    return f"its {edited.part} was {was}, and is now {now}"


def citation(fact: Citation) -> str:
    stated = f"{fact.statement.text} ({fact.reference})" if fact.statement else fact.reference
    return f"{fact.name}: {stated}"


def heading(step: StepResult) -> str:
    return f"{step.location} {label(step)}".rstrip()


def claim_label(claim: ClaimResult) -> str:
    return claim.name or claim.title or f"{claim.path}:{claim.line}"


def statement(step: StepResult) -> str:
    """The step as read, or as written if it could not be read."""
    if step.formula is None:
        return step.written
    if step.example:
        return f"{EXAMPLE} {step.example.text}"
    return f"{DENIAL} {step.formula.text}" if step.kind == "counterexample" else step.formula.text


def assumption(step: StepResult) -> str:
    """What was assumed. The reason is added where the author gave it."""
    stated = step.written or statement(step) or step.reason
    is_own = step.kind == "trusted" or step.column is None
    return f"{stated} ({step.reason})" if is_own and step.reason != stated else stated


def reason(step: StepResult) -> str:
    """The step's reason without the undefined subterm, which has a line of its own."""
    return step.reason.removesuffix(f": {step.witness.undefined}") if step.witness else step.reason


def point(witness: Witness) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in witness.values.items())
    return values or "(no free symbols)"


def certificate(witness: Witness) -> str:
    seconded = "no (found in high-precision floating point, and again by mpmath)"
    return seconded if witness.seconded else _CERTIFICATES[witness.certified]


def ratios(witness: Witness) -> str:
    return f"left over right is {', but '.join(witness.ratios)}" if witness.ratios else ""


def place(location: Location) -> str:
    """That of an input error, which may be a whole file."""
    return str(location) if location.line else location.path


def change(regression: Regression) -> str:
    if regression.was is None:
        return f"new and {regression.now}"
    return f"was {regression.was}, now {regression.now or 'gone'}"


def tally(counts: Mapping[Verdict, int]) -> str:
    return ", ".join(f"{number:,} {verdict}" for verdict, number in counts.items())


def gap(unread: Gap, most: int | None = None) -> str:
    """As in "3 inline relations not checked, at lines 4, 9, 12". It names `most` places."""
    places = list(dict.fromkeys((place.cell, place.line) for place in unread.places))
    names = [str(line) if cell is None else f"{cell}:{line}" for cell, line in places[:most]]
    unit = "line" if places[0][0] is None else "cell"
    where = f"{unit}{'s' * (len(places) > 1)} {', '.join(names)}"
    rest = f" and {len(places) - len(names):,} more" if len(names) < len(places) else ""
    return f"{count(len(unread.places), unread.noun)} {unread.state}, at {where}{rest}"


def passed_over(audit: Audit) -> str:
    kinds = ", ".join(f"{number:,} {kind}" for kind, number in audit.passed_over.items())
    return f"Files passed over: {kinds}"


def outcome(audit: Audit) -> str:
    """What the run found, in a sentence that claims no more than was checked."""
    counts = audit.counts
    suspect = sum(step.suspect for step in audit.steps)
    trouble = [
        count(number, noun) + state
        for number, noun, state in (
            (len(audit.errors), "input error", ""),
            (len(audit.regressions or ()), "step", " worse than the baseline"),
            (counts["refuted"], "step", " refuted"),
            (counts["open"], "step", " open" + f" ({suspect:,} suspect)" * bool(suspect)),
        )
        if number
    ]
    if not counts["proved"] + counts["tested"] + counts["refuted"]:
        trouble.append("nothing was checked")
    elif trouble and audit.regressions == ():
        trouble.append("none worse than the baseline")
    if trouble:
        return ", ".join(trouble).capitalize()
    rest = f"; {counts['assumed']:,} assumed" if counts["assumed"] else ""
    return f"No step is refuted or open{rest}"


def sampling(step: StepResult) -> str:
    """How far the numeric check went, or nothing if it did not run."""
    if not step.points:
        return ""
    return count(step.points, "point") + (f", to {step.digits} digits" if step.digits else "")


def cross_check(audit: Audit) -> str:
    """How the cross-check went, or nothing if it did not run."""
    steps = [step for step in audit.steps if step.cross_check]
    sympy, mpmath = (sum(name in s.confirmed_by for s in steps) for name in ("sympy", "mpmath"))
    against = sum(bool(step.disagreement) for step in steps)
    ending = count(against, "disagreement") if against else "no disagreement"
    confirmed = f"SymPy confirms {sympy:,} and mpmath {mpmath:,}, with {ending}"
    return f"Cross-check of {count(len(steps), 'step')}: {confirmed}" if steps else ""


def particulars(step: StepResult) -> Iterator[tuple[str, str]]:
    """Labelled lines that say what a step states and, if it fails, where and how to mend it."""
    lines = [
        *(("repair", repair(found)) for found in step.repairs if found.change),
        ("written", step.written),
        ("read as", statement(step) if step.formula else ""),
        ("reading", step.reading),
        *(("given", premise(used, step)) for used in step.premises),
        ("where", "; ".join(definition.text for definition in step.definitions)),
        ("domain", ", ".join(condition.text for condition in step.domain)),
        ("reason", reason(step)),
    ]
    if witness := step.witness:
        lines += [
            ("witness", point(witness)),
            ("left", "" if witness.ratios else witness.lhs),
            ("right", "" if witness.ratios else witness.rhs),
            ("ratio", ratios(witness)),
            ("undefined", witness.undefined or ""),
            ("certified", certificate(witness)),
        ]
    lines += [("repair", repair(found)) for found in step.repairs if not found.change]
    lines.append(("to do", step.advice))
    if added := step.insertion:
        lines += [("paste", f"{slot(added)}:"), *(("", text) for text in pasted(added))]
    lines.append(("replay", step.replay or ""))
    return ((name, text) for name, text in lines if text)


def story(mistake: Mistake) -> Iterator[tuple[str, str]]:
    """The particulars of a mistake: its repair, the step that shows it, and the others."""
    lines = list(particulars(mistake.step))
    if mistake.change:
        yield lines.pop(0)
    if mistake.location != mistake.step.location:
        yield "shown by", line(mistake.step.location, mistake.location)
    yield from lines
    for step in mistake.consequences:
        where = line(step.location, mistake.location)
        yield "and so", f"{where} is {step.standing}: {step.written or statement(step)}"


def account(found: StepResult | Mistake) -> str:
    """The particulars as inert lines of plain text."""
    lines = story(found) if isinstance(found, Mistake) else particulars(found)
    return "\n".join(inert(f"{name and name + ':':<11}{text}") for name, text in lines)
