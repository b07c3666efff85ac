"""The hypotheses of one reading: what is declared, and what its notation adds for other symbols."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.evidence.domains import Domains
from gpverify.reading.evidence.restrictions import compatible, counted, follows
from gpverify.reading.latex.grammar.provisos import settled
from gpverify.reading.latex.readings import Variant
from gpverify.reading.latex.scope import Scope
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.infinite import along_integers, with_limits
from gpverify.syntax.names import SLOT, name_to_latex
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    OO,
    Condition,
    ForAll,
    Indexed,
    IsInteger,
    Iterated,
    Node,
    Symbol,
    Term,
)


@dataclass(frozen=True)
class Premises:
    """The sides and hypotheses of a reading. With a `doubt`, a failure refutes nothing."""

    sides: tuple[Term, ...]
    hypotheses: tuple[Condition, ...]
    free: frozenset[str]  # the names that no directive declares
    guessed: tuple[str, ...]
    universal: tuple[str, ...]
    doubt: Unread | None
    lapsed: tuple[Condition, ...]  # the hypotheses that may no longer apply


def undeclared(scope: Scope, *nodes: Node) -> frozenset[str]:
    """The names, as `names` spells them, that no directive covers."""
    missing = scope.undeclared(*nodes)
    return frozenset(name for name in names(*nodes) if name.removesuffix(SLOT) in missing)


@dataclass(frozen=True)
class Setting:
    """Where a relation stands. `local` and `universal` are from "for x > 0" and "for all t"."""

    scope: Scope
    domains: Domains
    block: Block
    local: Sequence[Condition]
    universal: Collection[str]

    def premises(self, *variants: Variant) -> Premises:
        sides = [along_integers(with_limits(v.term), self._is_integer) for v in variants]
        bearing = _bearing(self.local, names(*sides))
        free = undeclared(self.scope, *sides, *bearing)
        declared, asked = self.scope.conditions_on(*sides, *bearing)
        given = [*declared, *bearing]
        required = [condition for variant in variants for condition in variant.requires]
        terms, hypotheses, guessed = self._completed(sides, given, required, free)
        # "For all t" leaves nothing to guess, unless t counts something.
        universal = [n for n in guessed if n in self.universal and n in free]
        universal = [n for n in universal if IsInteger(Symbol(n)) not in hypotheses]
        if universal:
            required = [c for c in required if c.free.isdisjoint(universal)]
            terms, hypotheses, _ = self._completed(sides, given, required, free - set(universal))
        bounds = [c for term in terms for c in counted(unfold(term), bounds_only=True)]
        unmet = [
            whole.term.name
            for whole in (*asked, *bounds)
            if isinstance(whole, IsInteger) and isinstance(whole.term, Symbol)
            if whole.term.name not in free and not follows(whole, hypotheses)
        ]
        doubt = _not_an_integer(unmet[0]) if unmet else None
        if name := self.domains.narrowed(self.block, names(*terms) - free, hypotheses):
            doubt = doubt or _narrowed(name)
        lapsed = [
            c for c in self.domains.lapsed(self.block, hypotheses) if c not in given + required
        ]
        return Premises(terms, hypotheses, free, guessed, tuple(universal), doubt, tuple(lapsed))

    def _is_integer(self, variable: Symbol) -> bool:
        whole = IsInteger(variable)
        return whole in (*self.scope.hypotheses(variable), *self.local)

    def _completed(
        self,
        sides: Sequence[Term],
        given: Sequence[Condition],
        required: Sequence[Condition],
        free: frozenset[str],
    ) -> tuple[tuple[Term, ...], tuple[Condition, ...], tuple[str, ...]]:
        """The sides, hypotheses and guessed names, once the `free` names have a domain."""
        kept = list(given)
        case = self.domains.case_of(self.block, free) if required else []
        for condition in required:
            is_open = not names(condition).isdisjoint(free)
            if is_open and condition not in kept and compatible(condition, kept + case):
                kept.append(condition)
        usual = [settled(side, kept, follows) for side in sides]
        hypotheses, guessed = self.domains.hypotheses(self.block, usual, free, kept)
        return tuple(settled(side, hypotheses, follows) for side in usual), hypotheses, guessed


def about_one_member(
    local: Sequence[Condition], sides: Sequence[Term]
) -> tuple[tuple[Condition, ...], Unread | None]:
    """A step's own conditions. "For x_i > 0" is about that member if i is free and nothing sums."""
    parts = [part for side in sides for part in unfold(side).walk()]
    if any(isinstance(part, Iterated) for part in parts):
        return tuple(local), None
    found, doubt = list(local), None
    for place, condition in enumerate(local):
        if not isinstance(condition, ForAll) or (condition.lower, condition.upper) != (-OO, OO):
            continue
        members = {x for x in parts if isinstance(x, Indexed) and names(x) & names(condition)}
        if condition.var.name in names(*sides) and not members <= set(condition.body.walk()):
            found[place] = condition.body
            reason = f'{condition.body} may be meant of every member: add "for all {condition.var}"'
            doubt = Unread(Cause.AMBIGUOUS, reason)
    return tuple(found), doubt


def _bearing(conditions: Sequence[Condition], reached: frozenset[str]) -> list[Condition]:
    """The conditions that share a name with these, or with one that does."""
    while True:
        found = [c for c in conditions if not names(c).isdisjoint(reached)]
        if names(*found) <= reached:
            return found
        reached |= names(*found)


def _narrowed(name: str) -> Unread:
    reason = (
        f"its sentence puts a condition on {name} that the directives do not: add it with `assume`"
    )
    return Unread(Cause.RELATED_IN_WORDS, reason)


def _not_an_integer(name: str) -> Unread:
    reason = f"{name} is an index or a bound of one, but is not declared an integer"
    directive = rf"assume {name_to_latex(name)} \in \mathbb{{Z}}"
    return Unread(Cause.NOT_AN_INTEGER, reason, (directive,))
