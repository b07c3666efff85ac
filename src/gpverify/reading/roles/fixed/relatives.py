"""Functions that an earlier one fixes: a derivative, an inverse, a density, a hazard, a score."""

import re
from typing import NamedTuple

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Slip, Unread
from gpverify.reading.latex.lexing.cursor import Cursor, Head, only_head, pieces
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, plain, split
from gpverify.reading.page import english
from gpverify.reading.page.characteristics import ABOUT_LAWS
from gpverify.reading.page.digressions import is_plain
from gpverify.reading.page.formulas import letters
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import Meaning, SectionTable
from gpverify.syntax.names import name_to_latex, with_script

_NEAR = 6  # chains between two functions that words relate


class _Tie(NamedTuple):
    """What `words` call a function with one of these `letters`, by the letter of each source.

    In a formula `@` is the source's call, and `#` its variable.
    """

    words: str
    letters: str
    formulas: dict[str, str]


_SLOPE, _SECOND = r"\frac{\partial}{\partial #}", r"\frac{\partial^2}{\partial #^2}"
_TIES = (
    _Tie(
        r"(?:cumulative|integrated) hazard",
        "HΛ",
        {"S": r"-\ln @", "h": r"\int_0^{#} @ \, d#", "λ": r"\int_0^{#} @ \, d#"},
    ),
    _Tie(
        r"hazard|failure rate",
        "hλ",
        {**dict.fromkeys("SR", rf"-{_SLOPE} \ln @"), "F": rf"-{_SLOPE} \ln(1 - @)"},
    ),
    _Tie(
        r"surviv|reliability",
        "SR",
        {"F": "1 - @", "H": r"\exp(-@)", "Λ": r"\exp(-@)", "h": r"\exp(-\int_0^{#} @ \, d#)"},
    ),
    _Tie(r"density|pdf|p\.d\.f|differentiat", "f", {"F": f"{_SLOPE} @", "S": f"-{_SLOPE} @"}),
    _Tie(r"density|pdf|p\.d\.f|differentiat", "g", {"G": f"{_SLOPE} @"}),
    _Tie(
        r"cdf|c\.d\.f|cumulative|distribution function",
        "F",
        {"S": "1 - @", "f": r"\int_{-\infty}^{#} @ \, d#"},
    ),
    _Tie(r"\bscore", "SsUu", {"ℓ": f"{_SLOPE} @", "l": f"{_SLOPE} @", "L": rf"{_SLOPE} \ln @"}),
    _Tie(
        r"observed (?:fisher )?information", "IJjℐ𝒥", {"ℓ": f"-{_SECOND} @", "l": f"-{_SECOND} @"}
    ),
    _Tie(r"cumulant", "Kψ", {"M": r"\ln @"}),
)
# Words after which the function may be of another variable, or of another kind.
_OTHER = re.compile(
    r"discrete|mass|pmf|joint|marginal|conditional|truncat|censor|empirical|baseline|m(?:ax|in)im"
    r"|order|\bsum\b|\bgiven \$|instead|other|second|proposal|prior|posterior|estimat|average"
    r"|sample|negative"
)
_DERIVATIVE = re.compile(r"deriv|partial|differentiat|gradient|score")


def called(side: Span) -> tuple[Head, list[str]] | None:
    """The name of a call, and its arguments. A bare name has none."""
    cursor = Cursor(side.tokens)
    if not cursor.peek().name or not only_head(side.tokens[:1]):
        return None
    head, group = cursor.head(), cursor.take()
    if cursor.at < len(side.tokens) or (group.opener != "(" and group is not cursor.stop):
        return None
    return head, [plain(part) for part in split(group.items, ",;|∣") if part]


def meaning(link: Link, table: SectionTable) -> Meaning | None:
    """What a relation says of an earlier function, if its left side is a relative of that."""
    if not (call := called(link.left)):
        return None
    head, arguments = call
    if plain(head.power) == "-1" and len(arguments) == 1:
        return _inverse(link, table.calls.get(head.name), arguments[0])
    if head.power:
        return None
    return _derivative(link, head, arguments, table) or _tied(link, head, arguments, table)


def _arguments(source: Link) -> list[str]:
    call = called(source.left)
    return call[1] if call else []


def _inverse(link: Link, source: Link | None, point: str) -> Meaning | None:
    if not source or len(_arguments(source)) != 1 or source.left.tokens[0].name in link.right.names:
        return None
    name = source.left.part(source.left.tokens[:-1]).text
    value = link.left.part(link.left.tokens[-1].items)
    is_written = point in letters(link.right)
    # In the function's own variable, `I^{-1}(θ)` is more often a reciprocal.
    if not is_written or (point in _arguments(source) and name[0] not in "fghFG"):
        return None
    return Meaning(span(rf"{name}\left({link.right.text}\right)"), value, (source,))


def _derivative(
    link: Link, head: Head, arguments: list[str], table: SectionTable
) -> Meaning | None:
    """`f′`, `f_x` and `ℓ_{θθ}(θ)`. The `f_x(x)` beside an `f(x, y)` is more often a marginal."""
    source = table.calls.get(head.base) if not head.label else None
    if source is None or head.base in link.right.names or link.number - source.number > _NEAR:
        return None
    own, variables = _arguments(source), [plain(piece) for piece in pieces(head.below)]
    if head.primes and not (head.below or arguments) and len(own) == 1:
        variables = own * head.primes
    elif head.primes or arguments not in ([], own) or not set(variables) <= set(own):
        return None
    is_density = head.base in "fpqπFMG" and arguments
    if not variables or (is_density and not _DERIVATIVE.search(link.block.sentence)):
        return None
    slopes = " ".join(_SLOPE.replace("#", name_to_latex(name)) for name in variables)
    return Meaning(span(f"{slopes} {source.left.text}"), None, (source,))


def _tied(link: Link, head: Head, arguments: list[str], table: SectionTable) -> Meaning | None:
    words = link.words.rpartition("$")[2] if head.below else link.words
    tie = next((t for t in _TIES if head.base in t.letters and re.search(t.words, words)), None)
    is_silent = tie is None and head.below and head.base == "f" and not re.search(r"\w", words)
    tie = next(t for t in _TIES if "f" in t.letters) if is_silent else tie
    if tie is None or not arguments or head.primes or head.label or _OTHER.search(words):
        return None
    for letter, formula in tie.formulas.items():
        source = table.calls.get(with_script(letter, "_", plain(head.below)))
        if not source or link.number - source.number > _NEAR or letter in link.right.names:
            continue
        is_formula = len(source.chain.signs) > 1 or (letter in table.functions and not is_silent)
        if not is_formula or _arguments(source)[:1] != arguments[:1] or _has_several(link):
            continue
        if letter == "f" and not is_density_on_range(source):
            continue
        variable = name_to_latex(arguments[0])
        meant = span(formula.replace("#", f" {variable}").replace("@", source.left.text))
        return Meaning(meant, None, (source,), _of_other_kind(source, link, tie), words=ABOUT_LAWS)
    return None


def _of_other_kind(source: Link, link: Link, tie: _Tie) -> Unread | None:
    """A law that words describe may be discrete or reach below 0, and an `ℓ` may be a loss."""
    is_cumulative = "cumulative hazard" in link.words and "cumulative" not in tie.words
    is_usual = is_plain(ABOUT_LAWS.sub("", source.block.sentence))
    if is_usual and not is_cumulative and _arguments(source)[0] not in "kn":
        return None
    reason = f"the function on line {source.line} may be of another kind"
    is_loss = re.search("negative|loss|cost|error", source.block.sentence)
    slips: tuple[Slip, ...] = () if is_loss or is_cumulative else SIGN_OR_NUMBER
    return Unread(Cause.RELATED_IN_WORDS, reason, ("claim",), suspect_for=slips)


def _has_several(link: Link) -> bool:
    """Whether it is a function of several variables, as a joint density or a score vector is."""
    return "," in plain(split(link.left.tokens[-1].items, ";|∣")[0])


def is_density_on_range(source: Link) -> bool:
    has_range = source.chain.conditions or source.right.key.startswith("cases")
    is_said = re.match(r",? ?(?:for|if|on) \$", source.block.after)
    return bool((has_range or is_said) and english.CONTINUOUS.search(source.block.sentence))
