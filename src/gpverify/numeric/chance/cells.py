"""When a table stands for a density.

Each value of a continuous variable is the middle of a cell on which the densities are constant.
That is exact if the variable stands only inside densities. If its value is used too, as in `Var(x)`
or `∫ x p(x) dx`, the table is only the limit of ever narrower cells.
"""

from collections.abc import Iterator
from fractions import Fraction

from gpverify.claims.statements import Goal
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Members, Total, varying

_VARIABLES = t.RandomSymbol, Members


class Cells:
    """`by_value` names the `continuous` variables whose values are used."""

    def __init__(self, goal: Goal) -> None:
        self._conclusion, nodes = goal.conclusion, (goal.conclusion, *goal.hypotheses)
        parts = [part for node in nodes for part in node.walk()]
        self._totals = [part for part in parts if isinstance(part, Total)]
        over = {
            kind: _names(*[x for total in self._totals if total.kind == kind for x in total.over])
            for kind in ("sum", "integral")
        }
        entropies = [x for x in parts if isinstance(x, Information) and x.kind == "h"]
        self.differential = _names(*[x for entropy in entropies for x in entropy.left])
        self.continuous = self.differential | (over["integral"] - over["sum"])
        self.by_value = self.continuous & {name for node in nodes for name in _used(node)}

    def have_limit(self) -> bool:
        """Whether narrow cells come close to the table.

        They do not if an integrand lives outside them, or if an event may cut one in two.
        """
        for total in self._totals:
            if any(_degree(total.body, name) <= 0 for name in _names(*total.over) & self.by_value):
                return False
        cases = [x.condition for x in self._conclusion.walk() if isinstance(x, t.Indicator)]
        cases += [x.event for x in self._conclusion.walk() if isinstance(x, t.Moment)]
        return not any(name in self.by_value for case in cases for name in _used(case))


def _names(*terms: t.Node) -> frozenset[str]:
    return frozenset(x.name for term in terms for x in varying(term) if isinstance(x, _VARIABLES))


def _used(node: t.Node) -> Iterator[str]:
    """The variables that stand in it as numbers."""
    parts = node.children
    match node:
        case t.RandomSymbol(name):
            yield name
        case t.IsRandom() | t.Independent():
            parts = ()
        case Density() | Information():
            parts = tuple(part for part in parts if not isinstance(part, _VARIABLES))
        case Total(_, _, body):
            parts = (body,)
        case t.Moment(_, args, given, event):
            parts = (*args, event, *[part for part in given if not isinstance(part, _VARIABLES)])
    for part in parts:
        yield from _used(part)


def _degree(term: t.Term, name: str) -> Fraction:
    """The least power to which a density of this variable is a factor of each summand."""
    match term:
        case Density(_, variables, values):
            return Fraction(name in _names(*variables) & _names(*values))
        case t.Apply("add" | "neg" | "abs", args):
            return min(_degree(arg, name) for arg in args)
        case t.Apply("mul", args):
            return sum((_degree(arg, name) for arg in args), Fraction(0))
        case t.Apply("div", (top, bottom)):
            return _degree(top, name) - _degree(bottom, name)
        case t.Apply("pow", (base, t.Number(power))):
            return power * _degree(base, name)
        case t.Apply("pow", (base, t.Apply("neg", (t.Number(power),)))):
            return -power * _degree(base, name)
        case t.Apply("sqrt", (base,)):
            return _degree(base, name) / 2
        case Total(_, over, body) if name not in _names(*over):
            return _degree(body, name)
        case t.Iterated(body=body) | t.Derivative(body=body):
            return _degree(body, name)
    return Fraction(0)
