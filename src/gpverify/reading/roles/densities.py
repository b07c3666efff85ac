"""The total of a formula that the words call a density or a mass function."""

import re

from gpverify.reading.evidence.cases import Cases
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.page import english
from gpverify.reading.page.formulas import Formulas, letters
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.customs import NORMALISERS
from gpverify.reading.roles.links import Link
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.printing import to_latex
from gpverify.syntax.queries import families
from gpverify.syntax.terms import Apply, Symbol, Term

_DENSITY_CALL = re.compile(r"(?:[fgpPπ]|Pr|ℙ)(?:_\w)?\((?:[A-Z]=)?([^\W\d])(?:[;|].*)?\)")
_LAW_AS_LABEL = re.compile(r"\W*(?:the )?[a-z-]+(?: distribution)? ?(?:[,:(]|$)")
_OF_OTHER_LAW = re.compile(r"\bcomplex\b|\b(?:square|ratio|product|root|log|exponential) of\b")
_SHORT_ENTRY = 120  # characters
_REAL_LINE = r"\int_{-\infty}^{\infty} BODY \, dVAR"
_TOTALS = {
    "real": _REAL_LINE,
    "positive": r"\int_0^{\infty} BODY \, dVAR",
    "unit": r"\int_0^1 BODY \, dVAR",
    "count": r"\sum_{VAR=0}^{\infty} BODY",
    "binary": r"\sum_{VAR=0}^{1} BODY",
    "trials": r"\sum_{VAR=0}^{TRIALS} BODY",
}


def total_mass(link: Link, cases: Cases, formulas: Formulas) -> Span | None:
    """Its integral or sum, if the page says where the formula holds or names its law."""
    call = _DENSITY_CALL.fullmatch(link.left.key)
    is_formula = link.sign.op == "=" and len(link.chain.signs) == 1 and link.block.formula.display
    words = _announcement(link.block)
    if not (call and is_formula) or english.NOT_NORMALISED.search(words):
        return None
    if _OF_OTHER_LAW.search(words):
        return None
    if re.match(r"[ ,]*(?:plus|with|and) an? (?:atom|point mass)", link.block.after):
        return None
    whole, has_gap, _ = cases.completed(link.block, link.chain, link.left, link.right)
    value, variable = formulas.likeliest(link.right), call[1]
    support = english.support_named(words) if len(link.block.chains) == 1 else None
    is_counted = support is None and "binom" in link.right.key
    if value is None or families(value) or is_counted:
        return None
    trials = _trials(value, variable)
    if (NORMALISERS & letters(link.right)) - {variable, *(trials.free if trials else ())}:
        return None
    if support and variable in value.free and link.right.tokens[0].text != "cases":
        if support == "trials" and trials is None:
            return None
        # In a table of laws, the next entry's formula is no further case of this one.
        has_gap &= support == "real" or words == link.block.sentence
        total, body = _TOTALS[support].replace("TRIALS", to_latex(trials or value)), link.right
    elif english.CONTINUOUS.search(link.block.sentence) and whole.tokens[0].text == "cases":
        total, body = _REAL_LINE, whole
    else:
        return None
    total = total.replace("VAR", f" {name_to_latex(variable)}")
    return None if has_gap else span(total.replace("BODY", rf"\left( {body.text} \right)"))


def _announcement(block: Block) -> str:
    """The words for a formula. One that stands alone under a law's name is that law's density."""
    if block.sentence.strip():
        return block.sentence
    entry = (part for part in reversed(f"{block.heading}. {block.before}".split(". ")))
    label = next((part for part in entry if _LAW_AS_LABEL.match(part)), None)
    return f"{label} density" if label and len(block.before) < _SHORT_ENTRY else ""


def _trials(value: Term, variable: str) -> Term | None:
    """The n of `\\binom{n}{k}`."""
    binomials = (part for part in value.walk() if isinstance(part, Apply) and part.op == "binomial")
    return next((part.args[0] for part in binomials if part.args[1] == Symbol(variable)), None)
