"""Finding the sums and products that run through a permutation."""

from contextlib import suppress

from gpverify.kernel.binders import open_parts
from gpverify.kernel.errors import Rejected
from gpverify.kernel.permutations import permuted
from gpverify.kernel.theorem import Context, Theorem
from gpverify.syntax.terms import Condition, Indexed, Iterated


def reorderings(context: Context, goal: Condition) -> list[Theorem]:
    """Equations that put the goal's permuted sums and products back in order."""
    found = []
    for node in open_parts(goal):
        if isinstance(node, Iterated):
            members = [part for part in node.walk() if isinstance(part, Indexed)]
            inner = [index for m in members for index in m.indices if isinstance(index, Indexed)]
            for order in dict.fromkeys(m.name for m in inner if m.indices == (node.var,)):
                with suppress(Rejected):
                    found.append(permuted(context, node, order))
    return found
