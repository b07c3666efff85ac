"""Densities with no formula, such as `p(x | y)`, `q_φ(z)`, `f_X(x)` and `p(x_{1:T}; θ)`."""

from contextlib import suppress
from dataclasses import replace

from gpverify.claims.chance import Variable, key_of
from gpverify.reading.latex.grammar import calls
from gpverify.reading.latex.grammar.parse_state import Parser
from gpverify.reading.latex.grammar.unknown import phrases
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing import words
from gpverify.reading.latex.lexing.cursor import Cursor, Head, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, has, plain, split
from gpverify.syntax.chance.densities import Density, Members
from gpverify.syntax.names import family_key
from gpverify.syntax.terms import ONE, Indexed, RandomSymbol, Symbol, Term

Argument = tuple[Term, Term]  # a variable and its value
PROBABILITIES = frozenset(["P", "Pr", "ℙ", "𝐏"])
_BARS = "|∣"


def read(p: Parser, cursor: Cursor) -> Term | None:
    head = cursor.head()
    group = cursor.take()
    found = density(p, head, group) if group.opener in ("(", "[") and group.closed else None
    return found and p.power(found, head.power)


def density(p: Parser, head: Head, group: Token) -> Density | None:
    """The density that a name and its brackets are, if they are one."""
    unknowns, named = p.table.unknowns, subscript_variables(head)
    law = unknowns.laws.get(head.base) or ("p" if named and head.base == "f" else "")
    if not law or head.primes or plain(head.power) not in ("", "2") or _is_taken(p, head):
        return None
    inside, *fixed = split(group.items, ";")
    if fixed and has(fixed[0], _BARS):  # p(x; θ | y)
        return None
    if len(sides := split(inside, _BARS)) > 2:
        return None
    listed = _at_named(p, named, sides) if named else [arguments(p, side) for side in sides]
    if not all(listed) or (head.base in PROBABILITIES and not _is_mass(p, sides)):
        return None
    own, given = listed[0], listed[1] if len(listed) > 1 else []
    if len({x for x, _ in own + given}) < len(own + given):
        return None
    parameters = [parameter(p, item) for part in fixed for item in split(part, ",")]
    if only_head(head.below) and not named and not _is_word(head.below):
        parameters.insert(0, parameter(p, head.below))
        head = replace(head, below=())
    if head.label or (head.below and not named):
        law = replace(head, token=head.token._replace(text=law)).name
    variables, values = zip(*own, strict=True)
    known = tuple(x for x, _ in given), tuple(value for _, value in given)
    return Density(law, variables, values, *known, tuple(parameters))


def _is_word(script: Tokens) -> bool:
    return len(script[0].text) > 2


def _is_taken(p: Parser, head: Head) -> bool:
    """Whether a directive has given the name another meaning."""
    is_defined = any(definition.stated for definition in p.table.functions(head.name))
    return is_defined or head.name in p.table.unknowns.functions


def _is_mass(p: Parser, sides: list[list[Token]]) -> bool:
    """Whether a `P` has the value of a variable, and is not simply the probability of an event."""
    items = [split(item, "=") for side in sides for item in split(side, ",")]
    is_summed = any(plain(item[-1]) in p.summed for item in items[: len(split(sides[0], ","))])
    is_bare = any(len(item) == 1 for item in items[: len(split(sides[0], ","))])
    point = p.bound.get(plain(items[0][-1])) if len(items[0]) > 1 else None
    is_integrated = point is not None and not (point.counts or point.parameter)
    return (p.table.unknowns.is_guess and not is_integrated) or is_summed or is_bare


def parameter(p: Parser, tokens: Tokens) -> Term:
    """A parameter, which may be a vector that is only named."""
    head = only_head(tokens)
    return Symbol(head.name) if head and not calls.member(p, head) else p.whole(tokens)


def subscript_variables(head: Head) -> list[list[list[Token]]]:
    """The variables of `f_{X,Y}`, `f_{XY}` or `f_{X|Y}`, on each side of the bar."""
    sides = [
        [
            piece
            for item in split(side, ",")
            for piece in ([item] if only_head(item) else [[token] for token in item])
        ]
        for side in split(head.below, _BARS)
    ]
    firsts = [piece[0].name[:1] for side in sides for piece in side]
    is_plain = all(len(piece[0].name) < 3 for side in sides for piece in side)
    return sides if firsts and is_plain and all(map(str.isupper, firsts)) else []


def _at_named(
    p: Parser, named: list[list[list[Token]]], sides: list[list[Token]]
) -> list[list[Argument]]:
    found: list[list[Argument]] = []
    for names, side in zip(named, sides, strict=False):
        variables = [x for name in names if (x := variable(p, name, is_value=False))]
        items = split(side, ",")
        if len(named) != len(sides) or not len(variables) == len(names) == len(items):
            return [[]]
        values = [p.whole(split(item, "=")[-1]) for item in items]
        found.append(list(zip(variables, values, strict=True)))
    return found


def arguments(p: Parser, tokens: Tokens) -> list[Argument]:
    """Those of a list such as `x, Y = 2, z_1, …, z_n`, or none if it holds anything else."""
    items: list[list[Token]] = []
    is_lenient = p.table.unknowns.any_argument
    tokens = phrases.listed(tokens) if p.table.unknowns.is_guess else tokens
    for item in split(tokens, ",∧∩" if p.table.unknowns.is_guess else ",∧") if tokens else ():
        dots = tokens[0]._replace(kind="sign", text="…")
        items += [x for part in split(item, "…") for x in (part, [dots])][:-1]
    found: list[Argument] = []
    is_run = False
    for item in filter(None, items):
        if item[0].sign == "…":
            is_run = True
            continue
        argument = _any_argument(p, item) if is_lenient else _argument(p, item)
        if argument and is_run:
            argument, is_run = _run(found, argument), False
        if argument is None:
            return []
        found.append(argument)
    return [] if is_run else found


def _run(before: list[Argument], last: Argument) -> Argument | None:
    """`x_1, x_2, …, x_n` as `Members`. Its first members are taken off the list `before`."""
    end, firsts = last[1], list[Indexed]()
    if not isinstance(end, Indexed) or len(end.indices) != 1:
        return None
    while before and isinstance(value := before[-1][1], Indexed) and value.name == end.name:
        firsts.insert(0, value)
        before.pop()
    steps = [str(value.indices[0]) for value in firsts]
    if not firsts or (len(firsts) > 1 and steps not in (list("12"), list("123"), list("01"))):
        return None
    return (members := Members(end.name, firsts[0].indices[0], end.indices[0])), members


def _any_argument(p: Parser, tokens: Tokens) -> Argument | None:
    with suppress(Refusal):
        if found := _argument(p, tokens):
            return found
    return phrases.variable(p, tokens)


def _argument(p: Parser, tokens: Tokens) -> Argument | None:
    is_word = len(tokens) == 1 and tokens[0].kind == "prose" and tokens[0].text.isalpha()
    name, *values = split([words.named(tokens[0])] if is_word else tokens, "=")  # p(θ | data)
    head = only_head(name) or only_head(name[:-2] if plain(name[-2:]) == "^2" else ())
    if head is None or len(values) > 1 or any(has(x, v.RELATIONS | set("∪∩∨")) for x in values):
        return None
    if has(head.below, ":<≤") and not values:
        ends = [p.whole(end) if end else ONE for end in split(head.below, ":<≤")]
        ends[-1] = ends[-1] - 1 if head.below[0].sign == "<" else ends[-1]
        is_random = p.is_guessing or family_key(head.base) in p.table.random
        if len(ends) != 2 or not is_random or head.label:
            return None
        return (members := Members(head.base, *ends)), members
    is_squared = only_head(name) is None  # σ² is one variable, which σ stands for
    found = variable(p, name[:-2] if is_squared else name, is_value=not values)
    if found is None or (is_squared and values):
        return None
    return found, p.whole(values[0]) if values else value_of(p, head)


def value_of(p: Parser, head: Head) -> Symbol | Indexed:
    """The symbol or member that a name is, whatever the page has defined it as."""
    found = calls.member(p, replace(head, power=()))
    return Indexed(found[0], tuple(found[1])) if found else Symbol(head.name)


def variable(p: Parser, tokens: Tokens, is_value: bool) -> RandomSymbol | None:
    """The variable of this name. If it `is_value`, `x` may stand for a random `X`."""
    head = only_head(tokens)
    if head is None or head.base in v.WORDS or head.base in "Ω∅":
        return None
    with p.unbinding(head.name):
        own: Variable = value_of(p, head)
    p.consulted.add(head.base)
    said, capital = p.table.random, key_of(own)[0].upper() + key_of(own)[1:]
    name = own.name
    if key_of(own) not in said and is_value and capital in said:
        name = name[0].upper() + name[1:]
    elif key_of(own) not in said and not p.is_guessing:
        return None
    definition = p.table.value_of(name)
    if (definition and definition.stated) or said.get(key_of(own)) == "event":
        return None
    return RandomSymbol(name, own.indices if isinstance(own, Indexed) else ())
