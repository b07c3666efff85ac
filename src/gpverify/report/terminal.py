"""Results for a terminal: in colour on one, plain when piped."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from gpverify.audit.results import VERDICTS, Audit, StepResult
from gpverify.report import phrases, summaries
from gpverify.report.phrases import count, inert

# A line is a lead, the lead's style, and the rest.
Line = tuple[str, str, str]
BLANK: Line = ("", "", "")
STYLES = {
    "refuted": "bold red",
    "open": "bold yellow",
    "assumed": "bold magenta",
    "tested": "bold cyan",
    "proved": "bold green",
}
FEW = 12  # longer lists are grouped or cut, unless the output is verbose
WIDEST = 400  # characters of one formula, likewise


def print_audit(audit: Audit, verbose: bool = False) -> None:
    """Print what needs attention, then a summary. `verbose` lists every step and cuts nothing."""
    sections = (
        _failures(audit, verbose),
        _errors(audit),
        _regressions(audit),
        _edited(audit, verbose),
        _open_steps(audit, verbose),
        _every_step(audit) if verbose else (),
        _disagreements(audit),
        _unusual_passes(audit),
        _findings(audit, verbose),
        _unread(audit, verbose),
        _coverage(audit, verbose),
        _summary(audit),
    )
    lines = [line for section in map(list, sections) if section for line in (BLANK, *section)]
    _show(lines[1:])


def print_step(step: StepResult) -> None:
    """Print all that is known about one step."""
    lines = list(_step(step, whole=True))
    fields = [
        ("checked", phrases.sampling(step)),
        *(("sampled", f"{kind}: {number:,}") for kind, number in step.samples.items()),
        ("rules", ", ".join(step.rules)),
        ("uses", ", ".join(dict.fromkeys(step.uses + step.lemmas))),
        *(("cites", phrases.citation(fact)) for fact in step.facts),
    ]
    lines += [_field(name, value) for name, value in fields if value]
    if step.proof:
        lines.append(("  proof", "dim", ""))
    for inference in step.proof:
        indent = "  " * (inference.depth + 2)
        lines.append((f"{indent}{inference.rule}: ", "bold", inference.conclusion))
        lines += [(f"{indent}  needs ", "dim", side) for side in inference.side_conditions]
    _show([*lines, BLANK])


def print_section(title: str, lines: Iterable[str]) -> None:
    """Print lines under a title."""
    _show([_title(title), *(("  ", "", line) for line in lines), BLANK])


@contextmanager
def progress() -> Iterator[Callable[[int, int], None]]:
    """Yield a callback `(done, total)` that draws a bar, if standard error is a terminal."""
    with ExitStack() as stack:
        draw: Callable[[int, int], None] | None = None

        def update(done: int, total: int) -> None:
            nonlocal draw
            if draw is None and done < total and sys.stderr.isatty():
                draw = stack.enter_context(_bar())
            if draw:
                draw(done, total)

        yield update


@contextmanager
def _bar() -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    # No refresh thread and no redirected streams, so that the report's own output is untouched.
    with Progress(
        "Checking",
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("")
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


def _show(lines: Iterable[Line]) -> None:
    encoding = sys.stdout.encoding or "utf-8"

    def safe(part: str) -> str:
        return inert(part).encode(encoding, "backslashreplace").decode(encoding)

    if not sys.stdout.isatty():
        print("\n".join(safe(lead + rest).rstrip() for lead, _, rest in lines))
        return
    from rich.console import Console
    from rich.text import Text

    page = Text("\n").join(
        Text.assemble((safe(lead), style), safe(rest)) for lead, style, rest in lines
    )
    Console().print(page, soft_wrap=True)


def _title(title: str, style: str = "bold") -> Line:
    return (title, style, "")


def _field(name: str, value: str) -> Line:
    return (f"  {name:<10} ", "dim", value)


def _left_out(rest: str) -> Line:
    return (f"  and {rest}, which --verbose lists", "dim", "")


def _step(step: StepResult, whole: bool) -> Iterator[Line]:
    yield (f"{step.standing:<8}", STYLES[step.verdict], phrases.heading(step))
    yield from _fields(phrases.particulars(step), whole)


def _fields(fields: Iterable[tuple[str, str]], whole: bool) -> Iterator[Line]:
    for name, value in fields:
        cut = not whole and name in ("written", "read as", "given", "where", "and so")
        yield _field(name, phrases.clip(value, WIDEST) if cut else value)


def _mistake(mistake: summaries.Mistake, whole: bool) -> Iterator[Line]:
    yield (f"{mistake.standing:<8}", STYLES[mistake.step.verdict], phrases.title(mistake))
    lines = _fields(phrases.story(mistake), whole)
    if edit := mistake.change:
        yield next(lines)
        before, after = map(phrases.printable, phrases.in_context(edit))
        old = phrases.printable(edit.old.partition("\n")[0])
        yield _field("", before + old + after)
        yield (" " * (len(_field("", "")[0]) + len(before)) + "^" * len(old), STYLES["refuted"], "")
    yield from lines


def _blocks(steps: list[StepResult], whole: bool) -> Iterator[Line]:
    for position, step in enumerate(steps):
        if position:
            yield BLANK
        yield from _step(step, whole)


def _failures(audit: Audit, verbose: bool) -> Iterator[Line]:
    for position, mistake in enumerate(summaries.mistakes(audit)):
        if position:
            yield BLANK
        yield from _mistake(mistake, verbose)


def _errors(audit: Audit) -> Iterator[Line]:
    for problem in audit.errors:
        yield (
            "error   ",
            STYLES["refuted"],
            f"{phrases.place(problem.location)}: {problem.message}",
        )


def _regressions(audit: Audit) -> Iterator[Line]:
    if audit.regressions:
        yield _title(phrases.WORSE, STYLES["refuted"])
        for worse in audit.regressions:
            name = phrases.clip(worse.label, WIDEST)
            yield ("  ", "", f"{worse.location} {name}: {phrases.change(worse)}")


def _edited(audit: Audit, verbose: bool) -> Iterator[Line]:
    shown = audit.edited if verbose else audit.edited[:FEW]
    if shown:
        yield _title(phrases.EDITED)
    for edited in shown:
        yield (f"  {edited.location}: ", "bold", phrases.clip(phrases.edit(edited), 2 * WIDEST))
    if len(shown) < len(audit.edited):
        yield _left_out(f"{len(audit.edited) - len(shown):,} more")


def _open_steps(audit: Audit, verbose: bool) -> Iterator[Line]:
    steps = summaries.undecided(audit)
    if verbose or len(steps) <= FEW:
        yield from _blocks(steps, verbose)
        return
    yield _title(f"{count(len(steps), 'open step')}, by cause", STYLES["open"])
    causes = summaries.by_cause(steps)
    for cause, group in causes[:FEW]:
        first = group[0].location
        yield (f"{len(group):>7,}  ", "bold", f"{phrases.clip(cause, WIDEST)} (first: {first})")
        if advice := group[0].advice:
            yield (f"{'':>9}{phrases.clip(advice, WIDEST)}", "dim", "")
    if rest := causes[FEW:]:
        number = sum(len(group) for _, group in rest)
        yield (f"{number:>7,}  ", "bold", f"with {count(len(rest), 'other cause')}")
    yield ("  --verbose lists them all; so does --report audit.html", "dim", "")
    if suggestions := summaries.suggestions(audit):
        yield BLANK
        yield _title(phrases.DIRECTIVES)
    for one in suggestions:
        where = f"{one.insertion.location.path}, {phrases.slot(one.insertion)}:"
        yield (f"{len(one.steps):>7,}  ", "bold", where)
        yield from ((" " * 9, "", text) for text in phrases.pasted(one.insertion))


def _every_step(audit: Audit) -> Iterator[Line]:
    for step in audit.steps:
        if step.verdict not in ("refuted", "open"):
            why = f"  [{step.reason}]" if step.verdict == "assumed" else ""
            rest = f"{phrases.heading(step)}  {phrases.statement(step)}{why}"
            yield (f"{step.verdict:<8}", STYLES[step.verdict], rest)


def _disagreements(audit: Audit) -> Iterator[Line]:
    if steps := summaries.disputed(audit):
        yield _title(phrases.DISAGREES, STYLES["open"])
    for step in steps:
        yield (f"  {phrases.heading(step)}: ", "bold", step.disagreement)


def _unusual_passes(audit: Audit) -> Iterator[Line]:
    if groups := summaries.unusual_passes(audit):
        yield _title(phrases.UNUSUAL)
    for meaning, steps in groups:
        yield (f"{len(steps):>7,}  ", "bold", f"{meaning} (first: {steps[0].location})")


def _findings(audit: Audit, verbose: bool) -> Iterator[Line]:
    notes = [(claim, note) for claim in audit.claims for note in claim.notes]
    shown = notes if verbose or len(notes) <= FEW else notes[: FEW // 3]
    if notes:
        yield _title("Findings")
    for claim, note in shown:
        yield (f"  {phrases.claim_label(claim)}: ", "bold", note)
    if len(shown) < len(notes):
        yield _left_out(f"{len(notes) - len(shown):,} more")


def _unread(audit: Audit, verbose: bool) -> Iterator[Line]:
    files = [file for file in summaries.coverage(audit) if file.gaps]
    shown = files
    if not verbose and len(files) > FEW:
        shown = sorted(files, key=lambda file: -file.unread)[:FEW]
    if files:
        yield _title(phrases.UNREAD)
    for file in shown:
        gaps = "; ".join(phrases.gap(gap, None if verbose else 3) for gap in file.gaps)
        yield (f"  {file.path}: ", "bold", gaps)
    if len(shown) < len(files):
        yield _left_out(count(len(files) - len(shown), "more file"))


def _coverage(audit: Audit, verbose: bool) -> Iterator[Line]:
    files = summaries.coverage(audit)
    if len(files) < 2:
        return
    shown = files
    if not verbose and len(files) > 2 * FEW:
        shown = sorted(files, key=summaries.neediest_first)[:FEW]
    yield _title("".join(f"{name:>8}" for name in (*VERDICTS, "decided")) + "  file")
    for file in shown:
        cells = "".join(f"{number or '.':>8}" for number in file.counts.values())
        share = f"{100 * file.decided // file.total}%" if file.total else "."
        yield ("", "", f"{cells}{share:>8}  {file.path}")
    if len(shown) < len(files):
        yield (f"  and {count(len(files) - len(shown), 'more file')}", "dim", "")


def _summary(audit: Audit) -> Iterator[Line]:
    if audit.passed_over:
        yield ("", "", phrases.clip(phrases.passed_over(audit), WIDEST))
    if second := phrases.cross_check(audit):
        yield ("", "", second)
    files = count(len(summaries.coverage(audit)), "file")
    yield ("", "", f"{count(len(audit.steps), 'step')} in {files}: {phrases.tally(audit.counts)}")
    style = {0: "bold", 3: STYLES["open"]}.get(audit.exit_code, STYLES["refuted"])
    yield _title(f"{phrases.outcome(audit)}.", style)
