"""From a goal about densities to one about numbers.

Each marginal becomes an unknown positive number, and each total that is left an unknown number.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, permutations

from gpverify.claims.chance import involves_chance, random_symbols
from gpverify.claims.statements import Goal
from gpverify.kernel.chance.joint_law import Reduction, require_whole_indices, with_plain_indices
from gpverify.kernel.chance.marginals import Independences, subsets
from gpverify.kernel.chance.polynomials import linear
from gpverify.kernel.chance.totals import Totals
from gpverify.kernel.errors import Exhausted, Rejected
from gpverify.kernel.side_conditions.solver import entails
from gpverify.kernel.theorem import Context
from gpverify.library.principles import GIBBS, PRODUCT_RULE, SUM_RULE
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Total, varying
from gpverify.syntax.operators import log
from gpverify.syntax.queries import conjuncts, operands
from gpverify.syntax.traversal import parts_through, replace_parts

_MOST_SHANNON, _MOST_GIVEN = 4, 3  # variables, for which every inequality of its kind is added


def density_reduction(goal: Goal) -> Reduction:
    """A goal about numbers that implies this one, for all regular laws."""
    facts = tuple(conjuncts(*goal.hypotheses))
    require_whole_indices(goal.conclusion, facts)
    stated = with_plain_indices(goal.conclusion)
    if isinstance(stated, t.Compare) and stated.op in ("<", ">", "!="):
        raise Rejected("no rule gives a strict inequality between densities")
    usable = [with_plain_indices(fact) for fact in facts if not isinstance(fact, t.ForAll)]
    _require_distinct([stated, *usable], facts)
    independences = Independences(usable)
    totals, unknowns = Totals(independences), dict[t.Node, t.Symbol]()

    def named(node: t.Node) -> t.Node | None:
        if not isinstance(node, Density | Total | t.RandomSymbol | t.Derivative):
            return None
        if not involves_chance(node):
            return node
        return unknowns.setdefault(node, t.Symbol(f"⟨{len(unknowns) + 1}⟩"))

    def lowered(condition: t.Condition) -> t.Condition:
        match condition:
            case _ if not involves_chance(condition):
                return condition
            case t.Compare(lhs, op, rhs):
                return replace_parts(t.Compare(totals.reduced(lhs), op, totals.reduced(rhs)), named)
            case t.And(parts) | t.Or(parts):
                return type(condition)(tuple(map(lowered, parts)))
        raise Rejected(f"no rule derives {condition}")

    conclusion = lowered(stated)
    principles = [SUM_RULE, *[PRODUCT_RULE] * independences.is_used]
    is_bound = isinstance(stated, t.Compare) and stated.op != "="
    bounds = list(dict.fromkeys(_bounds(stated))) if is_bound else []
    hypotheses: list[t.Condition] = [
        fact for fact in facts if isinstance(fact, t.ForAll) and not involves_chance(fact)
    ]
    for hypothesis in (*usable, *bounds, *_divisors(stated)):
        with suppress(Rejected):  # a hypothesis may always be left out
            hypotheses.append(lowered(hypothesis))
    hypotheses += [
        symbol > 0
        for node, symbol in unknowns.items()
        if isinstance(node, Density) or node in totals.positive
    ]
    principles += [GIBBS] if bounds else []
    return Reduction(Goal(tuple(dict.fromkeys(hypotheses)), conclusion), tuple(principles))


def _require_distinct(nodes: Sequence[t.Node], facts: Sequence[t.Condition]) -> None:
    """Members that are written differently are different variables."""
    members = sorted({x for x in random_symbols(*nodes) if x.indices}, key=str)
    context = Context(fact for fact in facts if not involves_chance(fact))
    try:
        for one, other in combinations(members, 2):
            if one.name != other.name or len(one.indices) != len(other.indices):
                continue
            pairs = list(zip(one.indices, other.indices, strict=True))
            is_apart = any(set(linear(a - b)) == {""} for a, b in pairs)
            if not (is_apart or entails(context, t.Or(tuple(a.ne(b) for a, b in pairs)))):
                raise Rejected(f"{one} and {other} may be the same variable")
    except Exhausted:
        raise Rejected("two members may be the same variable") from None
    finally:
        context.session.release()


def _divisors(conclusion: t.Condition) -> Iterator[t.Condition]:
    """A moment or a total that divides is not 0."""
    for part in parts_through(conclusion, lambda x: isinstance(x, t.Apply | t.Compare | t.And)):
        if isinstance(part, t.Apply) and part.op == "div":
            for factor in operands("mul", part.args[1]):
                if isinstance(factor, Total | t.Moment | Information):
                    yield factor.ne(0)


def _bounds(conclusion: t.Condition) -> Iterator[t.Condition]:
    """Instances of Gibbs' inequality, and the bounds on masses, that may serve the conclusion."""
    parts = list(conclusion.walk())
    densities = [part for part in parts if isinstance(part, Density)]
    for whole in (part for part in parts if isinstance(part, Total)):
        weights = [x for x in operands("mul", whole.body) if isinstance(x, Density)]
        for weight in (
            x for x in weights if x.values == x.variables and set(x.values) <= set(whole.over)
        ):
            if any(
                varying(x) & set(weight.variables) for x in weight.given_values + weight.parameters
            ):
                continue
            for part in _conditionals(weight):
                for rival in _rivals(part, densities):
                    yield Total("sum", weight.variables, weight * log(part / rival)) >= 0
    measures = [part for part in parts if isinstance(part, Information)]
    listed = [x for m in measures for x in m.left + m.right + m.given]
    listed += [x for whole in parts if measures and isinstance(whole, Total) for x in whole.over]
    variables = frozenset[t.Term]().union(*map(varying, listed))
    if not 0 < len(variables) <= _MOST_SHANNON:
        return
    for a, b in combinations(sorted(variables, key=str), 2):
        for given in subsets(variables - {a, b}):
            yield Information("I", (a,), (b,), tuple(sorted(given, key=str))) >= 0
    # Only a discrete variable has an entropy H, and that is not negative.
    for own in dict.fromkeys(x for m in measures if m.kind == "H" for x in m.left):
        yield Information("H", (own,), (), tuple(sorted(variables - {own}, key=str))) >= 0


def _conditionals(weight: Density) -> Iterator[Density]:
    """The density itself, and if it has two variables that of each given the other."""
    yield weight
    for own, other in permutations(weight.variables) if len(weight.variables) == 2 else ():
        known = (other, *weight.given), (other, *weight.given_values)
        yield Density(weight.law, (own,), (own,), *known, weight.parameters)


def _rivals(weight: Density, densities: Sequence[Density]) -> Iterator[Density]:
    """Densities of the weight's variables, given some of the others that a density has."""
    for density in densities:
        others = {x: value for x, value in density.arguments if x not in weight.variables}
        moving = set(weight.variables)
        if any(varying(part) & moving for part in (*others.values(), *density.parameters)):
            continue
        for given in subsets(others) if len(others) <= _MOST_GIVEN else ():
            known = tuple(sorted(given, key=str))
            values = tuple(others[x] for x in known)
            own = weight.variables
            yield Density(density.law, own, own, known, values, density.parameters)
