"""The check of a claim that nothing else reads, with what is not understood left unknown.

An unknown function can be anything, so a step that holds for all of them passes. An unknown macro
or a stray word need not even be a number: that can show a slip, and proves nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Unread
from gpverify.reading.evidence.equations import Equations
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, plain
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.classify import Classified
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import SectionTable
from gpverify.reading.steps.checks import Check, Checks
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import together
from gpverify.reading.steps.fallbacks import integrands
from gpverify.reading.steps.proportions import drops_calls
from gpverify.reading.steps.readings import unknown_functions
from gpverify.syntax.terms import Limit

_MOST_UNKNOWN = 12
_CAUSES = (
    Cause.MISSING,
    Cause.ABSTRACT,
    Cause.EXPECTATIONS,
    Cause.UNBOUNDED,
    Cause.SETS,
    Cause.UNKNOWN,
)


class LastResort:
    """`checks_with` gives the checks that read some formulas under some definitions."""

    def __init__(
        self,
        blocks: Sequence[Block],
        survey: Formulas,
        checks_with: Callable[[Formulas, Equations], Checks],
    ) -> None:
        self._blocks, self._survey, self._checks_with = blocks, survey, checks_with

    @cached_property
    def equations(self) -> Equations:
        """The page's equations, with those that call unknown functions."""
        return Equations(self._blocks, self._survey.with_any_call)

    def _checks(self, formulas: Formulas) -> Checks:
        return self._checks_with(formulas, self.equations)

    def reviewed(
        self, link: Link, found: Classified, table: SectionTable, check: Check, formulas: Formulas
    ) -> Check:
        why = check.unchecked or check.excuse
        if not isinstance(why, Unread) or why.rule or why.only_if_undefined or found.row:
            return check
        if why.cause not in _CAUSES or link.sign.op == "≈":
            return check
        loose = formulas.with_any_call
        is_unread = "∫" in link.left.key + link.right.key and check.unchecked and not found.meaning
        if is_unread and (termwise := integrands.compared(link, table, loose, self._checks)):
            return replace(termwise, read=check.read)
        sides = [_around_unknown(side, loose) for side in (link.left, link.right)]
        if sides[0] is None or sides[1] is None:
            return check
        checks = self._checks(loose)
        if sides == [link.left, link.right]:
            other = _for_all_functions(checks.of(link, found, table, is_sure=False), why)
        else:
            other = _around(link, sides[0], sides[1], checks, why)
        if other is None:
            return check
        own = [replace(reading, helps_only=True) for reading in check.readings]
        return replace(other, read=check.read, readings=(*own, *other.readings))


def _for_all_functions(check: Check, why: Unread) -> Check | None:
    """The check, unless each side has a function of its own, or continuity would be assumed."""
    if check.unchecked or not check.read.sides:
        return None
    left, right = map(unknown_functions, check.read.sides)
    has_limit = any(isinstance(part, Limit) for side in check.read.sides for part in side.walk())
    is_shared = (left and right) or (left and drops_calls(check.readings[0]))
    if has_limit or not is_shared or (left - right and right - left):
        return None
    weak = replace(why, lapses_for=SIGN_OR_NUMBER, suspect_for=("symbol",))
    return replace(check, excuse=together(weak, check.excuse))


def _around(link: Link, left: Span, right: Span, checks: Checks, why: Unread) -> Check | None:
    read = checks.reader.inferred(replace(checks.relation(link), left=left, right=right))
    if not read.readings or read.one_sided_names or link.sign.op != "=":
        return None
    if unknown_functions(read.sides[0]) != unknown_functions(read.sides[1]):
        return None
    excuse = together(replace(why, suspect_for=(*SIGN_OR_NUMBER, "symbol")), in_words(link))
    readings = tuple(replace(reading, proviso=why) for reading in read.readings)
    return Check(read, readings, excuse, is_as_written=False)


def _around_unknown(side: Span, formulas: Formulas) -> Span | None:
    """The side with a name for each thing that is not understood, if that makes it readable."""
    for attempt in range(_MOST_UNKNOWN):
        parsed = formulas.parse(side)
        if parsed.variants:
            return side
        if not parsed.refusal or parsed.refusal.cause != Cause.UNKNOWN:
            return None
        tokens = _named(side, side.tokens, parsed.refusal.offset)
        if tokens == side.tokens or not tokens:
            return None
        side = replace(side, tokens=tokens, text=f"{side.text}%{attempt}")  # a text of its own
    return None


def _named(side: Span, tokens: Tokens, offset: int) -> tuple[Token, ...]:
    """With a name for the macro or words at an offset. A macro that ends a side is left out."""
    for at, token in enumerate(tokens):
        before, after = tuple(tokens[:at]), tuple(tokens[at + 1 :])
        is_macro = token.sign[:1] == "\\" and token.sign[1:].isalpha()
        if token.start == offset and (is_macro or token.kind == "prose"):
            if is_macro and tokens is side.tokens and not after:
                return before
            has_argument = is_macro and side.text.startswith("{", token.end - side.start)
            taken = after[:1] if has_argument else ()
            name = "".join(filter(str.isalnum, plain([token, *taken]))).capitalize() + "?"
            word = Token("name", name, token.start, (token, *taken)[-1].end, upright=True)
            return *before, word, *after[len(taken) :]
        if token.items and token.start <= offset < token.end:
            return *before, token._replace(items=_named(side, token.items, offset)), *after
    return tuple(tokens)
