"""A goal as a SymPy expression, and whether SymPy finds it to be an identity."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import sympy as sp

from gpverify.claims.chance import involves_chance
from gpverify.claims.statements import Goal
from gpverify.crosscheck.findings import Finding
from gpverify.crosscheck.one_law import written_out
from gpverify.errors import GpverifyError
from gpverify.symbolic.bridge import to_sympy
from gpverify.symbolic.budget import GaveUp, load_integral_tables, within
from gpverify.symbolic.domains import stated_domains, with_domains
from gpverify.syntax import terms as t
from gpverify.syntax.queries import conjuncts

BUDGET = 400_000  # Python calls
_NOT_SHOWN = "it was not simplified to true within the budget"


def expression(goal: Goal) -> str:
    """The conclusion as SymPy writes it, or why it cannot."""
    goal = written_out(goal)
    domains = stated_domains(goal.hypotheses)

    def write() -> str:
        match conclusion := with_domains(goal.conclusion, domains):
            case t.Compare(lhs, op, rhs):
                sides = to_sympy(lhs), to_sympy(rhs)
                return str(sp.Rel(*sides, "==" if op == "=" else op, evaluate=False))
        return str(to_sympy(conclusion))

    try:
        return within(BUDGET, write)
    except GaveUp as why:
        return f"not converted: {getattr(why.__cause__, 'message', why)}"


def as_identity(goal: Goal) -> Finding:
    goal = written_out(goal)
    if (random := next(filter(involves_chance, goal.hypotheses), None)) is not None:
        return Finding("sympy", None, f"not converted: SymPy has no way to write {random}")
    if any(isinstance(part, t.Integral) for part in goal.conclusion.walk()):
        load_integral_tables()
    try:
        if within(BUDGET, lambda: _Attempt(goal).confirms()):
            return Finding("sympy", True, "it is an identity")
    except GaveUp as why:
        return Finding("sympy", None, _why_not(why))
    return Finding("sympy", None, _NOT_SHOWN)


def _why_not(why: GaveUp) -> str:
    cause = why.__cause__
    return f"not converted: {cause.message}" if isinstance(cause, GpverifyError) else _NOT_SHOWN


class _Attempt:
    """SymPy knows only the signs of symbols, so other hypotheses become substitutions."""

    def __init__(self, goal: Goal) -> None:
        domains = stated_domains(goal.hypotheses)
        self._conclusion = with_domains(goal.conclusion, domains)
        self._atoms: dict[Any, Any] = {}
        self._substitutions: list[dict[Any, Any]] = []
        for hypothesis in conjuncts(*goal.hypotheses):
            if isinstance(hypothesis, t.Compare) and hypothesis.op != "!=":
                self._assume(with_domains(hypothesis, domains))

    def _assume(self, relation: t.Compare) -> None:
        """Meet x = c by putting in c, x > c by c + u, and 0 < x < c by c/(1 + u)."""
        x, other = self._converted(relation.lhs), self._converted(relation.rhs)
        if not x.is_Symbol or x in other.free_symbols:
            return
        if relation.op == "=":
            self._substitutions.append({x: other})
        elif sp.Rel(x, other, relation.op) is not sp.true:
            sign = "positive" if relation.op in "<>" else "nonnegative"
            whole = {"integer": True} if x.is_integer and other.is_integer else {}
            u = sp.Dummy("u", **{sign: True}, **whole)
            below = other / (1 + u) if x.is_positive and not whole else other - u
            self._substitutions.append({x: other + u if ">" in relation.op else below})

    def confirms(self, condition: t.Condition | None = None) -> bool:
        match condition := self._conclusion if condition is None else condition:
            case t.And(parts):
                return all(map(self.confirms, parts))
            case t.Or(parts):
                return any(map(self.confirms, parts))
            case t.Compare(lhs, op, rhs):
                sides = self._converted(lhs), self._converted(rhs)
                if op == "=" and _cancels(*sides):
                    return True
                left, right = map(_evaluated, sides)
                if left.has(sp.nan, sp.zoo, sp.oo) or right.has(sp.nan, sp.zoo, sp.oo):
                    return False
                if op == "=":
                    return _cancels(left, right) or all(_simplify_to_zero(left, right))
                return sp.Rel(sp.factor(left - right), 0, op) is sp.true
        return to_sympy(condition) is sp.true

    def _converted(self, term: t.Term) -> Any:
        """The term with the substitutions made, and a symbol for each finite sum or product."""
        value = to_sympy(term)
        for _ in range(2):  # before the sums become symbols, as for n = 0, and after, as for S = 0
            for substitution in self._substitutions:
                value = value.subs(substitution)
            value = value.replace(lambda part: part.is_Relational, _decided)
            value = value.replace(lambda part: isinstance(part, sp.Sum | sp.Product), self._split)
        return value

    def _split(self, node: Any) -> Any:
        """Take Σ c·f as c·Σ f, and Π c^f as c^(Σ f), so that the same sums are seen to be so."""
        (index, first, last), *others = node.limits
        if others or first.is_infinite or last.is_infinite:
            return node
        if (last - first).is_Integer or not node.function.has(sp.Indexed):
            return node.doit()

        def total(term: Any) -> Any:
            parts = (part.as_independent(index, as_Add=False) for part in sp.Add.make_args(term))
            return sp.Add(*[c * self._atom(sp.Sum, f, node.limits[0]) for c, f in parts])

        if isinstance(node, sp.Sum):
            return total(sp.expand(node.function))
        factors = []
        for factor in sp.Mul.make_args(sp.expand_power_base(node.function)):
            base, exponent = factor.as_base_exp()
            varies = base.has(index)
            atom = self._atom(sp.Product, factor, node.limits[0]) if varies else None
            factors.append(atom if varies else base ** total(sp.expand(exponent)))
        return sp.Mul(*factors)

    def _atom(self, kind: Any, body: Any, limits: Any) -> Any:
        index, first, last = limits
        if body == 1:
            return last - first + 1
        whole = kind(body, limits)
        labels = {member.base.label for member in body.atoms(sp.Indexed)}
        if any(s.is_Symbol for s in body.free_symbols - labels - {index}):
            return whole  # it depends on a symbol, which an integral or derivative may bind
        signs = ("nonnegative", "integer", *["positive"] * (kind is sp.Product))
        known = {sign: True for sign in signs if getattr(body, f"is_{sign}")}
        return self._atoms.setdefault(whole.as_dummy(), sp.Dummy("s", real=True, **known))


def _decided(relation: Any) -> Any:
    """A guard such as b/(b + E) ≤ 1, as true or false if its factors show that."""
    found = relation.func(sp.factor(relation.lhs - relation.rhs), 0)
    return found if found in (sp.true, sp.false) else relation


def _powers_collected(value: Any) -> Any:
    """A product with one power of each base, where bases are factored and exponents expanded."""
    value = value.replace(lambda part: part.is_Pow, lambda p: sp.factor(p.base) ** p.exp)
    value = sp.powsimp(sp.expand_power_base(value), combine="exp")
    return value.replace(sp.exp, lambda x: sp.exp(sp.factor(x)))


def _cancels(left: Any, right: Any) -> bool:
    if left == right:
        return not left.has(sp.nan, sp.zoo, sp.oo)
    if left == 0 or right == 0:
        return False
    ratio = (left / right).replace(lambda part: isinstance(part, sp.Integral), _without_constants)
    return bool(_powers_collected(ratio) == 1)


def _without_constants(node: Any) -> Any:
    constant, kernel = _powers_collected(node.function).as_independent(
        *node.variables, as_Add=False
    )
    return constant * sp.Integral(kernel, *node.limits)


def _evaluated(value: Any) -> Any:
    """The value with its integrals, series, limits and derivatives done, the innermost first."""

    def done(node: Any) -> Any:
        if isinstance(node, sp.Integral):
            return _without_constants(node).replace(lambda p: isinstance(p, sp.Integral), _done)
        return _done(node)

    kinds = sp.Integral | sp.Sum | sp.Limit | sp.Derivative | sp.Subs
    value = value.replace(lambda part: isinstance(part, kinds), done)
    return value.replace(lambda part: part.is_Relational, _decided)


@lru_cache(maxsize=256)
def _done(node: Any) -> Any:
    if isinstance(node, sp.Integral) and node.limits[0][-1] is sp.oo and len(node.limits) == 1:
        # The method for such ranges, which SymPy by itself tries only after slower ones.
        found = node.doit(meijerg=True)
        if not found.has(sp.Integral):
            return found
    return node.doit()


def _simplify_to_zero(left: Any, right: Any) -> Iterator[bool]:
    """Whether the sides are equal in each case: a symbol in a guard is 0, or it is positive."""
    guards = [pair.cond for case in (left - right).atoms(sp.Piecewise) for pair in case.args]
    edges = [s for guard in guards for s in guard.free_symbols if s.is_Symbol]
    edges = [s for s in edges if s.is_nonnegative and not s.is_positive]
    if not edges:
        ratio = sp.S.Zero if right == 0 else _powers_collected((left / right).rewrite(sp.gamma))
        yield sp.gammasimp(ratio) == 1 or sp.simplify(left - right) == 0
        return
    edge = min(edges, key=str)
    for value in (0, sp.Dummy(edge.name, positive=True, integer=edge.is_integer)):
        yield from _simplify_to_zero(left.subs(edge, value), right.subs(edge, value))
