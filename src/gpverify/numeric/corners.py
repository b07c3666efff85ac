"""Whether an equation that holds on a pool of small values may be taken to hold beyond it.

An analytic one may. A root, an absolute value or a case can change its formula at a corner that no
draw reaches, and a quotient or an inverse can be undefined there. Draws do fall on both sides of a
corner at which a letter is 0.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise

from gpverify.claims.chance import involves_chance
from gpverify.claims.statements import Goal
from gpverify.numeric.counters import counters
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, definite, distinct_parts, letters_of
from gpverify.syntax.chance.densities import Density, Total
from gpverify.syntax.queries import conjuncts, signed_factors, signed_summands

_BRANCHED = ("sqrt", "root", "abs", "sign", "asin", "acos", "atan")
_KEEPING_ZEROS = ("transpose", "inverse", "det", "trace", "entry", "diag", "vec", "norm1")
_NEAR = 3  # a letter is drawn on both sides of a number up to this


def doubt(goal: Goal, is_provable: Callable[[Goal], bool]) -> str:
    """Why the values that were drawn may not stand for all, or nothing if they do."""
    return next(_Corners(goal, is_provable).doubts(goal.conclusion, ()), "")


class _Corners:
    def __init__(self, goal: Goal, is_provable: Callable[[Goal], bool]) -> None:
        self._goal, self._is_provable = goal, is_provable
        self._stated = stated = set(conjuncts(*goal.hypotheses))
        self._defined = set(distinct_parts(*[c for c in stated if isinstance(c, t.Defined)]))
        equations = [c for c in stated if isinstance(c, t.Compare) and c.op == "="]
        # A letter that an equation gives a value is not drawn.
        self._fixed = {
            one
            for c in equations
            for one, other in ((c.lhs, c.rhs), (c.rhs, c.lhs))
            if not letters_of(other) <= letters_of(one)
        }
        runs = [x for x in distinct_parts(goal.conclusion) if isinstance(x, t.Iterated)]
        self._whole = counters(goal.conclusion) | {run.var.name for run in runs}
        self._seen: set[tuple[t.Node, tuple[t.Condition, ...]]] = set()

    def doubts(self, node: t.Node, scope: tuple[t.Condition, ...]) -> Iterator[str]:
        if (node, scope) in self._seen or node in self._stated:
            return
        self._seen.add((node, scope))

        def shows(condition: t.Condition) -> bool:
            return self._is_provable(Goal((*self._goal.hypotheses, *scope), condition))

        parts = node.children
        match node:
            case t.Apply("pow", (base, t.Number(power))) if power > 0 and power % 2 == 0:
                parts = base.children if _is_length(base) else parts
            case t.Iterated(var, _, where, lower, upper):
                scope = (*scope, t.IsInteger(var), var >= lower, var <= upper, where)
        if not self._is_smooth(node, shows):
            if isinstance(node, t.Compare) and shows(node):  # a case that always applies
                return
            yield f"{node} may change its form at values that were not tried"
        if (part := self._partial(node)) is not None and not shows(part.eq(part)):
            yield f"{part} was not shown to exist"
        for child in parts:
            yield from self.doubts(child, scope)

    def _partial(self, node: t.Node) -> t.Term | None:
        """What must exist for the node to, unless that is presumed or the draws would tell."""
        match node:
            case t.Apply("div", (_, inside)):
                part: t.Term = t.ONE / inside
            case t.Apply("log" | "logb", (inside, *_)) | ArrayOp("inverse", (inside,)):
                part = node
            case t.Apply("pow", (inside, t.Apply("neg"))):
                part = node
            case t.Apply("pow", (inside, t.Number(power))) if power < 0:
                part = node
            case _:
                return None
        is_presumed = node in self._defined or involves_chance(inside)
        return None if is_presumed or self._is_simple(inside) else part

    def _is_simple(self, term: t.Term) -> bool:
        """Whether its sign and its zeros are those of single letters, which the draws cover."""
        match term:
            case _ if self._is_counted(term) or self._is_drawn(term):
                return True
            case t.Apply("mul" | "div", args) if not any(arg.sort.shape for arg in args):
                return all(map(self._is_simple, args))
            case t.Apply("pow" | "sqrt" | "abs", (inside, *_)) | ArrayOp("norm" | "det", (inside,)):
                return self._is_simple(inside)
        return False

    def _is_smooth(self, node: t.Node, shows: Callable[[t.Condition], bool]) -> bool:
        match node:
            case _ if node is self._goal.conclusion or self._is_counted(node):
                return True
            case ArrayOp("rank", (inside,)):
                return _ends(inside) is not None and self._fixed.isdisjoint(inside.walk())
            case ArrayOp("definiteness") | t.Apply("floor" | "ceil"):
                return False
            case ArrayOp("norm", args) | t.Moment("SD" | "Corr", args):
                return all(map(self._is_spread, args))
            case t.Apply(op, (inside, *_)) if op in _BRANCHED:
                return self._is_clear(inside, shows)
            case ArrayOp("norm1", (inside,)):
                return self._is_plain(inside)
            case t.Apply("pow", (base, power)):
                is_whole = _is_integer(power)
                return is_whole or self._is_clear(base, shows) or shows(t.IsInteger(power))
            case t.Compare(op="=" | "!=") if node.sort.random:
                return True  # a table gives a variable the values that are written for it
            case t.Compare() | t.Apply("min" | "max"):
                return all(
                    abs(x.value) <= _NEAR if isinstance(x, t.Number) else self._is_plain(x)
                    for x in node.children
                )
        return True

    def _is_counted(self, node: t.Node) -> bool:
        """Whether it depends only on lengths and indices, which are taken past its numbers."""
        return letters_of(node) <= self._whole and not involves_chance(node)

    def _is_drawn(self, node: t.Node) -> bool:
        is_letter = isinstance(node, t.Symbol | t.Indexed | t.ArraySymbol | t.RandomSymbol)
        return is_letter and node not in self._fixed

    def _is_clear(self, term: t.Term, shows: Callable[[t.Condition], bool]) -> bool:
        """Whether each factor is plain or is shown to be positive."""
        if self._is_plain(term):
            return True
        factors = [factor for factor, _ in signed_factors(term)]
        if any(factor.sort.shape for factor in factors):
            return shows(definite(term) if term.sort.shape else term > 0)
        return all(self._is_plain(factor) or shows(factor > 0) for factor in factors)

    def _is_plain(self, node: t.Node) -> bool:
        """Whether it is 0 only where a product of letters is."""
        match node:
            case _ if self._is_counted(node) or self._is_drawn(node):
                return True
            case Density() | t.Apply("exp") | t.Moment("P"):
                return True
            case t.Apply("mul" | "div" | "neg" | "sqrt" | "abs", args):
                return all(map(self._is_plain, args))
            case t.Apply("pow", (inside, _)) | t.Moment("E", (inside,)):
                return self._is_plain(inside)
            case ArrayOp("norm", args) | t.Moment(args=args):
                return all(map(self._is_spread, args))
            case ArrayOp(op, (inside, *_)) if op in _KEEPING_ZEROS:
                return self._is_plain(inside)
            case t.Apply("add", args):
                return all(_is_unsigned(arg) and self._is_plain(arg) for arg in args)
            case t.Sum(body=inside) | Total(body=inside):
                return _is_unsigned(inside) and self._is_plain(inside)
        return False

    def _is_spread(self, term: t.Term) -> bool:
        """Of an array or a variable: whether no single number can make all of it vanish."""
        match term:
            case _ if not (term.sort.shape or term.sort.random):
                return self._is_plain(term)
            case t.Apply("mul" | "div" | "neg", args) | ArrayOp("transpose" | "inverse", args):
                return all(map(self._is_spread, args))
            case t.Sum(body=inside):
                return self._is_spread(inside)
            case t.Apply("add"):
                parts = [part for part, _ in signed_summands(term)]
                return any(
                    self._is_spread(part)
                    and _carriers(part) - _carriers(*parts[:place], *parts[place + 1 :])
                    for place, part in enumerate(parts)
                )
        return self._is_plain(term)


def _carriers(*terms: t.Term) -> set[str]:
    parts = distinct_parts(*terms)
    return {x.name for x in parts if isinstance(x, t.ArraySymbol | t.RandomSymbol)}


def _ends(term: t.Term) -> tuple[tuple[t.Term, bool], ...] | None:
    """The spaces of the rows and columns of a word in which one letter and its transpose alternate.

    The rank of such a word is that of the letter, and each rank is drawn.
    """
    match term:
        case t.ArraySymbol():
            return (term, False), (term, True)
        case ArrayOp("transpose" | "inverse", (inside,)):
            return (ends := _ends(inside)) and ends[::-1]
        case t.Apply("mul", args):
            found = [ends for ends in map(_ends, args) if ends]
            if len(found) == len(args) and all(a[1] == b[0] for a, b in pairwise(found)):
                return found[0][0], found[-1][1]
    return None


def _is_integer(term: t.Term) -> bool:
    match term:
        case t.Apply("neg", (inside,)):
            return _is_integer(inside)
        case t.Number(value):
            return value.denominator == 1
    return isinstance(term, t.Indicator)


def _is_length(term: t.Term) -> bool:
    """Whether its square is smooth."""
    match term:
        case t.Apply("abs") | ArrayOp("norm") | t.Moment("SD" | "Corr"):
            return True
    return False


def _is_unsigned(term: t.Term) -> bool:
    """Whether its form shows that it is never negative."""
    match term:
        case t.Number(value):
            return value >= 0
        case t.Apply("pow", (base, power)):
            return _is_unsigned(base) or (isinstance(power, t.Number) and power.value % 2 == 0)
        case t.Apply("mul" | "div" | "add", args):
            return all(map(_is_unsigned, args))
        case t.Apply("exp" | "e" | "pi" | "sqrt" | "abs") | ArrayOp("norm") | Density():
            return True
    return isinstance(term, t.Moment) and term.kind in ("Var", "SD", "P")
