"""Which matrices are positive definite or semidefinite, from the way they are built."""

from collections.abc import Callable

from gpverify.kernel.arrays.scalars import Scalars
from gpverify.kernel.arrays.words import Poly
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, has_arrays, shape, transposed
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import ONE, Term

Level = int | None  # 1 for definite, 0 for semidefinite, None if neither is shown


def product_parts(term: Term) -> tuple[list[Term], list[Term]]:
    """The scalar factors of a product, and its arrays in order.

    A 1 × 1 run such as xᵀy is a scalar, unless it is all that the product has.
    """
    scalars: list[Term] = []
    runs: list[list[Term]] = [[]]
    for factor in term.args if isinstance(term, t.Apply) and term.op == "mul" else [term]:
        if not factor.sort.shape:
            scalars.append(factor)
            continue
        runs[-1].append(factor)
        if shape(runs[-1][0])[0] == shape(factor)[1] == ONE:
            runs.append([])
    arrays = runs.pop() or (runs.pop() if runs and not scalars and len(runs) == 1 else [])
    return scalars + [multiply_all(run) for run in runs], arrays


class Definiteness:
    """It is asked only about terms that are defined. `stated` holds what the hypotheses say."""

    def __init__(
        self,
        scalars: Scalars,
        poly: Callable[[Term], Poly],
        number: Callable[[Term], Term],
        stated: Callable[[Term], Level],
        is_injective: Callable[[Poly], bool],
    ) -> None:
        self._scalars, self._poly, self._number = scalars, poly, number
        self._stated, self._is_injective = stated, is_injective

    def level(self, term: Term) -> Level:
        said = self._stated(term)
        built = None if said else self._built(term)
        return said if built is None else built

    def _built(self, term: Term) -> Level:
        match term:
            case ArrayOp("identity"):
                return 1
            case ArrayOp("inverse", (inside,)):
                return None if self.level(inside) is None else 1
            case ArrayOp("transpose" | "trace", (inside,)):
                return self.level(inside)
            case ArrayOp("kronecker", parts):
                return _least([*map(self.level, parts)])
            case t.Moment("Var" | "Cov", parts) if len(set(parts)) == 1:
                return 0
            case t.Apply("mul"):
                scalars, arrays = product_parts(term)
                middle = (
                    self._of_chain([x for array in arrays for x in _chain(array)]) if arrays else 1
                )
                return (
                    None if middle is None else _least([middle, self._sign(multiply_all(scalars))])
                )
            case _ if not term.sort.shape:
                return self._sign(term)
            case t.Apply("add", parts):
                levels = [*map(self.level, parts)]
                return None if None in levels else int(1 in levels)
            case t.Apply("div", (top, bottom)):
                return _least([self.level(top), self._sign(bottom)])
            case t.Apply("pow", (base, _)):
                return self.level(base)
        return None

    def _sign(self, number: Term) -> Level:
        plain = self._number(number) if has_arrays(number) else number
        return (
            1 if self._scalars.shows(plain > 0) else 0 if self._scalars.shows(plain >= 0) else None
        )

    def _of_chain(self, arrays: list[Term]) -> Level:
        """BᵀMB is semidefinite if M is, and definite if M is and B has full column rank."""
        if len(arrays) < 2:
            return self.level(arrays[0]) if arrays else 1
        last = self._poly(arrays[-1])
        if self._poly(transposed(arrays[0])) != last:
            return None
        inside = self._of_chain(arrays[1:-1])
        return inside and int(self._is_injective(last))


def _least(levels: list[Level]) -> Level:
    return None if None in levels else int(0 not in levels)


def _chain(array: Term) -> list[Term]:
    """The factors of a product of arrays alone, with a transpose taken inside it."""
    match array:
        case t.Apply("mul", parts) if not product_parts(array)[0]:
            return [x for part in parts for x in _chain(part)]
        case ArrayOp("transpose", (inside,)):
            return [transposed(x) for x in reversed(_chain(inside))]
    return [array]
