"""Whether the directives that a report suggests work when they are pasted as shown.

Each path is a folder of documents. A round pastes one suggestion into each file, and checks the
folder again. A suggestion works if its step is no longer open, and no input error is new.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from revisions import REPOSITORY, Revision, stage
from slips import applied


def verb(step):
    return step["insertion"]["new"].partition("gpverify: ")[2].split()[0]


def outcome(step, before, after):
    added = step["insertion"]
    line = step["line"] + added["new"].count("\n")
    errors = [
        sum(e["location"]["path"] == step["path"] for e in r["errors"]) for r in (before, after)
    ]
    if errors[1] > errors[0]:
        return "input error"
    place = step["path"], line, step["written"]
    now = [s for s in after["steps"] if (s["path"], s["line"], s["written"]) == place]
    return "still open" if any(s["verdict"] == "open" for s in now) else "works"


def play(check, project, waiting):
    """The steps of one round, and the report on it. The files are put back afterwards."""
    chosen = [steps.pop() for steps in waiting.values() if steps]
    originals = {project / step["path"]: (project / step["path"]).read_bytes() for step in chosen}
    try:
        for step, file in zip(chosen, originals, strict=True):
            file.write_text(applied(file.read_text("utf-8"), step["insertion"]), "utf-8")
        return chosen, check() if chosen else None
    finally:
        for file, content in originals.items():
            file.write_bytes(content)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--store", type=Path, default=REPOSITORY / ".primer")
    args = parser.parse_args()
    options = ["--timeout=6", *([f"--jobs={args.jobs}"] if args.jobs else [])]
    rng, counts = random.Random(args.seed), Counter()
    for path in args.paths:
        project = stage(path.resolve(), args.store.resolve())

        def check(project=project):
            return Revision(REPOSITORY, None).check(project, options, reuse=False)

        before, waiting = check(), defaultdict(list)
        for step in before["steps"]:
            if step["insertion"] and not step["cell"]:
                waiting[step["path"]].append(step)
        for steps in waiting.values():
            rng.shuffle(steps)
            steps.sort(key=lambda step: verb(step) != "trust")  # the others are rarer, and go first
        for _ in range(args.rounds):
            chosen, after = play(check, project, waiting)
            for step in chosen:
                counts[verb(step), found := outcome(step, before, after)] += 1
                if found != "works":
                    pasted = step["insertion"]["new"].strip()
                    print(f"{project.name}/{step['path']}:{step['line']}: {found}\n    {pasted}")
            sys.stdout.flush()
    for (name, found), number in sorted(counts.items()):
        print(f"{number:5} {name}: {found}")


if __name__ == "__main__":
    main()
