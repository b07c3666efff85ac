"""A chapter that is checked alone has the macros of its book."""

import pytest

from gpverify.audit.running.discovery import included
from gpverify.reading.documents import read
from gpverify.reading.source.files import is_unchanged

DEFINITION = r"\newcommand{\sq}[1]{(#1)^2}"
SCRIPT = r"""window.MathJax = {tex: {macros: {
  // don't forget
  RR: "{\\mathbb R}", sq: ['(#1)' + "^2", 1],
}}};"""

# The chapter's name, its front matter, and the book's other files.
BOOKS = {
    "bookdown": ("two.Rmd", "", {"_bookdown.yml": "", "index.Rmd": f"{DEFINITION}\n\n$$1 = 2$$"}),
    "bookdown with no settings": (
        "two.Rmd",
        "",
        {"index.Rmd": f"---\nsite: bookdown::bookdown_site\n---\n${DEFINITION}$"},
    ),
    "bookdown's earlier chapter": (
        "two.Rmd",
        "",
        {
            "_bookdown.yml": "rmd_files: [one.Rmd, two.Rmd, three.Rmd]",
            "one.Rmd": DEFINITION,
            "three.Rmd": r"\renewcommand{\sq}[1]{0}",
        },
    ),
    "bookdown's chapters for each format": (
        "two.Rmd",
        "",
        {
            "_bookdown.yml": "rmd_files:\n  html: [one.Rmd, two.Rmd, three.Rmd]",
            "one.Rmd": DEFINITION,
            "three.Rmd": r"\renewcommand{\sq}[1]{0}",
        },
    ),
    "bookdown's preamble": (
        "two.Rmd",
        "",
        {
            "_output.yml": "bookdown::pdf_book:\n  includes:\n    in_header: tex/a.tex",
            "tex/a.tex": DEFINITION,
        },
    ),
    "Jupyter Book": (
        "part/two.md",
        "",
        {"_config.yml": "sphinx:\n config:\n  mathjax3_config:\n   tex:\n    macros:\n"
                        '     "sq": ["(#1)^2", 1]'},
    ),
    "MyST": ("part/two.md", "", {"myst.yml": "project:\n  math:\n    '\\sq': '(#1)^2'"}),
    "MyST, long": ("two.md", "", {"myst.yml": "project:\n math:\n  \\sq:\n   macro: (#1)^2"}),
    "Quarto": (
        "part/two.qmd",
        "",
        {"_quarto.yml": f"format:\n pdf:\n  include-in-header:\n   - text: |\n      {DEFINITION}"},
    ),
    "Quarto's script": (
        "two.qmd",
        "",
        {"_quarto.yml": "include-in-header:\n - file: a.html", "a.html": f"<script>{SCRIPT}"},
    ),
    "MkDocs": (
        "docs/part/two.md",
        "",
        {
            "mkdocs.yml": "a: !!python/name:b.c\nextra_javascript:\n  - js/mathjax.js",
            "docs/js/mathjax.js": SCRIPT,
        },
    ),
    "Jekyll": (
        "_posts/two.md",
        "",
        {"_config.yml": "title:\tBlog", "_includes/mathjax.html": f"<script>{SCRIPT}</script>"},
    ),
    "Sphinx": (
        "part/two.rst",
        "",
        {"conf.py": "exit(1)\nmathjax3_config = {'tex': {'macros': {'sq': ['(#1)^2', 1]}}}"},
    ),
    "Sphinx, by key": (
        "two.rst",
        "",
        {"conf.py": "mathjax3_config['tex']['macros']['sq'] = ('(#1)^2', 1)"},
    ),
    "Sphinx's preamble": ("two.rst", "", {"conf.py": f"latex_elements = dict(a=r'{DEFINITION}')"}),
    "header includes": ("two.md", f"---\nheader-includes:\n  - {DEFINITION}\n---\n", {}),
    "quoted header": ("two.md", '---\nheader-includes: "\\\\def\\\\sq#1{(#1)^2}"\n---\n', {}),
    "pasted into front matter": ("two.md", f"---\ntitle: a\n{DEFINITION}\n---\n", {}),
    "header's input": ("two.md", "---\nheader-includes: \\input{a}\n---\n", {"a.tex": DEFINITION}),
    "header file": ("two.qmd", "---\ninclude-in-header: a.tex\n---\n", {"a.tex": DEFINITION}),
    "front matter's math": ("two.md", "---\nmath:\n  '\\sq': '(#1)^2'\n---\n", {}),
    "script on the page": ("two.md", f"<script>{SCRIPT}</script>\n", {}),
}  # fmt: skip


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def chapter(name, right):
    display = ".. math:: {}" if name.endswith(".rst") else "\n$${}$$"
    return display.format(r"\sq{x+1} = " + right)


@pytest.mark.parametrize("book", BOOKS)
@pytest.mark.parametrize(("right", "verdict"), [("x^2+2x+1", "holds"), ("x^2+2x+3", "refuted")])
def test_a_chapter_has_the_macros_of_its_book(tmp_path, judged, book, right, verdict):
    name, top, files = BOOKS[book]
    write(tmp_path, {**files, name: top + chapter(name, right)})
    source = read(tmp_path / name)
    assert source.problems == ()
    assert judged(source) == [verdict]
    assert included(tmp_path / name, source.consulted) == ()


def test_the_cache_sees_settings_come_and_change(tmp_path):
    write(tmp_path, {"pyproject.toml": "", "two.md": "$$a$$"})
    for settings in ("title: a", "title: b"):
        consulted = read(tmp_path / "two.md").consulted
        assert all(map(is_unchanged, consulted))
        write(tmp_path, {"myst.yml": settings})
        assert not all(map(is_unchanged, consulted))


@pytest.mark.parametrize(
    "files",
    [
        {"myst.yml": "math:\n  '\\sq': '(#1)^2'"},
        {"book/_quarto.yml": "include-in-header: ../a.tex", "a.tex": DEFINITION},
        {"book/myst.yml": "math: [}"},
        {"book/myst.yml": "math: &a [*a]"},
        {"book/_quarto.yml": "metadata-files: _quarto.yml"},
        {"book/conf.py": "macros = ("},
    ],
)
def test_settings_that_are_broken_or_outside_the_project_define_nothing(tmp_path, judged, files):
    write(tmp_path, {**files, "book/pyproject.toml": "", "book/two.md": chapter("two.md", "1")})
    source = read(tmp_path / "book/two.md")
    assert (judged(source), source.problems) == (["open"], ())


def test_jekyll_shows_double_dollars_among_words_inline(tmp_path, judged):
    page = "Let $$x > 0$$.\n\n$$\\sqrt{x^2} = x$$"
    write(tmp_path, {"_config.yml": "markdown: kramdown", "two.md": page})
    assert judged(read(tmp_path / "two.md")) == ["holds"]


def test_sphinx_may_take_backticks_for_math(tmp_path, judged):
    page = "Let `x > 0`.\n\n.. math:: \\sqrt{x^2} = x"
    write(tmp_path, {"conf.py": "default_role = 'math'", "two.rst": page})
    assert judged(read(tmp_path / "two.rst")) == ["holds"]


def test_a_page_s_own_macro_wins(tmp_path, judged):
    page = DEFINITION + chapter("two.md", "x^2+2x+1")
    write(tmp_path, {"myst.yml": "math:\n  '\\sq': '#1'", "two.md": page})
    assert judged(read(tmp_path / "two.md")) == ["holds"]
