"""The words of a LaTeX document as Markdown. Its macros are expanded, and its math is taken out."""

import re
import unicodedata

_ARGUMENT = r"\{(?:[^{}\ue000]|\{[^{}\ue000]*+\})*+\}"
_OPTION = r"(?:\[[^][\ue000]{0,300}\])?"
_UNSEEN = re.compile(
    r"\\(?:label|index|[hv]space|usepackage|documentclass|bibliography(?:style)?|pagestyle|color"
    r"|thispagestyle|textcolor|href|setlength|addtocounter|setcounter|usetheme|cline|markboth"
    rf"|setstretch|graphicspath|hypersetup|phantom|rule)\b\*?{_OPTION}{_ARGUMENT}"
    r"(?:\{(?:\\\w+|[-\d.]+ ?[a-z]{0,2})\})?"
    r"|\\[hv]skip ?[-\d.]+ ?[a-z]{2}"
)
_PICTURE = re.compile(
    rf"\\includegraphics\*?{_OPTION}{_ARGUMENT}|\\begin\{{(tikzpicture|picture)\}}.*?\\end\{{\1\}}",
    re.DOTALL,
)
_ACCENTS = {"'": "\u0301", "`": "\u0300", '"': "\u0308", "^": "\u0302", "~": "\u0303"}
_ACCENT = re.compile(r"""\\(['`"^~])(?:\{([A-Za-z])\}|([A-Za-z]))""")
_TOKEN = re.compile(
    rf"\\(?P<edge>begin|end)\{{(?P<environment>[A-Za-z]+)\*?\}}{_OPTION}"
    rf"(?:(?<=tabular\}}){_ARGUMENT}|\{{[\d.]*\\\w+\}})?"
    rf"|\\(?:(?:eq|auto|page|[cC])?ref|cite[a-z]*)\*?{_OPTION}\{{(?P<reference>[^{{}}]*)\}}"
    r"|\\(?P<command>[A-Za-z]+)\*?(?:<[\d,+-]+>)?(?P<opens>\s*\{)?"
    r"|(?P<row>\\\\)(?:\[[^][]{0,20}\])?|\\(?P<escaped>.)|(?P<other>---?|``|''|[{}~&]|[!-/:-@[-`|])",
    re.DOTALL,
)
_AROUND = {
    **dict.fromkeys(("emph", "textit", "textsl"), ("*", "*")),
    **dict.fromkeys(("textbf", "alert"), ("**", "**")),
    "paragraph": ("\n\n**", "** "),
    "frametitle": ("\n\n### ", "\n\n"),
    "section": ("\n\n## ", "\n\n"),
    "subsection": ("\n\n### ", "\n\n"),
    "subsubsection": ("\n\n#### ", "\n\n"),
    "caption": ("\n\n", "\n\n"),
    "footnote": (" (", ")"),
}
_WORDS = {"item": "\n\n• ", "par": "\n\n", "dots": "…", "ldots": "…", "LaTeX": "LaTeX", "quad": " "}
_SIGNS = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " ", "&": " · ", "'": "’"}
_NAMED = re.compile(
    "theorem|lemma|proposition|corollary|proof|definition|example|exercise|solution|remark|abstract"
)


def as_markdown(latex: str) -> str:
    body = latex.partition(r"\begin{document}")[2] or latex
    body = _UNSEEN.sub("", _PICTURE.sub(r"\\emph{[picture]}", body))
    body = _ACCENT.sub(
        lambda m: unicodedata.normalize("NFC", (m[2] or m[3]) + _ACCENTS[m[1]]), body
    )
    closers: list[str] = []

    def converted(token: re.Match[str]) -> str:
        if token["opens"] or token[0] == "{":
            opener, closer = _AROUND.get(token["command"], (_WORDS.get(token["command"], ""), ""))
            closers.append(closer)
            return opener
        if token[0] == "}":
            return closers.pop() if closers else ""
        if name := token["environment"]:
            is_named = token["edge"] == "begin" and _NAMED.fullmatch(name)
            return f"\n\n**{name.title()}.** " if is_named else "\n\n"
        if token["command"]:
            return _WORDS.get(token["command"], "")
        if token["reference"] is not None:
            return _escaped(f"[{token['reference']}]")
        if token["escaped"]:
            return " " if token["escaped"] in ",;:! \n" else _escaped(token["escaped"].strip("-/@"))
        return "\n\n" if token["row"] else _SIGNS.get(token[0]) or _escaped(token[0])

    return re.sub(r"(?m)^[ \t]+", "", _TOKEN.sub(converted, body))


def _escaped(text: str) -> str:
    return re.sub(r"[!-/:-@[-`{-~]", r"\\\g<0>", text)
