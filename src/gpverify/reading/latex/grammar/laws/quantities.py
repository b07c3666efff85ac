"""What needs no definition once laws are named: `E[λ | y]`, `p(y)`, `F_X(x)`, `M_X(t)`, `H(X)`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from gpverify.claims.causes import Cause
from gpverify.claims.chance import key_of, moment, probability, variables_in
from gpverify.reading.latex.grammar import chance, conditions
from gpverify.reading.latex.grammar.laws import averages, statements
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, Head, heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, around_bar, has, plain, split
from gpverify.reading.latex.symbols.table import Drawn
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Members
from gpverify.syntax.names import SLOT, family_key, name_to_latex
from gpverify.syntax.operators import exp
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import substitute, unfold
from gpverify.syntax.terms import EULER, ONE, TRUE, Condition, Indexed, RandomSymbol, Symbol, Term

Argument = tuple[Term, Term]  # a variable and its value
Formula = TypeVar("Formula", Term, Condition)

DENSITY_LETTERS = frozenset(["p", "f", "π", "ξ", "P", "Pr", "ℙ", "𝐏"])
OPERATORS = DENSITY_LETTERS | {*chance.KINDS, "V", "F", "M", "G", "S", "H", "h"}
_MODEL_LABELS = ("m", "M", "ℳ")  # as in p(y | m)


def read(p: Parser, cursor: Cursor) -> Term | None:
    """The quantity at the cursor, which stays where it is if there is none."""
    token, start = cursor.peek(), cursor.at
    if average := averages.written(cursor):
        found = averages.under_law(p, average) or _under_density(p, average)
        if found is not None:
            return found
    cursor.at = start
    if token.opener == "⟨":
        return _bracketed(p, cursor)
    if token.name not in OPERATORS or token.name in p.bound:
        return None
    if token.name == "S" and cursor.peek(1).name == "D" and cursor.peek(2).opener in ("(", "["):
        cursor.tokens[start : start + 2] = [token._replace(text="SD")]
    head, group = cursor.head(), cursor.take()
    is_defined = any(definition.stated for definition in p.table.functions(head.stem))
    is_call = group.opener in ("(", "[", r"\{") and group.closed and group.items
    found = _call(p, head, group, cursor) if is_call and not is_defined else None
    if found is None:
        cursor.at = start
    return found


def _drawn(p: Parser) -> Drawn:
    assert p.table.drawn
    return p.table.drawn


def _call(p: Parser, head: Head, group: Token, cursor: Cursor) -> Term | None:
    name, owner = head.base, _owner(p, head.below)
    if head.label or plain(head.power) not in ("", "2"):
        return None
    if name in "FMGS" and owner is not None:
        return p.power(_transform(p, head, _letter(owner), group), head.power)
    kind = "Var" if name == "V" and not p.table.is_value(name) else chance.KINDS.get(name)
    is_plain = not head.below or _is_constant(p, head.below)
    found: Term | None = None
    if head.primes:
        return None
    if name in DENSITY_LETTERS and (is_plain or (owner and name in "pf")):
        found = _density(p, head, group, owner)
    elif kind and kind != "P" and (is_plain or isinstance(owner, RandomSymbol)):
        if p.table.is_value(name) and group.opener == "(" and not head.token.upright:
            return None  # E(a + b), where E is an exposure
        found = _moment(p, kind, group, cursor, owner)
    elif name in "Hh" and is_plain and (x := _owner(p, group.items)):
        _given(p, (), group)
        bases = list(dict.fromkeys([*p.table.said.bases, *[2] * (not p.table.said.is_base_stated)]))
        units = [f"entropy to base {base or 'e'}" for base in bases]
        base = bases[p.follow("entropy", units, p.table.said.is_base_stated)]
        found = Information("H", (x,), base=t.as_term(base) if base else EULER)
    return found and p.power(found, head.power)


def _owner(p: Parser, tokens: Tokens) -> Term | None:
    """The variable that a subscript names, as in `f_X`, or the function of them that it is."""
    listed = statements.listed(tokens) if tokens else []
    if len(listed) != 1 or has(tokens, "…"):
        return None
    own = statements.variable(p, listed[0])
    if key_of(own) in _drawn(p).keys:
        return _random(own)
    if not (own.name[0].isupper() and p.table.value_of(own.name)):
        return None
    with random_letters(p):
        defined = p.whole(tokens)
    return None if names(defined).isdisjoint(_drawn(p).keys) else _checked(p, defined, tokens[0])


def _random(variable: Symbol | Indexed) -> RandomSymbol:
    return RandomSymbol(variable.name, variable.indices if isinstance(variable, Indexed) else ())


def _letter(variable: Term) -> Term:
    """The plain symbol or member by which a moment holds a variable."""
    if not isinstance(variable, RandomSymbol):
        return variable
    return Indexed(variable.name, variable.indices) if variable.indices else Symbol(variable.name)


def _is_constant(p: Parser, tokens: Tokens) -> bool:
    """Whether these are parameters of the laws that are not drawn, as in `f(x | θ)` and `E_θ`."""
    listed = statements.listed(tokens)
    constants = _drawn(p).constants
    return bool(listed) and all(h.name in constants and h.name not in p.bound for h in listed)


@contextmanager
def random_letters(p: Parser) -> Iterator[None]:
    """Inside a moment, `x` is the variable even if the page has observed that `x = 3`."""
    letters = {key for key in _drawn(p).keys if SLOT not in key and p.table.value_of(key)}
    with p.binding(dict.fromkeys(letters - p.bound.keys(), Bound(parameter=True))):
        yield


def quantity(p: Parser, tokens: Tokens, at: Token) -> Term:
    """A function of the variables. In `E[x]` the small letter stands for a random `X`."""
    keys = _drawn(p).keys
    with random_letters(p):
        term = p.whole(tokens, at.end)
    if names(term).isdisjoint(keys):
        small = {x: Symbol(x.upper()) for x in term.free - p.bound.keys() if x.upper() in keys}
        term = substitute(term, {x: X for x, X in small.items() if x not in _drawn(p).constants})
    return _checked(p, term, at)


def _checked(p: Parser, node: Formula, at: Token) -> Formula:
    """Refuse a letter that may well be random, but has no law."""
    drawn, held = _drawn(p), names(unfold(node))
    others = held - drawn.keys - drawn.constants - p.bound.keys()
    unclear = {x for x in others if x in drawn.obscure or x.removesuffix(SLOT) in drawn.obscure}
    unclear |= {x for x in others - p.table.declared if not _looks_constant(x)}
    unclear |= others & p.table.random.keys() if drawn.is_of_page else set()
    if unclear or held.isdisjoint(drawn.keys | p.table.random.keys()):
        name = min(unclear or held or {"it"}).replace(SLOT, "_i")
        raise Refusal(f"no law is named for {name}", at.start, Cause.EXPECTATIONS)
    return node


def _looks_constant(name: str) -> bool:
    """`t` and `w_i` do, but not `Y`, an estimate `θ̂`, an error `ε` or a call."""
    stem = name.removesuffix(SLOT).partition("_")[0]
    return len(stem) == 1 and stem.islower() and stem not in "εϵ"


def _under_density(p: Parser, average: averages.Average) -> Term | None:
    """`E_{p(θ | y)}[…]`, which averages over all that is random in it and not given."""
    if len(average.script) != 2 or average.script[0].name != "p":
        return None
    inside, after = _sides(average.script[1])
    own = [_argument(p, item) for item in _items(inside)]
    if not own or has(inside, "=") or has(average.body.items, "|∣"):
        return None
    given, event = conditioning(p, after, average.body)
    over = variables_in(*[Density("p", (x[0],), (x[1],)) for x in own if x])
    values = {str(x[1]): _letter(x[0]) for x in own if x and isinstance(x[1], Symbol)}
    with random_letters(p), p.binding(dict.fromkeys(values, Bound(parameter=True))):
        body = substitute(p.whole(average.body.items, average.body.end), values)
    held = names(unfold(body)) & _drawn(p).keys
    if not (all(own) and held <= over | names(*given)):
        return None
    return moment("E", _checked(p, body, average.body) if held else body, given=given, event=event)


def _bracketed(p: Parser, cursor: Cursor) -> Term | None:
    """`⟨X⟩`. With a subscript it is an average under some other law."""
    group = cursor.peek()
    if cursor.peek(1).sign == "_" or has(group.items, ",|∣"):
        return None
    _given(p, (), cursor.take())
    return moment("E", quantity(p, group.items, group))


def _sides(group: Token) -> tuple[Tokens, Tokens]:
    """What stands before and after the bar or the semicolon."""
    inside, *after = around_bar(group.items, ";")
    comma = group._replace(kind="sign", text=",", items=())
    return inside, [token for part in after for token in (*part, comma)][:-1]


def _moment(
    p: Parser, kind: t.MomentKind, group: Token, cursor: Cursor, over: Term | None
) -> Term | None:
    inside, after = _sides(group)
    parts = split(inside, ",") if kind in ("Cov", "Corr") else [inside]
    if len(parts) != 1 + (kind in ("Cov", "Corr")) or not all(parts):
        return None
    args = [quantity(p, part, group) for part in parts]
    if over and (after or names(*args) & _drawn(p).keys != {key_of(over)}):  # type: ignore[arg-type]
        return None  # E_X[g(X, Y)] leaves Y as it is
    if kind == "E" and not after:
        args = [p.power(args[0], chance.power_inside(p, cursor, group))]
    given, event = conditioning(p, after, group)
    return moment(kind, *args, given=given, event=event)


def conditioning(p: Parser, tokens: Tokens, at: Token) -> tuple[list[Term], Condition]:
    """What follows the bar, as a moment or a law holds it."""
    arguments, events = _given(p, tokens, at)
    given = [value for x, value in arguments if str(x) == str(value) and not _is_defined(value)]
    events[:0] = [_letter(x).eq(value) for x, value in arguments if value not in given]
    return given, conditions.every(events) if events else TRUE


def _is_defined(value: Term) -> bool:
    return isinstance(value, t.Named)


def _given(p: Parser, tokens: Tokens, at: Token) -> tuple[list[Argument], list[Condition]]:
    """The variables with their values and the other events, without what is always given."""
    drawn, arguments, events = _drawn(p), list[Argument](), list[Condition]()
    items = _items(tokens)
    always = [item for item in items if given_key(item) in drawn.given]
    if {given_key(item) for item in always} != drawn.given:
        raise Refusal("this is not conditional on the same data", at.start, Cause.ABSTRACT)
    for item in items:
        is_label = plain(item) in _MODEL_LABELS and plain(item) not in drawn.keys | drawn.obscure
        if item in always or _is_constant(p, item) or (is_label and drawn.is_of_page):
            continue
        if argument := _argument(p, item):
            arguments.append(argument)
        elif has(item, v.COMPARISONS):
            events.append(_event(p, item, at))
        else:
            raise Refusal(f"no law is named for {plain(item)[:40]}", at.start, Cause.ABSTRACT)
    return arguments, events


def given_keys(tokens: Tokens) -> frozenset[str]:
    return frozenset(map(given_key, _items(tokens)))


def given_key(item: Tokens) -> str:
    """The same text for `y`, `𝐲`, `y_{1:n}`, `y_1, …, y_n` and `Y = y`."""
    head, _ = next(heads(item), (None, None))
    is_whole = head and (has(item, "…") or has(head.below, ":") or not head.below)
    values = split(item, "=")[1:]
    is_general = all(only_head(value) for value in values) or has(item, "…")
    is_name = only_head(split(item, "=,…")[0])
    return head.letters.lower() if head and is_whole and is_general and is_name else plain(item)


def _items(tokens: Tokens) -> list[list[Token]]:
    """The items of a list, of which `y_1, y_2, …, y_n` is one."""
    found: list[list[Token]] = []
    is_running = False
    for item in filter(None, split(tokens, ",")):
        comma = item[0]._replace(kind="sign", text=",", items=())
        if found and (is_running or item[0].sign == "…"):
            found[-1] += [comma, *item]
            while len(found) > 1 and _is_member(found[-2], found[-1]):
                found[-2:] = [[*found[-2], comma, *found[-1]]]
        else:
            found.append(item)
        is_running = item[-1].sign == "…"
    return found


def _is_member(item: Tokens, run: Tokens) -> bool:
    return item[0].name == run[0].name and not has(item, "…") and has(item, "_")


def _event(p: Parser, tokens: Tokens, at: Token) -> Condition:
    with random_letters(p):
        found = chance.event(p, tokens, is_expected=False)
    if found is None:
        raise Refusal(f"the event {plain(tokens)[:40]} cannot be read", at.start, Cause.ABSTRACT)
    return _checked(p, found, at)


def _argument(p: Parser, item: Tokens) -> Argument | None:
    """`θ`, `Y = 2`, the value `x` of an `X`, or a whole sample."""
    if sample := _sample(p, item):
        return sample, sample
    name, *values = split(item, "=")
    listed = statements.listed(name)
    if len(listed) != 1 or len(values) > 1 or has(item, v.RELATIONS - {"="} | {"…", "∪", "∩"}):
        return None
    drawn, (head,) = _drawn(p), listed
    with p.unbinding(head.name):
        own = statements.variable(p, head)
    value = p.whole(values[0]) if values else own if head.power else p.whole(name)
    others = [] if values else [own.name[0].upper() + own.name[1:], drawn.aliases.get(own.name, "")]
    for letter in [own.name, *others]:
        if key_of(variable := replace(own, name=letter)) in drawn.keys:
            return _random(variable), value
        if family_key(letter) in drawn.keys and own.name in drawn.singles:
            return RandomSymbol(letter, (ONE,)), value
    return None


def _sample(p: Parser, item: Tokens) -> Members | None:
    drawn = _drawn(p)
    members = [split(part, "=") for part in split(item, ",…") if part]
    listed = [head for part in members if (head := only_head(part[0]))]
    if not listed or len(listed) < len(members) or len({h.letters for h in listed}) > 1:
        return None
    first, last = listed[0], listed[-1]
    if any(len(part) > 1 and plain(part[1]).lower() != plain(part[0]).lower() for part in members):
        return None  # only X_1 = x_1, …, X_n = x_n
    letter = first.letters if first.base != first.letters and len(first.base) == 1 else first.base
    letter = letter.replace("\u20d7", "")
    if first.label or first.primes or {letter, letter.upper()} & (drawn.keys | drawn.singles):
        return None
    name = next((x for x in (letter, letter.upper()) if family_key(x) in drawn.keys), None)
    ends: list[Tokens] = []
    if has(item, "…") and len(listed) > 1:
        steps = "".join(plain(head.below) for head in listed[:-1])
        ends = [first.below, last.below] if len(listed) == 2 or steps in ("12", "123") else []
    elif has(first.below, ":"):
        ends = [*split(first.below, ":")]
    elif not first.below and not has(item, "…") and name and name in drawn.sizes:
        ends = [*drawn.sizes[name]]
    return Members(name, *map(p.whole, ends)) if name and len(ends) == 2 and all(ends) else None


def _density(p: Parser, head: Head, group: Token, owner: Term | None) -> Term | None:
    """A density or mass, or the probability of an event."""
    inside, after = _sides(group)
    is_event = has(inside, v.COMPARISONS) or has(inside, "∈")
    if head.base == "f" and not (owner or after or _drawn(p).has_density_f):
        return None
    arguments = [(owner, p.whole(inside))] if owner else [_argument(p, x) for x in _items(inside)]
    own = [argument for argument in arguments if argument]
    is_listed = bool(own) and len(own) == len(arguments)
    if is_event and not (is_listed and isinstance(own[0][0], Members)):
        if head.base not in ("p", *[name for name, kind in chance.KINDS.items() if kind == "P"]):
            return None
        of = conditions.every(_letter(x).eq(value) for x, value in own) if is_listed else None
        return probability(
            _event(p, inside, group) if of is None else of, *conditioning(p, after, group)
        )
    if not is_listed:
        return None
    given, events = _given(p, after, group)
    if events:
        raise Refusal("a density given an event is not worked out", group.start, Cause.ABSTRACT)
    return Density("p", *_columns(own), *_columns(given))


def _columns(arguments: list[Argument]) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    return tuple(x for x, _ in arguments), tuple(value for _, value in arguments)


def _transform(p: Parser, head: Head, variable: Term, group: Token) -> Term:
    """The distribution, survival, moment-generating or probability-generating function."""
    inside, after = _sides(group)
    given, event = conditioning(p, after, group)
    at, point = p.whole(inside), Symbol("ζ·") if head.primes else None
    x = point or at
    body: Term
    if head.base in "FS":
        body = probability(variable <= x if head.base == "F" else variable > x, given, event)
    else:
        power = exp(x * variable) if head.base == "M" else x**variable
        body = moment("E", power, given=given, event=event)
    for order in range(head.primes, 0, -1) if point else ():
        body = t.Derivative(Symbol("ζ·"), body, at if order == 1 else x)
    label = f"{head.base}_{{{name_to_latex(str(variable))}}}{chr(39) * head.primes}(#1)"
    return body if after else t.Named(label, (at,), body)
