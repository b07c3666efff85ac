"""A law that is read off the formula which a page has derived for a density, or for its log."""

import re
from typing import NamedTuple

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Unread
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, split
from gpverify.reading.page.formulas import Formulas
from gpverify.reading.page.subjects import POSTERIOR, READ_OFF
from gpverify.reading.roles.customs import NORMALISERS, density_at
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import Meaning, SectionTable
from gpverify.reading.steps.constants import without_constant
from gpverify.syntax.operators import exp
from gpverify.syntax.printing import to_latex
from gpverify.syntax.queries import signed_factors
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import ONE, Symbol, Term

_NEAR = 4  # chains between a kernel and the law that is read off it, if not in the next display
_DENSITIES = ("p", "P", "Pr", "ℙ", "π", "q")
_LOGS = ("ln", "log")
# What is left of `X = x`, `y_1, …, y_n` or `y_{1:n}` without this is the name of the data.
_SPELLING = re.compile(r"[A-Z]\w*=|_1,(?:\w_2,)?…,\w+|_\{?1:[nNT]\}?")
_THEN = re.compile(
    r"(?:[ ,.]|\b(?:so|thus|hence|therefore|then|and|that|is|which|this|means|shows|we|see|i\.e"
    r"|in other words|consequently|the|our)\b)*posterior(?:(?!given|after|when|if)[^.,])*"
)
_ALL_ELSE = re.compile(r"[·…−-]|rest|data|else|others|𝒟")


class Kernel(NamedTuple):
    source: Link
    variable: Span
    formula: Span
    doubt: Unread | None = None


def density_of(call: Span, letters: tuple[str, ...] = _DENSITIES) -> Span | None:
    """The `θ | y` of a density or probability such as `p(θ | y)`."""
    tokens = call.tokens
    if len(tokens) == 2 and tokens[0].name in letters and tokens[1].items:
        return call.part(tokens[1].items)
    return None


def subject_of(head: Span) -> Span | None:
    """The `θ | y` of a chain that starts with `p(θ | y)`, `f(θ | y)` or `log q*(θ | y)`."""
    tokens = head.tokens[1:] if _is_log(head) else head.tokens
    if re.fullmatch(
        r"q(?:\^[*⋆∗]|_[^(]+)+\([^()]*\)", head.key.removeprefix("log").removeprefix("ln")
    ):
        tokens = (tokens[0], tokens[-1])
    return (
        density_of(head.part(tokens), (*_DENSITIES, *"f" * ("|" in head.key))) if tokens else None
    )


def _is_log(head: Span) -> bool:
    return bool(head.tokens) and head.tokens[0].name in _LOGS


def meaning(link: Link, table: SectionTable, formulas: Formulas) -> Meaning | None:
    """The kernel and the law's density, if the link names the law of a density before it."""
    if link.is_imposed or link.sign.op not in ("~", "=", "∝"):
        return None
    found = _stated(link, table, formulas) if link.is_head else _continued(link, table, formulas)
    if found is None:
        return None
    density = density_at(_without_point(link.right, found.variable), found.variable, formulas)
    point = formulas.likeliest(found.variable)
    if density is None or point is None:
        return None
    return Meaning(
        found.formula, density, (found.source,), found.doubt, variable=Symbol(min(point.free))
    )


def _without_point(law: Span, variable: Span) -> Span:
    """`Law(a)` for `Law(θ | a)`."""
    *point, parameters = split(law.tokens[-1].items, ";|∣") if law.tokens else [()]
    if len(point) != 1 or law.part(point[0]).key != variable.key or not parameters:
        return law
    return span(f"{law.part(law.tokens[:-1]).text}({law.part(parameters).text})")


def _stated(link: Link, table: SectionTable, formulas: Formulas) -> Kernel | None:
    """For `θ | y ~ Law`, "the posterior is Law", or `p(θ | y) = Law(θ | a)` after its log."""
    if link.left.key in (POSTERIOR, READ_OFF):
        last = table.last_density
        is_next = last and last[1].number == link.number - 1
        is_plain = last and is_posterior(last[0]) and _THEN.fullmatch(link.block.before)
        if last and is_next and (link.left.key == READ_OFF or is_plain):
            return _kernel(*last, formulas)
        return None
    wanted = link.left if link.sign.op == "~" else subject_of(link.left)
    if wanted is None or (link.sign.op != "~" and _is_log(link.left)):
        return None
    found = before(link, wanted, table, formulas)
    is_compared = (
        link.sign.op != "~" and found and not found.source.chain.members[0].key.startswith(_LOGS)
    )
    return None if is_compared else found


def is_posterior(conditional: Span) -> bool:
    """Whether it is the law of a Greek letter, of p, or of a small letter given x or y."""
    return bool(re.match(r"[α-ωϕϑp][^|]*\||[abcmqrw]\|[xyXY𝒟]", conditional.key))


def before(link: Link, wanted: Span, table: SectionTable, formulas: Formulas) -> Kernel | None:
    """The formula just derived for the density of `θ | y`, however the data are written."""
    same, last = table.densities.get(wanted.key), table.last_density
    if same and _is_near(same, link):
        return _kernel(wanted, same, formulas)
    if not (last and _is_near(last[1], link) and _variable(last[0]).key == _variable(wanted).key):
        return None
    given = [_SPELLING.sub("", x.key.partition("|")[2]).casefold() for x in (last[0], wanted)]
    if not all(given) or not (given[0] == given[1] or any(map(_ALL_ELSE.fullmatch, given))):
        return None
    reason = f"the density on line {last[1].line} may be given other data"
    doubt = Unread(Cause.RELATED_IN_WORDS, reason, lapses_for=SIGN_OR_NUMBER)
    found = _kernel(*last, formulas)
    samples = {bool(re.search("…|1:", x.key)) for x in (last[0], wanted)}
    return found and found._replace(doubt=doubt if len(samples) > 1 else None)


def _is_near(source: Link, link: Link) -> bool:
    is_next = source.block.formula.display and link.block.display - source.block.display == 1
    return link.number - source.number <= _NEAR * (2 if is_next else 1)


def _continued(link: Link, table: SectionTable, formulas: Formulas) -> Kernel | None:
    """For the last link of `p(θ | y) ∝ … ~ Law(a)`, where the law stands for its density."""
    last = table.last_density
    if not last or last[1].right is not link.left or _is_log(last[1].chain.members[0]):
        return None
    is_loose = any(sign.op in ("∝", "~") for sign in link.chain.signs[: link.index + 1])
    if not is_loose or not link.right.names.isdisjoint(_variable(last[0]).names):
        return None
    return _kernel(*last, formulas)


def _kernel(conditional: Span, source: Link, formulas: Formulas) -> Kernel | None:
    variable, formula = _variable(conditional), formulas.likeliest(source.right)
    point = formulas.likeliest(variable) if variable.tokens else None
    if formula is None or point is None or len(point.free) != 1:
        return None
    if point not in (name := Symbol(min(point.free)), name**2):
        return None
    if not _is_log(source.chain.members[0]):
        return Kernel(source, variable, span(varying_part(source.right, formula, name.name)))
    return Kernel(source, variable, span(to_latex(exp(without_constant(formula) or formula))))


def _variable(conditional: Span) -> Span:
    """The θ of `θ | y`."""
    return conditional.part(split(conditional.tokens, "|∣")[0])


def varying_part(density: Span, term: Term, name: str) -> str:
    """Without factors such as a binomial coefficient, which may be 0 and so no multiple at all."""
    factors = [
        x
        for x, divides in signed_factors(term)
        if name not in x.free
        and (
            getattr(x, "op", "") == "binomial"
            or (isinstance(x, Symbol) and (x.name in NORMALISERS or not divides))
        )
    ]
    kept = [(x, divides) for x, divides in signed_factors(term) if x not in factors]
    whole = multiply_all([ONE, *[1 / x if divides else x for x, divides in kept]])
    return to_latex(whole) if factors else density.text
