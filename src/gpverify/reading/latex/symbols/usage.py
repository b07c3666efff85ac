"""What the formulas of a page show about their letters, before any of them is parsed."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

from gpverify.claims.causes import Cause
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Cursor, Head, arguments, heads, only_head, pieces
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import (
    Token,
    Tokens,
    descend,
    has,
    plain,
    split,
    without_layout,
)
from gpverify.syntax.names import SLOT, with_script

# The pieces of a name's scripts, with SLOT for each index and "^" before the superscript.
Pattern = tuple[str, ...]
INDEX_LETTERS = frozenset("ijkl")
SEQUENCE_LETTERS = ("n", "m", "t")
_COUNTERS = frozenset("ijklmnt")
AVERAGED = frozenset("XYZ")  # `EXY` is the mean of XY, unless E is a number elsewhere
_NOT_ELEMENTARY = frozenset([*"∫∑∏!…∂'′", r"\binom", r"\choose"])
_SPECIAL_NAMES = ("Γ", "γ", "B", "ψ", "Ψ", "ζ", "H", "E", "𝔼", "lim")
_OFTEN_RANDOM = AVERAGED | frozenset("NMTUW")


def script_pieces(head: Head) -> list[Tokens]:
    caret = [[head.token._replace(kind="sign", text="^")]] if head.label else []
    return [*pieces(head.below), *caret, *pieces(head.label)]


def pattern_of(head: Head, indices: Collection[str]) -> Pattern:
    return tuple(
        SLOT if any(token.name in indices for token in descend(piece)) else plain(piece)
        for piece in script_pieces(head)
    )


def family_name(head: Head, pattern: Pattern) -> str:
    below, _, above = "".join(pattern).partition("^")
    stem = with_script(head.base, "_", below.rstrip(SLOT))
    return with_script(stem, "^", above) + "′" * head.primes


def sequences_in(tokens: Tokens, index: str) -> frozenset[str]:
    """The letters whose one subscript holds this index."""
    found = (head for head, _ in heads(tokens) if pattern_of(head, [index]) == (SLOT,))
    return frozenset(head.base for head in found)


def is_transpose(power: Tokens) -> bool:
    last = power[-1] if power else None
    return last is not None and (last.sign == "⊤" or (last.name == "T" and last.upright))


def is_atom(tokens: Tokens) -> bool:
    """One name or one unsigned number."""
    return only_head(tokens) is not None or all(t.kind == "digit" or t.sign == "." for t in tokens)


def _starts_term(token: Token) -> bool:
    return token.kind in ("name", "group") or token.sign in ("∑", "∏", "|", r"\frac")


def _starts_with_multiple(script: Tokens) -> bool:
    return len(script) > 1 and script[0].text in set("23456789") and script[1].name in _COUNTERS


def _with_elementary_formula(tokens: Tokens) -> set[str]:
    """The name of a function of plain letters that is first set equal to such a formula."""
    rows = tokens[0].items if len(tokens) == 1 else tokens  # of an environment
    left, *values = split(without_layout(rows), ["=", ":=", "≡"])
    if not (values and len(left) == 2 and left[0].name and left[1].opener == "("):
        return set()
    parts = [only_head(part) for part in arguments(left[1])[0]]
    is_general = all(parts) and len({part.name for part in parts if part}) == len(parts)
    inside = [token for value in values for token in descend(value)]
    is_special = has(inside, _NOT_ELEMENTARY) or any(
        token.name in (left[0].name, *_SPECIAL_NAMES) for token in inside
    )
    return {left[0].name} if is_general and inside and not is_special else set()


@dataclass
class Usage:
    families: dict[str, tuple[Pattern, ...]] = field(default_factory=dict)  # by base letter
    ranges: dict[str, tuple[Tokens, Tokens]] = field(default_factory=dict)  # by index
    variables: dict[str, None] = field(default_factory=dict)  # of integration, the latest last
    values: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)
    # Those that the page gives a meaning, as `B(p, q) = p + q` does, and so no special functions.
    own_functions: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)  # the A of `P(A)` and of `P(B | A)`
    has_phase: bool = False  # such as e^{jω}, whose j engineers take for the imaginary unit
    has_sequence_i: bool = False  # as in `I_n = n I_{n-1}`, so that I_n is no identity matrix
    applies_big_phi: bool = False  # to anything, so that a φ beside it is the normal density
    is_e_number: bool = False  # an E stands where no expectation can
    is_e_named: bool = False  # it stands alone, so the words say what it is
    has_means: bool = False  # an E stands before brackets, or before a letter such as X
    counts: set[str] = field(default_factory=set)  # letters that end a range
    samples: dict[str, str] = field(default_factory=dict)  # the n of each x_1, …, x_n, by its x
    transposed: set[str] = field(default_factory=set)
    # After `α_t = 1 - β_t`, α leads β: both are families once α is seen at another index.
    leads: dict[str, frozenset[str]] = field(default_factory=dict)
    stepped: set[str] = field(default_factory=set)  # letters seen at an index such as t-1 or 2
    multiples: set[tuple[str, str]] = field(default_factory=set)  # ("x", "2") after x_{2i-1}

    def observe(self, tokens: Tokens) -> set[str]:
        """Learn from a formula, and give the letters that have become indices or families."""
        indices, known_ranges = set(INDEX_LETTERS), set(self.ranges)
        everything = list(descend(tokens))
        for level in (tokens, *[token.items for token in everything if token.items]):
            if has(level, "∑∏∫="):
                self._observe_operators(level, indices)
        found = list(heads(tokens))
        in_formula = only_head(tokens) is None and not has(tokens, ":")
        dotted = has(everything, "…")
        firsts = {head.base for head, _ in found if dotted and plain(head.below) == "1"}
        lasts = [head.below for head, _ in found if head.base in firsts]
        ends = {below[0].name for below in lasts if len(below) == 1} - {""}  # the n of x_1, …, x_n
        self.counts |= ends
        changed = self.ranges.keys() - known_ranges
        zeroths = {head.base for head, _ in found if dotted and plain(head.below) == "0"}
        self.samples |= {base: min(ends) for base in firsts - zeroths if len(ends) == 1}
        self.is_e_named |= len(found) == 1 and plain(tokens) == "E"
        self.has_means |= any(
            head.name == "E" and (after.text in ("(", "[", "|") or after.name in _OFTEN_RANDOM)
            for head, after in found
        )
        for head, after in found:
            self._observe_role(head, after, in_formula)
            if not (head.below or head.label):
                continue
            is_listed = head.base in firsts or len(head.below) > 1  # β_p x_{ip}
            pattern = pattern_of(head, indices | ends if is_listed else indices)
            changed |= self._add_family(head.base, pattern)
            if has(head.below, "+-") or plain(head.below).lstrip("0").isdigit():
                self.stepped.add(head.base)
            if has(head.below, "+-") and _starts_with_multiple(head.below):
                self.multiples.add((head.base, head.below[0].text))
        left, *values = split(tokens, ["=", ":=", "≡"])
        changed |= self.observe_sequence(left, values[0] if values else ())
        members = {plain(head.below) for head, _ in found if head.base == "I"}
        if len(members) > 1 and (own := only_head(left)) and own.base == "I":
            self.has_sequence_i |= all(token.kind != "environment" for token in everything)
        self.own_functions |= _with_elementary_formula(tokens)
        return changed | self._follow({head.base for head, _ in found})

    def _observe_role(self, head: Head, after: Token, in_formula: bool) -> None:
        """Note a name as called (`f(x)`), as a number (`a + 1`) or as transposed (`Xᵀy`)."""
        if after.opener == "(":
            parts, _ = arguments(after)
            self.applies_big_phi |= head.name == "Φ"
            if not head.power and (len(parts) > 1 or only_head(parts[0])):
                self.called.add(head.name)
            if head.name in ("P", "Pr", "ℙ") and (event := only_head(parts[-1])):
                self.events.add(event.base)
        elif in_formula and after.text != "[":
            self.values.add(head.name)
            self.is_e_number |= head.name == "E" and not _starts_term(after)
        if self.has_means and not self.is_e_number:
            self.values.discard("E")
        factors = head.power[:3] if head.name == "e" else ()
        self.has_phase |= any(t.name == "j" for t in factors) and "_j" not in plain(factors)
        if is_transpose(head.power) and after.name != head.base:
            self.transposed.add(head.name)

    @property
    def sample_size(self) -> str | None:
        """The n, if every family of the page is listed as `x_1, …, x_n` is."""
        sizes = {self.samples.get(base) for base in self.families}
        return sizes.pop() if len(sizes) == 1 else None

    def may_be_mean(self, name: str, after: Token) -> bool:
        """Whether a name before this token may be an expectation, as in `EX`, `E|X|` and `Eθ̂`."""
        return name == "E" and self.has_means and not self.is_e_number and _starts_term(after)

    def _add_family(self, base: str, pattern: Pattern) -> set[str]:
        known = self.families.get(base, ())
        if SLOT not in pattern or pattern in known:
            return set()
        self.families[base] = tuple(sorted((*known, pattern), key=lambda p: -p.count(SLOT)))
        return {base}

    def observe_sequence(self, left: Tokens, right: Tokens) -> set[str]:
        """Learn from `left = right`, and give the letters that have become families."""
        head = only_head(left)
        if head is None or plain(head.below) not in SEQUENCE_LETTERS:
            return set()
        led = sequences_in(right, plain(head.below))
        if led and head.base not in led:
            self.leads[head.base] = self.leads.get(head.base, frozenset()) | led
        return self._follow({head.base})

    def _follow(self, pending: set[str]) -> set[str]:
        """Make families of the sequences that these letters lead, and give the new ones."""
        changed = set[str]()
        while pending:
            base = pending.pop()
            if base in self.leads and (base in self.stepped or base in self.families):
                for led in (base, *self.leads[base]):
                    new = self._add_family(led, (SLOT,))
                    changed |= new
                    pending |= new
        return changed

    def _observe_operators(self, level: Tokens, indices: set[str]) -> None:
        cursor = Cursor(level)
        integrates = has(level, "∫")
        while not cursor.done:
            token = cursor.take()
            try:
                if token.sign in ("∑", "∏"):
                    below, above, _ = cursor.scripts()
                    sides = split(split(below, ",")[0], "=")
                    self._observe_range(sides, split(above, "=")[-1], indices)
                elif integrates and token.name == "d" and cursor.peek().name:
                    name = cursor.head().name
                    self.variables.pop(name, None)
                    self.variables[name] = None
                elif token.name in INDEX_LETTERS and cursor.peek().sign == "=":
                    self._observe_list(token, level[cursor.at + 1 : cursor.at + 12])
            except Refusal:
                continue

    def _observe_range(self, sides: list[list[Token]], upper: Tokens, indices: set[str]) -> None:
        if sides[0] and sides[0][0].name and len(split(sides[0], v.RELATIONS)[0]) == 1:
            indices.add(sides[0][0].name)
            if len(sides) == 2 and upper:
                self.ranges[sides[0][0].name] = (sides[1], upper)
                self.counts.update(token.name for token in upper if token.name)

    def _observe_list(self, index: Token, rest: Tokens) -> None:
        """The range in `i = 1, …, n`."""
        items = split(rest, {",", ".", ";", v.GAP, v.ROW})
        for item, last in pairwise(items):
            if plain(item) == "…" and only_head(last) and plain(items[0]).isdigit():
                self.ranges.setdefault(index.name, (items[0], last))
                return

    def has_multiple(self, head: Head) -> bool:
        """Whether the subscript of `x_{2i}` is the product 2i, and not the pair 2, i."""
        if (
            len(head.below) != 2
            or head.label
            or head.primes
            or not _starts_with_multiple(head.below)
        ):
            return False
        patterns = self.families.get(head.base, ())
        if (head.base, head.below[0].text) in self.multiples:
            return (SLOT,) in patterns
        if (SLOT,) not in patterns or ("1", SLOT) in patterns:
            return False
        if (SLOT, SLOT) in patterns:
            message = (
                f"the subscript of {head.name} may be a product or a pair: add \\cdot or a comma"
            )
            raise Refusal(message, head.token.start, Cause.AMBIGUOUS)
        return True

    def member(self, head: Head, indices: Collection[str]) -> tuple[str, list[Tokens]] | None:
        """The family and the indices, if the name is a member of one."""
        parts, own = script_pieces(head), pattern_of(head, indices)
        digits: list[Tokens] = [
            piece
            for part in parts
            for piece in ([[t] for t in part] if plain(part).isdigit() else [part])
        ]
        for pattern in (*self.families.get(head.base, ()), own):
            for candidate in (parts, digits):
                if SLOT in pattern and self._fits(candidate, pattern, indices):
                    slots = [p for p, slot in zip(candidate, pattern, strict=True) if slot == SLOT]
                    return family_name(head, pattern), slots
        return None

    def _fits(self, parts: list[Tokens], pattern: Pattern, indices: Collection[str]) -> bool:
        if len(parts) != len(pattern):
            return False
        for part, slot in zip(parts, pattern, strict=True):
            names = [token.name for token in descend(part) if token.name]
            varies = any(name in indices for name in names)
            counts = all(name in _COUNTERS or name in self.counts for name in names)
            whole = bool(names and counts and not has(part, "/")) or plain(part).isdigit()
            if not ((varies or whole) if slot == SLOT else (plain(part) == slot and not varies)):
                return False
        return True
