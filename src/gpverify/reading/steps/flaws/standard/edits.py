"""The edits of a sketch that undo a slip, and do not just turn one right formula into another."""

from collections import Counter
from collections.abc import Collection, Iterator
from fractions import Fraction

from gpverify.claims.slips import (
    Kind,
    Place,
    Variation,
    atoms,
    places,
    size,
    variations,
    written_terms,
)
from gpverify.reading.steps.flaws.standard.sketches import COUNT, Sketch
from gpverify.reading.steps.flaws.standard.values import letters
from gpverify.syntax.queries import signed_factors, signed_summands
from gpverify.syntax.terms import Indexed, Number, Symbol, Term

_SLIPS: tuple[Kind, ...] = (
    "sign",
    "constant",
    "inverted",
    "power",
    "off-by-one",
    "swapped symbols",
    "complement",
    "bracket",
    "added factor",
    "dropped term",
)
_NUMERALS = frozenset([1, 2, Fraction(1, 2)])  # any other is the value of some parameter
_SIZES = range(5, 70)  # nodes in a formula that is worth comparing
_ONE_PLACE = 2  # nodes by which an edit in one place can change the size


def telling_edits(one: Sketch, arguments: Collection[str]) -> Iterator[Variation]:
    """The likeliest first. `arguments` are the names on the left side."""
    term = one.readings[0]
    if size(term) not in _SIZES or not _has_plain_numerals(term):
        return
    # A name that stands once may well be a sum of squares, a precision or a negative.
    lone = {
        letter
        for letter, name in one.written.items()
        if _uses(term)[letter] == 1 and name[0] != "(" and name not in arguments
    }
    for edit in sorted([*variations(term, (), _SLIPS), *_shortened_exponents(term)], key=_rank):
        changed = _uses(edit.new) - _uses(edit.old) or _uses(edit.old)
        is_renaming = (_is_on_name(edit) or edit.kind == "added factor") and lone >= {*changed}
        if is_renaming or _reparameterises(edit) or _cancels(edit):
            continue
        if _has_plain_numerals(edit.new) and letters(edit.term) == letters(term):
            yield edit


def _shortened_exponents(term: Term) -> Iterator[Variation]:
    """`n - k` for an exponent `n`."""
    for place in filter(_is_exponent, places(term)):
        yield from (Variation("off-by-one", place, place.term - atom) for atom in atoms(term))


def _is_exponent(place: Place) -> bool:
    return place.under("pow") and place.path[-1][1] == 1


def rescales(edit: Variation) -> bool:
    """Whether it changes only a number or the length of a sum, as variants of a formula do."""
    is_scaling = edit.kind in ("constant", "off-by-one", "added factor", "dropped term")
    is_throughout = edit.kind == "power" and _uses(edit.old)[COUNT] and not edit.place.path
    is_root = edit.new in edit.old.children or edit.old in edit.new.children
    return is_scaling or not letters(edit.old) or bool(is_throughout and not is_root)


def _has_plain_numerals(term: Term) -> bool:
    return all(x.value in _NUMERALS for x in written_terms(term) if isinstance(x, Number))


def _is_on_name(edit: Variation) -> bool:
    return isinstance(edit.old, Symbol | Indexed) and edit.kind != "swapped symbols"


def _rank(edit: Variation) -> tuple[bool, int]:
    is_first = _is_on_name(edit) and edit.kind in ("power", "inverted")
    return not is_first, _SLIPS.index(edit.kind)


def _uses(term: Term) -> Counter[str]:
    return Counter(x.name for x in written_terms(term) if isinstance(x, Symbol | Indexed))


def _reparameterises(edit: Variation) -> bool:
    """Whether it changes a name throughout, or shifts something other than an exponent."""
    if edit.kind in ("power", "inverted"):
        return abs(size(edit.new) - size(edit.old)) > _ONE_PLACE
    if edit.kind == "dropped term":
        return bool(edit.place.path)
    if edit.kind == "off-by-one":
        return not _is_exponent(edit.place)
    whole = next((n for n, _ in reversed(edit.place.path) if getattr(n, "op", "") != "neg"), None)
    is_summand = isinstance(whole, Term) and len([*signed_summands(whole)]) > 1
    return edit.kind == "constant" and isinstance(edit.old, Number) and is_summand


def _cancels(edit: Variation) -> bool:
    """Whether it adds a factor only to take one away, as from `x σ(x)`."""
    terms = (edit.term, edit.new) if edit.kind == "added factor" else ()
    factors = {factor for term in terms for factor in signed_factors(term)}
    return any((factor, not divides) in factors for factor, divides in factors)
