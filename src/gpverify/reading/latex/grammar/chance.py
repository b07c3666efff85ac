"""Moments, probabilities of events, and the statements that say what is random."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gpverify.claims.causes import Cause
from gpverify.claims.chance import (
    Variable,
    key_of,
    moment,
    mutually_independent,
    occurs,
    probability,
)
from gpverify.reading.latex.grammar import conditions
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.grammar.unknown import moments
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, Head, arguments, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, around_bar, has, plain, split
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS, SEQUENCE_LETTERS
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    And,
    Condition,
    Independent,
    Indexed,
    Indicator,
    IsRandom,
    MomentKind,
    Or,
    Randomness,
    Sum,
    Symbol,
    Term,
)

KINDS: dict[str, MomentKind] = {
    **dict.fromkeys(["E", "𝔼", "𝐄"], "E"),
    **dict.fromkeys(["Var", "var", "𝕍"], "Var"),
    **dict.fromkeys(["Cov", "cov"], "Cov"),
    **dict.fromkeys(["Corr", "corr", "Cor", "cor"], "Corr"),
    **dict.fromkeys(["SD", "sd"], "SD"),
    **dict.fromkeys(["P", "Pr", "ℙ", "𝐏"], "P"),
}
_WORDS: dict[str, Randomness] = {
    **dict.fromkeys(["random", "randomvariable", "randomvariables"], "random"),
    **dict.fromkeys(["event", "events"], "event"),
    "iid": "iid",
    "independent": "independent",
    "uncorrelated": "uncorrelated",
}
_USUALLY_RANDOM = frozenset("UVWXYZ")
_BAR = "\u0304"
_JOINING = {"and": "∩", "or": "∪", "AND": "∩", "OR": "∪", "∧": "∩", "∨": "∪"}
_JOINING[r"\&"] = "∩"
_DENIED = re.compile(r"(?:not?|non)[ -](.+)")
_COMPOUND = re.compile(r"\b(?:and|or|given|but|nor|all|any|every|both|least|most)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Listed(Head):
    """The `X_i` that `X_1, …, X_n` stands for. An end at which the dots go on is empty."""

    first: Tokens = ()
    last: Tokens = ()


def read(p: Parser, cursor: Cursor) -> Term | None:
    """The moment or probability that starts at the cursor, with its power, if one does."""
    token, start = cursor.peek(), cursor.at
    if token.name in moments.LETTERS or token.opener == "⟨":
        other = (moments.call if token.name else moments.bracket)(p, cursor)
        cursor.at = cursor.at if other else start
        return other
    if token.text in moments.INDICATORS and cursor.peek(1).sign == "_":
        other = moments.indicator(p, cursor)
        cursor.at = cursor.at if other else start
        return other
    kind = "P" if token.name == "p" and p.table.unknowns.has_events else kind_of(token)
    if kind is None or token.name in p.bound or p.table.value_of(token.name):
        return None
    if any(definition.stated for definition in p.table.functions(token.name)):
        return None
    head = cursor.head()
    group = cursor.peek()
    has_script = plain(head.below) != p.table.unknowns.subscript
    is_plain = not (has_script or head.label or head.primes) and plain(head.power) in ("", "2")
    found: Term | None = None
    if is_plain and group.opener in ("(", "[", r"\{") and group.closed:
        found = _call(p, kind, cursor.take())
    if found is None:
        cursor.at = start
        return None
    is_single = kind == "E" and not (head.power or arguments(group)[1])
    if is_single and (power := power_inside(p, cursor, group)):
        found = moment("E", p.power(p.whole(group.items), power))
    _check_letters(p, found, token)
    return p.power(found, head.power)


def kind_of(name: Token) -> MomentKind | None:
    return "Var" if name.name == "V" and name.upright else KINDS.get(name.name)


def power_inside(p: Parser, cursor: Cursor, group: Token) -> Tokens:
    """Consume the power after an expectation's brackets, if this reading takes it as inside them.

    E(X - μ)² is the mean of the square, and E(X)² is more often the square of the mean.
    """
    if group.opener != "(" or cursor.peek().sign != "^":
        return ()
    is_inside = has(group.items, "+-")
    notes = ["", f"the power is {'outside' if is_inside else 'inside'} the expectation"]
    if is_inside == bool(p.choose(p.place(group), notes)):
        return ()
    cursor.take()
    return cursor.argument()


def _call(p: Parser, kind: MomentKind, group: Token) -> Term | None:
    inside, *after = around_bar(group.items)
    if len(after) > 1 or not all([inside, *after]) or has(group.items, ";:"):
        return None
    if has(group.items, "…") and (kind == "P" or has(group.items, ",")):
        return None
    given: list[Term] = []
    events: list[Condition] = []
    for part in split(after[0], ",") if after else ():
        if (known := event(p, part, is_expected=kind == "P")) is not None:
            events.append(known)
        elif kind != "P" or p.table.random.get(plain(part)):
            given.append(p.whole(part, group.end))
        else:
            return None
    known = conditions.every(events) if events else TRUE
    if kind == "P":
        of = event(p, inside, is_expected=True)
        if of in (TRUE, FALSE):
            return ONE if of == TRUE else ZERO
        return None if of is None else probability(of, given, known)
    parts = split(inside, ",")
    if len(parts) != (2 if kind in ("Cov", "Corr") else 1):
        return None
    return moment(kind, *[p.whole(part, group.end) for part in parts], given=given, event=known)


def event(p: Parser, tokens: Tokens, is_expected: bool) -> Condition | None:
    """The event that the tokens are. Where one `is_expected`, a page's capital letter is one."""
    tokens = [
        token._replace(kind="sign", text=_JOINING[token.text])
        if token.kind in ("prose", "sign") and token.text in _JOINING
        else token
        for token in tokens
    ]
    if [token.sign for token in tokens[:2]] in (["∪", "_"], ["∩", "_"]):
        return _of_family(p, tokens, is_expected)
    if not tokens or (has(tokens, "∪∖") and sum(has(tokens, s) for s in ("∪", "∖", "∩,")) > 1):
        return None  # texts differ on which binds first
    for signs, join in (("∪", Or), ("∩,", And), ("∖", And)):
        if has(tokens, signs):
            parts = [event(p, part, is_expected) for part in split(tokens, signs)]
            found = [part for part in parts if part is not None]
            if len(found) < len(parts):
                return None
            return join((found[0], *[~x if signs == "∖" else x for x in found[1:]]))
    if has(tokens, v.COMPARISONS) or (has(tokens, "∈∉") and tokens[-1].items):
        return conditions.condition(p, tokens)
    if is_expected and plain(tokens) in ("Ω", "∅"):
        return TRUE if plain(tokens) == "Ω" else FALSE
    if is_expected and p.table.guesses_random and (worded := _in_words(tokens)) is not None:
        return worded
    if is_expected and len(together := _side_by_side(p, tokens)) > 1:
        events = [event(p, part, is_expected) for part in together]
        return (
            None
            if any(x is None for x in events)
            else And(tuple(x for x in events if x is not None))
        )
    if len(tokens) > 2 and tokens[-2].sign == "^":
        is_complement = plain(tokens[-1:]).strip("{}") in ("c", "C", r"\complement")
        inner = event(p, tokens[:-2], is_expected) if is_complement else None
        return None if inner is None else ~inner
    if tokens[0].sign == "¬" or (tokens[0].kind == "prose" and tokens[0].text.lower() == "not"):
        return None if (inner := event(p, tokens[1:], is_expected)) is None else ~inner
    if len(tokens) == 1 and tokens[0].opener in ("(", "[", r"\{", "{"):
        return event(p, tokens[0].items, is_expected)
    return _named_event(p, tokens, is_expected)


def _side_by_side(p: Parser, tokens: Tokens) -> list[list[Token]]:
    """The events of `AB^c`, which is their intersection, if the page has each of them alone too."""
    parts: list[list[Token]] = []
    for before, token in zip((None, *tokens), tokens, strict=False):
        is_script = token.sign in ("^", "_") or (before and before.sign in ("^", "_"))
        if parts and is_script:
            parts[-1].append(token)
        elif token.name.isupper() and not token.upright:
            parts += [[token._replace(text=x)] for x in re.findall(f".{_BAR}?", token.name)]
        else:
            return []
    # `HT` and `AA` are outcomes one after another.
    letters = {part[0].name[0] for part in parts}
    is_distinct = len({plain(part) for part in parts}) == len(parts)
    return parts if is_distinct and letters <= p.table.usage.events & set("ABCDEF") else []


def _of_family(p: Parser, tokens: Tokens, is_expected: bool) -> Condition | None:
    """`⋃_{i=1}^n A_i`, which is that the number of the A_i that occur is positive."""
    cursor = Cursor(tokens[1:])
    below, above, _ = cursor.scripts()
    (index, *start), rest = split(below, "="), cursor.tokens[cursor.at :]
    if (head := only_head(index)) is None or len(start) != 1 or not above or has(rest, "∪∩∖,"):
        return None
    ends = p.whole(start[0]), p.whole(above)
    with p.binding({head.name: Bound(True, ends)}):
        each = event(p, rest, is_expected)
    if each is None:
        return None
    is_union = tokens[0].sign == "∪"
    some = Sum(Symbol(head.name), Indicator(each if is_union else ~each), TRUE, *ends) > ZERO
    return some if is_union else ~some


def _in_words(tokens: Tokens) -> Condition | None:
    """An event such as `+` or "rain", whose complement is "no rain"."""
    if len(tokens) != 1:
        return None
    (token,), is_word = tokens, tokens[0].upright and len(tokens[0].name) > 2
    if token.sign in ("+", "-"):
        return occurs(Symbol(f"“{token.sign}”"))
    if not (token.kind == "prose" or is_word) or _COMPOUND.search(token.text):
        return None
    denied = _DENIED.fullmatch(token.text.strip())
    named = occurs(Symbol(f"“{denied[1] if denied else token.text.strip()}”"))
    return ~named if denied else named


def _named_event(p: Parser, tokens: Tokens, is_expected: bool) -> Condition | None:
    if (head := only_head(tokens)) is None or head.primes or head.label:
        return None
    letter = head.base.removesuffix(_BAR)
    is_capital = len(letter) == 1 and "A" <= letter <= "Z"
    term = p.aside([tokens[0]._replace(text=letter), *tokens[1:]])
    if not isinstance(term, Symbol | Indexed):
        return None
    said = p.table.random.get(key_of(term))
    is_guess = is_expected and p.table.guesses_random and is_capital and not said
    if not (said == "event" or (is_guess and letter not in _USUALLY_RANDOM)):
        return None
    p.consulted.add(letter)
    return occurs(term) if letter == head.base else ~occurs(term)


def _check_letters(p: Parser, found: Term, at: Token) -> None:
    """Refuse a moment if the directives leave it open which of its letters are random."""
    if p.table.guesses_random:
        return
    indices = [
        i for part in unfold(found).walk() if isinstance(part, Indexed) for i in part.indices
    ]
    held = names(unfold(found)) - p.bound.keys() - names(*indices)
    constants = held - p.table.random.keys()
    unclear = {n for n in constants if n not in p.table.declared}
    unclear |= {name for name in constants if name[0] in _USUALLY_RANDOM}
    if constants == held:  # E[c] is c, but nobody asks for the variance of a constant
        unclear |= {n for n in held if n[0].isupper() or KINDS.get(at.name) != "E"}
    if unclear:
        name = min(unclear).replace(SLOT, "_i")
        raise Refusal(f"it is not said whether {name} is random", at.start, Cause.EXPECTATIONS)


def declaration(tokens: Tokens) -> tuple[Randomness, list[Head]] | None:
    """What `X, Y \\text{ random}` says of which names. `X_1, …, X_n` stands for `X_i`."""
    if len(tokens) < 2 or not (tokens[-1].kind == "prose" or tokens[-1].upright):
        return None
    words = tokens[-1].text.lower().removeprefix("are ").removeprefix("is ")
    kind = _WORDS.get("".join(filter(str.isalpha, words)))
    listed = listed_names(tokens[:-1])
    return (kind, listed) if kind and listed else None


def smooth_names(tokens: Tokens) -> list[str]:
    """The functions that `f, g \\text{ smooth}` declares."""
    words = tokens[-1].text.lower().split() if tokens else []
    is_said = words[-1:] == ["smooth"] and words[:-1] in ([], ["is"], ["are"])
    return [head.name for head in listed_names(tokens[:-1])] if is_said else []


def listed_names(tokens: Tokens) -> list[Head]:
    """The names of a list, or none if it holds anything else."""
    items = [item for item in split(tokens, ",…") if item]
    found = [head for item in items if (head := only_head(item))]
    if len(found) < len(items) or not found:
        return []
    if not has(tokens, "…"):
        return found
    if len({head.base for head in found}) > 1 or not all(head.below for head in found):
        return []
    numbers = [int(n) for head in found[:2] if (n := plain(head.below)).isdecimal()]
    if len(found) > 2 and numbers[1:] and numbers[1] != numbers[0] + 1:
        return []  # as in X_1, X_3, …, X_n
    signs = [token.sign for token in tokens if token.sign != ","]
    first = () if signs[0] == "…" else found[0].below
    last = () if signs[-1] == "…" else found[-1].below
    return [Listed(found[0].token, (found[0].token._replace(text="i"),), first=first, last=last)]


def index_of(head: Head) -> str:
    """The `t` of a declared `X_t`, which makes it a family."""
    index = head.below[0].name if len(head.below) == 1 and not (head.label or head.primes) else ""
    return index if index in INDEX_LETTERS or (index and index in SEQUENCE_LETTERS) else ""


def variable(p: Parser, head: Head) -> Symbol | Indexed:
    """The symbol or member that a declared name is."""
    if index := index_of(head):
        p.consulted.add(head.base)
        return Indexed(head.base, (Symbol(index),))
    scripts = [head.token._replace(kind="sign", text="_"), _braced(head)] if head.below else []
    with p.binding({"i": Bound(parameter=True)}):
        found = p.whole([head.token, *scripts])
    if not isinstance(found, Symbol | Indexed) or head.label or head.primes:
        message = f"{head.name} is defined, or is no plain name, so it cannot be declared random"
        raise Refusal(message, head.token.start)
    return found


def _braced(head: Head) -> Token:
    return head.token._replace(kind="group", text="{", items=tuple(head.below), close="}")


def stated(kind: Randomness, variables: Sequence[Term], at: int) -> list[Condition]:
    """The hypotheses that call these variables random, events, independent and so on."""
    whole = [x for x in variables if isinstance(x, Indexed) and x.free]
    if kind in ("random", "event") or (len(variables) == 1 and whole):
        return [IsRandom(x, kind) for x in variables]
    if whole or kind == "iid" or len(variables) < 2:
        raise Refusal(f"`{kind}` is said of one family, as in X_i \\text{{ {kind}}}", at)
    found: list[Condition] = [IsRandom(x) for x in variables]
    if kind == "independent":
        return found + mutually_independent(variables)
    pairs = [(x, y) for n, x in enumerate(variables, 1) for y in variables[n:]]
    return found + [moment("Cov", x, y).eq(0) for x, y in pairs]


def hypothesis(p: Parser, tokens: Tokens) -> Condition | None:
    """A declaration, or a statement of independence such as `X ⊥ Y, Z | W`."""
    if declared := declaration(tokens):
        kind, listed = declared
        return And(tuple(stated(kind, [variable(p, head) for head in listed], tokens[0].start)))
    if not has(tokens, "⊥"):
        return None
    sides = [[variable(p, head) for head in side] for side in independent_names(tokens)]
    left, right, given = map(tuple, sides)
    families = [{x.name for x in side if isinstance(x, Indexed) and x.free} for side in sides]
    if families[0] & families[1]:
        raise Refusal(r"of one family, write X_i \text{ independent}", tokens[0].start)
    every = [x for x in left + right + given if isinstance(x, Variable)]
    implied = [IsRandom(x) for x in every if p.table.random.get(key_of(x)) != "event"]
    return And((*implied, Independent(left, right, given)))


def independent_names(tokens: Tokens) -> list[list[Head]]:
    """The two sides of `⊥`, and what is given."""
    whole, *given = split(tokens, "|∣")
    sides = [*filter(None, split(whole, "⊥")), *given]
    bare = [side[0].items if len(side) == 1 and side[0].items else side for side in sides]
    found = [[] if has(side, "…") else listed_names(side) for side in bare]
    if len(sides) - len(given) != 2 or len(given) > 1 or not all(found):
        raise Refusal(r"independence has the form X \perp Y, Z \mid W", tokens[0].start)
    return found if given else [*found, []]
