"""An author's own LaTeX commands: reading their definitions, and expanding them in place."""

import re
from dataclasses import dataclass

from gpverify.errors import GpverifyError
from gpverify.reading.source.mapped import Mapped

MAX_DEPTH = 50
MAX_GROWTH = 100  # tokens that expansion may produce for each one written
MAX_DEFINITION = 5000  # characters

DEFINITION = re.compile(
    r"\\(?P<definer>(?:new|renew|provide)command|DeclareMathOperator|DeclarePairedDelimiter"
    r"|[gex]?def|let)(?![A-Za-z])\*?\s*\{?\s*(?P<defined>\\[A-Za-z@]+|\\.)\s*\}?"
)
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|#\d|.", re.DOTALL)
_COMMENT = re.compile(r"(\\.)|%[^\n]*", re.DOTALL)

# Text, what the author wrote in its place, and how many macros it came through.
_Token = tuple[str, Mapped, int]


@dataclass(frozen=True)
class Macro:
    body: str
    arity: int = 0
    default: str | None = None  # of the optional first argument


def without_comments(tex: Mapped) -> Mapped:
    ends = [at for match in _COMMENT.finditer(tex.text) if not match[1] for at in match.span()]
    kept = zip([0, *ends[1::2]], [*ends[::2], len(tex)], strict=True)
    return Mapped.join(tex[start:end] for start, end in kept) if ends else tex


class Macros:
    """The commands that a document has defined so far."""

    def __init__(self) -> None:
        self.table: dict[str, Macro] = {}

    def body(self, name: str) -> str:
        return self.table[name].body if name in self.table else ""

    def standing_for(self, body: str) -> list[str]:
        return [name for name, macro in self.table.items() if macro.body == body]

    def define(self, source: Mapped, start: int) -> int:
        """Record the definition at this offset, and return where it ends."""
        head = DEFINITION.match(source.text, start)
        assert head is not None
        text, name, definer = head.string, head["defined"], head["definer"]
        if definer == "DeclareMathOperator":
            word, end = _group(text, head.end())
            macro = Macro(rf"\operatorname{{{word}}}")
        elif definer == "DeclarePairedDelimiter":
            left, end = _group(text, head.end())
            right, end = _group(text, end)
            macro = Macro(rf"\left{left} #2 \right{right} ", 2, "")
        else:
            signature = _SIGNATURE.match(text, head.end())
            assert signature is not None
            body, end = _group(text, signature.end())
            arity = int(signature["count"] or signature["numbered"].count("#"))
            macro = Macro(body, arity, signature["default"])
            if definer == "let":
                # The alias keeps today's meaning, even if the original is then redefined by it.
                macro = self.table.get(body, Macro(_FROZEN + body))
        if definer != "providecommand" or name not in self.table:
            self.table[name] = macro
        return end

    def expand(self, tex: Mapped, prose: bool = False) -> Mapped:
        """The text without definitions or macros. In `prose`, a % starts no comment."""
        tex = tex if prose else without_comments(tex)
        parts, position = [], 0
        while head := DEFINITION.search(tex.text, position):
            parts.append(self._without_macros(tex[position : head.start()]))
            position = self.define(tex, head.start())
        return Mapped.join([*parts, self._without_macros(tex[position:])])

    def _without_macros(self, tex: Mapped) -> Mapped:
        if not self.table or self.table.keys().isdisjoint(_TOKEN.findall(tex.text)):
            return tex
        tokens = [(t[0], tex[t.start() : t.end()], 0) for t in _TOKEN.finditer(tex.text)]
        return Mapped.join([tex[:0], *_joined(self._expanded(tokens))])

    def _expanded(self, tokens: list[_Token]) -> list[_Token]:
        pending, done = tokens[::-1], []
        budget = MAX_GROWTH * (len(tokens) + 20)
        while pending:
            name, place, depth = token = pending.pop()
            if name == _FROZEN:
                done.append(pending.pop())
            elif (macro := self.table.get(name)) is None:
                done.append(token)
            else:
                replacement = _instance(macro, _arguments(macro, pending, place), place, depth + 1)
                budget -= len(replacement) + 1
                if depth > MAX_DEPTH or budget < 0:
                    raise GpverifyError(f"{name} expands without end: is it defined by itself?")
                pending += reversed(replacement)
        return done


_FROZEN = "\0"  # marks a command that is not to be expanded; documents never hold this character
_SIGNATURE = re.compile(
    r"\s*(?:\[(?P<count>\d)\])?\s*(?:\[(?P<default>[^\]]{0,200})\])?(?P<numbered>(?:#\d)*)\s*=?"
)


def _group(text: str, start: int) -> tuple[str, int]:
    """The braced group or single token at `start`, on one line, and where it ends."""
    depth, first = 0, None
    for token in _TOKEN.finditer(text, start, start + MAX_DEFINITION):
        if first is None:
            if token[0].isspace():
                continue
            first = token
        depth += (token[0] == "{") - (token[0] == "}")
        if depth <= 0:
            body = token[0] if token is first else text[first.end() : token.start()]
            return _COMMENT.sub(lambda m: m[1] or "", body).replace("\n", " "), token.end()
    raise GpverifyError("this macro's definition is never closed: add the missing }")


def _arguments(macro: Macro, pending: list[_Token], place: Mapped) -> list[list[_Token]]:
    """Take a macro's arguments off the reversed input."""
    arguments = []
    if macro.default is not None:
        if pending and pending[-1][0] == "*":
            pending.pop()
        default = [(text, place, 0) for text in _TOKEN.findall(macro.default)]
        arguments.append(_until("]", pending) if pending and pending[-1][0] == "[" else default)
    while len(arguments) < macro.arity:
        while pending and pending[-1][0].isspace():
            pending.pop()
        if not pending:
            raise GpverifyError("a macro lacks an argument")
        arguments.append(_until("}", pending) if pending[-1][0] == "{" else [pending.pop()])
    return arguments


def _until(closer: str, pending: list[_Token]) -> list[_Token]:
    pending.pop()
    inside: list[_Token] = []
    depth = 0
    while pending:
        token = pending.pop()
        if token[0] == closer and depth == 0:
            return inside
        depth += (token[0] == "{") - (token[0] == "}")
        inside.append(token)
    raise GpverifyError(f"a macro's argument is never closed: add the missing {closer}")


def _instance(
    macro: Macro, arguments: list[list[_Token]], place: Mapped, depth: int
) -> list[_Token]:
    numbered = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
    texts = _TOKEN.findall(macro.body)
    return [token for text in texts for token in numbered.get(text, [(text, place, depth)])]


def _joined(tokens: list[_Token]) -> list[Mapped]:
    parts, after_command = [], False
    for text, place, _ in tokens:
        parts.append(place.replaced_by(" " * (after_command and text[0].isalpha()) + text))
        after_command = text[0] == "\\" and text[-1].isalpha()
    return parts
