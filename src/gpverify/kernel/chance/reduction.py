"""From a goal about random quantities to one about numbers, and back from that one's theorem.

Each moment that is left becomes an unknown number. So does each random quantity: what holds of all
numbers holds at every outcome.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from gpverify.claims.chance import involves_chance, moment, moments_in, probability, random_symbols
from gpverify.claims.statements import Goal
from gpverify.kernel.chance.density_reduction import density_reduction
from gpverify.kernel.chance.expectation import Expectations
from gpverify.kernel.chance.inequalities import implications
from gpverify.kernel.chance.joint_law import JointLaw, Reduction, require_whole_indices
from gpverify.kernel.errors import Exhausted, Rejected
from gpverify.kernel.side_conditions.definedness import provable
from gpverify.kernel.side_conditions.solver import entails
from gpverify.kernel.theorem import Context, Theorem, _seal, states
from gpverify.kernel.unknowns import Unknowns
from gpverify.library.principles import POSITIVITY
from gpverify.syntax import terms as t
from gpverify.syntax.queries import conjuncts, operands
from gpverify.syntax.terms import TRUE, Condition, Moment, Node, RandomSymbol
from gpverify.syntax.traversal import parts_through

_MOST_EVENTS = 4


def reduction(goal: Goal, sharp: bool = False) -> Reduction:
    """A goal about numbers that implies this one, for every regular joint law.

    `sharp` adds what follows from relations at every outcome, which costs more.
    """
    facts = tuple(conjuncts(*goal.hypotheses))
    require_whole_indices(goal.conclusion, facts)
    law = JointLaw(facts)
    expectations, unknowns = Expectations(law), Unknowns()

    def lowered(condition: Condition) -> Condition:
        found = _with_unknowns(expectations.reduced(condition), unknowns, frozenset())
        assert isinstance(found, Condition)
        return found

    conclusion = lowered(goal.conclusion)
    principles = dict(expectations.used)
    bounds = list(_bounds(goal.conclusion))
    cells = _cells(goal.conclusion)
    if isinstance(goal.conclusion, t.Compare) and goal.conclusion.op != "=":
        bounds += [probability(cell) >= 0 for cell in cells]
    principles |= {POSITIVITY: None} if bounds else {}
    cells = [c for c in cells if not all(law.says(x, "event") for x in random_symbols(c))]
    hypotheses = []
    for hypothesis in dict.fromkeys(
        [*facts, *law.products(), *_regularity(goal.conclusion), *bounds]
    ):
        with suppress(Rejected):  # a hypothesis may always be left out
            hypotheses.append(lowered(hypothesis))
    # An outcome that the hypotheses rule out, such as X > 2 with X ≤ 1, has probability 0.
    context = Context(hypotheses)
    for cell in cells:
        with suppress(Rejected, Exhausted):
            is_impossible = entails(context.assume(lowered(cell)), t.FALSE)
            hypotheses += [lowered(probability(cell).eq(0))] if is_impossible else []
    moments = [part for part in _evaluated_parts(goal.conclusion) if isinstance(part, Moment)]
    for everywhere, follows, principle in implications(goal.conclusion, moments) if sharp else ():
        with suppress(Rejected, Exhausted):
            if provable(context, lowered(everywhere)):
                hypotheses.append(lowered(follows))
                principles[principle] = None
    context.session.release()
    return Reduction(Goal(tuple(dict.fromkeys(hypotheses)), conclusion), tuple(principles))


def by_moments(goal: Goal, theorem: Theorem, sharp: bool = False) -> Theorem:
    """The goal, from a theorem that states its `reduction`."""
    return _concluded("moments", goal, reduction(goal, sharp), theorem)


def by_densities(goal: Goal, theorem: Theorem) -> Theorem:
    """The goal, from a theorem that states its `density_reduction`."""
    return _concluded("densities", goal, density_reduction(goal), theorem)


def _concluded(rule: str, goal: Goal, reduced: Reduction, theorem: Theorem) -> Theorem:
    if not states(theorem, reduced.goal):
        raise Rejected(f"the premise is not what the {rule} reduce to")
    return _seal(rule, goal.hypotheses, goal.conclusion, [theorem, *reduced.principles])


def _evaluated_parts(node: Node) -> Iterator[Node]:
    """The parts that are always evaluated, and that no binder reaches."""
    return parts_through(node, lambda part: not isinstance(part, t.Binder | t.Piecewise))


def _regularity(conclusion: Condition) -> Iterator[Condition]:
    """What is conditioned on is possible, and a divisor that is made of moments is not 0."""
    for part in _evaluated_parts(conclusion):
        match part:
            case t.Apply("div", (_, divisor)):
                factors = [x for x in operands("mul", divisor) if any(moments_in(x))]
                yield from (factor.ne(0) for factor in factors if not factor.sort.random)
            case Moment(kind, args, (), event):
                if event != TRUE:
                    yield probability(event) > 0
                if kind == "Corr":
                    yield from (Moment("Var", (arg,), (), event) > 0 for arg in args)


def _bounds(conclusion: Condition) -> Iterator[Condition]:
    """Inequalities that every law satisfies, where the conclusion may need them."""
    parts = list(dict.fromkeys(_evaluated_parts(conclusion)))
    is_equation = isinstance(conclusion, t.Compare) and conclusion.op == "="
    has_root = any(isinstance(part, t.Apply) and part.op in ("sqrt", "abs") for part in parts)
    for part in (part for part in parts if isinstance(part, Moment)):
        if is_equation and not has_root and part.kind not in ("SD", "Corr"):
            continue
        spreads = [replace(part, kind="Var", args=(arg,)) for arg in part.args]
        if part.kind == "P":
            yield (part >= 0) & (part <= 1)
        else:
            yield from (spread >= 0 for spread in spreads)
            yield from (moment("E", spread) >= 0 for spread in spreads if part.given)
        if len(spreads) == 2 and not is_equation:
            yield replace(part, kind="Cov") ** 2 <= spreads[0] * spreads[1]


def _cells(conclusion: Condition) -> list[Condition]:
    """Each way in which the events of the conclusion can occur or not, if there are few."""
    inside = [
        part
        for m in _evaluated_parts(conclusion)
        if isinstance(m, Moment)
        for part in _evaluated_parts(m)
    ]
    events = dict.fromkeys(x for x in inside if isinstance(x, t.Compare) and x.sort.random)
    if not 0 < len(events) <= _MOST_EVENTS:
        return []
    return [t.And(cell) for cell in product(*[(event, ~event) for event in events])]


def _with_unknowns(node: Node, unknowns: Unknowns, bound: frozenset[str]) -> Node:
    """The node with an unknown for each moment and random symbol."""
    if not involves_chance(node):
        return node
    if isinstance(node, Moment | RandomSymbol):
        return unknowns.of(node, bound)
    if isinstance(node, t.Binder):
        bound |= {node.var.name}
    return node.with_children(_with_unknowns(child, unknowns, bound) for child in node.children)
