"""SymPy's guess at the points where a slope vanishes. Whatever rests on it is checked."""

from typing import Any

import sympy as sp

from gpverify.errors import GpverifyError
from gpverify.symbolic.bridge import from_parts, to_sympy
from gpverify.symbolic.budget import GaveUp, within
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import Apply, Number, Symbol, Term

_CALLS = 1_000_000
_SMOOTH = ("add", "mul", "neg", "div", "pow", "sqrt", "exp", "log", "e", "pi")


def stationary_points(objective: Term, x: Symbol) -> list[tuple[Term, Term]]:
    """Each point with the second derivative there. There are none unless all are found."""
    parts = [part for part in unfold(objective).walk() if x.name in part.free]
    if not all(part == x or (isinstance(part, Apply) and part.op in _SMOOTH) for part in parts):
        return []
    if not all(isinstance(part, Apply | Symbol | Number) for part in unfold(objective).walk()):
        return []

    def solved() -> list[Any]:
        formula, variable = to_sympy(objective), to_sympy(x)
        slope = sp.diff(formula, variable)
        roots = [root for root in sp.solve(slope, variable) if root.is_real is not False]
        return [(root, sp.factor(sp.diff(slope, variable).subs(variable, root))) for root in roots]

    try:
        return [(_term(root), _term(bend)) for root, bend in within(_CALLS, solved)]
    except (GaveUp, GpverifyError):
        return []


def _term(value: Any) -> Any:
    return Symbol(value.name) if value.is_Symbol else from_parts(value, _term)
