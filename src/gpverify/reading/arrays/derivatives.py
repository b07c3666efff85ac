"""Gives derivatives, differentials and integrals their shapes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal, TypeAlias, cast

from gpverify.claims.causes import Cause
from gpverify.reading.arrays.notation.forms import Form, is_call, is_zero, key
from gpverify.reading.arrays.sizes import Misfit, Sizes
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import (
    ArrayOp,
    Shape,
    distinct_parts,
    op,
    shape,
    transposed,
)
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import ONE, ZERO, ArraySymbol, Node, Opaque, Symbol, Term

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

    def _calculus(self, node: Opaque) -> Term:
        if len(node.args) < 2:
            raise Refusal("the variable of this ∇ is not known", 0, Cause.MISSING)
        written, by, *rest = node.args
        body, variable = self.term(written), self.term(by)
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
