"""A finite sum or product does not depend on the order of its terms."""

from gpverify.kernel.binders import in_range, is_finite
from gpverify.kernel.errors import Rejected
from gpverify.kernel.side_conditions.definedness import require
from gpverify.kernel.theorem import Context, rule
from gpverify.syntax.substitution import fresh, substitute
from gpverify.syntax.terms import (
    Condition,
    Defined,
    ForAll,
    Indexed,
    Iterated,
    Symbol,
)
from gpverify.syntax.traversal import replace_parts


@rule("permutation")
def permuted(context: Context, node: Iterated, order: str) -> Condition:
    """The index occurs only in the family `order`, which maps the range one-to-one into itself."""
    taken = {part.name for part in node.walk() if isinstance(part, Symbol)}
    i = fresh(node.var.name, taken | context.free)
    j = fresh(node.var.name, taken | context.free | {i.name})
    at_i, at_j = Indexed(order, (i,)), Indexed(order, (j,))
    renamed = [substitute(part, {node.var.name: i}) for part in node.scoped]
    scoped = [replace_parts(part, lambda p: j if p == at_i else None) for part in renamed]
    if not is_finite(node) or any(i.name in part.free for part in scoped):
        raise Rejected(f"{node} is not a finite range read through {order}")
    ends = node.lower, node.upper
    require(context, ForAll(i, in_range(at_i, *ends), *ends))
    require(context, ForAll(i, ForAll(j, i.eq(j) | at_i.ne(at_j), *ends), *ends))
    result = node.with_children([j, *scoped, *node.outer])
    require(context, Defined(result))
    return node.eq(result)
