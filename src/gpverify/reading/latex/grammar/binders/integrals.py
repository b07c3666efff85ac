"""Integrals: their bounds, their differentials, and how far they reach."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar import calls, conditions
from gpverify.reading.latex.grammar.binders.scripts import without_label
from gpverify.reading.latex.grammar.binders.supports import (
    is_sample_space,
    may_hold_density,
    within_densities,
)
from gpverify.reading.latex.grammar.binders.ties import check_untied
from gpverify.reading.latex.grammar.ellipsis import is_negation
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.grammar.provisos import by_sign, provided
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, Head, heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, plain, split, unbraced
from gpverify.syntax.infinities import direction
from gpverify.syntax.operators import sqrt
from gpverify.syntax.queries import families
from gpverify.syntax.substitution import multiply_all, substitute
from gpverify.syntax.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    Derivative,
    Integral,
    Named,
    Number,
    Symbol,
    Term,
)

_FACTOR_SIGNS = ("∑", "∏", "∫", r"\frac", r"\binom", r"\sqrt")
UNSTATED = "range "  # starts the label of an end that is not stated


class End(NamedTuple):
    """A bound. An infinite one is `value` only where the product of its `scales` is positive."""

    value: Term
    scales: tuple[Term, ...] = ()


def between(p: Parser, ends: Sequence[End], build: Callable[..., Term]) -> Term:
    """What `build` makes of the values of these ends, whichever sign their scales have."""
    scales = next((end.scales for end in ends if end.scales), None)
    if scales is None:
        return build(*[end.value for end in ends])
    kept = [End(end.value) if end.scales == scales else end for end in ends]
    flipped = [End(-OO if x.value == OO else OO) if x.scales == scales else x for x in ends]
    return by_sign(p, scales, between(p, kept, build), between(p, flipped, build))


def integral(p: Parser, cursor: Cursor, sign: Token) -> Term:
    below, above, _ = cursor.scripts()
    tokens, measure = integrand_of(p, cursor, sign)
    sides = split(below, "=")
    named = only_head(sides[0]) if len(sides) == 2 else None
    if named:
        tokens, measure = _paired_by_name(sides[0], tokens, measure, sign)
    head = only_head(measure)
    written = head or named
    own = [plain(measure), *([written.name] if written else [])]
    start, above = (without_label(end, own, sign) for end in (below, above))
    outside = [*start, *above]
    free = () if head else p.whole(measure).free
    name = written.name if written else likely_variable(p, free, outside, sign)
    ends = _ends(p, name, start, above, sign)
    variable = Symbol(name)
    with p.binding({name: Bound(False, (ends[0].value, ends[1].value))}):
        body = _integrand(p, cursor, tokens, name, outside, sign)
        inner = None if head else p.whole(measure)
    if head:
        check_separate(p, head, body)
        check_untied(p, name, body, sign)
    ends = _on_support(p, variable, body, ends, sign)
    total = between(p, ends, lambda *values: _against(p, variable, body, inner, values, sign))
    lower, upper = (end.value for end in ends)
    is_interval = below and not above and below[0].opener in ("(", "[")
    if is_interval and (lower.free or upper.free) and not (direction(lower) or direction(upper)):
        return provided(p, lower <= upper, total, ZERO)  # [a, b] is empty where a > b
    return total


def _integrand(
    p: Parser, cursor: Cursor, tokens: Tokens, name: str, bounds: Tokens, sign: Token
) -> Term:
    """What stands before the differential, and after it too in `∫ dx f(x)` and `∫ (dx/x) f(x)`."""
    if not tokens and (cursor.peek().kind != "sign" or cursor.peek().sign in _FACTOR_SIGNS):
        return p.product(cursor)
    body = p.whole(tokens) if tokens else ONE
    joined = cursor.peek().sign in v.TIMES
    rest = split(cursor.tokens[cursor.at + joined :], "+-")[0]
    is_written = any(token.name == name for token in descend(rest))
    if not is_written or any(token.name == name for token in descend(bounds)):
        return body
    is_outside = (later := p.aside(rest)) is None or name not in later.free
    notes = ["", "the integral covers the factors after its differential"]
    if is_outside or not p.choose(p.place(sign, "reach"), notes):
        return body
    cursor.at += joined
    return multiply_all([body, p.product(cursor)])


def _paired_by_name(
    named: Tokens, integrand: Tokens, measure: Tokens, sign: Token
) -> tuple[Tokens, Tokens]:
    """The integrand and differential of `∫_{x=0}^1`, whose `dx` may stand before an inner `dy`."""
    wanted, found = only_head(named), only_head(measure)
    if wanted is None or found is None or wanted.name == found.name:
        return integrand, measure
    for at in reversed(range(len(integrand)) if has(integrand, "∫") else range(0)):
        stop = at + 1 + len(named)
        if integrand[at].name == "d" and plain(integrand[at + 1 : stop]) == plain(named):
            return [*integrand[: at + 1], *measure, *integrand[stop:]], integrand[at + 1 : stop]
    message = f"the bounds are those of {wanted.name}, but the differential is d{found.name}"
    raise Refusal(message, sign.start, Cause.AMBIGUOUS)


def _on_support(p: Parser, variable: Symbol, body: Term, ends: list[End], sign: Token) -> list[End]:
    """The ends. Authors write the whole line for a support, before a density that has one."""
    name, support = variable.name, p.table.supports.get(variable.name)
    if not support or support == (-OO, OO) or ends != [End(-OO), End(OO)]:
        return ends
    if not may_hold_density(variable, body):
        message = f"{name} may range over its support only: write those bounds"
        p.suspect(Refusal(message, sign.start, Cause.AMBIGUOUS))
    elif p.choose(("support", name), ["", f"{name} ranges over its support"]):
        return [*map(End, support)]
    return ends


def _against(
    p: Parser, variable: Symbol, body: Term, inner: Term | None, ends: Sequence[Term], sign: Token
) -> Term:
    """The integral of `body` against `d(inner)`, or against the variable itself."""
    name = variable.name
    if inner is None:
        return Integral(variable, body, *within_densities(variable, body, ends))
    body = multiply_all([body, Derivative(variable, inner, variable)])
    if inner == variable**2 and -OO not in ends and ends != (ZERO, OO):
        if p.choose(p.place(sign), ["", f"the bounds are those of {name}"]):
            return Integral(variable, body, *ends)
        return Integral(variable, body, *[x if x in (ZERO, OO) else sqrt(x) for x in ends])
    notes = ["", f"the bounds are those of {inner}, not of {name}"]
    finite = not all(map(direction, ends))
    if finite and is_linear(inner, name) and p.choose(p.place(sign), notes):
        at_zero, at_one = (substitute(inner, {name: x}) for x in (ZERO, ONE))
        lower, upper = (x if direction(x) else (x - at_zero) / (at_one - at_zero) for x in ends)
        return Integral(variable, body, lower, upper)
    return Integral(variable, body, *ends)


def check_separate(p: Parser, variable: Head, body: Term) -> None:
    """Refuse a variable such as `x_1` where the body may also reach it as some `x_i`."""
    found = calls.member(p, variable)
    if found and found[0] in families(body):
        message = f"{variable.name} varies here, but so may other members of its family"
        raise Refusal(message, variable.token.start)


def _ends(p: Parser, name: str, below: Tokens, above: Tokens, sign: Token) -> list[End]:
    support = p.table.supports.get(name)
    if below and above:
        ends = [bound(p, below), bound(p, above)]
    elif p.table.unknowns.any_range and not above and (not below or only_head(below)):
        return [End(Named(UNSTATED + plain(below), (), ZERO))] * 2
    elif support and not above and (not below or is_sample_space(below)):
        return [*map(End, support)]
    elif not below or (only_head(below) and plain(below)[0] != "ℝ"):
        raise Refusal(f"the integral over {name} has no bounds", sign.start, Cause.UNBOUNDED)
    else:
        region = conditions.known_set(p, below, sign)
        if region.whole:
            raise Refusal("an integral over integers cannot be read", sign.start, Cause.SETS)
        ends = [End(region.lower), End(region.upper)]
    return ends


def bound(p: Parser, tokens: Tokens) -> End:
    """A bound. One that is calculated from ∞, such as `(-∞-μ)/σ`, is an infinity."""
    term = p.whole(tokens)
    if not _holds_infinity(term):
        return End(term)
    scales: list[Term] = []
    way = _calculated_direction(term, scales)
    if not way:
        raise Refusal("this bound calculates with ∞", tokens[0].start)
    return End(OO if way > 0 else -OO, tuple(scales))


def _holds_infinity(term: Term) -> bool:
    return term == OO or (isinstance(term, Apply) and any(map(_holds_infinity, term.args)))


def _calculated_direction(term: Term, scales: list[Term]) -> int:
    """1 or -1 for a term that is that infinity, else 0. Factors of unknown sign go to `scales`."""
    if term == OO:
        return 1
    infinite = [x for x in term.args if _holds_infinity(x)] if isinstance(term, Apply) else []
    if not isinstance(term, Apply) or len(infinite) != 1:
        return 0
    way = _calculated_direction(infinite[0], scales)
    if term.op in ("add", "neg"):
        return -way if term.op == "neg" else way
    if term.op == "mul" or (term.op == "div" and term.args[0] == infinite[0]):
        factors = [x for x in term.args if x != infinite[0]]
        if any(part == ZERO or is_negation(part) for x in factors for part in x.walk()):
            return 0
        scales += [x for x in factors if not isinstance(x, Number)]
        return way
    return 1 if term.op in ("sqrt", "log", "exp") and way > 0 and not scales else 0


def integrand_of(p: Parser, cursor: Cursor, sign: Token) -> tuple[Tokens, Tokens]:
    """Consume up to this integral's differential. Give the integrand and what follows the `d`."""
    start, inner = cursor.at, 0
    while not cursor.done:
        at, token = cursor.at, cursor.peek()
        if at == start and token.opener == "{" and _ends_in_differential(token.items):
            cursor.tokens[at : at + 1] = token.items  # `\int{f(x) dx}`
            continue
        if not inner and (factor := _factor_of_differential(p, cursor)):
            cursor.at += 1
            return [*cursor.tokens[start:at], factor[0]], factor[1]
        if token.sign == "∫":
            inner += 1
        elif token.sign in ("_", "^"):
            cursor.at += 1
        elif (measure := differential(p, cursor)) is not None:
            if not inner:
                return cursor.tokens[start:at], measure
            inner -= 1
            continue
        elif token.sign == r"\frac" and not inner:
            top = Cursor(unbraced(cursor.peek(1)))
            while not top.done:
                before = top.tokens[: top.at]
                if not has(before, "+-∫") and (measure := differential(p, top)) and top.done:
                    bottom = unbraced(cursor.peek(2))
                    if bottom and bottom[0].name != "d":
                        rest = before or [token._replace(kind="digit", text="1")]
                        numerator = cursor.peek(1)._replace(items=tuple(rest))
                        cursor.at += 3
                        whole = [*cursor.tokens[start : at + 1], numerator, cursor.peek(-1)]
                        return whole, measure
                top.at += 1
        cursor.at += 1
    raise Refusal("this integral has no differential", sign.start, Cause.UNBOUNDED)


def _factor_of_differential(p: Parser, cursor: Cursor) -> tuple[Token, Tokens] | None:
    """The `(-2)` and `u` of a last factor `(-2 du)`, as a substitution leaves it."""
    group, before = cursor.peek(), cursor.peek(-1)
    is_last = cursor.peek(1).sign in ("", "+", "-") and before.name not in v.WORDS
    if group.opener != "(" or not is_last or not _ends_in_differential(group.items):
        return None
    inside = Cursor(group.items)
    inside.at = at = max(n for n, token in enumerate(group.items) if token.name == "d")
    factors = list(group.items[:at])
    if not factors or has(factors[1:], "+-∫/") or before.sign in ("/", "^", "_"):
        return None
    if factors[-1].sign == "-":
        factors.append(group._replace(kind="digit", text="1", items=(), close=""))
    measure = differential(p, inside)
    return (group._replace(items=tuple(factors)), measure) if measure else None


def _ends_in_differential(tokens: Tokens) -> bool:
    at = max((n for n, token in enumerate(tokens) if token.name == "d"), default=len(tokens))
    return only_head(tokens[at + 1 :]) is not None and not has(tokens, [r"\over"])


def differential(p: Parser, cursor: Cursor) -> Tokens | None:
    """Consume `dx` or `d(…)`, if that stands here, and give what follows the `d`."""
    start, letter, operand = cursor.at, cursor.peek(), cursor.peek(1)
    if letter.name != "d" or (operand.name == "d" and cursor.peek(2).name):
        return None
    certain = letter.upright or not ("d" in p.bound or p.table.is_value("d"))
    ahead = split(cursor.tokens[start : start + 200], "∫")[0]
    if not letter.upright and any(token.name == "d" and token.upright for token in ahead):
        return None
    cursor.at += 1
    if operand.opener in ("(", "[") and certain:
        return cursor.take().items
    if operand.name and operand.name not in v.WORDS:
        head = cursor.head()
        after = cursor.peek()
        if after.opener == "(" and certain and (head.base.isupper() or head.base in "μν"):
            message = "an integral against a measure cannot be read"
            raise Refusal(message, letter.start, Cause.ABSTRACT)
        if certain or after.kind == "sign" or after.name == "d":
            return cursor.tokens[start + 1 : cursor.at]
    cursor.at = start
    return None


def likely_variable(p: Parser, free: Iterable[str], outside: Tokens, at: Token) -> str:
    """Which symbol of an antiderivative or of `d(…)` is the variable: x in `[a x²]_0^b`."""
    names = sorted(free)
    in_bounds = {head.name for head, _ in heads(outside)}
    # The variables of the page's integrals, the latest first.
    seen = [name for name in reversed(p.table.usage.variables) if name in names]
    apart = [name for name in names if name not in in_bounds and name not in p.bound]
    undeclared = [name for name in apart if not p.table.is_value(name)]
    usual = [name for name in undeclared or apart or names if name in set("xyztuvw")]
    options = [name for name in seen if name in apart][:1] or usual or undeclared or seen or apart
    options = options or names
    if not options:
        raise Refusal("there is no variable here", at.start)
    if seen and seen[0] not in options:
        options = [*options, seen[0]]
    notes = [f"the variable is {name}" if len(options) > 1 else "" for name in options]
    return options[p.choose(p.place(at, "variable"), notes)]


def is_linear(term: Term, name: str) -> bool:
    if name not in term.free or isinstance(term, Symbol):
        return True
    if not isinstance(term, Apply):
        return False
    varying = [arg for arg in term.args if name in arg.free]
    scaled = term.op == "mul" or (term.op == "div" and name not in term.args[1].free)
    linear = term.op in ("add", "neg") or (scaled and len(varying) == 1)
    return linear and all(is_linear(arg, name) for arg in varying)
