"""A LaTeX document's files, its structure and places, and the limits on its macros."""

from string import ascii_letters

import pytest

from gpverify.errors import Extent, Problem
from gpverify.reading.source.files import is_unchanged
from gpverify.reading.source.formats import scan
from gpverify.reading.source.pieces import Boundary, Directive, Formula, Heading, Unreadable

BOOK = "\\documentclass{book}\\def\\k{1}\\begin{document}\n%s\n\\end{document}"


@pytest.fixture
def project(tmp_path):
    """Saves the files, and reads the first."""

    def document(files):
        files = {"page.tex": files} if isinstance(files, str) else files
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return scan(tmp_path / next(iter(files)))

    return document


def only(document, kind):
    return [piece for piece in document.pieces if isinstance(piece, kind)]


def math(document):
    assert only(document, Problem | Unreadable) == []
    return ["".join(formula.tex.split()) for formula in only(document, Formula)]


@pytest.mark.parametrize(
    "files",
    [
        {"a.tex": r"\input b \relax", "b.tex": "$1$"},
        {"a.tex": r"\def\dir{p}\input{\dir/b}", "p/b.tex": "$1$"},
        {"a.tex": r"\def\part#1{\include{#1/#1}}\part{p}", "p/p.tex": "$1$"},
        {"a.tex": r'\input{"é (b)"}', "é (b).tex": "$1$"},
        {"a.tex": r"\[\input{b}\]", "b.tex": "1"},
        {"a.tex": r"\import{p/}{b}", "p/b.tex": r"\input{c}", "p/c.tex": "$1$", "c.tex": "$2$"},
        {"a.tex": r"\import{p}{b}", "p/b.tex": r"\subimport{q/}{c}", "p/q/c.tex": "$1$"},
        {
            "a.tex": BOOK % r"\subfile{p/b}",
            "p/b.tex": r"\documentclass[../a]{subfiles}$2$\begin{document}$\k$\end{document}$3$",
        },
        {"a.tex": r"\input{b}$\k$", "b.tex": "\\endinput\\def\\k{1}\n\\def\\k{2}"},
        {"a.tex": r"\InputIfFileExists{b}{}{$2$}\InputIfFileExists{c}{$3$}{}", "b.tex": "$1$"},
        {"a.tex": "\\usepackage[x]{amsmath,% c\n p/b}$\\k$", "p/b.sty": r"\def\k{1}$2$"},
        {
            "a.tex": r"\documentclass[a4]{own}\begin{document}$\k$",
            "own.cls": r"\LoadClass{book}\RequirePackage{b}\def\section{\@startsection}\if@x{",
            "b.sty": r"\RequirePackage{b}\@ifundefined{k}{\def\k{1}}{\endinput}\def\a{\a}\a",
        },
        {
            "a.tex": r"\documentclass{own}\begin{document}\small\begin{abstract}\keep{\[1\]}",
            "own.cls": r"\def\small{\@setfontsize\small}\def\keep#1{\gdef\@kept{#1}}\def\[{$}"
            r"\def\abstract#1\end{\@store}\def\endabstract{}\AtBeginDocument{\set{x = \frac12}}",
        },
        {
            "a.tex": r"\usepackage{b}$\k{}$",
            "b.sty": r"\def\k#1{\def\@a{#1}\ifx\@a\@empty\my@one\fi}\def\my@one{1}",
        },
        {"a.tex": r"\def\small{\@setfontsize\small}\small $1$"},
        {"a.tex": r"\input{glyphtounicode}\input xy \input{amssym.def}\input{\jobname.bbl}$1$"},
        {"a.Rnw": "<<b, child='b.Rnw'>>=\n@\n<<>>=\nd$x$y\n@ % c", "b.Rnw": "$1$"},
        {"a.Rnw": "<<a>>=\nd$x\n<<b>>=\nd$y\n@\n\\SweaveInput{b.Rnw}", "b.Rnw": "$1$"},
        # A chapter, read alone.
        {"c.tex": r"$\k$", "main.tex": BOOK % r"\input{c}\def\k{2}"},
        {"p/c.tex": r"$\k$", "a.tex": BOOK % r"\input{b}", "b.tex": r"\include{p/c}"},
        {"p/c.tex": r"\input{p/d}", "a.tex": BOOK % r"\input{p/c}", "p/d.tex": r"$\k$"},
        {"p/c.tex": r"$\k$", "a.tex": BOOK % "%\\include{p/c}\n\\def\\k{2}"},
        {"p/c.tex": "% !TEX root = ../a.tex\n$\\k$", "a.tex": BOOK % ""},
        {"c.tex": r"\documentclass[a]{subfiles}\begin{document}$\k$", "a.tex": BOOK % ""},
        {
            "c.tex": r"$\k$",
            "main.tex": BOOK % r"\def\k{2}\input{d}",
            "z.tex": BOOK % r"\input{c}",
        },
    ],
)
def test_the_files_of_a_document_are_followed(project, files):
    assert math(project(files)) == ["1"]


@pytest.mark.parametrize(
    "files",
    [
        {"c.tex": r"$\k$", "main.tex": BOOK % r"\input{d}"},
        {"p/c.tex": r"$\k$", "p/pyproject.toml": "", "main.tex": BOOK % r"\input{p/c}"},
    ],
)
def test_a_chapter_takes_no_macros_from_another_book_or_project(project, files):
    assert math(project(files)) == [r"\k"]


def test_a_package_may_rebuild_a_command_but_not_change_it_unnoticed(project):
    package = r"\def\exp{\mathop{\operator@font exp}}\def\log{\mathop{\operator@font log}_2}"
    found = math(project({"a.tex": r"\usepackage{b}$\exp$ $\log$", "b.sty": package}))
    assert found == [r"\exp", r"\mathop{\operator@fontlog}_2"]


def test_a_main_file_is_no_part_of_its_chapter_but_a_new_one_is_noticed(project, tmp_path):
    consulted = project({"c.tex": r"$\k$", "other.tex": BOOK % ""}).files.consulted
    assert [f.path for f in consulted if f.sha256 and not f.borrowed] == [str(tmp_path / "c.tex")]
    assert all(map(is_unchanged, consulted))
    (tmp_path / "main.tex").write_text(BOOK % r"\input{c}")
    assert not all(map(is_unchanged, consulted))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (r"$a$$b$ \(c\) \begin{math}d\end{math}", ["a", "b", "c", "d"]),
        (r"$a \text{ if $b$}$ costs \$5", [r"a\text{if$b$}"]),
        (r"$$a \text{$b$$c$}$$", [r"a\text{$b$$c$}"]),
        (r"\def\x{\ensuremath{x}}\x\x $\x$", ["x", "x", r"\ensuremath{x}"]),
        (r"\def\x{\ifmmode x\else $y$\fi} \x $\x \mbox{\x}$", ["y", r"x\mbox{$y$}"]),
        ("a $ b\n\nc $d$ \\\\[2pt]", ["d"]),
        (r"\documentclass{book}\plots{x = \frac12}\begin{document}\[a\]", ["a"]),
        (r"\def\x{a}\foreach \x in {1,2} {b} \loop\ifnum\i<2 \repeat\def\x{c}$\x$", ["c"]),
        (r"\let\old\left \def\left{\mathopen{}\old}$\left($", [r"\left("]),
        (r"\iftrue \ifpdf{}\else $a$\fi \else $b$ \fi", ["a"]),
        ("\\if0\n0 $a$ \\fi $b$", ["b"]),
    ],
)
def test_where_math_begins_and_ends(project, text, found):
    assert math(project(text)) == found


def test_environments_are_named_by_their_titles(project):
    document = project(
        r"\newtheorem{thm}{Theorem}[section]\newtheorem*{ex}{\protect\examplename}"
        r"\declaretheorem[name=Lemma]{lem}\newenvironment{eq}{\[}{\]}"
        r"\newenvironment{solution}{\par}{\qed}"
        r"\begin{thm}\begin{eq}\begin{cases}a\end{cases}\end{eq}\end{thm}"
        r"\begin{ex}\begin{solution}\end{solution}\end{ex}\begin{lem}\end{lem}"
    )
    names = [f"{'+' if b.opens else '-'}{b.name}" for b in only(document, Boundary)]
    assert (
        " ".join(names) == "+theorem -theorem +example +solution -solution -example +lemma -lemma"
    )


def test_headings_are_plain_words(project):
    text = r"\def\R{Rate}\title{\Huge{A \& B}\thanks{c}}\section*[x]{\R\ of $x_{1}$\label{a}}"
    assert only(project(text), Heading) == [Heading("A & B", 0), Heading("Rate of $x_{1}$", 2)]


def test_a_directive_is_obeyed_where_tex_would_read_it(project):
    document = project(
        "\\def\\k{1}\\def\\box#1{#1}\\iffalse\n% gpverify: reset\n\\fi"
        "\\box{% gpverify: assume a > \\k\n\\[a\\]}\\def\\k{2}"
    )
    directive, formula = only(document, Directive | Formula)
    assert (directive.argument, directive.location.line, formula.tex) == ("a > 1", 3, "a")


def test_an_argument_keeps_its_place_and_a_body_takes_the_calls(project):
    (formula,) = only(project("\\def\\f#1{g(#1)}\n\\[ \\f{\n  xy} = 1 \\]"), Formula)
    place = formula.tex.index
    assert formula.extent(place("x"), place("y") + 1) == Extent(3, 3, 3, 5)
    assert formula.extent(place("g"), place("g") + 1) == Extent(2, 4, 3, 6)
    assert formula.extent(place("="), place("1") + 1) == Extent(3, 7, 3, 10)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"\def\a{\a}\a", "without end"),
        (r"\def\a{\b\b}\def\b{\a\a}$\a$", "without end"),
        (r"\def\a#1{#1#1}\a\a", "without end"),
        (r"\def\a#1{\a{#1#1}}$\a x$", "without end"),
        (r"\def\a{\edef\b{\a\a}}\def\c{\csname\c\endcsname}\c", "without end"),
        (r"\def\d#1{#1#1}$" + r"\d{" * 40 + "x" + "}" * 40 + "$", "without end"),
        (r"\csname" * 200, "deep"),
        (r"\def\a{" + "x" * 5001 + "}", "5,000 characters"),
        (r"\iffalse $a$", r"add \fi"),
        (r"\begin{verbatim}", r"add \end{verbatim}"),
        (r"\verb|a", "never closed"),
    ],
)
def test_a_fault_is_reported_once_and_the_rest_is_read(project, text, words):
    document = project(text + "\n\n\\[z\\]")
    assert words in only(document, Problem)[0].message
    assert len(set(only(document, Problem))) <= 2
    assert only(document, Formula)[-1].tex == "z"


def test_a_document_whose_macros_take_too_much_work_is_refused(project):
    document = project(r"\def\a{x}" + "\\def\\b{" + "x" * 4000 + "}" + r"\b" * 5000)
    assert "grow too much" in only(document, Problem)[-1].message


def test_a_loop_is_not_nesting(project):
    text = r"\def\all#1{\ifx\all#1\else\csdef{bb#1}{\mathbb{#1}}\expandafter\all\fi}"
    assert math(project(rf"{text}\all {ascii_letters}\all $\bbZ$")) == [r"\mathbb{Z}"]


def test_in_markdown_a_definition_is_global_unless_it_is_commented_out(project):
    text = "5% ${\\def\\k{1}}$\n\n$$\n% \\def\\k{2}\n$$\n\n$$\\k$$"
    assert math(project({"a.md": text}))[-1] == "1"


def test_a_long_argument_is_no_growth(project):
    text = r"\def\a{\b}\def\b#1{#1}\def\k{1}\a{" + r"Some words and $\k$. " * 3000 + "}"
    assert math(project(text)) == ["1"] * 3000


def test_a_relations_range_starts_on_the_line_of_its_sign(project):
    (formula,) = only(project("\\[ ab = c\n  = d +\n e \\]"), Formula)
    at, last = formula.tex.index, formula.tex.rindex("=")
    assert formula.relation_extent(at("a"), at("="), at("c") + 1) == Extent(1, 4, 1, 10)
    assert formula.relation_extent(at("c"), last, at("e") + 1) == Extent(2, 3, 3, 3)
