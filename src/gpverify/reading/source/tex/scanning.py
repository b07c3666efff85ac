"""Finds the math, the directives and the prose of a LaTeX document, in order."""

import re

from gpverify.errors import GpverifyError
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Heading
from gpverify.reading.source.scanning import SHARED, Scanner


def scan_latex(text: Mapped, document: Document) -> None:
    _Latex(text, document).run()


class _Latex(Scanner):
    marks = re.compile(
        r"(?P<comment>%+(?P<remark>[^\n]*))"
        r"|(?P<verbatim>\\begin\{(?:[Vv]erbatim\*?|lstlisting|minted|comment|tikzpicture)\}"
        r"|\\iffalse\b|\\(?:verb\*?|lstinline)(?P<fence>[^A-Za-z\s\[])|\\(?:url|href)\{|^<<.*>>=)"
        r"|(?P<inclusion>\\(?:input|include|subfile|usepackage)\b[ \t]*\{?(?P<file>[\w./ -]+)\}?)"
        r"|(?P<heading>\\(?P<rank>title|chapter|(?:sub)*section)\*?\s*\{(?P<words>[^{}]*+)\}?)"
        r"|(?P<environment>\\(?:re)?newenvironment\b[^\n]*)"
        rf"|(?P<finish>\\end\{{document\}}|\\endinput\b)|{SHARED}",
        re.MULTILINE,
    )
    skipped_in_math = r"\\.|%[^\n]*"

    def comment(self, mark: re.Match[str]) -> int:
        self.directive(*mark.span("remark"))
        return mark.end()

    def verbatim(self, mark: re.Match[str]) -> int:
        closers = {r"\iffalse": r"\fi", "{": "}", "=": "\n@"}
        closer = closers.get(mark[0]) or closers.get(mark[0][-1]) or mark["fence"]
        end = self.find(closer or mark[0].replace(r"\begin", r"\end"), mark.end())
        if end is None:
            raise GpverifyError(f"this {mark[0]} is never closed")
        return end

    def heading(self, mark: re.Match[str]) -> int:
        rank = mark["rank"]
        level = {"title": 0, "chapter": 1}.get(rank, 2 + rank.count("sub"))
        self.add(Heading(mark["words"], level))
        return mark.end()

    def environment(self, mark: re.Match[str]) -> int:
        return mark.end()

    def finish(self, mark: re.Match[str]) -> int:
        return len(self.text)
