"""What a step takes for granted about the changes `dK` and `∂K/∂θ` of its letters."""

from collections.abc import Sequence

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.arrays.shapes import Shaper
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import array_symbols, definite, distinct_parts, transposed
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import Condition, Term


def conditions(
    shaper: Shaper, sides: Sequence[Term], stated: Sequence[Condition]
) -> list[Condition]:
    """A symmetric matrix stays so. A step that only says what a change is, is refused."""
    found: list[Condition] = []
    for change, letter in shaper.changes.items():
        if not (shaper.varied or all(change in distinct_parts(unfold(side)) for side in sides)):
            raise Refusal(f"it is not said how {letter} changes", 0, Cause.MISSING)
        symmetries = letter.eq(transposed(letter)), definite(letter), definite(letter, False)
        if letter.sort.shape and any(x in stated for x in symmetries):
            found.append(change.eq(transposed(change)))
        equations = (x for x in stated if getattr(x, "op", "") == "=" and x not in symmetries)
        if any(letter in x.walk() and "rank" not in str(x) for x in equations):
            shaper.doubt = f"an equation in {letter} may restrict how it changes"
            if not shaper.varied:
                raise Refusal(shaper.doubt, 0, Cause.MISSING)
    return found


def proviso(setting: Setting, shaper: Shaper) -> Unread | None:
    """An array whose change a step does not write is held fixed, which may hide a lost term."""
    for body in shaper.varied:
        is_pair = isinstance(body, t.Apply) and body.op == "mul" and len(body.args) == 2
        is_pair = is_pair and len([*array_symbols(body)]) == 2
        for x in array_symbols(body):
            is_fixed = x in shaper.changes.values() or "constant" in setting.qualities(x.name)
            if not is_fixed and (is_pair or x.name in setting.section.changing):
                reason = f"it holds if {x} is constant"
                return Unread(Cause.UNSTATED_CONDITION, reason, ("trust ...",), "usual-condition")
    return None
