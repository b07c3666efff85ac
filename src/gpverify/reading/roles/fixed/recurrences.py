"""What a recurrence fixes: a closed form, by induction, and members near and far."""

import re
from collections.abc import Iterator

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.evidence import sequences
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.page import english
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import Meaning, SectionTable

_NUMBERED = re.compile(r"(?P<base>[^\W\d_])_\{?(?P<index>\d{1,3})\}?")
_MOST_ROUNDS = 6
_MOST_WORK = 50_000  # the length of the sides times that of the recurrence
_ITERATING = re.compile(r"\b(?:substitut|iterat|unroll|repeat|recurs|itself|again|twice)\w*")
_OF_MEMBERS = re.compile(r"\b(?:third|fourth|fifth|next|few|terms?|members?|sequence)\b")


def sequence_of(link: Link) -> str | None:
    """The sequence, if the link gives a member in terms of earlier ones, or of later ones."""
    own = sequences.member(link.left.key) if link.is_head and link.sign.op == "=" else None
    others = sequences.members_in(link.right, own.sequence) if own else set()
    is_one_way = own and own not in others and len({x.offset < own.offset for x in others}) == 1
    return own.sequence if own and is_one_way else None


def _depth(recurrence: Link) -> tuple[sequences.Member, int]:
    """The member that it gives, and how far back it looks. Looking ahead counts as negative."""
    last = sequences.member(recurrence.left.key)
    assert last
    others = sequences.members_in(recurrence.right, last.sequence)
    return last, max((last.offset - x.offset for x in others), key=abs)


def step(link: Link, table: SectionTable) -> Meaning | None:
    """The recurrence, with the closed form put in for each member."""
    own = sequences.member(link.left.key)
    source = table.recurrences.get(own.sequence) if own and link.sign.op == "=" else None
    if (
        not (own and source)
        or _depth(source)[1] < 0
        or link.is_announced
        or link.chain.conditions[1:]
    ):
        return None
    is_closed = own.letter in link.right.names and not sequences.members_in(
        link.right, own.sequence
    )
    if not is_closed:
        return None
    left, right = (sequences.written_out(x, own, link.right) for x in (source.right, source.left))
    return Meaning(left, right, (source,))


def unrolled(link: Link, table: SectionTable) -> Meaning | None:
    """Sides with members at different depths, each taken to the deepest by the recurrence."""
    # With no word to say that it follows, `x_t = …` may state another recurrence.
    is_derived = not link.is_head or link.is_consequence or _ITERATING.search(link.words)
    if link.sign.op != "=" or link.is_announced or not is_derived:
        return None
    for sequence, source in table.recurrences.items():
        last, depth = _depth(source)
        sides = [link.left, link.right]
        left, right = ({x.offset for x in sequences.members_in(side, sequence)} for side in sides)
        if not (left and right) or left == right:
            continue
        low, high = min(left | right), max(left | right)
        offsets = range(high, low + depth - 1, -1) if depth > 0 else range(low, high + depth + 1)
        if not 1 + link.is_head <= len(offsets) <= _MOST_ROUNDS:
            continue
        for offset in offsets:
            if sum(len(side.text) for side in sides) * len(source.right.text) > _MOST_WORK:
                return None
            sides = [sequences.written_out(side, last, source.right, offset) for side in sides]
        one, other = ({head.name for head, _ in heads(side.tokens)} for side in sides)
        if one == other:
            return Meaning(sides[0], sides[1], (source,), words=_ITERATING)
    return None


def first_members(link: Link, table: SectionTable) -> Iterator[tuple[str, Meaning]]:
    """Each member that the recurrence starts from, as written and as it is checked."""
    own = sequences.member(link.left.key)
    assert own
    source = table.recurrences[own.sequence]
    _, depth = _depth(source)
    pattern = re.compile(rf"{re.escape(own.base)}_(\d)(?!\d)")
    start = min(map(int, pattern.findall(" ".join([*table.valued, link.right.key]))), default=0)
    reason = "its condition may leave this member out"
    has_range = link.chain.conditions or english.SPECIAL.search(link.words.rstrip("$, ") + " ")
    doubt = Unread(Cause.UNSTATED_CONDITION, reason) if has_range else None
    for index in range(start - own.offset, start - own.offset + depth):
        left, right = (sequences.at_index(x, own.letter, index) for x in (link.left, link.right))
        given = table.valued.get(left.key)
        value = given.chain.members[-1] if given else left
        yield (
            f"{left.text} = {right.text}",
            Meaning(value, right, (source, given) if given else (source,), doubt),
        )


def next_member(link: Link, table: SectionTable) -> Meaning | None:
    """`a_3 = 7` as a claim of the recurrence, if it is past the members that start it."""
    own = _NUMBERED.fullmatch(link.left.key)
    sources = [x for name, x in table.recurrences.items() if own and name[:-2] == own["base"]]
    if not (own and sources) or link.chain.conditions:
        return None
    last, depth = _depth(sources[-1])
    given = (_NUMBERED.fullmatch(key) for key in table.valued)
    start = min((int(x["index"]) for x in given if x and x["base"] == own["base"]), default=None)
    if start is None or depth < 0 or int(own["index"]) < start + depth:
        return None
    value = sequences.at_index(sources[-1].right, last.letter, int(own["index"]) - last.offset)
    return Meaning(value, None, (sources[-1],), words=_OF_MEMBERS)
