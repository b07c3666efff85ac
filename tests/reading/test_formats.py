"""Each way to write math in Markdown, notebooks and reStructuredText, true and false."""

import json

import pytest

from gpverify.errors import Problem
from gpverify.reading.documents import read
from gpverify.reading.source.formats import scan
from gpverify.reading.source.pieces import Boundary, Directive, Formula, Heading, Unreadable

LEFT, TRUE, FALSE = "(x+1)^2", "x^2+2x+1", "x^2+2x+3"

# In each page, LHS and RHS stand for the two sides, and EQ for the whole relation.
MARKDOWN = {
    "dollars": "$$EQ$$",
    "dollars in a sentence": "So we get $$EQ$$ at last.",
    "dollars with a label": "$$\nEQ\n$$ (square)\n\nText",
    "dollars with Quarto's label": "$$\nEQ\n$$ {#eq-square}",
    "dollars with blank lines": "$$\n\n    LHS\n\n    = RHS\n\n$$",
    "brackets": "\\[EQ\\]",
    "doubled brackets": "\\\\[ \\\\left(x+1\\\\right)^2 = RHS \\\\]",
    "equation": "\\begin{equation}\nEQ\n\\end{equation}",
    "align": "\\begin{align*}\nLHS &= RHS\n\\end{align*}",
    "aligned": "\\begin{aligned}\nLHS &= RHS\n\\end{aligned}",
    "gathered": "\\begin{gathered}\nEQ\n\\end{gathered}",
    "align in single dollars": "$\\begin{align} EQ \\end{align}$",
    "aligned in single dollars": "$\n\\begin{aligned}\nLHS &= RHS\n\\end{aligned}\n$",
    "entities": "<p>\\begin{align} LHS &amp;= RHS \\end{align}</p>",
    "a row that starts like a list": "$$\nLHS\n- 0\n+ 0 = RHS\n$$",
    "a comment inside": "$$\nLHS <!-- expand -->\n= RHS\n$$",
    "math fence": "```math\nEQ\n```",
    "math fence of tildes": "~~~ math\nEQ\n~~~",
    "math fence with a class": "``` {.math}\nEQ\n```",
    "math fence with dollars": "```math\n$$EQ$$\n```",
    "math fence with a gap": "```math\nLHS\n\n= RHS\n```",
    "math fence in a list": "1. Step\n   ```math\n   EQ\n   ```",
    "math fence on a bullet's line": "- ```math\n  EQ\n  ```",
    "math fence in a quote": "> ```math\n> EQ\n> ```",
    "math fence left open": "```math\nEQ",
    "myst math": "```{math}\n:label: square\n:nowrap:\n\nEQ\n```",
    "myst math with YAML": "```{math}\n---\nlabel: square\n---\nEQ\n```",
    "myst math on one line": "```{math} EQ\n```",
    "myst math with an environment": "```{math}\n\\begin{align}\nEQ\n\\end{align}\n```",
    "myst math in colons": ":::{math}\n:label: square\nEQ\n:::",
    "myst note": "```{note}\n$$EQ$$\n```",
    "myst note on one line": "```{note} $$EQ$$\n```",
    "myst note in colons": ":::{note}\n:class: dropdown\n$$EQ$$\n:::",
    "myst theorem": "````{prf:theorem} Square\n:label: t\n\n```{math}\nEQ\n```\n````",
    "myst tabs": "::::{tab-set}\n:::{tab-item} One\n```{math}\nEQ\n```\n:::\n::::",
    "myst unknown directive": "```{aside-of-mine}\n$$EQ$$\n```",
    "myst raw LaTeX": "```{raw} latex\n\\[EQ\\]\n```",
    "myst eval-rst": "```{eval-rst}\n.. math::\n\n   EQ\n```",
    "myst code cell": "```{code-cell} ipython3\n:tags: [a]\n%%latex\n\\[EQ\\]\n```",
    "bookdown theorem": '```{theorem, sq, name="A `square`"}\n$$EQ$$\n```',
    "bookdown proof": "```{proof}\n$$EQ$$\n```",
    "bookdown block": "```{block2, type='note'}\n$$EQ$$\n```",
    "knitr asis": "```{asis, echo=TRUE}\n$$EQ$$\n```",
    "knitr engine": "```{r, engine='block'}\n$$EQ$$\n```",
    "raw LaTeX": "```{=latex}\n\\[EQ\\] % $$\n```",
    "raw HTML": "```{=html}\n<p>$$EQ$$</p>\n```",
    "div": "::: {#thm-square}\n$$EQ$$\n:::",
    "nested divs": "::: {.panel-tabset}\n::: proof\n$$EQ$$\n:::\n:::",
    "div of math": "::: math\nEQ\n:::",
    "admonition": '!!! note "Proof"\n\n    Expand:\n\n    $$EQ$$',
    "admonitions with tabs": '???+ question\n\t??? done "(a)"\n\n\t\t\\[EQ\\]',
    "fence in an admonition": "!!! note\n\n    ```math\n    EQ\n    ```",
    "content tab": '=== "One"\n\n    So $$EQ$$ holds.',
    "slash block": "/// details | More\n$$EQ$$\n///",
    "callout": "> [!NOTE]\n> $$\n> EQ\n> $$",
    "footnote": "A[^1]\n\n[^1]: Note.\n\n    So $$EQ$$ holds.",
    "nested list": "- a\n    - b\n\n        So $$EQ$$ holds.",
    "lettered list": "(a) First\n\n    So $$EQ$$ holds.",
    "roman list": "iv. First\n\n    So $$EQ$$ holds.",
    "example list": "(@one) First\n\n    So $$EQ$$ holds.",
    "definition list": "Term\n\n:   Text.\n\n    So $$EQ$$ holds.",
    "quote in a list": "- > $$\n  > LHS\n  > = RHS\n  > $$",
    "list in a quote": "> 1. a\n>\n>    $$\n>    EQ\n>    $$",
    "nested quotes": "> > $$LHS\n> > = RHS$$",
    "lazy quote": "> $$\nEQ\n$$",
    "details": "<details>\n<summary>Proof</summary>\n\n    So $$EQ$$ holds.\n\n</details>",
    "indented": "Text\n\n    $$EQ$$",
    "indented among words": "Text\n\n    We have \\[EQ\\] here.",
    "indented with a tab": "Text\n\n\t\\begin{equation}\n\tEQ\n\t\\end{equation}",
    "table": "| a | b |\n|---|---|\n| $$EQ$$ | c |",
    "after TeX's quotes": "The ``square'' is $$EQ$$ and the ``cube'' is not.",
    "after a stray backtick": "A ` is\n$$EQ$$\nand `this` is code.",
    "after prices": "For $5 or $6: $$EQ$$",
    "after an address": "See https://example.org/$a and $$EQ$$",
    "after code in a list": "1. Run\n\n   ```{r}\nd$a\n   ```\n\n$$EQ$$",
    "after a caption with code": '```{r, fig.cap="`f`"}\nd$a\n```\n\n$$EQ$$',
    "after a fence in a comment": "<!--\n```\n-->\n\n$$EQ$$",
    "after a comment in a fence": "```\n<!--\n```\n\n$$EQ$$",
    "between rules": "---\nNote: this\n$$EQ$$\n\n---",
    "abstract": "---\nabstract: |\n  We show\n  $$EQ$$\n---\n",
    "script": '<script type="math/tex; mode=display">% <![CDATA[\nEQ %]]></script>',
    "liquid": "{% katex display %}\nEQ\n{% endkatex %}",
    "liquid's raw": "$${% raw %}EQ{% endraw %}$$",
    "hugo": "{{< katex display=true >}}\nEQ\n{{< /katex >}}",
    "picture": "![](https://latex.codecogs.com/svg.latex?\\dpi{120}LHS&space;=%20RHS)",
    "end macros": "\\def\\be{\\begin{equation}}\n\\def\\ee{\\end{equation}}\n\n\\be\nEQ\n\\ee",
    "an environment of one's own": "\\newenvironment{sq}{\\[}{\\]}\n\n\\begin{sq}EQ\\end{sq}",
    "IEEE's array": "\\begin{IEEEeqnarray}{rCl}\nLHS &=& RHS\n\\end{IEEEeqnarray}",
    "subequations": "\\begin{subequations}\\begin{align}EQ\\end{align}\\end{subequations}",
    "a space before the name": "\\begin {equation}EQ\\end {equation}",
    "div with the class math": "::: {.math}\nEQ\n:::",
    "after an open brace and a percent sign": "A { and 5% of it: $$EQ$$",
    "macros in an equation": "\\begin{equation}\\def\\sq{LHS}\\end{equation}\n\n$$\\sq = RHS$$",
    "macros over lines": "$\n\\def\\a{1}\n\\def\\sq{LHS}\n$ So $x$:\n$$\\sq = RHS$$",
    "macros in math": "$\\newcommand{\\sq}[1]{(#1)^2}$\n\n# Next\n\n$$\\sq{x+1} = RHS$$",
    "macros in a hidden div": "::: {.hidden}\n$$\n\\def\\sq{LHS}\n$$\n:::\n\n$$\\sq = RHS$$",
    "macro around a display": "\\newcommand{\\eq}[1]{\\[#1\\]}\n\n\\eq{EQ}",
}
RST = {
    "directive": ".. math::\n\n   EQ",
    "on one line": ".. math:: EQ",
    "over two lines": ".. math:: LHS\n   = RHS",
    "no blank line": ".. math::\n   EQ",
    "options": ".. math::\n   :label: square\n\n   LHS &= RHS",
    "late options": ".. math::\n   EQ\n   :label: square",
    "nowrap": ".. math::\n   :nowrap:\n\n   \\begin{align}\n   EQ\n   \\end{align}",
    "tabs": ".. math::\n\n\tEQ",
    "capitals": ".. MATH:: EQ",
    "note": ".. note:: So\n   we get\n\n   .. math:: EQ",
    "unknown directive": ".. prf:theorem:: Square\n   :label: t\n\n   .. math::\n\n      EQ",
    "list": "#. One\n\n   * Two\n\n     .. math:: EQ",
    "definition": "Term\n   .. math:: EQ",
    "footnote": ".. [1] Note.\n\n   .. math:: EQ",
    "field": ":Result:\n   .. math:: EQ",
    "quote": "Text\n\n    .. math:: EQ",
    "grid table": f"+---+{'-' * 22}+\n| a | .. math::{' ' * 12}|\n|   |    EQ|\n+---+{'-' * 22}+",
    "list table": ".. list-table::\n\n   * - a\n     - .. math:: EQ",
    "raw LaTeX": ".. raw:: latex\n\n   \\[EQ\\]",
    "raw role": ":raw-latex:`\\begin{equation} EQ \\end{equation}`",
    "dollars": "So\n$$EQ$$",
    "rows between dollars": "$$\\begin{aligned} LHS \\\\ &= RHS \\end{aligned}$$",
    "aligned in a role": ":math:`\\begin{aligned} EQ \\end{aligned}`",
    "macros": ":math:`\\newcommand{\\sq}{LHS}`\n\n.. math:: \\sq = RHS",
    "after code": "Run::\n\n   .. math:: 1 = 2\n\n.. math:: EQ",
    "under crooked titles": "A\n==\n\nBcdef\n----\n\nC\n==\n\nD\n~~\n\n.. math:: EQ",
}
CELLS = {
    "latex magic": {"cell_type": "code", "source": "%%latex\n\\begin{align}EQ\\end{align}"},
    "markdown magic": {"cell_type": "code", "source": ["%%markdown\n", "$$EQ$$"]},
    "bare latex magic": {
        "cell_type": "code",
        "source": "%%latex\n\\begin{aligned}EQ\\end{aligned}",
    },
    "raw": {"cell_type": "raw", "source": "$$EQ$$"},
    "raw LaTeX": {"cell_type": "raw", "metadata": {"format": "text/latex"}, "source": "\\[EQ\\]"},
    "raw rst": {
        "cell_type": "raw",
        "metadata": {"raw_mimetype": "text/restructuredtext"},
        "source": ".. math:: EQ",
    },
}
PAGES = {
    **{f"md: {way}": ("page.md", text) for way, text in MARKDOWN.items()},
    **{f"rst: {way}": ("page.rst", text) for way, text in RST.items()},
    **{f"ipynb: {way}": ("page.ipynb", json.dumps({"cells": [c]})) for way, c in CELLS.items()},
}


@pytest.fixture
def saved(tmp_path):
    def save(text, name="page.md"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.fixture
def pieces(saved):
    def of_kind(kind, text, name="page.md"):
        return [piece for piece in scan(saved(text, name)).pieces if isinstance(piece, kind)]

    return of_kind


def filled(text, right):
    return text.replace("EQ", "LHS = RHS").replace("LHS", LEFT).replace("RHS", right)


@pytest.mark.parametrize("way", PAGES)
@pytest.mark.parametrize(("right", "verdict"), [(TRUE, "holds"), (FALSE, "refuted")])
def test_a_display_is_checked(saved, judged, way, right, verdict):
    name, text = PAGES[way]
    source = read(saved(filled(text, right), name))
    assert source.problems == ()
    assert judged(source) == [verdict]


@pytest.mark.parametrize("way", [w for w in PAGES if "ipynb" not in w and w != "md: picture"])
def test_a_display_keeps_its_line_and_column(pieces, way):
    name, text = PAGES[way]
    text = filled(text, FALSE)
    (formula,) = [f for f in pieces(Formula, text, name) if FALSE in f.tex]
    extent = formula.extent(start := formula.tex.index(FALSE), start + len(FALSE))
    assert text.split("\n")[extent.line - 1][extent.column - 1 : extent.end_column - 1] == FALSE


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("page.md", "```{math}\nLHS = 1+2x+x^2\n\nEQ\n```"),
        ("page.rst", ".. math::\n\n   LHS = 1+2x+x^2\n\n   EQ"),
    ],
)
def test_a_blank_line_starts_another_equation(saved, judged, name, text):
    assert judged(read(saved(filled(text, FALSE), name))) == ["holds", "refuted"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("page.md", "Let $x > 0$."),
        ("page.md", "Let $ x > 0 $."),
        ("page.md", "Let\n\n    $x > 0$."),
        ("page.md", "::: note\n\n    Let $x > 0$.\n:::"),
        ("page.md", "\\begin{quote}\n\n    Let $x > 0$.\n\\end{quote}"),
        ("page.md", "Let $x\n> 0$."),
        ("page.md", "% gpverify: assume x > 0"),
        ("page.md", "Let \\(x > 0\\)."),
        ("page.md", "Let \\\\(x > 0\\\\)."),
        ("page.md", "Let $`x > 0`$."),
        ("page.md", "Let {math}`x > 0`."),
        ("page.md", "Let $x &gt; 0$."),
        ("page.md", 'Let <script type="math/tex">x > 0</script>.'),
        ("page.md", "Let {{< katex >}}x > 0{{< /katex >}}."),
        ("page.md", "Take $$x$$ here. Let $$x > 0$$."),
        ("page.md", "!!! note\n\n    Let $x > 0$."),
        ("page.md", "(a) First\n\n    Let $x > 0$."),
        ("page.rst", "Let :math:`x > 0`."),
        ("page.rst", "Let :math:`x\n> 0`."),
        ("page.rst", "Let `x > 0`:math:."),
        ("page.rst", "Let $x > 0$."),
        ("page.rst", ".. default-role:: math\n\nLet `x > 0`."),
        ("page.rst", ".. role:: m(math)\n\nLet :m:`x > 0`."),
    ],
)
@pytest.mark.parametrize(("right", "verdict"), [("x", "holds"), ("-x", "refuted")])
def test_inline_math_gives_the_domain(saved, judged, name, text, right, verdict):
    display = ".. math:: {}" if name == "page.rst" else "$${}$$"
    page = f"{text}\n\n" + display.format(r"\sqrt{x^2} = " + right)
    assert judged(read(saved(page, name))) == [verdict]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("page.md", "```latex\n\\[a = b\\]\n```"),
        ("page.md", "````markdown\n```math\na = b\n```\n````"),
        ("page.md", "```{code-block} latex\n$$a = b$$\n```"),
        ("page.md", ":::{code-cell} python\nprint('$$a = b$$')\n:::"),
        ("page.md", "```{include} gone.md\n:literal:\n```"),
        ("page.Rmd", "```{r one, echo=FALSE}\nd$a = d$b\n```"),
        ("page.Rmd", "```{r, child='gone.Rmd', eval=FALSE}\n```"),
        ("page.qmd", "```{python}\n#| label: a\n'$a = b$'\n```"),
        ("page.qmd", "```{.python filename='a'}\n'$a = b$'\n```"),
        ("page.md", "!!! note\n\n    Run\n\n        d$a = d$b"),
        ("page.md", "- Run\n\n      d$a = d$b"),
        ("page.md", "Run\n\n    > d$a = d$b"),
        ("page.md", "> ```\n> $$a = b$$\n> ```"),
        ("page.md", "{% highlight r %}\nd$a = d$b\n{% endhighlight %}"),
        ("page.md", "{% comment %} $$a = b$$ {% endcomment %}"),
        ("page.md", "\\texttt{colour} = \\texttt{red}"),
        ("page.md", "[//]: # ($$a = b$$)"),
        ("page.md", "\\begin{verbatim}\n$$a = b$$\n\\end{verbatim}\\input{gone}"),
        ("page.md", "See \\[the \\emph{notes}] and a\\\\[2pt] break."),
        ("page.md", "Open C:\\data\\pi and set width=2."),
        ("page.Rmd", "\\includegraphics[width=\\textwidth]{a_{1}}"),
        ("page.rst", "``:math:`a = b``` and `a = b` and `$a = b$ <x>`_"),
        ("page.rst", ".. code-block:: rst\n\n   .. math:: a = b"),
        ("page.rst", ".. a comment\n\n   .. math:: a = b"),
        ("page.md", "* \\[[`abc`](https://example.org/a_b)] - mended"),
        ("page.rst", ".. _home: https://example.org/a\n.. __: me@example.org"),
        ("page.rst", ">>> '$a = b$'"),
        ("page.rst", ".. include:: <isonum.txt>"),
        ("page.rst", ".. raw:: html\n   :file: gone.html\n\n.. csv-table::\n   :file: gone.csv"),
    ],
)
def test_what_is_not_math(pieces, name, text):
    assert pieces(Formula | Problem | Unreadable, text, name) == []


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("page.md", "So\n\n\\be\n(x+1)^2 = x^2\n\\ee", 3),
        ("page.md", "So\n\\begin{myalign}\na &= b\n\\end{myalign}", 2),
        ("page.md", "\\eq{\\frac{a}{b} = c}", 1),
        ("page.md", "\\eq{x + x = 3x}", 1),
        ("page.md", "[ \\frac{a}{b} = c ]", 1),
        ("page.md", '\n<math display="block"><mi>a</mi></math>', 2),
        ("page.rst", "So\n\n.. math:\n\n   a = b", 3),
        ("page.rst", "So\n\n.. math::a = b", 3),
        ("page.rst", "So\n.. math:: a = b", 2),
        ("page.rst", "So\n.. math::\n\n   a = b", 2),
        ("page.rst", "+---+\n| .. math:: a = b |\n+---+", 2),
    ],
)
def test_what_looks_like_a_display_is_an_open_step(saved, judged, name, text, line):
    source = read(saved(text, name))
    assert judged(source) == ["open"]
    assert source.claims[0].location.line == line


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("page.md", "```r\nx\n\n$$a = b$$", "never closed"),
        ("page.md", "\\begin{aligned}\na &= \\frac{b}{c}", "never closed"),
        ("page.md", "> " * 40 + "$$a = b$$", "deep"),
        ("page.Rmd", "```{r child='gone.Rmd'}\n```", "cannot find"),
        ("page.rst", ".. include:: gone.rst", "cannot find"),
        ("page.rst", ".. include:: page.rst", "includes itself"),
        ("page.rst", "* " * 400 + "a", "deep"),
    ],
)
def test_bad_input_is_one_problem(pieces, name, text, words):
    (problem,) = pieces(Problem | Unreadable, text, name)
    assert words in problem.message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("page.Rmd", '```{r, child="parts/a.md"}\n```'),
        ("page.Rmd", "```{r, child = c('parts/empty.md', 'parts/a.md')}\n```"),
        ("page.qmd", "```{r}\n#| child: parts/a.md\n```"),
        ("page.qmd", "{{< include parts/a.md >}}"),
        ("page.qmd", "{{< include /parts/a.md >}}"),
        ("page.md", "```{include} parts/a.md\n```"),
        ("page.md", '--8<-- "parts/a.md"'),
        ("page.md", "{% include_relative parts/a.md %}"),
        ("page.Rmd", "\\input{parts/a}"),
        ("page.md", "{{#include parts/a.md}}"),
        ("page.rst", ".. include:: parts/a.inc"),
    ],
)
def test_an_included_file_is_read_in_its_place(pieces, saved, tmp_path, name, text):
    (tmp_path / "parts").mkdir()
    saved("", "parts/empty.md")
    saved("\n$$a$$", "parts/a.md")
    saved("\n$$a$$", "parts/a.tex")
    saved("\n.. math:: a", "parts/a.inc")
    (formula,) = pieces(Formula | Problem, text, name)
    assert formula.location.path.startswith(str(tmp_path / "parts" / "a."))
    assert formula.location.line == 2


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("page.md", "```{prf:theorem} Bayes\n$a$\n```", "theorem"),
        ("page.md", ":::{admonition} Example 2\n$a$\n:::", "example"),
        ("page.qmd", "::: {#lem-one .wide}\n$a$\n:::", "lemma"),
        ("page.Rmd", "::: {.exercise #one}\n$a$\n:::", "exercise"),
        ("page.Rmd", "```{proof}\n$a$\n```", "proof"),
        ("page.md", '??? note "Solution"\n    $a$', "solution"),
        ("page.md", "<details><summary><b>Proof</b></summary>$a$</details>", "proof"),
        ("page.rst", ".. proof:theorem:: Bayes\n\n   :math:`a`", "theorem"),
    ],
)
def test_a_block_has_boundaries(pieces, name, text, kind):
    start, formula, end = pieces(Boundary | Formula, text, name)
    assert (start, formula.tex, end) == (Boundary(kind, True), "a", Boundary(kind, False))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("page.md", "# One\n\n## Two {#two}\n\n```\n# no\n```"),
        ("page.md", "One\n===\n\nTwo\n---"),
        ("page.rst", "===\nOne\n===\n\nTwo\n---"),
    ],
)
def test_headings(pieces, name, text):
    assert pieces(Heading, text, name) == [Heading("One", 1), Heading("Two", 2)]


def test_a_directive_in_restructuredtext_is_a_comment(pieces):
    (found,) = pieces(Directive, "Text\n\n.. gpverify: assume a > 0,\n   b > 0\n\nText", "page.rst")
    assert (found.argument.split(), found.location.line) == (["a", ">", "0,", "b", ">", "0"], 3)


def test_a_computed_value_is_not_dropped_from_a_formula(saved, judged):
    assert judged(read(saved("$$2 + 2 = 1 + `r d$a`$$", "page.Rmd"))) == ["open"]


def test_a_row_that_starts_with_a_sign_is_no_quote(saved, judged):
    assert judged(read(saved("$$\n2\n> 1\n$$\n\n> $$\n> 1\n> > 2\n> $$"))) == ["holds", "refuted"]


def test_a_row_that_starts_with_letters_does_not_end_its_display(pieces):
    (formula,) = pieces(Formula | Problem, "$$\na &= b \\\\\n\nab c &= d\n$$")
    assert formula.tex.endswith("= d\n")


@pytest.mark.parametrize(("right", "verdict"), [(TRUE, "holds"), (FALSE, "refuted")])
def test_a_display_may_include_its_macros_or_its_formula(saved, judged, right, verdict):
    saved(f"% squares\n\\newcommand{{\\sq}}{{{LEFT}}}\n", "macros.tex")
    saved(f"\\sq = {right}\n", "formula.tex")
    page = "$$\n{{< include macros.tex >}}\n$$\n\n$$\n{{< include formula.tex >}}\n$$"
    source = read(saved(page, "page.qmd"))
    assert (judged(source), source.problems) == ([verdict], ())


def test_inline_math_may_hold_text_with_math(pieces):
    found = pieces(Formula | Unreadable, r"So $a = b \text{ if $c \cap d = e$}$ and $f$.")
    assert [formula.tex for formula in found] == [r"a = b \text{ if $c \cap d = e$}", "f"]


@pytest.mark.parametrize(
    ("written", "read_as"),
    [
        (r"x\_1 + \mu\_{ij} = x^\*", r"x_1 + \mu_{ij} = x^*"),
        (r"n\_obs = 2", r"n\_obs = 2"),
        (r"a\_b = x_1", r"a\_b = x_1"),
    ],
)
def test_escapes_against_emphasis_are_undone(pieces, written, read_as):
    (formula,) = pieces(Formula, f"$${written}$$")
    assert formula.tex == read_as
