"""The values that a density, a sample's likelihood and their logarithms take at the point."""

import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import permutations, product

from gpverify.library.distribution_names import CONVENTIONS, Parameterisation
from gpverify.reading.latex.readings import parse_term
from gpverify.reading.steps.flaws.standard import table
from gpverify.reading.steps.flaws.standard.values import LENGTH, VALUES, letters, member, value
from gpverify.syntax.terms import ONE, ZERO, Symbol, Term

LAWS = frozenset(one.law for found in CONVENTIONS.values() for one in found)
_POINT = Symbol("x")
_STANDARDISED = {"location": ZERO, "scale": ONE, "variance": ONE, "sd": ONE}
_MULTIPLES = (1, -1, -2, 1 / LENGTH, -1 / LENGTH)  # of a logarithm, as losses and deviances are


def values_of_laws(size: int, is_sample: bool) -> Iterator[tuple[float, str]]:
    """Each with the name of its law, for the formulas that have so many letters."""
    for law, formula in _formulas():
        names = letters(formula)
        for values in permutations(VALUES[:size]) if len(names) == size else ():
            point = dict(zip(names, values, strict=True))
            x = point["x"]
            draws = [member(x, i + 1) for i in range(LENGTH)] if is_sample else [x]
            density = math.prod(value(formula, point | {"x": x}) for x in draws)
            yield density, law
            if density > 0:
                yield from ((factor * math.log(density), law) for factor in _MULTIPLES)


def in_words(law: str) -> str:
    """`negative binomial` for `NegativeBinomial`. An initial stays a capital."""
    return law if law.isupper() else re.sub(r"(?<=[a-z])(?=[A-Z])", " ", law).lower()


@cache
def _formulas() -> list[tuple[str, Term]]:
    meanings = dict.fromkeys(one for found in CONVENTIONS.values() for one in found)
    found = [(one.law, formula) for one in meanings for formula in _of_meaning(one)]
    found += [(law, parse_term(tex)) for law, forms in table.DENSITIES.items() for tex in forms]
    return [(law, formula) for law, formula in dict.fromkeys(found) if "x" in formula.free]


def _of_meaning(meaning: Parameterisation) -> Iterator[Term]:
    """Its formula, also with a location of 0 or a scale of 1."""
    choices: list[list[Term]] = []
    for place, letter in enumerate("abcd"[: len(meaning.parameters)]):
        word = meaning.names(place)[0]
        word = "location" if (meaning.law, word) == ("Normal", "mean") else word
        choices.append([Symbol(letter), *[_STANDARDISED[x] for x in [word] if x in _STANDARDISED]])
    return (meaning.build(*arguments).formula(_POINT) for arguments in product(*choices))
