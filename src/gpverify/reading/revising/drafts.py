"""The part of a document around a step, which can be read again with an edit made."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from gpverify.claims.claims import Claim, Step
from gpverify.claims.pages import StepKey, step_keys
from gpverify.errors import Location
from gpverify.reading.documents import read_items
from gpverify.reading.evidence.restrictions import follows
from gpverify.reading.latex.chains import Sign
from gpverify.reading.latex.grammar.provisos import settled
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.readings import Parsed, Request, parse, recording
from gpverify.reading.latex.scope import Scope
from gpverify.reading.latex.symbols.table import Definition
from gpverify.reading.page.outline import Block, outline
from gpverify.reading.revising.edits import Edit, Excerpt
from gpverify.reading.source.pieces import Directive, Formula, Piece
from gpverify.reading.steps.infinite import with_limits
from gpverify.syntax.terms import Condition, Term

_BEFORE, _AFTER = 8_000, 3_000  # characters of math that are read again around a step
_SHORTLY_BEFORE = 800
_STRIDE = 3_000  # steps this near to each other share a draft


def _keyed(steps: Sequence[Step]) -> dict[StepKey, Step]:
    return dict(zip(step_keys(step.location for step in steps), steps, strict=True))


def window(pieces: Sequence[Piece], place: Location) -> tuple[int, int]:
    """The positions of the pieces that are read again for a step at this place."""
    ends, total, at = [], 0, 0
    for piece in pieces:
        if isinstance(piece, Formula):
            total += len(piece.tex)
            opening = piece.location
            if replace(opening, line=place.line) == place and opening.line <= place.line:
                at = total
        ends.append(total)
    if total <= _BEFORE + _AFTER:
        return 0, len(pieces)
    low, high = at - at % _STRIDE - _BEFORE, at - at % _STRIDE + _STRIDE + _AFTER
    return sum(end < low for end in ends), sum(end <= high for end in ends)


@dataclass(frozen=True)
class Origin:
    """Text of the page that a term of a step was read from: its member, or a definition in it."""

    member: Excerpt
    request: Request
    variant: int
    definition: Definition | None = None

    def term_after(self, edit: Edit) -> Term | None:
        """What the member of the step is then read as, in the same surroundings."""
        request, scope = self.request, self.request.scope
        try:
            edited = span(edit.applied_to(self.member))
        except Refusal:
            return None
        if definition := self.definition:
            scope, name = scope.copy(), definition.left.name
            new = replace(definition, body=edited)
            scope.definitions[name] = tuple(
                new if known is definition else known for known in scope.definitions[name]
            )
        tex = request.tex if definition else edited
        terms = terms_of(parse(tex, scope, request.abstract, request.read))
        return terms[min(self.variant, len(terms) - 1)] if terms else None


def under(term: Term, hypotheses: Sequence[Condition]) -> Term:
    """The term without the cases that the hypotheses rule out."""
    return settled(term, hypotheses, follows)


def terms_of(parsed: Parsed) -> list[Term]:
    """The readings of a member, as they stand in a statement."""
    return [with_limits(variant.term) for variant in parsed.variants]


def cut(pieces: Sequence[Piece], start: int, end: int) -> list[Piece]:
    """The pieces of a window, after the directives that still hold there."""
    lasting = ("assume", "define", "reset")
    earlier = [p for p in pieces[:start] if isinstance(p, Directive) and p.verb in lasting]
    return [*earlier, *pieces[start:end]]


@dataclass(frozen=True)
class WrittenSign:
    """A step's sign in its formula, and the members beside it, the right one first."""

    block: Block
    sign: Sign
    members: list[Excerpt]


class Draft:
    """`watched` are the lines of the steps whose origins may be asked for."""

    def __init__(
        self, pieces: Sequence[Piece], options: Sequence[Directive], watched: Collection[Location]
    ) -> None:
        self._pieces, self._options = pieces, options
        items = outline(pieces)
        self._blocks = [item for item in items if isinstance(item, Block)]
        self._requests: dict[Location, list[Request]] = {}
        steps: list[Step] = []
        own: list[Request] = []
        with recording() as fresh:
            for claim in read_items(items, options):
                if fresh:  # the claims of one formula come together, after its members are read
                    own, fresh[:] = fresh[:], []
                if isinstance(claim, Claim):
                    steps += claim.steps
                    self._keep(own, {step.location for step in claim.steps} & set(watched))
        self.steps = _keyed(steps)

    def _keep(self, requests: Sequence[Request], places: Collection[Location]) -> None:
        if places:
            # Reading on changes the scopes.
            scopes = {id(request.scope): request.scope for request in requests}
            copies = {key: scope.copy() for key, scope in scopes.items()}
            kept = [replace(request, scope=copies[id(request.scope)]) for request in requests]
            for place in places:
                self._requests.setdefault(place, []).extend(kept)

    def requests(self, step: Step, members: Sequence[Excerpt]) -> list[Request]:
        """Each member that was read for the step's formula.

        One that another grammar read, as on a page with matrices, is read as plain algebra.
        """
        found = self._requests.get(step.location, [])
        with recording() as plain:
            for tex in {
                one.tex: None for one in members if all(r.tex.text != one.tex for r in found)
            }:
                scope = Scope()
                scope.observe(tex)
                parse(tex, scope)
        return [*found, *plain]

    def sign_of(self, step: Step) -> WrittenSign | None:
        extent = step.extent
        for block in self._blocks if extent else ():
            for chain, at, sign in ((c, *s) for c in block.chains for s in enumerate(c.signs)):
                spot = block.formula.spot(sign.offset)
                if extent and spot.location == step.location and spot.column >= extent.column:
                    sides = chain.members[at + 1], chain.members[at]
                    members = [Excerpt(block.formula, side.start, side.end) for side in sides]
                    return WrittenSign(block, sign, [m for m in members if m.tex.strip()])
        return None

    def excerpt(self, text: Span, block: Block, offset: int) -> Excerpt | None:
        """The place nearest to a sign, and seldom after it, where the page has this member."""
        found = []
        for other in self._blocks:
            starts = {member.start for member in other.members if member.text == text.text}
            for start in starts | {text.start}:
                if text.text and other.formula.tex.startswith(text.text, start):
                    gap = min(abs(start - offset), abs(start + len(text.text) - offset))
                    away = other.order > block.order, abs(other.order - block.order)
                    found.append(((*away, gap if other is block else -start), other, start))
        if not found:
            return None
        _, other, start = min(found, key=lambda place: place[0])
        return Excerpt(other.formula, start, start + len(text.text))

    def narrowed(self, formula: Formula) -> "Draft":
        """Only this formula and what comes shortly before it, which is quick to read."""
        end = next(n for n, piece in enumerate(self._pieces) if piece is formula)
        start, left = end, _SHORTLY_BEFORE
        while start and left > 0:
            start -= 1
            left -= len(piece.tex) if isinstance(piece := self._pieces[start], Formula) else 0
        return Draft(cut(self._pieces, start, end + 2), self._options, ())

    @property
    def size(self) -> int:
        """In characters of math."""
        return sum(len(block.formula.tex) for block in self._blocks)

    def steps_after(self, edit: Edit) -> dict[StepKey, Step]:
        pieces = [edit.formula() if piece is edit.old.formula else piece for piece in self._pieces]
        found = read_items(outline(pieces), self._options)
        steps = [step for claim in found if isinstance(claim, Claim) for step in claim.steps]
        return _keyed(steps)
