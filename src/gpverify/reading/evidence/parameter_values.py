"""Which parameter a number in a law is, going by a number that the words beside it give."""

import re
from fractions import Fraction

_NUMBER = r"(\d{1,9}(?:\.\d{1,9})?)(?![\d/%]|[.,]\d)"
_NAMED = r"(?: (?:of|is|lifetime|life|time|wait|duration))* " + _NUMBER
# For each law, words for a number v, and the power of v that each parameter then is.
_SAID = {
    "exponential": {
        rf"\brate{_NAMED}|\b{_NUMBER} (?:\w+ )?per \w": {"rate": 1, "scale": -1},
        rf"\b(?:mean|average){_NAMED}(?! (?:\w+ )?(?:per|an?|each|every) )": {
            "rate": -1,
            "scale": 1,
        },
    },
    "normal": {
        rf"\bstandard deviation{_NAMED}": {"sd": 1, "variance": 2, "precision": -2},
        rf"\bvariance{_NAMED}": {"variance": 1, "precision": -1},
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
