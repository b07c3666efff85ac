"""Concrete functions to stand for unknown smooth ones."""

from collections.abc import Sequence
from fractions import Fraction
from random import Random

from gpverify.syntax import terms as t
from gpverify.syntax.names import INVERSE
from gpverify.syntax.operators import OPERATORS, exp, log, sqrt
from gpverify.syntax.substitution import add_all
from gpverify.syntax.traversal import N, rebuild

PLAIN_CHOICES = 2  # the first choices, whose functions are positive and easy to check by hand


def unknown_calls(*nodes: t.Node) -> list[t.Opaque]:
    return [part for node in nodes for part in node.walk() if isinstance(part, t.Opaque)]


class Functions:
    """The `choice`-th way to make the functions of some formulas concrete."""

    def __init__(
        self, calls: Sequence[t.Opaque], choice: int, seed: int, is_algebraic: bool = False
    ) -> None:
        """Those that are algebraic have limits that can be found exactly."""
        self._is_algebraic = is_algebraic
        self._arities = {call.name.removesuffix(INVERSE): len(call.args) for call in calls}
        self._names = sorted(self._arities)
        self._inverted = {c.name.removesuffix(INVERSE) for c in calls if c.name.endswith(INVERSE)}
        self._choice, self._seed = choice, seed

    def put_in(self, node: N) -> N:
        return rebuild(node, lambda x: self.at(x.name, x.args) if isinstance(x, t.Opaque) else x)

    def shown(self) -> dict[str, str]:
        """Each function's formula, by its call."""
        points = [letter for letter in "uvwrstabcde" if letter not in self._names]
        calls = [
            t.Opaque(name, tuple(map(t.Symbol, points[: self._arities[name]])))
            for name in self._names
        ]
        return {str(call): str(self.at(call.name, call.args)) for call in calls}

    def at(self, name: str, args: Sequence[t.Term]) -> t.Term:
        stem = name.removesuffix(INVERSE)
        place, random = self._names.index(stem), Random(f"{self._seed} {self._choice} {stem}")

        def number() -> Fraction:
            return Fraction(random.randint(1, 9), random.choice([2, 3, 5, 7]))

        if stem in self._inverted:  # b ± a·sinh(u), which takes every value once
            scale, shift = number() * (-1 if self._choice % 4 == 3 else 1), number() - 1
            scaled = (args[0] - shift) / scale
            if name != stem:
                return log(scaled + sqrt(scaled**2 + 1))
            return shift + scale * (exp(args[0]) - exp(-args[0])) / 2
        if self._choice < PLAIN_CHOICES:
            squares = [x**2 if not n else (n + 1) * x**2 for n, x in enumerate(args)]
            cross = [args[0] * args[-1]] if len(args) > 1 else []
            whole = add_all([*squares, *cross, args[0], t.as_term(place + 2)])
            return whole if self._choice == 0 else 1 / whole
        line, other = (add_all([number() * x for x in args]) for _ in range(2))
        if self._is_algebraic:
            return add_all(number() * (line - number()) ** k for k in (1, 2, 5)) * (other + 1)
        wave = number() * OPERATORS["sin"](line / 3 + number())
        match self._choice % 3:
            case 0:
                return wave + other * (number() - 2) + line**2 / 9 - number()
            case 1:
                return exp(wave / 4) * (number() + (other - 1) ** 2)
        return 1 / (1 + exp(wave / 9 + number() * OPERATORS["atan"](other - 1)))
