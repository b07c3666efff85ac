"""Integrals, derivatives, limits, and evaluation at the ends of a range."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal

from gpverify.reading.latex import conditions, iterated
from gpverify.reading.latex import refusal as r
from gpverify.reading.latex import vocabulary as v
from gpverify.reading.latex.context import Bound
from gpverify.reading.latex.cursor import Cursor, Head, heads, only_head
from gpverify.reading.latex.refusal import Refusal
from gpverify.reading.latex.tokens import Token, Tokens, descend, has, plain, split, unbraced
from gpverify.syntax.names import ACCENTS
from gpverify.syntax.operators import OPERATORS, sqrt
from gpverify.syntax.rewriting import add_all, fresh, multiply_all, substitute, unfold
from gpverify.syntax.terms import (
    ONE,
    OO,
    ZERO,
    Apply,
    Derivative,
    Indexed,
    Integral,
    Iterated,
    Limit,
    Named,
    Number,
    Symbol,
    Term,
)

if TYPE_CHECKING:
    from gpverify.reading.latex.parser import Parser

Side = Literal["both", "above", "below"]
_INFINITE = (OO, -OO)


def integral(p: Parser, cursor: Cursor, sign: Token) -> Term:
    below, above, _ = cursor.scripts()
    tokens, measure = _integrand(p, cursor, sign)
    head = only_head(measure)
    sides = split(below, "=")
    outside = [*sides[-1], *above]
    inner = None if head else p.whole(measure)
    if head:
        name = head.name
    else:
        assert inner is not None
        name = plain(sides[0]) if len(sides) == 2 else _variable(p, inner.free, outside, sign)
    ends = _ends(p, name, sides[-1], above, sign)
    variable = Symbol(name)
    with p.binding({name: Bound(False, ends)}):
        if not tokens and cursor.peek().kind != "sign":
            body = p.product(cursor)  # ∫ dx f(x)
        else:
            body = p.whole(tokens) if tokens else ONE
        inner = None if head else p.whole(measure)
    if head and head.below and any(t.name in p.bound for t in descend(head.below)):
        raise Refusal("an integral over a member of a family cannot be read", sign.start)
    if inner is None:
        return Integral(variable, body, *ends)
    body = multiply_all([body, Derivative(variable, inner, variable)])
    notes = ["", f"the bounds are those of {inner}, not of {name}"]
    finite = any(end not in _INFINITE for end in ends)
    if finite and _is_linear(inner, name) and p.choose(p.place(sign), notes):
        at_zero, at_one = (substitute(inner, {name: x}) for x in (ZERO, ONE))
        lower, upper = (x if x in _INFINITE else (x - at_zero) / (at_one - at_zero) for x in ends)
        return Integral(variable, body, lower, upper)
    return Integral(variable, body, *ends)


def _ends(p: Parser, name: str, below: Tokens, above: Tokens, sign: Token) -> tuple[Term, Term]:
    support = p.table.supports.get(name)
    if below and above:
        ends = _end(p, below), _end(p, above)
    elif support and not above and (not below or iterated.is_sample_space(below)):
        return support
    elif not below or only_head(below) and plain(below)[0] != "ℝ":
        raise Refusal(f"the integral over {name} has no bounds", sign.start, r.UNBOUNDED)
    else:
        region = conditions.known_set(p, below, sign)
        if region.whole:
            raise Refusal("an integral over integers cannot be read", sign.start, r.SETS)
        ends = region.lower, region.upper
    notes = ["", f"{name} ranges over its support"]
    whole_line = ends == (-OO, OO) and support not in (None, ends)
    return support if support and whole_line and p.choose(("support", name), notes) else ends


def _end(p: Parser, tokens: Tokens) -> Term:
    """A bound. One that is calculated from ∞, such as `(-∞-μ)/σ`, is that infinity."""
    term = p.whole(tokens)
    if not any(token.sign == "∞" for token in descend(tokens)):
        return term
    direction = _direction(p, term)
    if not direction:
        raise Refusal("this bound calculates with ∞", tokens[0].start)
    return OO if direction > 0 else -OO


def _direction(p: Parser, term: Term) -> int:
    """1 or -1 for a term that is that infinity, taking its scale factors as positive; else 0."""
    if term == OO:
        return 1
    if not isinstance(term, Apply):
        return 0
    found = [(arg, _direction(p, arg)) for arg in term.args]
    infinite = [direction for _, direction in found if direction]
    if len(infinite) != 1:
        return 0
    if term.op in ("add", "neg"):
        return -infinite[0] if term.op == "neg" else infinite[0]
    if term.op == "mul" or (term.op == "div" and found[0][1]):
        scales = [arg for arg, direction in found if not direction]
        if any(part == ZERO or _is_negation(part) for x in scales for part in x.walk()):
            return 0
        for scale in scales:
            if scale.free:
                p.require(scale > 0)
        return infinite[0]
    return 1 if term.op in ("sqrt", "log", "exp") and infinite[0] > 0 else 0


def _is_negation(node: object) -> bool:
    return isinstance(node, Apply) and node.op == "neg"


def _integrand(p: Parser, cursor: Cursor, sign: Token) -> tuple[Tokens, Tokens]:
    """Consume up to this integral's differential. Give the integrand and what follows the `d`."""
    start, inner = cursor.at, 0
    while not cursor.done:
        at, token = cursor.at, cursor.peek()
        if token.sign == "∫":
            inner += 1
        elif token.sign in ("_", "^"):
            cursor.at += 1
        elif (measure := _differential(p, cursor)) is not None:
            if not inner:
                return cursor.tokens[start:at], measure
            inner -= 1
            continue
        elif token.sign == r"\frac" and not inner:
            top = Cursor(unbraced(cursor.peek(1)))
            while not top.done:
                before = top.tokens[: top.at]
                if not has(before, "+-∫") and (measure := _differential(p, top)) and top.done:
                    bottom = unbraced(cursor.peek(2))
                    if bottom and bottom[0].name != "d":
                        rest = before or [token._replace(kind="digit", text="1")]
                        numerator = cursor.peek(1)._replace(items=tuple(rest))
                        cursor.at += 3
                        whole = [*cursor.tokens[start : at + 1], numerator, cursor.peek(-1)]
                        return whole, measure
                top.at += 1
        cursor.at += 1
    raise Refusal("this integral has no differential", sign.start, r.UNBOUNDED)


def _differential(p: Parser, cursor: Cursor) -> Tokens | None:
    """Consume `dx` or `d(…)`, if that stands here, and give what follows the `d`."""
    start, letter, operand = cursor.at, cursor.peek(), cursor.peek(1)
    if letter.name != "d":
        return None
    certain = letter.upright or not ("d" in p.bound or p.table.is_value("d"))
    later = any(token.name == "d" and token.upright for token in cursor.tokens[start:])
    if later and not letter.upright:
        return None
    cursor.at += 1
    if operand.opener in ("(", "[") and certain:
        return cursor.take().items
    if operand.name and operand.name not in v.WORDS:
        head = cursor.head()
        after = cursor.peek()
        if after.opener == "(" and certain and (head.base.isupper() or head.base in "μν"):
            message = "an integral against a measure cannot be read"
            raise Refusal(message, letter.start, r.ABSTRACT)
        if certain or after.kind == "sign" or after.name == "d":
            return cursor.tokens[start + 1 : cursor.at]
    cursor.at = start
    return None


def _variable(p: Parser, free: Iterable[str], outside: Tokens, at: Token) -> str:
    """Which symbol of an antiderivative or of `d(…)` is the variable."""
    names = sorted(free)
    in_bounds = {head.name for head, _ in heads(outside)}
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


def _is_linear(term: Term, name: str) -> bool:
    if name not in term.free or isinstance(term, Symbol):
        return True
    if not isinstance(term, Apply):
        return False
    varying = [arg for arg in term.args if name in arg.free]
    scaled = term.op == "mul" or (term.op == "div" and name not in term.args[1].free)
    linear = term.op in ("add", "neg") or (scaled and len(varying) == 1)
    return linear and all(_is_linear(arg, name) for arg in varying)


def evaluated(cursor: Cursor, group: Token) -> bool:
    """Whether the scripts after a bracket are the ends at which it is evaluated."""
    first, second = cursor.peek().sign, cursor.peek(2).sign
    return group.opener in ("[", "(", ".", r"\{") and "_" in (first, first == "^" and second)


def evaluation(p: Parser, cursor: Cursor, group: Token) -> Term:
    return _evaluate(p, cursor, group, lambda: p.whole(group.items, group.end))


def evaluation_bar(p: Parser, cursor: Cursor, terms: list[Term | Token], starts: list[int]) -> None:
    """Apply the `|_a^b` that stands here to the last of `terms`, or to all of them."""
    stop, bar = cursor.at, cursor.take()
    count = 1 if p.choose(p.place(bar), ["", "the bar covers one term"][: len(terms)]) else 0
    first = len(terms) - 1 if count else 0
    tokens = cursor.tokens[starts[first] : stop]
    terms[first:] = [_evaluate(p, cursor, bar, lambda: p.whole(tokens))]
    del starts[first + 1 :]


def _evaluate(p: Parser, cursor: Cursor, at: Token, read: Callable[[], Term]) -> Term:
    below, above, _ = cursor.scripts()
    lows, highs = split(below, "="), split(above, "=")
    named = only_head(lows[0]) if len(lows) == 2 else None
    if not below or not (named or above):
        raise Refusal("a bracket with a subscript is an entry of a matrix", at.start, r.MATRICES)
    name = named.name if named else _variable(p, read().free, [*below, *above], at)
    with p.binding({name: Bound()}):
        body = read()
    lower = _end(p, lows[-1])
    if not above:
        if isinstance(body, Derivative) and body.at == body.var == Symbol(name):
            return Derivative(body.var, body.body, lower)
        return substitute(body, {name: lower})
    upper = _end(p, highs[-1])
    value = _at(p, body, name, upper, "below", at) - _at(p, body, name, lower, "above", at)
    return Named(r"\left[#1\right]_{#2}^{#3}", (body, lower, upper), value)


def _at(p: Parser, body: Term, name: str, end: Term, side: Side, at: Token) -> Term:
    """An antiderivative at one end: its limit there, if the end is infinite or may be singular."""
    if end in _INFINITE:
        return Limit(Symbol(name), body, end)
    singular = any(
        isinstance(node, Apply)
        and node.op in ("log", "logb", "div", "pow", "tan", "atanh")
        and name in node.args[node.op == "div"].free
        and not (node.op == "pow" and isinstance(node.args[1], Number))
        for node in unfold(body).walk()
    )
    notes = ["", f"the value at {end} is a limit"]
    if singular and p.choose(p.place(at, side), notes):
        return Limit(Symbol(name), body, end, side)
    return substitute(body, {name: end})


def derivative(p: Parser, cursor: Cursor, at: Token, top: Tokens, bottom: Tokens) -> Term | None:
    """The derivative that a fraction is, if it is one."""
    mark = top[0]
    if mark.text not in ("d", "∂") or bottom[0].text != mark.text or len(bottom) < 2:
        return None
    if mark.text == "d" and not mark.upright:
        numbers = has(bottom, "+-") or bottom[1].kind != "name" or top[1:2] and top[1].sign == "_"
        if numbers or "d" in p.bound or (p.table.is_value("d") and len(top) > 1):
            return None
    numerator = Cursor(top[1:])
    order = plain(numerator.argument()) if numerator.skip("^") else "1"
    variables = _variables(bottom, mark, order, at)
    operand = numerator.tokens[numerator.at :]
    points = {head.name: _point(head, operand) for head, _ in variables}
    operand = _renamed(operand, {point: name for name, point in points.items()})
    with p.binding(dict.fromkeys(points, Bound())):
        if operand:
            body = p.whole(operand)
        else:
            negative = cursor.skip("-")
            factors = p.factors(cursor)
            closed = factors[0].first.opener in ("(", "[")
            breaks = [n for n, factor in enumerate(factors) if factor.joint in v.TIMES]
            everything = len(factors)
            constant = all(points.keys().isdisjoint(f.term.free) for f in factors[1:])
            options = [everything] if constant else [everything, *breaks, *([1] if closed else [])]
            body = p.reach(cursor, factors, at._replace(text="d/d"), options[-1], options)
            body = -body if negative else body
    for head, squared in reversed(variables):
        name = head.name
        unknown = sorted(n for n in body.free if n not in p.bound and not p.table.is_value(n))
        if name not in body.free and (unknown or isinstance(body, Symbol | Indexed)):
            message = f"it is not said how {unknown[0] if unknown else body} depends on {name}"
            raise Refusal(message, at.start, r.MISSING)
        point = (
            p.whole([head.token._replace(text=points[name])]) if not head.below else Symbol(name)
        )
        if squared:
            square = fresh("v", body.free)
            body = Derivative(square, substitute(body, {name: sqrt(square)}), point**2)
            p.require(point > 0)
        else:
            body = Derivative(Symbol(name), body, point)
    return body


def _variables(bottom: Tokens, mark: Token, order: str, at: Token) -> list[tuple[Head, bool]]:
    """The variable of each differentiation, and whether it is by that variable's square."""
    cursor = Cursor(bottom)
    found: list[tuple[Head, bool]] = []
    wrong = Refusal("this derivative cannot be read", at.start)
    while not cursor.done:
        if cursor.take().text != mark.text or not order.isdigit() or len(order) > 1:
            raise wrong
        if cursor.peek().opener == "(":
            head = Cursor(inside := cursor.take().items).head()
            squared, times = plain(head.power) == "2", plain(cursor.scripts().above)
            if not squared or has(inside, v.ARITHMETIC):
                raise wrong
        else:
            head = cursor.head()
            squared = order == "1" and plain(head.power) == "2"
            times = "" if squared else plain(head.power)
        indexed = any(token.name in ("i", "j", "k") for token in descend(head.below))
        if indexed or len(times) > 1 or not (times or "1").isdigit():
            raise wrong
        found += [(head, squared)] * int(times or 1)
    if len(found) != int(order):
        raise wrong
    return found


def _point(variable: Head, operand: Tokens) -> str:
    """Where the derivative is taken: `dL(λ̂)/dλ` is the derivative at λ̂."""
    names = {head.name for head, _ in heads(operand)}
    estimate = variable.base + ACCENTS["hat"]
    called = len(operand) > 1 and operand[-1].opener == "(" and only_head(operand[:-1])
    if called and not variable.below and estimate in names and variable.name not in names:
        return estimate
    return variable.name


def _renamed(tokens: Tokens, names: dict[str, str]) -> Tokens:
    return [
        t._replace(text=names.get(t.name, t.text), items=tuple(_renamed(t.items, names)))
        for t in tokens
    ]


def limit(p: Parser, cursor: Cursor) -> Term:
    word = cursor.take()
    below = cursor.scripts().below
    sides = split(below, "→↓↑")
    head = only_head(sides[0])
    if head is None or len(sides) != 2 or not sides[1]:
        raise Refusal("a limit needs its variable and where that tends", word.start)
    name, target = head.name, sides[1]
    side: Side = "above" if has(below, "↓") else "below" if has(below, "↑") else "both"
    if len(target) > 1 and target[-1].sign in ("+", "-"):
        side = "above" if target[-1].sign == "+" else "below"
        target = target[:-2] if target[-2].sign in ("^", "_") else target[:-1]
    end = _end(p, target)
    with p.binding({name: Bound(counts=end == OO and name in set("nkmN"))}):
        terms = [p.signed(cursor, p.product)]
        while cursor.peek().sign in ("+", "-") and _still_varies(cursor, name):
            terms.append(p.signed(cursor, p.product))
    body = add_all(terms)
    if end == OO and name in set("nkmN") and _needs_integers(body, name):
        body = substitute(body, {name: OPERATORS["floor"](Symbol(name))})
    if side == "both" and end not in _INFINITE:
        side = _only_side(body, name, end)
    return Limit(Symbol(name), body, end, side)


def _still_varies(cursor: Cursor, name: str) -> bool:
    """Whether the variable of a limit occurs again before the next limit."""
    for token in descend(cursor.tokens[cursor.at :]):
        if token.name in (name, "lim"):
            return token.name == name
    return False


def _needs_integers(body: Term, name: str) -> bool:
    for node in unfold(body).walk():
        match node:
            case Iterated() | Indexed() | Apply("sin" | "cos" | "binomial" | "factorial2"):
                if name in node.free:
                    return True
            case Apply("pow", (base, exponent)) if name in exponent.free - base.free:
                if base.free or _is_negation(base):
                    return True
    return False


def _only_side(body: Term, name: str, end: Term) -> Side:
    """The side from which a limit is meant, if a logarithm or root is undefined on the other."""
    variable = Symbol(name)
    sides: dict[Term, Side] = {variable - end: "above", end - variable: "below"}
    if end == ZERO:
        sides |= {variable: "above", -variable: "below"}
    found = set()
    for node in unfold(body).walk():
        if isinstance(node, Apply) and node.op in ("log", "logb", "sqrt", "pow"):
            argument = node.args[0]
            if node.op == "pow" and not _may_be_fractional(node.args[1], name):
                continue
            scaled = isinstance(argument, Apply) and argument.op == "div"
            found.add(sides.get(argument.children[0] if scaled else argument))
    found.discard(None)
    return found.pop() or "both" if len(found) == 1 else "both"


def _may_be_fractional(exponent: Term, name: str) -> bool:
    quotient = any(isinstance(part, Apply) and part.op == "div" for part in exponent.walk())
    return quotient or bool(exponent.free - set("nkmij")) or name in exponent.free
