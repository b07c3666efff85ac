"""The parts of an objective that have no formula, each taken as a number of its own."""

import re
from collections.abc import Collection
from dataclasses import replace

from gpverify.reading.evidence.restrictions import for_all
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, plain, split
from gpverify.reading.steps.fallbacks.restating import letter
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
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

_NORM = "Norm"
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
    """Gives such parts symbols, or families inside a sum. What holds of any values holds of them."""

    def __init__(self, variables: Collection[str]) -> None:
        self._variables = variables
        self.varying: set[str] = set()  # the new names that may depend on the variables
        self.conditions: list[Condition] = []  # densities are positive, and norms not negative
        self._densities: list[str] = []

    def replaced(self, term: Term, indices: tuple[Symbol, ...] = ()) -> Term:
        def replacement(node: Node) -> Node | None:
            if isinstance(node, Iterated) and _has_unknown(node.body):
                return replace(node, body=self.replaced(node.body, (*indices, node.var)))
            is_whole = isinstance(node, Binder | Moment | Opaque | UnknownCall)
            return self._named(node, indices) if is_whole and _has_unknown(node) else None

        return replace_parts(_opened(term), replacement)

    def by_bayes(self) -> dict[str, Term]:
        """The value of `p(θ|y)`, if `p(y|θ)` occurs too."""
        for name in self._densities:
            if (found := _CONDITIONAL.fullmatch(name)) and found[2] in self._variables:
                p, variable, data = found.groups()
                if (likelihood := f"{p}({data}|{variable})") in self._densities:
                    prior, evidence = Symbol(f"{p}({variable})"), Symbol(f"{p}({data})")
                    self.varying.add(prior.name)
                    self.conditions += [prior > 0, evidence > 0]
                    return {name: Symbol(likelihood) * prior / evidence}
        return {}

    def _named(self, node: Node, indices: tuple[Symbol, ...]) -> Term:
        is_written = isinstance(node, Opaque) and node.name.endswith((")", "]"))
        name = node.name if isinstance(node, Opaque) and is_written else str(node)
        own = tuple(index for index in indices if index.name in node.free)
        found = Indexed(name, own) if own else Symbol(name)
        letters = {*map(letter, name), *map(letter, names(node))}
        if not letters.isdisjoint(map(letter, self._variables)):
            self.varying |= names(found) - {index.name for index in own}
        if isinstance(node, Opaque | UnknownCall) and _DENSITY.match(name):
            self._densities.append(name)
            self.conditions.append(for_all(found > 0))
        elif name.startswith(_NORM):
            self.conditions.append(for_all(found >= 0))
        return found


def _has_unknown(node: Node) -> bool:
    return any(isinstance(part, Moment | Opaque | UnknownCall) for part in node.walk())


def _opened(term: Term) -> Term:
    return unfold(term) if _has_unknown(term) else term
