"""A closed form for a sequence, which is checked by induction on the recurrence before it."""

import re
from collections.abc import Iterator

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.evidence import sequences
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import Meaning, SectionTable

_NUMBERED = re.compile(r"(?P<base>[^\W\d_])_\{?(?P<index>\d{1,3})\}?")
_OF_MEMBERS = re.compile(r"\b(?:third|fourth|fifth|next|few|terms?|members?|sequence)\b")


def sequence_of(link: Link) -> str | None:
    """The sequence, if the link gives one of its members in terms of earlier ones."""
    own = sequences.member(link.left.key) if link.is_head and link.sign.op == "=" else None
    others = sequences.members_in(link.right, own.sequence) if own else ()
    return own.sequence if own and others and all(x.offset < own.offset for x in others) else None


def step(link: Link, table: SectionTable) -> Meaning | None:
    """The recurrence, with the closed form put in for each member."""
    own = sequences.member(link.left.key)
    source = table.recurrences.get(own.sequence) if own and link.sign.op == "=" else None
    if not (own and source) or link.is_announced or link.chain.conditions[1:]:
        return None
    is_closed = own.letter in link.right.names and not sequences.members_in(
        link.right, own.sequence
    )
    if not is_closed:
        return None
    left, right = (
        sequences.with_closed_form(x, own, link.right) for x in (source.right, source.left)
    )
    return Meaning(left, right, (source,))


def first_members(link: Link, table: SectionTable) -> Iterator[tuple[str, Meaning]]:
    """Each member that the recurrence starts from, as written and as it is checked."""
    own = sequences.member(link.left.key)
    assert own
    source = table.recurrences[own.sequence]
    last = sequences.member(source.left.key)
    assert last
    depth = last.offset - min(x.offset for x in sequences.members_in(source.right, own.sequence))
    pattern = re.compile(rf"{re.escape(own.base)}_(\d)(?!\d)")
    start = min(map(int, pattern.findall(" ".join([*table.valued, link.right.key]))), default=0)
    reason = "its condition may leave this member out"
    doubt = Unread(Cause.UNSTATED_CONDITION, reason) if link.chain.conditions else None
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
    last = sequences.member(sources[-1].left.key)
    assert last
    members = sequences.members_in(sources[-1].right, last.sequence)
    depth = last.offset - min(x.offset for x in members)
    given = (_NUMBERED.fullmatch(key) for key in table.valued)
    start = min((int(x["index"]) for x in given if x and x["base"] == own["base"]), default=None)
    if start is None or int(own["index"]) < start + depth:
        return None
    value = sequences.at_index(sources[-1].right, last.letter, int(own["index"]) - last.offset)
    return Meaning(value, None, (sources[-1],), words=_OF_MEMBERS)
