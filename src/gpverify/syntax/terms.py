"""Terms and conditions. They are immutable, and nothing is simplified when they are built.

At a point, a term is either a finite real number or undefined, and a condition is true or false.
A comparison or an integer test is false where one of its terms is undefined.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Rational
from typing import Literal, NoReturn, TypeAlias

from gpverify.errors import GpverifyError
from gpverify.syntax.nodes import Node as Node
from gpverify.syntax.nodes import Sort, remembered

Comparison: TypeAlias = Literal["=", "!=", "<", "<=", ">", ">="]
NEGATED: dict[Comparison, Comparison] = {
    "=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
}  # fmt: skip
Domain: TypeAlias = Literal[
    "real", "positive", "nonnegative", "integer", "natural", "positive_integer", "random", "event"
]
MomentKind: TypeAlias = Literal["E", "Var", "Cov", "Corr", "SD", "P"]
Randomness: TypeAlias = Literal["random", "event", "uncorrelated", "independent", "iid"]


@dataclass(frozen=True, eq=False)
class Term(Node):
    """A formula with a value: a real number, unless its `sort` says otherwise."""

    def __add__(self, other: TermLike) -> Term:
        return _extend("add", self, as_term(other))

    def __radd__(self, other: TermLike) -> Term:
        return as_term(other) + self

    def __sub__(self, other: TermLike) -> Term:
        return self + -as_term(other)

    def __rsub__(self, other: TermLike) -> Term:
        return as_term(other) - self

    def __mul__(self, other: TermLike) -> Term:
        return _extend("mul", self, as_term(other))

    def __rmul__(self, other: TermLike) -> Term:
        return as_term(other) * self

    __matmul__, __rmatmul__ = __mul__, __rmul__

    def __truediv__(self, other: TermLike) -> Term:
        return Apply("div", (self, as_term(other)))

    def __rtruediv__(self, other: TermLike) -> Term:
        return as_term(other) / self

    def __pow__(self, other: TermLike) -> Term:
        return Apply("pow", (self, as_term(other)))

    def __rpow__(self, other: TermLike) -> Term:
        return as_term(other) ** self

    def __neg__(self) -> Term:
        return Apply("neg", (self,))

    def __pos__(self) -> Term:
        return self

    def __abs__(self) -> Term:
        return Apply("abs", (self,))

    def __lt__(self, other: TermLike) -> Compare:
        return Compare(self, "<", as_term(other))

    def __le__(self, other: TermLike) -> Compare:
        return Compare(self, "<=", as_term(other))

    def __gt__(self, other: TermLike) -> Compare:
        return Compare(self, ">", as_term(other))

    def __ge__(self, other: TermLike) -> Compare:
        return Compare(self, ">=", as_term(other))

    def eq(self, other: TermLike) -> Compare:
        return Compare(self, "=", as_term(other))

    def ne(self, other: TermLike) -> Compare:
        return Compare(self, "!=", as_term(other))


TermLike: TypeAlias = Term | int | Fraction


@dataclass(frozen=True, eq=False)
class Condition(Node):
    """A formula with a truth value."""

    _is_truth = True

    def __and__(self, other: Condition) -> Condition:
        return And((self, as_condition(other)))

    def __or__(self, other: Condition) -> Condition:
        return Or((self, as_condition(other)))

    def __invert__(self) -> Condition:
        return Not(self)

    def __bool__(self) -> NoReturn:
        raise GpverifyError(
            "a condition has no Python truth value: write (0 < x) & (x < 1) for 0 < x < 1, "
            "and &, |, ~ for and, or, not"
        )


@dataclass(frozen=True, eq=False)
class Number(Term):
    """An exact rational. `places` counts the digits after the point if it was written that way."""

    value: Fraction
    places: int | None = None


@dataclass(frozen=True, eq=False)
class Symbol(Term):
    """A real variable. `domain` is a Python declaration: back ends read only hypotheses."""

    name: str
    domain: Domain | None = field(default=None, compare=False)

    @remembered
    def free(self) -> frozenset[str]:
        return frozenset([self.name])


@dataclass(frozen=True, eq=False)
class UnknownCall(Symbol):
    """A call such as `p(y|m)` that is taken as one unknown number. `name` is its written form.

    It unfolds to the symbol of that name. Its `args` only describe it: they are not its children,
    and are None where they are no terms, as in `P(X > 0)`. `separators` are the signs between them.
    """

    function: str = field(default="", compare=False)
    args: tuple[Term | None, ...] = field(default=(), compare=False)
    separators: str = field(default="", compare=False)


@dataclass(frozen=True, eq=False)
class Indexed(Term):
    """A member of a family, which has a real value at all integer indices and at no others.

    A family and a symbol of the same name are unrelated.
    """

    name: str
    indices: tuple[Term, ...]
    domain: Domain | None = field(default=None, compare=False)

    @remembered
    def family_names(self) -> frozenset[str]:
        return frozenset([self.name]).union(*[index.family_names for index in self.indices])


@dataclass(frozen=True, eq=False)
class RandomSymbol(Term):
    """A real random variable, or with `indices` one of a family of them."""

    name: str
    indices: tuple[Term, ...] = ()

    @remembered
    def sort(self) -> Sort[Term]:
        return Sort(random=True)


@dataclass(frozen=True, eq=False)
class Moment(Term):
    """`E`, `Var`, `Cov`, `Corr` or `SD` of the `args`, or `P` of the event that one indicates.

    It is conditional on the `event`, and on the values of the `given`, of which it is a function.
    """

    kind: MomentKind
    args: tuple[Term, ...]
    given: tuple[Term, ...]
    event: Condition

    @remembered
    def sort(self) -> Sort[Term]:
        return Sort(self._shape(), any(part.sort.random for part in self.given))

    def _shape(self) -> tuple[Term, ...]:
        """The covariance of two vectors is a matrix with a row for each entry of the first."""
        first, last = self.args[0].sort.shape, self.args[-1].sort.shape
        if self.kind == "E" or not (first or last):
            return first
        return first[0] if first else ONE, last[0] if last else ONE


@dataclass(frozen=True, eq=False)
class ArraySymbol(Term):
    """A real matrix, or with `indices` one of a family of them. A vector has one column."""

    name: str
    rows: Term
    columns: Term
    indices: tuple[Term, ...] = ()
    domain: Domain | None = field(default=None, compare=False)

    @remembered
    def sort(self) -> Sort[Term]:
        return Sort(() if self.rows == self.columns == ONE else (self.rows, self.columns))


@dataclass(frozen=True, eq=False)
class Apply(Term):
    """An operator of the table in `operators.py`, applied."""

    op: str
    args: tuple[Term, ...] = ()

    def _shape(self) -> tuple[Term, ...]:
        found: tuple[Term, ...] = ()
        for shape in filter(None, [arg.sort.shape for arg in self.args]):
            found = (found[0], shape[1]) if found and self.op == "mul" else found or shape
            found = () if found == (ONE, ONE) else found
        return found


@dataclass(frozen=True, eq=False)
class Opaque(Term):
    """A call of a function about which nothing is known, or only that it is `smooth` everywhere.

    The name of a smooth function's derivative has a prime added.
    """

    name: str
    args: tuple[Term, ...]
    smooth: bool = False


@dataclass(frozen=True, eq=False)
class Named(Term):
    """Means `body`, and is shown as the LaTeX `label` with `#1`, `#2`, … standing for `args`.

    If it `is_density`, the arguments are a point and then parameters, as in `f(x; a, b)`.
    """

    label: str
    args: tuple[Term, ...]
    body: Term
    is_density: bool = field(default=False, compare=False)

    @remembered
    def free(self) -> frozenset[str]:
        return self.body.free

    @remembered
    def sort(self) -> Sort[Term]:
        return self.body.sort


@dataclass(frozen=True, eq=False)
class Piecewise(Term):
    """The value beside the first true guard; undefined if there is none.

    The terms in that guard and in those before it must be defined.
    """

    values: tuple[Term, ...]
    guards: tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class Indicator(Term):
    """1 where the condition is true, else 0. The terms in the condition must be defined."""

    condition: Condition


@dataclass(frozen=True, eq=False)
class Binder(Node):
    """Binds `var` in the `scoped` children, which come next. The rest are outside its reach."""

    var: Symbol

    @property
    def scoped(self) -> tuple[Node, ...]:
        return self.children[1:2]

    @property
    def outer(self) -> tuple[Node, ...]:
        return self.children[1 + len(self.scoped) :]

    @remembered
    def free(self) -> frozenset[str]:
        inside = frozenset[str]().union(*[part.free for part in self.scoped]) - {self.var.name}
        return inside.union(*[part.free for part in self.outer])


@dataclass(frozen=True, eq=False)
class Iterated(Binder, Term):
    """A sum or product over the integers from `lower` to `upper` that satisfy `where`.

    Each bound is an integer, `OO` or `-OO`. The range is empty whenever `upper < lower`. An
    infinite one is the limit of partial results, taken at each end separately.
    """

    body: Term
    where: Condition
    lower: Term
    upper: Term

    @property
    def scoped(self) -> tuple[Node, ...]:
        return self.body, self.where

    def _shape(self) -> tuple[Term, ...]:
        return self.body.sort.shape


class Sum(Iterated):
    pass


class Product(Iterated):
    pass


@dataclass(frozen=True, eq=False)
class Integral(Binder, Term):
    """An oriented integral. It converges at each end and each singular point separately."""

    body: Term
    lower: Term
    upper: Term


@dataclass(frozen=True, eq=False)
class Limit(Binder, Term):
    """A finite limit as the real `var` tends to `to`, which may be `OO` or `-OO`."""

    body: Term
    to: Term
    side: Literal["both", "above", "below"] = "both"


@dataclass(frozen=True, eq=False)
class Derivative(Binder, Term):
    """The two-sided derivative of `body` by `var`, taken at `at` (usually that same symbol)."""

    body: Term
    at: Term

    def _shape(self) -> tuple[Term, ...]:
        return self.body.sort.shape


@dataclass(frozen=True, eq=False)
class Compare(Condition):
    lhs: Term
    op: Comparison
    rhs: Term


@dataclass(frozen=True, eq=False)
class IsInteger(Condition):
    term: Term


@dataclass(frozen=True, eq=False)
class Defined(Condition):
    """The term has a finite real value; in particular its integrals and series converge."""

    term: Term


@dataclass(frozen=True, eq=False)
class And(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class Or(Condition):
    parts: tuple[Condition, ...]


@dataclass(frozen=True, eq=False)
class Not(Condition):
    part: Condition


@dataclass(frozen=True, eq=False)
class ForAll(Binder, Condition):
    """`body` is true at every integer from `lower` to `upper`, which may be `-OO` and `OO`."""

    body: Condition
    lower: Term
    upper: Term


@dataclass(frozen=True, eq=False)
class IsRandom(Condition):
    """A hypothesis that a symbol or a family is random. An event is 1 if it occurs, and else 0.

    The kinds after `event` say how the members of a family are related.
    """

    subject: Term
    kind: Randomness = "random"


@dataclass(frozen=True, eq=False)
class Independent(Condition):
    """The `left` together are independent of the `right` together, once the `given` are known."""

    left: tuple[Term, ...]
    right: tuple[Term, ...]
    given: tuple[Term, ...] = ()


TRUE, FALSE = And(()), Or(())
ZERO, ONE = Number(Fraction(0)), Number(Fraction(1))
PI, EULER = Apply("pi"), Apply("e")
OO = Apply("oo")  # Only a bound or the end of a limit. As a value it is undefined.


def _extend(op: str, left: Term, right: Term) -> Term:
    """Keep `a + b + c` flat, so that a long formula is not a deep one."""
    head = left.args if isinstance(left, Apply) and left.op == op else (left,)
    return Apply(op, (*head, right))


def as_term(value: object) -> Term:
    """A term from a term or an exact number. Anything else is refused with the fix."""
    if isinstance(value, Term):
        return value
    if type(value) is int:
        return Number(Fraction(value))
    if type(value) is Fraction:
        return Number(value)
    if isinstance(value, bool):
        raise GpverifyError(
            f"a formula holds the Python value {value}: write x.eq(y) for x == y, "
            "and indicator(...) to use a condition as a number"
        )
    if isinstance(value, Rational):
        return Number(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, float):
        raise GpverifyError(
            f'the float {value!r} is not exact: write Fraction(1, 2) for 1/2, number("{value!r}") '
            "for a decimal, or oo for infinity"
        )
    if isinstance(value, Condition):
        raise GpverifyError(f"{value} is a condition: write indicator(...) to use it as a number")
    fix = "convert it with from_sympy(...)" if hasattr(value, "free_symbols") else "use a term"
    raise GpverifyError(f"a {type(value).__name__} cannot stand in a formula: {fix}")


def as_condition(value: object) -> Condition:
    """The value itself if it is a condition. Anything else is refused with the fix."""
    if isinstance(value, Condition):
        return value
    raise GpverifyError(
        f"expected a condition, not a {type(value).__name__}: "
        "write x.eq(y) for x == y, x.ne(y) for x != y, and brackets as in (0 < x) & (x < 1)"
    )
