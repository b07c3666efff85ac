"""The symbol table that the parser consults: what is declared, what is defined, and how."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, Head, arguments, only_head
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, plain
from gpverify.reading.latex.symbols.usage import (
    INDEX_LETTERS,
    Usage,
    family_name,
    is_transpose,
    pattern_of,
    script_pieces,
)
from gpverify.syntax.names import INVERSE as INVERSE
from gpverify.syntax.names import SLOT, family_key
from gpverify.syntax.terms import Randomness, Term

SQUARED = "²"
_OPERATORS = ("exp", "log", "ln", "lim", "max", "min", "sup", "inf", "argmax", "argmin")
NATURAL = 0  # stands for the base e


@dataclass(frozen=True)
class Signature:
    """The left side of a definition.

    `name` is that of a symbol, or ends in SLOT for a family and in SQUARED for a square.
    `separators` is None unless it is a function. An argument that is not a name is `None` among
    the `parameters`, and matches only its own text.
    """

    name: str
    base: str
    indices: tuple[str, ...] = ()
    separators: str | None = None
    texts: tuple[str, ...] = ()
    parameters: tuple[str | None, ...] = ()
    is_expectation: bool = False  # an upright E, or one with square brackets

    @property
    def key(self) -> tuple[object, ...]:
        return self.separators, self.texts, len(self.indices)

    @property
    def is_conditional(self) -> bool:
        return "|" in (self.separators or "")

    @property
    def slots(self) -> tuple[str | None, ...]:
        return *self.indices, *self.parameters


@dataclass(frozen=True, eq=False)
class Definition:
    """A definition in force. It is `stated` by a directive, or else taken from the page."""

    left: Signature
    body: Span
    source: str
    stated: bool


def inner_product(head: Head, cursor: Cursor) -> str | None:
    """The name of `yᵀy`, consuming the second `y`, if that is what stands here."""
    transposed = len(head.power) == 1 and (is_transpose(head.power) or head.power[0].name == "T")
    if not transposed or cursor.peek().name != head.base or not head.letters[0].islower():
        return None
    start, other = cursor.at, cursor.head()
    if other.name == head.name and not other.power:
        return f"{head.name}ᵀ{head.name}"
    cursor.at = start
    return None


def prefixed(cursor: Cursor) -> bool:
    """Whether a `Δ` here could be the start of a name such as `Δx`."""
    after = cursor.peek(1).name
    return cursor.peek().name == "Δ" and bool(after) and after not in v.WORDS


def read_head(cursor: Cursor, merge_prefix: bool = True) -> Head:
    if merge_prefix and prefixed(cursor):
        delta, head = cursor.take(), cursor.head()
        token = head.token._replace(text="Δ" + head.base, start=delta.start)
        return Head(token, head.below, head.label, head.power, head.primes)
    return cursor.head()


def signature(tokens: Tokens) -> Signature:
    """The left side of a definition, or a refusal if these tokens cannot be one."""
    cursor = Cursor(tokens)
    wrong = Refusal(
        "the left side of a definition is a symbol, a family such as U_i, or a call such as f(x)",
        cursor.peek().start,
    )
    if cursor.peek().kind != "name" or cursor.peek().text in _OPERATORS:
        raise wrong
    head = read_head(cursor)
    if (defined := _defined_name(head, cursor)) is None:
        raise wrong
    name, indices = defined
    if cursor.done:
        return Signature(name, head.base, indices)
    group = cursor.take()
    parts, separators = arguments(group)
    if not cursor.done or group.opener not in ("(", "[") or not all(parts):
        raise wrong
    names = [found.name if (found := only_head(unsquared(part))) else None for part in parts]
    if head.name in _names_in(group) and not separators and None in names:
        raise wrong  # p(1-p) is a product
    texts = tuple(plain(part) for part in parts)
    is_expectation = head.base == "E" and (head.token.upright or group.opener == "[")
    return Signature(name, head.base, indices, separators, texts, tuple(names), is_expectation)


def _defined_name(head: Head, cursor: Cursor) -> tuple[str, tuple[str, ...]] | None:
    """A signature's name and indices. The only powers that it may have are `σ²` and `F^{-1}(u)`."""
    if product := inner_product(head, cursor):
        return product, ()
    pattern = pattern_of(head, INDEX_LETTERS)
    slots = zip(script_pieces(head), pattern, strict=True)
    indices = tuple(plain(piece) for piece, slot in slots if slot == SLOT)
    if len(set(indices) & INDEX_LETTERS) != len(indices):
        indices = ()  # a_{i+1} and a_{ii} are single names
    inverse = plain(head.power) == "-1" and not (cursor.done or indices)
    if plain(head.power) not in ("", "2") and not inverse:
        return None
    name = family_key(family_name(head, pattern)) if indices else head.name
    return name + (INVERSE if inverse else SQUARED if head.power else ""), indices


def unsquared(tokens: Tokens) -> Tokens:
    """`σ` for `σ^2`, which as a parameter or argument is one quantity."""
    return tokens[:-2] if plain(tokens[-2:]) == "^2" and only_head(tokens[:-2]) else tokens


def _names_in(group: Token) -> set[str]:
    return {token.name for token in group.items}


@dataclass(frozen=True)
class Said:
    """What a page says about its conventions, at one display."""

    # What the words call an argument of a law, given the law and the argument's plain text.
    called: Callable[[str, str], frozenset[str]] = lambda law, argument: frozenset()
    bases: tuple[int, ...] = (NATURAL,)  # that `\log` may have, the likeliest first
    is_base_stated: bool = False
    is_uniform_discrete: bool = False


@dataclass(frozen=True)
class Unknowns:
    """Which names stand for densities and for functions that have no formula."""

    laws: Mapping[str, str] = field(  # the joint law of each letter
        default_factory=lambda: dict.fromkeys(["p", "P", "Pr", "ℙ"], "p") | dict.fromkeys("qQ", "q")
    )
    functions: frozenset[str] = frozenset()  # smooth ones
    usual: Mapping[str, Token] = field(default_factory=dict)  # the brackets that a bare `q` lacks
    any_call: bool = False  # each call that has no definition is of an unknown function
    any_argument: bool = False  # what a density has in the place of a variable is taken for one
    any_range: bool = False  # an integral with no bounds has ends that only name its range
    has_events: bool = False  # so that `p(A ∪ B)` is a probability
    subscript: str = ""  # that all its moments have, as in `E_θ[X]`, and so may be left out
    is_guess: bool = False  # each name in a density is a variable, although none is declared


@dataclass(frozen=True)
class Drawn:
    """The variables that have a named law or are given in one, by name or by `family_key`."""

    keys: frozenset[str] = frozenset()
    constants: frozenset[str] = frozenset()  # the other names in the laws
    sizes: Mapping[str, tuple[Tokens, Tokens]] = field(default_factory=dict)  # of a bare sample `y`
    given: frozenset[str] = frozenset()  # the data on which these laws are conditional
    obscure: frozenset[str] = frozenset()  # variables with some other law
    singles: frozenset[str] = frozenset()  # letters that stand for one member of a sample
    aliases: Mapping[str, str] = field(default_factory=dict)  # the variable of a value, as N of k
    has_density_f: bool = False  # a bare `f(x)` is a density
    is_of_page: bool = False


class Table:
    """What is known about each name at one place of a page."""

    def __init__(self) -> None:
        self.usage = Usage()
        self.declared: set[str] = set()
        self.nonnegative: set[str] = set()  # declared in so many words, as by `σ > 0`
        self.variables: set[str] = set()  # used as numbers, with no domain stated
        self.definitions: dict[str, tuple[Definition, ...]] = {}
        self.matrices: set[str] = set()
        # The ends of a variable's range, for integrals and sums that do not state them.
        self.supports: dict[str, tuple[Term, Term]] = {}
        self.said = Said()
        self.random: dict[str, Randomness] = {}  # by the name of a symbol or the key of a family
        self.guesses_random = False  # moments are read although their letters are not declared
        self.unknowns = Unknowns()
        self.drawn: Drawn | None = None

    @property
    def reads_densities(self) -> bool:
        return self.unknowns.is_guess or (bool(self.random) and not self.guesses_random)

    @property
    def reads_moments(self) -> bool:
        """Otherwise `P(A)` is an unknown number, and `E[X]` needs a definition."""
        return self.guesses_random or bool(self.random)

    def value_of(self, name: str, indices: int = 0) -> Definition | None:
        """The definition of a symbol or family."""
        for definition in self.definitions.get(name, ()):
            if definition.left.key == (None, (), indices):
                return definition
        return None

    def functions(self, name: str) -> list[Definition]:
        return [d for d in self.definitions.get(name, ()) if d.left.separators is not None]

    def is_mean(self, name: Token, after: Token) -> bool:
        """Whether an italic E with no brackets after it is an expectation."""
        return not self.is_value(name.name) and self.usage.may_be_mean(name.name, after)

    def is_value(self, name: str) -> bool:
        """Whether the name is known to stand for a number."""
        listed = name in self.declared or name in self.variables
        return listed or bool(self.value_of(name) or self.value_of(name + SQUARED))
