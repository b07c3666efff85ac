"""Putting the definitions of names and functions into a formula about arrays."""

from collections.abc import Callable, Collection
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.reading.arrays.notation.forms import (
    BINDERS,
    Form,
    changing,
    form,
    function_of,
    is_call,
    key,
    keys,
    letter_of,
    substituted,
)
from gpverify.reading.arrays.premises import DENSITIES, Definition
from gpverify.reading.latex.grammar.definitions import label_of
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import distinct_parts
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.operators import sqrt
from gpverify.syntax.terms import ONE, Named, Node, Opaque, Symbol, Term
from gpverify.syntax.traversal import N

MOST_DEFINITIONS, _MOST_PARTS = 16, 5_000
_TOO_LARGE = f"with its definitions, the formula has more than {_MOST_PARTS:,} parts"
# The definitions of a name that may be used, the likeliest first, each with its value.
Lookup = Callable[[str], list[tuple[Definition, Term]]]


class Expansion:
    """Only the names in `only` are replaced, unless it is None, and never one that is `kept`."""

    def __init__(self, lookup: Lookup, only: Collection[str] | None, kept: Collection[str]) -> None:
        self._lookup, self._only, self._kept = lookup, only, {*kept}
        self.used: dict[Definition, None] = {}
        self.roots: dict[Term, None] = {}  # each `s` that a directive gives only as `s²`
        self._open: list[str] = []
        self._varied = self._steps = 0
        self._done: dict[Node, Node] = {}
        self._sizes: dict[Node, int] = {}

    def of(self, node: N) -> N:
        found = self._of(node)
        if self._size(found) > _MOST_PARTS:
            raise Refusal(_TOO_LARGE, 0, Cause.TOO_LARGE)
        return found  # type: ignore[return-value]

    def _size(self, node: Node) -> int:
        if node not in self._sizes:
            self._sizes[node] = 1 + sum(map(self._size, node.children))
        return self._sizes[node]

    def _of(self, node: Node) -> Node:
        if self._open or self._varied:
            return self._expanded(node)
        if node not in self._done:
            self._done[node] = self._expanded(node)
        return self._done[node]

    def _expanded(self, node: Node) -> Node:
        self._steps += 1
        if self._steps > _MOST_PARTS:
            raise Refusal(_TOO_LARGE, 0, Cause.TOO_LARGE)
        match node:
            case t.Apply("pow", (base, t.Number(2))) if found := self._defined(base, squared=True):
                return found
            case Opaque() if is_call(node):
                return self._called(node) or node
            case Symbol() | t.Indexed():
                return self._defined(node) or node
            case Opaque(name, args) if name in BINDERS:
                return self._derivative(node)
            case Opaque(Form.LAW, (name, *args)):
                return node.with_children([name, *map(self._of, args)])
            case t.Binder():
                self._open.append(node.var.name)
                inside = [*map(self._of, node.scoped)]
                self._open.pop()
                return node.with_children([node.var, *inside, *node.outer])
        return node.with_children([*map(self._of, node.children)])

    def _usable(self, name: str) -> list[tuple[Definition, Term]]:
        is_wanted = self._only is None or self._varied or name in self._only or name.endswith("()")
        if not is_wanted or name in self._kept or name in self._open:
            return []
        found = self._lookup(name)
        is_full = len(self.used) >= MOST_DEFINITIONS
        return [pair for pair in found if pair[0] in self.used or not is_full]

    def _body(
        self, name: str, definition: Definition, value: Term, given: dict[str, Term]
    ) -> Term | None:
        """None if the value leads back to a name whose definition is being put in."""
        if not keys(value).isdisjoint(n for n in self._open if self._lookup(n)):
            self._kept.add(name)
            return None
        self._open.append(name)
        kept, self._kept = self._kept, self._kept | given.keys()
        try:
            body = self._of(value)
        finally:
            self._open.pop()
            self._kept = kept | (self._kept - given.keys())
        self.used[definition] = None
        assert isinstance(body, Term)
        try:
            return substituted(body, {k: x for k, x in given.items() if x != Symbol(k)})
        except ValueError as capture:
            raise Refusal(str(capture), 0, Cause.AMBIGUOUS) from None

    def _defined(self, node: Term, squared: bool = False) -> Term | None:
        name = None if is_call(node) else key(node)
        for definition, value in self._usable(name)[:1] if name else ():
            left = definition.left
            own, power = left.args if isinstance(left, t.Apply) else (left, ONE)
            places = own.children, node.children
            if (squared and power in (ONE, -ONE)) or len(places[0]) != len(places[1]):
                continue
            given = {
                i.name: x
                for i, x in zip(*places, strict=True)
                if isinstance(i, Symbol) and isinstance(x, Term)
            }
            if (body := self._body(name or "", definition, value, given)) is not None:
                is_root = power not in (ONE, -ONE) and not squared
                body = sqrt(body) if is_root else body**power if power == -ONE else body
                found = Named(label_of(node) + "^{2}" * squared, tuple(given.values()), body)
                if is_root and not (definition.block or given):
                    self.roots[found] = None
                return found
        return None

    def _matching(self, node: Opaque) -> tuple[Definition, Term] | None:
        for definition, value in self._usable(f"{function_of(node)}()"):
            left = definition.left
            is_general = function_of(node) not in DENSITIES and all(
                isinstance(x, Symbol) for x in left.children
            )
            if left == node or (is_general and isinstance(left, Opaque) and left.name == node.name):
                return definition, value
        return None

    def _called(self, node: Opaque) -> Term | None:
        if (found := self._matching(node)) is None:
            return None
        definition, value = found
        pairs = zip(definition.left.children, node.args, strict=True)
        given = {x.name: self._of(arg) for x, arg in pairs if isinstance(x, Symbol)}
        if any(arg != Symbol(name) and name not in value.free for name, arg in given.items()):
            return None  # as in f(y) after f(x) = …, where x stands only in x_i
        body = self._body(f"{function_of(node)}()", definition, value, given)  # type: ignore[arg-type]
        if body is None:
            return None
        if (
            len(node.args) == len(given) == 1
            and function_of(node) not in DENSITIES
            and given.keys() <= value.free
        ):
            return Named(f"{name_to_latex(function_of(node))}(#1)", tuple(given.values()), body)  # type: ignore[arg-type]
        return Named(name_to_latex(key(node) or ""), (), body)

    def _derivative(self, node: Opaque) -> Term:
        """`∇J`, `∇J(ŵ)` and `∂J(ŵ)/∂w` take their variable or their point from J's definition."""
        operand, *rest = node.args
        inner = (
            operand.args[0]
            if isinstance(operand, Opaque) and operand.name == Form.NABLA
            else operand
        )
        bare = self._usable(f"{inner.name}()")[:1] if isinstance(inner, Symbol) else []
        found = (
            self._matching(inner)
            if isinstance(inner, Opaque) and is_call(inner)
            else next(iter(bare), None)
        )
        if node.name == Form.NABLA and not (found or rest) and is_call(inner):
            # One more letter, as the call itself is.
            assert isinstance(inner, Opaque)
            return replace(inner, name=("∇" if inner is operand else "∇²") + inner.name)
        if found and node.name not in (Form.INTEGRAL, Form.CHANGE):
            left = found[0].left
            assert isinstance(left, Opaque)
            variable = rest[0] if rest else left.args[0]
            args = inner.args if isinstance(inner, Opaque) else left.args
            if variable in left.args and (rest or len(args) == 1 or left.name.endswith((";", "|"))):
                place = left.args.index(variable)
                rest = [variable, args[place] if rest[1:] in ([], [variable]) else rest[1]]
                called = left.with_children([*args[:place], variable, *args[place + 1 :]])
                operand = (
                    called if inner is operand else form(Form.NABLA, called, variable, variable)
                )
            elif bare and inner is operand:  # by one entry, or by a letter that is no argument
                operand = left
        self._kept.update(k for x in rest[:1] if (k := key(x)))
        self._varied += 1
        try:
            body = self._of(operand)
        finally:
            self._varied -= 1
        parts = [body, *rest[:1], *map(self._of, rest[1:])]
        return Opaque(node.name, tuple(part for part in parts if isinstance(part, Term)))


def moved_alone(lookup: Lookup, *terms: Term) -> set[str]:
    """The letters of `dY` or `∂K/∂θ` whose definitions have nothing that is said to change."""
    pairs, found = changing(*terms), set[str]()
    for letter, by in pairs:
        causes = [x for x, other in pairs if other == by and x != letter] + [by] * bool(by)
        names = {letter_of(name) for x in causes if x and (name := key(x))}
        value = Expansion(lookup, None, {k for x in causes if x and (k := key(x))}).of(letter)
        held = {letter_of(name) for x in distinct_parts(value) if (name := key(x))}
        if names.isdisjoint(held) and (name := key(letter)):
            found.add(name)
    return found


def variables(*terms: Term) -> set[str]:
    """The letters by which something is differentiated or integrated."""
    binders = (
        x for term in terms for x in term.walk() if isinstance(x, Opaque) and x.name in BINDERS
    )
    return {name for x in binders for by in x.args[1:2] if (name := key(by))}
