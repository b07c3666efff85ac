"""Limits: how far they reach, from which side they are taken, and over which numbers."""

from fractions import Fraction

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar.binders.evaluations import Side
from gpverify.reading.latex.grammar.binders.integrals import between, bound
from gpverify.reading.latex.grammar.binders.ties import check_untied
from gpverify.reading.latex.grammar.conditions import every
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.grammar.provisos import either
from gpverify.reading.latex.lexing.cursor import Cursor, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, split
from gpverify.syntax.infinities import direction
from gpverify.syntax.operators import OPERATORS
from gpverify.syntax.sequences import as_sequence, needs_integers
from gpverify.syntax.substitution import add_all, unfold
from gpverify.syntax.terms import (
    OO,
    ZERO,
    Apply,
    Binder,
    IsInteger,
    Limit,
    Node,
    Number,
    Piecewise,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import rebuild

COUNTING = frozenset("ijkmnN")  # letters that usually run over the integers
# The only side on which a term is defined, unless the exponent beside it is an integer.
_Barrier = tuple[Side, Term | None]


def limit(p: Parser, cursor: Cursor) -> Term:
    word = cursor.take()
    below = cursor.scripts().below
    sides = split(below, "→↓↑")
    head = only_head(sides[0])
    if head is None or len(sides) != 2 or not sides[1]:
        raise Refusal("a limit needs its variable and where that tends", word.start)
    name, (target, side) = head.name, target_of(below)
    end, outer = bound(p, target), p.bound
    counts = end.value == OO and name in COUNTING
    with p.binding({name: Bound(counts=counts)}):
        terms = [p.signed(cursor, p.product)]
        while cursor.peek().sign in ("+", "-") and _still_varies(cursor, name):
            free = name in outer or p.table.is_value(name)  # it has a meaning outside too
            notes = ["", f"the limit covers {'the next term too' if free else 'only one term'}"]
            if bool(p.choose(p.place(word), notes)) != free:
                break
            terms.append(p.signed(cursor, p.product))
    body, variable = add_all(terms), Symbol(name)
    check_untied(p, name, body, word)
    # A declared variable keeps its domain, unless the body has no value between the integers.
    if counts and (name not in p.table.declared or needs_integers(body, name)):
        body = as_sequence(body, variable)

    def towards(to: Term) -> Term:
        if side != "both" or direction(to):
            return Limit(variable, body, to, side)
        found = _where_defined(p, Limit(variable, body, to))
        return _with_odd_roots(p, found, word) if isinstance(found, Limit) else found

    return between(p, [end], towards)


def target_of(approach: Tokens) -> tuple[Tokens, Side]:
    """Where the variable of `x → 0⁺` or `x ↓ 0` tends, and from which side."""
    target = split(approach, "→↓↑")[1]
    if len(target) > 1 and target[-1].sign in ("+", "-"):
        end = target[:-2] if target[-2].sign in ("^", "_") else target[:-1]
        return end, "above" if target[-1].sign == "+" else "below"
    return target, "above" if has(approach, "↓") else "below" if has(approach, "↑") else "both"


def _still_varies(cursor: Cursor, name: str) -> bool:
    """Whether the variable of a limit occurs again before the next limit."""
    for token in descend(cursor.tokens[cursor.at : cursor.at + 200]):
        if token.name in (name, "lim"):
            return token.name == name
    return False


def _where_defined(p: Parser, both: Limit) -> Term:
    """The limit from one side, if a logarithm, root or power leaves the other side undefined."""
    variable, end = both.var, both.to
    found = _barriers(unfold(both.body), variable, _sides(both))
    if len({side for side, _ in found}) != 1:
        return both
    one = Limit(variable, both.body, end, found[0][0])
    exponents = [exponent for _, exponent in found if exponent is not None]
    if len(exponents) < len(found):
        return one
    # x^a has values at x < 0 only for an integer a, which a guessed domain need not include.
    if any(x.free - p.table.declared - COUNTING - set(p.bound) for x in exponents):
        return one
    if all(x.free and x.free <= COUNTING - p.table.declared for x in exponents):
        return both
    return either(every(map(IsInteger, dict.fromkeys(exponents))), both, one)


def defined_sides(both: Limit) -> list[Side]:
    """The sides of a finite end that no logarithm, root or fractional power rules out."""
    found = _barriers(unfold(both.body), both.var, _sides(both))
    only = {side for side, exponent in found if exponent is None or exponent.free - COUNTING}
    return list(only) if len(only) == 1 else ["above", "below"]


def _with_odd_roots(p: Parser, term: Limit, at: Token) -> Term:
    """A two-sided limit with `∛x` for `x^{1/3}`, a power that has no value where x < 0."""
    if term.side != "both":
        return term
    gaps = _sides(term)

    def as_root(node: Node) -> Node:
        match node:
            case Apply("pow", (base, exponent)) if base in gaps and (power := rational(exponent)):
                if power.denominator > 1 and power.denominator % 2:
                    root = OPERATORS["root"](base, power.denominator)
                    return root if power.numerator == 1 else root**power.numerator
        return node

    body = rebuild(term.body, as_root)
    if body != term.body:
        message = "a fractional power may be meant on one side only: say from which side"
        p.suspect(Refusal(message, at.start, Cause.AMBIGUOUS))
    return Limit(term.var, body, term.to)


def _sides(term: Limit) -> dict[Term, Side]:
    """The terms that change sign at a limit's end, with the side on which each is positive."""
    variable, end = term.var, term.to
    sides: dict[Term, Side] = {variable - end: "above", end - variable: "below"}
    if end == ZERO:
        sides |= {variable: "above", -variable: "below"}
    return sides


def rational(term: Term) -> Fraction | None:
    match term:
        case Number(value):
            return value
        case Apply("neg", (rest,)) if (size := rational(rest)) is not None:
            return -size
        case Apply("div", (top, Number(below))) if below and (above := rational(top)) is not None:
            return above / below
    return None


def _barriers(node: Node, variable: Symbol, sides: dict[Term, Side]) -> list[_Barrier]:
    if isinstance(node, Binder) and node.var == variable:
        return []
    if isinstance(node, Piecewise):  # one case may cover the side that another does not
        cases = [_barriers(value, variable, sides) for value in node.values]
        return [barrier for barrier in cases[0] if all(barrier in other for other in cases)]
    found = [x for child in node.children for x in _barriers(child, variable, sides)]
    if not (isinstance(node, Apply) and node.op in ("log", "logb", "sqrt", "pow")):
        return found
    argument = node.args[0]
    match argument:
        case Apply("div", (top, Number() | Apply("pi"))):
            argument = top
    if (side := sides.get(argument)) is None:
        return found
    if node.op != "pow" or variable.name in node.args[1].free:
        return [*found, (side, None)]
    if (power := rational(node.args[1])) is None:
        return [*found, (side, node.args[1])]
    return found if power.denominator % 2 else [*found, (side, None)]
