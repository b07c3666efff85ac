"""The Markdown report, short enough for a comment on a pull request or a job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from gpverify.audit.results import VERDICTS, Audit, StepResult
from gpverify.report import phrases, summaries
from gpverify.report.phrases import MARKS, count

SECTION_BYTES = 4_000  # nine lists and the refuted and suspect steps stay within GitHub's 65,536
REFUTED_BYTES = 18_000
EDITED_BYTES = 1_800
SUSPECT_BYTES = 5_500
DISAGREEMENT_BYTES = 800
WIDEST = 400


def render(audit: Audit) -> str:
    mistakes = summaries.mistakes(audit)
    refuted, suspect = (
        [_mistake(m) for m in mistakes if m.step.suspect == s] for s in (False, True)
    )
    parts = [
        f"## gpverify: {phrases.outcome(audit)}\n",
        _row(f"{MARKS[verdict]} {verdict}" for verdict in VERDICTS),
        _row(["--:"] * len(VERDICTS)),
        _row(f"{number:,}" for number in audit.counts.values()),
        *_section("Refuted", refuted, REFUTED_BYTES),
        *_section("Suspect", suspect, SUSPECT_BYTES),
        *_section(
            "Input errors",
            [
                f"- {_code(phrases.place(one.location))}: {_code(one.message)}"
                for one in audit.errors
            ],
        ),
        *_section(
            phrases.WORSE,
            [
                f"- {_code(str(one.location))} {_code(one.label)}: {phrases.change(one)}"
                for one in audit.regressions or ()
            ],
        ),
        *_section(
            phrases.EDITED,
            [f"- {_code(str(one.location))}: {_code(phrases.edit(one))}" for one in audit.edited],
            EDITED_BYTES,
        ),
        *_section(
            "Open, by cause",
            [
                f"- {count(len(steps), 'step')}: {_code(cause)}, first at {_at(steps[0])}"
                + (f". {_code(phrases.remedy(steps[0]))}" if steps[0].advice else "")
                for cause, steps in summaries.by_cause(summaries.undecided(audit))
            ],
        ),
        *_section(
            phrases.DIRECTIVES,
            [
                f"- {count(len(one.steps), 'step')}: in {_code(one.insertion.location.path)}, "
                f"{phrases.slot(one.insertion)}: "
                + " ".join(map(_code, phrases.pasted(one.insertion)))
                for one in summaries.suggestions(audit)
            ],
        ),
        *_section(
            phrases.DISAGREES,
            [f"- {_at(s)}: {_code(s.disagreement)}" for s in summaries.disputed(audit)],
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
            [
                f"- {_at(s)}: {_code(phrases.assumption(s))}"
                for s in summaries.having(audit, "assumed")
            ],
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


def _mistake(mistake: summaries.Mistake) -> str:
    lines = [f"  - {name and name + ': '}{_code(text)}" for name, text in phrases.story(mistake)]
    heading = f"- {MARKS[mistake.step.verdict]} **{_code(phrases.title(mistake))}**"
    return "\n".join([heading, *lines])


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
