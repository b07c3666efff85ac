"""What a change does to other people's pages: the verdicts that differ between two revisions.

Each path is a folder, checked as a project of its own, or a .jsonl file of labelled cases.
The exit status is 1 if a verdict, a witness or an input error differs.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from revisions import REPOSITORY, Revision, stage

VERDICTS = ("proved", "tested", "refuted", "open", "assumed")


def findings(report):
    """Each step and input error, under a key that both revisions give it."""
    seen, found = Counter(), {}
    errors = [
        {**error["location"], "key": "", "verdict": "error", "reason": error["message"]}
        for error in report["errors"]
    ]
    for step in (*report["steps"], *errors):
        place = step["path"], step.get("cell") or 0, step["line"], step["key"]
        seen[place] += 1
        found[*place, seen[place]] = step
    return found


def outcome(step):
    """The verdict, and the witness's point if there is one."""
    if step is None:
        return "absent", None
    verdict = "suspect" if step.get("suspect") else step["verdict"]
    return verdict, (step.get("witness") or {}).get("values")


def changes(old, new):
    before, after = findings(old), findings(new)
    pairs = [(before.get(key), after.get(key)) for key in sorted(before.keys() | after.keys())]
    return [(was, now) for was, now in pairs if outcome(was) != outcome(now)]


def transition(was, now):
    before, after = outcome(was)[0], outcome(now)[0]
    return f"{before} -> {after}" if before != after else f"{after}, at another witness"


def show(name, was, now):
    step = now or was
    cell = f":cell {step['cell']}" if step.get("cell") else ""
    print(f"{name}/{step['path']}{cell}:{step['line']}: {transition(was, now)}")
    if step.get("written"):
        print(f"    {step['written']}")
    for label, side in (("was", was), ("now", now)):
        if side:
            print(f"    {label}: {side['reason']}")


def row(name, old, new, changed):
    counts = [Counter(step["verdict"] for step in report["steps"]) for report in (old, new)]
    cells = [f"{counts[0][verdict]} -> {counts[1][verdict]}" for verdict in VERDICTS]
    seconds = f"{old['seconds']:.1f} -> {new['seconds']:.1f}"
    return f"| {' | '.join([name, *cells, str(changed), seconds])} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--old", default="HEAD", help="a commit; HEAD by default")
    parser.add_argument("--new", help="a commit; the working tree by default")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--store", type=Path, default=REPOSITORY / ".primer")
    parser.add_argument(
        "--quick",
        action="store_true",
        help="reuse kept reports and cached verdicts, so that the times cannot be compared",
    )
    args = parser.parse_args()
    store = args.store.resolve()
    revisions = [Revision.named(name, store) for name in (args.old, args.new)]
    options = [f"--jobs={args.jobs}", *([] if args.quick else ["--no-cache"])]
    rows, kinds = [], Counter()
    totals = [{"steps": [], "seconds": 0.0} for _ in revisions]
    for path in args.paths:
        project = stage(path.resolve(), store)
        reports = [revision.check(project, options, args.quick) for revision in revisions]
        changed = changes(*reports)
        for was, now in changed:
            show(project.name, was, now)
            kinds[transition(was, now)] += 1
        sys.stdout.flush()
        rows.append(row(project.name, *reports, len(changed)))
        for total, report in zip(totals, reports, strict=True):
            total["steps"] += [{"verdict": step["verdict"]} for step in report["steps"]]
            total["seconds"] += report["seconds"]
    print(f"\n| Input | {' | '.join(map(str.title, VERDICTS))} | Changed | CPU seconds |")
    print("|---" * (len(VERDICTS) + 3) + "|", *rows, row("All", *totals, kinds.total()), sep="\n")
    print("", *(f"{count:6} {kind}" for kind, count in kinds.most_common()), sep="\n")
    return 1 if kinds else 0


if __name__ == "__main__":
    sys.exit(main())
