"""A name, note or path stays text in every output."""

import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from report.audits import saying

from gpverify.audit.results import Math
from gpverify.report import terminal, write
from gpverify.report.github import annotations
from gpverify.report.html.mathml import typeset

PLAIN = saying("plain")
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u202e]")
# Each sample with what must be left of it.
SAMPLES = {
    "<script>alert(1)</script>": "<script>alert(1)</script>",
    '"><img src=x onerror=y>': '"><img src=x onerror=y>',
    "]]><b>&amp;": "]]><b>&amp;",
    "::error::x": "error::x",
    "a\n::error::x\r\n# b": "a ::error::x # b",
    "a ##[error]x": "[error]x",
    "[bold red]x[/] :smile:": "[bold red]x[/] :smile:",
    "`` **x** ` | [y](z) $w$ @me": "`` **x** ` | [y](z) $w$ @me",
    "\x1b[2J\x9b1m\x00\u2028\u202e": r"\x1b[2J\x9b1m\x00\u2028\u202e",
    "{{ 7 * 7 }}\udc80": r"{{ 7 * 7 }}\udc80",
}
samples = pytest.mark.parametrize(("words", "kept"), SAMPLES.items(), ids=range(len(SAMPLES)))


class Page(HTMLParser):
    """The text of a page, and its elements and attribute names outside formulas."""

    def __init__(self, html):
        super().__init__()
        self.text, self.shape = "", set()
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        if not re.fullmatch("m(?!eta|a(in|rker)).*|wbr", tag):
            self.shape |= {tag, *((tag, name) for name, _ in attrs)}

    def handle_data(self, data):
        self.text += data


@samples
def test_terminal(words, kept, capsys):
    def printed(audit):
        terminal.print_audit(audit)
        terminal.print_audit(audit, verbose=True)
        terminal.print_step(audit.steps[0])
        terminal.print_section(audit.command, [audit.command])
        return capsys.readouterr().out

    out = printed(saying(words))
    assert kept in out
    assert not CONTROL.search(out)
    assert not re.search(r"^\s*::|##\[", out, re.M)
    assert out.count("\n") == printed(PLAIN).count("\n")


@samples
def test_annotations(words, kept):
    out = annotations(saying(words))
    *commands, _summary = out.splitlines()
    assert len(commands) == len(annotations(PLAIN).splitlines()) - 1
    for command in commands:
        found = re.fullmatch(r"::(\w+) file=[^:,]*(?:,\w+=\d+)+,title=[^:,]*::(.*)", command)
        assert kept in found[2]
    assert not CONTROL.search(out)
    assert "##[" not in out


@samples
def test_json(words, kept):
    out = write.render(saying(words), ".json")
    assert json.loads(out)["steps"][0]["name"] == words
    assert out.isascii()
    assert not re.search(r"^\s*::|##\[", out, re.M)


@samples
def test_junit(words, kept):
    root, plain = (
        ElementTree.fromstring(write.render(audit, ".xml").encode())
        for audit in (saying(words), PLAIN)
    )
    assert [element.tag for element in root.iter()] == [element.tag for element in plain.iter()]
    assert kept in root.find(".//error").text


@samples
def test_markdown(words, kept):
    markdown = MarkdownIt("commonmark").enable("table")
    page, plain = (Page(markdown.render(write.render(a, ".md"))) for a in (saying(words), PLAIN))
    assert page.shape == plain.shape
    assert kept in page.text


@samples
def test_html(words, kept):
    html = write.render(saying(words), ".html")
    page = Page(html.encode().decode())
    assert page.shape == Page(write.render(PLAIN, ".html")).shape
    assert kept in page.text
    assert not CONTROL.search(html)


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>x</script>}",
        r"\text{&#x3C;script&#x3E;}",
        r"\operatorname{<img src=x>}",
        r"\href{javascript:x}{y}",
        r"\style{position:fixed}{y}",
        r"\class{refuted}{y}",
        r"\color{red}{y} \hspace{9999em}",
        r"\def\a{\a\a}\a",
        r"\frac{",
        "{" * 1500 + "x" + "}" * 1500,
    ],
    ids=lambda latex: latex[:20],
)
def test_mathml_holds_only_mathematics(latex):
    root = ElementTree.fromstring(f"<p>{typeset(Math('as text', latex))}</p>".replace("<wbr>", ""))
    for element in list(root.iter())[1:]:
        assert element.tag.startswith("m") or element.text == "as text"
        assert element.attrib.keys() <= {"displaystyle", "stretchy"}
