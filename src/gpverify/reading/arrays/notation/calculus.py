"""Gradients, derivatives by arrays, and integrals over all vectors."""

from gpverify.claims.causes import Cause
from gpverify.reading.arrays.notation.forms import Form, form, letter_of
from gpverify.reading.latex.grammar.binders.integrals import integrand_of
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.cursor import Cursor
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, plain, unbraced
from gpverify.syntax.arrays.nodes import ArrayOp, op
from gpverify.syntax.terms import Apply, Indexed, Number, Opaque, Symbol, Term

_DIFFERENTIALS = ("∂", "d")


def nabla(p: Parser, cursor: Cursor, sign: Token) -> Term:
    below, above, _ = cursor.scripts()
    if plain(above) not in ("", "2"):
        raise Refusal("only ∇ and ∇² are read", sign.start, Cause.MATRICES)
    half = len(below) // 2
    below = below[:half] if above and plain(below[:half]) == plain(below[half:]) else below
    variable = [_variable(p.whole(below), sign)] * 2 if below else []
    length = _call_length(cursor, is_tight=not below)
    called = [cursor.take() for _ in range(length)]
    body = p.whole(called) if called else p.signed(cursor, p.product)
    for _ in range(1 + bool(above)):
        body = form(Form.NABLA, body, *variable)
    return body


def _call_length(cursor: Cursor, is_tight: bool) -> int:
    """The tokens of `f(x)` in `∇f(x)ᵀv`, where ∇ applies to the call alone. Else 0."""
    name, length = cursor.peek().name, 3 if cursor.peek(1).sign == "_" else 1
    is_turned = plain([cursor.peek(length + 1), cursor.peek(length + 2)]).strip("^{}") in ("T", "⊤")
    is_turned &= cursor.peek(length + 1).sign == "^"
    is_call = len(name) == 1 and cursor.peek(length).opener == "(" and name not in "E𝔼"
    is_plain = is_tight and cursor.peek(length + 1).sign not in ("^", "/")
    is_function = is_call and letter_of(name) in "fghlFJLφψ"
    return (length + 1) * (is_function and (is_turned or is_plain))


def differential(operand: Term) -> Term:
    """`dXᵀ` is `(dX)ᵀ`."""
    inside = _untransposed(operand)
    found = form(Form.CHANGE, inside)
    return found if inside == operand else op("transpose", found)


def quotient(top: Term, bottom: Term, sign: Token) -> Term | None:
    """The derivative `∂f/∂x`, if these are two differentials."""
    match top, bottom:
        case Opaque(Form.CHANGE, (body,)), Opaque(Form.CHANGE, (by,)):
            return form(Form.PARTIAL, body, _variable(by, sign), by)
    if any(getattr(x, "name", "") == Form.CHANGE for x in bottom.walk()):
        raise Refusal("this derivative cannot be read", sign.start)
    return None


def is_fraction(top: Tokens, bottom: Tokens) -> bool:
    """Whether a fraction is a derivative, unlike `d/2` and `d/(d + 1)`."""
    is_marked = top[0].text == bottom[0].text and top[0].text in _DIFFERENTIALS
    return is_marked and len(bottom) > 1 and bottom[1].kind in ("name", "group")


def fraction(p: Parser, cursor: Cursor, sign: Token, top: Tokens, bottom: Tokens) -> Term:
    above = Cursor(top[1:])
    order = plain(above.argument()) if above.skip("^") else "1"
    pieces: list[list[Token]] = []
    for token in bottom:
        if token.text == top[0].text and token.kind != "group":
            pieces.append([])
        else:
            pieces[-1].append(token)
    written = [p.whole(piece, sign.end) for piece in pieces]
    if order == "2" and len(written) == 1 and _squared(written[0]) is not None:
        written = [written[0].children[0]] * 2  # type: ignore[list-item]
    if order != str(len(written)):
        raise Refusal("this derivative cannot be read", sign.start)
    operand = above.tokens[above.at :]
    body = p.whole(operand) if operand else p.signed(cursor, p.product)
    if len(written) == 2:
        one, other = (_variable(_untransposed(x), sign) for x in written)
        if one != other:
            p.suspect(
                Refusal(
                    "the layout of a mixed derivative is not known", sign.start, Cause.AMBIGUOUS
                )
            )
        return form(Form.NABLA, form(Form.NABLA, body, other, other), one, one)
    if (root := _squared(written[0])) is not None:  # by σ²
        p.require(root > 0)
        return form(Form.PARTIAL, body, _variable(root, sign), root) / (2 * root)
    variable = _variable(_untransposed(written[0]), sign)
    if variable != written[0]:
        return op("transpose", form(Form.NABLA, body, variable, variable))
    return form(Form.PARTIAL, body, variable, variable)


def _squared(term: Term) -> Term | None:
    match term:
        case Apply("pow", (base, Number(2))):
            return base
    return None


def _untransposed(term: Term) -> Term:
    return term.args[0] if isinstance(term, ArrayOp) and term.op == "transpose" else term


def _variable(term: Term, sign: Token) -> Term:
    if not isinstance(term, Symbol | Indexed):
        raise Refusal(f"a derivative by {term} cannot be read", sign.start, Cause.MATRICES)
    return term


def integral(p: Parser, cursor: Cursor, sign: Token) -> Term:
    below, above, _ = cursor.scripts()
    is_space = plain(below[:2]) == "ℝ^" and len(below) == 3 and not above
    if (below or above) and not is_space:
        raise Refusal(
            "beside arrays, an integral is read only over all vectors", sign.start, Cause.MATRICES
        )
    tokens, measure = integrand_of(p, cursor, sign)
    variable = p.whole(measure, sign.end)
    if not (tokens and isinstance(variable, Symbol)):
        raise Refusal("this integral cannot be read", sign.start, Cause.MATRICES)
    length = [p.whole(unbraced(below[2]))] if is_space else []
    return form(Form.INTEGRAL, p.whole(tokens), variable, *length)
