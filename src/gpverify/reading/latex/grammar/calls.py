"""What a name stands for: a bound or free symbol, a member of a family, a definition or a call."""

import re
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar import functions
from gpverify.reading.latex.grammar.definitions import (
    DENSITIES,
    accepts,
    apply,
    expand,
    label_of,
    with_special_members,
)
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.grammar.provisos import either
from gpverify.reading.latex.grammar.unknown import any_call, products
from gpverify.reading.latex.grammar.unknown.any_call import call_text
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, Head, arguments, heads, only_head, pieces
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, descend, has, plain
from gpverify.reading.latex.symbols.table import (
    INVERSE,
    SQUARED,
    Definition,
    inner_product,
    read_head,
)
from gpverify.reading.latex.symbols.usage import (
    INDEX_LETTERS,
    SEQUENCE_LETTERS,
    is_atom,
    sequences_in,
)
from gpverify.syntax.names import ACCENTS, family_key, font_of, name_to_latex
from gpverify.syntax.operators import sqrt
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import EULER, PI, Indexed, Indicator, Named, Symbol, Term

_IDENTITY = re.compile("I_[dmnpqv][0-9]?")
_COUNT, _TRIALS = re.compile("[0-9kmnrsxy]"), re.compile("[nN](_.)?")


def named(p: Parser, cursor: Cursor) -> Term:
    word = cursor.peek()
    is_acronym = len(word.text) > 1 and word.text.isupper() and word.text.isascii()
    if (is_acronym or word.text in v.ABBREVIATIONS) and not word.upright:
        p.consulted.update(word.text)
        seen = p.table.usage.values if len(word.text) == 2 else ()
        is_doubled = word.text == 2 * word.text[0]  # a square is not written so
        if not is_doubled and all(_is_value(p, x) or x in seen for x in word.text):  # a product
            cursor.tokens[cursor.at : cursor.at + 1] = [word._replace(text=x) for x in word.text]
    head = _at_other_time(p, read_head(cursor, merge_prefix=not _is_value(p, "Δ")))
    p.consulted.add(head.base)
    if product := inner_product(head, cursor):
        definition = p.table.value_of(product)
        body = definition and expand(p, definition, [], head.token)
        return Named(name_to_latex(product), (), body) if body else Symbol(product)
    if cursor.peek().opener in ("(", "[") and (called := read_call(p, cursor, head)):
        return called
    if head.name == "E" and p.table.is_mean(word, cursor.peek()):
        head = replace(head, token=word._replace(upright=True))
    functions.refuse_operator(p, head, None)
    if not _is_value(p, head.name):
        products.refuse_composition(p, head, cursor)
    if head.token.operator and cursor.peek().kind != "sign" and not _is_value(p, head.name):
        directive = f"define {name_to_latex(head.name)}(x) = ..."
        raise Refusal(
            f"{head.name} has no definition", head.token.start, Cause.MISSING, (directive,)
        )
    return value(p, head)


def _at_other_time(p: Parser, head: Head) -> Head:
    """Beside `θ^{(t)}`, the superscript of `θ^{(t+1)}` is a time and not a power."""
    inside = head.power[0].items if [t.opener for t in head.power] == ["("] else ()
    if len(inside) < 3 or not (inside[0].name and inside[1].sign in ("+", "-")):
        return head
    now = replace(head, label=[head.power[0]._replace(items=inside[:1])], power=())
    is_timed = now.name in p.table.usage.values
    return replace(head, label=head.power, power=()) if is_timed else head


def _is_value(p: Parser, name: str) -> bool:
    return name in p.bound or p.table.is_value(name)


def member(p: Parser, head: Head) -> tuple[str, list[Term]] | None:
    """The family and indices of a name, if it has any."""
    if not (head.below or head.label) or head.name in p.bound:
        return None
    p.consulted.update(token.name for token in descend(head.below))
    indices = {name for name, bound in p.bound.items() if bound.counts}
    indices |= {name for name in INDEX_LETTERS if name in "ij" or not _is_value(p, name)}
    if p.table.usage.has_multiple(head):
        return head.base, [p.whole(head.below)]
    found = p.table.usage.member(head, indices)
    if found is None:
        return None
    with p.binding({"i": p.bound.get("i", Bound(parameter=True))}):  # never the imaginary unit
        return found[0], [p.whole(index) for index in found[1]]


def value(p: Parser, head: Head) -> Term:
    """What a name that is not called stands for, raised to its power."""
    name, token = head.name, head.token
    if name in p.bound:
        return p.power(_bound_or_constant(p, head), head.power)
    if plain(head.label)[:1] == "(" and not _is_value(p, name):  # x^{(n-1)} may be a power
        bare = replace(head, label=(), power=head.label)
        notes = ["", f"{name} is a name, not a power"]
        if not head.power and _is_value(p, bare.name) and not p.choose(name, notes):
            return value(p, bare)
    if defined := _defined(p, head, name, Symbol(name), []):
        if plain(head.below).isdigit() and plain(head.below) != "0" and member(p, head):
            message = f"{name} is defined apart from the rest of its family"
            p.suspect(Refusal(message, token.start, Cause.AMBIGUOUS))
        return defined
    if head.base == "C" and head.below and head.power and not _is_value(p, name):  # C_n^k
        message = r"this may be a binomial coefficient: write \binom"
        p.suspect(Refusal(message, token.start, Cause.AMBIGUOUS))
    if later := _later_term(p, head):
        return later
    if found := member(p, head):
        return _member_value(p, head, *found)
    _check_scalar(p, head)
    _check_constant(p, head)
    return p.power(_bound_or_constant(p, head), head.power)


def _member_value(p: Parser, head: Head, family: str, indices: list[Term]) -> Term:
    """What a member of a family stands for, raised to its power. `δ_{ij}` may be Kronecker's."""
    shown = Indexed(family, tuple(indices))
    if defined := _defined(p, head, family_key(family), shown, indices):
        return defined
    kronecker = family == "δ" and len(indices) == 2 and family_key("δ") not in p.table.declared
    if kronecker and p.choose("δ", ["", "δ is Kronecker's delta"]):
        return p.power(Indicator(indices[0].eq(indices[1])), head.power)
    if head.name in p.table.matrices or head.name in p.table.usage.transposed:
        raise _matrix(head.name, head.token)
    return p.power(shown, head.power)


def _check_scalar(p: Parser, head: Head) -> None:
    """Refuse a name that looks like an array or a set, as `𝐱`, `I_n` and `ℝ` do."""
    name, font = head.name, font_of(head.base[0])
    bold = font == "mathbf" or ACCENTS["vec"] in head.base
    is_identity = _IDENTITY.fullmatch(name) and not p.table.usage.has_sequence_i
    transposed = name in p.table.usage.transposed or is_identity
    if name in p.table.matrices or ((bold or transposed) and name not in p.table.declared):
        raise _matrix(name, head.token)
    if font == "mathbb" and name not in p.table.declared:
        raise Refusal(f"{name} is a set", head.token.start, Cause.SETS)


def _check_constant(p: Parser, head: Head) -> None:
    """`x_t` varies within `∫ … dt`, whereas the `x` of `σ_x` is only a label."""
    for token in descend(head.below):
        if token.name in p.bound and token.name not in "xyz" and head.name not in p.table.declared:
            message = f"it is not said how {head.name} depends on {token.name}"
            refusal = Refusal(message, token.start, Cause.MISSING)
            if token.name in "tsn" or "|" in head.name:
                raise refusal
            p.suspect(refusal)


def _matrix(name: str, token: Token) -> Refusal:
    return Refusal(f"{name} is a vector or matrix", token.start, Cause.MATRICES)


def _bound_or_constant(p: Parser, head: Head) -> Term:
    name, taken = head.name, _is_value(p, head.name)
    if name == "e" and taken and head.power and not head.token.upright:
        # With `e` declared, `e^{-eλ}` still begins with Euler's number.
        exponential = head.power[0].sign == "-" or any(t.name == "e" for t in descend(head.power))
        if exponential and not p.choose(p.place(head.token), ["", "e is the declared symbol"]):
            return EULER
    if name == "e" and (head.token.upright or not taken):
        return EULER
    if name == "π" and not taken:
        return PI
    if name == "d" and head.token.upright:
        raise Refusal("a differential stands outside an integral", head.token.start)
    if (name == "i" or (name == "j" and p.table.usage.has_phase)) and not taken:
        p.suspect(Refusal(f"{name} may be the imaginary unit", head.token.start, Cause.AMBIGUOUS))
    return Symbol(name)


def _defined(p: Parser, head: Head, key: str, shown: Term, indices: list[Term]) -> Term | None:
    """A defined symbol or family member, with its power. A defined square gives its root too."""
    plain_one, square = (p.table.value_of(k, len(indices)) for k in (key, key + SQUARED))
    if plain_one is None and square is None:
        return None
    label = label_of(shown)
    if square and (plain(head.power) == "2" or not plain_one):
        body = expand(p, square, indices, head.token)
        if plain(head.power) == "2":
            return Named(label + "^{2}", tuple(indices), body)
        return p.power(Named(label, tuple(indices), _root(p, head, key, shown, body)), head.power)
    assert plain_one
    body = expand(p, plain_one, indices, head.token)
    if len(indices) == 1:
        body = with_special_members(p, plain_one, indices[0], body, head.token)
    return p.power(Named(label, tuple(indices), body), head.power)


def _root(p: Parser, head: Head, key: str, shown: Term, square: Term) -> Term:
    """The value of a name whose square alone is defined. A declared one may have either sign."""
    if key in p.table.nonnegative:
        return sqrt(square)
    if key in p.table.declared:
        return either(shown >= 0, sqrt(square), -sqrt(square))
    p.notes.append(f"{head.name} is the root that is not negative")
    if head.base[0] not in "σsSτ":
        message = f"only the square of {head.name} is defined, not its sign"
        p.suspect(Refusal(message, head.token.start, Cause.AMBIGUOUS))
    return sqrt(square)


def _later_term(p: Parser, head: Head) -> Term | None:
    """`a_{n+1}` or `a_k`, where `a_n` is defined by a formula in `n` or in terms such as `b_n`."""
    if len(pieces(head.below)) != 1 or head.label or head.primes or head.name in p.table.declared:
        return None
    names = {token.name for token in descend(head.below)} - {""}
    counted = any(name in p.bound and p.bound[name].counts for name in names)
    for index in SEQUENCE_LETTERS:
        definition = p.table.value_of(f"{head.base}_{index}")
        if definition is None:
            continue
        led = sequences_in(definition.body.tokens, index)
        follows = bool(led) and head.base not in led
        if not (follows or any(h.name == index for h, _ in heads(definition.body.tokens))):
            continue
        is_member = follows and plain(head.below) != "0" and member(p, head)
        numbered = definition.stated and not names and plain(head.below) != "0"
        if counted or numbered or is_member or (index in names and has(head.below, v.ARITHMETIC)):
            at = p.whole(head.below)
            with p.binding({index: Bound(counts=True, parameter=True)}):
                body = substitute(expand(p, definition, [], head.token), {index: at})
            body = with_special_members(p, definition, at, body, head.token)
            return p.power(Named(label_of(Indexed(head.base, (at,))), (at,), body), head.power)
    return None


def read_call(p: Parser, cursor: Cursor, head: Head) -> Term | None:
    """The call that a name and the brackets after it are. None if they are a product."""
    group = cursor.peek()
    parts, separators = arguments(group)
    head = _with_primes(p, head)
    is_event = head.base in DENSITIES and _is_described(group)
    listed = bool(separators) or has(group.items, v.RELATIONS) or is_event
    number = _is_value(p, head.name) and not head.token.upright
    if not listed and products.recurs_as_number(head, group):
        return None
    if matched := _matching(p, head, parts, separators):
        first_product = number and not is_atom(group.items)
        notes = ["", f"{head.name}(…) is a {'call' if first_product else 'product'}"]
        if number and not listed and bool(p.choose(p.place(head.token), notes)) != first_product:
            return None
        cursor.take()
        return apply(p, head, *matched, parts, group)
    if call_text(head, group) not in p.table.declared:
        if (not number or listed) and (special := functions.special(p, _law(head, group), group)):
            cursor.take()
            return special
        if not listed and (number or products.is_product(p, head, cursor, member(p, head))):
            return None
        if not (p.table.unknowns.any_call and head.base in ("E", *v.MOMENTS)):
            functions.refuse_operator(p, head, group)
        if p.table.unknowns.any_call:
            return any_call.as_function(p, head, cursor.take())
    cursor.take()
    return any_call.as_quantity(p, head, group)


def _law(head: Head, group: Token) -> Head:
    """The name of the law in `ℬ(θ; a, b)` or `ℬ(k; n, p)`, which its letters tell apart."""
    parts, _ = arguments(group)
    if head.name != "ℬ" or len(parts) != 3:
        return head
    point, first = plain(parts[0]), plain(parts[1])
    is_binomial = _COUNT.match(point) and _TRIALS.match(first)
    if not is_binomial and (_COUNT.match(point) or _TRIALS.fullmatch(first)):
        return head
    name = "Binomial" if is_binomial else "Beta"
    return replace(head, token=head.token._replace(text=name, upright=True))


def _is_described(group: Token) -> bool:
    """Whether brackets hold an event, as in `P(two heads)`, `P(♦)` and `P((X = 1) ∪ B)`."""
    inside = descend(group.items)
    return has(group.items, "∪∩") or any(t.kind == "prose" or t.sign in v.SUITS for t in inside)


def _with_primes(p: Parser, head: Head) -> Head:
    """`f‴` for `f^{(3)}`, where f is defined."""
    order = plain(head.label).strip("()")
    if len(order) != 1 or not order.isdigit() or p.table.functions(head.name):
        return head
    primed = replace(head, label=(), primes=int(order))
    return primed if p.table.functions(primed.stem) else head


def _is_functional(definition: Definition) -> bool:
    """Whether a definition is about one random variable and no other, as `E(X²) = 2` is."""
    capitals = {letter for text in definition.left.texts for letter in text if "A" <= letter <= "Z"}
    return bool(capitals - {token.name for token in descend(definition.body.tokens)})


def _candidates(p: Parser, head: Head) -> tuple[list[Definition], list[Term]]:
    """The defined functions with this name, and its indices if it is one of a family, as `f_i`."""
    indices: list[Term] = []
    candidates = p.table.functions(head.name) or p.table.functions(head.stem)
    if plain(head.power) == "2":
        candidates = p.table.functions(head.name + SQUARED) or candidates
    if plain(head.power) == "-1":
        candidates = p.table.functions(head.name + INVERSE)
    elif not candidates and head.below and (found := member(p, replace(head, primes=0))):
        candidates, indices = p.table.functions(family_key(found[0])), found[1]
    return [d for d in candidates if len(d.left.indices) == len(indices)], indices


def _matching(
    p: Parser, head: Head, parts: list[list[Token]], separators: str
) -> tuple[Definition, list[Term]] | None:
    """The defined function that a call means, with the indices of its name."""
    candidates, indices = _candidates(p, head)
    texts = tuple(plain(part) for part in parts)
    shaped = [d for d in candidates if d.left.separators == separators]
    if not shaped:
        shaped = [d for d in candidates if len(d.left.texts) == len(parts) and d.stated]
        shaped = [d for d in shaped if "|" not in f"{d.left.separators}{separators}"]
    fitting = [d for d in shaped if d.left.texts == texts]
    shaped = [d for d in shaped if d.stated or not _is_functional(d)]
    fitting = fitting or [d for d in shaped if accepts(p, d, parts, len(shaped) > 1)]
    if not fitting:
        alike = separators.replace(";", "|")
        shaped = [d for d in candidates if (d.left.separators or "").replace(";", "|") == alike]
        fitting = [d for d in shaped if _is_of_one_observation(p, d, parts)]
    return (fitting[0], indices) if len(fitting) == 1 else None


def _is_of_one_observation(p: Parser, definition: Definition, parts: list[list[Token]]) -> bool:
    """Whether it is the `p(x | θ)` of `∏ p(x_i | θ)`. With an n in it, x may be a total."""
    left, written = definition.left, [head for head, _ in heads(definition.body.tokens)]
    if not (left.base in DENSITIES or left.is_conditional) or len(parts) != len(left.texts):
        return False
    own, parameter = only_head(parts[0]), left.parameters[0]
    if not (own and own.base == parameter and parameter.islower()) or own.primes:
        return False
    index = p.bound.get(plain([*own.below, *own.label]).strip("()"))
    is_plain = {head.name for head in written if head.base[0] == parameter[0]} == {parameter}
    if not (index and index.counts and is_plain) or left.texts[1:] != tuple(map(plain, parts[1:])):
        return False
    if not {"n", "N", *p.table.usage.counts}.isdisjoint(head.name for head in written):
        message = f"the formula of {left.name} may be for a whole sample, and not for {own.name}"
        p.suspect(Refusal(message, own.token.start, Cause.AMBIGUOUS))
    return True
