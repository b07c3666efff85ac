"""Small edits to one side that may mend a false identity."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product

from gpverify.audit.diagnosis.factors import factor_proposals, lost_factor_proposals
from gpverify.audit.diagnosis.screen import Proposal, Screen, with_sides
from gpverify.claims.slip_wording import describe
from gpverify.claims.slips import (
    KINDS,
    Kind,
    Place,
    Variation,
    Variations,
    atoms,
    places,
    size,
    written_terms,
)
from gpverify.claims.statements import Relation
from gpverify.syntax.queries import names
from gpverify.syntax.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Integral,
    Iterated,
    Named,
    Node,
    Number,
    Symbol,
    Term,
)

_LIKELY = KINDS.index("constant")
_MOST_VARIATIONS, _MOST_ATOMS = 6000, 12
_ON_PART = ("abs", "floor", "ceil", "sign")  # which change nothing on a part of the domain
_SHORT = 4  # nodes in a side that is more likely a name or a value than a rearrangement
_Edit = tuple[bool, Variation]  # and whether it is on the right


def edit_proposals(statement: Relation, screen: Screen) -> Iterator[Proposal]:
    """Those that pass the screen. The likely and cheap ones are tried first."""
    for found in _search(statement, screen, with_factors=True):
        if isinstance(found, Proposal):
            yield found
            continue
        on_right, edit = found
        sides = (statement.lhs, edit.term) if on_right else (edit.term, statement.rhs)
        message = f"on the {'right' if on_right else 'left'}, {describe(edit)}"
        yield Proposal(message, with_sides(statement, *sides))


def edited_sides(statement: Relation, screen: Screen) -> Iterator[tuple[Term, Term]]:
    """A side before and after each edit that passes the screen."""
    for found in _search(statement, screen, with_factors=False):
        if not isinstance(found, Proposal):
            yield statement.rhs if found[0] else statement.lhs, found[1].term


def _search(statement: Relation, screen: Screen, with_factors: bool) -> Iterator[_Edit | Proposal]:
    costly: list[_Edit] = []
    sides = statement.lhs, statement.rhs
    varied = [Variations(side, _vocabulary(other)) for side, other in (sides, sides[::-1])]

    def screened(edits: Iterable[_Edit]) -> Iterator[_Edit]:
        for on_right, edit in edits:
            if screen.exhausted:
                return
            other = sides[not on_right]
            if screen.passes_after(edit, other) and not _is_trivial(edit, edit.term == other):
                yield on_right, edit

    def cheap(kinds: Sequence[Kind], *places: bool) -> Iterator[_Edit]:
        for kind, on_right in product(kinds, places):
            for edit in varied[on_right].of(kind):
                if not edit.place.binders and not _rewrites_binder(edit):
                    yield on_right, edit
                elif len(costly) < _MOST_VARIATIONS:
                    costly.append((on_right, edit))

    if statement.op == "=":
        yield from screened(cheap(KINDS[:_LIKELY], True, False))
        yield from factor_proposals(statement, screen) if with_factors else ()
        yield from screened(cheap(KINDS[_LIKELY:], True, False))
    else:  # any edit that makes a factor on the left constant would pass, so those come last
        yield from screened(cheap(KINDS, True))
        yield from lost_factor_proposals(statement, screen) if with_factors else ()
        yield from screened(cheap(KINDS, False))
    written = [{place.term for place in places(side)} for side in sides[::-1]]
    # What both sides share is seldom the slip.
    costly.sort(key=lambda pair: _context(pair[1].place) in written[pair[0]])
    yield from screened(costly)


def _context(place: Place) -> Node:
    return place.term if place.parent is None or place.term.children else place.parent


def _rewrites_binder(edit: Variation) -> bool:
    if edit.kind in ("sign", "off-by-one", "constant", "added factor"):
        return False
    return not _binders(edit.new) <= _binders(edit.old)


@lru_cache(maxsize=1 << 10)
def _binders(node: Node) -> frozenset[Node]:
    return frozenset([node] if isinstance(node, Binder) else []).union(
        *map(_binders, node.children)
    )


def _vocabulary(side: Term) -> list[Term]:
    """What an edit may borrow from the other side: atoms, and a few short sums."""
    parts = [place.term for place in places(side) if not place.term.free - side.free]
    sums = [
        t for t in parts if isinstance(t, Apply) and t.op == "add" and t != side and size(t) <= 4
    ]
    own = atoms(side)
    for atom in own:  # grows as it goes, by what each name is defined from
        if isinstance(atom, Named) and len(own) < _MOST_ATOMS:
            own += [inner for inner in atoms(atom.body) if inner not in own]
    own = [atom for atom in own if not isinstance(atom, Symbol) or atom.name in side.free]
    return own + list(dict.fromkeys(sums))[:3]


def is_wrong_part(edit: Variation, other: Term) -> bool:
    """Whether it mends a real rearrangement, and does more than give some letter a value.

    Where σ is 1, or a is b, an edit takes a letter away, or makes the two sides alike.
    """
    before = edit.place.replaced(edit.old)
    is_rounding = any(getattr(x, "op", "") in _ON_PART for x in (edit.old, edit.new))
    if edit.place.is_bound or is_rounding or other == ZERO:
        return False
    if len(names(before) ^ names(other)) > 1:
        return False
    if edit.term == other or max(size(before), size(other)) <= _SHORT or _is_trivial(edit, False):
        return False
    return names(edit.term, other) == names(before, other) or names(edit.new) > names(edit.old)


def _is_trivial(edit: Variation, identical: bool) -> bool:
    """Whether the edit mends the step by taking its content away."""
    old = edit.place.replaced(edit.old)
    if identical and (size(old) == 1 or 2 * size(edit.term) < size(old) - 2):
        return True
    return idle_parts(edit.term) > idle_parts(old)


@lru_cache(maxsize=64)
def idle_parts(term: Term) -> int:
    """How often a term does what no author writes, as in `x - x`, `0·x`, `n·n` and `√(n²)`."""
    count = 0
    for part in written_terms(term):
        match part:
            case Apply("add", args):
                count += any(-arg in args for arg in args)
            case Apply("mul", args):
                count += ZERO in args or len(free := [a for a in args if a.free]) > len(set(free))
            case Apply("pow", args):
                count += ZERO in args or args[0] == ONE
            case Apply("sqrt", (Apply("pow", (_, Number(2))),)):
                count += 1
            case Apply("log", (Apply("exp"),)) | Apply("exp", (Apply("log"),)):
                count += 1
            case Apply("div", (top, bottom)):
                count += top in (bottom, ZERO)
            case Iterated(upper=Apply("neg")):
                count += 1
            case Integral() as whole:
                count += whole.lower == whole.upper
    return count
