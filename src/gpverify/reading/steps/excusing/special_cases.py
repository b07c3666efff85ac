"""A step that holds in a special case does not pass once the page has left that case."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from gpverify.claims.claims import Premise, Reading
from gpverify.errors import Location
from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.tokens import descend
from gpverify.reading.latex.scope import definable
from gpverify.reading.latex.symbols.usage import is_atom
from gpverify.reading.page import english
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing.excuse_rules import Excuse


class SpecialCases:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._statements: defaultdict[Location, list[tuple[Block, Chain]]] = defaultdict(list)
        for block in blocks if blocks and blocks[-1].widenings else ():
            for chain in (chain for chain in block.chains if chain.signs):
                for place in {block.formula.location, block.locate(chain)}:
                    self._statements[place].append((block, chain))

    def reviewed(self, block: Block, check: Check) -> Check:
        """The check, with a proviso on each reading that rests on a case that was left."""
        used = dict.fromkeys(premise for one in check.readings for premise in one.premises)
        left = [premise for premise in used if self._is_left(premise, block)]
        if check.unchecked or not left:
            return check
        check = replace(check, readings=tuple(_provided(one, left) for one in check.readings))
        # What fails in the special case fails in general, but may hold in the opposite case.
        if english.OTHERWISE.search(block.before):
            line = left[0].location.line
            return replace(check, excuse=Excuse.OTHER_CASE.given("claim", "suppose", line=line))
        return check

    def _is_left(self, premise: Premise, display: Block) -> bool:
        return any(
            block.is_left_behind_by(display) and _is_special(block, chain, display)
            for block, chain in self._statements.get(premise.location, ())
        )


def _is_special(block: Block, chain: Chain, display: Block) -> bool:
    """Whether a statement may hold in one case only. A definition or a model outlasts the case."""
    first, last = chain.members[0], chain.members[-1]
    if chain.signs[-1].op == "~":
        has_parameters = any(token.name for token in descend(last.tokens[1:]))
        return not has_parameters or bool(english.UNCONDITIONAL.search(display.sentence))
    is_value = len(chain.signs) == 1 and is_atom(last.tokens)
    return is_value or not definable(first) or bool(english.ASSUMING.search(block.sentence))


def _provided(reading: Reading, left: Sequence[Premise]) -> Reading:
    needed = [premise for premise in left if premise in reading.premises]
    if reading.proviso or not needed:
        return reading
    return replace(reading, proviso=Excuse.LEFT_BEHIND.given(said=needed[0].text))
