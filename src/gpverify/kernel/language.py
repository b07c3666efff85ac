"""The formulas that the kernel understands, and the check that a rule is given no others.

Code that must know every class matches on `admitted(node)`, and ends in `unhandled`. So mypy asks
that a new class be refused there or join `KernelTerm`, and then lists each match that lacks it.
Admit a class only once every rule has been read with it in mind: the rules take, for example, an
`Iterated` that is no `Product` for a `Sum`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from functools import cache, lru_cache
from types import UnionType
from typing import (
    Any,
    Literal,
    TypeAlias,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

from gpverify.claims.measure_statements import Holds, Property, Space
from gpverify.claims.statements import Goal
from gpverify.kernel.errors import Rejected
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp
from gpverify.syntax.chance import densities as d
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.infinities import direction
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.terms import Apply, Node, Piecewise
from gpverify.syntax.variants import unhandled, variant

Test: TypeAlias = Callable[[Any], bool]

KernelTerm: TypeAlias = (
    t.Number | t.Symbol | t.Indexed | t.Apply | t.Opaque | t.Piecewise | t.Indicator
    | t.Sum | t.Product | t.Integral | t.Limit | t.Derivative
)  # fmt: skip
KernelCondition: TypeAlias = t.Compare | t.IsInteger | t.Defined | t.And | t.Or | t.Not | t.ForAll
KernelNode: TypeAlias = KernelTerm | KernelCondition
NODES = frozenset(get_args(KernelNode))


@overload
def admitted(node: t.Term) -> KernelTerm: ...
@overload
def admitted(node: t.Condition) -> KernelCondition: ...
@overload
def admitted(node: Node) -> KernelNode: ...
def admitted(node: Node) -> KernelNode:
    """The node itself, typed as a class that the kernel knows. Any other is `Rejected`."""
    if type(node) in NODES:
        return cast(KernelNode, node)
    if isinstance(node := variant(node), KernelNode):
        raise Rejected(f"no rule applies to a {type(node).__name__}")  # a subclass
    match node:
        case t.RandomSymbol() | t.ArraySymbol():
            raise Rejected(f"no rule applies to {node.name}, which is {node.sort}")
        case t.Moment() | t.IsRandom() | t.Independent() | HasLaw():
            raise Rejected(f"no rule applies to {node} until its moments are reduced")
        case d.Density() | d.Total() | d.Information() | d.Members():
            raise Rejected(f"no rule applies to {node} until its densities are reduced")
        case ArrayOp():
            raise Rejected(f"no rule applies to {node} until its arrays are reduced")
        case t.Named():
            raise Rejected(f"no rule applies to the notation {node} until it is unfolded")
        case _:
            return unhandled(node)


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
        return lambda value: (
            type(value) is tuple
            and len(value) == len(tests)
            and all(test(part) for test, part in zip(tests, value, strict=True))
        )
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
