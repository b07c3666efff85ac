"""Using a definition: whether it covers a call, and its body at the arguments."""

import re
from collections.abc import Sequence

from gpverify.claims.causes import Cause
from gpverify.reading.latex.grammar import capture, functions
from gpverify.reading.latex.grammar.parse_state import Bound, Parser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Head, heads, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Token, Tokens, descend, has, plain, split
from gpverify.reading.latex.symbols.table import (
    INVERSE,
    SQUARED,
    Definition,
    unsquared,
)
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS
from gpverify.syntax.names import ACCENTS, SLOT, family_key, name_to_latex
from gpverify.syntax.operators import sqrt
from gpverify.syntax.printing import to_latex
from gpverify.syntax.substitution import substitute
from gpverify.syntax.terms import TRUE, And, Indexed, Named, Piecewise, Symbol, Term, as_term

DENSITIES = frozenset(["p", "P", "Pr", "ℙ", "π", "q"])
_INTEGER = re.compile(r"-?[0-9]{1,9}")


def label_of(shown: Term) -> str:
    """The LaTeX of a symbol or member, with placeholders for its indices."""
    if not isinstance(shown, Indexed):
        return to_latex(shown)
    slots = [Named(f"#{n}", (Symbol(f"#{n}"),) * n, shown) for n in range(1, 10)]
    return to_latex(Indexed(shown.name, tuple(slots[: len(shown.indices)]))).replace(r"\#", "#")


def expand(p: Parser, definition: Definition, args: Sequence[Term | None], at: Token) -> Term:
    """The body of a definition at these indices and arguments. None leaves one as it is."""
    left = definition.left
    if definition in p.expanding:
        cycle = [d.left.name for d in p.expanding[p.expanding.index(definition) :]]
        path = " → ".join([*cycle, left.name]).replace(SLOT, "")
        raise Refusal(f"the definition is circular: {path}", at.start, Cause.CIRCULAR)
    pairs = zip(left.slots, args, strict=True)
    values = {name: arg for name, arg in pairs if name and arg is not None}
    # A name that is bound where the definition is used is bound in its body too.
    bound = {name: Bound(b.counts, None, True) for name, b in p.bound.items()}
    for name, value in values.items():
        passed = p.written_as(value.name) if isinstance(value, Symbol) else ""
        bound[name] = Bound(name in left.indices or name in INDEX_LETTERS, None, True, passed)
    key = definition, tuple(sorted(bound.items()))
    if key not in p.expansions:
        outer, p.requires = p.requires, []
        p.expanding.append(definition)
        try:
            with p.binding(bound):
                body = p.measured(p.whole(definition.body.tokens, definition.body.end), at.start)
            p.expansions[key] = body, p.requires
        except Refusal as refusal:
            raise refusal.within(left.name.replace(SLOT, ""), at.start) from None
        finally:
            p.expanding.pop()
            p.requires = outer
    body, requires = p.expansions[key]
    values = capture.replacements(p, definition, body, values, at)
    for condition in requires:
        p.require(substitute(condition, values))
    return p.measured(substitute(body, values), at.start)


def with_special_members(
    p: Parser, definition: Definition, index: Term, body: Term, at: Token
) -> Term:
    """A member of a sequence, with the exceptions that directives such as `a_0 = 1` make."""
    prefix = definition.left.base + "_"
    for name in p.table.definitions if definition.stated else ():
        number = name.removeprefix(prefix).strip("{}")
        is_special = name.startswith(prefix) and number.isdecimal() and len(number) < 10
        special = p.table.value_of(name) if is_special else None
        if special and name not in _mentioned(definition) and special not in p.expanding:
            body = _except_at([(index, as_term(int(number)))], expand(p, special, [], at), body)
    return body


def _with_special_values(
    p: Parser, definition: Definition, args: Sequence[Term | None], body: Term, at: Token
) -> Term:
    """A call, where a directive such as `f(0) = 1` makes an exception to the function's rule."""
    left = definition.left
    for special in p.table.functions(left.name) if definition.stated and not left.indices else ():
        if special is definition or special in p.expanding or not special.stated:
            continue
        if special.left.separators != left.separators or special.left.indices:
            continue
        places = list(zip(args, left.texts, special.left.texts, strict=True))
        fixed = [(arg, text) for arg, own, text in places if text != own]
        numbers = [
            (x, as_term(int(n))) for x, n in fixed if x is not None and _INTEGER.fullmatch(n)
        ]
        if len(numbers) == len(fixed):
            body = _except_at(numbers, expand(p, special, args, at), body)
    return body


def _except_at(places: Sequence[tuple[Term, Term]], special: Term, usual: Term) -> Term:
    """`special` where each argument has the value beside it, else `usual`."""
    return Piecewise((special, usual), (And(tuple(x.eq(value) for x, value in places)), TRUE))


def accepts(p: Parser, definition: Definition, parts: list[list[Token]], overloaded: bool) -> bool:
    """Whether other arguments may be put in. `p(y)` and `p(λ)` are usually different functions."""
    left = definition.left
    passed = {(text, plain(part)) for text, part in zip(left.texts, parts, strict=True)}
    if len(passed) > len(set(left.texts)):
        return False  # f(1, 2) for f(x, x)
    is_moment = left.base in v.MOMENTS or left.is_expectation
    # The arguments of a moment, up to any bar, are random variables and not places for a value.
    variables = len((left.separators or "").partition("|")[0]) + 1 if is_moment else 0
    return all(
        plain(part) == text
        or (position >= variables and _takes(p, definition, position, part, overloaded))
        for position, (text, part) in enumerate(zip(left.texts, parts, strict=True))
    )


def _takes(
    p: Parser, definition: Definition, position: int, argument: Tokens, overloaded: bool
) -> bool:
    """Whether an argument may stand for the parameter at this position."""
    text, parameter = definition.left.texts[position], definition.left.parameters[position]
    *labels, value = split(argument, "=")
    if parameter is None or has(value, v.RELATIONS) or len(labels) > 1:
        return False
    if _only_names(p, definition, parameter, value):
        return False
    used = _mentioned(definition)
    if parameter in {head.base[0] for head, _ in heads(definition.body.tokens)} - used:
        return False  # the y of a formula in y_i and ȳ
    if labels:
        return plain(labels[0]).lower() == text.lower()  # p(X = 2) for p(x)
    by_name = overloaded or _is_told_by_arguments(definition)
    if other := only_head(unsquared(argument) if text != parameter else argument):
        is_same = other.name.replace(ACCENTS["hat"], "") == parameter  # L(θ̂) for L(θ)
        return is_same or (not by_name and _takes_name(definition, parameter, other))
    names = {head.name for head, _ in heads(argument)}
    is_other_function = by_name and bool(names) and parameter not in names  # p(λ+1) for p(y)
    return not is_other_function and (parameter in used or definition.stated)


def _is_told_by_arguments(definition: Definition) -> bool:
    """Whether a page would reuse this name for other functions, as it does `p(·)` and `f(·|·)`."""
    left = definition.left
    return not definition.stated and (left.base in DENSITIES or left.is_conditional)


def _takes_name(definition: Definition, parameter: str, other: Head) -> bool:
    """Whether another name may stand for a parameter, as `t` does in `f(t)` after `f(x) = x²`."""
    left, stated = definition.left, definition.stated
    recased = other.base.isupper() != parameter[0].isupper()  # X is not a value of x
    random = recased and not stated and left.base not in "gh"
    constant = parameter not in _mentioned(definition) and not (stated and other.base.islower())
    swapped = left.is_conditional and other.name in left.parameters  # p(y|x) for p(x|y)
    return not (random or constant or swapped)


def _only_names(p: Parser, definition: Definition, parameter: str, argument: Tokens) -> bool:
    """Whether a parameter says what the value is of, as in `P(A) = 1/2` and `E[θ] = α/β`.

    The body then does not depend on it. `f(x) = 1` is still a function, and `p(x) = 1` is one of
    numbers.
    """
    reached, pending = set[str](), [definition]
    while pending:
        new = _mentioned(pending.pop()) - reached
        reached |= new
        pending += [d for name in new for d in p.table.definitions.get(name, ())]
        pending += [
            d for n in new for d in p.table.definitions.get(family_key(n.split("_")[0]), ())
        ]
    base, is_number = definition.left.base, not any(token.name for token in descend(argument))
    is_function = base in ("f", "g", "h") or (is_number and base != "E")
    return parameter not in reached and not (is_function and parameter[0].islower())


def _mentioned(definition: Definition) -> set[str]:
    """The names in a body, and the letters in their subscripts."""
    found = [head for head, _ in heads(definition.body.tokens)]
    return {head.name for head in found} | {t.name for head in found for t in descend(head.below)}


def apply(
    p: Parser,
    head: Head,
    definition: Definition,
    indices: list[Term],
    parts: Sequence[Tokens],
    group: Token,
) -> Term:
    """A call of a defined function: its body at the arguments, shown as it was written."""
    left = definition.left
    used = _mentioned(definition)
    shown: list[Term] = list(indices)
    args: list[Term | None] = []
    texts = []
    for parameter, text, part in zip(left.parameters, left.texts, parts, strict=True):
        same, squared = plain(part) == text, text.endswith("^2")
        # An argument that only names something, such as a model or a data vector, is not read.
        if parameter is None or (same and (parameter not in used or squared)):
            args.append(None)
            texts.append(name_to_latex(text))
        else:
            shown.append(p.whole(split(part, "=")[-1], group.end))
            args.append(sqrt(shown[-1]) if squared else shown[-1])
            texts.append(f"#{len(shown)}")

    def value(at: list[Term | None]) -> Term:
        usual = expand(p, definition, [*indices, *at], head.token)
        return _with_special_values(p, definition, at, usual, head.token)

    order = 0 if "′" in left.name else head.primes
    power = () if left.name.endswith((SQUARED, INVERSE)) else head.power
    if len(shown) > 9:
        raise Refusal("a call has more than 9 arguments", head.token.start, Cause.TOO_LARGE)
    if order:
        if len(args) > 1 and (left.separators or ",")[0] == ",":
            raise Refusal("a prime does not say which argument varies", head.token.start)
        body = functions.primed(
            lambda x: value([x, *args[1:]]), args[0] or p.whole(parts[0]), order
        )
    else:
        body = value(args)
    name = left.name.removesuffix(SQUARED).removesuffix(SLOT)
    label = label_of(Indexed(name, tuple(indices)) if indices else Symbol(name)) + "'" * order
    label += "^{2}" if left.name.endswith(SQUARED) else ""
    joints = [name_to_latex(sign) + " " * (sign in ",;‖") for sign in left.separators or ""]
    inside = "".join(text + joint for text, joint in zip(texts, [*joints, ""], strict=True))
    label += f"{group.text}{inside}{group.close}"
    is_density = ";" in (left.separators or "")  # as `f(x; θ)` is written
    return p.power(Named(label, tuple(shown), body, is_density), power)
