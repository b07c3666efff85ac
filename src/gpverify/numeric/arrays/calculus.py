"""Derivatives by differences, and Gaussian integrals by a rule that is exact for them.

Neither uses a rule of differentiation or a formula of matrix algebra, so both check the kernel's.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import product
from math import prod

from flint import arb, arb_mat, fmpq

from gpverify.numeric.arithmetic.reals import CannotEvaluate, Real, Undefined, ball, sign
from gpverify.numeric.arrays import matrices as m
from gpverify.numeric.arrays.matrices import Matrix
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, letters_of
from gpverify.syntax.operators import exp
from gpverify.syntax.queries import signed_factors

BITS = 900  # of the working precision, which two nested derivatives need
_STEP_BITS = (90, 220)  # of the step, for the outer and the inner derivative
_MOST_DEGREE, _MOST_LENGTH = 5, 4
_NOT_GAUSSIAN = "only integrals of a polynomial against a Gaussian kernel are evaluated"


def slopes(function: Callable[[Matrix], Matrix], at: Matrix, depth: int) -> list[Matrix]:
    """The derivative by each entry, row by row. `depth` counts the derivatives around this one."""
    if depth >= len(_STEP_BITS):
        raise CannotEvaluate("a derivative of order 3 or more is not evaluated")
    step, middle, found = fmpq(1, 2 ** _STEP_BITS[depth]), function(at), []
    for place in range(at.nrows() * at.ncols()):
        shift = m.unit(at.nrows(), at.ncols(), place) * step
        try:
            above, below = (function(arb_mat(m.add(at, x))) for x in (shift, -shift))
        except Undefined:
            raise CannotEvaluate("the point of a derivative is at the edge of a domain") from None
        bend = m.subtract(m.add(above, below), m.scale(middle, fmpq(2)))
        slope = m.scale(m.subtract(above, below), 1 / (2 * step))
        allowed = sum((abs(ball(x)) for x in slope.entries()), arb(1)) * step**2 * 2**30
        if not all(abs(ball(x)) < allowed for x in bend.entries()):
            raise CannotEvaluate("the function does not seem smooth")
        found.append(m.blurred(slope, arb(step**2 * 2**40)))
    return found


def integral(body: t.Term, name: str, length: int, at: Callable[[t.Term, Matrix], Matrix]) -> Real:
    """∫ polynomial · exp(quadratic), by the three-point rule of Gauss and Hermite on each axis."""
    kernel: list[t.Term] = []
    degree = 0
    for factor, divides in _factors(body):
        if _is_gaussian(factor, name):
            kernel.append(1 / factor if divides else factor)
        else:
            degree += _MOST_DEGREE + 1 if divides else _degree(factor, name)
    if degree > _MOST_DEGREE or not kernel or length > _MOST_LENGTH:
        raise CannotEvaluate(_NOT_GAUSSIAN)
    weight = reduce(lambda x, y: x * y, kernel)

    def level(*places: int) -> arb:
        point = m.of(length, 1, [places.count(k) for k in range(length)])
        if not sign(value := at(weight, point)[0, 0]):
            raise CannotEvaluate("the Gaussian kernel has a factor 0")
        return abs(ball(value)).log()

    axes, origin = range(length), level()
    ones = [level(i) for i in axes]
    precision = arb_mat([[ones[i] + ones[j] - origin - level(i, j) for j in axes] for i in axes])
    pull = arb_mat([[ones[i] - origin + precision[i, i] / 2] for i in axes])
    if m.definiteness(precision) < 1:
        raise CannotEvaluate("the Gaussian kernel does not decay in every direction")
    centre, spread = m.inverse(precision) * pull, _cholesky(m.inverse(precision))
    total = arb(0)
    for nodes in product((-1, 0, 1) if degree > 1 else (0,), repeat=length):
        z = arb_mat([[arb(3).sqrt() * node] for node in nodes])
        share = prod(fmpq(1, 6) if node else fmpq(2, 3) for node in nodes) if degree > 1 else 1
        unweighted = (arb(3) * sum(map(abs, nodes)) / 2).exp()
        total += ball(at(body, centre + spread * z)[0, 0]) * unweighted * share
    return total * spread.det() * (2 * arb.pi()).sqrt() ** length  # type: ignore[no-any-return]


def _cholesky(a: Matrix) -> Matrix:
    n = a.nrows()
    lower = arb_mat(n, n)
    for i in range(n):
        for j in range(i + 1):
            rest = a[i, j] - sum((lower[i, k] * lower[j, k] for k in range(j)), arb(0))
            lower[i, j] = rest.sqrt() if i == j else rest / lower[j, j]
    return lower


def _factors(term: t.Term) -> Iterator[tuple[t.Term, bool]]:
    """The scalar factors. A product with arrays in it stays whole."""
    parts = list(signed_factors(term))
    if any(part.sort.shape for part, _ in parts):
        arrays = t.Apply("mul", tuple(part for part, _ in parts if part.sort.shape))
        parts = [*[pair for pair in parts if not pair[0].sort.shape], (arrays, False)]
    return iter(parts)


def _is_gaussian(term: t.Term, name: str) -> bool:
    """Whether it is a constant times the exponential of a quadratic."""
    match term:
        case _ if name not in letters_of(term):
            return True
        case t.Apply("exp", (exponent,)):
            return _degree(exponent, name) <= 2
        case t.Apply("pow", (base, exponent)):
            is_fixed = name not in letters_of(exponent)
            return (
                _is_gaussian(base, name)
                if is_fixed
                else (base == t.EULER and _is_gaussian(exp(exponent), name))
            )
        case t.Apply("mul" | "div" | "neg" | "sqrt", parts):
            return all(_is_gaussian(part, name) for part in parts)
    return False


def _degree(term: t.Term, name: str) -> int:
    """The degree of a polynomial in the array, or more than the rule can integrate."""
    match term:
        case _ if name not in letters_of(term):
            return 0
        case t.ArraySymbol():
            return 1
        case t.Apply("add" | "neg", parts) | ArrayOp("transpose" | "trace" | "blocks", parts):
            return max(_degree(part, name) for part in parts)
        case t.Apply("mul", parts):
            return sum(_degree(part, name) for part in parts)
        case t.Apply("div", (top, bottom)) if name not in letters_of(bottom):
            return _degree(top, name)
        case t.Apply("pow", (ArrayOp("norm", (inside,)), t.Number(value))) if value == 2:
            return 2 * _degree(inside, name)
        case t.Apply("pow", (base, t.Number(value))) if value.denominator == 1 and value > 0:
            return int(value) * _degree(base, name)
        case t.Apply("log", (inside,)) if _is_gaussian(inside, name):
            return 2
        case t.Sum(body=inside) | ArrayOp("entry", (inside, *_)):
            return _degree(inside, name)
    return _MOST_DEGREE + 1
