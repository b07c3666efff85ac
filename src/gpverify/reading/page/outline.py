"""Each statement of a page with its surroundings: the words before it, its section, its proof."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Literal

from gpverify.errors import Location, Problem
from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.display import split_display
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, Token
from gpverify.reading.latex.shorthand.pairs import as_sequel
from gpverify.reading.page.english import GENERALISING, REFRAMING, concludes, states_interval
from gpverify.reading.page.subjects import with_subject
from gpverify.reading.source.pieces import (
    Boundary,
    Directive,
    Formula,
    Heading,
    Piece,
    Prose,
    Unreadable,
)

Part = Literal["text", "theorem", "proof"]

_REMEMBERED = 600  # characters of the words before a formula
_MARKUP = re.compile(r"\]\([^()\s]*\)|\\(?:eq|auto|[cC])?ref\{[^{}]*\}|\\label\{[^{}]*\}|<\w+/?>")
_LABEL = re.compile(r"(?:\\(?:label|tag\*?)\s*\{|\(\\?#(?=eq:))([^{}()]+)[})]")
_RESULT = "theorem|lemma|proposition|corollary|claim|thm|lem|prop|prp|cor"
_SEQUELS = ("proof", "solution", "answer")
_SCOPES: dict[str, Part] = {
    **dict.fromkeys(_RESULT.split("|"), "theorem"),
    **dict.fromkeys(("example", "exercise", "problem", "question", "frame", *_SEQUELS), "text"),
    "proof": "proof",
}
_PARTS = re.compile(
    rf"(?:^[ \t>]*[#*_]*|\\begin\{{|\\(?:textbf|emph|paragraph)\{{|:::+ *\{{? *[#.]?)"
    rf"(?:(?P<theorem>{_RESULT})|(?P<proof>proof)|example|exercise|problem|question|exm|exr|definition|remark)"
    r"(?=[ \d.]*[-:.*_}(\n])|\\end\{proof\}"
    r"|\\(?:exercise|problem|(?:titled)?question|example)(?![a-z])",
    re.IGNORECASE | re.MULTILINE,
)
_SENTENCE_END = re.compile(r"(?<!i\.e)(?<!e\.g)(?<!i\.d)(?<!eq)[.?!] ")
_CONDITION = re.compile(r"[ ,.]*(?:for|if|when(?:ever)?|provided|where|with)\b(?!.*\. )")
_REST_OF_SENTENCE = re.compile(r"(?:,? (?:and )?\$)* ?(?:\.|$)")
_EXPLANATION = re.compile(r"[ ,.]*(?:where|in which|here|(?P<phrase>with|for))\b(?!.*\. )")
_CAPITAL = re.compile(r"[\W_]*[A-Z]")


@dataclass(frozen=True, eq=False)
class Block:
    """A formula, split into its statements. Words are lower case, with `$` for inline math."""

    formula: Formula
    tokens: tuple[Token, ...]  # all of them, with its conditions and remarks
    chains: tuple[Chain, ...]
    order: int
    display: int  # how many displays come before it: inline math shares this with the next one
    section: int
    part: Part
    before: str  # since the last display
    after: str  # up to the next display
    heading: str = ""  # the last one above it
    previous: "Block | None" = field(default=None, repr=False)
    widenings: int = 0  # how often words such as "in general" have left a special case so far
    is_after_stop: bool = False  # the words since the last display start a new sentence

    @cached_property
    def sentence(self) -> str:
        """The words of its own sentence that lead up to it."""
        return _SENTENCE_END.split(self.before)[-1]

    @property
    def whole_sentence(self) -> str:
        """The words of its sentence, on both sides of it."""
        return self.sentence + self.after.partition(". ")[0]

    @property
    def ends_sentence(self) -> bool:
        """Whether only a list of formulas stands between it and the end of its sentence."""
        return bool(_REST_OF_SENTENCE.match(self.after))

    @property
    def members(self) -> list[Span]:
        return [member for chain in self.chains for member in chain.members]

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {id(chain): position for position, chain in enumerate(self.chains)}

    @cached_property
    def labels(self) -> frozenset[str]:
        """What a reference may call it."""
        return frozenset(_LABEL.findall(self.formula.tex))

    @property
    def is_result(self) -> bool:
        """Whether it is the conclusion of a theorem."""
        return self.part == "theorem" and concludes(self.before)

    def holds(self, chain: Chain) -> bool:
        return id(chain) in self._positions

    def position(self, chain: Chain) -> int:
        return self._positions[id(chain)]

    def explains(self, display: "Block") -> bool:
        """Whether it stands in a clause such as "where …" straight after that display."""
        found = self.display == display.display + 1 and _EXPLANATION.match(self.before)
        # "For x > 0 it is linear." has a claim of its own.
        is_sentence = found and found["phrase"] and self.is_after_stop and not self.ends_sentence
        return bool(found) and not is_sentence

    def is_beside(self, other: "Block") -> bool:
        """Whether the other formula is this display, leads up to it or explains it."""
        return other.display == self.display or other.explains(self)

    def is_left_behind_by(self, later: "Block") -> bool:
        """Whether the words between the two turn to other cases, or to another situation."""
        return self.widenings < later.widenings or self.is_reframed_by(later)

    def is_reframed_by(self, later: "Block") -> bool:
        """Whether a later sentence opens as "for skewed data," does, just before that formula."""
        if self.order >= later.order or not (frame := REFRAMING.search(later.before)):
            return False
        since = later.before.count("$", frame.start())
        return self.display < later.display or self._is_further_back(later, since)

    def _is_further_back(self, later: "Block", count: int) -> bool:
        """Whether so many formulas or more stand between the two."""
        between = later.previous
        for _ in range(count):
            if between is None or between is self:
                return False
            between = between.previous
        return True

    def is_in_sentence_of(self, other: "Block") -> bool:
        """Whether this inline formula leads up to another in one sentence, or ends a display's."""
        if self.order > other.order:
            is_clause = _CONDITION.match(self.before) and self.ends_sentence
            return self.display == other.display + 1 and bool(is_clause)
        return self.display == other.display and other.sentence.startswith(self.sentence + "$")

    def locate(self, chain: Chain, sign: int = 0) -> Location:
        return self.formula.locate(chain.signs[sign].offset)


def last_sentences(words: str, count: int) -> str:
    return ". ".join(_SENTENCE_END.split(words)[-count:])


Item = Block | Directive | Heading | Unreadable | Problem


def outline(pieces: Sequence[Piece]) -> list[Item]:
    found: list[Item] = []
    merged = _merged([p for p in pieces if not isinstance(p, Boundary) or _scope_of(p)])
    displays = section = widenings = 0
    part: Part = "text"
    before, heading, has_ended = "", "", False
    shown: tuple[int, tuple[Chain, ...]] = 0, ()  # the section and the chains of the last display
    last: Block | None = None
    is_after_stop = False
    for order, piece in enumerate(merged):
        if isinstance(piece, Heading):
            heading = piece.text.lower()
            is_proof = heading.startswith("proof")
            section += not is_proof
            is_theorem = re.match(rf"({_RESULT})\b", piece.text, re.IGNORECASE)
            part, before = "proof" if is_proof else "theorem" if is_theorem else "text", ""
            found.append(piece)
        elif isinstance(piece, Boundary):
            kind = _scope_of(piece)
            is_sequel = kind in _SEQUELS
            section += piece.opens and not is_sequel
            # What follows an example or an exercise is a new scope, unless it is its solution.
            has_ended = not piece.opens and _SCOPES[kind] != "theorem"
            part = _SCOPES[kind] if piece.opens else "text"
            before = before if is_sequel and piece.opens else ""
        elif isinstance(piece, Prose):
            for mark in _PARTS.finditer(piece.text):
                section += not mark["proof"]
                part = "proof" if mark["proof"] else "theorem" if mark["theorem"] else "text"
            is_after_stop = is_after_stop if before else bool(_CAPITAL.match(piece.text))
            before = (before + _words(piece.text[-3 * _REMEMBERED :]))[-_REMEMBERED:]
        elif isinstance(piece, Formula):
            section, has_ended = section + has_ended, False
            after = "".join(_following(merged[order + 1 : order + 10]))
            try:
                whole = span(piece.tex)
                chains = tuple(split_display(whole))
            except Refusal as refusal:
                found.append(Problem(piece.location, refusal.message))
                continue
            if piece.display:
                if shown[0] == section and states_interval(before):
                    chains = tuple(as_sequel(chains, shown[1]))
                shown = section, chains
            earlier = [item.chains for item in found[-2:] if isinstance(item, Block)]
            chains = with_subject(chains, earlier, before, after, None if piece.display else order)
            widenings += bool(GENERALISING.search(before.rpartition("$")[2]))
            place, words = (order, displays, section, part), (before, after, heading)
            turns = widenings, is_after_stop
            last = Block(piece, whole.tokens, chains, *place, *words, last, *turns)
            found.append(last)
            displays += piece.display
            before = "" if piece.display else before + "$"
        else:
            found.append(piece)
    return found


def _scope_of(boundary: Boundary) -> str:
    """The kind of block, if it has names of its own. Authors write `nexercise` and `examplebox`."""
    if boundary.name in _SCOPES:
        return boundary.name
    return next((kind for kind in ("example", "exercise") if kind in boundary.name), "")


def _merged(pieces: Sequence[Piece]) -> list[Piece]:
    """The pieces, with each run of prose as one."""
    merged: list[Piece] = []
    for is_prose, run in groupby(pieces, lambda piece: isinstance(piece, Prose)):
        if is_prose:
            merged.append(Prose("".join(piece.text for piece in run if isinstance(piece, Prose))))
        else:
            merged += run
    return merged


def _following(pieces: Sequence[Piece]) -> Iterator[str]:
    for piece in pieces:
        if isinstance(piece, Prose):
            yield _words(piece.text[:_REMEMBERED])
        elif isinstance(piece, Formula) and not piece.display:
            yield "$"
        else:
            return


def _words(text: str) -> str:
    plain = re.sub(r"\\[a-z]+|[][*_{}~]", " ", _MARKUP.sub(" ", text).lower())
    return re.sub(r"\s+", " ", re.sub(r"\n[ \t]*\n(?=\s*\S)", ". ", plain))
