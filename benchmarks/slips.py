"""What an author is told of a slip: seeded slips are planted in steps that pass.

Each path is a folder of documents. A round plants one slip in each file, in the right side of a
step, and checks the folder again. The exit status is 1 if a slip was silent.
"""

import argparse
import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from revisions import REPOSITORY, Revision, stage

OUTCOMES = ("refuted", "suspect", "open", "passes", "silent")
SIGN = re.compile(r"=|\\approx|\\propto")
# A sign between two operands, and a digit that is no index.
SLIPS = (
    (re.compile(r"(?<=[\w})] )[+-](?= [\w\\(])"), lambda sign: "+" if sign == "-" else "-"),
    (re.compile(r"(?<![\w.,])(?<!_\{)(?<![=_])[1-8]"), lambda digit: str(int(digit) + 1)),
    (re.compile(r"(?<=[\w})])\Z"), lambda _: " + 1"),
)


def planted(text, step, rng):
    """The text with a slip in the step's right side, or None if that side cannot be found."""
    lines = text.splitlines(keepends=True)
    start = len("".join(lines[: step["line"] - 1])) + step["column"] - 1
    end = len("".join(lines[: step["end_line"] - 1])) + step["end_column"] - 1
    outside = (s for s in SIGN.finditer(text, start, end) if _depth(text[start : s.start()]) == 0)
    if not (sign := next(outside, None)):
        return None
    side = text[sign.end() : end]
    places = [(found, change) for pattern, change in SLIPS for found in pattern.finditer(side)]
    if not places:
        return None
    found, change = rng.choice(places)
    wrong = side[: found.start()] + change(found[0]) + side[found.end() :]
    return text[: sign.end()] + wrong + text[end:]


def _depth(tex):
    return tex.count("{") - tex.count("}")


def outcome(step, report):
    """What became of the step. It is silent if it is now assumed, or no longer listed."""
    place = step["path"], step["line"], step["column"]
    now = [s for s in report["steps"] if (s["path"], s["line"], s["column"]) == place]
    names = {"proved": "passes", "tested": "passes", "assumed": "silent"}
    found = ["suspect" if s["suspect"] else names.get(s["verdict"], s["verdict"]) for s in now]
    shown = now[0]["written"] if now else f"no longer listed: {step['written']}"
    return min(found, key=OUTCOMES.index, default="silent"), shown


def play(check, project, passing, rng):
    """Yield each slip of one round with its outcome. The files are put back afterwards."""
    originals, chosen = {}, []
    for path, steps in passing.items():
        file = project / path
        step = steps.pop(rng.randrange(len(steps))) if steps else None
        if step and (wrong := planted(file.read_text("utf-8"), step, rng)):
            originals[file] = file.read_bytes()
            file.write_text(wrong, "utf-8")
            chosen.append(step)
    try:
        report = check() if chosen else None
    finally:
        for file, content in originals.items():
            file.write_bytes(content)
    return [(step, *outcome(step, report)) for step in chosen]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--store", type=Path, default=REPOSITORY / ".primer")
    args = parser.parse_args()
    rng, counts = random.Random(args.seed), Counter()
    for path in args.paths:
        project = stage(path.resolve(), args.store.resolve())

        def check(project=project):
            return Revision(REPOSITORY, None).check(project, ["--timeout=6"], reuse=False)

        passing = defaultdict(list)
        for step in check()["steps"]:
            if step["verdict"] in ("proved", "tested") and step["column"] and not step["cell"]:
                passing[step["path"]].append(step)
        for _ in range(args.rounds):
            for step, found, shown in play(check, project, passing, rng):
                counts[found] += 1
                if found != "refuted":
                    print(f"{project.name}/{step['path']}:{step['line']}: {found}\n    {shown}")
            sys.stdout.flush()
    print(f"\n{counts.total()} slips:", ", ".join(f"{counts[name]} {name}" for name in OUTCOMES))
    return 1 if counts["silent"] else 0


if __name__ == "__main__":
    sys.exit(main())
