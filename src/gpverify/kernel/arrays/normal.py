"""Terms with arrays as polynomials and as plain numbers. Only a term that is defined has a form."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from operator import add, mul

from gpverify.kernel.arrays import derivatives, gaussian
from gpverify.kernel.arrays.algebra import Algebra, is_square
from gpverify.kernel.arrays.definiteness import Definiteness, Level, product_parts
from gpverify.kernel.arrays.entries import Entries, is_small
from gpverify.kernel.arrays.inverses import Inverses
from gpverify.kernel.arrays.moments import Moments
from gpverify.kernel.arrays.scalars import UNIT, Coefficient, Ratio, Scalars
from gpverify.kernel.arrays.stated import Stated
from gpverify.kernel.arrays.words import MakeSimplifier, Poly, Word, identity, product
from gpverify.kernel.errors import Rejected
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, block_rows, has_arrays, letters_of, op, put
from gpverify.syntax.operators import sqrt
from gpverify.syntax.substitution import multiply_all, substitute
from gpverify.syntax.terms import ONE, ArraySymbol, Term

_MOST_POWER = 12


class Normal:
    """With `entrywise`, each trace is written out as sums over entries."""

    def __init__(
        self, scalars: Scalars, stated: Stated, simplifier: MakeSimplifier, entrywise: bool
    ) -> None:
        self.scalars, self._stated, self.entrywise = scalars, stated, entrywise
        self.algebra = algebra = Algebra(scalars, simplifier, self._written_out)
        self.inverses = Inverses(algebra, lambda poly: self.level(algebra.term(poly)))
        self._moments = Moments(algebra, stated.random, stated.are_independent)
        self._entries = Entries(algebra)
        self._definiteness = Definiteness(
            scalars, self.array, self.number, self._stated_level, self._is_injective
        )
        self.definite: dict[Poly, int] = {}  # what hypotheses say of matrices that are no names
        self._is_assumed, self._integrals = False, 0
        self._arrays: dict[Term, Poly] = {}
        self._numbers: dict[Term, Term] = {}
        self._levels: dict[Term, Level] = {}

    @contextmanager
    def assuming(self, is_defined: bool) -> Iterator[None]:
        """Within this, the terms are known to be defined, and what that implies becomes a fact."""
        outer, self._is_assumed = self._is_assumed, is_defined
        try:
            yield
        finally:
            self._is_assumed = outer

    def forget(self) -> None:
        """Forms are worked out again, with the relations and facts that have been found since."""
        self._arrays, self._numbers, self._levels = {}, {}, {}
        self.algebra.forget_traces()

    def level(self, term: Term) -> Level:
        """Whether a term that is defined is positive definite, 1, or semidefinite, 0."""
        if term not in self._levels:
            self._levels[term] = None
            with self.assuming(False):
                try:
                    self._levels[term] = self._definiteness.level(term)
                except Rejected:
                    return None
        return self._levels[term]

    def _stated_level(self, term: Term) -> Level:
        if isinstance(term, ArraySymbol):
            return self._stated.level(term)
        return self.definite.get(self.array(term)) if self.definite and term.sort.shape else None

    def _is_injective(self, poly: Poly) -> bool:
        if len(poly.terms) != 1:
            return is_square(poly) and self.inverses.is_invertible(poly)
        ((word, value),) = poly.terms.items()
        return self.scalars.reciprocal(value) is not None and all(
            x in self.inverses.regular
            or self._stated.is_injective(x.term)
            or (x.kind in ("ones", "unit", "block") and not x.is_flipped)
            for x in word
        )

    def array(self, term: Term) -> Poly:
        if term not in self._arrays:
            if term.sort.shape:
                self._arrays[term] = self.algebra.settled(self._array(term))
            else:
                self._arrays[term] = identity(ONE).scaled(self._coefficient(term))
        return self._arrays[term]

    def _coefficient(self, term: Term) -> Coefficient:
        number = self.number(term)
        if not isinstance(number, t.Number | t.Symbol):
            self.scalars.need(t.Defined(number), self._is_assumed)
        return self.scalars.of(number)

    def _array(self, term: Term) -> Poly:
        match term:
            case ArraySymbol():
                return self._symbol(term)
            case t.Apply("add", parts):
                return reduce(add, map(self.array, parts))
            case t.Apply("neg", (part,)):
                return self.array(part).scaled(-UNIT)
            case t.Apply("mul"):
                scalars, arrays = product_parts(term)
                whole = reduce(lambda a, b: self.algebra.settled(a * b), map(self.array, arrays))
                return whole.scaled(self.array(multiply_all(scalars)).constant)
            case t.Apply("div", (top, bottom)) if not bottom.sort.shape:
                return self.array(top).scaled(self.array(1 / bottom).constant)
            case t.Apply("pow", (base, exponent)) if not exponent.sort.shape:
                return self._power(base, self.array(exponent).constant * 2)
            case t.Sum():
                return self._total(term)
            case t.Moment("E", (part,), (), t.TRUE):
                return self._moments.mean(self.array(part))
            case t.Moment("Var" | "Cov", parts, (), t.TRUE):
                return self._moments.covariance(self.array(parts[0]), self.array(parts[-1]))
            case _ if derivatives.is_derivative(term):
                value, needed = derivatives.derivative(term)
                if any(map(self._moments.is_random, term.children[1:])):
                    raise Rejected("a derivative by a random array is not derived")
                with self.assuming(False):
                    _ = [*map(self.array, needed)]
                    return self.array(value)
            case ArrayOp():
                return self._operation(term)
        raise Rejected(f"no rule applies to {term}")

    def _symbol(self, array: ArraySymbol) -> Poly:
        for index in array.indices:
            self.scalars.need(t.IsInteger(self.number(index)), self._is_assumed)
        self._stated.check_shape(array)
        if array.name in self._stated.random:
            if array.indices:
                raise Rejected("no rule applies to a family of random arrays")
            return self._moments.varying(array)
        level = self._stated.level(array)
        symmetric = level is not None or self._stated.is_symmetric(array)
        letter = self.algebra.letter(array, "symbol", (), symmetric)
        if self.entrywise and is_small(array):
            return self.algebra.joined(self._entries.cells(letter))
        self.algebra.semidefinite.update([letter] if level is not None else [])
        if level or self._stated.is_invertible(array):
            self.inverses.regular.update((letter, letter.flipped))
        return product((letter,))

    def _operation(self, term: ArrayOp) -> Poly:
        algebra, args = self.algebra, term.args
        match term.op:
            case "identity":
                return identity(algebra.dimension(args[0]))
            case "zeros":
                return Poly(*map(algebra.dimension, args), {})  # type: ignore[call-arg, arg-type]
            case "ones":
                rows, columns = (algebra.ones(algebra.dimension(size)) for size in args)
                return rows * columns.transposed
            case "unit":
                return self._unit(args[0], algebra.dimension(args[1]))
            case "blocks":
                return algebra.joined([[*map(self.array, row)] for row in block_rows(args)])
            case "transpose":
                return self.array(args[0]).transposed
            case "inverse":
                return self._inverse(args[0])
            case "kronecker":
                return algebra.kronecker(*map(self.array, args))
            case "vec":
                return algebra.vec(self.array(args[0]))
            case "diag" | "hadamard":
                parts = tuple(map(self.array, args))
                other = parts[0].like([]) if term.op == "hadamard" else Poly(parts[0].rows, ONE, {})
                _ = parts[-1] + other  # this rejects shapes that do not fit
                plain = term.with_children([*map(algebra.term, parts)])
                return product((algebra.letter(plain, term.op, parts, term.op == "diag"),))
        raise Rejected(f"no rule applies to {term}")

    def _unit(self, place: Term, size: Term) -> Poly:
        index = self.number(place)
        self.scalars.need(t.IsInteger(index) & (index >= 1) & (index <= size), self._is_assumed)
        if (
            isinstance(size, t.Number)
            and isinstance(index, t.Number)
            and 1 <= index.value <= size.value <= 4
        ):
            return self.algebra.embeddings([ONE] * int(size.value))[int(index.value) - 1]
        if size == ONE:
            return identity(ONE)
        return product((self.algebra.letter(op("unit", index, size), "unit"),))

    def _inverse(self, term: Term) -> Poly:
        poly = self.array(term)
        if not (self._is_assumed or self.level(term) or self.inverses.is_invertible(poly)):
            raise Rejected(f"could not show that {term} is invertible")
        return self.inverses.inverse(poly)

    def _power(self, base: Term, halves: Coefficient) -> Poly:
        if isinstance(halves, Ratio) or halves.q != 1 or abs(halves) > 2 * _MOST_POWER:
            raise Rejected("a matrix is raised only to small multiples of 1/2")
        poly, times = self.array(base), abs(int(halves))
        if halves < 0:
            inverse = self._inverse(base)
        if times % 2 == 0:
            poly, times = inverse if halves < 0 else poly, times // 2
        else:
            if not self._is_assumed and self.level(base) is None:
                raise Rejected(f"could not show that {base} is positive semidefinite")
            half = self.algebra.term(poly) ** (ONE / 2)
            root = self.algebra.letter(half, "root", (poly,), symmetric=True)
            self.algebra.relate(product((root, root)), poly)
            self.algebra.semidefinite.add(root)
            self.inverses.regular.update([root] if halves < 0 or self.level(base) else [])
            poly = self.inverses.inverse(product((root,))) if halves < 0 else product((root,))
        return reduce(mul, [poly] * times, identity(poly.rows) * identity(poly.columns))

    @contextmanager
    def _inside(self, node: t.Iterated) -> Iterator[t.Iterated]:
        """The sum over an index of the proof's own."""
        if node.where != t.TRUE or has_arrays(node.lower) or has_arrays(node.upper):
            raise Rejected("no rule applies to a sum of arrays under a condition")
        index, is_filled = self.scalars.index(node)
        with self.assuming(self._is_assumed and is_filled):
            yield replace(node, var=index, body=substitute(node.body, {node.var.name: index}))

    def _total(self, term: t.Sum) -> Poly:
        with self._inside(term) as node:
            body = self.array(node.body)
        total = body.like([])
        if node.var.name in body.rows.free | body.columns.free:
            raise Rejected("the shape of a summand varies")
        for word, value in body.terms.items():
            moving = [k for k, x in enumerate(word) if node.var.name in x.term.free]
            if not moving:
                number = self.scalars.of(replace(node, body=self.scalars.term(value)))
                total += product(word, body.rows).scaled(number)
                continue
            before, inside, after = (
                word[: moving[0]],
                word[moving[0] : moving[-1] + 1],
                word[moving[-1] + 1 :],
            )
            is_fixed = node.var.name not in self.scalars.term(value).free
            part = product(inside).scaled(UNIT if is_fixed else value)
            symmetric = part == part.transposed
            letter = self.algebra.letter(
                replace(node, body=self.algebra.term(part)), "total", (), symmetric
            )
            total += product((*before, letter, *after)).scaled(value if is_fixed else UNIT)
        return total

    def _written_out(self, word: Word) -> Coefficient | None:
        """The trace of a product with a sum in it is a sum of traces."""
        place = next((k for k, x in enumerate(word) if x.kind == "total"), None)
        if place is None:
            return self.scalars.of(self._entries.trace(word)) if self.entrywise else None
        letter = word[place]
        node = letter.flipped.term if letter.is_flipped else letter.term
        assert isinstance(node, t.Sum)
        index = t.Symbol("‹›")
        body = substitute(node.body, {node.var.name: index})
        factors = [x.term for x in word]
        factors[place] = op("transpose", body) if letter.is_flipped else body
        with self.assuming(False):
            total = replace(node, var=index, body=op("trace", multiply_all(factors)))
            return self.scalars.of(self.number(total))

    def number(self, term: Term) -> Term:
        """A term with no array that has the same value, and is defined only if this one is."""
        if not has_arrays(term):
            return self.scalars.plain(term)
        if term.sort.shape:
            raise Rejected(f"{term} is an array where a number is needed")
        if term not in self._numbers:
            self._numbers[term] = self._number(term)
        return self._numbers[term]

    def _number(self, term: Term) -> Term:
        match term:
            case t.Apply("mul", parts) if any(part.sort.shape for part in parts):
                scalars, arrays = product_parts(term)
                if not arrays:
                    return multiply_all(map(self.number, scalars))
                return self._signed(self.algebra.number(self._array(term)), term)
            case t.Apply("pow", (ArrayOp("norm", (inside,)), t.Number(2))):
                return self._squared_norm(inside)
            case ArrayOp("norm", (inside,)):
                return sqrt(self._squared_norm(inside))
            case t.Apply(_, parts):
                return term.with_children([*map(self.number, parts)])
            case t.Piecewise() | t.Indicator():
                with self.assuming(False):  # a case that does not apply need not be defined
                    return term.with_children(map(self._part, term.children))
            case t.Iterated():
                with self._inside(term) as node:
                    return replace(node, body=self.number(node.body))
            case ArrayOp("trace", (inside,)):
                return self._signed(self.algebra.number(self.array(inside)), term)
            case ArrayOp("det", (inside,)):
                return self._signed(self.inverses.determinant(self.array(inside)), inside)
            case ArrayOp("entry", (inside, i, j)):
                poly = self.array(inside)
                entry = self._unit(i, poly.rows).transposed * poly * self._unit(j, poly.columns)
                return self.scalars.term(self.algebra.number(entry))
            case ArrayOp("integral", (body, ArraySymbol() as x)):
                with self.assuming(False):
                    return self._integral(body, x)
        return self.scalars.term(self.algebra.number(self._array(term)))

    def _part(self, node: t.Node) -> t.Node:
        if isinstance(node, Term):
            return self.number(node)
        if not isinstance(node, t.Compare | t.IsInteger | t.And | t.Or | t.Not):
            raise Rejected(f"no rule applies to {node} beside arrays")
        return node.with_children(map(self._part, node.children))

    def _signed(self, value: Coefficient, matrix: Term) -> Term:
        """A trace, a determinant or a quadratic form, which has the sign of its matrix."""
        number = self.scalars.term(value)
        if isinstance(value, Ratio) and (level := self.level(matrix)) is not None:
            self.scalars.learn(number > 0 if level else number >= 0)
        return number

    def _squared_norm(self, term: Term) -> Term:
        poly = self.array(term)
        number = self.scalars.term(self.algebra.number(poly.transposed * poly))
        self.scalars.learn(number >= 0)
        return number

    def _integral(self, body: Term, bound: ArraySymbol) -> Term:
        if bound.columns != ONE or bound.indices or self._moments.is_random(body):
            raise Rejected("only an integral over a plain vector is derived")
        self._integrals += 1
        x = replace(bound, name=f"‹x{self._integrals}›")  # of which nothing is known
        self.array(body := put(body, bound, x))
        parts = gaussian.integrand(body, x)
        hessians = [self.array(parts.hessian(term)) for term in (-parts.exponent, parts.rest)]
        precision, bend = map(self.algebra.term, hessians)
        names = letters_of(precision) | letters_of(bend)
        if any(x.name in name for name in names) or not self.level(precision):
            raise Rejected(
                "could not show that the integrand is a quadratic times a Gaussian kernel"
            )
        return self.number(parts.integral(precision, bend))
