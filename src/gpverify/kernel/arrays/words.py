"""Polynomials in matrices, whose factors keep their order, and those that are known to be 0."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, Protocol, TypeAlias

from gpverify.kernel.arrays.scalars import NIL, UNIT, Coefficient
from gpverify.kernel.errors import Rejected
from gpverify.syntax.terms import Term

Kind: TypeAlias = Literal[
    "symbol", "inverse", "root", "ones", "unit", "block", "total",
    "kronecker", "vec", "diag", "hadamard", "centred", "moment",
]  # fmt: skip
MOST_WORDS = 3000
_SEAL = object()


@dataclass(eq=False)
class Letter:
    """A matrix that the normal form does not take apart. `rank` orders the letters."""

    term: Term
    rows: Term
    columns: Term
    kind: Kind
    rank: str
    parts: tuple["Poly", ...] = ()
    is_flipped: bool = False  # it is the transpose of what `kind` and `parts` describe
    flipped: "Letter" = field(init=False, repr=False)


Word: TypeAlias = tuple[Letter, ...]  # a product; the empty one is an identity matrix


def order(word: Word) -> tuple[int, list[str]]:
    """Longer words come later. A moment counts as long, so that it gives way to its value."""
    return sum(6 if x.kind == "moment" else 1 for x in word), [x.rank for x in word]


def flipped(word: Word) -> Word:
    return tuple(letter.flipped for letter in reversed(word))


@dataclass(frozen=True)
class Poly:
    rows: Term
    columns: Term
    terms: dict[Word, Coefficient]

    def __hash__(self) -> int:
        return hash(frozenset(self.terms))

    def __add__(self, other: "Poly") -> "Poly":
        if (self.rows, self.columns) != (other.rows, other.columns):
            raise Rejected("the shapes of two summands may differ")
        return self.like([*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: "Poly") -> "Poly":
        return self + other.scaled(-UNIT)

    def __mul__(self, other: "Poly") -> "Poly":
        if self.columns != other.rows:
            raise Rejected("the shapes of two factors may not fit")
        if len(self.terms) * len(other.terms) > MOST_WORDS:
            raise Rejected(f"a product has more than {MOST_WORDS:,} terms")
        pairs = [(u + w, c * d) for u, c in self.terms.items() for w, d in other.terms.items()]
        return Poly(self.rows, other.columns, {}).like(pairs)

    def scaled(self, factor: Coefficient) -> "Poly":
        return self.like((word, value * factor) for word, value in self.terms.items())

    def like(self, pairs: Iterable[tuple[Word, Coefficient]]) -> "Poly":
        """The sum of these words, which have this one's shape."""
        terms: dict[Word, Coefficient] = {}
        for word, value in pairs:
            terms[word] = terms[word] + value if word in terms else value
        return Poly(self.rows, self.columns, {w: c for w, c in terms.items() if c})

    @property
    def transposed(self) -> "Poly":
        return Poly(self.columns, self.rows, {flipped(w): c for w, c in self.terms.items()})

    @property
    def constant(self) -> Coefficient:
        return self.terms.get((), NIL)


def identity(size: Term) -> Poly:
    return Poly(size, size, {(): UNIT})


def product(word: Word, size: Term | None = None) -> Poly:
    """One word. If it may be empty, `size` is its number of rows."""
    if any(a.columns != b.rows for a, b in pairwise(word)):
        raise Rejected("the shapes of two factors may not fit")
    if not word:
        assert size is not None
        return identity(size)
    return Poly(word[0].rows, word[-1].columns, {word: UNIT})


@dataclass(frozen=True, eq=False)
class Zero:
    """A polynomial that is 0 wherever the hypotheses hold."""

    poly: Poly
    seal: object = field(repr=False)

    def __post_init__(self) -> None:
        if self.seal is not _SEAL:
            raise TypeError("only the kernel knows a polynomial to be 0")
        object.__setattr__(self, "seal", None)


Multiple: TypeAlias = tuple[Coefficient, Word, Zero, Word]


def _known(poly: Poly) -> Zero:
    return Zero(poly, _SEAL)


def combination(multiples: Iterable[Multiple]) -> Zero:
    """`Σ c · left · zero · right`, multiplied out."""
    parts = []
    for factor, left, zero, right in multiples:
        if type(zero) is not Zero:
            raise Rejected("a multiple is not of a polynomial that is known to be 0")
        poly = zero.poly
        parts.append(
            (product(left, poly.rows) * poly * product(right, poly.columns)).scaled(factor)
        )
    if len({(part.rows, part.columns) for part in parts}) != 1:
        raise Rejected("the multiples differ in shape")
    return _known(parts[0].like(pair for part in parts for pair in part.terms.items()))


class Simplifier(Protocol):
    """The search's part. The kernel multiplies out what it returns, so it can only cost a proof."""

    def add(self, zero: Zero) -> None: ...

    def multiples(self, poly: Poly) -> list[Multiple]:
        """What to subtract, so that equal polynomials are likely to come out alike."""


# It is given the only way to divide: a reciprocal, which is None unless it is shown to exist.
MakeSimplifier: TypeAlias = Callable[[Callable[[Coefficient], Coefficient | None]], Simplifier]
