"""Theorems, the contexts that they are derived in, and the one way to make them: `rule`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, wraps
from types import UnionType
from typing import Any, Concatenate, ParamSpec, Protocol, TypeAlias, TypeVar, get_type_hints

from gpverify.syntax.terms import TRUE, And, Compare, Comparison, Condition, Not, Or, Term

P = ParamSpec("P")
T = TypeVar("T")
Point: TypeAlias = dict[str, Fraction]

BUDGET = 300_000  # operations for one proof
_SEAL = object()


class Rejected(Exception):
    """A rule does not apply. `candidates` are points at which a side condition may fail."""

    def __init__(self, reason: str, candidates: tuple[Point, ...] = ()) -> None:
        super().__init__(reason)
        self.reason = reason
        self.candidates = candidates


class Exhausted(Exception):
    """The proof has used up its operations."""


class Cited(Protocol):
    """A fact of the library."""

    @property
    def name(self) -> str: ...
    @property
    def reference(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Theorem:
    """Wherever the hypotheses are true, so is the conclusion.

    `facts` and `lemmas` are all that the derivation takes as given, its premises' included.
    """

    hypotheses: tuple[Condition, ...]
    conclusion: Condition
    rule: str
    premises: tuple[Theorem, ...]
    side_conditions: tuple[Condition, ...]
    facts: tuple[Cited, ...]
    lemmas: tuple[str, ...]
    seal: object = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.seal is not _SEAL:
            raise TypeError("only a rule of the kernel makes a Theorem")
        object.__setattr__(self, "seal", None)


Ground: TypeAlias = Theorem | Condition | Cited | str  # a string names a lemma


@dataclass
class Session:
    """What the contexts of one proof share. The kernel checks all that the two tactics return.

    `analyse` gives `node = value` or `Defined(node)` for an integral, sum, product, derivative or
    limit. `establish` proves a side condition that the solver could not. Both may raise `Rejected`.
    """

    analyse: Callable[[Context, Term], Theorem | None] = lambda *_: None
    establish: Callable[[Context, Condition], Theorem | None] = lambda *_: None
    budget: int = BUDGET
    grounds: list[Ground] = field(default_factory=list)  # of the rules now running
    shared: dict[Hashable, Any] = field(default_factory=dict)


class Context:
    """Hypotheses, with what has been worked out under them."""

    def __init__(
        self,
        hypotheses: Iterable[Condition] = (),
        session: Session | None = None,
        parent: Context | None = None,
    ) -> None:
        self.hypotheses = tuple(hypotheses)
        self.session = session or Session()
        self.parent = parent
        self._known: dict[Hashable, tuple[Any, list[Ground]]] = {}

    @cached_property
    def free(self) -> frozenset[str]:
        return And(self.hypotheses).free

    @cached_property
    def facts(self) -> tuple[Condition, ...]:
        """The hypotheses with conjunctions taken apart."""
        return tuple(dict.fromkeys(conjuncts(And(self.hypotheses))))

    def assume(self, *conditions: Condition) -> Context:
        new = tuple(c for c in conditions if c != TRUE and c not in self.hypotheses)
        if not new:
            return self
        return self.memo(new, lambda: Context((*self.hypotheses, *new), self.session, self))

    def use(self, theorem: Theorem) -> Condition:
        """The conclusion of a premise, which may assume no more than this context does."""
        for hypothesis in theorem.hypotheses:
            if hypothesis not in self.hypotheses and hypothesis not in self.facts:
                raise Rejected(f"a premise assumes {hypothesis}, which is not a hypothesis")
        self.note(theorem)
        return theorem.conclusion

    def note(self, ground: Ground) -> None:
        """Record something that the running rule rests on."""
        self.session.grounds.append(ground)

    def spend(self, operations: int) -> None:
        self.session.budget -= operations
        if self.session.budget < 0:
            raise Exhausted

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once. Each later call notes the same grounds, or is rejected in the same way."""
        grounds = self.session.grounds
        if key not in self._known:
            start = len(grounds)
            self._known[key] = Rejected("the argument is circular"), []
            try:
                self._known[key] = compute(), _distinct(grounds[start:])
            except Rejected as rejection:
                self._known[key] = rejection, []
            del grounds[start:]
        result, noted = self._known[key]
        if isinstance(result, Rejected):
            raise result.with_traceback(None)
        grounds.extend(noted)
        return result  # type: ignore[no-any-return]


def rule(
    name: str,
) -> Callable[
    [Callable[Concatenate[Context, P], Condition]], Callable[Concatenate[Context, P], Theorem]
]:
    """Trust a function that returns a conclusion or raises `Rejected`. For the kernel only.

    The classes in its signature are side conditions: what holds of a sum may fail of a product.
    """

    def decorate(
        infer: Callable[Concatenate[Context, P], Condition],
    ) -> Callable[Concatenate[Context, P], Theorem]:
        kinds = get_type_hints(infer)
        del kinds["return"]

        @wraps(infer)
        def apply(context: Context, /, *args: P.args, **kwargs: P.kwargs) -> Theorem:
            context.spend(5)
            for parameter, given in (*zip(kinds, (context, *args), strict=False), *kwargs.items()):
                kind = kinds[parameter]
                if isinstance(kind, type | UnionType) and not isinstance(given, kind):
                    raise Rejected(f"the rule of {name} does not apply to {given}")
            start = len(context.session.grounds)
            try:
                conclusion = infer(context, *args, **kwargs)
                grounds = _distinct(context.session.grounds[start:])
            finally:
                del context.session.grounds[start:]
            return _seal(name, context.hypotheses, conclusion, grounds)

        return apply

    return decorate


def _seal(
    name: str, hypotheses: tuple[Condition, ...], conclusion: Condition, grounds: list[Ground]
) -> Theorem:
    premises = tuple(g for g in grounds if isinstance(g, Theorem))
    sides = tuple(dict.fromkeys(g for g in grounds if isinstance(g, Condition)))
    facts = [g for g in grounds if not isinstance(g, Theorem | Condition | str)]
    lemmas = [g for g in grounds if isinstance(g, str)]
    for premise in premises:
        facts += premise.facts
        lemmas += premise.lemmas
    cited = tuple(_distinct(facts)), tuple(dict.fromkeys(lemmas))
    return Theorem(hypotheses, conclusion, name, premises, sides, *cited, _SEAL)


def _distinct(items: list[T]) -> list[T]:
    return list({id(item): item for item in items}.values())


def conjuncts(condition: Condition) -> Iterator[Condition]:
    match condition:
        case And(parts):
            for part in parts:
                yield from conjuncts(part)
        case Not(Or(parts)):
            yield from conjuncts(And(tuple(Not(part) for part in parts)))
        case Not(Not(part)) | Or((part,)):
            yield from conjuncts(part)
        case _:
            yield condition


def sides(condition: Condition, op: Comparison = "=") -> tuple[Term, Term]:
    """The two sides of a comparison that must have this sign."""
    if not isinstance(condition, Compare) or condition.op != op:
        raise Rejected(f"{condition} is not of the form a {op} b")
    return condition.lhs, condition.rhs
