"""What an author is told of a slip: seeded slips are planted in steps that pass, or in any claim.

Each path is a folder of documents. A round plants one slip in each file, in the right side of a
step, and checks the folder again. Of a refuted slip it asks whether the first new finding in its
file names the slipped line, and whether that finding's edit gives each step its verdict back.
The exit status is 1 if a slip was silent.
"""

import argparse
import random
import re
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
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
LETTER = re.compile(
    r"(?<![\w\\])(?<!_\{)(?<!rm\{)[a-ce-z](?![\w(])|\\(?:alpha|beta|lambda|mu|sigma)\b"
)


@dataclass
class Slip:
    step: dict
    line: int
    outcome: str = ""
    shown: str = ""
    finding: dict | None = None  # the first step of its file that is newly refuted
    is_restored: bool = False

    @property
    def change(self):
        repairs = self.finding["repairs"] if self.finding else ()
        return repairs[0].get("change") if repairs else None

    @property
    def is_named(self):
        blamed = self.finding and self.finding.get("blamed")
        named = blamed["location"] if blamed else self.finding
        return bool(named) and named["line"] == self.line


def _offset(text, line, column):
    return sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1]) + column - 1


def planted(text, step, rng, letters=False):
    """The text with a slip in the step's right side and the slip's line, if that side is found."""
    start = _offset(text, step["line"], step["column"])
    end = _offset(text, step["end_line"], step["end_column"])
    outside = (s for s in SIGN.finditer(text, start, end) if _depth(text[start : s.start()]) == 0)
    if not (sign := next(outside, None)):
        return None
    side = text[sign.end() : end]
    places = [(found, change) for pattern, change in SLIPS for found in pattern.finditer(side)]
    if letters:
        used = sorted(set(LETTER.findall(text, start, end)))
        swaps = [(found, new) for found in LETTER.finditer(side) for new in used if new != found[0]]
        places = [(found, lambda _, new=new: f" {new} ") for found, new in swaps]
    if not places:
        return None
    found, change = rng.choice(places)
    wrong = side[: found.start()] + change(found[0]) + side[found.end() :]
    line = text.count("\n", 0, sign.end() + found.start()) + 1
    return text[: sign.end()] + wrong + text[end:], line


def applied(text, change):
    start = _offset(text, change["location"]["line"], change["column"])
    end = _offset(text, change["end_line"], change["end_column"])
    return text[:start] + change["new"] + text[end:]


def verdicts(report, path):
    return [(s["line"], s["verdict"], s["suspect"]) for s in report["steps"] if s["path"] == path]


def first_finding(path, report, before):
    known = {(s["line"], s["written"]) for s in before["steps"] if s["verdict"] == "refuted"}
    own = (s for s in report["steps"] if s["path"] == path and s["verdict"] == "refuted")
    return next((s for s in own if (s["line"], s["written"]) not in known), None)


def _depth(tex):
    return tex.count("{") - tex.count("}")


def takes_a_slip(step, any_claim):
    """Whether it passes or, with `any_claim`, is at least not assumed or found wrong already."""
    verdicts = ("proved", "tested", *["open"] * any_claim)
    is_placed = step["column"] and not step["cell"]
    return step["verdict"] in verdicts and is_placed and not step["suspect"]


def outcome(step, report):
    """What became of the step. It is silent if it is now assumed, or no longer listed."""
    place = step["path"], step["line"], step["column"]
    now = [s for s in report["steps"] if (s["path"], s["line"], s["column"]) == place]
    names = {"proved": "passes", "tested": "passes", "assumed": "silent"}
    found = ["suspect" if s["suspect"] else names.get(s["verdict"], s["verdict"]) for s in now]
    shown = now[0]["written"] if now else f"no longer listed: {step['written']}"
    return min(found, key=OUTCOMES.index, default="silent"), shown


def play(check, project, before, passing, rng, args):
    """The slips of one round, with what became of them. The files are put back afterwards."""
    originals, slips = {}, {}
    paths = [path for path, steps in passing.items() if steps]
    for path in rng.sample(paths, args.files) if 0 < args.files < len(paths) else paths:
        file, steps = project / path, passing[path]
        step = steps.pop(rng.randrange(len(steps)))
        if wrong := planted(file.read_text("utf-8"), step, rng, args.letters):
            originals[file] = file.read_bytes()
            file.write_text(wrong[0], "utf-8")
            slips[file] = Slip(step, wrong[1])
    try:
        report = check() if slips else None
        for file, slip in slips.items():
            slip.outcome, slip.shown = outcome(slip.step, report)
            slip.finding = first_finding(slip.step["path"], report, before)
            if slip.change and project / slip.change["location"]["path"] == file:
                file.write_text(applied(file.read_text("utf-8"), slip.change), "utf-8")
        mended = [slip for slip in slips.values() if slip.change]
        report = check() if mended else None
        for slip in mended:
            path = slip.step["path"]
            slip.is_restored = verdicts(report, path) == verdicts(before, path)
    finally:
        for file, content in originals.items():
            file.write_bytes(content)
    return slips.values()


def complaint(slip):
    if slip.outcome != "refuted":
        return slip.outcome
    faults = ["another line is named"] * (not slip.is_named)
    if not slip.is_restored:
        faults.append(f"not restored by {slip.change['new']}" if slip.change else "no edit")
    return ", ".join(faults)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--files", type=int, default=0, help="with a slip in a round (default: all)"
    )
    parser.add_argument("--letters", action="store_true", help="plant wrong letters instead")
    parser.add_argument("--any-claim", action="store_true", help="in open steps too")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--store", type=Path, default=REPOSITORY / ".primer")
    args = parser.parse_args()
    options = ["--timeout=6", *([f"--jobs={args.jobs}"] if args.jobs else [])]
    rng, slips = random.Random(args.seed), []
    for path in args.paths:
        project = stage(path.resolve(), args.store.resolve())

        def check(project=project):
            return Revision(REPOSITORY, None).check(project, options, reuse=False)

        before, passing = check(), defaultdict(list)
        for step in before["steps"]:
            if takes_a_slip(step, args.any_claim):
                passing[step["path"]].append(step)
        for _ in range(args.rounds):
            for slip in play(check, project, before, passing, rng, args):
                slips.append(slip)
                if words := complaint(slip):
                    place = f"{project.name}/{slip.step['path']}:{slip.line}"
                    print(f"{place}: {words}\n    {slip.shown}")
            sys.stdout.flush()
    counts = Counter(slip.outcome for slip in slips)
    print(f"\n{len(slips)} slips:", ", ".join(f"{counts[name]} {name}" for name in OUTCOMES))
    refuted = [slip for slip in slips if slip.outcome == "refuted"]
    named, restored = sum(s.is_named for s in refuted), sum(s.is_restored for s in refuted)
    print(f"Of the refuted, {named} name the slipped line first and {restored} restore the page")
    return 1 if counts["silent"] else 0


if __name__ == "__main__":
    sys.exit(main())
