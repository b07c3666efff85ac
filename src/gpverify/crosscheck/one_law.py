"""The moments of one variable with a named law, as the sums or integrals that define them."""

from gpverify.claims.statements import Goal, goal
from gpverify.library.joint_laws import distribution
from gpverify.syntax import terms as t
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.substitution import substitute
from gpverify.syntax.traversal import rebuild


def written_out(stated: Goal) -> Goal:
    """The goal without its random variable. Any goal that is not of this kind stays as it is."""
    hypotheses = list(conjuncts(*stated.hypotheses))
    match [h for h in hypotheses if isinstance(h, HasLaw)]:
        case [HasLaw(t.Symbol(name) as variable, given=()) as law] if law.event == t.TRUE:
            pass
        case _:
            return stated

    def mean(quantity: t.Term) -> t.Term:
        return distribution(law).expectation(lambda x: substitute(quantity, {name: x}))

    def defined(part: t.Node) -> t.Node:
        if not isinstance(part, t.Moment) or part.given or part.event != t.TRUE:
            return part
        first = part.args[0]
        if part.kind == "Var":
            return mean((first - mean(first)) ** 2)
        return mean(first) if part.kind in ("E", "P") else part

    others = [h for h in hypotheses if h not in (law, t.IsRandom(variable))]
    found = goal((*others, *distribution(law).conditions), rebuild(stated.conclusion, defined))
    everything = t.And((*found.hypotheses, found.conclusion))
    return stated if name in everything.free else found
