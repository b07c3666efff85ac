"""A member that is an optimum, such as `argmax_θ f` or `min_{x > 0} f`, taken apart."""

from dataclasses import dataclass, replace

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, Head, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, Tokens, has, plain, split, without_layout

_SENSES = {"max": 1, "sup": 1, "min": -1, "inf": -1}


@dataclass(frozen=True)
class Optimum:
    """`sense` is 1 for a maximum and -1 for a minimum. `is_place` marks an argmax or argmin."""

    sense: int
    is_place: bool
    variables: tuple[Head, ...]
    constraint: Span | None
    objective: Span

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(head.name for head in self.variables)


def optimum(member: Span) -> Optimum | None:
    """The parts of a member that is one optimum, with its variables written below it."""
    cursor = Cursor(without_layout(member.tokens))
    word = cursor.take().name.replace(" ", "")
    word += cursor.take().name if word == "arg" else ""
    sense = _SENSES.get(word.removeprefix("arg"))
    if not sense or not cursor.skip("_"):
        return None
    try:
        below = cursor.argument()
    except Refusal:
        return None
    body, variables = cursor.tokens[cursor.at :], _variables(below)
    if not body or body[0].sign == "^" or not variables:
        return None
    if len(body) == 1 and body[0].opener == r"\{" and not has(body[0].items, ",:|∣"):
        body = list(body[0].items)
    constraint = member.part(below) if has(below, v.RELATIONS) else None
    return Optimum(sense, word.startswith("arg"), variables, constraint, member.part(body))


def _variables(below: Tokens) -> tuple[Head, ...]:
    """The `x` of `x`, `x > 0`, `0 < x < 1`, `x ∈ A` and `x : g(x) = 0`, or several of them."""
    first, *after = split(below, ":")
    sides = split(first, v.RELATIONS)
    is_between = not after and (len(sides) == 3 or (sides[0] and sides[0][0].kind == "digit"))
    listed = sides[1] if is_between and len(sides) > 1 else sides[0]
    if is_between and has(first, ","):
        return ()
    found = [_variable(item) for item in split(listed, ",")]
    return tuple(filter(None, found)) if all(found) else ()


def _variable(tokens: Tokens) -> Head | None:
    """A name, or its square."""
    if plain(tokens[-2:]) == "^2" and (head := only_head(tokens[:-2])):
        return replace(head, power=tokens[-1:])
    return only_head(tokens)
