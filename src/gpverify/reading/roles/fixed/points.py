"""Numbers that a law fixes by an equation: its mode, a quantile, its constant, an estimate."""

import re
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Unread
from gpverify.library.distribution_names import CONVENTIONS
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.page import characteristics
from gpverify.reading.page.characteristics import LIKELIEST, MEDIAN, MODE, NORMALISER, QUANTILE
from gpverify.reading.page.digressions import is_plain
from gpverify.reading.page.formulas import BAR, Formulas
from gpverify.reading.roles.customs import density_at
from gpverify.reading.roles.fixed.relatives import called, is_density_on_range
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.table import Meaning, SectionTable, undecorated
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.printing import to_latex
from gpverify.syntax.queries import families
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import ONE, Apply, Iterated, Symbol

_TAIL = re.compile(r"(?:P|Pr|ℙ)[(\[](?P<variable>[A-Z])(?P<sign>[≤>])[^|,<>≤≥A-Z]+[)\]]")
_AT_AN_END = re.compile(r"max|min|⌊|⌈|floor|_\{?\(")
_ZERO, _ONE = span("0"), span("1")


def meaning(link: Link, table: SectionTable, formulas: Formulas) -> Meaning | None:
    """The equation that the right side has to solve."""
    said = characteristics.named(link.block, link.words, link.left)
    kind = said.characteristic if said else None
    if said and kind in (MEDIAN, QUANTILE) and not said.of:
        found = _quantile(link, said.argument if kind == QUANTILE else None, table)
    elif said and kind in (MODE, LIKELIEST) and len(table.named_laws) == 1:
        (source,) = table.named_laws.values()
        is_smooth = "|" not in source.left.key and not _AT_AN_END.search(link.right.key)
        of_law = _mode if kind == MODE else _estimate
        found = of_law(link, source, formulas) if is_smooth else None
    else:
        found = _constant(link, table) if kind == NORMALISER else _tail(link, table)
    return found and replace(found, words=characteristics.ABOUT_LAWS)


def _at(formula: str, name: str, value: Span) -> Span:
    return span(rf"\left. {formula} \right|_{{{name_to_latex(name)} = {value.text}}}")


def _slope(formula: str, name: str, value: Span) -> Span:
    return _at(rf"\frac{{\partial}}{{\partial {name_to_latex(name)}}} {formula}", name, value)


def _distribution_function(table: SectionTable, variable: str = "X") -> Link | None:
    source = table.calls.get(f"F_{variable}") or table.calls.get("F")
    call = called(source.left) if source else None
    words = source.block.sentence if source else ""
    is_said = re.search(r"cdf|c\.d\.f|cumulative|distribution function", words)
    return source if call and len(call[1]) == 1 and is_said and is_plain(words) else None


def _of(source: Link, value: str) -> Span:
    """The function that a link defines, at a value."""
    return span(rf"{source.left.part(source.left.tokens[:-1]).text}\left({value}\right)")


def _quantile(link: Link, level: Span | None, table: SectionTable) -> Meaning | None:
    source = _distribution_function(table)
    if source is None or re.search("⌊|∑|floor|_\\{?[kn]", source.right.key):
        return None
    if level is None:
        return Meaning(_of(source, link.right.text), span(r"\frac{1}{2}"), (source,))
    share = Symbol(level.key)
    return Meaning(_of(source, link.right.text), level, (source,), domain=(share > 0, share < 1))


def _tail(link: Link, table: SectionTable) -> Meaning | None:
    """`P(X ≤ a)` is F(a), and `P(X > a)` the rest, whatever the kind of law."""
    tail = _TAIL.fullmatch(link.left.key)
    source = _distribution_function(table, tail["variable"]) if tail else None
    if link.right.key in ("0", "1"):
        return None  # it may lie outside the range in which the formula holds
    if not (tail and source) or tail["variable"].lower() not in source.left.key.lower()[1:]:
        return None
    value = _of(source, link.left.part(link.left.tokens[-1].items[2:]).text).text
    return Meaning(span(value if tail["sign"] == "≤" else f"1 - {value}"), None, (source,))


def _constant(link: Link, table: SectionTable) -> Meaning | None:
    source = table.calls.get("f") or table.calls.get("p")
    call = called(source.left) if source else None
    if not (source and call and link.left.key in source.right.names):
        return None
    if not is_density_on_range(source):
        return None
    total = rf"\int_{{-\infty}}^{{\infty}} {source.left.text} \, d{name_to_latex(call[1][0])}"
    return Meaning(_at(total, link.left.key, link.right), _ONE, (source,))


def _mode(link: Link, source: Link, formulas: Formulas) -> Meaning | None:
    """A mode that is a number or a parameter may be at a corner or an end, where no slope is 0."""
    law, point = statements.named(source.right.tokens), source.left.key.lower()
    is_inside = isinstance(formulas.likeliest(link.right), Apply) and link.right.names
    if not (law and is_inside) or CONVENTIONS[law[0]][0].is_discrete or len(point) != 1:
        return None
    if point in link.right.names or not link.right.names <= source.right.names:
        return None
    density = density_at(source.right, span(name_to_latex(point)), formulas)
    if density is None:
        return None
    return Meaning(_slope(rf"\ln {density.text}", point, link.right), _ZERO, (source,))


def _estimate(link: Link, source: Link, formulas: Formulas) -> Meaning | None:
    """At an estimate from a sample `x_1, …, x_n`, or from one x, the likelihood has no slope."""
    parameter, value = undecorated(link.left.key), formulas.likeliest(link.right)
    variable = source.left.tokens[0].name
    data = next((x for x in sorted(link.right.names) if x[0].upper() == variable.upper()), None)
    if value is None or data is None or parameter not in source.right.names:
        return None
    is_sample = bool(families(value)) or len(data) > 1
    if is_sample != ("_" in source.left.key) or (is_sample and "n" in source.right.names):
        return None
    ranges = {(x.lower, x.upper) for x in value.walk() if isinstance(x, Iterated)}
    known = {*source.right.names, data[0], *["n"] * is_sample}
    if ranges - {(ONE, Symbol("n"))} or {name.rstrip(BAR) for name in value.free} - known:
        return None
    point = name_to_latex(data[0]) + "_i" * is_sample
    if not (density := density_at(source.right, span(point), formulas)):
        return None
    logarithm = r"\sum_{i=1}^n " * is_sample + rf"\ln {density.text}"
    reason = "its other parameters may be estimated too"
    doubt = Unread(Cause.UNSTATED_CONDITION, reason, suspect_for=SIGN_OR_NUMBER)
    others = source.right.names - link.right.names - {parameter, source.right.tokens[0].name}
    mean = formulas.likeliest(span(rf"\frac{{1}}{{n}} \sum_{{i=1}}^n {point}"))
    spelt = substitute(value, {data[0] + BAR: mean}) if mean is not None else value
    slope = _slope(logarithm, parameter, span(to_latex(spelt)))
    return Meaning(slope, _ZERO, (source,), doubt if others else None)
