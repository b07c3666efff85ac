"""Which edits of a text look like a given change of a term, told without parsing any of them."""

import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

from gpverify.reading.revising.edits import Edit, Excerpt
from gpverify.syntax.printing import to_latex
from gpverify.syntax.terms import Term

_LEXEME = re.compile(r"\\[A-Za-z]+|\\.|[^\s{}]")
_LOOKS = re.compile(r"\\(?:left|right|[bB]igg?[lr]?|math\w+|boldsymbol|bm|operatorname|cdot|\W)")
_SYNONYMS = {r"\top": "T", r"\intercal": "T", "[": "(", "]": ")", r"\log": r"\ln"}
_REACH = 40  # characters beside an edit, among which its neighbouring lexemes are sought

Difference = Counter[tuple[str, ...]]


def of_terms(old: Term, new: Term) -> Difference:
    return _difference(to_latex(old), to_latex(new))


def of_edit(edit: Edit, member: Excerpt) -> Difference:
    start, end = max(member.start, edit.old.start - _REACH), min(member.end, edit.old.end + _REACH)
    near = Excerpt(member.formula, start, end)
    return _difference(near.tex, edit.applied_to(near))


def likeness(one: Difference, other: Difference) -> float:
    """From 0 to 1."""
    return 2 * (one & other).total() / (one.total() + other.total() or 1)


def _difference(old: str, new: str) -> Difference:
    """What is gained and lost. Single lexemes tell the kind of an edit, and pairs its place."""
    before, after = _lexemes_and_pairs(old), _lexemes_and_pairs(new)
    gained = {("gained", *part): count for part, count in (after - before).items()}
    return Counter(gained | {("lost", *part): count for part, count in (before - after).items()})


@lru_cache(maxsize=16)
def _lexemes_and_pairs(tex: str) -> Counter[tuple[str, ...]]:
    lexemes = [_SYNONYMS.get(x, x) for x in _LEXEME.findall(tex) if not _LOOKS.fullmatch(x)]
    letters = [x for x in lexemes if x[-1].isalpha()]
    return Counter([*zip(lexemes), *pairwise(["", *lexemes, ""]), *pairwise(letters)])
