"""The text that is still to be read: a file, with the bodies of macros stacked on top of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_letters

from gpverify.errors import GpverifyError
from gpverify.reading.source.mapped import Mapped

# `@` always counts as a letter: outside \makeatletter, no author writes it after a command.
COMMAND = r"\\[A-Za-z@]+|\\."
# A comment takes its line end with it, but not the end of a paragraph.
COMMENT = r"%[^\n]*(?:\n[ \t]*+(?!\n))?"
_TOKEN = re.compile(rf"{COMMAND}|\x01\d+\x02|.", re.DOTALL)
_BLANK = {True: re.compile(r"(?:\s|%[^\n]*)*+"), False: re.compile(r"\s*")}
_COMMENTS = re.compile(rf"(\\.)|{COMMENT}", re.DOTALL)


class NotFollowed(GpverifyError):
    """TeX that may well be right, but whose result is unknown. It matters only in math."""


@dataclass(slots=True)
class Frame:
    source: Mapped
    depth: int  # how many macros it is nested in
    position: int = 0


class Input:
    """Reads tokens and arguments. Unless `comments` is set, `%` is a character like others."""

    def __init__(self, source: Mapped, comments: bool, depth: int = 0) -> None:
        self.comments = comments
        self.scanned = 0  # characters passed in search of the ends of arguments
        self._first = self._last = Frame(source, depth)
        self._frames = [self._first]

    @property
    def position(self) -> int:
        """How much of the text that it began with has been read."""
        return self._first.position

    def top(self) -> Frame | None:
        """The frame that holds the next character."""
        frames = self._frames
        while frames and frames[-1].position >= len(frames[-1].source.text):
            frames.pop()
        return frames[-1] if frames else None

    def push(self, source: Mapped) -> None:
        """A macro that ends by calling another is over, so a loop does not nest."""
        self._frames.append(Frame(source, (self.top() or self._first).depth + 1))

    def advance(self, frame: Frame, end: int) -> Mapped:
        taken = frame.source[frame.position : end]
        frame.position, self._last = end, frame
        return taken

    def since(self, first: Mapped) -> Mapped:
        """Text whose range reaches from `first` to the last character that was taken."""
        end = self._last.position
        return Mapped.join([first, self._last.source[max(end - 1, 0) : end]])

    def save(self) -> list[tuple[Frame, int]]:
        return [(frame, frame.position) for frame in self._frames]

    def restore(self, saved: list[tuple[Frame, int]]) -> None:
        self._frames = [frame for frame, _ in saved]
        for frame, position in saved:
            frame.position = position

    def finish(self) -> None:
        self._frames = []

    def _ahead(self) -> tuple[Frame, int] | None:
        """Where the next token stands that is neither a space nor a comment."""
        for frame in reversed(self._frames):
            blank = _BLANK[self.comments].match(frame.source.text, frame.position)
            if blank and blank.end() < len(frame.source.text):
                return frame, blank.end()
        return None

    def peek(self) -> str:
        ahead = self._ahead()
        token = ahead and _TOKEN.match(ahead[0].source.text, ahead[1])
        return token[0] if token else ""

    def take(self, pattern: re.Pattern[str]) -> Mapped | None:
        """The text that the pattern matches after any spaces. If it does not, these are left."""
        if (ahead := self._ahead()) is None:
            return None
        frame, start = ahead
        if (match := pattern.match(frame.source.text, start)) is None:
            return None
        while self._frames[-1] is not frame:
            self._frames.pop()
        frame.position = start
        return self.advance(frame, match.end())

    def accept(self, token: str) -> bool:
        """Take this token if it comes next."""
        return self.peek() == token and self.take(_TOKEN) is not None

    def token(self) -> Mapped:
        if (token := self.take(_TOKEN)) is None:
            raise NotFollowed("lacks an argument")
        return token

    def argument(self) -> Mapped:
        """The inside of a group in braces, or else one token."""
        token = self.token()
        if token.text == "}":
            raise NotFollowed("lacks an argument")
        return self.until("}") if token.text == "{" else token

    def word(self) -> str:
        """An argument that is a name or a list of names."""
        return without_comments(self.argument()).text.strip()

    def optional(self, opener: str = "[", closer: str = "]", nests: bool = False) -> Mapped | None:
        return self.until(closer, opener if nests else "") if self.accept(opener) else None

    def until(self, closer: str, opener: str = "") -> Mapped:
        """The text up to a closer that stands outside braces. Each `opener` needs one more."""
        marks = _marks(closer, opener, self.comments)
        parts: list[Mapped] = []
        braces = nesting = 0
        while frame := self.top():
            start, text = frame.position, frame.source.text
            for mark in marks.finditer(text, start):
                if mark.lastgroup == "closer" and not (braces or nesting):
                    self.scanned += mark.end() - start
                    parts.append(self.advance(frame, mark.start()))
                    frame.position = mark.end()
                    return glued(parts)
                braces += (mark[0] == "{") - (mark[0] == "}")
                if braces < 0:
                    self.scanned += mark.end() - start
                    raise NotFollowed(f"lacks its {closer}")
                if opener and not braces:
                    nesting += (mark[0] == opener) - (mark[0] == closer)
            self.scanned += len(text) - start
            parts.append(self.advance(frame, len(text)))
        if closer == "}":
            raise GpverifyError("has an argument that is never closed: add the missing }")
        raise NotFollowed(f"lacks its {closer}")

    def raw(self, closer: re.Pattern[str]) -> Mapped | None:
        """The text before a match of the pattern, whatever its braces and comments."""
        parts: list[Mapped] = []
        while frame := self.top():
            found = closer.search(frame.source.text, frame.position)
            parts.append(self.advance(frame, found.start() if found else len(frame.source.text)))
            self.scanned += len(parts[-1])
            if found:
                frame.position = found.end()
                return Mapped.join(parts)
        return None


@lru_cache(maxsize=256)
def literal(text: str) -> re.Pattern[str]:
    """The pattern for the tokens that delimit a macro's argument."""
    spaced = re.sub(r"(\\[A-Za-z@]+)\s+", r"\1", text)
    special = {r"\par": r"(?:\\par\b|\n[ \t]*\n)", " ": r"\s+", "\n": r"\s+"}
    return re.compile(
        "".join(
            special.get(token, re.escape(token) + r"(?![A-Za-z@])\s*" * _ends_in_command(token))
            for token in _TOKEN.findall(spaced)
        )
    )


@lru_cache(maxsize=256)
def _marks(closer: str, opener: str, comments: bool) -> re.Pattern[str]:
    others = [COMMAND, "[{}]", *[r"%[^\n]*"] * comments, *[re.escape(opener)] * bool(opener)]
    return re.compile("|".join([f"(?P<closer>{literal(closer).pattern})", *others]), re.DOTALL)


def _ends_in_command(text: str) -> bool:
    stem = text.rstrip(ascii_letters + "@")
    return len(stem) < len(text) and (len(stem) - len(stem.rstrip("\\"))) % 2 == 1


def glued(parts: Iterable[Mapped]) -> Mapped:
    """The parts joined, with a space wherever two tokens would become one: `\\pi` `x`, `$` `$`."""
    spaced: list[Mapped] = []
    before = ""
    for part in parts:
        first = part.text[:1]
        if (first.isalpha() and _ends_in_command(before)) or first == before[-1:] == "$":
            spaced.append(part[:0].replaced_by(" "))
        spaced.append(part)
        before = part.text or before
    return spaced[0] if len(spaced) == 1 else Mapped.join(spaced)


def without_comments(tex: Mapped) -> Mapped:
    if "%" not in tex.text:
        return tex
    ends = [at for match in _COMMENTS.finditer(tex.text) if not match[1] for at in match.span()]
    kept = zip([0, *ends[1::2]], [*ends[::2], len(tex)], strict=True)
    return glued(tex[start:end] for start, end in kept)
