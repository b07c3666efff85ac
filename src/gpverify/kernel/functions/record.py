"""The record of an operator, and the pieces that records are written with."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, Protocol, TypeAlias

from gpverify.kernel.algebra.polynomials import Poly
from gpverify.kernel.functions.sign_sets import ANY, POSITIVE, Signs
from gpverify.syntax.terms import TRUE, ZERO, Apply, Condition, Not, Or, Term, TermLike, as_term

Formula: TypeAlias = Callable[..., Term]  # of the arguments
Axioms: TypeAlias = Callable[..., list[Condition]]
HALF = Fraction(1, 2)
MAX_SHIFT = 24  # steps of a recurrence such as Γ(x + 1) = xΓ(x)


class Arithmetic(Protocol):
    """What a reduction may use of the ring that it works in."""

    def ask(self, condition: Condition) -> bool: ...
    def times(self, *factors: Poly) -> Poly: ...


@dataclass(frozen=True)
class Smooth:
    """An operator's derivative by the argument at `position`, the others being constant.

    Where the operator is defined and `region` is true, it has derivatives of all orders, and both
    remain so nearby.
    """

    derivative: Formula
    region: Callable[..., Condition] = lambda *_: TRUE
    position: int = 0


@dataclass(frozen=True)
class Function:
    """What is true of a call wherever it is defined. Each default claims nothing."""

    # Side conditions.
    sign: Callable[..., Signs] = lambda *_: ANY  # from the signs of the arguments
    integer: Literal["always", "on integers"] | None = None
    increasing: bool = False  # strictly
    axioms: Axioms = lambda *_: []  # for the solver; takes the call, then its arguments
    sharp_axioms: Axioms = lambda *_: []  # nonlinear bounds, which only an inequality needs
    sharp_pair_axioms: Axioms = lambda *_: []  # the same, about two calls
    ball: Callable[..., Any] | None = None  # Arb's enclosure, from those of the arguments

    # Algebra. Each result is defined, and equal to the call, wherever the call is defined.
    definition: Formula | None = None  # if the operator is notation for others
    # A simpler term or None, from an `Arithmetic` and the normal forms of the arguments.
    reduction: Callable[..., Term | None] = lambda *_: None

    # Calculus.
    continuous: bool = False  # on all of its domain, in all arguments together
    continuous_at_fixed: int | None = None  # or so once the argument at this position is fixed
    smooth: Smooth | None = None
    # The call in other operators. Where that is defined, so is the call, and they agree.
    smooth_form: Formula | None = None
    # What the call eventually equals as its argument tends to ∞, to -∞, or to 0 from above.
    at_infinity: Formula | None = None
    at_minus_infinity: Formula | None = None
    above_zero: Formula | None = None


def implies(premise: Condition, conclusion: Condition) -> Condition:
    return Or((Not(premise), conclusion))


def same_sign(x: Term, y: Term) -> Condition:
    return Or(((x > 0) & (y > 0), x.eq(0) & y.eq(0), (x < 0) & (y < 0)))


def bounded_by(size: TermLike) -> Term:
    """Stands for a quantity that is eventually at most a constant times `size` in magnitude."""
    return Apply("bounded_by", (as_term(size),))


def positive(*_: Signs) -> Signs:
    return POSITIVE


def sign_of_first(first: Signs, *_: Signs) -> Signs:
    return first


def bounded_odd(v: Term, x: Term) -> list[Condition]:
    """The axioms of a function such as tanh, which has the sign of x and stays within ±1."""
    return [v > -1, v < 1, same_sign(v, x)]


def undone(inverse: str, x: Poly) -> Term | None:
    """y, if x is `inverse(y)`: for sin(arcsin y) = y."""
    return x.term.args[0] if isinstance(x.term, Apply) and x.term.op == inverse else None


def odd(function: Formula, x: Poly) -> Term | None:
    """f(-y) = -f(y), so that the argument of an odd function has a positive lead."""
    if not x:
        return ZERO
    return -function(-x.term) if x.lead < 0 else None
