"""The stationary distribution of a transition matrix that is written out."""

import re
from contextlib import suppress
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.arrays.notation.forms import Form, cells, form, is_capital, key, keys
from gpverify.reading.arrays.sizes import Misfit
from gpverify.reading.arrays.steps.claims import claim
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.arrays.steps.statements import Asked, Way, build, seems_to_hold
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import split
from gpverify.reading.latex.readings import Variant
from gpverify.reading.steps.checks import Check
from gpverify.syntax.arrays.nodes import op
from gpverify.syntax.terms import ONE, Symbol, Term, as_term

_STATIONARY = re.compile(
    r"(?:stationary|invariant|steady[ -]state|equilibrium) (?:distrib|prob|vec)"
)
_OTHER = re.compile(r"initial|start|guess|\b(?:not|try|whether|if|instead)\b")


def stationary(setting: Setting, left: Term) -> Check | None:
    """That `πP = π` and π totals 1, where the words give a stationary distribution."""
    link, words = setting.link, setting.link.block.sentence
    if not _STATIONARY.search(words) or _OTHER.search(words) or is_capital(key(left) or "X"):
        return None
    entries = _entries(setting)
    if len(entries) < 2 or len(found := _transitions(setting, len(entries))) != 1:
        return None
    row, (matrix, letters) = form(Form.GRID, as_term(len(entries)), *entries), found[0]
    total = row * form(Form.ONES, as_term(len(entries)))
    if not keys(row) <= letters:
        return None
    note = f"{link.left.key} is stationary"
    asked = Asked(
        Variant(form(Form.GRID, as_term(2), row * matrix, total)),
        "=",
        Variant(form(Form.GRID, as_term(2), row, ONE)),
        note=note,
    )
    doubt = Unread(
        Cause.RELATED_IN_WORDS,
        f"it may not be said that {note}",
        ("suppose",),
        "hidden-property",
        suspect=True,
    )
    is_rounded = "." in link.right.key
    return replace(claim(setting, [asked], None if is_rounded else doubt), is_as_written=False)


def _entries(setting: Setting) -> list[Term]:
    side = setting.link.right
    if (value := setting.likeliest(side)) is not None:
        return [*cells(value)]
    is_list = len(side.tokens) == 1 and side.tokens[0].opener == "("
    found = (
        [setting.likeliest(side.part(x)) for x in split(side.tokens[0].items, ",") if x]
        if is_list
        else []
    )
    return [x for x in found if x is not None] if None not in found else []


def _transitions(setting: Setting, count: int) -> list[tuple[Term, frozenset[str]]]:
    """The stochastic matrices of this size, turned so that rows total 1, with their letters."""
    found: list[tuple[Term, frozenset[str]]] = []
    ones = form(Form.ONES, as_term(count))
    for name in filter(is_capital, sorted(setting.section.names)):
        for _, value in setting.values(name, False)[:1]:
            for matrix in (
                (Symbol(name), op("transpose", Symbol(name)))
                if len(cells(value)) == count**2
                else ()
            ):
                with suppress(Misfit, Refusal):
                    if seems_to_hold(
                        build(setting, Asked(Variant(matrix * ones), "=", Variant(ones)), Way())
                    ):
                        found.append((matrix, keys(value)))
                        break
    return found
