"""The Markdown report, short enough for a comment on a pull request or a job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gpverify.audit.results import VERDICTS, Audit, StepResult
from gpverify.report import phrases, summaries
from gpverify.report.phrases import MARKS, count

SECTION_BYTES = 4_000  # nine lists and the refuted and suspect steps stay within GitHub's 65,536
REFUTED_BYTES = 20_000
SUSPECT_BYTES = 5_500
DISAGREEMENT_BYTES = 800
WIDEST = 400


def render(audit: Audit) -> str:
    parts = [
        f"## gpverify: {phrases.outcome(audit)}\n",
        _row(f"{MARKS[verdict]} {verdict}" for verdict in VERDICTS),
        _row(["--:"] * len(VERDICTS)),
        _row(f"{number:,}" for number in audit.counts.values()),
        *_section("Refuted", [_step(step) for step in summaries.failures(audit)], REFUTED_BYTES),
        *_section("Suspect", [_step(step) for step in summaries.suspects(audit)], SUSPECT_BYTES),
        *_section(
            "Input errors",
            [f"- {_code(phrases.place(one))}: {_code(one.message)}" for one in audit.errors],
        ),
        *_section(
            "Worse than the baseline",
            [
                f"- {_code(str(one.location))} {_code(one.label)}: {phrases.change(one)}"
                for one in audit.regressions or ()
            ],
        ),
        *_section(
            "Open, by cause",
            [
                f"- {count(len(steps), 'step')}: {_code(cause)}, first at {_at(steps[0])}"
                for cause, steps in summaries.by_cause(summaries.undecided(audit))
            ],
        ),
        *_section(
            "Directives that would settle the most steps",
            [
                f"- {count(len(one.steps), 'step')} from {_at(one.steps[0])}: "
                + _code(f"gpverify: {one.directive}")
                for one in summaries.suggestions(audit)
            ],
        ),
        *_section(
            phrases.DISAGREES,
            [f"- {_at(s)}: {_code(s.disagreement)}" for s in audit.steps if s.disagreement],
            DISAGREEMENT_BYTES,
        ),
        *_section(
            phrases.UNUSUAL,
            [
                f"- {count(len(steps), 'step')}: {_code(meaning)}, first at {_at(steps[0])}"
                for meaning, steps in summaries.unusual_passes(audit)
            ],
        ),
        *_section(
            "Findings",
            [
                f"- {_code(phrases.claim_label(claim))}: {_code(note)}"
                for claim in audit.claims
                for note in claim.notes
            ],
        ),
        *_section(
            "Assumed",
            [f"- {_at(step)}: {_code(step.reason)}" for step in summaries.having(audit, "assumed")],
        ),
        *_section(
            phrases.UNREAD,
            [
                f"- {_code(file.path)}: {'; '.join(phrases.gap(gap, 5) for gap in file.gaps)}"
                for file in summaries.coverage(audit)
                if file.gaps
            ],
        ),
        *_coverage(audit),
        *([f"\n{second}."] if (second := phrases.cross_check(audit)) else []),
        *([f"\n{_code(phrases.passed_over(audit))}"] if audit.passed_over else []),
        *([f"\nReproduce with {_code(audit.command)}."] if audit.command else []),
    ]
    return "\n".join(parts) + "\n"


def _code(words: str) -> str:
    """A code span, the one place where GitHub renders no markup, link, mention or math."""
    words = phrases.inert(phrases.clip(words, WIDEST)).strip() or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", words)), default=0))
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{words}{padding}{fence}"


def _at(step: StepResult) -> str:
    return _code(phrases.heading(step))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _step(step: StepResult) -> str:
    lines = [f"  - {name}: {_code(value)}" for name, value in phrases.particulars(step)]
    return "\n".join([f"- {MARKS[step.verdict]} **{_at(step)}**", *lines])


def _section(title: str, items: Sequence[str], budget: int = SECTION_BYTES) -> Iterator[str]:
    if items:
        yield f"\n### {title}\n"
    for position, item in enumerate(items):
        budget -= len(item.encode()) + 1
        if budget < 0:
            yield f"- and {len(items) - position:,} more, which the HTML report lists"
            return
        yield item


def _coverage(audit: Audit) -> Iterator[str]:
    files = sorted(summaries.coverage(audit), key=summaries.neediest_first)
    items = [
        f"- {_code(file.path)}: {file.decided:,} of {file.total:,} decided"
        + (f" ({phrases.tally({v: n for v, n in file.counts.items() if n})})" if file.total else "")
        for file in files
    ]
    return _section("Coverage", items)
