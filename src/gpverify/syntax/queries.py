"""Taking terms and conditions apart: their names, conjuncts, factors and summands."""

from collections.abc import Iterator
from dataclasses import replace

from gpverify.syntax.terms import And, Apply, Condition, ForAll, Node, Not, Or, Term


def families(node: Node) -> frozenset[str]:
    """The names of the indexed families in a node."""
    return node.family_names


def names(*nodes: Node) -> frozenset[str]:
    """The `names` of all these nodes."""
    return nodes[0].names if len(nodes) == 1 else frozenset().union(*[x.names for x in nodes])


def conjuncts(*conditions: Condition) -> Iterator[Condition]:
    """The simplest conditions that say together what these do. Quantifiers stay whole."""
    for condition in conditions:
        match condition:
            case And(parts):
                yield from conjuncts(*parts)
            case Not(Or(parts)):
                yield from conjuncts(*map(Not, parts))
            case Not(Not(part)) | Or((part,)):
                yield from conjuncts(part)
            case _:
                yield condition


def quantified_conjuncts(*conditions: Condition) -> Iterator[tuple[tuple[ForAll, ...], Condition]]:
    """The conjuncts inside quantifiers too, each with those around it, outermost first."""
    for part in conjuncts(*conditions):
        if isinstance(part, ForAll):
            for inner, body in quantified_conjuncts(part.body):
                yield (part, *inner), body
        else:
            yield (), part


def quantified(quantifiers: tuple[ForAll, ...], body: Condition) -> Condition:
    """A condition under the quantifiers that `quantified_conjuncts` gave."""
    for quantifier in reversed(quantifiers):
        body = replace(quantifier, body=body)
    return body


def operands(op: str, term: Term) -> Iterator[Term]:
    """What an associative operator joins: `a`, `b` and `c` for "mul" and `a(bc)`."""
    if isinstance(term, Apply) and term.op == op:
        for arg in term.args:
            yield from operands(op, arg)
    else:
        yield term


def signed_summands(term: Term, negated: bool = False) -> Iterator[tuple[Term, bool]]:
    """The parts of a sum or difference, each with whether it is subtracted."""
    if isinstance(term, Apply) and term.op in ("add", "neg"):
        for arg in term.args:
            yield from signed_summands(arg, negated != (term.op == "neg"))
    else:
        yield term, negated


def signed_factors(term: Term, divides: bool = False) -> Iterator[tuple[Term, bool]]:
    """The parts of a product or fraction, each with whether it divides."""
    if isinstance(term, Apply) and term.op in ("mul", "div"):
        for position, arg in enumerate(term.args):
            yield from signed_factors(arg, divides != (term.op == "div" and position == 1))
    else:
        yield term, divides
