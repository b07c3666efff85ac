"""The command line. Heavy modules are imported only once the arguments are known to be right."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gpverify.audit.settings import Settings
    from gpverify.errors import GpverifyError

_EXIT_CODES = """exit codes:
  0  at least one step was checked, and none is refuted or open
  1  a step is refuted, or is worse than the baseline
  2  wrong usage, or a file could not be loaded
  3  a step is open, or nothing was checked"""
_INTERRUPTED, _PIPE_CLOSED = 130, 141
_COLLECT_AFTER = 100_000  # new objects: most are results, which live to the end


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gpverify",
        description="Audit derivations in probability and Bayesian statistics, step by step.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    check = commands.add_parser(
        "check",
        help="check proofs and documents",
        description="Check Python proofs, Markdown, LaTeX, reStructuredText and notebooks.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    explain = commands.add_parser(
        "explain",
        help="show one proof or failure in full",
        description="Show a claim's proof or its failure in full, and which hypotheses it needs.",
    )
    add = explain.add_argument
    add("target", type=_unescaped, metavar="CLAIM-OR-FILE:LINE")
    add("--at", type=_unescaped, metavar="POINT", help="evaluate both sides, as in 'a=2, E=0'")

    add = check.add_argument
    formats = ["text", "concise", "json", "github"]
    add("--format", choices=formats, default="text", help="of standard output")
    add("--report", action="append", metavar="FILE", help="also write .html, .md, .json or .xml")
    add("--allow-open", action="store_true", default=None, help="open steps do not fail the run")
    add("--baseline", metavar="FILE", help="fail only on what is worse than this JSON report")
    add("-k", metavar="PATTERN", help="only steps whose name, claim or file holds this")
    add("-v", "--verbose", action="store_true", help="list every step")

    for add in (check.add_argument, explain.add_argument):
        add(
            "paths", nargs="*", type=Path, metavar="PATH", help="default: the settings, or ./proofs"
        )
        add("--bundled", action="store_true", help="the proofs that ship in the package")
        for option, what in (("--assume", "a hypothesis"), ("--define", "a definition")):
            meaning = f"{what} for the documents"
            add(option, action="append", type=_unescaped, metavar="TEX", help=meaning)
        add("--jobs", type=int, metavar="N", help="worker processes (default: the cores, up to 8)")
        add("--digits", type=int, metavar="N", help="working precision (default: 50)")
        add("--examples", type=int, metavar="N", help="test more points than a verdict promises")
        add("--seed", type=int, metavar="N", help="for the sampled points (default: 0)")
        add("--timeout", type=float, metavar="SECONDS", help="for one step (default: 30)")
        add(
            "--cross-check",
            action=argparse.BooleanOptionalAction,
            help="check again with SymPy and mpmath (default: only Python proofs)",
        )
        add("--no-cache", dest="cache", action="store_false", default=None, help="check afresh")
    return parser


def _unescaped(word: str) -> str:
    from gpverify.audit.spelling import unescape

    return unescape(word)


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args, rest = parser.parse_known_args(argv)
    if args.version:
        from importlib.metadata import version

        print(f"gpverify {version('gpverify')}")
        return 0
    if not args.command:
        parser.error("name a command: check or explain")
    if unknown := [word for word in rest if word.startswith("-")]:
        parser.error(f"unrecognised arguments: {' '.join(map(ascii, unknown))}")
    args.paths += map(Path, rest)  # paths may also follow options
    if isinstance(sys.stdout, io.TextIOWrapper):
        for_github = getattr(args, "format", None) == "github"  # whose runner reads UTF-8
        sys.stdout.reconfigure(encoding="utf-8" if for_github else None, errors="backslashreplace")
    from gpverify.audit.running.workers import head_start

    gc.set_threshold(_COLLECT_AFTER)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with head_start() if argv is None else nullcontext():
            code = _run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("gpverify: interrupted", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    return code


def _run(args: argparse.Namespace) -> int:
    from gpverify.audit.running.discovery import default_paths
    from gpverify.audit.settings import KEYS, load_settings
    from gpverify.errors import GpverifyError

    try:
        options = {key: getattr(args, key, None) for key in KEYS if key != "paths"}
        given = {key: value for key, value in options.items() if value is not None}
        settings = load_settings(Path(), given, _named_paths(args))
        if args.bundled:
            from gpverify.authoring.loading import bundled

            args.paths.append(bundled())
        if args.command == "explain":
            return _explain(args, settings)
        return _check(args, args.paths or default_paths(settings), settings)
    except GpverifyError as error:
        return _complain(error)
    except BrokenPipeError:
        raise
    except OSError as error:  # such as a full disk, or no room for another process
        return _complain(GpverifyError(str(error)))


def _named_paths(args: argparse.Namespace) -> list[Path]:
    if args.command == "explain" and not args.paths:
        from gpverify.audit.explain.explain import place_of

        return [Path(place.path)] if (place := place_of(args.target)) else []
    return list(args.paths)


def _check(args: argparse.Namespace, paths: list[Path], settings: "Settings") -> int:
    from gpverify.audit.run import covers_baseline, run
    from gpverify.errors import GpverifyError
    from gpverify.report import phrases, terminal, write

    for report in map(Path, settings.report):
        if report.suffix.lower() not in write.SUFFIXES:
            raise GpverifyError(f"--report {report}: use one of {', '.join(write.SUFFIXES)}")
    with terminal.progress() as progress:
        audit = run(paths, settings, args.k, progress)
    code = audit.exit_code
    for name in settings.report:  # first, so that a closed pipe does not lose them
        is_baseline = (
            settings.baseline and Path(name).resolve() == Path(settings.baseline).resolve()
        )
        if is_baseline and (audit.regressions or audit.errors):  # or else a rerun would pass
            advice = "to accept this run, write the report elsewhere and move it there"
            _complain(GpverifyError(f"{name} is the baseline, so it is kept: {advice}"))
            continue
        if is_baseline and not covers_baseline(audit, paths, settings, args.k):
            note = f"gpverify: {name} is the baseline, and is kept: this run covers only part of it"
            print(phrases.inert(note), file=sys.stderr)
            continue
        try:
            write.write(audit, name)
        except GpverifyError as error:
            code = _complain(error)
    if args.format == "text":
        terminal.print_audit(audit, args.verbose)
    elif args.format == "concise":
        from gpverify.report import concise

        sys.stdout.write(concise.lines(audit))
    elif args.format == "json":
        sys.stdout.write(write.render(audit, ".json"))
    else:
        from gpverify.report.github import annotations

        sys.stdout.write(annotations(audit))
    return code


def _explain(args: argparse.Namespace, settings: "Settings") -> int:
    from gpverify.audit.explain.explain import explain
    from gpverify.report.terminal import print_section, print_step

    verdicts = set()
    for step, sections in explain(args.target, args.paths, settings, args.at):
        print_step(step)
        for title, lines in sections.items():
            print_section(title, lines)
        verdicts.add(step.verdict)
    return 1 if "refuted" in verdicts else 3 if "open" in verdicts else 0


def _complain(error: "GpverifyError") -> int:
    from gpverify.report.phrases import inert, place

    where = place(error.location) if error.location else "gpverify"
    print(inert(f"{where}: error: {error.message}"), file=sys.stderr)
    return 2
