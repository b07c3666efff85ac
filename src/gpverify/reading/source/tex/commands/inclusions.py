r"""The commands that read other files: `\input`, `\import`, local packages and classes."""

import re
from collections.abc import Iterator
from pathlib import Path

from gpverify.errors import GpverifyError, Location, Problem
from gpverify.reading.source.document import Document
from gpverify.reading.source.mapped import Mapped
from gpverify.reading.source.pieces import Directive
from gpverify.reading.source.tex.commands.conditionals import choice
from gpverify.reading.source.tex.commands.packages import KNOWN, load_known, package_names
from gpverify.reading.source.tex.commands.verbatim import without_chunks
from gpverify.reading.source.tex.environments import displays_in
from gpverify.reading.source.tex.expansion.expander import Call, Expander, command_table
from gpverify.reading.source.tex.expansion.input import NotFollowed
from gpverify.reading.source.tex.expansion.notes import MARK

# Files that come with TeX, that a run of it writes, or that hold a picture.
_NOT_THE_AUTHORS = re.compile(
    r"(?:glyphtounicode|xy|xypic|xyv2|epsf|epsfig|psfig|amssym|amstex|pdfcolor|colordvi|binhex|random"
    r"|(?:pre|post)?pictex|pstricks|pst-[\w-]+|eplain|miniltx|insbox|ulem|tikz|pgf|supp-pdf|listofitems"
    r"|xstring|cyracc|rotate|diagxy)(?:\.tex)?"
    r"|.*\.(?:sty|def|cfg|clo|fd|ldf|mkii|code\.tex|aux|bbl|toc|ind|nls|pgf|tikz|(?:pdf|e?ps|pstex)_t(?:ex)?)"
)
_KEPT = (Directive, Problem)
_BARE_NAME = re.compile(r"(?:\\(?!relax)[A-Za-z@]+[ \t]*|[^\s\\{}%$])+")
_BEGIN_DOCUMENT = re.compile(r"\\begin\s*\{document\}")
_REST_OF_LINE = re.compile("$", re.MULTILINE)


class Reached(Exception):
    """The file that was looked for is about to be included."""


class Inclusions:
    """Follows the files that one LaTeX file names. It stops at the file `wanted`, if given."""

    def __init__(self, document: Document, wanted: Path | None = None) -> None:
        self._document, self._wanted = document, wanted
        self._imported: list[Path] = []  # the folders of the open \import commands
        self._packages: set[Path] = set()
        self.commands = command_table(
            {
                self._input: "input include @input subfile subfileinclude SweaveInput",
                self._import: "import subimport inputfrom subinputfrom includefrom subincludefrom",
                self._input_if_exists: "InputIfFileExists",
                self._package: "usepackage RequirePackage RequirePackageWithOptions",
                self._class: "documentclass LoadClass LoadClassWithOptions",
                self._endinput: "endinput",
            }
        )
        self.commands[r"\IfFileExists"] = choice(self._exists)

    def _folders(self, call: Call) -> Iterator[Path]:
        yield from reversed(self._imported)
        yield self._document.main.parent
        yield Path(call.source.locate(0).path).parent

    def _find(self, name: str, call: Call, suffixes: tuple[str, ...] = (".tex", "")) -> Path | None:
        candidates = (folder / (name + end) for folder in self._folders(call) for end in suffixes)
        return next(filter(self._document.files.is_file, candidates), None)

    def _name(self, tex: Expander, call: Call) -> str:
        written = tex.input.argument() if tex.input.peek() == "{" else tex.input.take(_BARE_NAME)
        if written is None:
            raise NotFollowed("lacks the name of a file")
        name = tex.expanded(written, call).text.replace(r"\jobname", self._document.main.stem)
        return MARK.sub("", name).strip().replace('"', "")

    def _input(self, tex: Expander, call: Call) -> None:
        tex.input.accept("*")
        self._include(tex, call, self._name(tex, call))

    def _import(self, tex: Expander, call: Call) -> None:
        tex.input.accept("*")
        folder, name = self._name(tex, call), self._name(tex, call)
        self._include(tex, call, str(Path(folder, name)), moves_to=len(Path(name).parts))

    def _input_if_exists(self, tex: Expander, call: Call) -> None:
        name, found, absent = self._name(tex, call), tex.input.argument(), tex.input.argument()
        exists = self._find(name, call) is not None
        if exists:
            tex.push(rf"\input{{{name}}}", call)
        tex.push(found if exists else absent, call)

    def _exists(self, tex: Expander, call: Call) -> bool | None:
        """A file that is not in the project may still come with TeX."""
        name = self._name(tex, call)
        return bool(self._find(name, call)) or (None if _NOT_THE_AUTHORS.fullmatch(name) else False)

    def _include(self, tex: Expander, call: Call, name: str, moves_to: int = 0) -> None:
        r"""`moves_to` counts the folders up from the file to the one that `\import` names."""
        path = self._find(name, call, (".tex", "", ".Rnw"))
        if path is None and name.endswith(".tex"):  # knitr makes it from its source
            path = self._find(name.removesuffix(".tex"), call, (".Rnw",))
        if path is None:
            if not (_NOT_THE_AUTHORS.fullmatch(name) or tex.in_package or _is_optional(tex)):
                problem = Problem(call.source.locate(0), f"cannot find the included file {name}")
                tex.note(call.source, problem)
            return
        moves_to = moves_to or call.name.startswith(r"\subfile")
        outer = self._imported
        self._imported = [*outer, path.parents[moves_to - 1]] if moves_to else outer
        tex.emit(self._read(tex, call, path, name))
        self._imported = outer

    def _read(self, tex: Expander, call: Call, path: Path, name: str) -> Mapped:
        if path.resolve() == self._wanted:
            raise Reached
        location = call.source.locate(0)
        try:
            self._document.admit(path, name)
            location = Location(str(path), 0)
            with self._document.opened(path) as passages:
                return Mapped.join(tex.run(without_chunks(Mapped.of(p))) for p in passages)
        except GpverifyError as error:
            return call.source.replaced_by(tex.memory.notes.mark(Problem(location, error.message)))

    def _package(self, tex: Expander, call: Call, suffix: str = ".sty") -> None:
        for name in package_names(tex, call):
            path = None if name in KNOWN else self._find(name, call, (suffix,))
            if path is None:
                load_known(tex, call, name)
            elif path.resolve() not in self._packages:
                self._packages.add(path.resolve())
                with tex.reading_package():
                    text = self._read(tex, call, path, name + suffix)
                for mark in MARK.finditer(text.text):  # it has no prose
                    if isinstance(tex.memory.notes.within(mark[0])[0], _KEPT):
                        tex.emit(text[mark.start() : mark.end()])
                for display in displays_in(text):
                    tex.emit(display)

    def _class(self, tex: Expander, call: Call) -> None:
        if call.name == r"\documentclass":
            if tex.has_begun:  # an included file that can also be typeset alone
                if tex.input.raw(_BEGIN_DOCUMENT) is None:
                    raise NotFollowed(r"is not followed by \begin{document}")
                return
            tex.in_preamble = tex.awaits_document = True
        self._package(tex, call, ".cls")

    def _endinput(self, tex: Expander, call: Call) -> None:
        r"""The file ends after this line, unless TeX may never come here."""
        if not tex.uncertainty:
            line = tex.input.raw(_REST_OF_LINE)
            tex.input.finish()
            tex.push(line or "", call)


def _is_optional(tex: Expander) -> bool:
    return tex.in_preamble and bool(tex.undecided)
