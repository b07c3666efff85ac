"""Small edits to one side that may mend a false identity."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from gpverify.audit.diagnosis.factors import factor_proposals, lost_factor_proposals
from gpverify.audit.diagnosis.screen import Proposal, Screen, with_sides
from gpverify.audit.diagnosis.slips import (
    KINDS,
    Kind,
    Place,
    Variation,
    atoms,
    places,
    size,
    variations,
)
from gpverify.audit.diagnosis.wording import describe
from gpverify.claims.statements import Relation
from gpverify.syntax.terms import (
    ONE,
    ZERO,
    Apply,
    Binder,
    Integral,
    Named,
    Node,
    Number,
    Symbol,
    Term,
)

_LIKELY = KINDS.index("constant")
_MOST_VARIATIONS, _MOST_ATOMS = 6000, 12


def edit_proposals(statement: Relation, screen: Screen) -> Iterator[Proposal]:
    """Those that pass the screen. The likely and cheap ones are tried first."""
    costly: list[tuple[bool, Variation]] = []

    def screened(edits: Iterable[tuple[bool, Variation]]) -> Iterator[Proposal]:
        for on_right, edit in edits:
            if screen.exhausted:
                return
            lhs, rhs = (statement.lhs, edit.term) if on_right else (edit.term, statement.rhs)
            if screen.passes(lhs, rhs) and not _is_trivial(edit, lhs == rhs):
                side = "right" if on_right else "left"
                yield Proposal(f"on the {side}, {describe(edit)}", with_sides(statement, lhs, rhs))

    def cheap(kinds: Sequence[Kind], *sides: bool) -> Iterator[tuple[bool, Variation]]:
        for kind, on_right in product(kinds, sides):
            side, other = (statement.lhs, statement.rhs)[:: -1 if on_right else 1]
            for edit in variations(side, _vocabulary(other), (kind,)):
                if not edit.place.binders and not _rewrites_binder(edit):
                    yield on_right, edit
                elif len(costly) < _MOST_VARIATIONS:
                    costly.append((on_right, edit))

    if statement.op == "=":
        yield from screened(cheap(KINDS[:_LIKELY], True, False))
        yield from factor_proposals(statement, screen)
        yield from screened(cheap(KINDS[_LIKELY:], True, False))
    else:  # any edit that makes a factor on the left constant would pass, so those come last
        yield from screened(cheap(KINDS, True))
        yield from lost_factor_proposals(statement, screen)
        yield from screened(cheap(KINDS, False))
    written = [{place.term for place in places(side)} for side in (statement.rhs, statement.lhs)]
    # What both sides share is seldom the slip.
    costly.sort(key=lambda pair: _context(pair[1].place) in written[pair[0]])
    yield from screened(costly)


def _context(place: Place) -> Node:
    return place.term if place.parent is None or place.term.children else place.parent


def _rewrites_binder(edit: Variation) -> bool:
    if edit.kind in ("sign", "off-by-one", "constant", "added factor"):
        return False
    return not set(_binders(edit.new)) <= set(_binders(edit.old))


def _binders(term: Term) -> list[Node]:
    return [part for part in term.walk() if isinstance(part, Binder)]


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


def _is_trivial(edit: Variation, identical: bool) -> bool:
    """Whether the edit mends the step by taking its content away."""
    old = edit.place.replaced(edit.old)
    if identical and (size(old) == 1 or 2 * size(edit.term) < size(old) - 2):
        return True
    return idle_parts(edit.term) > idle_parts(old)


def idle_parts(term: Term) -> int:
    """How often a term does what no author writes, as in `x - x`, `0·x`, `n·n` and `√(n²)`."""
    count = 0
    for place in places(term):
        match place.term:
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
            case Integral() as whole:
                count += whole.lower == whole.upper
    return count
