"""From bytes to formulas, directives and problems."""

import json

import pytest

from gpverify.errors import Problem
from gpverify.reading.source import files, formats
from gpverify.reading.source.pieces import Directive, Formula


@pytest.fixture
def scan(tmp_path):
    def pieces(content, name="page.md", kind=Formula):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [piece for piece in formats.scan(path).pieces if isinstance(piece, kind)]

    return pieces


def shown(formulas):
    return [(f.location.line, " ".join(f.tex.split()), f.display) for f in formulas]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(scan, encoding, newline):
    text = f"é{newline}$$2\xa0×\xa03 = 6$${newline}".encode(encoding)
    assert shown(scan(text, "PAGE.MD")) == [(2, "2 × 3 = 6", True)]


def test_markdown_delimiters(scan):
    text = "a $x$ b \\(y\\) c $$z$$ d \\[ w = 1 \\]\n\n```math\nv\n```\n\n> $$ u\n> = t $$\n"
    assert shown(scan(text)) == [
        (1, "x", False),
        (1, "y", False),
        (1, "z", True),
        (1, "w = 1", True),
        (4, "v", True),
        (7, "u = t", True),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 or $6, and US$7 or US$8 abroad.",
        r"From \$1 to \$2, as in \[3\].",
        "`$$a = b$$` and ``x ` $y$``",
        "```python\n$$a = b$$\n```",
        "- item\n\n  ~~~\n  $$a = b$$\n  ~~~",
        "text\n\n    echo $a = $b $$\n",
        "<!-- $$a = b$$ -->",
        "<code>$$a = b$$</code>",
        "---\ntitle: $$a = b$$\n---\n",
    ],
)
def test_what_is_not_math_in_markdown(scan, text):
    assert scan(text, kind=Formula | Problem) == []


def test_a_price_does_not_swallow_a_display(scan):
    assert shown(scan("For $5: $$a = b$$")) == [(1, "a = b", True)]


def test_indented_lines_of_a_display_are_not_code(scan):
    assert shown(scan("$$\n\n    a = b\n\n$$\n")) == [(1, "a = b", True)]


@pytest.mark.parametrize(
    "text",
    [
        r"% \[ a = b \]",
        r"\begin{verbatim} $a$ \end{verbatim}",
        r"\verb|$a$|",
        r"\iffalse $a$ \fi",
        r"\end{document} $a$",
        r"one\\[2pt] two",
    ],
)
def test_what_is_not_math_in_latex(scan, text):
    assert scan(text, "page.tex", Formula | Problem) == []


def test_macros_keep_each_part_on_its_line(scan):
    text = "\\newcommand{\\twice}[2][2]{#1\n#2 + #2}\\def\\R{r}\n\\[ \\twice{\\R\ns}\n= t \\]"
    (formula,) = scan(text, "page.tex")
    assert "".join(formula.tex.split()) == "2rs+rs=t"
    assert formula.locate(formula.tex.index("=")).line == 5


def test_other_kinds_of_macro(scan):
    text = (
        r"\DeclareMathOperator{\V}{Var} \let\old\phi \renewcommand{\phi}{\old_0}"
        r"\def\be{\begin{equation}} \def\ee{\end{equation}} \be \V\phi \ee"
    )
    (formula,) = scan(text, "page.tex")
    assert formula.tex == r"\begin{equation} \operatorname{Var}\phi_0 \end{equation}"


def test_notebook_cells_and_lines(scan):
    cells = [
        {"cell_type": "code", "source": ["'$$a$$'"]},
        {"cell_type": "markdown", "source": ["text\n", "$$b$$"]},
    ]
    (formula,) = scan(json.dumps({"cells": cells}), "page.ipynb")
    assert (formula.tex, formula.location.cell, formula.location.line) == ("b", 2, 2)


def test_directives(scan):
    found = scan("\n%% gpverify: assume a > 0\n% gpverify is a tool", "page.tex", Directive)
    assert [(d.verb, d.argument, d.location.line) for d in found] == [("assume", "a > 0", 2)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("tex", ["x·x", "x²", "2×3", "±1", "µ"])
def test_one_sign_beyond_ascii_is_read_as_it_was_saved(scan, tex, encoding):
    assert [formula.tex for formula in scan(f"$${tex}$$".encode(encoding))] == [tex]


def test_an_empty_file_is_no_problem(scan):
    assert scan(b"", kind=Problem) == scan(b"\xef\xbb\xbf", kind=Problem) == []


def test_inclusion_keeps_the_place(scan, tmp_path):
    (tmp_path / "part.tex").write_text("\n\\[ a \\]")
    (formula,) = scan(r"\input{part}", "main.tex")
    assert str(formula.location) == f"{tmp_path / 'part.tex'}:2"


def test_inclusion_stays_within_the_project(scan, tmp_path):
    (tmp_path / "outside.tex").write_text(r"\[ a \]")
    (tmp_path / "project" / ".git").mkdir(parents=True)
    (problem,) = scan(r"\input{../outside}", "project/main.tex", Formula | Problem)
    assert "outside the project" in problem.message


@pytest.mark.parametrize(
    ("name", "content", "line", "words"),
    [
        ("a.md", bytes(range(256)), 0, "not text"),
        ("a.md", b"\0" * 9, 0, "not text"),
        ("a.ipynb", "{", 0, "not valid JSON"),
        ("a.ipynb", '{"cells": [1]}', 0, "not a notebook"),
        ("a.md", "\n$$ a = b", 2, "never closed"),
        ("a.md", "\n<!-- gpverify: asume a > 0 -->", 2, "one of assume"),
        ("a.md", "<!-- gpverify assume a > 0 -->", 1, "expected `gpverify:`"),
        ("a.md", "<!-- gpverify: trust -->", 1, "needs a reason"),
        ("a.md", "<!-- gpverify: reset all -->", 1, "no argument"),
        ("a.tex", "\\def\\a{\\a\\a}\n$\\a$", 2, "without end"),
        ("a.tex", r"\newcommand{\a}{x", 1, "never closed"),
        ("a.tex", r"\input{a}", 1, "includes itself"),
        ("a.tex", r"\input{b}", 1, "cannot find"),
    ],
)
def test_bad_input_is_a_problem_at_its_line(scan, name, content, line, words):
    (problem,) = scan(content, name, Problem)
    assert problem.location.line == line
    assert words in problem.message


def test_an_unclosed_display_loses_no_later_one(scan):
    found = scan("$$ a = b\n\nThen we have\n\n$$ c = d $$", kind=Formula | Problem)
    assert [type(piece) for piece in found] == [Problem, Formula]
    assert found[1].tex == " c = d "


def test_a_huge_file_is_refused(scan):
    (problem,) = scan(b"x" * (files.MAX_TEXT + 1), kind=Problem)
    assert "5 MB" in problem.message
