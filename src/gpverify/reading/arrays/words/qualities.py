"""The properties that a phrase such as "a real symmetric matrix" gives an array.

A part of the phrase counts only if all its words are known: "block diagonal" is not "diagonal".
"""

import re
from collections.abc import Iterator

from gpverify.reading.arrays.notation.forms import Form, form, is_capital, key
from gpverify.reading.page import clauses
from gpverify.syntax.arrays.nodes import definite, op
from gpverify.syntax.terms import ONE, Condition, Term

_SPREAD = r"(?:(?:variance-)?covariance(?! block)|precision|correlation(?= matri| struct))"
_PROPERTIES = {
    "definite": r"(?:strictly )?positive[ -]definite|spd",
    "semidefinite": r"positive[ -]semi[ -]?definite|semi-?definite|psd|non-?negative[ -]definite",
    "skew": r"skew[ -]symmetric|anti-?symmetric",
    "symmetric": "symmetric",
    "diagonal": "diagonal",
    "invertible": r"invertible|non-?singular|regular(?= matri)",
    "singular": r"singular(?! val| vec)|degenerate|rank[ -]deficient|low[ -]rank",
    "projector": "orthogonal projection",
    "idempotent": r"idempotent|projection(?= matri)",
    "orthogonal": r"orthogonal|rotation(?= matri)",
    "columns": r"orthonormal(?= matri)|orthonormal columns",
    "unit": r"unit(?= (?:eigen)?vector)|normali[sz]ed(?= eigenvector)|unit[ -](?:length|norm)",
    "square": "square",
    "rank": r"full[ -](?:column[ -])?rank|linearly independent columns",
    "spread": _SPREAD,
}
_POSSESSIONS = frozenset(["columns", "unit", "rank"])  # what an array "has"
# Words that leave the next one its meaning.
_NEUTRAL = (
    r"an?|the|some|any|every|each|all|both|two|three|another|also|thus|hence|therefore|then|now"
    r"|always|again|still|clearly|necessarily|itself|assumed|consider|take|suppose|assume|fix"
    r"|choose|same|identical|common|known|unknown|arbitrary|general|generic|fixed|constant|random"
    r"|real(?:-valued)?|non-?zero|large|small|sparse|dense|(?:upper|lower)[ -]triangular|triangular"
    r"|#\d+|@\d+-dimensional|(?:row|column)(?= vector)"
    r"|(?:(?:noise|data|prior|posterior|error|sample|population|inverse|true|conditional|marginal"
    rf"|process|measurement|observation|state|residual|within-class|pooled) )+"
    rf"(?=(?:#\d+ )?{_SPREAD})"
)
_KNOWN = re.compile(
    "(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _PROPERTIES.items()) + ")(?: |$)"
    rf"|(?:{_NEUTRAL})(?: |$|(?<= ))"
)
# The word before the noun says what the array is for, as in "a symmetric weight matrix".
_NOUN = re.compile(
    r"(?:(?!block|part|sub|plus|minus)[a-z]+ )?(?:matri(?:x|ces)|(?:eigen)?vectors?|structure)\b"
)
_JOINT = re.compile(r"((?:,? (?:and|but|is|has|of|with)\b)+ |, )")
_PROPERTY = re.compile(rf"\b(?:{'|'.join(_PROPERTIES.values())}|\w*definite)\b")
_DENIED = re.compile(r"\b(?:not|non|neither|nor|never)\b")


def read(before: str, phrase: str, after: str, is_had: bool = False) -> tuple[set[str], bool]:
    """The properties in a phrase, and whether it names no others. It `is_had` after "has"."""
    pieces, found, is_whole = _JOINT.split(phrase), set[str](), True
    for at in range(0, len(pieces), 2):
        joint, part, rest = pieces[at - 1] if at else "", pieces[at], "".join(pieces[at + 1 :])
        is_had = bool(re.search("has|of|with", joint)) or (is_had and "is" not in joint)
        own = set.intersection(*map(_of_part, part.split(" or ")))
        own &= _POSSESSIONS if is_had else own
        is_noun = bool(_NOUN.search(part)) or not own.isdisjoint(["spread", "projector"])
        goes_on = rest.startswith(" of ") or clauses.ends("", rest + after, is_noun)
        if not goes_on and clauses.is_qualified(rest + after):
            return set(), not _PROPERTY.search(phrase)
        own = own if rest or clauses.ends(before, after, is_noun) else set()
        if not (own or is_had or " or " in part) and re.search(
            rf"(?<!cross.){_SPREAD} matri", part
        ):
            own = {"semidefinite"}
            is_whole = False
        is_whole &= bool(own or _DENIED.search(part) or not _PROPERTY.search(part))
        found |= own
    if pieces[1:] and re.match(r"[^.;]{0,20}respectively", f"{pieces[-1]}{after}"):
        return set(), not found
    return found, is_whole


def _of_part(words: str) -> set[str]:
    found, at = set[str](), 0
    while at < len(words) and (known := _KNOWN.match(words, at)):
        found |= {known.lastgroup} if known.lastgroup else set()
        at = known.end()
    noun = _NOUN.match(words, at)
    is_whole = clauses.ends("", words[noun.end() :], True) if noun else clauses.ends("", words[at:])
    if "orthogonal" in found and noun and "matri" in noun[0]:
        found.add("unitary")
    return found if is_whole else set()


def conditions(name: Term, said: set[str]) -> Iterator[Condition]:
    turned, unit = op("transpose", name), form(Form.IDENTITY)
    # Of vectors, "orthogonal" says how they stand to each other.
    is_unitary = "unitary" in said or ("orthogonal" in said and is_capital(key(name) or "x"))
    said = said | {"unitary"} if is_unitary else said
    said = said - {"spread"} if "semidefinite" in said else said
    for properties, condition in (
        ({"definite", "spread"}, definite(name)),
        ({"semidefinite"}, definite(name, False)),
        ({"symmetric", "diagonal", "projector"}, name.eq(turned)),
        ({"diagonal"}, name.eq(form(Form.DIAG, op("diagonal", name)))),
        ({"skew"}, name.eq(-turned)),
        ({"invertible"}, op("det", name).ne(0)),
        ({"idempotent", "projector"}, (name * name).eq(name)),
        ({"unitary", "columns"}, (turned * name).eq(unit)),
        ({"unitary"}, (name * turned).eq(unit)),
        ({"unit"}, (turned * name).eq(ONE)),
    ):
        if properties & said:
            yield condition
