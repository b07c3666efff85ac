"""Expands macros as TeX does, and copies all other text. Commands that it obeys are given to it."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from gpverify.errors import GpverifyError, Location, Problem
from gpverify.reading.source.mapped import Mapped, Passage
from gpverify.reading.source.tex.environments import DISPLAY_OPENER
from gpverify.reading.source.tex.expansion.arguments import instance, take_arguments
from gpverify.reading.source.tex.expansion.groups import Groups
from gpverify.reading.source.tex.expansion.input import (
    COMMAND,
    COMMENT,
    Input,
    NotFollowed,
    glued,
)
from gpverify.reading.source.tex.expansion.internals import needs_internals
from gpverify.reading.source.tex.expansion.meanings import (
    Alias,
    Macro,
    Meaning,
    Meanings,
    command,
)
from gpverify.reading.source.tex.expansion.notes import MARK, Doubt, Note, Notes

MAX_DEPTH = 50
MAX_GROWTH = 100  # characters that one call may produce for each one written
_SHORTEST_CALL = 200  # a shorter call may grow as much as one of this length
_CALL_COST = 20  # work is counted in characters, and each call as this many more
_WORK_PER_CHARACTER = 20
_FREE_WORK = 2_000_000

_OBEYED = ("%", r"\if", r"\If", r"\@if")  # whether they are listed or not
_NOTHING = Mapped.of(Passage("", Location("", 0)))
_DISPLAY_OPENER = re.compile(rf"(?<!\\)(?:{DISPLAY_OPENER})")
# In words a % is a sign like others, but `% \def\k{2}` is in math and defines nothing.
_DISABLED_DEFINITION = (
    r"(?<![0-9])%(?=[% \t]{0,80}\\(?:(?:re)?new|[gex]?def|let|Declare|provide))[^\n]*"
)
_SCRIPT = re.compile(r"(?<!\\)[_^]")
_NAME_PART = re.compile(r"[^\\%{}\n\x01]+")
_SPACES = re.compile("")  # `Input.take` passes spaces before it matches

# A LaTeX file; one formula; or words with math in them, of a format that is not TeX.
Mode = Literal["document", "formula", "prose"]


class Call(NamedTuple):
    """A command that was met. `name` is its original name, if the author made an alias of it."""

    name: str
    source: Mapped
    depth: int


Obey = Callable[["Expander", Call], None]


class Command(NamedTuple):
    r"""What to do at a command. One that `expands` only rewrites the input, also in `\edef`."""

    obey: Obey
    expands: bool = False


def command_table(names: Mapping[Obey, str], expanding: Container[Obey] = ()) -> dict[str, Command]:
    """Commands by name, from the names that each function obeys, given without backslashes."""
    return {
        "\\" + name: Command(obey, obey in expanding)
        for obey, listed in names.items()
        for name in listed.split()
    }


@dataclass
class Memory:
    """All that lasts from one piece of a document to the next."""

    meanings: Meanings
    notes: Notes = field(default_factory=Notes)
    titles: dict[str, str] = field(default_factory=dict)  # `thm` is a `theorem`
    is_hidden: dict[str, bool] = field(default_factory=dict)  # by \excludecomment and the like
    work_left: int = _FREE_WORK


class Expander:
    """One run over a text and all that it includes."""

    def __init__(self, memory: Memory, commands: Mapping[str, Command], mode: Mode) -> None:
        self.memory, self.meanings, self.mode = memory, memory.meanings, mode
        self.commands = commands
        self.conditionals: list[str] = []  # for each open one, its name if it is undecided
        self.undecided: list[str] = []
        self.in_preamble = False
        self.in_package = False
        self.awaits_document = self.has_begun = False
        self.is_global = False  # the next definition is
        self.at_start: list[tuple[Mapped, bool]] = []  # for \begin{document}; is it a package's?
        self.made_by_csname: set[str] = set()
        self.active = ""  # characters that the author has made into commands
        self.editing = 0  # how many \edef and the like are being expanded
        self.marks = self.marks_with("")
        self.input = Input(_NOTHING, comments=False)
        self._file = self.input  # what the author wrote, and not an argument expanded apart
        self._output: list[Mapped] = []
        self._groups = Groups(self.meanings)
        self._call_start = self._produced = 0  # of the last call that the author wrote
        self._nesting = 0  # of expansions that wait for another
        self._endless: set[str] = set()
        self._is_foreign = False  # that call has led to macros of a package or of LaTeX's own
        self._is_internal: dict[Meaning, bool] = {}

    def marks_with(self, signs: str) -> re.Pattern[str]:
        """The pattern of all that is not simply copied, with these characters too."""
        comment = _DISABLED_DEFINITION if self.mode == "prose" else COMMENT
        groups = [r"[{}]|\$\$?|\n(?=[ \t]*\n)"] * (self.mode == "document")
        return re.compile("|".join([COMMAND, comment, *groups, *map(re.escape, signs)]), re.S)

    @property
    def in_math(self) -> bool:
        return self.mode != "document" or self.meanings.innermost.is_math

    @property
    def uncertainty(self) -> str:
        """Why TeX may never come to this point. Braces in a preamble are mostly arguments."""
        if self.undecided:
            return f"under {self.undecided[-1]}"
        return "in an argument" if self.in_preamble and self.meanings.is_within("{") else ""

    def run(self, source: Mapped) -> Mapped:
        """The expansion of a file or formula."""
        self.memory.work_left += _WORK_PER_CHARACTER * len(source)
        outer = self._file, self._call_start, self._produced
        self._file = Input(source, self.mode != "prose")
        try:
            return self._result(self._file, source)
        finally:
            self._file, self._call_start, self._produced = outer

    def expanded(self, source: Mapped, call: Call) -> Mapped:
        r"""The text with its macros expanded and nothing else obeyed, as in `\edef`."""
        if "\\" not in source.text and "%" not in source.text:
            return source
        self.editing += 1
        try:
            with self._nested():
                return self._result(Input(source, self.input.comments, call.depth + 1), source)
        finally:
            self.editing -= 1

    def _result(self, text: Input, source: Mapped) -> Mapped:
        outer = self.input, self._output
        self.input, self._output = text, [source[:0]]
        try:
            self._read()
            return glued(self._output)
        finally:
            self.input, self._output = outer

    def _read(self) -> None:
        while frame := self.input.top():
            table, commands = self.meanings.table, self.commands
            if self.memory.work_left < 0:
                rest = self.input.advance(frame, len(frame.source))[:0]
                message = "the macros grow too much, so nothing after this point is read"
                self.note(rest, Problem(rest.locate(0), message))
                return
            for mark in self.marks.finditer(frame.source.text, frame.position):
                name = mark[0]
                if name in table or name in commands or name.startswith(_OBEYED):
                    self.emit(self.input.advance(frame, mark.start()))
                    self.obey(Call(name, self.input.advance(frame, mark.end()), frame.depth))
                    break
                if self._track(name) and self.active:
                    self.emit(self.input.advance(frame, mark.end()))
                    self.note_active(frame.source[mark.start() : mark.end()])
            else:
                self.emit(self.input.advance(frame, len(frame.source)))

    def _track(self, token: str) -> bool:
        return self.mode == "document" and not self.editing and self._groups.track(token)

    def obey(self, call: Call) -> None:
        """Act on a command. One that fails stays in the text, and so do its arguments."""
        saved, scanned = self.input.save(), self.input.scanned
        if call.depth == 0:
            self._call_start, self._produced = self._file.position, 0
            self._endless.clear()
            self._is_foreign = False
        try:
            self._dispatch(call)
        except GpverifyError as error:
            self.input.restore(saved)
            self.emit(call.source)
            self.fail(call, f"{call.source.text} {error.message}", isinstance(error, NotFollowed))
        self.memory.work_left -= self.input.scanned - scanned

    def _dispatch(self, call: Call) -> None:
        self.memory.work_left -= _CALL_COST
        meaning = self.usable(call.name)
        if isinstance(meaning, Macro):
            self._expand(meaning, call)
            return
        name = meaning.name if meaning else call.name
        if meaning and meaning.doubt:
            self.doubt(call, f"{call.name} {meaning.doubt}")
            name = r"\if@unknown" if name in (r"\iftrue", r"\iffalse") else name
        builtin = self.command_for(name)
        if builtin and (builtin.expands or not self.editing):
            builtin.obey(self, call._replace(name=name))
        elif meaning and not self.editing:
            self.emit(call.source.replaced_by(name))
            self._track(name)
        else:
            self.emit(call.source)
            self._track(name)

    def usable(self, name: str) -> Meaning | None:
        r"""The meaning, unless a package made it of LaTeX's internals, as it does `\maketitle`.

        That is left alone, as if the package were not in the project. But a command in math that
        gains a script, as `\log_2` does, has changed more than its looks.
        """
        meaning = self.meanings.table.get(name)
        if meaning is None or not meaning.from_package or self.in_package:
            return meaning
        if self.in_math and isinstance(meaning, Macro) and _SCRIPT.search(meaning.body):
            return meaning
        if meaning not in self._is_internal:
            table = self.meanings.table
            self._is_internal[meaning] = needs_internals(meaning, table, self.commands)
        return None if self._is_internal[meaning] else meaning

    def command_for(self, name: str) -> Command | None:
        r"""Comments are listed as `%`, and conditionals that are not listed as `\if@unknown`."""
        if name[0] == "%":
            return self.commands["%"]
        if name not in self.commands and name.startswith(_OBEYED) and name != r"\iff":
            return self.commands[r"\if@unknown"]
        return self.commands.get(name)

    def is_expandable(self, name: str) -> bool:
        meaning = self.usable(name)
        if isinstance(meaning, Macro):
            return name not in self._endless
        builtin = self.command_for(meaning.name if meaning else name) if name else None
        return bool(builtin and builtin.expands)

    def expand_next(self, call: Call) -> None:
        """Expand the next token once."""
        token = self.input.token()
        with self._nested():
            self._dispatch(Call(token.text, token, call.depth + 1))

    @contextmanager
    def _nested(self) -> Iterator[None]:
        if self._nesting > MAX_DEPTH:
            raise GpverifyError(f"is nested over {MAX_DEPTH} deep")
        self._nesting += 1
        try:
            yield
        finally:
            self._nesting -= 1

    def built_name(self, call: Call) -> str:
        r"""The command that the text up to `\endcsname` names."""
        name = ""
        while not self.input.accept(r"\endcsname"):
            if self.is_expandable(self.input.peek()):
                self.expand_next(call)
            elif letters := self.input.take(_NAME_PART):
                name += letters.text
            else:
                raise NotFollowed(r"lacks its \endcsname")
        return command(name)

    def _expand(self, macro: Macro, call: Call) -> None:
        self._is_foreign |= macro.from_package or "@" in macro.body
        if call.depth > MAX_DEPTH or call.name in self._endless:
            self._endless.add(call.name)
            raise GpverifyError("expands without end: is it defined by itself?")
        arguments = take_arguments(self.input, macro.parameters, call.source)
        if self.editing and not macro.parameters:
            self.input.take(_SPACES)
        place = self.input.since(call.source) if macro.parameters else call.source
        if macro.doubt:
            mark = self.memory.notes.mark(Doubt(f"{call.name} {macro.doubt}"))
            macro = Macro(mark + _DISPLAY_OPENER.sub(rf"\g<0>{mark}", macro.body) + mark)
        body = instance(macro, arguments, place)
        self._produced += len(body) + _CALL_COST
        self.memory.work_left -= len(body)
        written = self._file.position - self._call_start
        if self._produced > MAX_GROWTH * (written + _SHORTEST_CALL):
            raise GpverifyError("expands without end: is it defined by itself?")
        self.push(body, call)

    def define(self, name: str, meaning: Meaning, is_global: bool = False) -> None:
        why = self.uncertainty
        lasts = is_global or self.is_global or self.mode != "document" or why == "in an argument"
        doubt = why and f"is defined again {why}, and TeX may or may not obey that"
        if self.in_package:
            meaning = replace(meaning, from_package=True)
        self.meanings.define(name, meaning, lasts, doubt)
        self.is_global = False

    def meaning(self, token: str) -> Meaning:
        return self.meanings.table.get(token, Alias(token))

    def push(self, text: Mapped | str, call: Call) -> None:
        """Have this text read next, in place of the call."""
        source = self.input.since(call.source).replaced_by(text) if isinstance(text, str) else text
        self.input.push(source)

    def write(self, text: str, call: Call) -> None:
        """Put out this text, unread, in place of the call."""
        self.emit(self.input.since(call.source).replaced_by(text))

    def emit(self, text: Mapped) -> None:
        if text.text:
            self._output.append(text)

    def note(self, place: Mapped, note: Note) -> None:
        self.emit(place.replaced_by(self.memory.notes.mark(note)))

    def note_active(self, place: Mapped) -> None:
        signs = "".join(sign for sign in self.active if "active " + sign in self.meanings.table)
        if signs:
            self.note(place, Doubt(f"the document makes a command of {signs}", signs))

    def doubt(self, call: Call, reason: str) -> None:
        self.note(call.source, Doubt(reason))

    def fail(self, call: Call, message: str, is_excused: bool = False) -> None:
        """An input error, unless the fault may be ours: it is then a doubt."""
        message = MARK.sub("", message)
        if is_excused or self.uncertainty or self.in_package or self._is_foreign:
            self.doubt(call, message)
        else:
            self.note(call.source, Problem(call.source.locate(0), message))

    @contextmanager
    def reading_package(self) -> Iterator[None]:
        """Nothing that a package leaves open, and none of its faults, reaches the document."""
        outer = self.in_package, self.in_preamble, self.conditionals[:], self.undecided[:]
        self.in_package = self.in_preamble = True
        groups = self.meanings.depth
        try:
            yield
        finally:
            self.in_package, self.in_preamble, self.conditionals, self.undecided = outer
            self.meanings.keep_from(groups)
