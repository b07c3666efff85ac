"""Tells which construct with no formula starts at a token, and reads unknown functions."""

from collections.abc import Callable
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar import functions
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.grammar.unknown import averages, densities, totals
from gpverify.reading.latex.lexing.cursor import Cursor, arguments, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import plain
from gpverify.syntax.chance.densities import has_densities
from gpverify.syntax.names import INVERSE
from gpverify.syntax.terms import Derivative, Opaque, Symbol, Term

Reader = Callable[[Parser, Cursor], Term | None]


def read(p: Parser, cursor: Cursor) -> Term | None:
    """The construct at the cursor, which stays where it is if there is none."""
    token = cursor.peek()
    readers: list[Reader] = [_call] if token.name and p.table.unknowns.functions else []
    if p.table.reads_densities and token.name not in p.bound:
        key = token.name or token.sign or token.opener
        is_density = key in p.table.unknowns.laws or key == "f"
        readers += [densities.read] if is_density else [_READERS[key]] if key in _READERS else []
    for reader in readers:
        trial = Cursor(cursor.tokens, cursor.stop.end)
        trial.at, trial.bars = cursor.at, cursor.bars
        if (found := reader(p, trial)) is not None:
            cursor.tokens, cursor.at = trial.tokens, trial.at
            return found
    return None


def _call(p: Parser, cursor: Cursor) -> Term | None:
    """`f(x)`, `f″(x)`, `f^{(3)}(x)`, `f²(x)` or `f^{-1}(x)`, for a smooth f."""
    head, group = cursor.head(), cursor.take()
    order = head.primes
    if (label := plain(head.label).strip("()")).isdigit() and len(label) == 1:
        head, order = replace(head, label=()), order + int(label)
    if head.stem not in p.table.unknowns.functions or group.opener != "(" or not group.closed:
        return None
    parts, separators = arguments(group)
    if any(definition.stated for definition in p.table.functions(head.stem)) or not all(parts):
        return None
    is_inverse = plain(head.power) == "-1"
    if (order or is_inverse) and separators:
        raise Refusal("it is not said which argument varies", head.token.start, Cause.AMBIGUOUS)
    args = tuple(
        densities.parameter(p, part) if p.table.reads_densities else p.whole(part, group.end)
        for part in parts
    )
    name = head.stem + INVERSE * is_inverse
    found: Term = Opaque(name, args, smooth=not is_inverse)
    if order:
        found = functions.primed(lambda x: Opaque(name, (x,), not is_inverse), args[0], order)
    return found if is_inverse else p.power(found, head.power)


def _gradient(p: Parser, cursor: Cursor) -> Term | None:
    """`∇_θ` of densities, as the derivative by any one component of θ."""
    sign = cursor.take()
    below, above, _ = cursor.scripts()
    if (head := only_head(below)) is None or above or head.below:
        return None
    with p.binding({head.name: Bound()}):
        factors = p.factors(cursor)
    closed = factors[0].first.opener in ("(", "[")
    body = p.reach(cursor, factors, sign, 1 if closed else len(factors), [len(factors), 1])
    variable = Symbol(head.name)
    return Derivative(variable, body, variable) if has_densities(body) else None


_READERS: dict[str, Reader] = {
    "∑": totals.summed,
    "∇": _gradient,
    "⟨": averages.bracket,
    **dict.fromkeys(["∫", r"\iint", r"\iiint"], totals.integrated),
    **dict.fromkeys(["E", "𝔼", "𝐄", "Var", "var", "𝕍"], averages.expectation),
    **dict.fromkeys(["KL", "K", "D", "𝒟", "𝔻", "𝕂𝕃"], averages.divergence),
    **dict.fromkeys(["H", "h", "I", "ℍ", "ℋ", "𝕀"], averages.information),
}
