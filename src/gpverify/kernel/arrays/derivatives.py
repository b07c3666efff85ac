"""Derivatives by a number, a vector or a matrix, whose entries all vary freely.

Each rule is written so that, where the function and the result are both defined, the function is
smooth and the result is its derivative.
"""

from collections.abc import Iterator
from dataclasses import replace

from gpverify.kernel.arrays.definiteness import product_parts
from gpverify.kernel.errors import Rejected
from gpverify.kernel.functions.table import FUNCTIONS
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, letters_of, op, put, shape, transposed
from gpverify.syntax.operators import OPERATORS, log
from gpverify.syntax.substitution import add_all, fresh, multiply_all, rename_bound, substitute
from gpverify.syntax.terms import ONE, ArraySymbol, Term
from gpverify.syntax.traversal import replace_parts

# Each is smooth wherever both it and the formula of its derivative are defined.
_PLAIN = ("exp", "log", "sqrt", "abs", "tanh", "sin", "cos")


def derivative(node: Term) -> tuple[Term, list[Term]]:
    """The value of a derivative or a gradient, and what else must be defined for that."""
    needed: list[Term] = []

    def inner(part: t.Node) -> Term | None:
        if not is_derivative(part):
            return None
        assert isinstance(part, Term)
        value, more = derivative(part)
        needed.extend(more)
        return value

    if isinstance(node, t.Derivative):
        body = replace_parts(node.body, inner, enters=lambda _: False)
        found = [_slope(body, node.var.name), body, *needed]
        found = [substitute(x, {node.var.name: node.at}) for x in found]
        return found[0], [*found[1:], node.at]
    assert isinstance(node, ArrayOp)
    written, by, at = node.args
    if not isinstance(by, ArraySymbol) or by.indices or shape(at) != shape(by):
        raise Rejected("only a gradient by an array that is no member of a family is derived")
    body = replace_parts(written, inner, enters=lambda _: False)
    if body.sort.shape and not shape(body)[1] == by.columns == ONE:
        raise Rejected("this derivative has more than two indices")
    value = transposed(_jacobian(body, by)) if body.sort.shape else _pulled(body, ONE, by)
    found = [x if at == by else put(x, by, at) for x in (value, body, *needed)]
    return found[0], [*found[1:], at]


def is_derivative(node: t.Node) -> bool:
    return isinstance(node, t.Derivative) or (isinstance(node, ArrayOp) and node.op == "gradient")


def _zeros(rows: Term, columns: Term) -> Term:
    return t.ZERO if rows == columns == ONE else op("zeros", rows, columns)


def _partials(term: Term, name: str) -> Iterator[tuple[Term, Term]]:
    """For a function of numbers, each argument that varies, with the derivative by it."""
    match term:
        case t.Apply("div", (top, bottom)):
            pairs = [(top, 1 / bottom), (bottom, -top / bottom**2)]
        case t.Apply("pow", (base, t.Number(n))) if n.denominator == 1 and n >= 1:
            pairs = [(base, n * base ** (n - 1))]
        case t.Apply("pow", (base, exponent)):
            pairs = [(base, exponent * term / base), (exponent, term * log(base))]
        case t.Apply("logb", (x, base)) if name not in letters_of(base):
            pairs = [(x, 1 / (x * log(base)))]
        case t.Apply(function, (x,)) if function in _PLAIN and (rule := FUNCTIONS[function].smooth):
            pairs = [(x, rule.derivative(x))]
        case _:
            raise Rejected(f"no rule differentiates {term}")
    if any(x.sort.shape for x, _ in pairs):
        raise Rejected(f"no rule differentiates {term}")
    return ((x, slope) for x, slope in pairs if name in letters_of(x))


def _as_products(term: Term, name: str) -> Term:
    """The same term, where that needs fewer rules."""
    match term:
        case t.Apply("pow", (ArrayOp("norm", (x,)), t.Number(2))):
            return op("trace", transposed(x) * x)
        case ArrayOp("norm"):
            return OPERATORS["sqrt"](term**2)
        case ArrayOp("entry", (x, i, j)) if name not in letters_of(i) | letters_of(j):
            rows, columns = shape(x)
            return multiply_all([transposed(op("unit", i, rows)), x, op("unit", j, columns)])
        case t.Apply("div", (top, bottom)) if top.sort.shape:
            return multiply_all([1 / bottom, top])
        case t.Apply("pow", (x, t.Number(n))) if x.sort.shape and n in (2, 3, 4):
            return multiply_all([x] * int(n))
    return term


def _summed(term: t.Sum, name: str, *around: Term) -> t.Sum:
    """The sum with an index that none of the terms around it has."""
    if name in letters_of(term.lower) | letters_of(term.upper) or term.where != t.TRUE:
        raise Rejected("the range of a sum varies, or has a condition")
    taken = term.body.free.union({name}, *[x.free for x in around])
    return rename_bound(term, fresh(term.var.name, taken))


def _pulled(term: Term, weight: Term, by: ArraySymbol) -> Term:
    """The gradient of tr(weightᵀ term), for a weight that is held fixed."""
    if by.name not in letters_of(term):
        return _zeros(by.rows, by.columns)
    match term := _as_products(term, by.name):
        case ArraySymbol() if term == by:
            return weight
        case t.Apply("add", parts):
            return add_all(_pulled(part, weight, by) for part in parts)
        case t.Apply("neg", (part,)):
            return _pulled(part, -weight, by)
        case t.Apply("mul"):
            return add_all(_pulled(x, share, by) for x, share in _shares(term, weight, by.name))
        case ArrayOp("transpose", (x,)):
            return _pulled(x, transposed(weight), by)
        case ArrayOp("inverse", (x,)):
            return _pulled(x, -multiply_all([transposed(term), weight, transposed(term)]), by)
        case ArrayOp("trace", (x,)):
            return _pulled(x, multiply_all([weight, op("identity", shape(x)[0])]), by)
        case ArrayOp("det", (x,)):
            return _pulled(x, multiply_all([weight, term, transposed(op("inverse", x))]), by)
        case t.Sum():
            total = _summed(term, by.name, weight, by)
            return replace(total, body=_pulled(total.body, weight, by))
    pairs = _partials(term, by.name)
    return add_all(_pulled(x, multiply_all([weight, slope]), by) for x, slope in pairs)


def _shares(term: Term, weight: Term, name: str) -> Iterator[tuple[Term, Term]]:
    """Each factor of a product that varies, with its weight."""
    scalars, arrays = product_parts(term)
    for k, x in enumerate(scalars):
        if name in letters_of(x):
            inner = op("trace", multiply_all([transposed(weight), *arrays])) if arrays else weight
            yield x, multiply_all([*scalars[:k], *scalars[k + 1 :], inner])
    for k, x in enumerate(arrays):
        if name in letters_of(x):
            before, after = ([*map(transposed, reversed(p))] for p in (arrays[:k], arrays[k + 1 :]))
            yield x, multiply_all([*scalars, *before, weight, *after])


def _jacobian(term: Term, by: ArraySymbol) -> Term:
    """The derivative of a column by a column, with a row for each of its entries."""
    if by.name not in letters_of(term):
        return _zeros(shape(term)[0], by.rows)
    match term := _as_products(term, by.name):
        case ArraySymbol() if term == by:
            return op("identity", by.rows)
        case t.Apply("add" | "neg", parts):
            return term.with_children([_jacobian(part, by) for part in parts])
        case t.Sum():
            total = _summed(term, by.name, by)
            return replace(total, body=_jacobian(total.body, by))
        case t.Apply("mul"):
            scalars, arrays = product_parts(term)
            # In x yᵀ z, the last two factors are a number.
            cut = next(k + 1 for k, x in enumerate(arrays) if shape(x)[1] == ONE)
            scalars += [multiply_all(arrays[cut:])] if arrays[cut:] else []
            *fixed, last = arrays[:cut]
            if all(by.name not in letters_of(x) for x in fixed):
                slope = transposed(_pulled(multiply_all(scalars), ONE, by))
                through = multiply_all([*scalars, *fixed, _jacobian(last, by)])
                return through + multiply_all([*fixed, last, slope])
        case ArrayOp("transpose", (t.Apply("add" | "neg" | "mul") as row,)):
            parts = row.args[::-1] if row.op == "mul" else row.args
            return _jacobian(t.Apply(row.op, tuple(map(transposed, parts))), by)
    raise Rejected(f"no rule differentiates {term} by {by}")


def _slope(term: Term, name: str) -> Term:
    if name not in letters_of(term):
        return _zeros(*shape(term))
    match term := _as_products(term, name):
        case t.Symbol():
            return ONE
        case t.Apply("add" | "neg", parts) | ArrayOp("transpose" | "trace", parts):
            return term.with_children([_slope(part, name) for part in parts])
        case t.Apply("mul", parts):
            return add_all(
                multiply_all([*parts[:k], _slope(x, name), *parts[k + 1 :]])
                for k, x in enumerate(parts)
                if name in letters_of(x)
            )
        case ArrayOp("inverse", (x,)):
            return -multiply_all([term, _slope(x, name), term])
        case ArrayOp("det", (x,)):
            return term * op("trace", multiply_all([op("inverse", x), _slope(x, name)]))
        case t.Sum():
            total = _summed(term, name)
            return replace(total, body=_slope(total.body, name))
    return add_all(multiply_all([slope, _slope(x, name)]) for x, slope in _partials(term, name))
