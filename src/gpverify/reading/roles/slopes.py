"""The derivatives that a page may be setting to zero."""

import re
from collections.abc import Iterator

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Unread
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, split
from gpverify.reading.page import english
from gpverify.reading.page.formulas import Formulas, subject
from gpverify.reading.roles.customs import LIKELIHOODS, LOG_LIKELIHOODS
from gpverify.reading.roles.fixed import kernels
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import Meaning, SectionTable, undecorated
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.printing import to_latex
from gpverify.syntax.queries import signed_factors
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import Apply, Symbol, Term

_SLOPE = re.compile(r"\\frac\{?[∂d](?![\^²])|[^(]+['′]\((?!.*['′])|[∂∇]")
_MODE = re.compile(r"posterior mode|\bmap\b|posteriori|_\{?MAP")
_NEAR = 6  # chains between a derivative and the condition that it is 0


def is_slope(side: Span) -> bool:
    """Whether it starts as a first derivative does."""
    return bool(_SLOPE.match(side.key)) and not re.match(r"[^(]+(?:''|′′|″)", side.key)


def is_set_to_zero(link: Link, table: SectionTable) -> bool:
    """Whether one side is 0, and the other is the value of a derivative just above."""
    keys = {link.left.key, link.right.key}
    near = (slope for slope in table.slopes if 0 < link.number - slope.number <= _NEAR)
    return "0" in keys and any(slope.chain.members[-1].key in keys - {"0"} for slope in near)


def candidates(link: Link, table: SectionTable) -> Iterator[tuple[Link, Span]]:
    """The derivatives that were just worked out, or else those of the latest likelihood."""
    shown = [
        s for s in table.slopes if link.number - s.number <= _NEAR and s.chain is not link.chain
    ]
    yield from ((slope, slope.chain.members[-1]) for slope in reversed(shown))
    if not shown and (objective := _objective(table)):
        yield from (
            (objective, _by(objective.chain.members[-1].text, name))
            for name in _variables(objective.left)
        )


def at_estimate(link: Link, table: SectionTable, formulas: Formulas) -> Meaning | None:
    """The derivative that is 0 at an estimate such as `θ̂`, if its objective has a formula."""
    name, objective = subject(formulas.likeliest(link.left)) or "", _objective(table)
    parameter = undecorated(name)
    if name and parameter not in table.solved and _MODE.search(f"{link.words} {name}"):
        return _at_mode(link, name, table, formulas)
    is_optimum = english.OPTIMISING.search(link.words) or "_ML" in name
    if optimised := _optimised(link, table):
        objective = optimised
    elif not objective or parameter == name or not is_optimum:
        return None
    if parameter in table.solved or english.OTHER_ESTIMATE.search(link.words):
        return None
    variables = _variables(objective.left)
    value = formulas.likeliest(objective.chain.members[-1])
    if variables == [parameter]:
        slope = _by(objective.chain.members[-1].text, parameter)
        if value is not None and parameter in value.free and _is_likelihood(objective, value):
            slope = _slope_of_logarithm(value, parameter)  # whose zeros are easier to find
        return Meaning(slope, sources=(objective,))
    if parameter not in variables or value is None or optimised:
        return None
    # The other parameters stand at their estimates, if the formula is in terms of those.
    written = {undecorated(x): Symbol(x) for x in sorted(link.right.names)}
    others = {x: written[x] for x in variables if x != parameter and x in written}
    is_exact = len(others) == len(variables) - 1
    estimated = {undecorated(x): Symbol(x) for x in sorted(table.written) if undecorated(x) != x}
    others = {x: estimated[x] for x in variables if x != parameter and x in estimated} | others
    reason = "the other parameters are estimated too"
    doubt = Unread(Cause.UNSTATED_CONDITION, reason, suspect_for=SIGN_OR_NUMBER)
    slope = _by(to_latex(substitute(value, others)), parameter)
    return Meaning(slope, None, (objective,), None if is_exact else doubt)


def _at_mode(link: Link, name: str, table: SectionTable, formulas: Formulas) -> Meaning | None:
    """The slope of the logarithm of the posterior density just before."""
    last = table.last_density
    if not (last and kernels.is_posterior(last[0]) and link.right.names) or "prior" in link.words:
        return None
    found = kernels.before(link, last[0], table, formulas)
    if not found or found.variable.key.removesuffix("^2") != undecorated(name):
        return None
    density = formulas.likeliest(found.formula)
    if density is None:
        return None
    return Meaning(_slope_of_logarithm(density, undecorated(name)), sources=(found.source,))


def _slope_of_logarithm(product: Term, variable: str) -> Span:
    slopes = [
        ("-" if divides else "+") + _log_slope(factor, variable)
        for factor, divides in signed_factors(product)
        if variable in factor.free
    ]
    return span("0" + "".join(slopes))


def _log_slope(factor: Term, variable: str) -> str:
    """The derivative of its logarithm, in a form that needs no sign to be known."""
    match factor:
        case Apply("exp", (power,)):
            return _by(to_latex(power), variable).text
        case Apply("pow", (base, power)) if variable not in power.free:
            return rf"\left({to_latex(power)}\right) {_log_slope(base, variable)}"
        case Apply("pow", (base, power)) if variable not in base.free:
            return rf"\ln\left({to_latex(base)}\right) {_by(to_latex(power), variable).text}"
    return rf"\frac{{{_by(to_latex(factor), variable).text}}}{{{to_latex(factor)}}}"


def _optimised(link: Link, table: SectionTable) -> Link | None:
    """The function just before "its minimum is at", if the relation gives a formula for that."""
    is_set = english.ZERO_SLOPE.search(link.words) and not table.slopes and not _objective(table)
    if not ((is_set or english.OPTIMUM_AT.search(link.words)) and link.right.names):
        return None
    before = (
        one
        for one in table.functions.values()
        if one.number == link.number - 1 or one.block.display == link.block.display - 1
    )
    return next((one for one in before if one.left.tokens[-1].opener == "("), None)


def _is_likelihood(objective: Link, value: Term) -> bool:
    """Whether it is an L with a factor such as θⁿ. A loss has none, and may be 0 at its optimum."""
    powers = [x for x, _ in signed_factors(value) if isinstance(x, Apply) and x.op == "pow"]
    return objective.left.tokens[0].name in LIKELIHOODS and any(x.args[1].free for x in powers)


def _objective(table: SectionTable) -> Link | None:
    return table.latest(LOG_LIKELIHOODS) or table.latest(LIKELIHOODS)


def _variables(call: Span) -> list[str]:
    """`μ` and `σ` for `L(μ, σ; y)`."""
    first = split(call.tokens[-1].items, ";|∣")[0]
    listed = [call.part(part).key.removesuffix("^2") for part in split(first, ",")]
    return [name for name in listed if name]


def _by(body: str, variable: str) -> Span:
    return span(rf"\frac{{\partial}}{{\partial {name_to_latex(variable)}}} \left({body}\right)")


def is_called_for(link: Link) -> bool:
    """Whether "this requires" leads to a formula for a derivative, which it may only state."""
    is_formula = len(link.right.names) > 1 and not is_slope(link.right)
    return is_slope(link.left) and is_formula and "requires" in link.words[-20:]
