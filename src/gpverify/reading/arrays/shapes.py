"""Gives each letter of a formula its shape. Dimensions that nobody stated are the most general."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, TypeAlias, cast

from gpverify.claims.causes import Cause
from gpverify.library.arrays import ARRAY_LAWS
from gpverify.reading.arrays.derivatives import Derivatives, Layout
from gpverify.reading.arrays.notation.forms import (
    INDICES,
    UNSCRIPTED,
    Form,
    changing,
    form,
    is_call,
    is_zero,
    key,
    keys,
)
from gpverify.reading.arrays.sizes import Misfit
from gpverify.reading.latex.grammar.definitions import label_of
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import (
    ArrayOp,
    Shape,
    block_rows,
    blocks,
    definite,
    op,
    shape,
    transposed,
)
from gpverify.syntax.names import SLOT
from gpverify.syntax.substitution import add_all, fresh, multiply_all
from gpverify.syntax.terms import ONE, ZERO, ArraySymbol, Condition, Node, Opaque, Symbol, Term
from gpverify.syntax.traversal import N, replace_parts

Kind: TypeAlias = Literal["scalar", "vector", "row", "matrix"]
_INVERSE_ROOT = -(ONE / 2), -ONE / 2


@dataclass(frozen=True)
class Letters:
    """`entries` maps a family such as `x□` to the array of whose entries it is."""

    kinds: Mapping[str, Kind]
    shapes: Mapping[str, Shape]
    entries: Mapping[str, str]
    turned: frozenset[Layout] = frozenset()  # these derivatives have their less usual layout
    is_declared: bool = False  # directives give every domain, and the notation narrows none
    entrywise: bool = False  # a function of numbers applies to each entry of a vector


class Shaper(Derivatives):
    """Rebuilds terms with shapes, and notes what their notation presupposes."""

    def __init__(self, letters: Letters, lenient: bool = False) -> None:
        super().__init__(lenient, letters.entries, letters.turned)
        self._letters = letters
        self.required: list[Condition] = []  # what the notation presupposes
        self.oblong = frozenset[str]()  # the matrices that the first left side leaves of any shape
        self._shapes: dict[str, Shape] = {}
        self._ranges: dict[str, Term] = {}
        self._definitions: dict[Term, Term] = {}
        self._done: dict[Term, Term] = {}

    def _part(self, node: Node) -> Node:
        assert isinstance(node, Term | Condition)
        return self.term(node) if isinstance(node, Term) else self.condition(node)

    def condition(self, node: Condition) -> Condition:
        if not isinstance(node, t.Compare):
            return node.with_children([self._part(x) for x in node.children])
        lhs, rhs = self.sides(node.lhs, node.rhs)
        if node.op not in ("=", "!=") and (lhs.sort.shape or rhs.sort.shape):
            raise Refusal("an inequality between arrays is not read", 0, Cause.MATRICES)
        return t.Compare(lhs, node.op, rhs)

    def _sized(self, node: N) -> N:
        """With a dimension of its own for each bare `I` and `1`. A definition keeps its ones."""
        if not _has_bare_constant(node):
            return node
        if isinstance(node, Opaque) and not node.args:
            return replace(node, args=(self._free(),))
        if not isinstance(node, t.Named):
            return node.with_children([*map(self._sized, node.children)])
        if node not in self._definitions:
            self._definitions[node] = replace(node, body=self._sized(node.body))
        return cast(N, self._definitions[node])

    def sides(self, left: Term, right: Term) -> tuple[Term, Term]:
        if is_first := not self._shapes:
            self._changing = changing(left, right)
        lhs = self._side(left)
        if is_first:
            sizes = ((name, {*map(self.resolved, size)}) for name, size in self._shapes.items())
            self.oblong = frozenset(name for name, size in sizes if len(size - {ONE}) == 2)
        rhs = self._side(right)
        if ZERO not in (lhs, rhs):
            self._alike(lhs, rhs, left.eq(right))
        return lhs, rhs

    def _side(self, side: Term) -> Term:
        return ZERO if is_zero(side) else self.term(self._sized(side))

    def term(self, node: Term) -> Term:
        if node not in self._done or not node.free.isdisjoint(self._ranges):
            self._done[node] = self._term(node)
        return self._done[node]

    def _term(self, node: Term) -> Term:
        match node:
            case t.Number():
                return node
            case Symbol() | t.Indexed():
                return self._letter(node)
            case t.Named(args=(inside,)) | t.Apply(args=(inside,)) if self._is_mapped(node, inside):
                return self._mapped(node, inside)
            case t.Named(_, args, body):
                return replace(node, args=tuple(map(self.term, args)), body=self.term(body))
            case t.Apply():
                return self._applied(node)
            case ArrayOp():
                return self._operation(node)
            case Opaque() if is_call(node):
                return self._unknown(node)
            case Opaque():
                return self._form(node)
            case t.Moment(kind, args):
                vectors = tuple(map(self.term, args))
                if kind != "E" and any(shape(part)[1] != ONE for part in vectors):
                    raise Misfit("only a column has a covariance matrix", node)
                return replace(node, args=vectors)
            case t.Iterated():
                return replace(node, body=self._summand(node), where=self.condition(node.where))
        if isinstance(node, t.Binder) and any(
            self.term(x).sort.shape for x in node.walk() if key(x) and isinstance(x, Term)
        ):
            raise Refusal(f"{node} is not read beside arrays", 0, Cause.MATRICES)
        parts = [
            self._number(x, node) if isinstance(x, Term) else self._part(x) for x in node.children
        ]
        return node.with_children(parts)

    def _is_mapped(self, call: Term, inside: Term) -> bool:
        """Whether a function such as exp or the sigmoid is called with a column."""
        if not self._letters.entrywise or getattr(call, "op", "") in ("neg", "abs"):
            return False
        rows, columns = shape(self.term(inside))
        if rows == ONE or columns != ONE:
            return False
        if isinstance(call, t.Named):  # its formula must be one for a number
            number = replace_parts(call.body, lambda x: ONE if x == inside else None)
            return not keys(number) and all(
                isinstance(x, t.Apply | t.Number) for x in number.walk()
            )
        return True

    def _mapped(self, call: Term, inside: Term) -> Term:
        index, length = fresh("j", call.free | self._ranges.keys()), shape(self.term(inside))[0]
        cell = replace_parts(
            call, lambda x: form(Form.ENTRY, inside, index) if x == inside else None
        )
        return self._tabulated(form(Form.COLUMN, t.Sum(index, cell, t.TRUE, ONE, length)))

    def _summand(self, node: t.Iterated) -> Term:
        outer = self._ranges
        self._ranges = {**outer, node.var.name: node.upper if node.lower == ONE else t.OO}
        try:
            body = self.term(node.body)
        finally:
            self._ranges = outer
        if node.var.name in t.And(tuple(map(t.Defined, shape(body)))).free:
            raise Refusal("the shape of a summand depends on its index", 0, Cause.MATRICES)
        if isinstance(node, t.Product) and body.sort.shape:
            raise Refusal("the order of a product of matrices is not known", 0, Cause.MATRICES)
        return body

    def _array(self, name: str, indices: tuple[Term, ...]) -> Term | None:
        if name not in self._shapes:
            kind = "scalar" if name in self._ranges else self._letters.kinds.get(name, "scalar")
            rows = self._free() if kind in ("vector", "matrix") else ONE
            columns = self._free() if kind in ("row", "matrix") else ONE
            self._shapes[name] = self._letters.shapes.get(name, (rows, columns))
        size = self._shapes[name]
        return None if size == (ONE, ONE) else ArraySymbol(name.removesuffix(SLOT), *size, indices)

    def _letter(self, node: Symbol | t.Indexed) -> Term:
        name = key(node) or ""
        if name in self._ranges:
            return node
        if isinstance(node, t.Indexed) and (whole := self._letters.entries.get(name)):
            array = self._array(whole, ())
            if array is not None and len(node.indices) == 1 + (ONE not in shape(array)):
                return t.Named(label_of(node), node.indices, self._entry(array, node.indices, node))
        return self._array(name, node.indices if isinstance(node, t.Indexed) else ()) or node

    def _entry(self, array: Term, places: Sequence[Term], part: Node) -> Term:
        rows, columns = shape(array)
        if len(places) != (rows != ONE) + (columns != ONE):
            raise Misfit("this subscript does not name an entry", part)
        both = (
            (ONE, places[0]) if rows == ONE else (places[0], places[-1] if columns != ONE else ONE)
        )
        for place, size in zip(both, (rows, columns), strict=True):
            if isinstance(place, Symbol) and self._ranges.get(place.name, t.OO) != t.OO:
                if self.unbound(size):
                    self._unify(size, self._ranges[place.name], part)
            elif place != ONE and place.free.isdisjoint(self._ranges):
                self.required += (
                    [t.IsInteger(place), place >= 1, place <= size]
                    if place.free
                    else [place <= size]
                )
        return op("entry", array, *both)

    def _unknown(self, node: Opaque) -> Term:
        """A call with no definition is one more letter, or a family if an index is in it."""
        name = key(node) or ""
        indices = tuple(map(Symbol, sorted(node.free & (INDICES | self._ranges.keys()))))
        shown = name.translate(UNSCRIPTED) if indices else name
        if self._array(name, indices) is None:
            return t.Indexed(shown, indices) if indices else Symbol(shown)
        return ArraySymbol(shown, *self._shapes[name], indices)

    def _applied(self, node: t.Apply) -> Term:
        match node.op, node.args:
            case "add", parts:
                typed = [self.term(part) for part in parts if not is_zero(part)] or [ZERO]
                for other in typed[1:]:
                    self._alike(typed[0], other, node)
                return add_all(self._like(part, shape(typed[0])) for part in parts)
            case "neg", (part,):
                return -self.term(part)
            case "mul", parts:
                return self._product(parts, node)
            case "div", (top, bottom):
                return self.term(top) / self._number(bottom, node)
            case "abs", (part,) if (matrix := self.term(part)).sort.shape:
                return op("det", self.square(matrix, node))
            case "pow", (base, exponent) if (matrix := self.term(base)).sort.shape:
                self.square(matrix, node)
                if isinstance(exponent, Symbol) and exponent.name in "jklmnt":
                    self.required.append(t.IsInteger(exponent))
                elif (
                    isinstance(matrix, ArraySymbol)
                    and not matrix.indices
                    and exponent in _INVERSE_ROOT
                ):
                    self.required.append(definite(matrix))
                return (
                    op("inverse", matrix)
                    if exponent == -ONE
                    else matrix ** self._number(exponent, node)
                )
        return node.with_children([self._number(part, node) for part in node.args])

    def _product(self, parts: Sequence[Term], node: Term) -> Term:
        """In `A xᵀy`, the last two factors are a number of their own."""
        stack: list[list[Term]] = [[]]
        for part in parts:
            is_dotted = isinstance(part, Opaque) and part.name == Form.DOT
            factor, run = self.term(part), multiply_all(stack[-1])
            if factor.sort.shape and run.sort.shape:
                width, height = shape(run)[1], shape(factor)[0]
                if is_dotted and width == shape(factor)[1] == ONE:
                    stack[-1], width = [transposed(run)], shape(run)[0]
                if height == ONE != width and not self._lenient:
                    stack.append([])
                else:
                    self._unify(width, height, node)
            stack[-1].append(factor)
            if len(stack) > 1 and not (inner := multiply_all(stack[-1])).sort.shape:
                stack.pop()
                stack[-1].append(inner)
        if len(stack) > 1:
            sizes = shape(multiply_all(stack[0]))[1], ONE
            raise Misfit("the shapes do not fit", node, None if self.unbound(*sizes) else sizes)
        return multiply_all(stack[0])

    def _operation(self, node: ArrayOp) -> Term:
        args = [*map(self.term, node.args)]
        match node.op:
            case "transpose":
                return op("transpose", args[0]) if args[0].sort.shape else args[0]
            case "trace" | "det" | "inverse" | "definiteness" | "diagonal":
                self.square(args[0], node)
            case "hadamard":
                self._alike(args[0], args[1], node)
            case "norm1" if shape(args[0])[1] != ONE:
                raise Misfit("this norm is read only of a vector", node)
        return op(node.op, *args)

    def _form(self, node: Opaque) -> Term:
        args = node.args
        match node.name:
            case Form.IDENTITY:
                return op("identity", args[0] if args else self._free())
            case Form.ONES | Form.ZEROS:
                sizes = (*args, ONE)[:2] if args else (self._free(), ONE)
                return op("ones" if node.name == Form.ONES else "zeros", *sizes)
            case Form.DOT:
                return self.term(args[0])
            case Form.NORM | Form.FROBENIUS:
                inside = self.term(args[0])
                if node.name == Form.NORM and ONE not in shape(inside):
                    reason = "the norm of a matrix is read only with the subscript F"
                    raise Refusal(reason, 0, Cause.MATRICES)
                return op("norm", inside)
            case Form.DIAG:
                inside = self.term(args[0])
                if ONE not in shape(inside):
                    self.doubt = "diag of a matrix may be a vector or a matrix"
                    return op("diagonal", self.square(inside, node))
                return op("diag", inside if shape(inside)[1] == ONE else transposed(inside))
            case Form.INNER | Form.PAIRING:
                one, other = map(self.term, args)
                if node.name == Form.PAIRING and "gradient" in self._turned:
                    one = transposed(one)
                self._alike(one, other, node)
                inner = multiply_all([transposed(one), other])
                return op("trace", inner) if inner.sort.shape else inner
            case Form.ENTRY:
                return self._entry(self.term(args[0]), args[1:], node)
            case Form.GRID:
                return self._grid(block_rows(args), node)
            case Form.COLUMN | Form.ROW:
                return self._tabulated(node)
            case Form.LAW:
                return self._density(node)
        return self._calculus(node)

    def _grid(self, rows: Iterable[Sequence[Term]], node: Term) -> Term:
        cells = {(i, j): x for i, row in enumerate(rows) for j, x in enumerate(row)}
        typed = {place: self.term(x) for place, x in cells.items() if not is_zero(x)}
        heights, widths = dict[int, Term](), dict[int, Term]()
        for (i, j), part in typed.items():
            self._unify(heights.setdefault(i, shape(part)[0]), shape(part)[0], node)
            self._unify(widths.setdefault(j, shape(part)[1]), shape(part)[1], node)
        grid: dict[int, list[Term]] = {}
        for (i, j), x in cells.items():
            for sizes, place in ((heights, i), (widths, j)):
                if place not in sizes:
                    sizes[place] = ONE if {*sizes.values()} <= {ONE} else self._free()
            grid.setdefault(i, []).append(self._like(x, (heights[i], widths[j])))
        return blocks([*grid.values()])

    def _tabulated(self, node: Opaque) -> Term:
        """Cells with dots between them, as a sum of unit vectors."""
        (total,) = node.args
        assert isinstance(total, t.Sum)
        cell, is_row = self._summand(total), node.name == Form.ROW
        if shape(cell)[is_row] != ONE:
            raise Misfit(
                "the cells of an array with dots must be numbers, or whole rows or columns", node
            )
        place, length = (x if total.lower == ONE else x + 1 for x in (total.var, total.upper))
        unit = op("unit", place, length)
        return replace(
            total, body=multiply_all([cell, transposed(unit)] if is_row else [unit, cell])
        )

    def _density(self, node: Opaque) -> Term:
        name, *written = node.args
        law, args = ARRAY_LAWS[key(name) or ""], list[Term]()
        sizes: dict[str, Term] = {"1": ONE}
        for part, letters in zip(written, law.shapes, strict=True):
            wanted = [sizes.get(letter, ONE) for letter in letters or "11"]
            args.append(found := self._like(part, (wanted[0], wanted[1])))
            for letter, size in zip(letters or "11", shape(found), strict=True):
                self._unify(sizes.setdefault(letter, size), size, node)
        if self._letters.is_declared:
            return law.density(*args)
        self.required += [*law.conditions(*args), *law.support(*args)]
        return law.on_support(*args)


@lru_cache(maxsize=1 << 12)
def _has_bare_constant(node: Node) -> bool:
    if isinstance(node, Opaque) and node.name in (Form.IDENTITY, Form.ONES):
        return not node.args
    return any(map(_has_bare_constant, node.children))
