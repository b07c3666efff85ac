"""Reads a Markdown, LaTeX or notebook file as claims."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Assumed, Claim, Source, Step, Unread
from gpverify.claims.pages import Slot
from gpverify.errors import Location, Problem
from gpverify.reading.directives import Directives
from gpverify.reading.evidence.constants import borrowed_constants, borrowed_functions
from gpverify.reading.evidence.matrices import may_have_arrays
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page import appearance
from gpverify.reading.page.outline import Block, Item, outline
from gpverify.reading.source.formats import scan
from gpverify.reading.source.pieces import Directive, Formula, Heading, Unreadable
from gpverify.reading.steps.build import Reader

SlotFinder = Callable[[Location, Formula | None], Slot | None]


def read(
    path: Path,
    assume: Sequence[str] = (),
    define: Sequence[str] = (),
    on_size: Callable[[int], None] = lambda characters: None,
) -> Source:
    """`assume` and `define` act as directives that stand at the top and after each reset.

    `on_size` is told the length of the text, with all it includes, before most of the work.
    """
    document = scan(path)
    on_size(document.size)
    items, suffix = outline(document.pieces), path.suffix.lower()

    def slot(place: Location, formula: Formula | None) -> Slot | None:
        return appearance.slot(place, formula, document.passages, suffix)

    found: list[Claim | Problem | Location] = [item for item in items if isinstance(item, Problem)]
    found += read_items(items, as_directives(path, assume, define), slot)
    problems = dict.fromkeys(item for item in found if isinstance(item, Problem))
    titles = (piece.text for piece in document.pieces if isinstance(piece, Heading))
    claims = tuple(item for item in found if isinstance(item, Claim))
    inline = tuple(item for item in found if isinstance(item, Location))
    consulted = tuple(document.files.consulted)
    return Source(
        str(path),
        claims,
        tuple(problems),
        next(titles, ""),
        consulted=consulted,
        stepless_displays=_stepless_displays(items),
        unchecked_inline=inline,
        sheets=appearance.sheets(document.pieces, items, document.passages, suffix),
        texts=tuple((passage.start, passage.text) for passage in document.passages.values()),
    )


def as_directives(path: Path, assume: Sequence[str], define: Sequence[str]) -> list[Directive]:
    given = ("assume", assume), ("define", define)
    return [Directive(verb, tex, Location(str(path), 0)) for verb, texs in given for tex in texs]


def read_items(
    items: Sequence[Item], options: Sequence[Directive], slot: SlotFinder = lambda *_: None
) -> Iterator[Claim | Problem | Location]:
    """The claims and input errors, and the place of each inline claim that is no step."""
    stretches: list[list[Item]] = [[]]
    for item in items:
        if isinstance(item, Directive) and item.verb == "reset":
            stretches.append([])
        else:
            stretches[-1].append(item)
    for stretch in stretches:
        yield from _read([*options, *stretch], slot)


def _read(items: Sequence[Item], slot: SlotFinder) -> Iterator[Claim | Problem | Location]:
    blocks = [item for item in items if isinstance(item, Block)]
    scope = _surveyed(blocks)
    arrays = None
    if may_have_arrays(blocks, (x.argument for x in items if isinstance(x, Directive))):
        from gpverify.reading.arrays.page import Arrays

        arrays = Arrays(blocks, scope)
    reader = Reader(blocks, scope, arrays)
    directives = Directives(scope, reader.domains, arrays)
    pending: Directive | None = None
    order = -1
    for item in items:
        if isinstance(item, Block):
            order = item.order
            if item.formula.display or reader.may_have_steps(item):
                yield from directives.obey()
                own, pending = (pending, None) if item.formula.display else (None, pending)
                claims = [
                    replace(claim, slot=slot(item.formula.location, item.formula))
                    for claim in reader.claims(item, own)
                ]
                is_trusted = own and own.verb == "trust"
                yield from claims if is_trusted else [directives.guarded(c, item) for c in claims]
        elif isinstance(item, Unreadable):
            why: Assumed | Unread = Unread(Cause.UNKNOWN, item.reason)
            if pending and pending.verb == "trust":
                why = Assumed("trusted", pending.argument)
            step = Step(item.location, written=item.written, unchecked_because=why)
            yield Claim(item.location, (step,), slot=slot(item.location, None))
            pending = None
        elif not isinstance(item, Directive):  # a heading, or math that cannot be read
            yield from _unused(pending)
            pending = None
        elif item.verb in ("trust", "suppose", "claim"):
            yield from _unused(pending)
            pending = item
        else:
            directives.add(item, order)
    yield from directives.obey()
    yield from _unused(pending)
    yield from reader.unchecked_inline


def _stepless_displays(items: Sequence[Item]) -> tuple[Location, ...]:
    displays = (item for item in items if isinstance(item, Block) and item.formula.display)
    return tuple(
        display.formula.location
        for display in displays
        if display.members and not any(chain.signs for chain in display.chains)
    )


def _unused(pending: Directive | None) -> Iterator[Problem]:
    if pending:
        yield Problem(
            pending.location, f"no display follows this {pending.verb} directive in its section"
        )


def _surveyed(blocks: Sequence[Block]) -> Scope:
    """A scope that knows how the page uses its letters."""
    scope = Scope()
    for block in blocks:
        scope.observe(block.formula.tex)
    scope.variables |= borrowed_constants(blocks)
    scope.usage.own_functions |= borrowed_functions(blocks)
    return scope
