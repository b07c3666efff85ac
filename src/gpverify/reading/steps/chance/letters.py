"""Which letters of a step are random, going by the page's words and by where they stand."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from gpverify.claims.chance import Variable, key_of, moments_in, occurs
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names
from gpverify.syntax.terms import (
    OO,
    ZERO,
    Apply,
    Compare,
    Condition,
    ForAll,
    Indexed,
    IsRandom,
    Iterated,
    Moment,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import replace_parts

_USUALLY_RANDOM = frozenset("UVWXYZ")
_COEFFICIENT = re.compile(f"[abcdkwαβμ](?:_.+|{SLOT})?|σ(?:_.+)?")  # the b of Var(aX + b)

_PARAMETER = frozenset("θφϕλγρτt")  # constant, where the words have said what is random

_ARGUMENT = frozenset("stuzλθ")  # of a generating function


@dataclass(frozen=True)
class Letters:
    """The random variables and the events of a step.

    The `guessed` are taken as constants but might be random, and the `unsure` the other way round.
    """

    random: frozenset[str]
    events: frozenset[str]
    guessed: frozenset[str]
    unsure: frozenset[str]

    @property
    def every(self) -> frozenset[str]:
        return self.random | self.events

    def hypotheses(self) -> Iterator[Condition]:
        for key in sorted(self.every):
            yield for_every_index(
                IsRandom(generic(key), "event" if key in self.events else "random")
            )


def generic(key: str) -> Symbol | Indexed:
    """The symbol with this name, or the `X_i` of a family."""
    return Indexed(key[:-1], (Symbol("i"),)) if key.endswith(SLOT) else Symbol(key)


def for_every_index(condition: Condition) -> Condition:
    indices = [i for part in condition.walk() if isinstance(part, Indexed) for i in part.indices]
    for name in sorted(names(*indices) & condition.free):
        condition = ForAll(Symbol(name), condition, -OO, OO)
    return condition


def sorted_letters(
    sides: Sequence[Term], random: Collection[str], constant: Collection[str]
) -> Letters | None:
    """None if a moment would be of a constant where nobody asks for one, as in `Var(n)`.

    A letter that stands only inside moments is random, unless it looks like a coefficient.
    """
    moments = list(moments_in(*sides))
    parts = [part for side in sides for part in side.walk()]
    counts = [i for part in parts if isinstance(part, Indexed) for i in part.indices]
    counts += [
        end for part in parts if isinstance(part, Iterated) for end in (part.lower, part.upper)
    ]
    outside = outside_moments(*sides)
    compared = [part for m in moments for part in m.walk() if isinstance(part, Compare)]
    events = {_key(c.lhs) for c in compared if c == occurs(c.lhs)}
    # The x of P(X = x) is a value.
    values = {n for c in compared if any(x[0].isupper() for x in names(c)) for n in names(c)}
    alone = {_key(arg) for m in moments if m.kind != "E" for arg in m.args}
    alone |= {_key(part) for m in moments for part in m.given}
    averaged = {_key(m.args[0]) for m in moments} - {"μ", "a", "b", "c"}
    found, guessed, unsure = set(), set(), set()
    is_described = not names(*sides).isdisjoint(random)
    powers = [x for x in parts if isinstance(x, Apply) and x.op in ("exp", "pow")]
    generating = [x for x in powers if any(n[0] in _USUALLY_RANDOM for n in names(x.args[-1]))]
    constants = (_PARAMETER if is_described else set()) | (_ARGUMENT & names(*generating))
    for name in names(*sides) - events:
        if name in random or name in alone:
            found.add(name)
        elif name in constant or name in names(*counts) or name not in names(*moments):
            continue
        elif name[0] in _USUALLY_RANDOM or "(" in name:  # or an unknown call, as g(X) is
            found.add(name)
        elif name in outside or (name in values and name[0].islower()):
            continue
        elif name in averaged:
            found.add(name)
        elif _COEFFICIENT.fullmatch(name) or name in constants:
            guessed.add(name)
        else:
            unsure.add(name)
    letters = Letters(*map(frozenset, (found | unsure, events, guessed, unsure)))
    for moment in moments:
        is_idle = names(*moment.args).isdisjoint(letters.every)
        if is_idle and (moment.kind != "E" or any(n[0].isupper() for n in names(*moment.args))):
            return None
    is_linear = names(*sides) <= set("abc") and {moment.kind for moment in moments} == {"E"}
    return letters if (letters.every or is_linear) and events.isdisjoint(alone | outside) else None


def outside_moments(*sides: Term) -> frozenset[str]:
    """The names that stand outside every moment."""
    blanked = [replace_parts(x, lambda n: ZERO if isinstance(n, Moment) else None) for x in sides]
    return names(*blanked)


def _key(term: Term) -> str:
    return key_of(term) if isinstance(term, Variable) else ""
