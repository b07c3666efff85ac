"""The parts of an objective that have no formula, each taken as a number of its own."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import count
from typing import cast

from gpverify.reading.evidence.restrictions import for_all
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, plain, split
from gpverify.reading.steps.fallbacks.restating import letter
from gpverify.syntax.names import family_key
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    Apply,
    Binder,
    Condition,
    Indexed,
    Iterated,
    Moment,
    Node,
    Opaque,
    Symbol,
    Term,
    UnknownCall,
)
from gpverify.syntax.traversal import replace_parts

_NORM = "Magnitude"
_SPARE = "uvwrszUVWRSZ"
_DENSITY = re.compile(r"(?:[pPqπℙLℒ]|Pr)(?:_[^(]*)?\(|f[^(]*\(.*[|;]")
_CONDITIONAL = re.compile(r"([pP])\(([^|(),]+)\|([^|(),]+)\)")


def with_norms_called(member: Span) -> Span:
    """The member with a call of an unknown function for each norm, which may be of a vector."""

    def called(tokens: Tokens) -> tuple[Token, ...]:
        tokens = [x._replace(items=called(x.items)) if x.items else x for x in tokens]
        parts = split(tokens, "‖")
        if len(parts) % 2 == 0 or not all(parts[1::2]):
            return tuple(tokens)
        done = parts[0]
        for inside, after in zip(parts[1::2], parts[2::2], strict=True):
            kind = after[:2] if after and after[0].sign == "_" else []
            start, end = inside[0].start, inside[-1].end
            name = _NORM + plain(kind[1:]).replace("2", "", plain(kind[1:]) == "2")
            word = Token("name", name, start, start, upright=True, operator=True)
            call = word, Token("group", "(", start, end, tuple(inside), ")")
            done += [Token("group", "(", start, end, call, ")"), *after[len(kind) :]]
        return tuple(done)

    if "‖" not in member.key:
        return member
    return replace(member, tokens=called(member.tokens), text=f"{member.text}%{_NORM}")


class Unknowns:
    """Gives such parts symbols, or families in a sum. What holds of any values holds of them."""

    def __init__(self, variables: Collection[str], taken: Collection[str]) -> None:
        self._variables, self._taken = variables, {*taken}
        self._given: dict[Node, Term] = {}
        self._densities: dict[str, Term] = {}
        self.varying: set[str] = set()  # the new names that may depend on the variables
        self.conditions: list[Condition] = []  # densities are positive, and norms not negative
        self.legend: list[str] = []

    def replaced(self, term: Term, indices: tuple[Symbol, ...] = ()) -> Term:
        def replacement(node: Node) -> Node | None:
            if isinstance(node, Iterated) and _has_unknown(node.body):
                return replace(node, body=self.replaced(node.body, (*indices, node.var)))
            if isinstance(node, Binder | Moment | Opaque | UnknownCall) and _has_unknown(node):
                return self._named(node, tuple(i for i in indices if i.name in node.free))
            return None

        return replace_parts(unfold(term) if _has_unknown(term) else term, replacement)

    def by_bayes(self) -> dict[str, Term]:
        """The value of `p(θ|y)`, if `p(y|θ)` occurs too."""
        for written, posterior in self._densities.items():
            found = _CONDITIONAL.fullmatch(written)
            if found and found[2] in self._variables and isinstance(posterior, Symbol):
                p, variable, data = found.groups()
                if isinstance(likelihood := self._densities.get(f"{p}({data}|{variable})"), Symbol):
                    prior, evidence = (self._density(f"{p}({x})") for x in (variable, data))
                    return {posterior.name: likelihood * prior / evidence}
        return {}

    def _density(self, written: str) -> Term:
        known = self._densities.get(written)
        return self._named(Opaque(written, ()), ()) if known is None else known

    def _named(self, node: Node, indices: tuple[Symbol, ...]) -> Term:
        key = Apply("add", (cast(Term, node), *indices))
        if key in self._given:
            return self._given[key]
        is_written = isinstance(node, Opaque) and node.name.endswith((")", "]"))
        written = node.name if isinstance(node, Opaque) and is_written else str(node)
        spare = (x * times for times in count(1) for x in _SPARE)
        name = next(x for x in spare if x not in self._taken)
        self._taken.add(name)
        found = self._given[key] = Indexed(name, indices) if indices else Symbol(name)
        self.legend.append(f"{found} for {written}")
        inside = written.removeprefix(_NORM).removeprefix("Pr")
        if {*map(letter, (*inside, *names(node)))} & {*map(letter, self._variables)}:
            self.varying.add(family_key(name) if indices else name)
        if isinstance(node, Opaque | UnknownCall) and _DENSITY.match(written):
            self._densities[written] = found
            self.conditions.append(for_all(found > 0))
        elif isinstance(node, Opaque) and written.startswith(_NORM):
            self.conditions.append(for_all(found >= 0))
        return found


def _has_unknown(node: Node) -> bool:
    return any(isinstance(part, Moment | Opaque | UnknownCall) for part in node.walk())
