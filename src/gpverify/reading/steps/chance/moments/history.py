"""What the earlier relations of a section have said about its letters."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from gpverify.claims.chance import Variable, moments_in
from gpverify.reading.steps.chance.definitions import Definition
from gpverify.reading.steps.chance.moments.model import Fact
from gpverify.reading.steps.chance.moments.own_laws import OwnLaws
from gpverify.reading.steps.chance.moments.worked import Data
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Iterated, Moment, Term

_PLAIN_CONSTANT = re.compile("[abcdknwtαβθφϕ]")  # unlike μ or σ, it is no moment by custom
_SHIFT = re.compile("[abcd]")


def bases(keys: Iterable[str]) -> set[str]:
    """The letters of names such as `X_1` and `X□`."""
    return {key.removesuffix(SLOT).partition("_")[0].partition("^")[0] for key in keys}


@dataclass
class History:
    facts: list[Fact] = field(default_factory=list)  # the moments that have been given a value
    data: Data = field(default_factory=Data)  # the probabilities that have been given a number
    own_laws: OwnLaws = field(default_factory=OwnLaws)
    names: dict[str, Definition] = field(default_factory=dict)  # of formulas in moments
    transformed: dict[str, Definition] = field(default_factory=dict)  # as by Y = g(X)
    heads: set[str] = field(default_factory=set)  # the left sides that have been given a value
    laws: set[str] = field(default_factory=set)  # the letters that have a named law
    obscure: set[str] = field(default_factory=set)  # those in relations that are not premises
    bounded: set[str] = field(default_factory=set)  # those in inequalities
    defined: dict[str, set[str]] = field(default_factory=dict)  # with the letters of the value

    def give(self, fact: Fact) -> None:
        """A moment's new value replaces its old one."""
        self.facts = [old for old in self.facts if old.valued != fact.valued] + [fact]

    def entangled(self, letters: set[str]) -> set[str]:
        """The letters, and those that they are defined by: what is said of one bears on those."""
        found = set(letters)
        while more := set[str]().union(*[self.defined.get(x, ()) for x in found]) - found:
            found |= more
        return found


def is_plain(moment: Term) -> bool:
    """Whether a page can give it as data: `E[X]` or `Cov(X, Y)`, but not `E[X + 1]`."""
    if not isinstance(moment, Moment) or len(list(moments_in(moment))) > 1:
        return False
    operators = {getattr(part, "op", "") for arg in moment.args for part in arg.walk()}
    has_sum = any(isinstance(part, Iterated) for part in moment.walk())
    return moment.kind == "P" or (operators <= {"", "mul", "pow"} and not has_sum)


def has_loose_constant(sides: Sequence[Term], tied: frozenset[str]) -> bool:
    """Whether a constant that nothing ties to the law may still be one of its moments."""
    left, right = map(names, sides)
    parts = [part for side in sides for part in side.walk()]
    counts = names(*[end for x in parts if isinstance(x, Iterated) for end in x.outer])
    indices = names(*[i for x in parts if isinstance(x, Variable) for i in x.children])
    inside = names(*moments_in(*sides))
    return any(
        not (_PLAIN_CONSTANT.fullmatch(name.removesuffix(SLOT)) and name in left & right)
        and not (_SHIFT.fullmatch(name) and name in inside)
        for name in (left | right) - tied - counts - indices
    )
