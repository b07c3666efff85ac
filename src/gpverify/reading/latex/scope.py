"""What is assumed and defined at a place in a document, and which of it bears on a step."""

from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from itertools import chain

from gpverify.claims.chance import key_of, variables_in
from gpverify.reading.latex.declarations import declared_by, nonnegative_by
from gpverify.reading.latex.free_indices import for_each, free_indices, index_conditions
from gpverify.reading.latex.grammar import chance, conditions
from gpverify.reading.latex.grammar.definitions import expand, label_of
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.grammar.parser import PrecedenceParser
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.lexing.cursor import Head, heads
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.refusal import Refusal
from gpverify.reading.latex.lexing.tokens import Span, Token, Tokens, has, split, without_layout
from gpverify.reading.latex.symbols.table import (
    SQUARED,
    Definition,
    Drawn,
    Signature,
    Table,
    signature,
)
from gpverify.reading.latex.symbols.usage import INDEX_LETTERS
from gpverify.syntax.names import SLOT, family_key, name_to_latex
from gpverify.syntax.queries import families, names
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    ONE,
    Condition,
    Defined,
    ForAll,
    Indexed,
    Named,
    Node,
    Randomness,
    Symbol,
    Term,
)


@dataclass(frozen=True)
class _Assumption:
    """An assumption as read: each condition with the names in it, and the letters looked up."""

    conditions: tuple[tuple[Condition, frozenset[str]], ...]
    consulted: frozenset[str]


def definable(lhs: str | Span) -> bool:
    """Whether this has the shape of a definition's left side."""
    try:
        _signature(span(lhs))
    except Refusal:
        return False
    return True


@lru_cache(maxsize=1 << 10)
def _signature(lhs: Span) -> Signature:
    return signature(without_layout(lhs.tokens))


class Scope(Table):
    """Assumptions and definitions are read when they are needed, so their order does not matter."""

    def __init__(self) -> None:
        super().__init__()
        self._assumed: dict[Span, _Assumption | None] = {}
        self._unchecked: list[Span | Definition] = []
        self._integers: set[str] = set()  # the names that are declared in ℕ or ℤ
        # So that the time for a step does not grow with the number of assumptions:
        self._unread: list[Span] = []
        self._order: dict[Span, int] = {}
        self._about: dict[str, tuple[Span, ...]] = {}  # by each name in them or letter looked up

    def copy(self) -> "Scope":
        other = copy(self)
        vars(other).update({name: copy(value) for name, value in vars(self).items()})
        parts = {f.name: copy(getattr(self.usage, f.name)) for f in fields(self.usage)}
        other.usage = replace(self.usage, **parts)
        return other

    def observe(self, tex: str | Span) -> None:
        """Learn how a formula uses its letters. Do this before parsing any of its members."""
        with suppress(Refusal):
            self._reread(self.usage.observe(span(tex).tokens))

    def declare(self, name: str) -> None:
        """Say that a name stands for a number, without a condition on it."""
        if name not in self.declared:
            self.declared.add(name)
            self._reread({name})

    def declare_random(self, kind: Randomness, listed: Iterable[Head]) -> None:
        """Say that these names are random, so that their moments are read."""
        for head in listed:
            if chance.index_of(head):
                self.observe(f"{name_to_latex(head.base)}_i")
            key = key_of(chance.variable(PrecedenceParser(self, {}, abstract=True), head))
            if kind == "event" or key not in self.random:
                self.random[key] = kind
                self.declare(key)
        self._reread_all()

    def _declare_law(self, tokens: Tokens) -> None:
        listed = [head for side in statements.stated_names(tokens) for head in side]
        self.declare_random("random", listed)
        parser, drawn = PrecedenceParser(self, {}, abstract=True), self.drawn or Drawn()
        keys = drawn.keys.union(key_of(statements.variable(parser, head)) for head in listed)
        constants = drawn.constants.union(head.name for head, _ in heads(split(tokens, "~")[1]))
        self.drawn = Drawn(keys, constants - keys)

    def declare_smooth(self, functions: Iterable[str]) -> None:
        self.unknowns = replace(self.unknowns, functions=self.unknowns.functions.union(functions))
        self._reread_all()

    def _reread_all(self) -> None:
        self._unread += [formula for formula, read in self._assumed.items() if read]
        self._assumed = dict.fromkeys(self._assumed)

    def assume(self, tex: str | Span) -> None:
        formula = span(tex)
        if smooth := chance.smooth_names(formula.tokens):
            return self.declare_smooth(smooth)
        declared = chance.declaration(formula.tokens)
        if not (declared or has(formula.tokens, v.RELATIONS)):
            raise Refusal("an assumption needs a relation, as in a > 0", formula.start)
        self.observe(formula)
        if declared:
            self.declare_random(*declared)
        elif has(formula.tokens, "⊥"):
            self.declare_random("random", chain(*chance.independent_names(formula.tokens)))
        elif has(formula.tokens, "~"):
            self._declare_law(formula.tokens)
        *listed, within = split(formula.tokens, "∈")
        if listed and within and within[0].name in ("ℕ", "ℤ"):
            self._integers.update(head.name for head, _ in heads(listed[0]))
        for name in declared_by(formula.tokens):
            self.declare(name)
        self.nonnegative.update(nonnegative_by(formula.tokens))
        self._assumed[formula] = None
        self._order.setdefault(formula, len(self._order))
        self._unread.append(formula)
        self._unchecked.append(formula)

    def define(self, tex: str | Span, stated: bool = True) -> None:
        """`stated` is False for a definition that was taken from the page, not from a directive."""
        formula = span(tex)
        sides = split(formula.tokens, ["=", ":=", "≡"])
        if len(sides) != 2 or not all(sides):
            raise Refusal("a definition has the form name = formula", formula.start)
        self._define(formula.part(sides[0]), formula.part(sides[1]), formula.text, stated)

    def define_as(self, lhs: str | Span, rhs: str | Span, stated: bool = True) -> None:
        lhs, rhs = span(lhs), span(rhs)
        self._define(lhs, rhs, f"{lhs.text} = {rhs.text}", stated)

    def _define(self, lhs: Span, rhs: Span, source: str, stated: bool) -> None:
        tokens = without_layout(rhs.tokens)
        while tokens and tokens[-1].sign in (".", ",", ";"):
            tokens.pop()
        definition = Definition(_signature(lhs), rhs.part(tokens), source, stated)
        self.forget(lhs)
        self.observe(lhs)
        self.observe(rhs)
        self._reread(self.usage.observe_sequence(lhs.tokens, tokens))
        name = definition.left.name
        self.definitions[name] = (*self.definitions.get(name, ()), definition)
        self._unchecked.append(definition)

    def forget(self, lhs: str | Span) -> None:
        """Remove the definition with this left side, if there is one."""
        left = _signature(span(lhs))
        self._keep(
            left.name, [d for d in self.definitions.get(left.name, ()) if d.left.key != left.key]
        )
        self._reread({left.base})

    def _keep(self, name: str, definitions: Iterable[Definition]) -> None:
        self.definitions[name] = tuple(definitions)
        if not self.definitions[name]:
            del self.definitions[name]

    def is_defined(self, lhs: str | Span) -> bool:
        if not definable(lhs):
            return False
        left = _signature(span(lhs))
        return any(d.left.key == left.key for d in self.definitions.get(left.name, ()))

    def validate(self) -> list[tuple[str, Refusal]]:
        """Drop each new assumption or definition that cannot be read, and say why."""
        faults: list[tuple[Span | Definition, Refusal]] = []
        for entry in self._unchecked:
            try:
                self._check(entry)
            except Refusal as refusal:
                faults.append((entry, refusal))
        self._unchecked = []
        for entry, _ in faults:
            if isinstance(entry, Span):
                self._assumed.pop(entry, None)
            else:
                name = entry.left.name
                self._keep(name, [d for d in self.definitions.get(name, ()) if d is not entry])
                self._reread({entry.left.base})
        return [(e.text if isinstance(e, Span) else e.source, why) for e, why in faults]

    def _check(self, entry: Span | Definition) -> None:
        if isinstance(entry, Span):
            self._read(entry)
        elif entry in self.definitions.get(entry.left.name, ()):
            at = Token("name", entry.left.base, entry.body.start, entry.body.end)
            args = [Symbol(name) if name else None for name in entry.left.slots]
            expand(PrecedenceParser(self, {}, False), entry, args, at)

    def _reread(self, letters: set[str]) -> None:
        for formula in [f for letter in letters for f in self._about.get(letter, ())]:
            if (read := self._assumed.get(formula)) and not read.consulted.isdisjoint(letters):
                self._assumed[formula] = None
                self._unread.append(formula)

    def _read(self, formula: Span) -> _Assumption:
        read = self._assumed.get(formula)
        if read is None:
            parser = PrecedenceParser(self, {}, abstract=True)
            read_whole = statements.hypothesis if has(formula.tokens, "~") else chance.hypothesis
            whole = read_whole(parser, formula.tokens)
            whole = conditions.condition(parser, formula.tokens) if whole is None else whole
            parser.measured(whole, formula.start)
            found = self._closed(list(conditions.clauses(whole)))
            named = tuple((part, names(unfold(part))) for part in found)
            read = _Assumption(named, frozenset(parser.consulted) - {""})
            if formula in self._assumed:
                self._assumed[formula] = read
                for name in read.consulted.union(*[held or {""} for _, held in named]):
                    self._about[name] = (*self._about.get(name, ()), formula)
        return read

    def conditions(self, formula: Span) -> tuple[Condition, ...]:
        if chance.smooth_names(formula.tokens):
            return ()
        return tuple(part for part, _ in self._read(formula).conditions if not _is_trivial(part))

    def _closed(self, parts: list[Condition]) -> list[Condition]:
        """A condition on `y_i` holds for the whole family, or for the range stated beside it."""
        loose = {name for part in parts for name, _ in free_indices(part)}
        for name in sorted(loose):
            about = [c for c in parts if name in c.free and name not in dict(free_indices(c))]
            ranging = name in ("i", "j") or name in self.usage.ranges or about
            if ranging or not self.is_value(name) or self._is_generic(name, parts):
                parts = for_each(Symbol(name), about, [c for c in parts if c not in about])
        return parts

    def _is_generic(self, index: str, parts: list[Condition]) -> bool:
        """Whether `β_t > 0` is about every member, although `t ∈ ℕ` declares its index.

        Beside `x_i ∈ ℝ`, which declares the family, `x_n > 0` is about one member.
        """
        stems = {use[0] for part in parts for name, use in free_indices(part) if name == index}
        is_declared = any(family_key(stem) in self.declared for stem in stems)
        return index in self._integers and (index in INDEX_LETTERS or not is_declared)

    def _bearing(self, start: frozenset[str]) -> list[tuple[Condition, frozenset[str]]]:
        """The assumed conditions that share a name with these, or with one that does."""
        while self._unread:
            with suppress(Refusal):  # `validate` reports it
                if (formula := self._unread.pop()) in self._assumed:
                    self._read(formula)
        pending, reached = ["", *start], set(start)  # "" files the conditions with no name
        found: dict[Span, _Assumption] = {}
        while pending:
            name = pending.pop()
            for formula in self._about.get(name, ()):
                if read := self._assumed.get(formula):
                    found[formula] = read
                    for held in (held for _, held in read.conditions if name in held):
                        pending += held - reached
                        reached |= held
        ordered = [found[formula] for formula in sorted(found, key=self._order.__getitem__)]
        return [pair for read in ordered for pair in read.conditions if pair[1] <= reached]

    def hypotheses(self, *nodes: Node) -> tuple[Condition, ...]:
        """The assumptions that bear on these nodes, and the ranges of their undeclared indices."""
        return self.conditions_on(*nodes)[0]

    def conditions_on(self, *nodes: Node) -> tuple[tuple[Condition, ...], tuple[Condition, ...]]:
        """The hypotheses, and apart from them what subscripts ask of indices that are declared.

        `y_k` asks that k be an integer. After `assume k > 0` that is not for us to add.
        """
        roots = self._roots(nodes)
        nodes = tuple(unfold(node) for node in nodes if isinstance(node, Term | Condition))
        implied = index_conditions(nodes)
        assumed = self._bearing(names(*nodes, *implied) | variables_in(*nodes))
        given = dict.fromkeys(part for part, _ in assumed if not _is_trivial(part))
        mentioned = set[str]().union(*[part.free for part in given])
        asked = []
        for condition, index in implied.items():
            is_declared = index in self.declared or index in mentioned
            if is_declared and condition not in given and not families(condition):
                asked.append(condition)
            else:
                given[condition] = None
        return (*given, *[root >= 0 for root in roots]), tuple(asked)

    def _roots(self, nodes: tuple[Node, ...]) -> list[Named]:
        """The `s` of `define s² = …`, wherever no assumption gives it a sign."""
        squared = [name.removesuffix(SQUARED) for name in self.definitions if SQUARED in name]
        labels = {
            label_of(Indexed(key.removesuffix(SLOT), (ONE,)) if SLOT in key else Symbol(key))
            for key in squared
            if key not in self.declared and key not in self.definitions
        }
        found = (
            part
            for node in (nodes if labels else ())
            for part in node.walk()
            if isinstance(part, Named) and part.label in labels and part.free <= node.free
        )
        return list(dict.fromkeys(found))

    def undeclared(self, *nodes: Node) -> tuple[str, ...]:
        """The free symbols and families that no assumption mentions."""
        nodes = tuple(unfold(node) for node in nodes if isinstance(node, Term | Condition))
        present = names(*nodes)
        assumed = self._bearing(present)
        known = (present & self.declared).union(*[held for _, held in assumed])
        known |= {name for node in nodes for name, _ in free_indices(node)} & INDEX_LETTERS
        unknown = set[str]().union(*[node.free for node in nodes]) - known
        if members := [part for node in nodes for part in node.walk() if isinstance(part, Indexed)]:
            # An assumption about y_1 alone does not declare the other members.
            stated = {x for c, _ in assumed for x in unfold(c).walk() if isinstance(x, Indexed)}
            whole = {member.name for member in stated if member.free}
            whole |= {name.removesuffix(SLOT) for name in present & self.declared if SLOT in name}
            unknown |= {member.name for member in members if member not in stated} - whole
        return tuple(sorted(unknown))


def _is_trivial(condition: Condition) -> bool:
    """`x ∈ ℝ` declares `x`, and says nothing else."""
    if isinstance(condition, ForAll):
        return _is_trivial(condition.body)
    return isinstance(condition, Defined) and isinstance(condition.term, Symbol | Indexed)
