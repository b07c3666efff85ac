"""The terms that are one small edit away from a given one: the slips that authors make."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations
from typing import Literal, cast, get_args

from gpverify.syntax.nodes import remembered
from gpverify.syntax.operators import exp, log, sqrt
from gpverify.syntax.substitution import N, add_all, multiply_all
from gpverify.syntax.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    Binder,
    Indexed,
    Integral,
    Iterated,
    Named,
    Node,
    Number,
    Symbol,
    Term,
    as_term,
)

Kind = Literal[
    "sign",
    "swapped symbols",
    "off-by-one",
    "inverted",
    "bound",
    "bracket",
    "constant",
    "dropped factor",
    "dropped term",
    "added factor",
    "power",
    "complement",
    "function",
]
KINDS: tuple[Kind, ...] = get_args(Kind)  # the likeliest slips first
_INFINITE = frozenset([OO, -OO])


@dataclass(frozen=True)
class Place:
    """A subterm, and the nodes above it from the top down, each with the position of the next."""

    term: Term
    path: tuple[tuple[Node, int], ...] = ()

    @property
    def parent(self) -> Node | None:
        return self.path[-1][0] if self.path else None

    @remembered
    def binders(self) -> tuple[Binder, ...]:
        """Those in whose scope the subterm lies."""
        return tuple(n for n, at in self.path if isinstance(n, Binder) and at <= len(n.scoped))

    @property
    def is_bound(self) -> bool:
        """Whether it is an end of a sum, product or integral."""
        return isinstance(self.parent, Iterated | Integral) and self.parent not in self.binders

    def under(self, *ops: str) -> bool:
        return isinstance(self.parent, Apply) and self.parent.op in ops

    def replaced(self, new: Node, depth: int = 0) -> Term:
        """The node at `depth` on the path, with `new` in this place."""
        for node, position in reversed(self.path[depth:]):
            parts = node.children
            new = node.with_children([*parts[:position], new, *parts[position + 1 :]])
        assert isinstance(new, Term)
        return new


@dataclass(frozen=True)
class Variation:
    """`new` stands in the place of `old`, which gives `term`."""

    kind: Kind
    place: Place
    new: Term

    @property
    def old(self) -> Term:
        return self.place.term

    @remembered
    def term(self) -> Term:
        return self.place.replaced(self.new)


def places(node: Node, path: tuple[tuple[Node, int], ...] = ()) -> Iterator[Place]:
    """Each subterm that the author wrote. What a name stands for is not entered."""
    if isinstance(node, Term):
        yield Place(node, path)
    for position, child in _written_children(node):
        yield from places(child, (*path, (node, position)))


def _written_children(node: Node) -> list[tuple[int, Node]]:
    if isinstance(node, Named) or node in _INFINITE:
        return []
    return list(enumerate(node.children))[isinstance(node, Binder) :]


@lru_cache(maxsize=1 << 10)
def written_terms(node: Node) -> tuple[Term, ...]:
    """The term of each of its `places`."""
    below = (term for _, child in _written_children(node) for term in written_terms(child))
    return (node, *below) if isinstance(node, Term) else tuple(below)


def size(term: Term) -> int:
    return len(written_terms(term))


def atoms(node: Node) -> list[Term]:
    """The symbols, family members and defined names that are written in a node."""
    return list(dict.fromkeys(filter(_is_atom, written_terms(node))))


def _is_atom(term: Term) -> bool:
    return isinstance(term, (Symbol, Indexed, Named))


class Variations:
    """The edits of a term. They may bring in its own symbols and names, and those of `symbols`."""

    def __init__(self, term: Term, symbols: Sequence[Term] = ()) -> None:
        pool = list(dict.fromkeys([*atoms(term), *symbols]))
        free = term.free.union(*[symbol.free for symbol in symbols if isinstance(symbol, Symbol)])
        self._located: list[tuple[Place, list[Term]]] = []
        for place in places(term):
            visible = free | {binder.var.name for binder in place.binders}
            self._located.append((place, [atom for atom in pool if atom.free <= visible]))

    def of(self, kind: Kind) -> Iterator[Variation]:
        """Some may leave the value as it is."""
        for place, usable in self._located:
            if kind == "bound" or place.term not in _INFINITE:
                for new in dict.fromkeys(_EDITS[kind](place, usable)):
                    if new != place.term:
                        yield Variation(kind, place, new)


def variations(
    term: Term, symbols: Sequence[Term] = (), kinds: Sequence[Kind] = KINDS
) -> Iterator[Variation]:
    """Each edit of the given kinds, kind by kind."""
    return chain.from_iterable(map(Variations(term, symbols).of, kinds))


def _negated(term: Term) -> Term:
    match term:
        case Apply("neg", (inner,)):
            return inner
        case Apply("mul", (Apply("neg", (first,)), *rest)):
            return multiply_all([first, *rest])
    return -term


def _sign(place: Place, _: list[Term]) -> Iterator[Term]:
    term = place.term
    if isinstance(term, Apply) and term.op == "add":
        for at, part in enumerate(term.args):
            yield add_all([*term.args[:at], _negated(part), *term.args[at + 1 :]])
    is_index = isinstance(place.parent, Indexed) or (place.is_bound and isinstance(term, Number))
    if not place.under("add", "neg") and not is_index:
        negative = isinstance(term, Apply) and term.op == "neg"
        if negative or not place.under("mul", "div"):
            yield _negated(term)


def _exchanged(node: N, pairs: dict[Node, Term]) -> N:
    """Each written occurrence replaced, except where a binder gives a symbol another meaning."""
    if node in pairs or isinstance(node, Named | Indexed):
        return cast(N, pairs.get(node, node))
    if not isinstance(node, Binder):
        return node.with_children(_exchanged(child, pairs) for child in node.children)
    inner = {old: new for old, new in pairs.items() if node.var.name not in old.free | new.free}
    scoped = [_exchanged(part, inner) for part in node.scoped]
    return node.with_children([node.var, *scoped, *[_exchanged(p, pairs) for p in node.outer]])


def _repeated(place: Place) -> list[Term]:
    """The atoms that a whole side holds more than once, and that no binder in it binds."""
    if place.path:
        return []
    written = list(filter(_is_atom, written_terms(place.term)))
    bound = {part.var for part in place.term.walk() if isinstance(part, Binder)}
    return [
        atom for atom in dict.fromkeys(written) if written.count(atom) > 1 and atom not in bound
    ]


def _swapped(place: Place, usable: list[Term]) -> Iterator[Term]:
    term = place.term
    if _is_atom(term) or (term == ONE and place.under("add")):
        yield from usable
    elif not place.path or (isinstance(term, Apply) and term.op not in ("mul", "neg")):
        own = [atom for atom in atoms(term) if atom in usable]
        for a, b in combinations(own, 2) if len(own) <= 3 or not place.path else ():
            yield _exchanged(term, {a: b, b: a})
    for atom in _repeated(place):
        yield from (_exchanged(term, {atom: other}) for other in usable)


def _parts(op: str, term: Term) -> tuple[Term, ...]:
    return term.args if isinstance(term, Apply) and term.op == op else (term,)


def _shifted(term: Term, by: int) -> Term:
    """The term plus a constant, which joins the one that it may have."""
    constant, rest = Fraction(by), []
    for part in _parts("add", term):
        match part:
            case Number(value):
                constant += value
            case Apply("neg", (Number(value),)):
                constant -= value
            case _:
                rest.append(part)
    written = as_term(constant) if constant >= 0 else -as_term(-constant)
    if constant > 0 and isinstance(_parts("add", term)[0], Number):
        return add_all([written, *rest])
    return add_all([*rest, written] if constant else rest)


def _times(factor: Term, term: Term) -> Term:
    return multiply_all([factor, *[part for part in _parts("mul", term) if part != ONE]])


def _off_by_one(place: Place, _: list[Term]) -> Iterator[Term]:
    term = place.term
    simple = _is_atom(term) or isinstance(term, Number)
    is_sum = isinstance(term, Apply) and term.op == "add"
    is_body = bool(place.binders) and place.parent is place.binders[-1]
    if not (place.under("add") or is_body) and (
        simple or is_sum or (place.path and not place.under("mul", "div", "neg"))
    ):
        yield _shifted(term, 1)
        yield _shifted(term, -1)


def _inverted(place: Place, _: list[Term]) -> Iterator[Term]:
    term = place.term
    match term:
        case Apply("div", (top, bottom)):
            yield bottom if top == ONE else bottom / top
            yield top * bottom
        case Apply("mul", factors):
            for at, factor in enumerate(factors):
                yield multiply_all(factors[:at] + factors[at + 1 :]) / factor
        case _ if not place.under("mul", "div") and not isinstance(term, Number):
            yield 1 / term
    for atom in _repeated(place):  # a rate taken for a scale
        yield _exchanged(term, {atom: 1 / atom})


def _bound(place: Place, usable: list[Term]) -> Iterator[Term]:
    if place.is_bound:
        is_upper = place.path[-1][1] == len(place.path[-1][0].children) - 1
        yield from (OO if is_upper else -OO, ZERO, ONE, *usable)


def _bracket(place: Place, _: list[Term]) -> Iterator[Term]:
    match place.term:
        case Apply("add", (*head, Apply("mul", (first, *rest)))):
            yield multiply_all([add_all([*head, first]), *rest])
            yield multiply_all([first, *rest[:-1], add_all([*head, *rest[-1:]])])
        case Apply("mul", (Apply("add", (*head, last)), *rest)):
            yield add_all([*head, multiply_all([last, *rest])])
        case Apply("neg", (Apply("add", (first, *rest)),)):
            yield add_all([-first, *rest])
        case Apply("add", (*head, Apply("neg", (first,)), last)):
            yield add_all([*head, -(first + last)])
        case Apply("mul", (*head, Apply("pow" | "factorial" as op, (base, *rest)))) if head:
            yield Apply(op, (multiply_all([*head, base]), *rest))
        case Apply("pow" | "factorial" as op, (Apply("mul", (*head, last)), *rest)):
            yield multiply_all([*head, Apply(op, (last, *rest))])
    match place.term:
        case Apply("mul", (*head, Apply("add", (first, *rest)))):
            yield add_all([multiply_all([*head, first]), *rest])
        case Apply("add", (Apply("mul", (*head, first)), *rest)):
            yield multiply_all([*head, add_all([first, *rest])])


def _is_scalable(place: Place) -> bool:
    """Whether a factor put here is not the same as one put on the product around it."""
    top = place.under("div") and place.path[-1][1] == 0
    is_neg = isinstance(place.term, Apply) and place.term.op == "neg"
    return not (place.under("mul") or top or is_neg or isinstance(place.parent, Indexed))


def _constant(place: Place, _: list[Term]) -> Iterator[Term]:
    if isinstance(place.term, Number):
        values = (place.term.value * 2, place.term.value / 2, *map(Fraction, (0, 1, 2, 3, 4)))
        yield from map(as_term, values)
    elif _is_scalable(place):
        yield _times(as_term(2), place.term)
        yield place.term / 2


def _dropped(op: str, join: Callable[[Sequence[Term]], Term], term: Term) -> Iterator[Term]:
    if isinstance(term, Apply) and term.op == op:
        for at in range(len(term.args)):
            yield join(term.args[:at] + term.args[at + 1 :])


def _dropped_factor(place: Place, _: list[Term]) -> Iterator[Term]:
    yield from _dropped("mul", multiply_all, place.term)
    match place.term:
        case Apply("div", (top, bottom)):
            yield top
            yield 1 / bottom


def _power(place: Place, usable: list[Term]) -> Iterator[Term]:
    term = place.term
    if isinstance(term, Apply) and term.op == "pow":
        yield term.args[0]
    elif not isinstance(term, Number) and not place.under("pow", "sqrt"):
        yield term**2
        yield sqrt(term)
        if _is_atom(term):
            yield from (term**atom for atom in usable)
    for atom in _repeated(place):  # a variance taken for a deviation
        yield _exchanged(term, {atom: atom**2})
        yield _exchanged(term, {atom: sqrt(atom)})
        yield _exchanged(term, {atom**2: atom})


def _complement(place: Place, _: list[Term]) -> Iterator[Term]:
    match place.term:
        case Apply("add", (one, Apply("neg", (part,)))) if one == ONE:
            yield part
        case part if _is_atom(part) and place.under("mul", "div", "pow", "log"):
            yield 1 - part


def _function(place: Place, _: list[Term]) -> Iterator[Term]:
    term = place.term
    if isinstance(term, Apply) and len(term.args) == 1 and term.op != "neg":
        yield term.args[0]
    if not isinstance(term, Number) and (not place.path or place.under("add", "neg")):
        yield from (log(term), exp(term))
    if not place.path or place.under("log"):
        yield abs(term)


def _added_factor(place: Place, usable: list[Term]) -> Iterator[Term]:
    if _is_scalable(place) and place.term != ZERO:
        for atom in usable:
            yield _times(atom, place.term)
            yield place.term / atom


_EDITS: dict[Kind, Callable[[Place, list[Term]], Iterator[Term]]] = {
    "sign": _sign,
    "swapped symbols": _swapped,
    "off-by-one": _off_by_one,
    "inverted": _inverted,
    "bound": _bound,
    "bracket": _bracket,
    "constant": _constant,
    "dropped factor": _dropped_factor,
    "dropped term": lambda place, _: _dropped("add", add_all, place.term),
    "power": _power,
    "complement": _complement,
    "function": _function,
    "added factor": _added_factor,
}
