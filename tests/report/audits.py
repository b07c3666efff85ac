"""Audits built as plain data, for the tests of every format."""

from dataclasses import replace

from gpverify.audit.results import (
    Audit,
    Citation,
    ClaimResult,
    Edited,
    FileResult,
    Formula,
    Inference,
    Math,
    Regression,
    Repair,
    StepResult,
)
from gpverify.claims.pages import Change, Sheet, ShownFormula, Spot
from gpverify.errors import Location, Problem
from gpverify.numeric.evidence import Plot, Witness

EULER = Citation("Euler's integral", "DLMF 5.2.1")
EQUALS = Math("=", "=")
INTEGRAL = Math(
    "∫ λ^(a - 1) exp(-b λ) dλ", r"\int_0^\infty \lambda^{a-1} e^{-b\lambda}\,\mathrm{d}\lambda"
)
RIGHT = Math("Γ(a)/b^a", r"\frac{\Gamma(a)}{b^{a}}")
WRONG = Math("Γ(a) b^a", r"\Gamma(a)\, b^{a}")
DOMAIN = (Math("a > 0", "a > 0"), Math("b > 0", "b > 0"))
XS = tuple(k / 8 for k in range(1, 33))

PROVED = StepResult(
    path="notes.md",
    line=7,
    claim="kernel",
    name="euler",
    verdict="proved",
    reason="derived by the kernel",
    formula=Formula(INTEGRAL, EQUALS, RIGHT),
    domain=DOMAIN,
    proof=(Inference(0, "fact", "∫ … = Γ(a)/b^a", ("b > 0",)), Inference(1, "ring", "a = a")),
    facts=(EULER,),
    points=12,
    digits=48,
    samples={"boundary": 4},
)
REFUTED = StepResult(
    path="notes.md",
    line=8,
    claim="kernel",
    verdict="refuted",
    reason="the sides differ",
    written=r"= \Gamma(a) b^a",
    formula=Formula(RIGHT, EQUALS, WRONG),
    continues=True,
    domain=DOMAIN,
    witness=Witness({"a": "1", "b": "2"}, "1/2", "2", certified="exact"),
    repairs=(Repair("replace a by -a in the exponent", "proved"),),
    plot=Plot("b", 2.0, XS, tuple(1 / x for x in XS), XS),
    replay="gpverify explain notes.md:8 --at 'a=1, b=2'",
)
OPEN = StepResult(
    path="notes.md",
    line=15,
    kind="unread",
    verdict="open",
    reason="f is not defined",
    cause="missing definition",
    directives=("define f(x) = 2x",),
    advice="add the directive",
    insertion=Change(
        Location("notes.md", 14), 1, 14, 1, "", "<!-- gpverify: define f(x) = 2x -->\n"
    ),
    written="f(x) = x^2",
)
ASSUMED = StepResult(
    path="model.py",
    line=3,
    claim="model",
    kind="model",
    verdict="assumed",
    reason="counts are independent",
    written="The counts are independent given the rate.",
)
TESTED = replace(PROVED, path="model.py", line=9, claim="mean", name=None, verdict="tested")


def audit_of(*steps, **fields):
    """An audit with a claim for each step."""
    claims = tuple(
        ClaimResult(name=s.claim, path=s.path, line=s.line, verdict=s.verdict, steps=(position,))
        for position, s in enumerate(steps)
    )
    return Audit(steps=steps, **{"claims": claims, **fields})


SMALL = Audit(
    exit_code=1,
    steps=(PROVED, REFUTED, OPEN, ASSUMED, TESTED),
    claims=(
        ClaimResult(name="kernel", path="notes.md", line=7, verdict="refuted", steps=(0, 1)),
        ClaimResult(name=None, path="notes.md", line=15, verdict="open", steps=(2,)),
        ClaimResult(name="model", path="model.py", line=3, verdict="assumed", steps=(3,)),
        ClaimResult(
            name="mean",
            title="The mean count",
            path="model.py",
            line=9,
            verdict="assumed",
            steps=(4,),
            uses=(2,),
            facts=(EULER,),
            assumes=("model",),
            notes=("The source omits b > 0.",),
        ),
    ),
    files=(FileResult("notes.md", "Notes"), FileResult("model.py")),
    command="gpverify check notes.md model.py --seed 7",
    settings={"digits": 50, "seed": 7},
    versions={"gpverify": "0.1.0", "mpmath": "1.3.0"},
)


def book(pages=200):
    """Twenty steps a page, most of them open or assumed."""
    page = [
        PROVED,
        *[OPEN] * 4,
        *[replace(OPEN, cause="matrices", directives=(), insertion=None)] * 7,
    ]
    page += [ASSUMED] * 7
    steps = [
        replace(step, path=f"page{number}.md", line=line, claim=None, name=None, continues=False)
        for number in range(pages)
        for line, step in enumerate([*page, TESTED if number % 50 else REFUTED], 1)
    ]
    return audit_of(*steps, exit_code=1)


def saying(words):
    """An audit in which every text that a user controls is `words`."""
    math = Math(words, rf"\text{{{words}}}")
    where = Location(words, 3)
    change = Change(where, 1, 3, 2, words, words, words)
    step = replace(
        REFUTED,
        **dict.fromkeys(("path", "claim", "name", "reason", "written", "reading", "replay"), words),
        formula=Formula(math, EQUALS, Math(words, words)),
        domain=(math,),
        definitions=(math,),
        witness=Witness({words: words}, words, words, words),
        repairs=(Repair(words, "tested", True, change), Repair(words, "tested")),
        blamed=Spot(where, 1),
        advice=words,
        insertion=replace(change, new=words.replace("\n", " ")),
        plot=replace(REFUTED.plot, variable=words),
        proof=(Inference(0, words, words, (words,)),),
        facts=(Citation(words, words, math),),
        samples={words: 1},
        uses=(words,),
    )
    unread = replace(
        step, verdict="open", formula=None, blamed=None, cause=words, directives=(words,)
    )
    steps = (step, replace(step, verdict="assumed"), *[unread] * 13)
    claim = ClaimResult(
        name=words, title=words, path=words, line=1, verdict="refuted", steps=(0,), notes=(words,)
    )
    formulas = tuple(ShownFormula(words, where, display) for display in (True, False))
    texts = f"# A [link](there)\n\n{words}", words, words
    sheets = tuple(Sheet(where, markup, texts, formulas) for markup in ("markdown", "latex"))
    rest = replace(claim, steps=tuple(range(1, len(steps))), uses=(0,), assumes=(words,))
    return Audit(
        exit_code=2,
        steps=steps,
        claims=(claim, rest),
        files=(FileResult(words, words, sheets=sheets), FileResult("other.md")),
        errors=(Problem(where, words),),
        regressions=(Regression(where, words, "proved", None),),
        edited=(Edited(where, "statement", words, words),),
        command=words,
        settings={"assume": [words]},
        versions={"gpverify": words},
    )
