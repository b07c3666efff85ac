"""The posterior and the evidence, where a page gives a prior and a likelihood by their formulas."""

import re
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Unread
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.page.digressions import is_plain
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.roles.fixed.kernels import varying_part
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import Meaning, SectionTable
from gpverify.syntax.intervals import Range
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.printing import to_latex
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    Condition,
    IsInteger,
    Symbol,
    Term,
    as_term,
)

_CALL = re.compile(r"(?:[pPπf]|Pr)\((?P<front>[^|()]+)(?:\|(?P<given>[^|()]+))?\)")
_RANGE = re.compile(r"\b(?:for|if|on|where) \$|truncat|half|positive|between|restrict")
_NEAR = 12  # chains
_OTHER_MODEL = re.compile(r"instead|\b(?:an)?other\b|uniform|flat|jeffreys|approx|second|\bnew\b")


def meaning(link: Link, table: SectionTable, formulas: Formulas) -> Meaning | None:
    """Bayes' theorem for `p(θ | y)`, or the integral that `p(y)` is."""
    call = _CALL.fullmatch(link.left.key)
    if not call or formulas.likeliest(link.right) is None or _OTHER_MODEL.search(link.words):
        return None
    data = call["given"] or call["front"]
    parameters = [k.partition("|")[2] for k in table.kernels if k.startswith(f"{data}|")]
    name = call["front"] if call["given"] else parameters[0] if len(parameters) == 1 else ""
    likelihood, prior = table.kernels.get(f"{data}|{name}"), table.kernels.get(name)
    if not (likelihood and prior) or link.number - min(likelihood.number, prior.number) > _NEAR:
        return None
    terms = [formulas.likeliest(source.right) for source in (likelihood, prior)]
    if terms[0] is None or terms[1] is None or name not in terms[0].free:
        return None
    sources, parameter = (likelihood, prior), Symbol(name)
    is_counted = re.search(rf"{re.escape(name)}!|binom|choose|cases", prior.right.key)
    is_real = name in terms[1].free and (name == "p" or not name.isascii()) and not is_counted
    stated = formulas.scope.supports.get(name)
    lower, upper = stated or _likely_range(unfold(terms[1]), parameter)
    domain = tuple(Range(False, lower, upper, (False, False)).conditions(parameter)) * is_real
    if ONE - (outcome := Symbol(data)) in terms[0].walk():  # a yes or a no
        outcomes: tuple[Condition, ...] = (IsInteger(outcome), outcome >= 0, outcome <= 1)
    else:
        outcomes = ()
    if link.sign.op == "∝":
        kernel = _times(
            varying_part(likelihood.right, terms[0], name),
            varying_part(prior.right, terms[1], name),
        )
        return Meaning(span(kernel), None, sources, None, domain) if call["given"] else None
    is_exact = all(sign.op == "=" for source in sources for sign in source.chain.signs)
    if not is_real or not (call["given"] or is_exact):
        return None
    joint = _times(likelihood.right.text, prior.right.text)
    total = rf"\int_{{{to_latex(lower)}}}^{{{to_latex(upper)}}} {joint} \, d {name_to_latex(name)}"
    may_be_cut = prior.chain.conditions or _RANGE.search(
        prior.block.sentence + prior.block.after[:60]
    )
    may_be_wider = upper == OO and not is_plain(prior.block.sentence)
    reason = f"the range of {name} was taken as {lower} to {upper}"
    doubt = Unread(Cause.UNBOUNDED, reason, lapses_for=SIGN_OR_NUMBER)
    doubt_if_cut = doubt if (may_be_cut or may_be_wider) and not stated else None
    if call["given"]:
        return Meaning(
            span(rf"\frac{{{joint}}}{{{total}}}"), None, sources, doubt_if_cut, (*domain, *outcomes)
        )
    return Meaning(span(total), None, sources, doubt_if_cut, outcomes)


def of_product(link: Link, table: SectionTable, formulas: Formulas) -> Meaning | None:
    """In `p(θ | y) ∝ p(θ) p(y | θ) ∝ …`, the second link is about the posterior too."""
    head = link.chain.members[0]
    call = _CALL.fullmatch(head.key)
    if not (call and call["given"] and link.index and link.sign.op == "∝"):
        return None
    factors = sorted(
        (found["front"], found["given"] or "") for found in _CALL.finditer(link.left.key)
    )
    is_product = not _CALL.sub("", link.left.key).strip("·×*")
    if not is_product or factors != sorted([(call["front"], ""), (call["given"], call["front"])]):
        return None
    return meaning(replace(link, left=head), table, formulas)


def _times(*factors: str) -> str:
    return " ".join(rf"\left({factor}\right)" for factor in factors)


def _likely_range(prior: Term, parameter: Symbol) -> tuple[Term, Term]:
    """Where a formula such as `θ^a (1 - θ)^b`, `e^{-θ}` or `e^{-θ²}` is a density."""
    parts = list(prior.walk())
    if ONE - parameter in parts:
        return ZERO, ONE
    is_even = any(
        isinstance(part, Apply)
        and parameter.name in part.free
        and (part.op == "abs" or (part.op == "pow" and part.args[1] == as_term(2)))
        for part in parts
    )
    is_base = any(
        getattr(x, "op", "") in ("pow", "log") and x.children[0] == parameter for x in parts
    )
    return -OO if is_even and not (is_base and parameter**2 not in parts) else ZERO, OO
