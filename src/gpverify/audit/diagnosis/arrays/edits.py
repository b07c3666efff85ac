"""The small changes to a formula of arrays that undo a usual slip."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, islice, pairwise
from typing import cast

from gpverify.claims.claims import Slip
from gpverify.claims.slips import Kind, Place, atoms, places, variations
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, has_arrays, op, shape, transposed
from gpverify.syntax.operators import sqrt
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import add_all, multiply_all, unfold
from gpverify.syntax.terms import ONE, Term
from gpverify.syntax.traversal import replace_parts

_SIZED, _CALCULUS = {"identity", "ones", "zeros", "unit"}, {"gradient", "integral"}
_MOST_ENTRIES = 4
_TWO = t.as_term(2)
_HALF = ONE / _TWO
_MISPRINTS: tuple[Kind, ...] = (
    "sign",
    "off-by-one",
    "constant",
    "dropped term",
    "dropped factor",
    "bracket",
    "power",
)


@dataclass(frozen=True)
class Edit:
    slip: Slip
    message: str
    side: Term  # the whole side, changed


def edits(side: Term, other: Term, letters: Sequence[Term], sizes: Sequence[Term]) -> list[Edit]:
    """`letters` are the arrays that may have been left out, and `sizes` the dimensions.

    A transpose or an inverse counts as a number, since no property of the letters is likely to
    explain it. But a step in which nothing else changes may be meant to use one.
    """
    places = [*_places(side, lambda new: new, True)]
    # In a stationarity condition, what the author wrote is the value that is put in.
    for name in dict.fromkeys(x for x in side.walk() if isinstance(x, t.Named) and other == t.ZERO):
        places += _places(name.body, partial(_redefined, side, name), True)
    found = [
        Edit("symbol" if is_turn and edited == other else slip, message, edited)
        for part, whole, is_summand in places
        for is_turn, changes in (
            (False, _changes(part, is_summand, letters, sizes)),
            (True, _turns(part)),
        )
        for slip, message, new in changes
        for edited in [whole(new)]
    ]
    found += _throughout(side, [part for part, _, _ in places])
    return sorted(found, key=lambda edit: ("sign", "number", "symbol").index(edit.slip))


def _throughout(side: Term, parts: Sequence[Term]) -> Iterator[Edit]:
    """One slip in each place of a part, as in both halves of a symmetric matrix."""
    for part in (x for x, count in Counter(parts).items() if count > 1 and names(x)):
        changes = [*_turns(part)] if getattr(part, "op", "") in ("transpose", "inverse") else []
        if any(getattr(x, "op", "") == "blocks" and x.children.count(part) > 1 for x in parts):
            changes += islice(_changes(part, True, (), ()), 1)
        for slip, message, new in changes:
            swap: dict[t.Node, t.Node] = {part: new}
            # A matrix that is never transposed may be symmetric, or its own inverse.
            yield Edit(
                "sign" if slip == "sign" else "symbol",
                f"{message} throughout",
                replace_parts(side, swap.get),
            )


def _redefined(side: Term, name: t.Named, body: Term) -> Term:
    return replace_parts(side, lambda x: replace(name, body=body) if x == name else None)


def wrong_parts(
    side: Term, other: Term, letters: Sequence[Term], sizes: Sequence[Term]
) -> Iterator[Edit]:
    """The side with a number less, another power, a factor more, or two parts changing places."""
    factors = dict.fromkeys(
        factor
        for part in other.walk()
        if getattr(part, "op", "") == "mul"
        for factor in cast(t.Apply, part).args
        if not isinstance(factor, t.Number)
    )
    factors |= dict.fromkeys(map(t.Symbol, sorted(unfold(other).free)))
    for part, whole, is_summand in _places(side, lambda new: new, True):
        name, changed = getattr(part, "op", ""), list[Term]()
        if name == "add":
            parts = cast(t.Apply, part).args
            changed += [
                add_all(parts[:k] + parts[k + 1 :]) for k, x in enumerate(parts) if not names(x)
            ]
        elif name == "blocks":
            changed += _with_entries_swapped(cast(ArrayOp, part))
        elif is_summand:
            changed += [part * x for x in factors if _may_multiply(part, x)]
        if shape(part)[0] == shape(part)[1] and has_arrays(part) and name != "neg":
            changed.append(part * part)
        if name == "det":
            changed += [sqrt(part), ONE / part]
        elif isinstance(part, t.Symbol):
            changed += [part**size for size in sizes]
        elif name == "sqrt":
            changed.append(cast(t.Apply, part).args[0])
        elif name == "pow":
            base, exponent = cast(t.Apply, part).args
            changed += [base, *[base**x for x in (-exponent, 2 * exponent, exponent / 2)]]
        if name == "mul":
            own = [x for x in letters if x in part.walk()]
            pairs = [(a, b) for a, b in combinations(own, 2) if shape(a) == shape(b)]
            changed += [_exchanged(part, a, b) for a, b in pairs]
        if part in letters:
            changed += [x for x in letters if x != part and shape(x) == shape(part)]
            changed += [part * x for x in letters if x != part and _may_multiply(part, x)]
        yield from (Edit("part", f"write {new} for {part}", whole(new)) for new in changed)


def _exchanged(term: Term, a: Term, b: Term) -> Term:
    others: dict[t.Node, t.Node] = {a: b, b: a}
    return replace_parts(term, others.get)


def _may_multiply(part: Term, factor: Term) -> bool:
    """Whether the product has the shape of the part."""
    return not factor.sort.shape or shape(factor) == (shape(part)[1],) * 2


def _with_entries_swapped(grid: ArrayOp) -> Iterator[Term]:
    for a, b in combinations(range(1, min(len(grid.args), _MOST_ENTRIES + 1)), 2):
        entries = list(grid.args)
        entries[a], entries[b] = entries[b], entries[a]
        if entries[a] != entries[b] and shape(entries[a]) == shape(entries[b]):
            yield grid.with_children(entries)


def misprints(side: Term, other: Term, letters: Sequence[Term]) -> Iterator[Term]:
    """The side with one sign, number, term, factor or letter changed, as in any formula."""
    yield from (edit.term for edit in variations(side, (), _MISPRINTS) if _is_value(edit.place))
    numbers = [x for x in dict.fromkeys(atoms(side) + atoms(other)) if not x.sort.shape]
    for place in filter(_is_value, places(side)):
        pool = letters if place.term in letters else numbers if place.term in numbers else ()
        alike = (x for x in pool if x != place.term and x.sort.shape == place.term.sort.shape)
        yield from map(place.replaced, alike)


def _is_value(place: Place) -> bool:
    """Whether it is no dimension, no count of blocks and no variable of a derivative."""
    for node, position in place.path:
        name = getattr(node, "op", "")
        if isinstance(node, t.ArraySymbol) or name in _SIZED or (name == "blocks" and not position):
            return False
        if name in _CALCULUS and position:
            return False
    return True


def _places(
    term: Term, whole: Callable[[Term], Term], is_summand: bool
) -> Iterator[tuple[Term, Callable[[Term], Term], bool]]:
    """Each part as it is written, with the way to put another in its place."""
    yield term, whole, is_summand
    if not isinstance(term, t.Apply | ArrayOp | t.Sum | t.Moment):
        return
    is_sum = isinstance(term, t.Apply) and term.op == "add"
    fixed = _SIZED | _CALCULUS
    for k, child in enumerate(term.children if getattr(term, "op", "") not in fixed else ()):
        is_index = (isinstance(term, t.Sum) and k != 1) or (
            getattr(term, "op", "") == "entry" and k
        )
        if (
            isinstance(child, Term)
            and not is_index
            and not (getattr(term, "op", "") == "blocks" and not k)
        ):

            def inner(new: Term, k: int = k) -> Term:
                return whole(term.with_children([*term.children[:k], new, *term.children[k + 1 :]]))

            yield from _places(child, inner, is_sum or getattr(term, "op", "") in ("exp", "blocks"))


def _changes(
    part: Term, is_summand: bool, letters: Sequence[Term], sizes: Sequence[Term]
) -> Iterator[tuple[Slip, str, Term]]:
    if is_summand and part != t.ZERO:
        is_negated = isinstance(part, t.Apply) and part.op == "neg"
        yield "sign", f"change the sign of {part}", part.children[0] if is_negated else -part  # type: ignore[misc]
        if not (isinstance(part, t.Apply) and part.op == "add"):
            for size in (_TWO, *sizes):
                slip: Slip = "number" if isinstance(size, t.Number) else "symbol"
                yield slip, f"multiply {part} by {size}", size * part
                yield slip, f"divide {part} by {size}", part / size
    if part in (_TWO, _HALF):
        other = _HALF if part == _TWO else _TWO
        yield "number", f"write {other} for {part}", other
    if (isinstance(part, ArrayOp) and part.op == "identity") or part in sizes:
        for size in sizes:
            new = op("identity", size) if isinstance(part, ArrayOp) else size
            if new != part:
                yield "symbol", f"write {new} for {part}", new
    if isinstance(part, t.Apply) and part.op == "pow" and part.args[1] == _TWO:
        yield "number", f"write {part.args[0]} for {part}", part.args[0]
    elif isinstance(part, t.Symbol) and part not in sizes:
        yield "number", f"write {part**2} for {part}", part**2
    if isinstance(part, ArrayOp) and part.op == "kronecker":
        yield "symbol", f"swap the two sides of {part}", op("kronecker", *part.args[::-1])
    if isinstance(part, t.Apply) and part.op == "mul" and has_arrays(part):
        yield from _of_product(part, letters)
    if isinstance(part, t.Apply) and part.op == "div" and not part.sort.shape and has_arrays(part):
        yield "symbol", f"turn {part} upside down", part.args[1] / part.args[0]


def _turns(part: Term) -> Iterator[tuple[Slip, str, Term]]:
    rows, columns = shape(part)
    if isinstance(part, ArrayOp) and part.op in ("transpose", "inverse"):
        yield "number", f"write {part.args[0]} for {part}", part.args[0]
    elif part.sort.shape and getattr(part, "op", "add") in ("add", "mul"):
        turned, inverse = transposed(part), op("inverse", part)
        yield "number", f"a transpose is missing: write {turned} for {part}", turned
        if rows == columns:
            yield "number", f"an inverse is missing: write {inverse} for {part}", inverse


def _of_product(part: t.Apply, letters: Sequence[Term]) -> Iterator[tuple[Slip, str, Term]]:
    factors = list(part.args)
    arrays = [k for k, x in enumerate(factors) if x.sort.shape]
    for a, b in [*pairwise(arrays), *zip(arrays, arrays[2:], strict=False)]:
        swapped = factors.copy()
        swapped[a], swapped[b] = factors[b], factors[a]
        if swapped != factors:
            yield "symbol", f"write {multiply_all(swapped)} for {part}", multiply_all(swapped)
    for a, b in pairwise(arrays):  # `aᵀb` for `abᵀ`, and the other way round
        if [getattr(factors[k], "op", "") for k in (a, b)].count("transpose") == 1:
            turned = [transposed(x) if k in (a, b) else x for k, x in enumerate(factors)]
            yield "symbol", f"write {multiply_all(turned)} for {part}", multiply_all(turned)
    for k in [*arrays, *[k + 1 for k in arrays[-1:]]]:
        size = shape(factors[k])[0] if k in arrays else shape(factors[k - 1])[1]
        for letter in (x for x in letters if shape(x) == (size, size)):
            longer = multiply_all([*factors[:k], letter, *factors[k:]])
            yield "symbol", f"a factor {letter} is missing: write {longer} for {part}", longer
