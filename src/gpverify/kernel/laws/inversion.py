"""Where a function of a variable has a given value, for a change of variable."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from gpverify.claims.chance import random_symbols
from gpverify.kernel.errors import Rejected
from gpverify.library.joint_laws import with_values
from gpverify.syntax.operators import exp, log, sqrt
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import (
    EULER,
    ONE,
    ZERO,
    Apply,
    Condition,
    Number,
    RandomSymbol,
    Term,
    as_term,
)


@dataclass(frozen=True)
class Branch:
    """Where the `guards` hold, the variable has this `value`, with this `slope` in the target."""

    value: Term
    slope: Term = ONE
    guards: tuple[Condition, ...] = ()

    def then(self, value: Term, slope: Term, *guards: Condition) -> "Branch":
        return Branch(
            value, slope if self.slope == ONE else self.slope * slope, self.guards + guards
        )


def branches(
    quantity: Term, variable: RandomSymbol, target: Branch, holds: Callable[[Condition], bool]
) -> Iterator[Branch]:
    """All solutions of `quantity = target`, but for single points, by undoing one call at a time.

    `holds` tells whether a condition is true at every outcome.
    """
    if quantity == variable:
        yield target
        return
    if not isinstance(quantity, Apply):
        raise Rejected(f"no rule solves {quantity} for {variable}")
    inner = [arg for arg in quantity.args if variable in random_symbols(arg)]
    if len(inner) > 1:
        yield _of_fraction(quantity, variable, target, holds)
        return
    for undone in _undone(quantity, inner[0], target, holds):
        yield from branches(inner[0], variable, undone, holds)


def _undone(
    call: Apply, inner: Term, z: Branch, holds: Callable[[Condition], bool]
) -> list[Branch]:
    others, at = [arg for arg in call.args if arg != inner], z.value
    match call.op, call.args:
        case "add", _:
            return [z.then(at - add_all(others), ONE)]
        case "neg", _:
            return [z.then(-at, -ONE)]
        case "mul", _ if holds((factor := multiply_all(others)).ne(0)):
            return [z.then(at / factor, 1 / factor)]
        case "div", (top, bottom) if top == inner and holds(bottom.ne(0)):
            return [z.then(at * bottom, bottom)]
        case "div", (top, bottom) if bottom == inner and holds(top.ne(0)):
            return [z.then(top / at, -top / at**2, at.ne(0))]
        case "exp", _:
            return [z.then(log(at), 1 / at, at > 0)]
        case "pow", (base, _) if base == EULER:
            return [z.then(log(at), 1 / at, at > 0)]
        case "log", _ if holds(inner > 0):
            return [z.then(exp(at), exp(at))]
        case "sqrt", _ if holds(inner >= 0):
            return [z.then(at**2, 2 * at, at > 0)]
        case "pow", (base, power) if base == inner and holds((inner > 0) & power.ne(0)):
            return [z.then(at ** (1 / power), at ** (1 / power - 1) / power, at > 0)]
        case "pow", (_, Number(2)):
            return [z.then(s * sqrt(at), s / (2 * sqrt(at)), at > 0) for s in map(as_term, (1, -1))]
        case "abs", _:
            return [z.then(s * at, s, at > 0) for s in map(as_term, (1, -1))]
    raise Rejected(f"no rule undoes {call}")


def _of_fraction(
    call: Apply, variable: RandomSymbol, z: Branch, holds: Callable[[Condition], bool]
) -> Branch:
    """For `(ax + b)/(cx + d)`, with `ad - bc` not 0."""
    top, bottom = call.args if call.op == "div" else (call, ONE)
    if max(_degree(top, variable), _degree(bottom, variable)) > 1:
        raise Rejected(f"no rule solves {call} for {variable}")
    b, d = (with_values(side, {variable: ZERO}) for side in (top, bottom))
    a, c = (with_values(side, {variable: ONE}) - start for side, start in ((top, b), (bottom, d)))
    if not holds((a * d - b * c).ne(0)):
        raise Rejected(f"{call} may not vary with {variable}")
    gap = a - c * z.value
    return z.then((d * z.value - b) / gap, (a * d - b * c) / gap**2, gap.ne(0))


def _degree(term: Term, variable: RandomSymbol) -> int:
    """0, 1, or 2 for anything that is not linear."""
    match term:
        case _ if variable not in random_symbols(term):
            return 0
        case Apply("add" | "neg", args):
            return max(_degree(arg, variable) for arg in args)
        case Apply("mul", args):
            return sum(_degree(arg, variable) for arg in args)
        case Apply("div", (top, bottom)) if not _degree(bottom, variable):
            return _degree(top, variable)
    return 1 if term == variable else 2
