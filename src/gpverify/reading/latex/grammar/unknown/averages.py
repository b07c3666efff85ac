"""Averages under a density, such as `E_{q(z)}[…]`, with divergences, entropy and information."""

from dataclasses import replace

from gpverify.reading.latex.grammar import functions
from gpverify.reading.latex.grammar.chance import KINDS
from gpverify.reading.latex.grammar.conventions import base_of
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.grammar.unknown import densities, totals
from gpverify.reading.latex.lexing.cursor import Cursor, Head, heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, has, plain, split
from gpverify.syntax.chance.densities import Density, Information, Members, Total
from gpverify.syntax.queries import names, operands
from gpverify.syntax.terms import EULER, Named, RandomSymbol, Term, as_term

_DOTS = ("·", r"\bullet")


def expectation(p: Parser, cursor: Cursor) -> Term | None:
    head = cursor.head()
    weight = _weight(p, head.below, head.token) if head.below and not head.power else None
    if weight is None and only_head(head.below) and not (head.power or p.table.unknowns.is_guess):
        held = {h.name: h.token for h, _ in heads(cursor.peek().items) if h.name in p.table.random}
        weight = (
            _law(p, head.below, [*held.values()])
            if held.keys() == p.table.random.keys() and len(held) == 1
            else None
        )
    if weight is None:
        return None
    group = cursor.peek()
    with totals.running(p, [value for _, value in _own(weight)], "integral"):
        if group.opener in ("[", "(", r"\{") and group.closed:
            if group.opener == "(" and cursor.peek(1).sign == "^":
                raise Refusal("this power may be inside the average: write […]", group.end)
            body = p.whole(cursor.take().items, group.end)
        else:
            body = p.product(cursor)
    mean = _average(weight, body, head.token)
    if KINDS[head.base] == "E":
        return mean
    spread = _average(weight, body**2, head.token) - mean**2
    return Named(r"\mathrm{Var}_{#1}\left[#2\right]", mean.args, spread)


def bracket(p: Parser, cursor: Cursor) -> Term | None:
    """`⟨f(x)⟩_{p(x)}`."""
    group = cursor.take()
    weight = _weight(p, cursor.argument(), group) if cursor.skip("_") else None
    if weight is None or has(group.items, ",|∣"):
        return None
    with totals.running(p, [value for _, value in _own(weight)], "integral"):
        return _average(weight, p.whole(group.items, group.end), group)


def _own(weight: Term) -> list[densities.Argument]:
    factors = [x for x in operands("mul", weight) if isinstance(x, Density)]
    return [pair for x in factors for pair in x.arguments[: len(x.variables)]]


def _average(weight: Term, body: Term, at: Token) -> Named:
    shown = [totals.bound(_own(weight), part, at) for part in (weight, body)]
    whole = Total("integral", tuple(x for x, _ in _own(weight)), shown[0] * shown[1])
    return Named(r"\mathrm{E}_{#1}\left[#2\right]", tuple(shown), whole)


def _weight(p: Parser, tokens: Tokens, at: Token) -> Term | None:
    """The density in the subscript of an average: `q`, `q(z | x)`, `z ∼ q` or `Y | X`."""
    *drawn, law = split(tokens, "~")
    if len(drawn) > 1:
        return None
    found = _law(p, law, drawn[0] if drawn else ())
    if found is None and not drawn and (has(law, "|∣") or p.table.unknowns.is_guess):
        letters = [head.letters[0] for head, _ in heads(law)]
        is_listed = all(x.isascii() and x not in p.table.unknowns.laws for x in letters)
        if has(law, "|∣") or is_listed:
            group = Token("group", "(", at.start, at.end, tuple(law), ")")
            found = densities.density(p, Head(at._replace(text="p")), group)
    values = [value for _, value in _own(found)] if found else []
    is_plain = all(isinstance(x, Members) or len(names(x) - x.free) + len(x.free) for x in values)
    return found if is_plain and len(set(values)) == len(values) else None


def _law(p: Parser, tokens: Tokens, variables: Tokens = ()) -> Term | None:
    """A density or a product of them. A bare letter has the `variables`, or its usual ones."""
    cursor = Cursor(tokens)
    found: Term | None = None
    while not cursor.done:
        if cursor.peek().name not in p.table.unknowns.laws:
            return None
        head, group = cursor.head(), cursor.peek()
        if group.opener == "(":
            items = cursor.take().items
            if variables and items and items[0].sign in _DOTS:
                group = group._replace(items=(*variables, *items[1:]))
        elif variables:
            group = Token("group", "(", group.start, group.end, tuple(variables), ")")
        elif usual := p.table.unknowns.usual.get(p.table.unknowns.laws[head.base]):
            group = usual
        else:
            return None
        if (factor := densities.density(p, head, group)) is None:
            return None
        found = factor if found is None else found * factor
    return found


def divergence(p: Parser, cursor: Cursor) -> Term | None:
    """`KL[q(z) ‖ p(z | x)]`, which is `∫ q(z) log(q(z)/p(z | x)) dz`."""
    if cursor.peek().name == "K" and cursor.peek(1).name == "L":
        cursor.take()
    head, group = cursor.head(), cursor.take()
    if head.power or plain(head.below).upper() not in ("", "KL") or not group.closed:
        return None
    sides = [side for side in split(group.items, "‖|∣") if side]
    sides = split(group.items, ",") if len(sides) == 1 and head.name != "D" else sides
    if len(sides) != 2 or (pair := _pair(p, sides)) is None:
        return None
    left, right = pair
    arguments = _own(left)
    if isinstance(left, Density) and isinstance(right, Density) and left.given == right.given != ():
        notes = ["", "the divergence is averaged over what is given"]
        if p.choose(("KL", "given"), notes):
            pairs = left.arguments
            joint = replace(left, variables=left.variables + left.given, given=(), given_values=())
            weight = replace(joint, values=left.values + left.given_values)
            body = weight * functions.logarithm(p, "log", left / right)
            return totals.total("integral", pairs, body, group)
    left, right = (totals.bound(arguments, side, group) for side in pair)
    body = left * functions.logarithm(p, "log", left / right)
    whole = Total("integral", tuple(x for x, _ in arguments), body)
    return Named(r"\mathrm{KL}\left[#1 \Vert #2\right]", (left, right), whole)


def _pair(p: Parser, sides: list[list[Token]]) -> tuple[Term, Term] | None:
    """Two densities of the same variables. A bare letter takes those of the other."""
    written = [side[-1].items for side in sides if side[-1].opener == "("]
    variables = split(written[0], "|∣;")[0] if written else ()
    left = _law(p, sides[0]) or _law(p, sides[0], variables)
    if left is not None and not variables:
        usual = p.table.unknowns.usual[p.table.unknowns.laws[sides[0][0].name]]
        variables = split(usual.items, "|∣;")[0]
    right = _law(p, sides[1], variables)
    if left is None or right is None or set(_own(left)) != set(_own(right)):
        return None
    return (left, right) if len(set(_own(left))) == len(_own(left)) else None


def information(p: Parser, cursor: Cursor) -> Term | None:
    """`H(X, Y | Z)`, `I(X; Y | Z)`, and the entropy `H[q]` or cross-entropy `H(p, q)`."""
    head, group = cursor.head(), cursor.take()
    letter = head.letters
    if head.name != head.base or head.power or group.opener not in ("(", "[") or not group.closed:
        return None
    if letter != "I" and (found := _of_laws(p, group)):
        return found
    inside, *after = split(group.items, "|∣")
    sides = split(inside, ";:")
    if letter == "I" and len(sides) == 1 and len(split(inside, ",")) == 2:
        sides = split(inside, ",")
    if len(after) > 1 or len(sides) != 1 + (letter == "I"):
        return None
    is_marked = head.token.upright or head.base != letter
    lists = [_quantities(p, side, is_marked) for side in (*sides, *after)]
    if not all(lists):
        return None
    base = base_of(p, "log")
    left, right = lists[0], lists[1] if letter == "I" else ()
    given = lists[-1] if after else ()
    kind = "I" if letter == "I" else "h" if letter == "h" else "H"
    return Information(kind, left, right, given, as_term(base) if base else EULER)  # type: ignore[arg-type]


def _of_laws(p: Parser, group: Token) -> Term | None:
    sides = split(group.items, ",")
    if not all(side and side[0].name in p.table.unknowns.laws for side in sides) or len(sides) > 2:
        return None
    if (pair := _pair(p, [sides[0], sides[-1]])) is None:
        return None
    whole = -_average(pair[0], functions.logarithm(p, "log", pair[1]), group)
    shown = tuple(totals.bound(_own(pair[0]), side, group) for side in pair[: len(sides)])
    return Named(r"\mathrm{H}[#1]" if len(sides) == 1 else r"\mathrm{H}[#1, #2]", shown, whole)


def _quantities(p: Parser, tokens: Tokens, is_marked: bool) -> tuple[Term, ...]:
    """The random quantities of a list. On a page, a plain `H(t)` is more likely a function."""
    if has(tokens, "=<>≤≥") or not tokens:
        return ()
    letters = [head for head, _ in heads(tokens)]
    is_marked = is_marked or any(
        head.letters[0].isupper() or head.base != head.letters for head in letters
    )
    if p.table.unknowns.is_guess and not is_marked:
        return ()
    if listed := densities.arguments(p, tokens):
        is_own = all(str(x) == str(value) for x, value in listed)
        return tuple(x for x, _ in listed) if is_own else ()
    found = tuple(_quantity(p, item) for item in split(tokens, ","))
    is_random = all(isinstance(x, RandomSymbol) or names(x) & p.table.random.keys() for x in found)
    return found if is_random else ()


def _quantity(p: Parser, tokens: Tokens) -> Term:
    own = densities.variable(p, tokens, is_value=False) if only_head(tokens) else None
    return own or p.whole(tokens)
