"""An author's own LaTeX commands, in a document of any format."""

from collections.abc import Mapping
from functools import cache

from gpverify.errors import Location
from gpverify.reading.source.mapped import Mapped, Passage
from gpverify.reading.source.tex.commands.conditionals import CONDITIONALS
from gpverify.reading.source.tex.commands.definitions import DEFINITIONS
from gpverify.reading.source.tex.commands.environments import BARE_ENVIRONMENTS, ENVIRONMENTS
from gpverify.reading.source.tex.commands.packages import ALWAYS, PACKAGES
from gpverify.reading.source.tex.commands.verbatim import VERBATIM
from gpverify.reading.source.tex.expansion.expander import Command, Expander, Memory
from gpverify.reading.source.tex.expansion.meanings import Meaning, Meanings

_IN_ANY_FORMAT = {
    "%": Command(lambda tex, call: None, expands=True),
    **DEFINITIONS,
    **CONDITIONALS,
    **ENVIRONMENTS,
    **PACKAGES,
}
_IN_LATEX = _IN_ANY_FORMAT | BARE_ENVIRONMENTS | VERBATIM


class Macros:
    """The commands that a document has defined so far. Expand each text once, in order.

    What cannot be expanded leaves a mark in the result, which stands for one of `memory.notes`.
    """

    def __init__(self) -> None:
        self.memory = Memory(Meanings(dict(_predefined())))

    def expand(self, tex: Mapped, prose: bool = False) -> Mapped:
        """A formula without its definitions and macros. In `prose`, a % starts no comment."""
        return Expander(self.memory, _IN_ANY_FORMAT, "prose" if prose else "formula").run(tex)

    def expand_file(self, tex: Mapped, commands: Mapping[str, Command]) -> Mapped:
        """LaTeX without its definitions, macros, comments and code. `commands` are obeyed too."""
        return Expander(self.memory, {**_IN_LATEX, **commands}, "document").run(tex)


@cache
def _predefined() -> dict[str, Meaning]:
    memory = Memory(Meanings({}))
    Expander(memory, _IN_ANY_FORMAT, "formula").run(Mapped.of(Passage(ALWAYS, Location("", 1))))
    return memory.meanings.table
