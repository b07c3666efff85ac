"""Whether a member is no standard formula, but one small edit makes it the one that it names."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import permutations

from gpverify.claims.claims import Unread
from gpverify.claims.slip_wording import describe
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import descend
from gpverify.reading.page import english
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.flaws.standard import densities, table
from gpverify.reading.steps.flaws.standard.edits import rescales, telling_edits
from gpverify.reading.steps.flaws.standard.sketches import Sketch, sketch
from gpverify.reading.steps.flaws.standard.values import VALUES, letters, value
from gpverify.syntax.terms import Iterated, Term

_MOST_TOKENS = 120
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
_OF_LAWS = r"densit|distribut|likelihood|mass|\bp\.?[dm]\.?f|prior|\blaw\b"
_WITHOUT_CONSTANT = ("Exponential", "Geometric", "Bernoulli", "Laplace", "Logistic", "Uniform")
_AT_NUMBER = re.compile(r"\((?:[^|;=]*=)?-?\d")
_IN_PLANE = re.compile("polar|planar|radi")
_OF_ARRAYS = re.compile(r"[‖⊤]|\^\{?T|\|\||det|\|\w\|")


def nonstandard(link: Link) -> Unread | None:
    """The standard formula that the right side just misses."""
    words, left = f"{link.block.heading} {link.block.sentence}", link.chain.members[0].key
    if (
        link.sign.op not in ("=", ":=", "≡", "≈")
        or len([*descend(link.right.tokens)]) > _MOST_TOKENS
    ):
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
    loose = {standard.name for standard in named if not standard.has_fixed_scale}
    for one, meant in known:
        for edit in telling_edits(one, link.left.names) if meant else ():
            name = meant.get(_key(edit.term))
            if name is None or (name in loose and rescales(edit)):
                continue
            is_law = name in densities.LAWS
            if not is_law or (_is_expected(name, link, words) and not _is_other(sketches, link)):
                said = f"the {densities.in_words(name)} law" if is_law else name
                change = one.spelt_out(describe(edit))
                return Excuse.NONSTANDARD.given("trust ...", suspect=True, names=said, new=change)
    return None


def _may_be_density(link: Link, words: str) -> bool:
    is_sample = "∏" in link.right.key or "∑" in link.right.key
    left = link.chain.members[0].key
    is_other = (_JOINT.match(left) and not is_sample) or _AT_NUMBER.search(left)
    return not is_other and any(_is_expected(law, link, words) for law in densities.LAWS)


def _is_expected(law: str, link: Link, words: str) -> bool:
    """A law must be named, unless its normalising constant gives it away."""
    has_constant = law not in _WITHOUT_CONSTANT and _NORMALISER.search(link.right.key)
    kind = "distribution|density" if law == "Logistic" else _OF_LAWS
    return bool(has_constant or (densities.in_words(law) in words and re.search(kind, words)))


def _is_other(sketches: Iterable[Sketch], link: Link) -> bool:
    """Whether it is right as a density that the words do not name."""
    is_planar = _OF_ARRAYS.search(link.right.key) or _IN_PLANE.search(link.block.before)
    others = table.Standard("", "", table.LOOKALIKES + table.PLANAR * bool(is_planar))
    terms = (term for one in sketches for term in one.readings)
    return any(_key(term) in _meant(term, [others], True) for term in terms)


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
