"""Derivatives written as fractions, such as `d/dx` and `∂²ℓ/∂μ∂σ`."""

from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar import calls
from gpverify.reading.latex.grammar.binders.integrals import check_separate
from gpverify.reading.latex.grammar.binders.members import by_member
from gpverify.reading.latex.grammar.binders.orders import nth_derivative
from gpverify.reading.latex.grammar.binders.ties import check_untied, defining_formula
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.grammar.provisos import by_sign
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, Head, arguments, heads, only_head
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, plain, unbraced
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS
from gpverify.syntax.names import ACCENTS, name_to_latex
from gpverify.syntax.operators import sqrt
from gpverify.syntax.queries import families, names
from gpverify.syntax.substitution import fresh, substitute
from gpverify.syntax.terms import (
    Apply,
    Derivative,
    Indexed,
    Named,
    Node,
    Number,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import replace_parts


def derivative(p: Parser, cursor: Cursor, at: Token, top: Tokens, bottom: Tokens) -> Term | None:
    """The derivative that a fraction is, if it is one."""
    if not _is_derivative(p, top, bottom):
        return None
    numerator = Cursor(top[1:])
    power = numerator.argument() if numerator.skip("^") else ()
    order, written = plain(power) or "1", numerator.tokens[numerator.at :]
    if not order.isdecimal():
        return _of_any_order(p, cursor, at, power, written, bottom)
    variables = _variables(bottom, top[0], order, at)
    if any(_is_member(p, head) for head, _ in variables):
        return _by_members(p, cursor, at, variables, written)
    operand = _with_arguments(p, written)
    stated = _stated_point(p, cursor, operand[-1]) if len(operand) > len(written) else {}
    points = {head.name: _point(head, operand) for head, _ in variables}
    operand = _renamed(operand, {point: name for name, point in points.items()})
    with p.binding(dict.fromkeys(points, Bound())):
        body = p.whole(operand) if operand else _following(p, cursor, set(points), at)
    is_partial = top[0].text == "∂"
    is_total = len(variables) == 1 and not (variables[0][1] or is_partial or stated)
    if is_total and (total := _by_chain_rule(p, variables[0][0].name, body)) is not None:
        return total
    values: dict[str, Term] = {}
    for head, squared in reversed(variables):
        name = head.name
        if name not in body.free:
            _check_constant(p, body, name, at)
        check_separate(p, head, body)
        check_untied(p, name, body, at, is_partial)
        token = head.token._replace(text=points[name]) if points[name] != name else head.token
        values[name] = stated.get(name) or calls.value(p, replace(head, token=token, power=()))
        if squared:
            p.require(values[name] > 0)
    body = _differentiated(p, body, [(head.name, squared) for head, squared in variables], {})
    # The point is put in last: before the outer derivatives, it would leave them a constant.
    return substitute(body, stated | values)


def operator(p: Parser, cursor: Cursor) -> Term | None:
    """A derivative written as `∂_x f` or `(d/dx)^n f`, if that stands here."""
    first, start = cursor.peek(), cursor.at
    items = first.items if first.opener == "(" else ()
    is_power = len(items) == 3 and items[0].sign == r"\frac" and items[1].text in ("d", "∂")
    if not (first.sign == "∂" or (is_power and cursor.peek(1).sign == "^")):
        return None
    cursor.take()
    below, above, _ = cursor.scripts()
    order = [first._replace(kind="sign", text="^"), Token("group", "{", 0, 0, tuple(above), "}")]
    order = order if above else []
    head = only_head(below)
    found = None
    if is_power and not below:
        found = derivative(p, cursor, first, [items[1], *order], [*unbraced(items[2]), *order])
    elif head and head.name not in INDEX_LETTERS and not is_power:
        found = derivative(p, cursor, first, [first, *order], [first, *below, *order])
    cursor.at = cursor.at if found else start
    return found


def _of_any_order(
    p: Parser, cursor: Cursor, at: Token, order: Tokens, written: Tokens, bottom: Tokens
) -> Term:
    """`dⁿ/dxⁿ`."""
    below = Cursor(bottom[1:])
    head = below.head()
    if not below.done or plain(head.power or head.label) != plain(order) or _is_member(p, head):
        raise Refusal("this derivative cannot be read", at.start)
    head = replace(head, power=(), label=())
    operand = _with_arguments(p, written)
    stated = _stated_point(p, cursor, operand[-1]) if len(operand) > len(written) else {}
    with p.binding({head.name: Bound()}):
        body = p.whole(operand) if operand else _following(p, cursor, {head.name}, at)
    if head.name not in body.free:
        _check_constant(p, body, head.name, at)
    check_separate(p, head, body)
    check_untied(p, head.name, body, at)
    derived = nth_derivative(p, body, head.name, p.whole(order), at)
    return substitute(derived, {head.name: calls.value(p, head)} | stated)


def _is_member(p: Parser, variable: Head) -> bool:
    """Whether a variable is `z_j` or the `z_1` of a family, and has no definition to tie it."""
    found = calls.member(p, replace(variable, power=()))
    is_counted = any(token.name for token in descend(variable.below))
    return found is not None and (is_counted or not p.table.value_of(variable.name))


def _by_members(
    p: Parser, cursor: Cursor, at: Token, variables: list[tuple[Head, bool]], written: Tokens
) -> Term:
    """A derivative of which one variable at least is a member of a family."""
    if any(squared for _, squared in variables):
        raise Refusal("a derivative by the square of a member cannot be read", at.start)
    operand = _with_arguments(p, written)
    if len(operand) > len(written) and cursor.peek().opener == "(":
        raise Refusal("the point of this derivative cannot be read", cursor.peek().start)
    body = p.whole(operand) if operand else _following(p, cursor, None, at)
    for head, _ in reversed(variables):
        match variable := calls.value(p, replace(head, power=())):
            case Indexed():
                body = by_member(p, body, variable, at)
            case Symbol(name) if name in body.free:
                check_untied(p, name, body, at, is_partial=True)
                body = Derivative(variable, body, variable)
            case _:
                message = f"it is not said how the terms of this derivative depend on {head.name}"
                raise Refusal(message, at.start, Cause.MISSING)
    return body


def _stated_point(p: Parser, cursor: Cursor, parameters: Token) -> dict[str, Term]:
    """The value of each parameter in `df/dx(2)`. In `df/dx (1-x)` the bracket may be a factor."""
    group = cursor.peek()
    if group.opener != "(":
        return {}
    slots, parts = arguments(parameters)[0], arguments(group)[0]
    if len(slots) != len(parts) or cursor.peek(1).sign == "^":
        return {}
    may_multiply = len(parts) == 1 and has(group.items, "+-")
    if may_multiply and p.choose(p.place(group), ["", "the bracket is a factor"]):
        return {}
    cursor.take()
    found = {}
    for slot, part in zip(slots, parts, strict=True):
        if (head := only_head(slot)) is not None:
            found[head.name] = p.whole(part, group.end)
        elif plain(slot) != plain(part):
            raise Refusal("the point of this derivative cannot be read", group.start)
    return found


def _by_chain_rule(p: Parser, name: str, body: Term) -> Term | None:
    """dF/dq as (dF/dp)/(dq/dp), where q is defined by p alone and F has p in it."""
    formula = defining_formula(p, name)
    if formula is None or len(formula.free) != 1 or names(formula) != formula.free:
        return None
    if not formula.free <= body.free.difference(p.bound):
        return None
    inner = Symbol(min(formula.free))
    whole = substitute(body, {name: formula})
    return Derivative(inner, whole, inner) / Derivative(inner, formula, inner)


def _is_derivative(p: Parser, top: Tokens, bottom: Tokens) -> bool:
    """Whether both parts begin with a differential. The d of `d/(d+1)` or `d_1/d_2` is a number."""
    mark = top[0]
    if mark.text not in ("d", "∂") or bottom[0].text != mark.text or len(bottom) < 2:
        return False
    if mark.text == "∂" or mark.upright:
        return True
    inside = bottom[1].items if bottom[1].opener == "(" else ()
    is_square = plain(inside[-2:]) == "^2" and only_head(inside[:-2])  # d/d(σ²)
    is_variable = bottom[1].kind == "name" or is_square
    numbers = has(bottom, "+-") or not is_variable or (top[1:2] and top[1].sign == "_")
    return not (numbers or "d" in p.bound or (p.table.is_value("d") and len(top) > 1))


def _following(p: Parser, cursor: Cursor, variables: set[str] | None, at: Token) -> Term:
    """What a bare `d/dx` acts on. In `d/dx (f) g` that is likelier to be f than fg."""
    negative = cursor.skip("-")
    factors = p.factors(cursor)
    closed = factors[0].first.opener in ("(", "[")
    breaks = [n for n, factor in enumerate(factors) if factor.joint in v.TIMES]
    everything = len(factors)
    constant = variables and all(variables.isdisjoint(f.term.free) for f in factors[1:])
    options = [everything] if constant else [everything, *breaks, *([1] if closed else [])]
    likeliest = options[-1] if closed else everything
    body = p.reach(cursor, factors, at._replace(text="d/d"), likeliest, options)
    return -body if negative else body


def _check_constant(p: Parser, body: Term, name: str, at: Token) -> None:
    """A body without the variable is seldom meant as a constant: `dy/dx` is not 0."""
    unknown = sorted(n for n in body.free if n not in p.bound and not p.table.is_value(n))
    if name.removesuffix(ACCENTS["bar"]) in families(body):  # x̄ is the mean of the x_i
        unknown.append(str(body))
    if unknown or isinstance(body, Symbol | Indexed):
        message = f"it is not said how {unknown[0] if unknown else body} depends on {name}"
        raise Refusal(message, at.start, Cause.MISSING)
    if isinstance(body, Named) and body.args:  # df(a)/dx
        message = f"this may be the derivative at a point: write it with a prime, or at {name}"
        p.suspect(Refusal(message, at.start, Cause.AMBIGUOUS))


def _differentiated(
    p: Parser, body: Term, variables: list[tuple[str, bool]], positive: dict[str, bool]
) -> Term:
    """The derivative by each variable or its square. σ is √(σ²) if `positive`, else -√(σ²)."""
    result = body
    for name, squared in reversed(variables):
        variable = Symbol(name)
        if not squared:
            result = Derivative(variable, result, variable)
            continue
        square = fresh("v", result.free | {name})
        root = sqrt(square) if positive.get(name, True) else -sqrt(square)
        even = _squared_out(substitute(result, {name: root}), root, square)
        if name not in positive and root in even.walk():
            signs = [{**positive, name: sign} for sign in (True, False)]
            above, below = [_differentiated(p, body, variables, known) for known in signs]
            return by_sign(p, [variable], above, below)
        result = Derivative(square, even, variable**2)
    return result


def _squared_out(term: Term, root: Term, square: Term) -> Term:
    """The term with `square` for the square of its `root`, in each even power."""

    def even_power(node: Node) -> Term | None:
        match node:
            case Apply("pow", (base, Number(power))) if base == root and power % 2 == 0:
                return square if power == 2 else square ** Number(power / 2)
        return None

    return replace_parts(term, even_power)


def _with_arguments(p: Parser, operand: Tokens) -> Tokens:
    """In a derivative, the `L` of `dL/dβ` or `d ln L/dβ` stands for the call `L(β)`."""
    is_log = bool(operand) and operand[0].name in ("ln", "log")
    head = only_head(operand[is_log:]) if operand[is_log:] else None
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
            inside = Cursor(cursor.take().items)
            head, (below, above, primes) = inside.head(), cursor.scripts()
            squared, times = plain(head.power) == "2", plain(above)
            if not (squared and inside.done) or below or primes:
                raise wrong
        else:
            head = cursor.head()
            squared = order == "1" and plain(head.power) == "2"
            times = "" if squared else plain(head.power)
        if len(times) > 1 or not (times or "1").isdigit():
            raise wrong
        found += [(head, squared)] * int(times or 1)
    if len(found) != int(order):
        raise wrong
    return found


def _point(variable: Head, operand: Tokens) -> str:
    """Where the derivative is taken: `dL(λ̂)/dλ` is the derivative at λ̂."""
    used = {head.name for head, _ in heads(operand)}
    estimate = variable.base + ACCENTS["hat"]
    called = len(operand) > 1 and operand[-1].opener == "(" and only_head(operand[:-1])
    if called and not variable.below and estimate in used and variable.name not in used:
        return estimate
    return variable.name


def _renamed(tokens: Tokens, new: dict[str, str]) -> Tokens:
    return [
        t._replace(text=new.get(t.name, t.text), items=tuple(_renamed(t.items, new)))
        for t in tokens
    ]
