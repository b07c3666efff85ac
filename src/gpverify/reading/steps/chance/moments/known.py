"""Whether the premises of a step about moments are all that its page says of its letters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from gpverify.claims.chance import moments_in
from gpverify.claims.claims import SIGN_OR_NUMBER, Reading, Slip
from gpverify.claims.statements import Relation
from gpverify.reading.evidence.random_variables import Words
from gpverify.reading.page import english
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.chance.excuses import SLIPS
from gpverify.reading.steps.chance.letters import Letters, outside_moments
from gpverify.reading.steps.chance.moments import events
from gpverify.reading.steps.chance.moments.history import (
    History,
    bases,
    has_loose_constant,
    is_plain,
)
from gpverify.reading.steps.chance.moments.model import Fact
from gpverify.reading.steps.chance.moments.shapes import is_a_rule, is_determined
from gpverify.reading.steps.chance.moments.worked import exact_value
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Independent, Moment, Number, Term

_ROUGHLY = Fraction(1, 20)
_APART = ("iid", "independent")
_REASON = re.compile(
    r"\W*(?:by |using )?(?:the )?(?:(?P<apart>independence)|algebra|expanding(?: the square)?"
    r"|(?:bi)?linearity(?: of expectations?)?|definition(?: of (?:co)?variance)?|tower property)\W*"
)
_FULFILLED = re.compile(r"\bequality|degenerat|constant|almost sure|convers|other hand")


@dataclass(frozen=True)
class Setting:
    """A step with its letters. Of the section's `facts`, those that are `bearing` are premises."""

    link: Link
    sides: Sequence[Term]
    found: Letters
    bearing: Sequence[Fact]
    facts: Sequence[Fact]
    history: History
    words: Words

    @property
    def _is_equation_to_solve(self) -> bool:
        link = self.link
        return link.is_imposed or link.is_before_arrow or link.after_arrow

    @property
    def _is_restricted(self) -> bool:
        """Whether a condition stands beside it, or a remark that does more than cite a premise."""
        chain, stated = self.link.chain, [x for fact in self.bearing for x in fact.condition.walk()]
        is_apart = any(
            isinstance(x, Independent) or getattr(x, "kind", "") in _APART for x in stated
        )
        reason = _REASON.fullmatch(chain.remark.lower())
        is_cited = reason and (is_apart or not reason["apart"])
        return bool(chain.conditions or (chain.remark and not is_cited))

    @property
    def _is_plain_identity(self) -> bool:
        """Whether it is an unconditional equation between numbers that are moments of variables."""
        link, found = self.link, self.found
        # Events are related in words that no list covers: "the B_j are the three machines".
        return not (
            link.sign.op != "="
            or self._is_restricted
            or found.events
            or (found.unsure and len(found.random) > 1)
            or any(node.event.children or node.kind == "P" for node in moments_in(*self.sides))
            or any(outside_moments(side) & found.every for side in self.sides)
            or any(number.places for number in self._numbers(*self.sides))
        )

    def _numbers(self, *sides: Term) -> list[Number]:
        nodes = [*sides, *[fact.condition for fact in self.bearing]]
        return [part for node in nodes for part in node.walk() if isinstance(part, Number)]

    def is_all_known(self, obscure: set[str], modelled: set[str]) -> bool:
        """More may be said of the `obscure` letters, and the `modelled` have a law or a value."""
        sides, found, history = self.sides, self.found, self.history
        if events.is_probability_rule(sides):
            return self._is_general_probability()
        conditions = [fact.condition for fact in self.bearing]
        random, present = bases(found.every), bases(names(*sides, *conditions)) - set("ijt")
        of_defined = bases(n for fact in self.facts for n in fact.random) & history.defined.keys()
        obscure = history.entangled(obscure | of_defined) | history.defined.keys()
        obscure |= history.entangled(history.bounded) & random
        undescribed = found.every - {name for fact in self.bearing for name in fact.random}
        is_fixed = is_determined(sides, found.every, self.bearing)
        return self._is_plain_identity and not (
            (self.words.names_a_law and not is_fixed)
            or obscure & present
            or not (is_fixed or is_a_rule(sides, found.every))
            or bases(undescribed) & modelled
            # X̄ and θ̂ are statistics, and X_t and X_{t-1} are likely to have one law.
            or any(len(name) > 1 for name in undescribed)
            or has_loose_constant(sides, found.every | names(*conditions))
        )

    def rough_reading(self, reading: Reading) -> Reading | None:
        """The step with room for rounded data, if they fix the number that it comes to.

        Whatever else the page says of its letters cannot change that number.
        """
        link = self.link
        is_plain = link.sign.op == "=" and not self._is_restricted
        if not (is_plain and self.bearing) or names(self.sides[1]):
            return None
        if self._is_equation_to_solve or not is_determined(
            self.sides, self.found.every, self.bearing
        ):
            return None
        size = exact_value(self.sides[1])
        if size is None or not isinstance(reading.statement, Relation):
            return None
        rough = replace(reading.statement, tolerance=abs(size) * _ROUGHLY)
        return replace(reading, statement=rough, proviso=Excuse.ROUNDED.given(), helps_only=True)

    def _is_general_probability(self) -> bool:
        link, history = self.link, self.history
        words = link.block.sentence + link.block.after[:80].partition(". ")[0]
        return link.sign.op == "=" and not (
            events.SPECIAL.search(words)
            or self._is_equation_to_solve
            or self._is_restricted
            or history.defined.keys() & bases(self.found.every)
            or history.data.bears_on(self.sides)
        )

    def slips(self, obscure: set[str]) -> tuple[tuple[Slip, ...], tuple[Slip, ...]]:
        """Those that nothing unread can account for, and those that it is unlikely to.

        One variable may stand for another with the same law, or with a law that was not read.
        """
        if not self._is_meant_in_general():
            return (), ()
        if self.words.qualified & bases(self.found.every):
            return (), (*SLIPS, "part")
        letters = {name[0] for name in self.found.every}
        if self.words.may_be_alike or len(letters) < len(self.found.every):
            return SIGN_OR_NUMBER, ("part",)
        unread = self.history.entangled(obscure | self.history.defined.keys())
        is_plain = self.found.events or unread.isdisjoint(bases(self.found.every))
        return (SLIPS, ("part",)) if is_plain else (SIGN_OR_NUMBER, ("symbol", "part"))

    def _is_meant_in_general(self) -> bool:
        """Whether it rewrites moments in symbols, so that a theorem one edit away was meant.

        `E[X] = 1 + E[X]/2` is solved for its moment, and numbers may come from unread data.
        """
        link, (left, right) = self.link, self.sides
        is_recurring = isinstance(left, Moment) and is_plain(left) and left in right.walk()
        has_data = any(number.value not in (0, 1, 2) or number.places for number in self._numbers())
        is_stated = link.is_head and english.EQUATION.search(link.words)
        is_squeezed = link.sign.op != "=" and _FULFILLED.search(link.block.sentence)
        return not (
            is_recurring
            or (self.found.events and self.history.defined.keys() & bases(self.found.events))
            or has_data
            or is_stated
            or is_squeezed
            or (link.sign.op != "=" and events.have_same_thresholds(self.sides))
            or self._is_equation_to_solve
            or self._is_restricted
            or any(number.places for number in self._numbers(*self.sides))
        )
