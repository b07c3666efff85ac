"""How long gpverify takes through each interface, and how that grows with the input.

Any paths given are timed too, such as a folder with a whole book.
"""

import sys
import tempfile
from pathlib import Path

from measure import GPVERIFY, measure

PROOFS = Path(__file__).resolve().parent.parent / "proofs"
HEAD = "<!-- gpverify: assume a, b > 0 -->\n\n"


def page(steps, start=0):
    """Algebraic steps that all differ, so that none is answered from memory."""
    return HEAD + "".join(
        rf"$$ \frac{{(a+{k})^2 - b^2}}{{a+b+{k}}} = a - b + {k} $$" + "\n\n"
        for k in range(start + 1, start + steps + 1)
    )


def long_formula(terms):
    parts = [f"{k} a^{{{k % 7}}} b^{{{k // 7}}}" for k in range(1, terms + 1)]
    return f"{HEAD}$$ {' + '.join(parts)} = {' + '.join(reversed(parts))} $$\n"


def main(folder):
    def row(title, command):
        run = measure(command, folder)
        last = run.output.strip().splitlines()[-1][:90]
        print(f"| {title} | {run.seconds:.2f} | {run.megabytes} | {last} |", flush=True)

    def check(title, path, *options):
        row(title, [*GPVERIFY, "check", path, *(options or ["--no-cache", "--jobs=2"])])

    def write(name, text):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-8")
        return name

    print("| Measure | Seconds | Peak MB | Last line |\n|---|---|---|---|")
    row("`--help`", [*GPVERIFY, "--help"])
    ten = write("ten.md", page(10))
    check("10 steps", ten)
    call = f"import gpverify; print(gpverify.check({ten!r}, cache=False).counts)"
    row("10 steps, from Python", [sys.executable, "-c", call])
    row("10 steps, from pytest", [sys.executable, "-m", "pytest", "-q", "--gpverify", ten])
    for steps in (100, 1000):
        check(f"{steps} steps in a page", write("steps.md", page(steps)))
    for pages in (10, 100):
        for number in range(pages):
            write(f"pages/{number}.md", page(10, 10 * number))
        check(f"{pages} pages of 10 steps", "pages")
    for terms in (100, 1000):
        check(f"{terms} terms in a formula", write("terms.md", long_formula(terms)))
    for path in (PROOFS, *(Path(name).resolve() for name in sys.argv[1:])):
        check(f"`{path.name}`, one job", path, "--no-cache", "--jobs=1")
        check(f"`{path.name}`, two jobs", path, "--jobs=2")
        check(f"`{path.name}`, again from the cache", path, "--jobs=2")
        if path.is_file():
            copy = write(path.name, text := path.read_text("utf-8"))
            measure([*GPVERIFY, "check", copy], folder)
            write(copy, f"{text}\n\n{page(1).removeprefix(HEAD)}")
            check(f"`{path.name}`, from the cache after a step is added", copy, "--jobs=2")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
