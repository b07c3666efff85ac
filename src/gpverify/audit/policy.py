"""Which results fail a run, and with what exit status. Every front end and format asks here."""

from collections.abc import Callable, Sequence

from gpverify.audit.results import Audit, Regression, StepResult, Verdict

DECIDED: tuple[Verdict, ...] = ("proved", "tested", "refuted")


def is_failing(verdict: Verdict, allow_open: bool) -> bool:
    """Whether a new step with this verdict fails the run."""
    return verdict == "refuted" or (verdict == "open" and not allow_open)


def step_test(
    allow_open: bool, regressions: Sequence[Regression] | None
) -> Callable[[StepResult], bool]:
    """A test of whether a step fails the run. `regressions` is None without a baseline."""
    if regressions is None:
        return lambda step: step.conflict or is_failing(step.verdict, allow_open)
    worse = {(one.location, one.now) for one in regressions}
    return lambda step: step.conflict or (step.location, step.verdict) in worse


def failing(audit: Audit) -> Callable[[StepResult], bool]:
    """The same test, under the baseline and the settings of a finished run."""
    return step_test(bool(audit.settings.get("allow-open")), audit.regressions)


def exit_code(audit: Audit) -> int:
    """2 for bad input, 1 for what is refuted or worse, 3 for what is unsettled or empty, else 0."""
    failed = list(filter(failing(audit), audit.steps))
    if audit.errors:
        return 2
    if audit.regressions or any(step.verdict == "refuted" for step in failed):
        return 1
    return 3 if failed or not any(step.verdict in DECIDED for step in audit.steps) else 0
