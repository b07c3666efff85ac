"""Every class of node, as unions that mypy can exhaust.

Code that must know each kind of node matches on `variant(node)`, and ends in `unhandled`:

    match term := variant(term):
        case Number(): ...
        ...
        case _:
            unhandled(term)

Once a new class joins a union, mypy lists each such match that lacks a case for it.
"""

from typing import Never, NoReturn, TypeAlias, overload

from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp
from gpverify.syntax.chance.densities import DensityTerm
from gpverify.syntax.chance.laws import HasLaw

BinderTerm: TypeAlias = t.Sum | t.Product | t.Integral | t.Limit | t.Derivative
ScalarTerm: TypeAlias = (
    t.Number | t.Symbol | t.Indexed | t.Apply | t.Opaque | t.Named | t.Piecewise | t.Indicator
) | BinderTerm
AnyTerm: TypeAlias = ScalarTerm | t.RandomSymbol | t.Moment | t.ArraySymbol | ArrayOp | DensityTerm
AnyCondition: TypeAlias = (
    t.Compare | t.IsInteger | t.Defined | t.And | t.Or | t.Not | t.ForAll
) | (t.IsRandom | t.Independent | HasLaw)


@overload
def variant(node: t.Term) -> AnyTerm: ...
@overload
def variant(node: t.Condition) -> AnyCondition: ...
@overload
def variant(node: t.Node) -> AnyTerm | AnyCondition: ...
def variant(node: t.Node) -> t.Node:
    """The node itself, typed as one of the classes that it can have."""
    return node


def unhandled(node: Never) -> NoReturn:
    """The last case of an exhaustive match. A node of an unlisted class is a bug, not a default."""
    raise TypeError(f"nothing here handles a node of the class {type(node).__name__}")
