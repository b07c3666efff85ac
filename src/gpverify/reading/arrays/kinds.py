"""Which letters are numbers, vectors and matrices, from their type and from how they are used."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeVar

from gpverify.library.arrays import ARRAY_LAWS, DIRICHLET, MULTINOMIAL
from gpverify.reading.arrays.notation.forms import Form, is_bold, is_capital, key, leaves, letter_of
from gpverify.reading.arrays.shapes import Kind
from gpverify.reading.arrays.sizes import Misfit
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import ArrayOp, op
from gpverify.syntax.terms import ONE, Node, Opaque, Term

T = TypeVar("T")
USUAL_SCALARS = frozenset("σλτηρκnNπ")
_MOST_TRIES = 80
_OTHERS: dict[Kind, tuple[Kind, ...]] = {
    "scalar": ("vector", "matrix"),
    "vector": ("scalar", "row"),
    "matrix": ("vector", "scalar", "row"),
    "row": ("vector",),
}


class Basis(IntEnum):
    DEFAULT = 0
    POSITION = 1  # as `b` in `Ab`
    NUMBER = 2  # it stands where only a number can
    USE = 3  # it is transposed, or the like
    TYPE = 4  # it is bold
    WORDS = 5
    SHAPE = 6


class Vote(NamedTuple):
    basis: Basis
    kind: Kind


def array_kind(name: str) -> Kind:
    return "matrix" if is_capital(name) else "vector"


def by_default(name: str) -> Vote:
    """For a letter in a formula about arrays, of which nothing else is known."""
    if name.startswith("∇"):
        is_matrix = name[1] == "²" or is_capital(name.partition("(")[2].rstrip(")"))
        return Vote(Basis.TYPE, "matrix" if is_matrix else "vector")
    if is_bold(name):
        return Vote(Basis.TYPE, array_kind(name))
    is_matrix = is_capital(name) and letter_of(name) not in USUAL_SCALARS and "(" not in name
    return Vote(Basis.DEFAULT, "matrix" if is_matrix else "scalar")


def votes(term: Node, is_array: Callable[[str], bool]) -> Iterator[tuple[str, Vote]]:
    """What the use of its letters shows. `is_array` tells those that are known to be arrays."""
    for name, vote, before in _uses(term):
        if before is None or _awaits_array(before, is_array):
            yield name, vote


@lru_cache(maxsize=1 << 13)
def _uses(node: Node) -> tuple[tuple[str, Vote, Term | None], ...]:
    """Each vote, with the factor that has to await an array for it to count, if there is one."""
    found: list[tuple[str, Vote, Term | None]] = []
    arrays: Iterable[Node] = ()
    numbers: Iterable[Node] = ()
    match node:
        case ArrayOp("transpose" | "norm1") | Opaque(Form.NORM | Form.DIAG | Form.INNER):
            arrays = node.children
        case ArrayOp("trace" | "det" | "rank" | "kronecker") | Opaque(Form.FROBENIUS):
            found += ((k, Vote(Basis.USE, "matrix"), None) for x in node.children if (k := key(x)))
        case Opaque(Form.IDENTITY | Form.ONES | Form.ZEROS, sizes):
            numbers = [x for size in sizes for x in leaves(size)]
        case Opaque(Form.LAW, (name, *args)):
            law = ARRAY_LAWS[key(name) or ""]
            numbers = [x for x, letters in zip(args, law.shapes, strict=True) if not letters]
            if law in (DIRICHLET, MULTINOMIAL):  # the others are laws of numbers as well
                arrays = [x for x in args if x not in numbers]
        case t.Apply("div", (_, inside)) | t.Apply(_, (inside,)) if node.op not in ("neg", "abs"):
            numbers = _plain_parts(inside)
        case t.Apply("pow", (base, exponent)):
            numbers = [*_plain_parts(exponent), *[base] * (not is_capital(key(base) or "X"))]
        case t.Apply("mul", parts):
            found += ((k, Vote(Basis.USE, "matrix"), None) for k in _sandwiched(parts))
            for place, (before, part) in enumerate(pairwise(parts), 2):
                is_last = all(isinstance(x, ArrayOp) for x in parts[place : place + 1])
                letter = key(part) if is_last or is_capital(key(part) or "x") else None
                if letter and letter_of(letter) not in USUAL_SCALARS:
                    is_applied = letter_of(letter) in "uvwxyz"
                    vote = Vote(Basis.POSITION, array_kind(letter))
                    found += (
                        (letter, vote, x) for x in (_summands(before) if is_applied else [before])
                    )
        case t.Iterated():
            numbers = [node.var, *leaves(node.lower), *leaves(node.upper)]
    for array in arrays:
        basis = Basis.USE if key(array) else Basis.POSITION
        found += ((k, Vote(basis, array_kind(k)), None) for k in _last_factors(array))
    found += ((k, Vote(Basis.NUMBER, "scalar"), None) for x in numbers if (k := key(x)))
    return tuple(dict.fromkeys([*found, *[use for x in node.children for use in _uses(x)]]))


def _summands(term: Term) -> Sequence[Term]:
    return term.args if isinstance(term, t.Apply) and term.op == "add" else [term]


def _sandwiched(parts: Sequence[Term]) -> Iterator[str]:
    """The capitals A of `xᵀAx` and `xᵀA⁻¹x`, and both of `PAP⁻¹`. No number stands so."""
    for first, middle, last in zip(parts, parts[1:], parts[2:], strict=False):
        inner = middle.args[0] if isinstance(middle, t.Apply) and middle.op == "pow" else middle
        is_similar = last == first**-ONE or first == last**-ONE
        if is_similar or first == op("transpose", last):
            names = map(key, (inner, first, last) if is_similar else (inner,))
            yield from (k for k in names if k and is_capital(k) and letter_of(k) != "N")


def _awaits_array(factor: Term, is_array: Callable[[str], bool]) -> bool:
    match factor:
        case ArrayOp("transpose", (inside,)):
            return not is_capital(key(inside) or "x") or _awaits_array(inside, is_array)
        case t.Apply("pow", (base, exponent)) if exponent == -ONE:
            return _awaits_array(base, is_array) or any(
                _awaits_array(x, is_array) for x in leaves(base)
            )
    name = key(factor)
    return name is not None and is_capital(name) and is_array(name)


def _plain_parts(number: Term) -> list[Term]:
    """The letters of a number that has no array in it, as `n - p` and `2σ²` have not."""
    is_plain = all(isinstance(x, t.Symbol | t.Indexed | t.Number | t.Apply) for x in number.walk())
    found = list(leaves(number))
    has_bars = any(isinstance(x, t.Apply) and x.op == "abs" for x in number.walk())
    return found if is_plain and not has_bars else []


def _last_factors(array: Node) -> Iterator[str]:
    """The letter at the end of each summand, as y and β are in `y - Xβ`."""
    match array:
        case t.Apply("add" | "neg", parts):
            for part in parts:
                yield from _last_factors(part)
        case t.Apply("mul", (*_, last)) | t.Apply("div", (last, _)):
            yield from _last_factors(last)
        case _ if (name := key(array)) and letter_of(name) not in USUAL_SCALARS:
            yield name


def fitted(
    known: Mapping[str, Vote], attempt: Callable[[Mapping[str, Kind]], T]
) -> tuple[T, dict[str, Kind]]:
    """What `attempt` gives under the kinds nearest to the votes that fit, and the kinds changed."""
    usual = {name: vote.kind for name, vote in known.items()}
    pending: deque[dict[str, Kind]] = deque([{}])
    seen: list[dict[str, Kind]] = []
    first: Misfit | None = None
    while pending and len(seen) < _MOST_TRIES:
        if (changed := pending.popleft()) in seen:
            continue
        seen.append(changed)
        try:
            return attempt(usual | changed), changed
        except Misfit as misfit:
            first = first or misfit
            if misfit.sizes and ONE not in misfit.sizes:
                continue
            names = dict.fromkeys(k for x in leaves(misfit.part) if (k := key(x)) in known)
            options = [
                (n, kind)
                for n in names
                if n and n not in changed
                for kind in _alternatives(n, known[n])
            ]
            options.sort(key=lambda option: (option[1] == "row", known[option[0]].basis))
            pending += [{**changed, name: kind} for name, kind in options]
    assert first
    raise first


def _alternatives(name: str, vote: Vote) -> Iterator[Kind]:
    for kind in _OTHERS[vote.kind] if vote.basis < Basis.SHAPE else ():
        if vote.kind == "scalar":
            is_allowed = vote.basis < Basis.NUMBER and (kind == "vector" or is_capital(name))
        elif kind == "scalar":
            is_allowed = vote.basis < Basis.USE
        else:
            is_allowed = vote.basis < Basis.WORDS if vote.kind == "matrix" else True
        if is_allowed and (kind != "row" or vote.kind == "vector"):
            yield kind
