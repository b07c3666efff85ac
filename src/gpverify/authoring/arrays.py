"""Vectors and matrices, for proof files. `A @ B` and `A * B` are both the matrix product."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gpverify.authoring.recording import note_declaration
from gpverify.errors import GpverifyError
from gpverify.library import arrays as laws
from gpverify.syntax.arrays import nodes
from gpverify.syntax.arrays.nodes import Operation, op, shape
from gpverify.syntax.names import SLOT
from gpverify.syntax.terms import (
    ONE,
    ArraySymbol,
    Condition,
    Domain,
    Independent,
    Term,
    TermLike,
    as_term,
)

__all__ = [
    "blocks", "det", "diag", "diagonal", "dirichlet", "entry", "family", "gradient", "hadamard",
    "hessian", "identity", "independent", "integral", "inverse", "jacobian", "kronecker", "matrix",
    "multinomial", "norm", "normal", "ones", "positive_definite", "positive_semidefinite",
    "random_vector", "rank", "symmetric", "trace", "transpose", "vec", "vector", "wishart", "zeros",
]  # fmt: skip


def _declared(name: str, rows: TermLike, columns: TermLike, domain: Domain) -> ArraySymbol:
    if not isinstance(name, str) or len(name.split()) != 1:
        raise GpverifyError('give one name as text, as in matrix("A", n, p)')
    note_declaration(name, domain)
    return ArraySymbol(name, as_term(rows), as_term(columns), (), domain)


def matrix(name: str, rows: TermLike, columns: TermLike) -> ArraySymbol:
    return _declared(name, rows, columns, "real")


def vector(name: str, length: TermLike) -> ArraySymbol:
    """A column."""
    return _declared(name, length, ONE, "real")


def random_vector(name: str, length: TermLike) -> ArraySymbol:
    return _declared(name, length, ONE, "random")


@dataclass(frozen=True)
class ArrayFamily:
    """Arrays `x[i]` of one shape."""

    member: ArraySymbol

    def __getitem__(self, index: TermLike) -> ArraySymbol:
        return replace(self.member, indices=(as_term(index),))

    __iter__ = None  # it has no last member


def family(name: str, rows: TermLike, columns: TermLike = 1) -> ArrayFamily:
    return ArrayFamily(replace(_declared(name + SLOT, rows, columns, "real"), name=name))


def _operation(name: Operation) -> Callable[..., Term]:
    count = 2 if name in ("kronecker", "hadamard") else 1

    def apply(*args: TermLike) -> Term:
        if len(args) != count:
            raise GpverifyError(f"{name} takes {count} argument(s), not {len(args)}")
        return op(name, *map(as_term, args))

    return apply


transpose, inverse, trace = _operation("transpose"), _operation("inverse"), _operation("trace")
det, rank, norm, vec = _operation("det"), _operation("rank"), _operation("norm"), _operation("vec")
diag, diagonal, identity = _operation("diag"), _operation("diagonal"), _operation("identity")
kronecker, hadamard = _operation("kronecker"), _operation("hadamard")


def ones(rows: TermLike, columns: TermLike = 1) -> Term:
    return op("ones", as_term(rows), as_term(columns))


def zeros(rows: TermLike, columns: TermLike = 1) -> Term:
    return op("zeros", as_term(rows), as_term(columns))


def entry(array: Term, row: TermLike, column: TermLike = 1) -> Term:
    """Rows and columns are counted from 1."""
    return op("entry", as_term(array), as_term(row), as_term(column))


def blocks(rows: Sequence[Sequence[TermLike]]) -> Term:
    """`blocks([[A, B], [C, D]])`. A number is a block of one entry."""
    if not rows or not all(
        isinstance(row, Sequence) and len(row) == len(rows[0]) > 0 for row in rows
    ):
        raise GpverifyError("blocks takes a list of rows of one length, as in [[A, B], [C, D]]")
    return nodes.blocks([[*map(as_term, row)] for row in rows])


def symmetric(array: Term) -> Condition:
    return as_term(array).eq(transpose(array))


def positive_definite(array: Term) -> Condition:
    return nodes.definite(as_term(array))


def positive_semidefinite(array: Term) -> Condition:
    return nodes.definite(as_term(array), strictly=False)


def independent(one: ArraySymbol, other: ArraySymbol) -> Condition:
    if not all(isinstance(x, ArraySymbol) and x.domain == "random" for x in (one, other)):
        raise GpverifyError('independent takes two vectors that random_vector("x", n) declared')
    return Independent((one,), (other,))


def _variable(by: object) -> ArraySymbol:
    if not isinstance(by, ArraySymbol):
        raise GpverifyError(f"{by} is not a vector or a matrix that was declared")
    return by


def gradient(by: ArraySymbol, at: Term | None = None) -> Callable[[TermLike], Term]:
    """`gradient(w)(f)` has the shape of w. Its entries vary freely, even if it is symmetric."""
    return lambda body: op(
        "gradient", as_term(body), _variable(by), as_term(by if at is None else at)
    )


def jacobian(by: ArraySymbol) -> Callable[[Term], Term]:
    """`jacobian(x)(f)` has a row for each entry of f."""
    return lambda body: transpose(gradient(by)(body))


def hessian(by: ArraySymbol) -> Callable[[TermLike], Term]:
    return lambda body: gradient(by)(gradient(by)(body))


def integral(over: ArraySymbol) -> Callable[[TermLike], Term]:
    """`integral(x)(f)` runs over all real vectors x."""
    if shape(_variable(over))[1] != ONE or over.indices:
        raise GpverifyError(f"an integral runs over a vector, which {over} is not")
    return lambda body: op("integral", as_term(body), over)


def _density(law: laws.ArrayLaw) -> Callable[..., Term]:
    def at(*args: TermLike) -> Term:
        if len(args) != len(law.shapes):
            raise GpverifyError(
                f"this density takes a point and {len(law.shapes) - 1} parameter(s)"
            )
        return law.density(*map(as_term, args))

    return at


normal, wishart = _density(laws.NORMAL), _density(laws.WISHART)
dirichlet, multinomial = _density(laws.DIRICHLET), _density(laws.MULTINOMIAL)
