"""Goals from one line of Python, `hypotheses ⊢ conclusion`, for the tests of the kernel.

Every unknown name is a symbol, `x_[i]` is a member of a family, and `==` is an equation.
"""

import ast

from gpverify.claims.statements import goal
from gpverify.syntax import terms
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.terms import OO, TRUE, And, IsInteger, Symbol, as_term

i = Symbol("i")


def _iterated(kind):
    return lambda var, lower, upper, body, where=TRUE: kind(var, body, where, lower, upper)


NAMES = {
    **OPERATORS,
    "pi": terms.PI,
    "e": terms.EULER,
    "oo": OO,
    "otherwise": TRUE,
    "whole": IsInteger,
    "defined": terms.Defined,
    "one_if": terms.Indicator,
    "nat": lambda *xs: And(tuple(IsInteger(x) & (x >= 0) for x in xs)),
    "pos": lambda *xs: And(tuple(x > 0 for x in xs)),
    "each": lambda body, lower=-OO, upper=OO: terms.ForAll(i, body, lower, upper),
    "cases": lambda *parts: terms.Piecewise(parts[::2], parts[1::2]),
    "Sum": _iterated(terms.Sum),
    "Prod": _iterated(terms.Product),
    "Int": lambda var, lower, upper, body: terms.Integral(var, body, lower, upper),
    "Lim": lambda var, to, body: terms.Limit(var, body, to),
    "Above": lambda var, to, body: terms.Limit(var, body, to, "above"),
    "D": lambda var, body, at=None: terms.Derivative(var, body, var if at is None else at),
    "_number": as_term,
    "_compare": terms.Compare,
    "_member": lambda name, at: terms.Indexed(name, at if isinstance(at, tuple) else (at,)),
}
SIGNS = {"Eq": "=", "NotEq": "!=", "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">="}


def _call(name, *args):
    return ast.Call(ast.Name(name, ast.Load()), list(args), [])


class _Exact(ast.NodeTransformer):
    def visit_Constant(self, node):
        return _call("_number", node)

    def visit_Compare(self, node):
        sign = ast.Constant(SIGNS[type(node.ops[0]).__name__])
        return _call("_compare", self.visit(node.left), sign, self.visit(node.comparators[0]))

    def visit_Subscript(self, node):
        return _call("_member", ast.Constant(node.value.id[:-1]), self.visit(node.slice))


class _Names(dict):
    def __missing__(self, name):
        return Symbol(name)


def formula(text):
    tree = ast.fix_missing_locations(_Exact().visit(ast.parse(text.strip(), mode="eval")))
    return eval(compile(tree, "<formula>", "eval"), {}, _Names(NAMES))


def sequent(line):
    given, _, conclusion = line.partition("⊢")
    return goal(tuple(formula(f"[{given}]")), formula(conclusion))
