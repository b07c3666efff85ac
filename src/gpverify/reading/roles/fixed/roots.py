"""What the words call a root or a fixed point, which is put into its equation."""

import re

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.evidence import sequences
from gpverify.reading.latex.lexing.cursor import only_head
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import Meaning, SectionTable, undecorated

_OF_IT = r"(?:^|\. )\W*(?:(?:so|hence|thus|and|which|this|it|the|its|whose|two|non-?zero),? )*"
_ROOTS = re.compile(rf"{_OF_IT}(?:(?:roots|solutions) are|(?:with|has) (?:the )?roots)\W*$")
_FIXED = re.compile(rf"{_OF_IT}(?:fixed points?|steady state|equilibrium) (?:is|are)\W*$")
_ROUNDED = Unread(Cause.UNSTATED_CONDITION, "the value may be rounded", ("trust ...",))


def meaning(link: Link, table: SectionTable) -> Meaning | None:
    """The equation in x with the value of `x_1`, or the recurrence with that of `x^*`."""
    head, value = only_head(link.left.tokens), link.right
    if not head or head.base in value.names or "±" in value.key:
        return None
    letter, doubt = undecorated(head.base), _ROUNDED if "." in value.key else None
    sources = [x for name, x in table.recurrences.items() if name[:-2] == letter]
    if sources and _FIXED.search(link.words) and (last := sequences.member(sources[-1].left.key)):
        image = sequences.written_out(sources[-1].right, last, value)
        is_steady = sequences.shifted(image, last.letter, 1).key == image.key  # nothing drives it
        return Meaning(image, None, (sources[-1],), doubt, words=_FIXED) if is_steady else None
    if _ROOTS.search(link.words) and (equation := table.recent(link, [letter])):
        sides = equation.link.left, equation.link.right
        left, right = (sequences.with_value(side, letter, value) for side in sides)
        if equation.link.sign.op == "=":
            return Meaning(left, right, (equation.link,), doubt, words=_ROOTS)
    return None
