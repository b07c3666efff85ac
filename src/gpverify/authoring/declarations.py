"""Symbols and families with a domain, and the hypotheses that their use implies."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from gpverify.authoring.recording import note_declaration
from gpverify.errors import GpverifyError
from gpverify.syntax.names import SLOT
from gpverify.syntax.terms import (
    OO,
    And,
    ArraySymbol,
    Binder,
    Condition,
    Domain,
    ForAll,
    Indexed,
    IsInteger,
    IsRandom,
    Named,
    Node,
    Symbol,
    Term,
    TermLike,
    as_term,
)


@dataclass(frozen=True)
class Family:
    """Values `y[i]` (or `y[i, j]`), all in one domain."""

    name: str
    domain: Domain

    def __getitem__(self, indices: TermLike | tuple[TermLike, ...]) -> Indexed:
        given = indices if isinstance(indices, tuple) else (indices,)
        return Indexed(self.name, tuple(as_term(index) for index in given), self.domain)

    def __iter__(self) -> NoReturn:
        raise GpverifyError(
            f"the family {self.name} has no last member: write summation(i, 1, n)({self.name}[i])"
        )


@dataclass(frozen=True)
class Declarer:
    """Declares names in one domain: `positive("x")` is a symbol, `positive("a b")` a pair."""

    domain: Domain

    def __call__(self, names: str) -> Any:
        return _one_or_all([Symbol(name, self.domain) for name in self._declare(names, "")])

    def family(self, names: str) -> Any:
        """Indexed families, every member of which lies in this domain."""
        return _one_or_all([Family(name, self.domain) for name in self._declare(names, SLOT)])

    def _declare(self, names: str, suffix: str) -> list[str]:
        found = re.findall(r"[^\s,]+", names) if isinstance(names, str) else []
        if not found:
            raise GpverifyError(f'give the names as text, as in {self.domain}("x y")')
        for name in found:
            note_declaration(name + suffix, self.domain)
        return found


def _one_or_all(declared: list[Any]) -> Any:
    return declared[0] if len(declared) == 1 else tuple(declared)


real, positive, nonnegative = Declarer("real"), Declarer("positive"), Declarer("nonnegative")
integer, natural = Declarer("integer"), Declarer("natural")
positive_integer = Declarer("positive_integer")


def membership(term: Term, domain: Domain) -> tuple[Condition, ...]:
    """The conditions under which a term lies in a domain."""
    whole = IsInteger(term)
    return {
        "real": (),
        "positive": (term > 0,),
        "nonnegative": (term >= 0,),
        "integer": (whole,),
        "natural": (whole, term >= 0),
        "positive_integer": (whole, term >= 1),
        "random": (IsRandom(term),),
        "event": (IsRandom(term, "event"),),
    }[domain]


def declared_hypotheses(nodes: Iterable[Node]) -> tuple[Condition, ...]:
    """The declared domains of the free symbols and the families, in order of appearance."""
    domains: dict[tuple[str, int], Domain] = {}
    nodes = tuple(nodes)
    for node in nodes:
        for use in _variables(node, frozenset()):
            rank = len(use.indices) if isinstance(use, Indexed) else 0
            if use.domain is None:
                how = f'real{".family" * bool(rank)}("{use.name}")'
                raise GpverifyError(
                    f"{use.name} is undeclared: declare it with {how}, or with positive, "
                    "nonnegative, integer, natural or positive_integer in place of real"
                )
            earlier = domains.setdefault((use.name, rank), use.domain)
            if earlier != use.domain:
                raise GpverifyError(
                    f"{use.name} is declared both {earlier} and {use.domain} in this step: "
                    "use one declaration, or two names"
                )
    found = [h for (name, rank), domain in domains.items() for h in _hypotheses(name, rank, domain)]
    # Equal nodes may differ in their domains, so no remembered search will do.
    arrays = [x for node in nodes for x in node.walk() if isinstance(x, ArraySymbol)]
    return (*found, *dict.fromkeys(IsRandom(x) for x in arrays if x.domain == "random"))


def _hypotheses(name: str, rank: int, domain: Domain) -> tuple[Condition, ...]:
    if not rank:
        return membership(Symbol(name, domain), domain)
    indices = tuple(Symbol("i" + "′" * primes) for primes in range(rank))
    parts = membership(Indexed(name, indices, domain), domain)
    if not parts:
        return ()
    condition = parts[0] if len(parts) == 1 else And(parts)
    for index in reversed(indices):
        condition = ForAll(index, condition, -OO, OO)
    return (condition,)


def _variables(node: Node, bound: frozenset[str]) -> Iterator[Symbol | Indexed]:
    match node:
        case Symbol(name):
            if name not in bound:
                yield node
        case Named(_, _, body):
            yield from _variables(body, bound)
        case Binder(var):
            for part in node.scoped:
                yield from _variables(part, bound | {var.name})
            for part in node.outer:
                yield from _variables(part, bound)
        case _:
            if isinstance(node, Indexed):
                yield node
            for child in node.children:
                yield from _variables(child, bound)
