"""The way in to the reader of arrays, for the stretch of a page between two resets."""

from collections.abc import Iterator, Sequence

from gpverify.reading.arrays.directed import Directed
from gpverify.reading.arrays.survey import Survey
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page.outline import Block
from gpverify.reading.source.pieces import Directive


class Arrays:
    """It keeps the scope of numbers from reading an array as one, which would commute."""

    def __init__(self, blocks: Sequence[Block], scope: Scope) -> None:
        self._scope = scope
        self.survey, self.directed = Survey(blocks, scope.copy()), Directed(blocks, scope)
        sections = self.survey.sections
        anywhere = frozenset[str]().union(*[section.arrays for section in sections.values()])
        elsewhere = {
            head.name
            for block in (blocks if anywhere else ())
            for member in block.members
            for head, _ in heads(member.tokens)
            if head.name not in self._of_section(block)
        }
        # What looks at the whole page at once takes a name for an array if it is one throughout.
        scope.matrices, scope.usage.transposed = set(anywhere - elsewhere), set()

    def _of_section(self, block: Block) -> frozenset[str]:
        section = self.survey.sections.get(block.section)
        return section.arrays if section else frozenset()

    def enter(self, block: Block) -> None:
        own = {name for name in self._of_section(block) if not self._scope.is_value(name)}
        self._scope.matrices, self._scope.usage.transposed = own | self.directed.names, set()

    def obey(self, run: Sequence[Directive]) -> Iterator[tuple[Directive, Refusal | None]]:
        """Apply the directives that are about arrays, and give each with its fault, if any."""
        for directive in self.directed.owned(run):
            try:
                self.directed.obey(directive)
                yield directive, None
            except Refusal as refusal:
                yield directive, refusal
        self._scope.matrices = set(self.directed.names)
