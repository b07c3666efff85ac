"""Math that a page hands to a web service or a plug-in, in HTML or in a template's tags."""

import re
from urllib.parse import unquote

from gpverify.reading.source.blocks import NamedBlock, read_math
from gpverify.reading.source.book.scripts import script_definitions
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Unreadable
from gpverify.reading.source.running_text import read_inline

# Elements whose content is not Markdown: HTML's, Liquid's, Hugo's and LaTeX's.
ELEMENT = (
    r"<(?P<html>code|pre|script|style|math|textarea)(?:\s[^<>]*)?>"
    r"|\{%-? *(?P<liquid>highlight|codeblock|comment|katex|math|latex)\b[^{}]*%\}"
    r"|\{\{< *(?P<hugo>highlight|katex)\b[^{}]*>\}\}"
    r"|\\begin\{(?P<latex>[vV]erbatim|lstlisting|minted|comment|tikzpicture)\}"
)
# A picture of a formula, whose address holds its LaTeX.
PICTURE = (
    r"""(?:!\[[^][\n]*\]\(|<img\s[^<>]{0,200}?src=["'])https?://"""
    r"(?:latex\.codecogs\.com/[\w.]+\?|render\.githubusercontent\.com/render/math\?math=)"
    r"""(?P<query>(?:[^"'()\n]|\((?:[^()\n]|\([^()\n]*\))*+\))++)(?:\)|["'][^<>]*>)"""
)


def element_closer(opener: re.Match[str]) -> str:
    """The pattern of the tag that ends what a match of `ELEMENT` starts."""
    if opener["html"]:
        return f"</{opener['html']}>"
    if opener["latex"]:
        return rf"\\end\{{{opener['latex']}\}}"
    if opener["liquid"]:
        return rf"\{{%-? *end{opener['liquid']} *-?%\}}"
    return rf"\{{\{{< */ *{opener['hugo']} *>\}}\}}"


def read_element(opener: re.Match[str], content: Mapped, document: Document) -> None:
    tag = opener[0]
    if opener["html"] == "math":
        if "block" in tag:
            reason = "this display is written in MathML, which is not read: write it in LaTeX"
            document.pieces.append(Unreadable(content.locate(0), reason))
    elif "math/tex" in tag or (opener["liquid"] or opener["hugo"]) in ("katex", "math", "latex"):
        tex = content.sub(re.compile(r"%? *<!\[CDATA\[|%? *\]\]>"))
        if "display" in tag or opener["liquid"] in ("math", "latex") or "$$" in tex.text:
            read_math(NamedBlock("math", tex[:0], {}, tex), document)
        else:
            read_inline(tex, document)
    elif opener["html"] == "script":
        for definition in script_definitions(content.text):
            document.define(content.replaced_by(definition))


def read_picture(query: Mapped, alone: bool, document: Document) -> None:
    """Add the formula of a match of `PICTURE`, as a display if it is `alone` on its line."""
    tex = unquote(query.text).replace("&space;", " ").replace("&plus;", "+")
    tex = re.sub(r"\\(?:dpi|bg|fn)(?:\{\w*\}|_\w+)|\\inline\b|&mode=\w+", "", tex)
    if alone:
        read_math(NamedBlock("math", query[:0], {}, query.replaced_by(tex)), document)
    else:
        read_inline(query.replaced_by(tex), document)
