"""The form of the record in which the numerics keep what they know about one operator."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any

from gpverify.numeric.arithmetic.reals import Real
from gpverify.syntax.terms import Term


class Trait(Flag):
    """What the graph of a function is like, and what the libraries offer for it."""

    NONE = 0
    ENTIRE = auto()  # smooth at every real number, like sin
    ENDS_AT_ONE = auto()  # its domain may end where the first argument is ±1, like arcsin
    NARROW_DOMAIN = auto()  # random points should be steered into its domain, like ln
    JUMPS = auto()  # not continuous within its domain, like floor
    POSITIVE = auto()  # positive wherever a curve may hold it, like exp
    STEP = auto()  # changes its behaviour around the argument 0, like tanh
    STEEP = auto()  # can press a function into a narrow peak, like exp
    ARB_METHOD = auto()  # Arb's method of this name serves as it is, on a ball in the domain
    TAYLOR = auto()  # Arb's power series have a method of this name
    HYPERGEOMETRIC = auto()  # mpmath may be slow on it at moderate arguments


@dataclass(frozen=True)
class Function:
    """One operator. Only `value` is needed: without the rest, fewer points can be decided.

    `reference` is mpmath's function, which confirms Arb's values. `cost` is what one value is
    charged against the budget. These take the arguments as terms:

    `partials`: the derivative by each argument, None where there is no rule. Each must be undefined
    wherever the operator is defined but not smooth.
    `inverse`: the one argument at which the function has a given value.
    `breaks`: terms that are 0 where the value may jump, bend or stop being defined.
    `poles`: the arguments, shifted so that the function has poles where they are 0, -1, -2, …
    `gap`: roughly the relative distance of a function from the constant or curve that it nears.
    """

    value: Callable[..., Real]
    reference: Callable[..., Any] | None = None
    traits: Trait = Trait.NONE
    cost: int = 1
    partials: tuple[Callable[..., Term] | None, ...] | None = None
    inverse: Callable[[Term], Term] | None = None
    breaks: Callable[..., list[Term]] = lambda *_: []
    poles: Callable[..., list[tuple[Term, int]]] | None = None
    gap: Callable[..., Term] | None = None
