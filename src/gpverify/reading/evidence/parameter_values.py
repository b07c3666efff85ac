"""Which parameter a number in a law is, going by a number that the words beside it give."""

import re
from fractions import Fraction

_NUMBER = r"(\d{1,9}(?:\.\d{1,9})?)(?![\d/%]|[.,]\d)"


def _called(name: str) -> str:
    """The pattern of a number that is so called, in front of it or behind it."""
    front = rf"\b{name}(?: (?:of|is|lifetime|life|time|wait|duration))* {_NUMBER}"
    return rf"{front}|\b{_NUMBER} is (?:the|its) {name}\b"


_PER_UNIT = r" (?:\w+ )?(?:per|an|each|every) "
# For each law, words for a number v, and the power of v that each parameter then is.
_SAID = {
    "exponential": {
        rf"{_called('rate')}|\b{_NUMBER} (?:\w+ )?per \w": {"rate": 1, "scale": -1},
        rf"(?:{_called('(?:mean|average|scale)')})(?!{_PER_UNIT})": {"rate": -1, "scale": 1},
    },
    "normal": {
        _called("standard deviation"): {"sd": 1, "variance": 2, "precision": -2},
        _called("variance"): {"variance": 1, "precision": -1},
        _called("precision"): {"variance": -1, "precision": 1},
    },
}
_ARGUMENT = re.compile(rf"(?P<inverse>1/|\\frac\{{?1\}}?\{{?)?{_NUMBER}\}}?")


def numbered_parameters(law: str, argument: str, words: str) -> set[str]:
    """The parameters that the argument equals, by what the words say."""
    written = _ARGUMENT.fullmatch(argument)
    if not written or not (value := Fraction(written[2])):
        return set()
    value = 1 / value if written["inverse"] else value
    return {
        parameter
        for pattern, powers in _SAID[law].items()
        for said in re.finditer(pattern, words)
        if (number := Fraction(said[said.lastindex or 1]))
        for parameter, power in powers.items()
        if number**power == value
    }
