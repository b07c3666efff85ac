"""What holds in one case neither passes nor refutes a step once the page has left that case."""

import operator
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Assumed, Premise, Reading, Unread
from gpverify.errors import Location
from gpverify.reading.latex.chains import Chain
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import descend, plain, split
from gpverify.reading.latex.scope import definable
from gpverify.reading.latex.symbols.usage import is_atom
from gpverify.reading.page import english
from gpverify.reading.page.digressions import is_plain
from gpverify.reading.page.formulas import MOMENT
from gpverify.reading.page.outline import Block, last_sentences
from gpverify.reading.page.renewals import Renewals
from gpverify.reading.page.turns import Turns
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.rules import Rule
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.excusing import units
from gpverify.reading.steps.excusing.excuse_rules import Excuse

_PROPERTY = re.compile(r"[⊥=]|symmetric|idempotent|orthogonal|orthonormal|diagonal")
_EXAMPLE = re.compile(r"\bfor (?:example|instance)\b|\be\.g\b")
_ILLUSTRATING = re.compile(r"\b(?:fig(?:ure)?s?|plot(?:s|ted)?|panels?|graphs?|animation)\b")
_NUMERAL = re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twenty)\b")
_SLOPE = re.compile("['′∂∇]")
_NUMBER = re.compile(r"-?\d{1,20}(?:\.\d{1,20}|/[1-9]\d{0,20})?")
_ORDERS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge, "≠": operator.ne}
_BOUND = re.compile(f"([{''.join(_ORDERS)}])({_NUMBER.pattern})")
_AGAIN = Unread(
    Cause.NOT_DERIVED,
    "it may be worked out for another case, or carried over",
    ("suppose",),
)
_PIECEWISE = re.compile(r"\|[^|,()]+\||√|sqrt|max|min|sgn|sign")
_RECALLING = re.compile(r"\b(?:recall|remember|again|still|same|above|earlier|before|summar)")


@dataclass(frozen=True)
class _Statement:
    """A relation of the page, or a name that the words around it describe."""

    block: Block
    chain: Chain
    is_again: bool  # its left side has had a value in the section

    @property
    def op(self) -> str:
        return self.chain.signs[-1].op if self.chain.signs else ""

    @property
    def is_datum(self) -> bool:
        """Whether it gives a number, or is no relation, as the head of a table is."""
        return not (self.op and self.chain.members[-1].names)

    @property
    def is_result(self) -> bool:
        return self.block.formula.display and (self.is_again or not self._is_definition)

    @property
    def is_special(self) -> bool:
        """Whether it may hold in one case only, where a definition or a model holds in all."""
        last = self.chain.members[-1]
        if self.op == "~":
            return not any(token.name for token in descend(last.tokens[1:]))
        is_value = len(self.chain.signs) == 1 and (is_atom(last.tokens) or not last.names)
        is_assumed = english.ASSUMING.search(self.block.sentence)
        return bool(self.op) and bool(is_value or is_assumed or not self._is_definition)

    @property
    def gives_anew(self) -> bool:
        """A number is a new value, but a formula may only be the old one in another form."""
        words = self.block.sentence
        is_chosen = english.last_cue(words) == "definition" or english.opens_case(words)
        return is_chosen or not self.chain.members[-1].names

    @property
    def _is_definition(self) -> bool:
        first, last = self.chain.members[0], self.chain.members[-1]
        is_factorised = first.key[:2] in ("p(", "q(") and last.key.startswith(first.key[:2])
        return definable(first) and not (is_factorised or MOMENT.match(first.key))


class SpecialCases:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._turns, self._renewals = Turns(blocks), Renewals(blocks)
        self._at: defaultdict[Location, list[_Statement]] = defaultdict(list)
        self._about: defaultdict[tuple[int, str], list[_Statement]] = defaultdict(list)
        for block in blocks:
            for chain in block.chains:
                same = self._about[block.section, chain.members[0].key]
                one = _Statement(block, chain, bool(same))
                same += [one] if chain.signs else []
                places = [block.locate(chain, sign) for sign in range(len(chain.signs))]
                for place in {block.formula.location, *places}:
                    self._at[place].append(one)

    def reviewed(self, link: Link, rule: Rule, check: Check) -> Check:
        """The check, with a proviso on each reading that rests on a case that was left."""
        if check.unchecked:
            is_again = rule == Rule.GIVEN_VALUE and self._is_again(link)
            is_again = is_again or (rule.role == "definition" and self._is_carried_over(link))
            is_again = is_again or (rule == Rule.REPEATED and self._is_repeated_far(link))
            is_assumed = isinstance(check.unchecked, Assumed)
            return replace(check, unchecked=_AGAIN) if is_again and is_assumed else check
        if rule == Rule.NAMED_DENSITY:
            check = self._with_law(link, check)
        used = dict.fromkeys(premise for one in check.readings for premise in one.premises)
        sources = {one: source for one in used if (source := self._source(one, link))}
        turned = [one for one in sources if self._has_turned(sources[one], link, rule)]
        left = [
            premise
            for premise, source in sources.items()
            if premise in turned
            or self._is_widened(source, link.block)
            or self._is_replaced(source, link.block)
            or self._is_excluded(source, link)
            or _is_of_example(source, link)
            or _merges_arguments(source, link)
            or ("=" in premise.text and _is_still_written(source, link))
            or self._is_echoed(source, link, check)
        ]
        # What fails in the special case fails in general, but may hold in another case.
        if turned:
            other = Excuse.OTHER_CASE.given("claim", "suppose", line=turned[0].location.line)
            first = min(check.readings, key=lambda reading: reading.helps_only)
            if set(turned).isdisjoint(first.premises):
                lapses_for = check.excuse.lapses_for if check.excuse else SIGN_OR_NUMBER
                other = replace(other, lapses_for=lapses_for)
            # An arrow says what a row follows from, whatever case the two are in.
            is_row = rule == Rule.ROW and link.after_arrow and other.lapses_for
            check = check if is_row else replace(check, excuse=other)
        if line := self._other_piece(link):
            check = replace(check, excuse=Excuse.OTHER_CASE.given("claim", "suppose", line=line))
        check = replace(check, readings=tuple(_provided(one, left) for one in check.readings))
        data = {premise: source.block for premise, source in sources.items() if source.is_datum}
        return units.reviewed(link, self._unless_worked_out(link, check), data)

    def _unless_worked_out(self, link: Link, check: Check) -> Check:
        """A moment is seldom worked out twice for one case, so the second time needs new facts."""
        found = self._turns.worked_out_before(link.chain)
        is_value = link.is_head and not MOMENT.search(link.right.key)
        if not (found and is_value and check.readings) or _RECALLING.search(link.block.sentence):
            return check
        earlier = found[0].locate(found[1], -1)
        is_copy = link.right.key == found[1].members[-1].key
        if link.block.part == "proof" and link.right.names and not is_copy:
            return check

        def is_stale(reading: Reading) -> bool:
            places = [premise.location for premise in reading.premises]
            is_quoted = is_copy and earlier in places
            return is_quoted or all(_rank(place) <= _rank(earlier) for place in places)

        supported = [reading for reading in check.readings if reading.premises]
        if supported and all(map(is_stale, supported)):
            other = Excuse.OTHER_CASE.given("claim", "suppose", line=earlier.line)
            check = replace(check, excuse=other)
        readings = (_provided(one, one.premises * is_stale(one)) for one in check.readings)
        return replace(check, readings=tuple(readings))

    def _other_piece(self, link: Link) -> int | None:
        """The line that worked out the same `|x|`, if the words since may turn to other x."""
        if not (link.is_head and _PIECEWISE.search(link.left.key)) or is_plain(link.words):
            return None
        same = self._about[link.block.section, link.left.key]
        earlier = [one.block for one in same if one.block.display < link.block.display]
        return earlier[-1].formula.location.line if earlier else None

    def _is_again(self, link: Link) -> bool:
        """Whether it shows a moment or probability again, of a variable that has a law."""
        earlier = self._about[link.block.section, link.left.key]
        is_again = any(one.block.order < link.block.order for one in earlier)
        is_shown = link.block.formula.display and MOMENT.match(link.left.key)
        return bool(is_again and is_shown and self._law_of(link))

    def _is_repeated_far(self, link: Link) -> bool:
        is_recalled = _RECALLING.search(link.block.sentence)
        return bool(self._turns.worked_out_before(link.chain)) and not is_recalled

    def _is_carried_over(self, link: Link) -> bool:
        """Whether it gives a moment its old value, though the data have changed."""
        found = self._turns.worked_out_before(link.chain)
        if not (found and link.is_head and found[1].members[1].key == link.right.key):
            return False
        return self._turns.separate(found[0], link.block, by_values=True)

    def _law_of(self, link: Link) -> _Statement | None:
        about = (self._about.get((link.block.section, name), ()) for name in link.left.names)
        laws = [x for own in about for x in own if x.op == "~" and x.block.order < link.block.order]
        return max(laws, key=lambda one: one.block.order, default=None)

    def _with_law(self, link: Link, check: Check) -> Check:
        """The `X ~ …` from which `P(X = 2)` takes its value becomes a premise."""
        if (law := self._law_of(link)) is None:
            return check
        text = f"{law.chain.members[0].text} ~ {law.chain.members[-1].text}"
        premise = Premise(law.block.locate(law.chain), text)
        readings = [replace(r, premises=(*r.premises, premise)) for r in check.readings]
        return replace(check, readings=tuple(readings))

    def _source(self, premise: Premise, link: Link) -> _Statement | None:
        """Of the earlier statements on a premise's line, the one that it quotes."""
        text = _squeezed(premise.text)
        near = [x for x in self._at.get(premise.location, ()) if x.block.order < link.block.order]
        if not _PROPERTY.search(premise.text) and "~" not in text:
            near = [one for one in near if one.op]

        def likeness(one: _Statement) -> tuple[bool, bool]:
            ends = one.chain.members[0], one.chain.members[-1]
            first, last = ((_squeezed(member.text), member.key) for member in ends)
            return text.startswith(first), bool(one.op) and text.endswith(last)

        return max(reversed(near), key=likeness, default=None)

    def _has_turned(self, source: _Statement, link: Link, rule: Rule) -> bool:
        """Whether the step is about another situation than the statement."""
        block = link.block
        if block.part == "proof" and source.block.part == "theorem":
            return False
        if english.OTHERWISE.search(block.before) and source.block.is_left_behind_by(block):
            return source.is_special
        is_number = not source.chain.members[-1].names
        if is_number and self._turns.is_outdated(source.chain, block):
            return True
        if is_number and _is_of_illustration(source, block):
            return True
        subject = source.chain.members[0]
        is_worked = MOMENT.match(subject.key) or _SLOPE.search(subject.key)
        if is_worked and self._renewals.outdate(subject.names, source.block, block):
            return True
        is_law = source.op == "~" and source.is_special
        # A formula that has stood for long, or within one proof, is the setting and no case.
        if not (is_number or is_law or self._turns.is_short_case(source.block, block)):
            return False
        is_compared = rule == Rule.RETURNING and source.chain.members[0].key == link.left.key
        if source.is_result or (is_compared and source.block.formula.display):
            return self._turns.separate(source.block, block, by_values=is_number)
        may_change = source.is_special or source.op in ("~", "")
        return may_change and self._turns.changes(source.block, block)

    def _is_replaced(self, source: _Statement, block: Block) -> bool:
        """Whether the words have given its left side another value since."""
        same = self._about[block.section, source.chain.members[0].key] if source.op == "=" else []
        return any(
            source.block.order < one.block.order < block.order
            and source.block.display < one.block.display
            and (one.op, len(one.chain.signs), one.block.formula.display) == ("=", 1, False)
            and one.chain.members[-1].key != source.chain.members[-1].key
            and one.gives_anew
            for one in same
        )

    def _is_excluded(self, source: _Statement, link: Link) -> bool:
        """Whether the step is stated "for a > 2", where the statement has a = 1."""
        name, block = source.chain.members[0].key, link.block
        if source.op != "=" or not _NUMBER.fullmatch(value := source.chain.members[-1].key):
            return False
        said = [
            one.block.formula.tex
            for one in self._about[block.section, name]
            if not one.block.formula.display and one.block.is_in_sentence_of(block)
            if english.SPECIAL.search(one.block.sentence)
            or english.RANGING.search(one.block.sentence)
        ]
        keys = [x.key for x in (*link.chain.conditions, *map(span, said))]
        bounds = (_BOUND.fullmatch(key.removeprefix(name)) for key in keys)
        return any(x and not _ORDERS[x[1]](Fraction(value), Fraction(x[2])) for x in bounds)

    def _is_widened(self, source: _Statement, block: Block) -> bool:
        is_any = source.op == "~" and english.UNCONDITIONAL.search(block.sentence)
        if not source.op and source.block.is_reframed_by(block):  # a property that words gave
            return True
        return source.block.is_left_behind_by(block) and bool(source.is_special or is_any)

    def _is_echoed(self, source: _Statement, link: Link, check: Check) -> bool:
        """Whether the step only repeats a display, for what may be another case."""
        block, sides = link.block, [source.chain.members[end].key for end in (0, -1)]
        if sides != [link.left.key, link.right.key] or not source.block.formula.display:
            return False
        words = last_sentences(block.before, 2)
        is_renamed = any(
            one.is_again and source.block.order < one.block.order < block.order
            for head, _ in heads(link.left.tokens)
            for one in self._about.get((block.section, head.name), ())
            if head.name != link.left.key
        )
        is_other = english.opens_case(words) or Excuse.OTHER_CASE.label in check.rules
        is_other = is_renamed or (is_other and source.is_result)
        return is_other and block.part != "proof" and not _RECALLING.search(words)


def _is_of_illustration(source: _Statement, block: Block) -> bool:
    """Whether an earlier sentence has something drawn at this value, and words give another."""
    is_apart = not (source.block.formula.display or source.block.is_in_sentence_of(block))
    is_drawn = _ILLUSTRATING.search(source.block.whole_sentence)
    return is_apart and bool(is_drawn and _NUMERAL.search(block.sentence))


def _is_of_example(source: _Statement, link: Link) -> bool:
    """Whether a rule in moments leans on the E[X] = 0 of "for example, if X is …"."""
    is_value = not (source.block.formula.display or source.chain.members[-1].names)
    is_rule = all(MOMENT.search(side.key) for side in (link.left, link.right))
    is_aside = _EXAMPLE.search(source.block.sentence)
    is_after = not source.block.is_in_sentence_of(link.block)
    return bool(is_value and is_rule and is_aside and is_after)


def _merges_arguments(source: _Statement, link: Link) -> bool:
    """Whether an earlier sentence has `μ = y`, where the chain of `d(y, μ)` keeps them apart."""
    sides, head = source.chain.members, link.chain.members[0]
    if source.op != "=" or source.block.is_in_sentence_of(link.block) or not definable(head):
        return False
    arguments = {plain(part) for token in head.tokens for part in split(token.items, ",;|")}
    return head.tokens[-1].opener == "(" and {sides[0].key, sides[-1].key} <= arguments


def _is_still_written(source: _Statement, link: Link) -> bool:
    """Whether a result is given in terms of what an earlier sentence gave a number.

    Such a result is meant for every value, as `Var(X + Y) = … + Cov(X, Y)` is.
    """
    subject, block = source.chain.members[0], source.block
    is_value = source.op == "=" and source.is_datum and not block.formula.display
    if not is_value or block.is_in_sentence_of(link.block) or link.sign.op != "=":
        return False
    if MOMENT.match(subject.key):
        return subject.key in link.right.key and bool(MOMENT.search(link.left.key))
    return subject.key in link.left.names & link.right.names and len(link.left.names) > 1


def _rank(place: Location) -> tuple[int, int]:
    return place.cell or 0, place.line


def _squeezed(tex: str) -> str:
    return "".join(tex.split())


def _provided(reading: Reading, left: Sequence[Premise]) -> Reading:
    needed = [premise for premise in left if premise in reading.premises]
    if reading.proviso or not needed:
        return reading
    return replace(reading, proviso=Excuse.LEFT_BEHIND.given(said=needed[0].text))
