"""Whether a member is no standard formula, but one small edit makes it the one that it names."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import permutations

from gpverify.claims.claims import Unread
from gpverify.claims.slip_wording import describe
from gpverify.claims.slips import Kind, Variation, size, variations, written_terms
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import descend
from gpverify.reading.page import english
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.flaws.standard import densities, table
from gpverify.reading.steps.flaws.standard.sketches import Sketch, sketch
from gpverify.reading.steps.flaws.standard.values import VALUES, letters, value
from gpverify.syntax.terms import Indexed, Iterated, Symbol, Term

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
)
_SIZES = range(5, 70)  # nodes in a formula that is worth comparing
_MOST_TOKENS = 120
_ONE_PLACE = 2  # nodes by which an edit in one place can change the size
_DENSITY = re.compile(
    r"-?(?:log|ln)?(?:∏_[^(]*?)?(?:[pfqπφϕLℒℓl]|LL|(?:P|Pr|ℙ)(?![^|]*[<>≤≥]))"
    r"(?:[_^](?:\{[^{}]*\}|.))*(?:\((?:[^()]|\([^()]*\))*\))?"
)
_JOINT = re.compile(r"(?!-?(?:log|ln)?[LℒℓlL])[^(]*\([^|;…]*,")
_NORMALISER = re.compile(r"π(?!_)|Γ|!|binom|B\(")
_OTHERWISE = re.compile(
    r"proportional|unnormal|improper|kernel|up to|jeffreys|derivative|gradient|cumulative|surviv"
    r"|hazard|truncat|censor|mixture|shift|half|folded|inflated|generali[sz]|modif|weight|temper"
)
_OF_LAWS = re.compile(r"densit|distribut|likelihood|mass|\bp\.?[dm]\.?f|prior|\blaw\b")
_OF_ARRAYS = re.compile(r"[‖⊤]|\^\{?T|\|\||det|\|\w\|")


def nonstandard(link: Link) -> Unread | None:
    """The standard formula that the right side just misses."""
    words, left = f"{link.block.heading} {link.block.sentence}", link.chain.members[0].key
    if link.sign.op not in ("=", ":=", "≡") or len([*descend(link.right.tokens)]) > _MOST_TOKENS:
        return None
    if english.DENIAL.search(words) or _OTHERWISE.search(link.block.sentence):
        return None
    named = [one for one in table.STANDARDS if one.is_named(words, left, link.right.key)]
    is_density = bool(_DENSITY.fullmatch(left)) and _may_be_density(link, words)
    if not (named or is_density):
        return None
    found = [x for x in (sketch(link.right), sketch(link.right, residuals=True)) if x]
    sketches = [x for at, x in enumerate(found) if not at or x.readings != found[0].readings]
    known = [(x, _meant(x.readings[0], named, is_density)) for x in sketches]
    if any(_key(term) in meant for x, meant in known for term in x.readings):
        return None
    for one, meant in known:
        for edit in _edits(one, link) if meant and size(one.readings[0]) in _SIZES else ():
            name = meant.get(_key(edit.term))
            is_meant = name and (name[0].islower() or _is_expected(name, link, words))
            if name and is_meant and not _is_other(sketches, link):
                said = f"the {densities.in_words(name)} law" if name[0].isupper() else name
                change = one.spelt_out(describe(edit))
                return Excuse.NONSTANDARD.given("trust ...", suspect=True, names=said, new=change)
    return None


def _may_be_density(link: Link, words: str) -> bool:
    is_sample = "∏" in link.right.key or "∑" in link.right.key
    is_joint = _JOINT.match(link.chain.members[0].key) and not is_sample
    return not is_joint and any(_is_expected(law, link, words) for law in densities.LAWS)


def _is_expected(law: str, link: Link, words: str) -> bool:
    """A law must be named, unless its normalising constant gives it away."""
    is_named = densities.in_words(law) in words and _OF_LAWS.search(words)
    return law in densities.LAWS and bool(is_named or _NORMALISER.search(link.right.key))


def _is_other(sketches: Iterable[Sketch], link: Link) -> bool:
    """Whether it is right as something that the words do not name."""
    is_planar = _OF_ARRAYS.search(link.right.key) or "polar" in link.block.before
    others = table.Standard("", "", table.LOOKALIKES + table.PLANAR * bool(is_planar))
    terms = (term for one in sketches for term in one.readings)
    return any(_key(term) in _meant(term, [others], True) for term in terms)


def _edits(one: Sketch, link: Link) -> Iterator[Variation]:
    """Those that keep every name, and do more than give one of them another meaning."""
    term = one.readings[0]
    # A name that stands once may well be a sum of squares, a precision or a negative.
    lone = {
        letter
        for letter, name in one.written.items()
        if _uses(term)[letter] == 1 and name[0] != "(" and name not in link.left.names
    }
    for edit in sorted(variations(term, (), _SLIPS), key=_rank):
        changed = _uses(edit.new) - _uses(edit.old) or _uses(edit.old)
        is_on_name = _rescales_name(edit) or edit.kind == "added factor"
        is_everywhere = edit.kind in ("power", "inverted") and _is_wide(edit)
        is_renaming = is_everywhere or (is_on_name and lone.issuperset(changed))
        if not is_renaming and letters(edit.term) == letters(term):
            yield edit


def _rescales_name(edit: Variation) -> bool:
    return isinstance(edit.old, Symbol | Indexed) and edit.kind != "swapped symbols"


def _rank(edit: Variation) -> tuple[bool, int]:
    """Of several edits that would do, a name's lost power or inverse is shown first."""
    is_first = _rescales_name(edit) and edit.kind in ("power", "inverted")
    return not is_first, _SLIPS.index(edit.kind)


def _uses(term: Term) -> Counter[str]:
    return Counter(x.name for x in written_terms(term) if isinstance(x, Symbol | Indexed))


def _is_wide(edit: Variation) -> bool:
    """Whether it changes a name throughout, which only reparameterises."""
    return abs(size(edit.new) - size(edit.old)) > _ONE_PLACE


def _key(term: Term) -> str:
    return _rounded(value(term, dict(zip(letters(term), VALUES, strict=False))))


def _rounded(number: float) -> str:
    return f"{number:.9e}" if math.isfinite(number) and number else ""


def _meant(term: Term, named: Iterable[table.Standard], is_density: bool) -> Mapping[str, str]:
    """The name of each formula that may be meant, by its value."""
    count, is_sample = len(letters(term)), any(isinstance(x, Iterated) for x in term.walk())
    found = dict(_of_laws(count, is_sample)) if is_density else {}
    for standard in named:
        found |= dict.fromkeys(_of_standard(standard, count), standard.name)
    found.pop("", None)
    return found


@cache
def _of_laws(count: int, is_sample: bool) -> dict[str, str]:
    found = [(_rounded(number), law) for number, law in densities.values_of_laws(count, is_sample)]
    return dict(reversed(found))


@cache
def _of_standard(standard: table.Standard, count: int) -> set[str]:
    return {
        _rounded(value(term, dict(zip(letters(term), values, strict=True))))
        for term in _terms(standard)
        if len(letters(term)) == count
        for values in permutations(VALUES[:count])
    }


@cache
def _terms(standard: table.Standard) -> list[Term]:
    return [found.readings[0] for form in standard.forms if (found := sketch(span(form)))]
