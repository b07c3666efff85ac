"""One line for each finding, as `file:line:column: message`, which editors can follow."""

from dataclasses import replace

from gpverify.audit.results import Audit
from gpverify.errors import Location
from gpverify.report import phrases, summaries


def lines(audit: Audit) -> str:
    """Input errors, mistakes, regressions, open and disputed steps, and then the outcome."""
    found = [(problem.location, 1, f"error: {problem.message}") for problem in audit.errors]
    found += [
        (one.location, one.column or 1, f"{one.standing}: {phrases.gist(one)}")
        for one in summaries.mistakes(audit)
    ]
    found += [
        (one.location, 1, f"worse: {phrases.change(one)}: {one.label}")
        for one in audit.regressions or ()
    ]
    found += [
        (step.location, step.column or 1, f"open: {step.reason}. {phrases.remedy(step)}".strip())
        for step in summaries.undecided(audit)
    ]
    found += [
        (step.location, step.column or 1, f"warning: {step.disagreement}")
        for step in summaries.disputed(audit)
    ]
    found += [(one.location, 1, f"note: {phrases.edit(one)}") for one in audit.edited]
    return "".join(_line(*one) for one in found) + f"{phrases.outcome(audit)}.\n"


def _line(place: Location, column: int, message: str) -> str:
    return phrases.inert(f"{replace(place, line=place.line or 1)}:{column}: {message}") + "\n"
