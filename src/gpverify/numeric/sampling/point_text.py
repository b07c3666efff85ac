"""The text of a point: names such as `y_2`, and exact values such as `3/7` and `sqrt(2)`."""

import ast
import re
from collections.abc import Mapping
from fractions import Fraction

from gpverify.errors import GpverifyError
from gpverify.numeric.decide import Exact
from gpverify.numeric.sampling.unknowns import Unknown, indices_of, member, partially_evaluate
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.terms import Apply, Indexed, Number, Symbol, Term, as_term

MAX_VALUE_LENGTH = 1000
_SIGNS = {"add": " + ", "mul": "*", "div": "/", "pow": "^"}
_BINARY = {ast.Add: "add", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
_MEMBER = re.compile(r"(.+)_\{?(-?\d{1,9}(?:, ?-?\d{1,9})*)\}?")


def label(unknown: Unknown) -> str:
    if isinstance(unknown, Symbol):
        return unknown.name
    indices = ",".join(map(str, indices_of(unknown)))
    return f"{unknown.name}_{indices if indices.isdigit() else '{' + indices + '}'}"


def member_named(text: str) -> Indexed | None:
    """The family member that a label may stand for."""
    found = _MEMBER.fullmatch(text)
    return member(found[1], tuple(map(int, found[2].split(",")))) if found else None


def write_values(values: Mapping[Unknown, Exact]) -> dict[str, str]:
    """Symbols in the given order, and then each family."""
    members = [unknown for unknown in values if isinstance(unknown, Indexed)]
    members.sort(key=lambda each: (each.name, indices_of(each)))
    order: list[Unknown] = [unknown for unknown in values if isinstance(unknown, Symbol)]
    return {label(unknown): write_value(values[unknown]) for unknown in (*order, *members)}


def write_value(value: Exact) -> str:
    match value:
        case Fraction():
            return re.sub(r"\b10{7,}\b", lambda power: f"10^{len(power[0]) - 1}", str(value))
        case Number(rational):
            return write_value(rational)
        case Apply("neg", (arg,)):
            return f"-{_operand(arg)}"
        case Apply("add", args):
            return " + ".join(map(write_value, args)).replace("+ -", "- ")
        case Apply(op, args) if op in _SIGNS:
            return _SIGNS[op].join(map(_operand, args))
    assert isinstance(value, Apply)
    return f"{value.op}({', '.join(map(write_value, value.args))})" if value.args else value.op


def _operand(term: Term) -> str:
    text = write_value(term)
    is_call = isinstance(term, Apply) and term.op not in (*_SIGNS, "neg")
    return text if is_call or text.isdigit() else f"({text})"


def read_value(text: str) -> Exact:
    """An exact value from arithmetic on numbers. The text is parsed, and never run."""
    source = text.strip().replace("^", "**").replace("−", "-").replace("π", "pi")
    try:
        if len(source) > MAX_VALUE_LENGTH:
            raise ValueError
        value = partially_evaluate(_term(ast.parse(source, mode="eval").body, source), {})
    except (SyntaxError, ValueError, RecursionError):
        raise GpverifyError(
            f"cannot read the value {text[:40]!r}: write it like 2, -3/7, 0.25, 10^40 or sqrt(2)"
        ) from None
    return value.value if isinstance(value, Number) else value


def _term(node: ast.expr, source: str) -> Term:
    match node:
        case ast.Constant(int() | float()):
            digits, _, exponent = (
                (ast.get_source_segment(source, node) or "").lower().partition("e")
            )
            return as_term(Fraction(digits)) * as_term(10) ** int(exponent or 0)
        case ast.UnaryOp(ast.USub(), operand):
            return -_term(operand, source)
        case ast.BinOp(left, ast.Sub(), right):
            return _term(left, source) - _term(right, source)
        case ast.BinOp(left, op, right) if type(op) in _BINARY:
            return Apply(_BINARY[type(op)], (_term(left, source), _term(right, source)))
        case ast.Name("pi" | "e" as name):
            return Apply(name)
        case ast.Call(ast.Name(name), args, []) if name in OPERATORS or name == "ln":
            return OPERATORS.get(name, OPERATORS["log"])(*[_term(arg, source) for arg in args])
    raise ValueError
