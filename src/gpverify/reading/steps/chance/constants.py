"""Whether a letter that a reading takes as a constant inside a moment may be random after all."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from gpverify.claims.causes import Cause
from gpverify.claims.chance import declared_random, involves_chance, moments_in
from gpverify.claims.claims import Reading, Unread
from gpverify.claims.statements import Statement, Structural
from gpverify.reading.latex.grammar.chance import KINDS, index_of, listed_names
from gpverify.reading.latex.lexing.cursor import Head, heads, only_head
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, descend, has, split
from gpverify.reading.latex.lexing.vocabulary import COMPARISONS
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page.formulas import BAR, RANDOM_LETTERS
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.chance.letters import for_every_index, generic, outside_moments
from gpverify.reading.steps.checks import Check
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.names import SLOT, family_key
from gpverify.syntax.queries import names, quantified_conjuncts
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    Apply,
    Compare,
    Condition,
    IsRandom,
    Moment,
    Node,
    Sum,
    Symbol,
    Term,
)

_LIST, _REST = r"(?:\$,? (?:and )?)*$", r"(?:,? (?:and )?\$)*"
_WORD = r"(?:(?!(?:of|with|for|and|from|in|on|to|by|not?|non|mean|variance|size|times)\b)[a-z]+ )"
_RANDOM_BEFORE = re.compile(
    rf"(?:(?<![\w-])(?<!non )random (?:number of )?{_WORD}{{0,2}}|\bprior (?:on|for|over) "
    rf"|\b(?:we (?:draw|sample)|stopping time) ){_LIST}"
)
_RANDOM_AFTER = re.compile(
    rf"{_REST},? (?:(?:is|are|be|denotes?) {_WORD}{{0,3}}(?:random|stochastic|drawn|sampled"
    r"|independent|distributed|stopping time|poisson|gaussian|uniform|normal\b|binomial)"
    rf"|(?:has|have|follows?) {_WORD}{{0,3}}(?:\$ )?(?:mean|variance|prior|distribution|law)"
    r"|(?:\w+ )?at random)"
)
_FIXED = r"(?:constants?|fixed|known|deterministic|non-?random|not random|scalars?|real numbers?)"
_FIXED_BEFORE = re.compile(rf"\b(?:{_FIXED}(?: \w+s)?|size|parameters?) {_LIST}")
_FIXED_AFTER = re.compile(
    rf"{_REST} (?:(?:is|are|be) )?{_WORD}{{0,2}}(?:{_FIXED}|sample size|samples|observations)\b"
)
_SIZE = re.compile(r"…,?\w_([A-Z])|\\frac\{?1\}?\{?([KMNT])")  # of a sample, or of its mean
_USUALLY_RANDOM = re.compile(r"[A-Zεϵ].*|.\u0302.*|.\u0303.*")  # with estimates and new data
_DATA = frozenset("xyz")


class Constants:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks

    def guarded(self, link: Link, check: Check, scope: Scope) -> Check:
        """The check, in which a reading that rests on a doubtful constant cannot pass."""
        readings: list[Reading] = []
        for reading in check.readings:
            doubtful = [] if reading.proviso else self._doubtful(reading, link, scope)
            readings += _without_trust(reading, doubtful) if doubtful else [reading]
        return check if readings == list(check.readings) else replace(check, readings=(*readings,))

    def _doubtful(self, reading: Reading, link: Link, scope: Scope) -> list[str]:
        statement, section = reading.statement, link.block.section
        if isinstance(statement, Structural) or not any(map(involves_chance, statement.formulas())):
            return []
        stated = [part for _, part in quantified_conjuncts(*statement.hypotheses)]
        random = {*declared_random(stated)}.union(
            *[names(x.subject, *x.given) for x in stated if isinstance(x, HasLaw)]
        )
        held = names(*moments_in(*_unfolded(statement))) - random - {*scope.declared}
        # The θ of `E_θ[…]` is held fixed, and so is the M of "with mean M".
        operators = [h for m in (link.left, link.right) for h, _ in heads(m.tokens)]
        held -= {token.name for h in operators if h.base in KINDS for token in descend(h.below)}
        if not held:
            return []
        values = [x.rhs for x in stated if isinstance(x, Compare) and _is_a_number(x.lhs)]
        fixed = self._fixed[section] | names(*values, *_sizes_and_margins(statement))

        def is_doubtful(name: str) -> bool:
            letter = name.removesuffix(SLOT).partition("_")[0]
            spellings = {name, family_key(letter)} if name != letter else {name}
            if BAR in letter:
                spellings |= {letter[0], family_key(letter[0])}
            where = set[int]().union(*[self._random.get(x, ()) for x in spellings])
            if section in where or not spellings.isdisjoint(random):
                return True
            is_data = name in _DATA and not _DATA.isdisjoint(random)  # the x of E[xy]
            is_likely = (
                is_data or _USUALLY_RANDOM.fullmatch(name) or min(where, default=section) < section
            )
            return bool(is_likely) and fixed.isdisjoint(spellings)

        return sorted(filter(is_doubtful, held))

    @cached_property
    def _fixed(self) -> defaultdict[int, set[str]]:
        """The letters that each section calls constant, or uses as a sample's size."""
        found = defaultdict[int, set[str]](set)
        for block in self._blocks:
            found[block.section].update(_called(block, _FIXED_BEFORE, _FIXED_AFTER))
            sizes = _SIZE.findall(",".join(member.key for member in block.members))
            found[block.section].update(filter(None, sum(sizes, ())))
        return found

    @cached_property
    def _random(self) -> dict[str, set[int]]:
        """The sections that treat each letter as random."""
        found = defaultdict[str, set[int]](set)
        for block in self._blocks:
            own = [*_called(block, _RANDOM_BEFORE, _RANDOM_AFTER)]
            own += [_key(head) for member in block.members for head in _in_operators(member)]
            for chain in (chain for chain in block.chains if chain.signs):
                left, right = chain.members[:2]
                if chain.signs[0].op == "~":
                    own += map(_key, listed_names(split(left.tokens, "|∣")[0]))
                elif chain.signs[0].op in ("=", ":=") and (defined := only_head(left.tokens)):
                    is_built = any(
                        head.base in RANDOM_LETTERS or block.section in found.get(_key(head), ())
                        for head in _outside_operators(right)
                    )
                    # `X = x` is an observation.
                    own += [_key(defined)] if is_built and defined.name.upper() != right.key else []
            for name in own:
                found[name].add(block.section)
        return dict(found)


def _without_trust(reading: Reading, doubtful: Sequence[str]) -> Iterator[Reading]:
    """The reading with a proviso, and with the letters random if it may then hold."""
    statement = reading.statement
    assert not isinstance(statement, Structural)
    sides = [side for side in _unfolded(statement) if isinstance(side, Term)]
    if outside_moments(*sides).isdisjoint(doubtful):
        random = [for_every_index(IsRandom(generic(name))) for name in doubtful]
        wider = replace(statement, hypotheses=(*statement.hypotheses, *random))
        note = re.sub(r"(?:; )?with [^;]* constant", "", reading.note)
        yield replace(reading, statement=wider, note=note, helps_only=True)
    shown = [name.replace(SLOT, "_i") for name in doubtful]
    reason = f"it holds if {' and '.join(shown)} {'are' if shown[1:] else 'is'} constant"
    yield replace(reading, proviso=Unread(Cause.UNSTATED_CONDITION, reason, ("trust ...",)))


def _sizes_and_margins(statement: Statement) -> Iterator[Term]:
    """The n of a mean of n terms, and the ε of `|X - μ| > ε`."""
    parts = [part for side in _unfolded(statement) for part in side.walk()]
    divisors = names(*[x.args[1] for x in parts if isinstance(x, Apply) and x.op == "div"])
    for part in parts:
        match part:
            case Sum(upper=Symbol(name) as size) if name in divisors:
                yield size
            case Compare(Apply("abs"), "<" | "<=" | ">" | ">=", Symbol("ε" | "ϵ") as margin):
                yield margin


def _is_a_number(term: Term) -> bool:
    return isinstance(term, Moment) and not term.given


def _key(head: Head) -> str:
    return family_key(head.base) if index_of(head) else head.name


def _called(block: Block, before: re.Pattern[str], after: re.Pattern[str]) -> Iterator[str]:
    """The names of an inline formula, if the words on either side of it are these."""
    if not block.formula.display and (
        after.match(block.after) or before.search(block.before[-60:])
    ):
        for chain in block.chains:
            yield from map(_key, listed_names(chain.members[0].tokens))


def _operators(member: Span) -> Iterator[tuple[Head, Token]]:
    if not member.names.isdisjoint([*KINDS, "V", "p", "π"]):
        for head, after in heads(member.tokens):
            if head.base in KINDS or (head.base in ("V", "p", "π") and after.opener in ("(", "[")):
                yield head, after


def _outside_operators(member: Span) -> Iterator[Head]:
    inside = {x.start for head, after in _operators(member) for x in descend([head.token, after])}
    return (head for head, _ in heads(member.tokens) if head.token.start not in inside)


def _in_operators(member: Span) -> Iterator[Head]:
    """The letters that have a moment, a probability or a posterior, or are conditioned on."""
    for head, group in _operators(member):
        inside, *given = split(group.items, "|∣")
        is_density = head.base in ("p", "π")
        items = split(inside, ",") + [
            x for part in given if not is_density for x in split(part, ",")
        ]
        for item in items:
            if own := _variable(item):
                # `E[c] = c` is a rule, and the x of `p(x)` is a value.
                is_value = own.base in "abc" or (
                    (is_density or head.base[0] == "P") and len(item) < 2
                )
                if not (is_value and own.base.isascii() and own.base.islower()):
                    yield own


def _variable(item: Tokens) -> Head | None:
    """The N of `N`, `N²` and `N = k`, and the X of `a < X ≤ b`."""
    sides = [split(side, "^")[0] for side in split(item, COMPARISONS)]
    found = [only_head(side) for side in sides]
    has_capital = any(token.name[:1].isupper() for token in descend(item))
    if has(item, COMPARISONS) and has_capital:
        return next((head for head in found if head and head.base.isupper()), None)
    return found[len(found) == 3]


def _unfolded(statement: Statement) -> list[Node]:
    return [unfold(x) for x in statement.formulas() if isinstance(x, Term | Condition)]
