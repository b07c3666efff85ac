"""Finding the instances of earlier results that bear on a goal."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from gpverify.claims.statements import Goal
from gpverify.kernel.binders import open_parts
from gpverify.kernel.errors import Rejected
from gpverify.kernel.theorem import Context, Theorem
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import Apply, Binder, Compare, Condition, Node, Symbol, Term

MAX_INSTANCES = 4


@dataclass(frozen=True)
class Lemma:
    """`apply` is the kernel's rule that instantiates the statement."""

    statement: Goal
    apply: Callable[[Context, Mapping[str, Term]], Theorem]

    def instances(self, context: Context, goal: Condition) -> Iterator[Theorem]:
        """The lemma as it stands, and with the values that make a side of it a part of the goal."""
        choices: list[dict[str, Term]] = [{}]
        for claim in conjuncts(self.statement.conclusion):
            patterns = (claim.lhs, claim.rhs) if isinstance(claim, Compare) else claim.children
            for pattern in patterns:
                for part in open_parts(goal) if pattern.children else ():
                    values: dict[str, Term] = {}
                    if _match(pattern, part, values, frozenset()):
                        changed = {k: v for k, v in values.items() if v != Symbol(k)}
                        choices += [changed] * (changed not in choices)
        for values in choices[: MAX_INSTANCES + 1]:
            with suppress(Rejected):
                yield self.apply(context, values)


def _match(pattern: Node, node: Node, values: dict[str, Term], bound: frozenset[str]) -> bool:
    """Whether a pattern fits a node, filling in `values`. a + b passes for x + y + z, unbound."""
    if isinstance(pattern, Symbol) and pattern.name not in bound:
        fits = isinstance(node, Term) and node.free.isdisjoint(bound)
        return fits and values.setdefault(pattern.name, node) == node  # type: ignore[arg-type]
    if type(pattern) is not type(node) or _label(pattern) != _label(node):
        return False
    if isinstance(pattern, Binder) and isinstance(node, Binder):
        renamed = [substitute(part, {node.var.name: pattern.var}) for part in node.scoped]
        node = node.with_children([pattern.var, *renamed, *node.outer])
        bound |= {pattern.var.name}
    if len(pattern.children) != len(node.children):
        return isinstance(pattern, Apply) and len(pattern.children) < len(node.children)
    pairs = zip(pattern.children, node.children, strict=True)
    return all(_match(a, b, values, bound) for a, b in pairs) if node.children else pattern == node


def _label(node: Node) -> tuple[object, object]:
    return getattr(node, "op", None), getattr(node, "name", None)
