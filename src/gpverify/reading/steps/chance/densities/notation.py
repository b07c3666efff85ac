"""What the letters of a formula are taken for, where it seems to be about densities."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from gpverify.claims.chance import Variable, key_of, with_random_symbols
from gpverify.reading.latex.grammar.chance import KINDS
from gpverify.reading.latex.grammar.unknown.densities import subscript_variables
from gpverify.reading.latex.grammar.unknown.phrases import QUOTE
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Head, arguments, heads, only_head
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, descend, has, plain
from gpverify.reading.latex.scope import Scope
from gpverify.reading.latex.symbols.table import Unknowns
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density, Information, Members, Total
from gpverify.syntax.names import family_key, name_to_latex
from gpverify.syntax.traversal import rebuild

_LETTERS = frozenset([*"pqfπPQℙHhIℍℋ𝕀", "Pr"])
_SIGNS = re.compile(r"KL|‖|\|\||(?:[E𝔼⟩𝕍]|Var)_")
_FUNCTIONS = frozenset("fghlLℓrRuUwφϕψTsS")
_CLASSICAL = ("f", "π")  # as in π(θ | x) ∝ f(x | θ) π(θ)


def may_have_densities(*members: Span) -> bool:
    return has_operator(*members) or any(
        not _LETTERS.isdisjoint(token.name for token in descend(member.tokens))
        and any(head.base in _LETTERS for head, _ in calls_in(member.tokens))
        for member in members
    )


def has_operator(*members: Span) -> bool:
    """Whether they have a divergence, or an average under a named density."""
    return any(_SIGNS.search(member.key) for member in members)


def calls_in(tokens: Tokens) -> list[tuple[Head, Token]]:
    """Each name with the brackets after it, those in subscripts too."""
    levels = [tokens, *[head.below for head, _ in heads(tokens)]]
    levels += [b.items for a, b in pairwise(tokens) if a.sign == "_"]
    return [
        (h, after) for level in levels for h, after in heads(level) if after.opener in ("(", "[")
    ]


def scope_for(scope: Scope, members: Sequence[Span], usual: Mapping[str, Token]) -> Scope:
    """A scope in which these members' densities are read. `usual` is what earlier ones gave."""
    scope, tokens = scope.copy(), [token for member in members for token in member.tokens]
    called = calls_in(tokens)
    laws = dict(Unknowns().laws) | _classical(called, {token.name for token in descend(tokens)})
    if any(head.base == "Q" and not plain(group.items).isascii() for head, group in called):
        del laws["Q"]  # the Q(θ, θ′) of the EM algorithm
    own = {laws[h.base]: group for h, group in reversed(called) if _is_plain_call(h, group, laws)}
    functions = {
        head.stem
        for head, group in called
        if head.base not in laws or head.base != head.letters
        if head.letters[0] in _FUNCTIONS | set("pq") and len(head.base) < 3 and group.opener == "("
        if head.base not in v.WORDS and not subscript_variables(head) and not head.token.upright
        if all(only_head(part) for part in arguments(group)[0]) and not scope.functions(head.name)
        if not (head.base == "h" and plain(group.items)[:1].isupper())
    }
    unknowns = Unknowns(laws, frozenset(functions), {**usual, **own}, is_guess=True)
    scope.unknowns = replace(unknowns, any_argument=scope.unknowns.any_argument)
    scope.guesses_random = True
    for head, _ in heads(tokens):
        is_stepped = has(head.below, "+-:<≤") and any(x.name for x in head.below)
        if is_stepped or (head.base in scope.usage.stepped and plain(head.below) == "t"):
            scope.observe(f"{name_to_latex(head.base)}_i")
    for head, group in called:
        is_operator = head.base in KINDS or head.base in laws or head.letters in "HhI"
        inside = [*descend(group.items if is_operator else ()), *descend(head.below)]
        for token in inside if is_operator or subscript_variables(head) else ():
            if token.name in set("UVWXYZ"):
                scope.random.setdefault(token.name, "random")
                scope.random.setdefault(family_key(token.name), "random")
    return scope


def _is_plain_call(head: Head, group: Token, laws: Mapping[str, str]) -> bool:
    return head.base in laws and not has(group.items, "=<>≤≥·") and not subscript_variables(head)


def _classical(called: Sequence[tuple[Head, Token]], written: set[str]) -> dict[str, str]:
    """`f` and `π` are the one joint law if either has a bar, and no two name the same density."""
    own = [(head.base, group) for head, group in called if head.base in (*_CLASSICAL, "p")]
    is_alone = {head.base for head, _ in called if head.base in "fpqP"} == {"f"}
    points = {plain(group.items) for base, group in own}
    if is_alone and all(x in set("uvwxyz") and x.upper() in written for x in points):
        return {"f": "p"}  # as in E[X] = ∫ x f(x) dx
    if not any(base in _CLASSICAL and has(group.items, "|∣;") for base, group in own):
        return {}
    letters = {plain(group.items): base for base, group in own}
    if any(letters[plain(group.items)] != base for base, group in own):
        return {}
    with_bar = {base for base, group in own if has(group.items, "|∣;")}
    return dict.fromkeys(with_bar | {"π"}, "p")


def densities_in(*nodes: t.Node) -> list[Density]:
    return [part for node in nodes for part in node.walk() if isinstance(part, Density)]


def variables_of(*nodes: t.Node) -> list[t.Term]:
    """The variables that are named, each once."""
    parts = [part for node in nodes for part in node.walk()]
    found = [part for part in parts if isinstance(part, t.RandomSymbol | Members)]
    return list(dict.fromkeys(found))


def key(variable: t.Term) -> str:
    assert isinstance(variable, Variable | Members)
    return family_key(variable.name) if isinstance(variable, Members) else key_of(variable)


def letter_of(variable: t.Term) -> str:
    """Its letter, in lower case and without a font or an accent."""
    return unicodedata.normalize("NFKD", key(variable))[0].lower()


def phrases_in(*nodes: t.Node) -> list[t.Term]:
    """The variables that stand for what was not understood."""
    return [x for x in variables_of(*nodes) if key(x).startswith(QUOTE)]


def mentions(variable: t.Term, others: Sequence[t.Term]) -> bool:
    """Whether it is a phrase that may vary with one of the others, as `y > θ` does with θ."""
    own, written = (
        unicodedata.normalize("NFKD", x) for x in (key(variable), "".join(map(str, others)))
    )
    return own.startswith(QUOTE) and any(x.isalpha() and x in own for x in written)


def with_one_sense(sides: Sequence[t.Term]) -> list[t.Term]:
    """The sides with `p(x; θ)`, `p(x | θ)` and the base of an entropy each meant in one way.

    A parameter that has a density is a condition, a condition that is differentiated is a
    parameter, and one that never changes is left out.
    """
    parts = [part for side in sides for part in side.walk()]
    densities = densities_in(*sides)
    varied = {part.var.name for part in parts if isinstance(part, t.Derivative)}
    drawn = {str(x) for density in densities for x in density.variables}
    bases = [part.args[1] for part in parts if isinstance(part, t.Apply) and part.op == "logb"]
    has_natural = any(isinstance(part, t.Apply) and part.op == "log" for part in parts)

    def moved(density: Density) -> Density:
        given = list(zip(density.given, density.given_values, strict=True))
        given += [(t.RandomSymbol(str(x)), x) for x in density.parameters if str(x) in drawn]
        fixed = [value for x, value in given if str(x) in varied - drawn]
        given = [(x, value) for x, value in given if value not in fixed]
        fixed += [x for x in density.parameters if str(x) not in drawn]
        known = tuple(x for x, _ in given), tuple(value for _, value in given)
        return Density(density.law, density.variables, density.values, *known, tuple(fixed))

    sets = {(d.law, d.parameters) for d in map(moved, densities) if d.parameters}
    idle = {law for law, own in sets if len([1 for other, _ in sets if other == law]) == 1}
    bare = {replace(d, parameters=()) for d in map(moved, densities) if d.parameters}
    idle -= {d.law for d in bare.intersection(map(moved, densities))}  # p(x; θ) beside p(x)
    idle -= {law for law, own in sets if any(_is_moving(x, varied, sides) for x in own)}

    def change(node: t.Node) -> t.Node:
        if isinstance(node, t.Moment) and len(sets) == 1 and not idle:
            return _at_parameters(node, *min(sets, key=str))
        if isinstance(node, Density):
            return replace(moved(node), parameters=()) if node.law in idle else moved(node)
        if isinstance(node, Information) and bases and not has_natural:
            return replace(node, base=bases[0])
        return node

    return [rebuild(side, change) for side in sides]


def _at_parameters(node: t.Moment, law: str, parameters: tuple[t.Term, ...]) -> t.Term:
    """The mean of a function of `p(X; θ)` is taken at that same θ."""
    own = tuple(variables_of(node))
    if node.kind != "E" or node.given or node.event != t.TRUE or not own or law != "p":
        return node
    body = with_random_symbols(node.args[0], frozenset(map(key, own)))
    return Total("integral", own, Density(law, own, own, parameters=parameters) * body)


def _is_moving(parameter: t.Term, varied: set[str], sides: Sequence[t.Term]) -> bool:
    is_bound = not parameter.free <= frozenset[str]().union(*[side.free for side in sides])
    return is_bound or parameter.sort.random or not parameter.free.isdisjoint(varied)


def samples_in(left: t.Term, right: t.Term) -> dict[t.Term, Members]:
    """The variable that is a whole sample, as y and 𝒟 are in `p(y | θ) = ∏ p(y_i | θ)`."""
    own = [x for density in densities_in(left) for x in density.variables]
    loops = [part for part in right.walk() if isinstance(part, t.Iterated) and part.where == t.TRUE]
    members = {
        Members(x.name, loop.lower, loop.upper)
        for loop in loops
        for density in densities_in(loop)
        for x in density.variables
        if isinstance(x, t.RandomSymbol) and x.indices == (loop.var,)
    }
    wholes = {x for x in own if not x.children and x not in variables_of(right)}
    if len(wholes) != 1 or len(members) != 1:
        return {}
    whole, sample = wholes.pop(), members.pop()
    letter, other = (
        unicodedata.normalize("NFKD", name).lower() for name in (str(whole), sample.name)
    )
    return {whole: sample} if letter in (other, "d") else {}


def with_samples(side: t.Term, samples: Mapping[t.Term, Members]) -> t.Term:
    """The side with each sample's members for its name, where that is only a density's variable."""

    def listed(node: t.Node) -> t.Node:
        if not isinstance(node, Density | Total):
            return node
        named = {t.Symbol(str(x)): own for x, own in samples.items()} | dict(samples)
        return node.with_children(named.get(x, x) for x in node.children)  # type: ignore[call-overload]

    return rebuild(side, listed) if samples else side


def has_total(*nodes: t.Node) -> bool:
    return any(isinstance(part, Total | Information) for node in nodes for part in node.walk())
