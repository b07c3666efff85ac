"""What a term and a condition come to at a point, and how sure that is."""

from dataclasses import dataclass
from fractions import Fraction
from math import log2, nan
from typing import Literal, TypeAlias

from flint import arb, ctx, fmpq

from gpverify.numeric.arithmetic.reals import Real, ball, known_sign, to_fraction, working_bits
from gpverify.syntax.terms import Term

Certificate: TypeAlias = Literal["exact", "ball"] | None

_READING_BITS = 512  # at which an exact irrational is turned into a ball
_SHOWN_BITS = 100  # a longer rational is shown as a decimal


@dataclass(slots=True)
class Value:
    """A number, or why there is none. `certified` is None where an error is only estimated."""

    kind: Literal["number", "undefined", "divergent", "unknown"]
    number: Real | None = None
    certified: Certificate = None
    reason: str = ""
    culprit: Term | None = None
    cost: int = 0
    negative_base: bool = False  # the culprit is a power, such as (-8)^(1/3)

    @property
    def real(self) -> Real:
        """The number of a value that has one."""
        assert self.number is not None
        return self.number

    @property
    def exact(self) -> Fraction | None:
        x = self.number
        return to_fraction(x) if type(x) is fmpq else None

    @property
    def ball(self) -> arb | None:
        if self.number is None or type(self.number) is arb:
            return self.number
        with ctx.workprec(max(ctx.prec, _READING_BITS)):
            return ball(self.number)

    @property
    def sign(self) -> int | None:
        near = self.number if type(self.number) is fmpq else self.ball
        return None if near is None else known_sign(near)

    @property
    def digits(self) -> int:
        """The correct significant digits, up to a thousand."""
        if self.certified == "exact" or (near := self.ball) is None:
            return 0 if self.number is None else 1000
        return max(0, min(1000, int(near.rel_accuracy_bits() / log2(10))))

    def __float__(self) -> float:
        return nan if (near := self.ball) is None else float(near)

    def text(self, digits: int = 15) -> str:
        x = self.number
        if x is None:
            return self.kind
        if type(x) is fmpq and x.height_bits() <= _SHOWN_BITS:
            return str(x)
        if self.sign is None:
            return f"0 ± {ball(x).abs_upper().str(2, radius=False)}"
        with ctx.workprec(working_bits(digits) + _READING_BITS):
            return str(ball(x).mid().str(max(1, min(digits, self.digits)), radius=False))


@dataclass(slots=True)
class Truth:
    """`holds` is None if undecided. A truth that is not `certain` is agreement to `digits`.

    `zero` marks sides that are both 0, or cannot be told from it, which is weak evidence.
    """

    holds: bool | None
    certain: bool = False
    digits: int = 0
    zero: bool = False
    certified: Certificate = None
    lhs: Value | None = None
    rhs: Value | None = None
    reason: str = ""
    cost: int = 0

    @property
    def fault(self) -> Value | None:
        """The first side that is undefined or divergent."""
        sides = (self.lhs, self.rhs)
        return next((s for s in sides if s and s.kind in ("undefined", "divergent")), None)
