"""Derivatives and limits."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from gpverify.reading.latex import refusal as r
from gpverify.reading.latex import symbols
from gpverify.reading.latex import vocabulary as v
from gpverify.reading.latex.context import Bound
from gpverify.reading.latex.cursor import Cursor, Head, heads, only_head
from gpverify.reading.latex.integrals import INFINITE, Side, bound, check_separate, is_negation
from gpverify.reading.latex.lexer import span
from gpverify.reading.latex.refusal import Refusal
from gpverify.reading.latex.tokens import Token, Tokens, descend, has, plain, split
from gpverify.syntax.names import ACCENTS, name_to_latex
from gpverify.syntax.operators import OPERATORS, sqrt
from gpverify.syntax.rewriting import add_all, fresh, substitute, unfold
from gpverify.syntax.terms import (
    OO,
    ZERO,
    Apply,
    Derivative,
    Indexed,
    Iterated,
    Limit,
    Named,
    Symbol,
    Term,
)

if TYPE_CHECKING:
    from gpverify.reading.latex.parser import Parser


def derivative(p: Parser, cursor: Cursor, at: Token, top: Tokens, bottom: Tokens) -> Term | None:
    """The derivative that a fraction is, if it is one."""
    mark = top[0]
    if mark.text not in ("d", "∂") or bottom[0].text != mark.text or len(bottom) < 2:
        return None
    if mark.text == "d" and not mark.upright:
        numbers = has(bottom, "+-") or bottom[1].kind != "name" or (top[1:2] and top[1].sign == "_")
        if numbers or "d" in p.bound or (p.table.is_value("d") and len(top) > 1):
            return None
    numerator = Cursor(top[1:])
    order = plain(numerator.argument()) if numerator.skip("^") else "1"
    variables = _variables(bottom, mark, order, at)
    operand: Tokens = numerator.tokens[numerator.at :]
    operand = _with_arguments(p, operand)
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
            likeliest = options[-1] if closed else everything
            body = p.reach(cursor, factors, at._replace(text="d/d"), likeliest, options)
            body = -body if negative else body
    values: dict[str, Term] = {}
    for head, squared in reversed(variables):
        name = head.name
        unknown = sorted(n for n in body.free if n not in p.bound and not p.table.is_value(n))
        if name not in body.free and (unknown or isinstance(body, Symbol | Indexed)):
            message = f"it is not said how {unknown[0] if unknown else body} depends on {name}"
            raise Refusal(message, at.start, r.MISSING)
        if name not in body.free and isinstance(body, Named) and body.args:
            message = f"this may be the derivative at a point: write it with a prime, or at {name}"
            p.suspect(Refusal(message, at.start, r.AMBIGUOUS))
        check_separate(p, head, body)
        token = head.token._replace(text=points[name]) if points[name] != name else head.token
        values[name] = symbols.value(p, replace(head, token=token, power=()))
        if squared:
            square = fresh("v", body.free)
            body = Derivative(square, substitute(body, {name: sqrt(square)}), Symbol(name) ** 2)
            p.require(values[name] > 0)
        else:
            body = Derivative(Symbol(name), body, Symbol(name))
    # The point is put in last: before the outer derivatives, it would leave them a constant.
    return substitute(body, values)


def _with_arguments(p: Parser, operand: Tokens) -> Tokens:
    """In a derivative, the bare name of a function `ℓ(β)` stands for that call."""
    head = only_head(operand) if operand else None
    functions = p.table.functions(head.name) if head and not p.table.is_value(head.name) else []
    if not functions:
        return operand
    left = functions[-1].left
    joints = [*(left.separators or ""), ""]
    inside = "".join(name_to_latex(a) + b for a, b in zip(left.texts, joints, strict=True))
    (group,) = span(f"({inside})").tokens
    return [*operand, group._replace(start=operand[-1].end, end=operand[-1].end)]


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
    end, outer = bound(p, target), p.bound
    with p.binding({name: Bound(counts=end == OO and name in set("nkmN"))}):
        terms = [p.signed(cursor, p.product)]
        while cursor.peek().sign in ("+", "-") and _still_varies(cursor, name):
            free = name in outer or p.table.is_value(name)  # it has a meaning outside too
            notes = ["", f"the limit covers {'the next term too' if free else 'only one term'}"]
            if bool(p.choose(p.place(word), notes)) != free:
                break
            terms.append(p.signed(cursor, p.product))
    body = add_all(terms)
    if end == OO and name in set("nkmN") and _needs_integers(body, name):
        body = substitute(body, {name: OPERATORS["floor"](Symbol(name))})
    if side == "both" and end not in INFINITE:
        side = _only_side(body, name, end)
    return Limit(Symbol(name), body, end, side)


def _still_varies(cursor: Cursor, name: str) -> bool:
    """Whether the variable of a limit occurs again before the next limit."""
    for token in descend(cursor.tokens[cursor.at : cursor.at + 200]):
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
                if base.free or is_negation(base):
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
            if isinstance(argument, Apply) and argument.op == "div" and not argument.args[1].free:
                argument = argument.args[0]
            found.add(sides.get(argument))
    found.discard(None)
    return found.pop() or "both" if len(found) == 1 else "both"


def _may_be_fractional(exponent: Term, name: str) -> bool:
    quotient = any(isinstance(part, Apply) and part.op == "div" for part in exponent.walk())
    return quotient or bool(exponent.free - set("nkmij")) or name in exponent.free
