"""The hypotheses of a statement about arrays: what the page says, and what is customary."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from gpverify.claims.arrays import dimensions
from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.arrays.expansion import Expansion
from gpverify.reading.arrays.notation.forms import INDICES, keys, letter_of
from gpverify.reading.arrays.premises import Fact
from gpverify.reading.arrays.shapes import Shaper
from gpverify.reading.arrays.sizes import Misfit
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.steps.premises import undeclared
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import (
    ArrayOp,
    array_symbols,
    definite,
    distinct_parts,
    has_arrays,
    letters_of,
    op,
    shape,
    transposed,
)
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import ONE, OO, ArraySymbol, Condition, Moment, Node, Symbol, Term
from gpverify.syntax.traversal import rebuild

_MOST_FACTS, _MOST_ROWS = 24, 4
_USUALLY_RANDOM = frozenset("xyzuveεϵηXYZ")
_CROSS_BLOCK = re.compile(r"_\{?(\w)(?!\1)\w\}?$")


def bearing(
    setting: Setting, given: Sequence[Fact], sides: Sequence[Term], expansion: Expansion, rows: bool
) -> list[tuple[Fact, Condition]]:
    """The facts that bear on two sides, each with the same definitions put in."""
    found = [(fact, expansion.of(fact.condition)) for fact in given]
    present = frozenset[str]().union(*map(keys, (*sides, *[c for _, c in found])))
    has_moments = any(isinstance(x, Moment) for x in distinct_parts(*sides))
    named = {name for d in expansion.used for name in keys(d.left)}
    used = dict(expansion.used)
    for _ in range(3):  # a directive may tie a letter to others, of which more is said
        for fact in setting.facts(present | named):
            if any(fact is other for other, _ in found) or (fact.basis == "row" and not rows):
                continue
            random = [
                x
                for x in fact.condition.walk()
                if isinstance(x, Moment | t.Independent | t.IsRandom)
            ]
            is_about_chance = bool(random)
            own = keys(fact.condition)
            if (is_about_chance and not has_moments) or (
                own & named
                and fact.block
                and not _is_definiteness(fact.condition)
                and fact.basis != "row"
                and not is_about_chance
            ):
                continue
            condition = expansion.of(fact.condition)
            held = keys(condition)
            new = {k for k in held - present if setting.section.vote(k).kind != "scalar"}
            families = {k.removesuffix(SLOT) for k in held}
            is_tied = (
                not fact.block
                or is_about_chance
                or (
                    len(new) <= isinstance(condition, t.Compare) and not _is_definiteness(condition)
                )
                or not new
            )
            if random and fact.block:  # a law of y says nothing of the x in its parameters
                held = frozenset[str]().union(*[keys(expansion.of(x)) for x in random])
                families = set()
            if not (held | families).isdisjoint(present) and is_tied:
                found.append((fact, condition))
                present |= keys(condition) if not fact.block or is_about_chance else frozenset()
    expansion.used = used
    earlier = [pair for pair in found if pair[0].basis == "row" and pair[0] not in given]
    earlier.sort(key=lambda pair: -(pair[0].block.order if pair[0].block else 0))
    return [pair for pair in found if pair not in earlier[_MOST_ROWS:]][
        : None if setting.directed.facts else _MOST_FACTS
    ]


def _is_definiteness(condition: Node) -> bool:
    return any(isinstance(x, ArrayOp) and x.op == "definiteness" for x in condition.children)


def typed(
    setting: Setting, shaper: Shaper, facts: Sequence[tuple[Fact, Condition]], sides: Sequence[Term]
) -> tuple[list[Condition], list[Fact], str]:
    """The conditions with shapes, the facts that they come from, and why one was left out."""
    conditions = [
        x for required in shaper.required for c in conjuncts(required) for x in _simpler(c) or [c]
    ]
    held, doubt = [], ""
    for fact, condition in facts:
        before, required = dict(shaper.bound), len(shaper.required)
        try:
            found = shaper.condition(condition)
        except (Misfit, Refusal) as fault:
            if fact.block is None:
                raise Refusal(f"{fact.text} does not fit: {fault}", 0, Cause.MATRICES) from None
            shaper.bound = before
            doubt = doubt or ("" if fact.basis == "law" else f"{fact.text} could not be used")
            continue
        simple = _simpler(found)
        if (
            simple is None
            and fact.block
            and _is_definiteness(found)
            and (fact.basis == "law" or any(isinstance(x, t.Named) for x in found.walk()))
        ):
            shaper.bound = before
            continue
        conditions += [
            _for_every_member(c, shaper.required[required:])
            for c in ([found] if simple is None else simple)
        ]
        held.append(fact)
    for array in array_symbols(*sides):
        name = array.name + SLOT * bool(array.indices)
        qualities, (rows, columns) = setting.qualities(name), map(shaper.resolved, shape(array))
        if name in setting.directed.shapes or array.columns == ONE:
            continue
        if "square" in qualities and shaper.unbound(rows, columns):
            shaper.square(array)
        if array.name.startswith("∇²"):
            shaper.square(array)
            conditions.append(
                _for_every_member(_generic(array).eq(transposed(_generic(array))), [])
            )
        if "spectrum" in qualities:  # the middle factor of a decomposition
            if shaper.resolved(rows) == shaper.resolved(columns) and not array.indices:
                conditions += [
                    array.eq(transposed(array)),
                    array.eq(op("diag", op("diagonal", array))),
                ]
            continue
        is_outer = "factor" in qualities and ("square" in qualities or name not in shaper.oblong)
        if is_outer and shaper.resolved(rows) == shaper.resolved(columns):
            unit = op("identity", rows)
            if shaper.resolved((transposed(array) * array).eq(unit)) in map(
                shaper.resolved, conditions
            ):
                conditions.append((array * transposed(array)).eq(unit))
        if "full rank" in qualities and not array.indices:
            conditions.append(op("rank", array).eq(columns))
        is_spread = (
            letter_of(array.name) == "Σ"
            and not _CROSS_BLOCK.search(array.name)
            and len(array.indices) < 2
        )
        if (
            is_spread
            and "singular value" not in setting.link.block.before
            and not any(_is_definiteness(c) and array in c.walk() for c in conditions)
        ):
            if rows != columns and shaper.unbound(rows, columns):
                shaper.square(array)
            if shaper.resolved(rows) == shaper.resolved(columns):
                conditions.append(_for_every_member(definite(_generic(array)), []))
    return conditions, held, doubt or _tied_entries(sides, conditions)


def squared_factor(setting: Setting, shaper: Shaper, *sides: Term) -> Unread | None:
    """The proviso of a step that fits only if the U of a thin SVD is square."""
    for array in (x for x in array_symbols(*sides) if "thin" in setting.qualities(x.name)):
        if shaper.resolved(array.rows) == shaper.resolved(array.columns):
            return Unread(Cause.UNSTATED_CONDITION, f"it holds if {array} is square", ("claim",))
    return None


def _tied_entries(sides: Sequence[Term], conditions: Sequence[Condition]) -> str:
    """Some texts move both halves of a symmetric matrix at once, which shows in its entries."""
    operations = [x for x in distinct_parts(*sides) if isinstance(x, ArrayOp)]
    if {x.op for x in operations}.isdisjoint(["entry", "diag", "diagonal", "hadamard"]):
        return ""
    for by in (x.args[1] for x in operations if x.op == "gradient"):
        if any(c in conditions for c in (by.eq(transposed(by)), definite(by), definite(by, False))):
            return f"a derivative by the symmetric {by} may move two entries together"
    return ""


def _generic(array: ArraySymbol) -> ArraySymbol:
    return replace(array, indices=tuple(map(Symbol, "ijkl"[: len(array.indices)])))


def _simpler(condition: Condition) -> list[Condition] | None:
    """That `(τP)⁻¹` is definite, as conditions on τ and P. None if it cannot be said so."""
    if not (_is_definiteness(condition) and isinstance(condition, t.Compare)):
        return None
    is_strict = condition.op == ">"

    def parts(term: Term) -> list[Condition] | None:
        match term:
            case ArraySymbol():
                return [definite(term, is_strict)]
            case t.Number() | ArrayOp("identity"):
                return []
            case ArrayOp("inverse", (inside,)) | t.Named(body=inside):
                return parts(inside)
            case t.Apply("pow", (base, exponent)) if exponent == -ONE:
                return parts(base)
            case _ if not has_arrays(term) and not (
                isinstance(term, t.Apply) and term.op in ("mul", "div")
            ):
                return [term > 0] if term.free else []
            case t.Apply("mul" | "div", factors) if sum(map(has_arrays, factors)) <= 1:
                found = [*map(parts, factors)]
                return None if None in found else [c for part in found for c in part or ()]
        return None

    return parts(condition.lhs.children[0])  # type: ignore[arg-type]


def _for_every_member(condition: Condition, required: Sequence[Condition]) -> Condition:
    """A condition on `x_i` holds of the whole family, or of every entry."""
    members = [x for x in condition.walk() if isinstance(x, ArraySymbol | t.Indexed | t.Named)]
    indices = [i for x in members for i in (x.args if isinstance(x, t.Named) else x.indices)]
    for name in sorted(
        {i.name for i in indices if isinstance(i, Symbol)} & INDICES & condition.free
    ):
        ends = [
            c.rhs
            for c in required
            if isinstance(c, t.Compare) and (c.lhs, c.op) == (Symbol(name), "<=")
        ]
        condition = t.ForAll(Symbol(name), condition, *((ONE, ends[0]) if ends else (-OO, OO)))
    return condition


def completed(
    setting: Setting,
    sides: Sequence[Term],
    conditions: Sequence[Condition],
    requires: Sequence[Condition],
) -> tuple[tuple[Condition, ...], tuple[str, ...], bool]:
    """All hypotheses, the names whose domain is a guess, and whether all are declared."""
    scope = setting.scalars.formulas.scope
    plain = [*map(unfold, sides), *map(unfold, conditions)]
    sizes = frozenset[str]().union(*[size.free for size in dimensions(*plain)])
    numbers = list(
        dict.fromkeys(
            x
            for node in plain
            for x in _numbers(node)
            if x.free <= node.free or isinstance(x, t.Indexed)
        )
    )
    numbers = [*[_any_member(x) for x in numbers], *map(Symbol, sorted(sizes))]
    domain = setting.scalars.domain_of(setting.relation, numbers or [ONE])
    found = [*domain.hypotheses]
    unknown = set(undeclared(scope, *numbers)) - sizes - INDICES
    indices = {i for x in array_symbols(*plain) for index in x.indices for i in index.free} & t.And(
        tuple(map(t.Defined, sides))
    ).free
    found += [t.IsInteger(Symbol(name)) for name in sorted(indices)]
    for bound in dict.fromkeys(
        x.upper for x in distinct_parts(*plain) if isinstance(x, t.Iterated)
    ):
        if isinstance(bound, Symbol) and bound.name in unknown:
            found += [t.IsInteger(bound), bound >= 1]
    found += [
        Symbol(name) > 0 for name in sorted(unknown) if letter_of(name) in "στ" and SLOT not in name
    ]
    found += [
        c
        for c in requires
        if not c.free.isdisjoint(unknown) and c.free <= sizes | unknown | scope.declared
    ]
    arrays = [x for x in array_symbols(*plain) if any(x.name in letters_of(node) for node in plain)]
    guessed = {
        x.name for x in arrays if x.name + SLOT * bool(x.indices) not in setting.directed.shapes
    }
    is_declared = not (guessed or unknown)
    guessed |= {name.removesuffix(SLOT) for name in unknown}
    random = (
        []
        if is_declared and any(isinstance(c, t.IsRandom) for c in conditions)
        else [*_random(setting, sides, conditions)]
    )
    shapes = [_for_every_member(t.Defined(x), []) for x in dict.fromkeys(map(_generic, arrays))]
    return (
        tuple(dict.fromkeys([*shapes, *found, *random, *conditions])),
        tuple(sorted(guessed)),
        is_declared,
    )


@lru_cache(maxsize=1 << 12)
def _numbers(node: Node) -> tuple[Term, ...]:
    if isinstance(node, Symbol | t.Indexed):
        return (node,)
    parts = () if isinstance(node, ArraySymbol) else node.children
    return tuple(dict.fromkeys(x for part in parts for x in _numbers(part)))


def _any_member(number: Term) -> Term:
    """A member inside a sum, so that its index is not taken for a free one."""
    if not isinstance(number, t.Indexed):
        return number
    found: Term = replace(number, indices=tuple(map(Symbol, "ijkl"[: len(number.indices)])))
    for index in "ijkl"[: len(number.indices)]:
        found = t.Sum(Symbol(index), found, t.TRUE, ONE, ONE)
    return found


def _random(
    setting: Setting, sides: Sequence[Term], conditions: Sequence[Condition]
) -> Iterator[Condition]:
    """What is called random or is a moment's argument, and vectors that stand only in one."""
    plain = [*map(unfold, sides), *map(unfold, conditions)]
    if not (moments := [x for x in distinct_parts(*plain) if isinstance(x, Moment)]):
        return
    inside = list(array_symbols(*moments))
    said = {x for m in moments for x in m.args if isinstance(x, ArraySymbol)}
    said |= {x for c in conditions if isinstance(c, t.Independent) for x in array_symbols(c)}
    said |= {x for x in inside if "random" in setting.qualities(x.name)}
    bare = [rebuild(node, lambda x: ONE if isinstance(x, Moment) else x) for node in plain]
    outside = set(array_symbols(*bare))
    for x in inside:
        is_hidden = x not in outside and "constant" not in setting.qualities(x.name)
        is_usual = letter_of(x.name) in _USUALLY_RANDOM or not said
        is_vector = x.columns == ONE or all(other.columns != ONE for other in inside)
        if x in said or (is_hidden and is_usual and is_vector):
            yield _for_every_member(t.IsRandom(_generic(x)), [])
    outer = frozenset[str]().union(*[node.free | node.family_names for node in bare])
    for number in dict.fromkeys(x for m in moments for x in _numbers(m)):
        name = getattr(number, "name", "")
        if name not in outer and (letter_of(name) in _USUALLY_RANDOM or not inside):
            yield t.IsRandom(number)
