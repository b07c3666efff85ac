"""The formulas that the kernel understands, and the check that a rule is given no others.

A class joins `NODES` only once every rule has been read with it in mind. The rules take, for
example, an `Iterated` that is no `Product` for a `Sum`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from functools import cache, lru_cache
from types import UnionType
from typing import Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

from gpverify.syntax import terms
from gpverify.syntax.infinities import direction
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.statements import Goal
from gpverify.syntax.structure import Holds, Property, Space
from gpverify.syntax.terms import Apply, Node, Piecewise

Test: TypeAlias = Callable[[Any], bool]

NODES = frozenset((
    terms.Number, terms.Symbol, terms.Indexed, terms.Apply, terms.Opaque, terms.Piecewise,
    terms.Indicator, terms.Sum, terms.Product, terms.Integral, terms.Limit, terms.Derivative,
    terms.Compare, terms.IsInteger, terms.Defined, terms.And, terms.Or, terms.Not, terms.ForAll,
))  # fmt: skip


@cache
def fits(kind: Any) -> Test:
    """The test that a value is as a type annotation says, down to the leaves of its formulas."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return lambda value: value in parts
    if origin is Callable:
        return callable
    tests = [fits(part) for part in parts if part is not ...]
    if origin in (Union, UnionType):
        return lambda value: any(test(value) for test in tests)
    if origin is Mapping:
        return lambda value: isinstance(value, Mapping) and all(map(tests[1], value.values()))
    if origin is Sequence or ... in parts:
        return lambda value: isinstance(value, origin) and all(map(tests[0], value))
    if origin is tuple:
        return lambda value: all(test(part) for test, part in zip(tests, value, strict=True))
    if kind in (Goal, Holds, Property, Space):
        return lambda value: type(value) is kind and _fields_fit(value)
    if issubclass(kind, Node):
        return lambda value: isinstance(value, kind) and _understood(value)
    return lambda value: type(value) is kind


@lru_cache(maxsize=1 << 14)
def _understood(node: Node) -> bool:
    if type(node) not in NODES or not _fields_fit(node):
        return False
    match node:
        case Apply("neg", (arg,)) if direction(arg) < 0:
            return False  # the rules know ±∞ only as `OO` and `-OO`
        case Apply(op, args) if op in OPERATORS:
            arity = OPERATORS[op].arity
            return bool(args) if arity is None else len(args) == arity
        case Apply():
            return False
        case Piecewise(values, guards):
            return len(values) == len(guards)
    return True


def _fields_fit(record: Any) -> bool:
    cls: type = type(record)
    return all(test(getattr(record, name)) for name, test in _field_tests(cls))


@cache
def _field_tests(cls: type) -> list[tuple[str, Test]]:
    kinds = get_type_hints(cls)
    return [(field.name, fits(kinds[field.name])) for field in fields(cls) if field.compare]
