"""Findings name the line of a mistake, and their edits and directives work when applied."""

import json
from pathlib import Path

import pytest

from gpverify.audit.run import run
from gpverify.audit.running import workers
from gpverify.audit.settings import Settings
from gpverify.reading.revising.drafts import Draft
from gpverify.report import concise, github, summaries, terminal, write


@pytest.fixture(autouse=True)
def in_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers.Worker, "call", lambda _, seconds, load, *args: load()(*args))


def checked(text, name="page.md", **settings):
    Path(name).write_text(text, "utf-8")
    return run([Path(name)], Settings(jobs=1, cache=False, **settings))


def applied(text, change):
    def offset(line, column):
        return sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1]) + column - 1

    start, end = (
        offset(change.location.line, change.column),
        offset(change.end_line, change.end_column),
    )
    assert text[start:end] == change.old
    return text[:start] + change.new + text[end:]


PREMISE = r"""Let
$$ f(x) = x^2 - 2x + 1 $$
Then
$$ f(t - 1) = t^2 $$
and
$$ f(2) = 9 $$
"""
CHAIN = r"""$$
\begin{aligned}
(a + b)^2 + b^2 &= a^2 + 2ab + 3b^2 \\
  &= a^2 + 2b(a + b)
\end{aligned}
$$
"""


def test_a_mistake_in_a_premise_is_reported_once_at_its_line(capsys):
    audit = checked(PREMISE)
    [mistake] = summaries.mistakes(audit)
    assert (mistake.location.line, [step.line for step in mistake.steps]) == (2, [4, 6])
    assert applied(PREMISE, mistake.change) == PREMISE.replace("- 2x", "+ 2x")
    assert concise.lines(audit).splitlines()[0] == (
        "page.md:2:11: refuted: x^2 - 2x + 1 should be x^2 + 2x + 1; "
        "it makes line 4 and line 6 fail"
    )
    [command, _] = github.annotations(audit).splitlines()
    assert command.startswith("::error file=page.md,line=2,col=11,endColumn=22,")
    terminal.print_audit(audit)
    for text in (capsys.readouterr().out, write.render(audit, ".md")):
        assert text.count("should be") == 1
        assert text.index("page.md:2") < text.index("line 2: f(x) = ") < text.index("line 6 is ref")
    assert write.render(audit, ".xml").count("line 2: x^2 - 2x + 1 should be") == 2


def test_a_slip_that_the_next_step_undoes_is_named():
    [mistake] = summaries.mistakes(checked(CHAIN))
    assert [step.line for step in mistake.steps] == [3, 4]
    assert applied(CHAIN, mistake.change) == CHAIN.replace("3b^2", "2b^2")


SLIPS = {
    "number": (r"(x + 3)^2 = x^2 + 6x + «8|9»"),
    "digits": (r"\frac{1}{7} \approx «0.182|0.143»"),
    "term": (r"(x - y)(x + y) = x^2 - y^2« + 1|»"),
    "letter": (r"\frac{(a + b)^2}{a} = a + 2b + \frac{b^2}{«b|a»}"),
    "bracket": (r"e^{-bt} e^{-nt} = e^{-(b + n« t)|) t»}"),
    "bare script": (r"u \cdot u^k = u^«k|{k+1}»"),
    "factor": (r"\frac{d}{dx} (x^2 + 1)^2 = 4 «|x »(x^2 + 1)"),
    "inverted": (r"\frac{1/a}{1/b} + 1 = 1 + \frac«{a}{b}|{b}{a}»"),
    "proportion": (r"g(t) = 3 t^2 e^{-t} t \propto t^«2|3» e^{-t}"),
    "law": r"\lambda \sim \mathrm{Gam}(a, b), \quad \mathrm{Var}(\lambda) = a/b^«3|2»",
    "transposed": r"(AB)^\top = «A^\top B^\top|B^\top A^\top»",
    "relation": (r"\pi «<|>» 3"),
    "moments": (
        r"\mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) «-|+» 2\mathrm{Cov}(X, Y)"
    ),
}


def variant(text, position):
    before, rest = text.split("«")
    both, after = rest.split("»")
    return before + both.split("|")[position] + after


@pytest.mark.parametrize("formula", SLIPS.values(), ids=SLIPS)
def test_the_edit_gives_the_right_formula_back(formula):
    wrong, right = (f"Hence\n$$ {variant(formula, n)} $$\n" for n in (0, 1))
    [mistake] = summaries.mistakes(checked(wrong))
    assert applied(wrong, mistake.change) == right


def test_an_edit_is_in_the_authors_macros_and_never_in_their_bodies():
    preamble = "\\newcommand{\\rate}{\\lambda_0}\\newcommand{\\half}{\\frac{1}{3}}\n"
    text = preamble + r"Hence \[ (\rate + c)^2 = \rate^2 + 2 c c + c^2 \]"
    [mistake] = summaries.mistakes(checked(text, "page.tex"))
    assert applied(text, mistake.change).endswith(r"2 \rate c + c^2 \]")
    [mistake] = summaries.mistakes(checked(preamble + r"Hence \[ x/2 = \half x \]", "page.tex"))
    assert not mistake.change or mistake.change.location.line == 2


def test_an_edit_that_breaks_a_step_is_not_offered_as_a_repair():
    text = (
        "Let\n$$ g(x) = \\sin(x) $$\nThen\n$$ g(2t) = 3 \\sin(t) \\cos(t)\n= 3 \\cos(t) \\sin(t) $$"
    )
    [mistake] = summaries.mistakes(checked(text))
    assert mistake.change is None
    assert "but line 5 then fails" in mistake.repair.message


def test_a_wrong_letter_is_found_on_a_page_that_has_matrices():
    text = "Let $X$ be an $n \\times p$ matrix. \n<!-- gpverify: claim -->\n"
    text += "$$ (n - p)(n + p) = n^2 + np - np - «n|p»^2 $$"
    [mistake] = summaries.mistakes(checked(variant(text, 0)))
    assert applied(variant(text, 0), mistake.change) == variant(text, 1)


def test_a_step_is_not_made_to_agree_with_an_earlier_mistake():
    text = "Let\n$$ g(x) = e^x e^x\n= e^{2x} \\sin(x)^2 \\cos(3) $$\nThen\n"
    text += "$$ g(t) = e^{2t} \\sin(t)^2 \\cos(4) $$"
    edits = [mistake.change for mistake in summaries.mistakes(checked(text))]
    assert edits
    assert all(edit is None or edit.location.line < 5 for edit in edits)


def test_a_slip_that_is_carried_on_says_where_to():
    [mistake] = summaries.mistakes(
        checked("Hence\n$$ \\sin(x) \\cos(x) = \\sin(3x)/2 \n= \\frac{1}{2} \\sin(3x) $$")
    )
    assert (mistake.change.new, mistake.repair.carried_to.line) == ("\\sin(2x)/2", 3)


@pytest.mark.parametrize(
    "text",
    [
        r"For $t > 0$, $$ g(t) = t^2 \propto t^3 $$",
        r"Let $t \sim \mathrm{Exp}(1)$. Hence $$ p(t) \propto t e^{-t} $$",
        r"Let $t \sim \mathrm{Exp}(1)$ and $k \mid t \sim \mathrm{Poi}(t)$. Hence "
        r"$$ p(t \mid k) \propto t^k e^{-t} $$",
        r"<!-- gpverify: assume t, z \text{ random} --> "
        r"Hence $$ p(t \mid z) \propto p(z \mid t) $$",
    ],
    ids=["formula", "law", "posterior", "density"],
)
def test_a_refuted_proportion_shows_two_ratios(text):
    [mistake] = summaries.mistakes(audit := checked(text))
    first, second = mistake.step.witness.ratios
    assert first.partition(" at ")[0] != second.partition(" at ")[0]
    assert f"{first}, but {second}" in github.annotations(audit)


UNREAD = r"1 + \strange{x} = 2 \strange{y}"
PLACES = {
    "page.md": f"Hence\n$$ {UNREAD} $$\n",
    "quoted.md": f"> Hence\n>\n> $$\n> {UNREAD}\n> $$\n",
    "fenced.md": f"Hence\n\n```{{math}}\n:label: one\n\n{UNREAD}\n```\n",
    "beside.md": f"Hence $$ 1 + 1 = 2 $$ and $$ {UNREAD} $$\n",
    "page.tex": f"Hence\n\\begin{{equation}}\n{UNREAD}\n\\end{{equation}}\n",
    "beside.tex": f"Hence \\[ 1 + 1 = 2 \\] and \\[ {UNREAD} \\]\n",
    "page.rst": f"Hence\n\n.. note::\n\n   .. math::\n\n      {UNREAD}\n",
    "imposed.md": "Hence\n$$ \\frac{a_1 + a_2}{a_1} = 1 + \\frac{a_2}{a_2} $$\n",
    "part.md": "Hence\n$$ \\sqrt{x^2} + 1 = x + 1 $$\n",
}


@pytest.mark.parametrize(("name", "text"), PLACES.items(), ids=PLACES)
def test_a_directive_works_when_pasted_as_shown(name, text):
    before = checked(text, name)
    [step] = summaries.having(before, "open")
    assert step.advice
    after = checked(applied(text, step.insertion), name)
    assert (after.errors, after.counts["open"], len(after.steps)) == ((), 0, len(before.steps))
    assert after.counts["proved"] == before.counts["proved"] + (name == "part.md")


def test_no_directive_is_offered_that_would_hide_a_mistake():
    [step] = summaries.undecided(checked(r"Hence $$ 2 + 2 = 5 = 2 \strange{y} $$"))
    assert step.advice
    assert step.insertion is None


def test_a_notebook_has_its_edits_within_the_cell():
    cells = [{"cell_type": "code", "source": ""}, {"cell_type": "markdown", "source": PREMISE}]
    audit = checked(json.dumps({"cells": cells}), "page.ipynb")
    assert concise.lines(audit).startswith("page.ipynb:cell 2:2:11: refuted: ")
    assert "Then" not in write.render(audit, ".json")


def against(old, new):
    write.write(checked(old), "baseline.json")
    audit = checked(new, baseline="baseline.json")
    changes = [(one.was, one.now) for one in audit.regressions]
    return audit.exit_code, changes, [one.part for one in audit.edited]


EXAMPLE = "Hence\n$$ (x + 1)^2 = x^2 + 2x + 1 $$\nand\n$$ 12 \\cdot 3 + 4 = 40 $$\n"
ROOT = "<!-- gpverify: assume x \\geq 0 -->\n$$ \\sqrt{x^2} = x $$\n"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (EXAMPLE, EXAMPLE.replace("12", "150").replace("40", "454"), (0, [], ["statement"])),
        (EXAMPLE, EXAMPLE.replace("12", "13"), (1, [("proved", "refuted")], [])),
        (EXAMPLE, EXAMPLE.partition("and")[0], (1, [("proved", None)], [])),
        (
            EXAMPLE,
            EXAMPLE.replace("(x + 1)^2 = x^2 + 2x + 1", "2 = 2"),
            (1, [("proved", None)], []),
        ),
        (ROOT, ROOT.replace("\\geq 0", "> 5"), (0, [], ["domain"])),
        (EXAMPLE, "Some words.\n\n" + EXAMPLE.replace(" + ", "+"), (0, [], [])),
    ],
    ids=["other numbers", "slip", "removed", "emptied", "narrowed", "moved"],
)
def test_the_baseline_tells_an_edit_from_a_slip(old, new, expected):
    assert against(old, new) == expected


def test_the_rows_of_a_matrix_are_no_part_of_a_steps_key():
    [step] = checked(r"$$ |x| = \begin{cases} x & x > 0 \\ -x & x \leq 0 \end{cases} $$").steps
    assert r"x & x > 0 \\ -x" in step.written
    assert step.key == "content:581e786700c2fc84"  # as the first release made it


def test_an_edit_of_a_distant_premise_is_tried_in_a_short_draft(monkeypatch):
    filler = "".join(f"$$ {k} + {' + '.join(['0'] * 50)} = {k} $$\n\n" for k in range(1, 25))
    sizes, read = [], Draft.steps_after
    monkeypatch.setattr(Draft, "steps_after", lambda d, e: sizes.append(d.size) or read(d, e))
    steps = checked(PREMISE.replace("Then\n", f"\n{filler}Then\n")).steps
    assert {step.blamed.location.line for step in steps if step.verdict == "refuted"} == {2}
    assert max(sizes) < len(filler) / 2


@pytest.mark.parametrize(
    ("old", "new", "is_sought_again"),
    [
        ("Let", "A line.\n\n$$ a + a = 2a $$\n\nLet", False),
        ("+ 1 $$", "+ 1 $$ (a parabola)", True),
        ("x^2 - 2x + 1", "1 - 2x + x^2", True),
        ("and\n", "and\n$$ f(1) = 0 $$\nand\n", True),
    ],
)
def test_a_repair_outlasts_an_edit_elsewhere(monkeypatch, old, new, is_sought_again):
    asked = []

    def call(_, seconds, load, *args):
        asked.append(load.__name__)
        return load()(*args)

    monkeypatch.setattr(workers.Worker, "call", call)
    for text in (PREMISE, PREMISE.replace(old, new)):
        asked.clear()
        Path("page.md").write_text(text, "utf-8")
        cached = run([Path("page.md")], Settings(jobs=1))
    assert ("mend" in asked) == is_sought_again
    assert any(step.repairs for step in cached.steps)
    assert cached.steps == checked(text).steps


def test_a_repair_does_not_outlast_a_definition_that_it_brings_in():
    page = r"""<!-- gpverify: define f_1(x) = x^2 -->
<!-- gpverify: define f_2(x) = e^x -->
Then
$$ f_1(t) \cdot e^t = e^{2t} $$
"""
    for text, is_mended in ((page, True), (page.replace("e^x", "7^x"), False)):
        Path("page.md").write_text(text, "utf-8")
        (step,) = run([Path("page.md")], Settings(jobs=1)).steps
        assert any("f_2" in repair.message for repair in step.repairs) == is_mended
