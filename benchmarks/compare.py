"""gpverify, Math-Verify and a plain SymPy script, side by side on the same steps.

Takes case files (.jsonl), or folders of them; by default the project's own. The steps are the
equalities without definitions, which are all that Math-Verify can be asked. Each tool runs as one
fresh process with one job and no cache, and its time includes starting up.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from measure import GPVERIFY, measure
from revisions import read_cases, write_pages

HERE = Path(__file__).resolve().parent
ANSWERS = {"proved": True, "tested": True, "refuted": False}


def load(paths):
    files = [
        f for path in paths for f in (sorted(path.rglob("*.jsonl")) if path.is_dir() else [path])
    ]
    cases = [case for file in files for case in read_cases(file)]
    return [case for case in cases if case["rel"] == "=" and not case["define"]]


def run_gpverify(cases, folder):
    write_pages(cases, folder)
    run = measure([*GPVERIFY, "check", ".", "--format=json", "--jobs=1", "--no-cache"], folder)
    verdicts = {step["path"]: step["verdict"] for step in json.loads(run.output)["steps"]}
    return run, [ANSWERS.get(verdicts.get(f"{number}.md")) for number in range(len(cases))]


def run_rival(name, cases, folder):
    run = measure([sys.executable, HERE / "rivals.py", name], folder, json.dumps(cases))
    return run, json.loads(run.output)


def tally(answers, cases):
    """How many are right, wrong and undecided."""
    pairs = zip(answers, cases, strict=True)
    right = Counter(answer if answer is None else answer == case["holds"] for answer, case in pairs)
    return right[True], right[False], right[None]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[HERE.parent / "tests" / "data"])
    parser.add_argument("--skip", action="append", default=[], choices=["math-verify", "plain"])
    args = parser.parse_args()
    cases = load(args.paths) or sys.exit("no equalities without definitions in these case files")
    print(f"{len(cases)} steps\n")
    print("| Tool | Right | Wrong | Undecided | Seconds | Against gpverify | Peak MB |")
    print("|---|---|---|---|---|---|---|")
    ours = None
    for name in (n for n in ("gpverify", "math-verify", "plain") if n not in args.skip):
        with tempfile.TemporaryDirectory() as folder:
            if name == "gpverify":
                run, answers = run_gpverify(cases, Path(folder))
            else:
                run, answers = run_rival(name, cases, folder)
        ours = ours or run.seconds
        cells = [name, *tally(answers, cases), f"{run.seconds:.1f}"]
        cells += [f"{run.seconds / ours:.1f}x", run.megabytes]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
