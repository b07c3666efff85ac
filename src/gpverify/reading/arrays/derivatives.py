"""Gives derivatives, differentials and integrals their shapes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal, TypeAlias, cast

from gpverify.claims.causes import Cause
from gpverify.reading.arrays.notation.forms import (
    UNSCRIPTED,
    Form,
    is_call,
    is_zero,
    key,
    letter_of,
)
from gpverify.reading.arrays.sizes import Misfit, Sizes
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import (
    BINDING,
    ArrayOp,
    Shape,
    distinct_parts,
    letters_of,
    op,
    shape,
    transposed,
)
from gpverify.syntax.substitution import fresh, unfold
from gpverify.syntax.terms import ONE, ZERO, ArraySymbol, Node, Opaque, Symbol, Term
from gpverify.syntax.traversal import replace_parts

Layout: TypeAlias = Literal["gradient", "Jacobian"]


class Derivatives(Sizes, ABC):
    """`turned` are the derivatives that have their less usual layout."""

    def __init__(
        self, lenient: bool, entries: Mapping[str, str], turned: frozenset[Layout]
    ) -> None:
        super().__init__(lenient)
        self._entries, self._turned = entries, turned
        self.layouts: set[Layout] = set()
        self.doubt = ""
        self.changes: dict[Term, Term] = {}  # the letter of each `dK` or `∂K/∂θ`
        self.varied: list[Term] = []  # the formulas whose change follows from these
        self._changing: list[tuple[Term, Term | None]] = []

    @abstractmethod
    def term(self, node: Term) -> Term:
        """The term with the shapes of its letters."""

    def _number(self, node: Term, part: Node) -> Term:
        if (found := self.term(node)).sort.shape and not self._lenient:
            raise Misfit(
                "an array stands where a number should", node if node is not part else part
            )
        return found

    def _like(self, node: Term, size: Shape) -> Term:
        """A term in a place of known shape, which a bare 0 takes."""
        if not is_zero(node):
            return self.term(node)
        return ZERO if size == (ONE, ONE) else op("zeros", *size)

    def _moving(self, by: Term | None) -> dict[Term, Term]:
        """The letters that change with a number, or in a differential, each with its change."""
        found: dict[Term, Term] = {}
        for written in (x for x, other in self._changing if other == by):
            letter = self.term(written)
            if by is None and isinstance(letter, Symbol | t.Indexed | ArraySymbol):
                found[letter] = replace(letter, name=f"d{letter.name}")
            elif isinstance(letter, ArraySymbol) and by and not self.term(by).sort.shape:
                found[letter] = replace(letter, name=f"∂{letter.name}/∂{by}".translate(UNSCRIPTED))
        return found

    def _change(self, written: Term, by: Term | None) -> Term:
        """The slope along a line on which each letter moves by its own change."""
        moving, body = self._moving(by), unfold(self.term(written))
        self.changes |= {change: letter for letter, change in moving.items()}
        if body in moving:
            return moving[body]
        if isinstance(by, Symbol):
            moving[by] = ONE
        causes = {key(x) for x, other in self._changing if other == by} | {key(by or ONE)}
        names = {letter_of(name) for name in causes if name}
        for part in distinct_parts(unfold(written)):
            if is_call(part) and key(part) not in causes and causes & {*map(key, part.walk())}:
                raise Refusal(f"{key(part)} has no definition", 0, Cause.MISSING)
        parts = distinct_parts(body)
        members = (x for x in parts if isinstance(x, t.Indexed | ArraySymbol) and x not in moving)
        if (
            moving.keys().isdisjoint(parts)
            or any(x.indices and letter_of(x.name) in names for x in members)
            or any(_holds_fixed(x, moving) for x in parts)
            or (
                by
                and by not in moving
                and letter_of(key(by) or "") in map(letter_of, letters_of(body))
            )
        ):
            raise Refusal("it is not said which letters of this formula change", 0, Cause.MISSING)
        self.varied.append(body)
        step = fresh("s", letters_of(body))
        line: dict[Node, Node] = {x: x + step * change for x, change in moving.items()}
        return t.Derivative(step, replace_parts(body, line.get), ZERO)

    def _calculus(self, node: Opaque) -> Term:
        if node.name == Form.CHANGE:
            return self._change(node.args[0], None)
        if len(node.args) < 2:
            raise Refusal("the variable of this ∇ is not known", 0, Cause.MISSING)
        written, by, *rest = node.args
        body, variable = self.term(written), self.term(by)
        is_here = node.name == Form.PARTIAL and rest == [by]
        if is_here and not self._moving(by).keys().isdisjoint(distinct_parts(unfold(body))):
            return self._change(written, by)
        parts = distinct_parts(unfold(written))
        for part in parts:
            if is_call(part) and by in part.walk():
                raise Refusal(f"{key(part)} has no definition", 0, Cause.MISSING)
        if node.name == Form.INTEGRAL:
            if not isinstance(variable, ArraySymbol) or variable.columns != ONE:
                raise Refusal(f"the integral over {by} has no bounds", 0, Cause.UNBOUNDED)
            for length in rest:
                self._unify(variable.rows, length, node)
            return op("integral", self._number(written, node), variable)
        whole = self._entries.get(key(by) or "")
        if not any(key(x) in (key(by), whole) for x in parts if key(x)) and any(map(key, parts)):
            self.doubt = f"the terms of a derivative may depend on {by} in a way that is not said"
            if key(written) or len([*filter(key, parts)]) == 1:
                raise Refusal(f"it is not said how {written} depends on {by}", 0, Cause.MISSING)
        at = self._like(rest[0], shape(variable))
        self._alike(variable, at, node)
        if isinstance(variable, Symbol):
            return t.Derivative(variable, body, at)
        if whole and isinstance(variable, t.Named) and at == variable and not body.sort.shape:
            array, *place = cast(ArrayOp, variable.body).args
            return op("entry", op("gradient", body, array, array), *place)
        if not isinstance(variable, ArraySymbol):
            raise Refusal(f"a derivative by {by} is not read beside arrays", 0, Cause.MATRICES)
        if shape(body)[0] == ONE:
            body = transposed(body)
        if body.sort.shape and not shape(body)[1] == variable.columns == ONE:
            raise Misfit("this derivative has more than two indices", node)
        found = op("gradient", body, variable, at)
        is_hessian = isinstance(written, Opaque) and written.name == Form.NABLA
        if node.name == Form.NABLA and (is_hessian or not body.sort.shape):
            return found
        layout: Layout = "Jacobian" if body.sort.shape else "gradient"
        self.layouts.add(layout)
        return transposed(found) if (layout == "Jacobian") != (layout in self._turned) else found


def _holds_fixed(part: Node, letters: Iterable[Term]) -> bool:
    """Whether a letter cannot simply be moved inside it, as in a derivative or a sum over it."""
    if isinstance(part, t.Derivative | t.Moment) or getattr(part, "op", "") in BINDING:
        return True
    return isinstance(part, t.Binder) and any(part.var.name in x.free for x in letters)
