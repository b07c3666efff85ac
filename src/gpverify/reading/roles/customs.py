"""Names that have a meaning by custom once something else is defined, such as ℓ after L."""

import re

from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, has, split
from gpverify.reading.page import characteristics, english
from gpverify.reading.page.characteristics import LIKELIEST
from gpverify.reading.page.formulas import MOMENT, Formulas, called_at, letters
from gpverify.reading.roles.links import Link
from gpverify.reading.roles.rules import Rule
from gpverify.reading.roles.table import SectionTable, undecorated
from gpverify.syntax.names import ACCENTS
from gpverify.syntax.printing import to_latex
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import ONE, Indexed, Iterated, Named, Symbol, Term

LIKELIHOODS = ("L", "ℒ")
LOG_LIKELIHOODS = ("ℓ", "l", "LL")
DENSITIES = ("f", "p")
NORMALISERS = frozenset("cCkKZAN")  # as in `∫ c x² dx = 1`, which is solved for c
_OF_VARIABLE = re.compile(
    r"(?:(?P<density>[fp])|[FGMSφϕ])_(?P<below>[A-Z])\(|(?:P|Pr|ℙ)[(\[](?P<inside>[A-Z])[=<>≤≥][^|,]*$"
)
_SUMMARY = re.compile(r"[μσ](?:\^2)?|F(?:_[A-Z])?\(\w\)")
_BY_DEFINITION = re.compile(r"[∑∫]|[E𝔼PℙV]\w*[(\[]")
_MOMENT = re.compile(r"[μmκ]['′]?_\{?\d")
_OF_LAWS = frozenset("fpFSRMLℓlℒ")  # the functions that fix a law
_DIFFERENTIATED = re.compile(r"\b(?:gradient|derivative|jacobian|hessian) (?:is|equals)\W*$")
_OPTIMUM = re.compile(r"[^_]+_\{?(?:MAP|MLE?|mode)\}?$")
_DIVERGENCE = re.compile(r"(?:KL|D_\{?KL\}?)[(\[]")
_GIVEN_DATA = re.compile(
    r"(?:\A|[(\[])[α-ωϕ𝛂-𝛡][^|]*\|(?:[^|]*,)?(?:data|𝒟|[xyXY]_1,(?:[xyXY]_2,)?…)[^|]*\Z"
)
_HAD = re.compile(r"\b(?:we (?:now |also )?have|similarly[^.]{0,30}|in general[^.]{0,40})[ :,]*$")
_GIVING_DATA = re.compile(
    r"\b(?:(?:are|is|were|was) (?:also )?(?:given|told)(?! by)|know[ns]?|data|priors?|reports?)\b"
)
_INFORMATION = re.compile(r"[IJℐ𝒥](?:_\w)?\(")
_SLOPE = re.compile(r"[^(]+['′]\}?\(")
_PREDICTED = frozenset("yYfgG")  # with a hat they are predictions, and no estimates
_HAT = ACCENTS["hat"]


def meaning(link: Link, table: SectionTable, formulas: Formulas) -> tuple[Rule, Span] | None:
    """The formula that the left side stands for, with the rule that says so."""
    letter, value = link.left.tokens[0].name, formulas.likeliest(link.right)
    is_log = letter in LOG_LIKELIHOODS
    likelihood = table.latest(LIKELIHOODS)
    is_next_row = likelihood and likelihood.block is link.block
    words = link.block.sentence if is_next_row else link.words
    is_usual = likelihood and letter == "ℓ" and link.left.key[1:] == likelihood.left.key[1:]
    is_usual = is_usual and not re.search(r"\w", words)
    if is_log and likelihood and (is_usual or english.LOGARITHM.search(words)):
        return Rule.LOGARITHM, span(rf"\ln\left({likelihood.chain.members[-1].text}\right)")
    density = table.latest(DENSITIES)
    is_likelihood = (is_log or letter in LIKELIHOODS) and english.LIKELIHOOD.search(link.words)
    if is_likelihood and density and value is not None:
        sample = _over_sample(density.left, value, r"\sum@ \ln" if is_log else r"\prod@")
        return None if sample is None else (Rule.SAMPLE_LIKELIHOOD, sample)
    if law := _named_density(link, table, formulas):
        return Rule.NAMED_DENSITY, law
    function = table.functions.get(letter)
    is_call = function and function.left.key.startswith(f"{letter}(")
    if function and is_call and link.left.key == letter and link.is_consequence:
        return Rule.BARE_FUNCTION, function.chain.members[-1]
    plain = table.functions.get(letter.replace(_HAT, "")) if _HAT in letter else None
    term = formulas.likeliest(plain.chain.members[-1]) if plain else None
    is_same = plain and plain.left.key.partition("(")[0] == link.left.key.replace(_HAT, "")
    if term is not None and is_same and formulas.is_name(link.left):
        estimates = {undecorated(n): Symbol(n) for n in sorted(table.written) if _HAT in n}
        if not term.free.isdisjoint(estimates):
            return Rule.PLUGGED_IN, span(to_latex(substitute(term, estimates)))
    return None


def is_log_likelihood(side: Span) -> bool:
    return bool(re.fullmatch("(?:ln|log)[Lℒ]", side.key))


def is_estimate(side: Span) -> bool:
    return any(_HAT in name for name in letters(side))


def is_given_data(side: Span) -> bool:
    """Whether it is such as `θ | data` or `p(θ | y_1, …, y_n)`, which no model states outright."""
    return bool(_GIVEN_DATA.search(side.key))


def is_worked_out(link: Link, table: SectionTable) -> bool:
    """Whether a first value is a derivative, an inverse, a mean in closed form or an optimum."""
    letter = link.left.tokens[0].name
    if letter in table.functions and link.left.key.startswith(f"{letter}^{{-1}}("):
        return True
    is_optimised = table.slopes or table.latest((*LIKELIHOODS, *LOG_LIKELIHOODS))
    is_parameter = _HAT in letter and letter[0] not in _PREDICTED and "(" not in link.left.key
    if is_optimised and is_parameter and link.block.formula.display and "arg" not in link.right.key:
        return True
    is_closed = not _BY_DEFINITION.search(link.right.key) and letters(link.right)
    is_named = _OPTIMUM.match(link.left.key) or _DIVERGENCE.match(link.left.key)
    is_slope = table.functions and _DIFFERENTIATED.search(link.words) and "∂" not in link.right.key
    if is_closed and "arg" not in link.right.key and (is_named or is_slope):
        return True
    if _is_of_law(link, table) or _is_under_function(link, table) or is_calculated(link, table):
        return True
    is_fisher = "fisher" in link.words or (table.named_laws and "information" in link.words)
    if is_closed and is_fisher and _INFORMATION.match(link.left.key):
        return True
    is_call = link.left.tokens[-1].opener in ("(", "[") and link.block.formula.display
    is_had = link.block.part == "text" and _HAD.search(link.words)
    if is_given_data(link.left) or (is_call and is_had):
        return True
    is_summary = _SUMMARY.fullmatch(link.left.key) and english.SUMMARY.search(link.block.sentence)
    return bool(_SLOPE.match(link.left.key) or (is_summary and is_closed))


def is_calculated(link: Link, table: SectionTable) -> bool:
    """Whether a display brings a probability or a moment to a number, and gives no data.

    Data come first, so a bare number is a result once the section has worked something out.
    """
    last = link.chain.members[-1]
    is_shown = link.block.formula.display and MOMENT.match(link.left.key)
    is_number = letters(last) <= {"e", "π"} and not link.chain.conditions
    is_data = link.is_announced or _GIVING_DATA.search(link.block.sentence)
    is_formula = letters(last) or "binom" in last.key  # such as 6e^{-2}
    return bool(is_shown and is_number and (table.has_worked or is_formula) and not is_data)


def _is_of_law(link: Link, table: SectionTable) -> bool:
    """Whether the words call it a characteristic, in closed form, of a law that is at hand."""
    said = characteristics.named(link.block, link.words, link.left)
    if said is None or "arg" in link.right.key:
        return False
    if said.characteristic == LIKELIEST:
        return is_estimate(link.left)
    functions = [x for name, x in table.calls.items() if name[0] in _OF_LAWS]
    sources = [*functions, *table.named_laws.values()]
    own, known = letters(link.right), letters(*[x.right for x in sources])
    is_closed = not (_BY_DEFINITION.search(link.right.key) or _MOMENT.search(link.right.key))
    if not (is_closed and own.isdisjoint(table.calls)):
        return False
    is_number = said.characteristic.is_pure or any(map(_has_no_parameter, sources))
    return bool(sources) and bool(own & known if own else is_number)


def _has_no_parameter(source: Link) -> bool:
    own = {"e", "π", "exp", "cases", source.right.tokens[0].name}
    is_standard = characteristics.STANDARD.search(source.right.key)
    return letters(source.right) <= letters(source.left) | own and not is_standard


def _is_under_function(link: Link, table: SectionTable) -> bool:
    """Whether it is such as `P(X > 2)`, after a formula for the density or the `F(x)` of X."""
    about = _OF_VARIABLE.match(link.left.key)
    variable = about and about["inside"]
    calls = [x for name, x in table.calls.items() if name[0] in "fFSM"]
    is_closed = not _BY_DEFINITION.search(link.right.key)
    return bool(variable and is_closed) and any(
        x.left.key[1:].startswith((f"_{variable}(", f"({variable}".lower())) for x in calls
    )


def defines_information(link: Link) -> bool:
    """Whether it is `I(θ) = -E[…]`, which is how Fisher's information is defined."""
    is_named = link.left.key.startswith("I") or "information" in link.block.sentence
    is_mean = re.match(r"-?(?:[E𝔼]|Var)", link.right.key)
    return bool(is_named and is_mean and _INFORMATION.match(link.left.key))


def spells_out_moment(link: Link, table: SectionTable) -> bool:
    """Whether a calculation starts from `E[X] = ∑ …`, which is all that the page says of X."""
    is_start = not link.is_last and link.right.key.startswith(("∑", "∫"))
    is_start = is_start and not has(link.left.tokens[-1].items, "∑+-")
    return is_start and (letters(link.left) - {"E", "𝔼"}).isdisjoint(table.written)


def is_about_law(link: Link, table: SectionTable) -> bool:
    """Whether the left side, such as `M_X(t)` or `P(X > 2)`, is fixed by a variable's named law."""
    about = _OF_VARIABLE.match(link.left.key)
    return bool(about and (about["below"] or about["inside"]) in table.named_laws)


def _named_density(link: Link, table: SectionTable, formulas: Formulas) -> Span | None:
    """`Law(x; a)` for `f_X(x)` or `P(X = x)`, or for what the words call the density, of X."""
    about, inside = _OF_VARIABLE.match(link.left.key), link.left.tokens[-1].items
    sides = [link.left.part(side) for side in split(inside, "=")]
    if about and about["density"] and len(sides) == 1:
        variable = about["below"]
    elif about and about["inside"] and len(sides) == 2 and sides[0].key == about["inside"]:
        variable = about["inside"]
    elif len(sides) == 1 and len(link.left.tokens) == 2 and english.DENSITY.search(link.words):
        variable = sides[0].key.upper()
    else:
        return None
    law = table.named_laws.get(variable)
    return None if law is None else density_at(law.right, sides[-1], formulas)


def density_at(law: Span, point: Span, formulas: Formulas) -> Span | None:
    """`Law(x; a)` for `Law(a)`, if that is a known density or mass."""
    if law.key.startswith(("ln", "log")) or formulas.likeliest(point) is None:
        return None  # called, the name of the log-normal would read as a logarithm
    density = span(called_at(law, point.text))
    term = formulas.likeliest(density)
    return density if isinstance(term, Named) and term.is_density else None


def _arguments(call: Span) -> list[str]:
    """What stands between the bars and semicolons of a call: `θ` and `y` for `L(θ; y)`."""
    inside = call.tokens[-1].items
    return [call.part(part).key for part in split(inside, ";|∣")] if inside else []


def _over_sample(density: Span, value: Term, operator: str) -> Span | None:
    """`∏ f(x_i; θ)` for the density `f(x; θ)`, if the value runs over the `x_i` from 1 to n."""
    point = next(iter(_arguments(density)), None)
    for node in value.walk():
        if isinstance(node, Iterated) and node.lower == ONE:
            member = Indexed(point or "", (node.var,))
            if member in node.body.walk() and len(_arguments(density)) > 1:
                first = density.part(split(density.tokens[-1].items, ";|∣")[0])
                start, end = first.start - density.start, first.end - density.start
                call = density.text[:start] + to_latex(member) + density.text[end:]
                bounds = f"_{{{to_latex(node.var)}=1}}^{{{to_latex(node.upper)}}}"
                return span(f"{operator.replace('@', bounds)} {call}")
    return None
