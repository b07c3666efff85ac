"""What the numeric check reports. Plain data, and cheap to import."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from gpverify.syntax.terms import Term


@dataclass(frozen=True)
class Effort:
    """How hard to look: working digits, distinct agreeing points wanted, and the random seed.

    `aimed` adds the costly search for rare failures, which an unproved step needs.
    """

    digits: int = 50
    points: int = 100
    seed: int = 0
    aimed: bool = True
    shrinks: bool = True  # whether a witness will be shown, and so is vetted and made simple


@dataclass(frozen=True)
class Witness:
    """An exact point where a step fails. `values` maps `E` or `y_2` to text such as `3/7`.

    `lhs` and `rhs` are the values as text, or "undefined" or "divergent". `undefined` names the
    subterm at fault and says why. For `∝`, `ratios` are those of the sides at two points.
    """

    values: dict[str, str]
    lhs: str
    rhs: str
    undefined: str | None = None
    certified: Literal["exact", "ball"] | None = None
    ratios: tuple[str, ...] = ()
    seconded: bool = False  # it is not certified, but mpmath finds the same values


@dataclass(frozen=True)
class Evidence:
    """The outcome of a numeric check.

    `agreed` means that no point failed and that the wanted number of points, or all of a smaller
    domain (`exhaustive`), agreed to `digits` or more. `samples` counts the kinds of data reached.
    """

    outcome: Literal["agreed", "failed", "undecided"]
    points: int = 0
    digits: int | None = None
    exhaustive: bool = False
    samples: dict[str, int] = field(default_factory=dict)
    witness: Witness | None = None
    negative_base: "Term | None" = None  # such as x^(1/3), if that is what fails at the witness
    reason: str = ""


@dataclass(frozen=True)
class Plot:
    """Both sides along one variable through a witness. None marks a point without a value."""

    variable: str
    at: float
    xs: tuple[float, ...]
    lhs: tuple[float | None, ...]
    rhs: tuple[float | None, ...]
    discrete: bool = False
