"""Functions that need no definition: elementary and special ones, and named densities."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from gpverify.claims.causes import Cause
from gpverify.library.distribution_names import CONVENTIONS, R_NAMES
from gpverify.library.distributions import Distribution
from gpverify.reading.latex.grammar.conventions import base_of, law_of
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, Head, arguments, heads
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, has, plain, split
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.operators import OPERATORS, beta, exp, factorial, gamma, log, sqrt
from gpverify.syntax.substitution import fresh
from gpverify.syntax.terms import (
    EULER,
    PI,
    ZERO,
    Apply,
    Derivative,
    Indexed,
    Named,
    Number,
    Symbol,
    Term,
)

_O = OPERATORS
_INVERSES = {"sin": "asin", "cos": "acos", "tan": "atan", "tanh": "atanh", "erf": "erfinv"}
_MULTIVARIATE = ("MN", "MVN", "NW", "Wishart", "Dir", "Mult", "Cat")
_DERIVED_INVERSES = {"logit": "expit", "expit": "logit", "sigmoid": "logit", "logistic": "logit"}


def _normal_quantile(x: Term) -> Term:
    return sqrt(2) * _O["erfinv"](2 * x - 1)


_DERIVED: dict[str, Callable[[Term], Term]] = {
    "cot": lambda x: _O["cos"](x) / _O["sin"](x),
    "sec": lambda x: 1 / _O["cos"](x),
    "csc": lambda x: 1 / _O["sin"](x),
    "coth": lambda x: _O["cosh"](x) / _O["sinh"](x),
    "sech": lambda x: 1 / _O["cosh"](x),
    "logit": lambda x: log(x / (1 - x)),
    **dict.fromkeys(["expit", "sigmoid", "logistic"], lambda x: 1 / (1 + exp(-x))),
    "probit": _normal_quantile,
    "softplus": lambda x: log(1 + exp(x)),
}


def elementary(p: Parser, cursor: Cursor) -> Term | None:
    """A function with a name of its own, such as `\\ln`, applied. None for any other name."""
    token = cursor.peek()
    name = token.text
    if (name not in v.FUNCTIONS and name not in _DERIVED) or p.table.functions(name):
        return None
    cursor.take()
    below, power, primes = cursor.scripts()
    op = v.FUNCTIONS.get(name, name)
    if primes or (below and op != "log"):
        raise Refusal(f"{name} with this script cannot be read", token.start)
    if op in ("min", "max"):
        group = cursor.take()
        if not has(group.items, ",") or has(group.items, "…"):
            raise Refusal(f"{name} needs a list of numbers", token.start, Cause.SETS)
        return p.power(_O[op](*[p.whole(x, group.end) for x in split(group.items, ",")]), power)
    if plain(power) == "-1":
        if op not in _INVERSES | _DERIVED_INVERSES:
            raise Refusal(f"the inverse of {name} cannot be read", token.start)
        op, power = (_INVERSES | _DERIVED_INVERSES)[op], ()
    if name == "log" and not below and _has_bare_base(cursor):
        raise Refusal(r"this number may be a base: write \log_2", token.start, Cause.AMBIGUOUS)
    argument, outer = _argument(p, cursor, token)
    if op in _DERIVED:
        value: Term = Named(rf"\operatorname{{{op}}}(#1)", (argument,), _DERIVED[op](argument))
    elif below:
        value = _O["logb"](argument, p.whole(below))
    elif name in ("log", "lg"):
        value = logarithm(p, name, argument)
    else:
        value = _O[op](argument)
    return p.power(factorial(value) if outer else value, power)


def _has_bare_base(cursor: Cursor) -> bool:
    """Whether the `2(x)` or `10(x)` of a programmer's `log2(x)` follows."""
    is_touching = cursor.peek(-1).end == cursor.peek().start
    return is_touching and plain(cursor.tokens[cursor.at : cursor.at + 3]).startswith(("2(", "10("))


def logarithm(p: Parser, name: str, argument: Term) -> Term:
    base = base_of(p, name)
    return _O["logb"](argument, base) if base else log(argument)


def _argument(p: Parser, cursor: Cursor, function: Token) -> tuple[Term, bool]:
    """The argument, and whether a factorial sign after it applies to the function's value."""
    first, name = cursor.peek(), function.text
    if _is_bracketed(p, cursor, function):
        if not first.closed:
            raise Refusal("the brackets do not match", first.start)
        return p.whole(cursor.take().items, first.end), False
    negative = cursor.skip("-")
    run = p.run(cursor)
    monomial = len(list(takewhile(_is_monomial, [factor.term for factor in run])))
    argument = p.reach(cursor, run, function, len(run) if name == "exp" else monomial or 1)
    notes = ["", f"{name} {'stops at' if name == 'exp' else 'covers'} the slash"]
    divided = cursor.peek().sign == "/"
    if divided and bool(p.choose(p.place(function, "slash"), notes)) != (name == "exp"):
        cursor.take()
        argument = argument / p.denominator(cursor)
    match argument:
        case Apply("factorial", (inner,)) if not negative and len(run) == 1:
            counts = any(p.bound[x].counts for x in inner.free if x in p.bound)
            if not counts and p.choose("ln x!", ["", f"the factorial is of {name}'s value"]):
                return inner, True
    return -argument if negative else argument, False


def _is_bracketed(p: Parser, cursor: Cursor, function: Token) -> bool:
    """Whether the bracket after a function is its whole argument, in this reading."""
    first, after, name = cursor.peek(), cursor.peek(1), function.text
    if first.opener == "{":  # braces do not show: `\ln{x}^2` looks like `ln x²`
        return after.sign not in ("^", "!", "_") or name == "exp"
    if first.opener not in ("(", "[", r"\{"):
        return False
    if name not in v.PREFIX_FUNCTIONS:
        return True
    if after.sign == "^":  # ln(x)^2
        notes = [f"the power is of {name}'s argument", f"the power is of {name}'s value"]
        inside = name in ("log", "ln") and _is_tall(first)
        return bool(p.choose(p.place(function, "power"), ["", notes[inside]])) == inside
    if after.opener == "(" == first.opener and after.start == first.end:  # ln(1-x)(1+x)
        return not p.choose(p.place(function), ["", f"{name} covers both brackets"])
    return after.sign != "!"  # ln(n-k)!


def _is_monomial(factor: Term) -> bool:
    """Whether a factor is like those of `2πσ²`, which a bare `ln` usually covers."""
    match factor:
        case Apply("pow", (base, Number())):
            return _is_monomial(base)
    return isinstance(factor, Symbol | Number | Indexed) or factor in (PI, EULER)


def _is_tall(group: Token) -> bool:
    """`ln (a/b)^n` is usually the logarithm of a power, and `ln(x)^2` a squared logarithm."""
    return has(group.items, v.ARITHMETIC | {r"\frac"})


def primed(function: Callable[[Term], Term], at: Term, order: int) -> Term:
    """A derivative of a function of one argument, at a point."""
    taken = function(ZERO).free
    variable = at if isinstance(at, Symbol) and at.name not in taken else fresh("u", taken)
    body = function(variable)
    for _ in range(order - 1):
        body = Derivative(variable, body, variable)
    return Derivative(variable, body, at)


_REUSED = ("B", "ψ", "Ψ", "ζ", "γ", "Γ", "Φ")  # names that a page may give a function of its own


def special(p: Parser, head: Head, group: Token) -> Term | None:
    """A special function or a named density, if that is what this call can be."""
    parts, separators = arguments(group)
    if not group.closed or not all(parts):
        return None
    if separators[:1] in (";", "|") and (density := _density(p, head, parts)):
        return density
    if (name := R_NAMES.get(head.name)) and set(separators) == {","}:
        word = replace(head, token=head.token._replace(text=name, upright=True))
        return _density(p, word, parts, as_in_r=True)
    build = None if has(group.items, v.RELATIONS) else _special(p, head, separators)
    usage = p.table.usage
    may_be_own = head.base in _REUSED or (head.base in "φϕ" and not usage.applies_big_phi)
    if build is None or (may_be_own and head.base in usage.own_functions):
        return None
    if head.base in "ψΨζΦ" and head.name in p.table.usage.values and not separators:
        notes = ["", f"{head.name} is a factor, not a function"]
        if p.choose(head.name, notes):
            return None
    inverse = plain(head.power) == "-1"
    if inverse and head.base != "Φ":
        if head.base not in ("Γ", "B"):  # the two whose reciprocal is commonly written so
            return None
        message = f"{head.name}^-1 may be the inverse function, not the reciprocal"
        p.suspect(Refusal(message, head.token.start, Cause.AMBIGUOUS))
        inverse = False
    args = [p.whole(part) for part in parts]
    if head.primes and not separators:
        return p.power(primed(build, args[0], head.primes), head.power)
    return None if head.primes else p.power(build(*args), () if inverse else head.power)


def _special(p: Parser, head: Head, separators: str) -> Callable[..., Term] | None:
    """The special function that has this name and these signs between its arguments."""
    base, below = head.base, head.below
    if head.label:
        order = head.label[0].items
        if base == "ψ" and order and not (below or separators):
            return lambda x: _O["polygamma"](p.whole(order), x)
        return None
    match base, bool(below), separators:
        case "Γ", False, "":
            return gamma
        case "Γ", False, ",":
            return _O["uppergamma"]
        case "γ", False, ",":
            return _O["lowergamma"]
        case "B" | "Beta", False, ",":
            return beta
        case "B", False, ";,":
            return _O["betainc"]
        case "B", True, ",":
            return lambda a, b: _O["betainc"](p.whole(below), a, b)
        case "I", True, ",":
            return lambda a, b: _regularised(p.whole(below), a, b)
        case "ψ" | "Ψ", False, "":
            return _O["digamma"]
        case "ψ", True, "" if plain(below).isdigit():
            return lambda x: _O["polygamma"](p.whole(below), x)
        case "ζ", False, "":
            return _O["zeta"]
        case "C", False, ",":
            p.suspect(
                Refusal("C may not be a binomial coefficient", head.token.start, Cause.AMBIGUOUS)
            )
            return _O["binomial"]
        case "I" | "K", True, "":
            return _bessel(p, head)
        case "Φ" | "φ" | "ϕ", False, "":
            return _standard_normal(p, head)
    return None


def _bessel(p: Parser, head: Head) -> Callable[[Term], Term] | None:
    """`I_ν` or `K_ν`. With a capital or a bracket below, as in `I_A(x)`, it is something else."""
    base, below = head.base, head.below
    has_capital = any(h.base.isupper() for h, _ in heads(below))
    if has_capital or head.name in p.table.usage.values or below[0].opener:
        return None
    if base == "I" and plain(below) not in ("0", "1", "ν") and not has(below, "+-/"):  # I_n(θ)
        p.suspect(Refusal("I may not be a Bessel function", head.token.start, Cause.AMBIGUOUS))
    return lambda x: _O["besseli" if base == "I" else "besselk"](p.whole(below), x)


def _standard_normal(p: Parser, head: Head) -> Callable[[Term], Term] | None:
    """The distribution function `Φ`, its inverse, or the density `φ`."""
    if head.base == "Φ" and plain(head.power) == "-1":
        return lambda x: Named(r"\Phi^{-1}(#1)", (x,), _normal_quantile(x))
    if head.base == "Φ":
        return lambda x: Named(r"\Phi(#1)", (x,), (1 + _O["erf"](x / sqrt(2))) / 2)
    if head.base in p.table.usage.values:
        return None
    if not p.table.usage.applies_big_phi:
        message = f"{head.base} may not be the standard normal density"
        p.suspect(Refusal(message, head.token.start, Cause.MISSING))
    label = name_to_latex(head.base) + "(#1)"
    return lambda x: Named(label, (x,), exp(-(x**2) / 2) / sqrt(2 * PI))


def _regularised(x: Term, a: Term, b: Term) -> Term:
    return Named("I_{#1}(#2, #3)", (x, a, b), _O["betainc"](x, a, b) / beta(a, b))


def law_name(head: Head) -> str:
    """The key of a distribution in the library's conventions."""
    is_word = head.token.upright and len(head.letters) > 3 and head.letters.islower()
    name = head.letters.capitalize() if is_word else head.letters  # `normal`, as Stan writes it
    return name + ("²" if plain(head.power) == "2" else "")


def _density(p: Parser, head: Head, parts: list[list[Token]], as_in_r: bool = False) -> Term | None:
    """A named density, such as `N(x; μ, σ²)`."""
    name = law_name(head)
    meanings = [c for c in CONVENTIONS.get(name, ()) if len(c.parameters) == len(parts) - 1]
    if as_in_r and not has(parts[-1], "="):  # R's first convention is ours, but for the normal's sd
        last = plain(parts[-1])
        spread = "variance" if "^2" in last and "sqrt" not in last else "sd"
        meanings = [c for c in meanings if c.parameters[-1] == spread] or meanings[:1]
    plain_letter = len(name) == 1 and head.base == name and not head.token.upright
    if not meanings or head.below or head.primes or (plain_letter and name not in "NΓ"):
        return None
    if has(parts[0], v.RELATIONS) or (head.power and name != "χ²"):
        return None
    if (law := law_of(p, meanings, parts[1:])) is None:
        return None
    return _density_at(p, name, law, p.whole(parts[0]))


def _density_at(p: Parser, name: str, law: Distribution, point: Term) -> Term:
    """A law's density at a point, which presupposes that its parameters are in range."""
    for condition in law.conditions:
        p.require(condition)
    ranging = [p.bound[n] for n in point.free if n in p.bound and not p.bound[n].parameter]
    if not ranging or isinstance(point, Indexed):
        for condition in law.support(point):
            p.require(condition)  # the likely domain of a symbol that has no declared one
    has_ends = law.closed and not law.discrete and law.support(point)
    if has_ends and all(bound.counts for bound in ranging):  # an integral does not see the ends
        at_ends = ("its formula at the ends of its support", "0 at the ends of its support")
        if p.follow(f"the density {name}", at_ends):
            law = replace(law, closed=False)
    return law.density(point)


def refuse_operator(p: Parser, head: Head, group: Token | None) -> None:
    """Refuse expectations, matrix functions and other operators that are not read."""
    name, start = head.base, head.token.start
    if p.table.is_value(head.name) and not (head.token.upright and name == "E"):
        return
    expectation = name == "E" and (head.token.upright or group is not None)
    if name in v.MOMENTS or expectation:
        called = head.name + plain([group])[:60] if group else f"this {name}"
        raise Refusal(f"nothing that was read gives {called} a value", start, Cause.EXPECTATIONS)
    if name in v.MATRIX_WORDS:
        raise Refusal(f"{name} is a function of matrices", start, Cause.MATRICES)
    if group is not None and head.letters in _MULTIVARIATE:
        raise Refusal(f"{name} is a distribution of vectors or matrices", start, Cause.MATRICES)
    law = len(head.letters) > 1 or head.letters != name
    if group and law and law_name(head) in CONVENTIONS and not has(group.items, ";|∣"):
        raise Refusal(f"{name}(…) is a distribution, not a number", start, Cause.ABSTRACT)
    if group is None and (name in v.WORDS or name == "Γ") and name not in p.bound:
        raise Refusal(f"{head.name} cannot be read here", start)


def distribution(p: Parser, tokens: Tokens) -> tuple[str, tuple[Term, ...]]:
    """The name and arguments of a law, as on the right of `\\sim`."""
    cursor = Cursor(tokens)
    prefix = cursor.take().text if cursor.peek().name in ("ln", "log") else ""
    head = cursor.head()
    name = ("ln" if prefix else "") + law_name(head)
    if cursor.done and head.below:
        return name, tuple(p.whole(part) for part in split(head.below, ","))
    group = cursor.take()
    if group.opener not in ("(", "[") or not cursor.done:
        raise Refusal("this is not a distribution with its parameters", head.token.start)
    return name, tuple(p.whole(part, group.end) for part in arguments(group)[0])
