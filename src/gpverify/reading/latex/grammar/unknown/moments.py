"""Other ways to write a moment: `F_X(x)`, `M_X(t)`, `G_X(s)`, `σ(X)` and `⟨X⟩`."""

from gpverify.claims.chance import moment, occurs, probability
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.lexing.cursor import Cursor, Head, only_head
from gpverify.reading.latex.lexing.tokens import Tokens, has, plain
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.operators import exp
from gpverify.syntax.printing import to_latex
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import multiply_all, unfold
from gpverify.syntax.terms import ONE, ZERO, Indicator, Named, Symbol, Term

LETTERS = frozenset("FMGσ")
INDICATORS = frozenset("I𝟏𝟙𝕀")
_MOST_ORDER = 4


def bracket(p: Parser, cursor: Cursor) -> Term | None:
    group = cursor.take()
    if not p.table.guesses_random or has(group.items, ",|∣") or cursor.peek().sign == "_":
        return None
    return moment("E", p.whole(group.items, group.end))


def call(p: Parser, cursor: Cursor) -> Term | None:
    head, group = cursor.head(), cursor.take()
    if group.opener != "(" or not group.closed or has(group.items, ",;|∣") or not group.items:
        return None
    if (
        p.table.functions(head.stem)
        or group.items[-1].sign in ("+", "-")
        or plain(head.power) == "-1"
    ):
        return None
    if head.base == "σ":
        is_plain = not (head.below or head.primes or head.label or p.table.is_value("σ"))
        variable = _random(p, group.items) if is_plain and only_head(group.items) else None
        return variable and p.power(moment("SD", variable), head.power)
    order = _order(head)
    if order is None or (variable := _random(p, head.below)) is None:
        return None
    at = p.whole(group.items, group.end)
    if (body := _meaning(head.base, variable, at, order)) is None:
        return None
    label = name_to_latex(head.base) + f"_{{{to_latex(variable)}}}" + "'" * order + "(#1)"
    return p.power(Named(label, (at,), body), head.power)


def _order(head: Head) -> int | None:
    label = plain(head.label).strip("()")
    order = head.primes + int(label or 0) if label.isdigit() or not label else None
    return order if order is not None and order <= _MOST_ORDER else None


def _random(p: Parser, tokens: Tokens) -> Term | None:
    """The quantity that these tokens are, if it has a random letter."""
    if not tokens or has(tokens, ",|∣") or (len(tokens) > 1 and all(t.name for t in tokens)):
        return None
    found = p.aside(tokens)
    held = names(unfold(found)) if found is not None else frozenset()
    is_guess = p.table.guesses_random and any(name[0] in "STUVWXYZ" for name in held)
    return p.whole(tokens) if is_guess or not held.isdisjoint(p.table.random) else None


def _meaning(letter: str, variable: Term, at: Term, order: int) -> Term | None:
    """A generating function's derivatives are taken inside its expectation."""
    if letter == "F":
        return None if order else probability(variable <= at)
    if letter == "M":
        factors = [variable**order] * bool(order) + [exp(at * variable)] * (at != ZERO)
    else:
        factors = [variable - k if k else variable for k in range(order)]
        factors += [at ** (variable - order if order else variable)] * (at != ONE)
    return moment("E", multiply_all(factors)) if factors else ONE


def indicator(p: Parser, cursor: Cursor) -> Term | None:
    """`𝟙_A` or `I_A`, for an event A."""
    cursor.take()
    letter = plain(cursor.argument()) if cursor.skip("_") else ""
    is_guess = p.table.guesses_random and letter in set("ABCDEF")
    is_event = is_guess or p.table.random.get(letter) == "event"
    return Indicator(occurs(Symbol(letter))) if is_event and cursor.peek().opener != "(" else None
