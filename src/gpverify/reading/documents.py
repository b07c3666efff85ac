"""Reads a Markdown, LaTeX or notebook file as claims."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gpverify.reading.arrays import mark_arrays
from gpverify.reading.constants import borrowed_constants
from gpverify.reading.latex.members import parse_conditions
from gpverify.reading.latex.refusal import Refusal
from gpverify.reading.latex.scope import Scope
from gpverify.reading.outline import Block, outline
from gpverify.reading.pieces import Directive, Heading
from gpverify.reading.restrictions import is_contradictory
from gpverify.reading.scanning import Document
from gpverify.reading.steps import Reader
from gpverify.syntax.claims import Claim, Source
from gpverify.syntax.errors import Location, Problem


def read(path: Path, assume: Sequence[str] = (), define: Sequence[str] = ()) -> Source:
    """`assume` and `define` act as directives that stand at the top and after each reset."""
    document = Document(path)
    top = Location(str(path), 0)
    options = [Directive("assume", tex, top) for tex in assume]
    options += [Directive("define", tex, top) for tex in define]
    items = outline(document.pieces)
    found: list[Claim | Problem] = [item for item in items if isinstance(item, Problem)]
    stretches: list[list[Block | Directive]] = [[]]
    for item in items:
        if isinstance(item, Directive) and item.verb == "reset":
            stretches.append([])
        elif not isinstance(item, Problem):
            stretches[-1].append(item)
    for stretch in stretches:
        found += _read([*options, *stretch])
    problems = dict.fromkeys(item for item in found if isinstance(item, Problem))
    titles = (piece.text for piece in document.pieces if isinstance(piece, Heading))
    claims = tuple(item for item in found if isinstance(item, Claim))
    consulted = tuple(document.files.consulted)
    return Source(str(path), claims, tuple(problems), next(titles, ""), consulted=consulted)


def _read(items: Sequence[Block | Directive]) -> Iterator[Claim | Problem]:
    blocks = [item for item in items if isinstance(item, Block)]
    scope = _surveyed(blocks)
    reader = Reader(blocks, scope)
    trust: Directive | None = None
    run: list[Directive] = []
    for item in items:
        if isinstance(item, Block):
            if item.formula.display:
                yield from _obey(run, scope)
                yield from reader.claims(item, trust.argument if trust else None)
                run, trust = [], None
        elif item.verb == "trust":
            trust = item
        else:
            run.append(item)
    yield from _obey(run, scope)
    if trust:
        yield Problem(trust.location, "no display follows this trust directive")


def _surveyed(blocks: Sequence[Block]) -> Scope:
    """A scope that knows how the page uses its letters."""
    scope = Scope()
    for block in blocks:
        scope.observe(block.formula.tex)
    scope.variables |= borrowed_constants(blocks)
    mark_arrays(blocks, scope)
    return scope


def _obey(run: Sequence[Directive], scope: Scope) -> Iterator[Problem]:
    """Apply a run of directives, whose order does not matter."""
    if not run:
        return
    faults = []
    for directive in run:
        try:
            (scope.assume if directive.verb == "assume" else scope.define)(directive.argument)
        except Refusal as refusal:
            faults.append((directive, refusal))
    scope.matrices = {name for name in scope.matrices if not scope.is_value(name)}
    by_formula = {directive.argument.strip(): directive for directive in run}
    faults += [(by_formula.get(tex.strip(), run[0]), why) for tex, why in scope.validate()]
    assumed = [d for d in run if d.verb == "assume" and all(d is not bad for bad, _ in faults)]
    stated = [c for directive in assumed for c in parse_conditions(directive.argument, scope)]
    if stated and is_contradictory(bearing := scope.hypotheses(*stated)):
        listed = ", ".join(map(str, bearing))
        yield Problem(assumed[-1].location, f"the assumptions are contradictory: {listed}")
    for directive, why in faults:
        name = "--" * (directive.location.line == 0) + directive.verb
        yield Problem(
            directive.location, f"cannot read `{name} {directive.argument}`: {why.message}"
        )
