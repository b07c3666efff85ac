"""Theorems, the contexts that they are derived in, and the one way to make them: `rule`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from itertools import chain, filterfalse, repeat
from typing import Any, Concatenate, ParamSpec, Protocol, TypeAlias, TypeVar, get_type_hints

from gpverify.claims.statements import Goal, Structural
from gpverify.kernel.advice import Adviser
from gpverify.kernel.errors import Exhausted, Rejected
from gpverify.kernel.language import fits
from gpverify.syntax.nodes import remembered
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.terms import TRUE, And, Compare, Comparison, Condition, Term

P = ParamSpec("P")
T = TypeVar("T")

MAX_OPERATIONS = 150_000  # operations for one proof
_SEAL = object()


class Cited(Protocol):
    """A fact of the library."""

    @property
    def name(self) -> str: ...
    @property
    def reference(self) -> str: ...


@dataclass(frozen=True)
class Given:
    """A statement that is taken without proof. Whoever accepts the theorem must know it to hold."""

    name: str
    statement: Goal | Structural


@dataclass(frozen=True, eq=False)
class Theorem:
    """Wherever the hypotheses are true, so is the conclusion.

    `facts` and `given` are all that the derivation takes on trust, its premises' included.
    """

    hypotheses: tuple[Condition, ...]
    conclusion: Condition
    rule: str
    premises: tuple[Theorem, ...]
    side_conditions: tuple[Condition, ...]
    facts: tuple[Cited, ...]
    given: tuple[Given, ...]
    seal: object = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.seal is not _SEAL:
            raise TypeError("only a rule of the kernel makes a Theorem")
        object.__setattr__(self, "seal", None)

    @property
    def lemmas(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(lemma.name for lemma in self.given))


Ground: TypeAlias = Theorem | Condition | Cited | Given
Table: TypeAlias = dict[Hashable, tuple[Any, list[Ground]]]
_UNDER_WAY: tuple[Any, list[Ground]] = None, []


@dataclass
class ProofSession:
    """What the contexts of one proof share. The kernel checks all that the tactics return.

    `analyse` gives `node = value` or `Defined(node)` for an integral, sum, product, derivative or
    limit. `establish` proves a side condition that the solver could not. Both may raise `Rejected`.
    """

    analyse: Callable[[Context, Term], Theorem | None] = lambda *_: None
    establish: Callable[[Context, Condition], Theorem | None] = lambda *_: None
    adviser: Adviser[Context] = field(default_factory=Adviser)
    budget: int = MAX_OPERATIONS
    _grounds: list[Ground] = field(default_factory=list, init=False)  # of the rules now running
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def release(self) -> None:
        """Give back z3's memory, which would otherwise wait for the collector."""
        self._shared.clear()


class Context:
    """The hypotheses of a proof, which never change, and what has been worked out under them.

    A name with a leading underscore, here and in `ProofSession`, is for the kernel alone.
    """

    hypotheses: tuple[Condition, ...]
    session: ProofSession
    parent: Context | None = None  # the context that `assume` extended to this one
    _known: Table
    _searched: Table

    def __init__(
        self, hypotheses: Iterable[Condition] = (), session: ProofSession | None = None
    ) -> None:
        vars(self).update(
            hypotheses=tuple(hypotheses), session=session or ProofSession(), _known={}, _searched={}
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"the {name} of a context cannot be changed")

    @remembered
    def _foreign(self) -> list[Condition]:
        """The hypotheses that the kernel does not understand."""
        return list(filterfalse(fits(Condition), self.hypotheses))

    @remembered
    def free(self) -> frozenset[str]:
        return And(self.hypotheses).free

    @remembered
    def facts(self) -> tuple[Condition, ...]:
        """The hypotheses with conjunctions taken apart."""
        return tuple(dict.fromkeys(conjuncts(*self.hypotheses)))

    @remembered
    def _hypotheses(self) -> frozenset[Condition]:
        return frozenset(self.hypotheses)

    @remembered
    def _facts(self) -> frozenset[Condition]:
        return frozenset(self.facts)

    def has_fact(self, condition: Condition) -> bool:
        return condition in self._facts

    def assume(self, *conditions: Condition) -> Context:
        new = tuple(c for c in conditions if c != TRUE and c not in self._hypotheses)
        if not new:
            return self
        return self._once(new, lambda: self._extended(new))

    def _extended(self, conditions: tuple[Condition, ...]) -> Context:
        child = Context((*self.hypotheses, *conditions), self.session)
        vars(child)["parent"] = self
        return child

    def use(self, theorem: Theorem) -> Condition:
        """The conclusion of a premise, which may assume no more than this context does."""
        if type(theorem) is not Theorem:
            raise Rejected("a premise is not a theorem")
        for hypothesis in theorem.hypotheses:
            if hypothesis not in self._hypotheses and hypothesis not in self._facts:
                raise Rejected(f"a premise assumes {hypothesis}, which is not a hypothesis")
        self.note(theorem)
        return theorem.conclusion

    def note(self, ground: Ground) -> None:
        """Record something that the running rule rests on."""
        self.session._grounds.append(ground)

    def spend(self, operations: int) -> None:
        self.session.budget -= operations
        if self.session.budget < 0:
            raise Exhausted

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`_once` for the tactics, in a table that the kernel never reads."""
        return self._looked_up(self._searched, key, compute)

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once. Each later call notes the same grounds, or is rejected in the same way."""
        return self._looked_up(self._known, key, compute)

    def _looked_up(self, table: Table, key: Hashable, compute: Callable[[], T]) -> T:
        grounds = self.session._grounds
        if (entry := table.get(key)) is None:
            start = len(grounds)
            table[key] = _UNDER_WAY
            try:
                entry = compute(), _distinct(grounds[start:]) if len(grounds) > start else []
            except Rejected as rejection:
                entry = rejection, []
            table[key] = entry
            del grounds[start:]
        elif entry is _UNDER_WAY:
            raise Rejected("the argument is circular")
        result, noted = entry
        if isinstance(result, Rejected):
            raise result.with_traceback(None)
        grounds.extend(noted)
        return result


def rule(
    name: str,
) -> Callable[
    [Callable[Concatenate[Context, P], Condition]], Callable[Concatenate[Context, P], Theorem]
]:
    """Trust a function that returns a conclusion or raises `Rejected`. For the kernel only.

    The classes in its signature are side conditions: what holds of a sum may fail of a product.
    All that goes in and comes out must be in the kernel's language.
    """

    def decorate(
        infer: Callable[Concatenate[Context, P], Condition],
    ) -> Callable[Concatenate[Context, P], Theorem]:
        tests = {parameter: fits(kind) for parameter, kind in get_type_hints(infer).items()}
        is_conclusion = tests.pop("return")

        @wraps(infer)
        def apply(context: Context, /, *args: P.args, **kwargs: P.kwargs) -> Theorem:
            context.spend(5)
            parameters = chain(tests, repeat([*tests][-1]))  # the last may be `*others`
            for parameter, given in chain(
                zip(parameters, (context, *args), strict=False), kwargs.items()
            ):
                if not tests[parameter](given):
                    raise Rejected(f"the rule of {name} does not apply to this {parameter}")
            if context._foreign:
                raise Rejected(f"the rule of {name} does not apply under these hypotheses")
            start = len(context.session._grounds)
            try:
                conclusion = infer(context, *args, **kwargs)
                grounds = _distinct(context.session._grounds[start:])
            finally:
                del context.session._grounds[start:]
            if not is_conclusion(conclusion):
                raise Rejected(f"the rule of {name} does not apply to this kind of statement")
            return _seal(name, context.hypotheses, conclusion, grounds)

        return apply

    return decorate


def _seal(
    name: str, hypotheses: tuple[Condition, ...], conclusion: Condition, grounds: list[Ground]
) -> Theorem:
    premises = tuple(g for g in grounds if isinstance(g, Theorem))
    sides = tuple(dict.fromkeys(g for g in grounds if isinstance(g, Condition)))
    facts = [g for g in grounds if not isinstance(g, Theorem | Condition | Given)]
    given = [g for g in grounds if isinstance(g, Given)]
    for premise in premises:
        facts += premise.facts
        given += premise.given
    cited = tuple(_distinct(facts)), tuple(dict.fromkeys(given))
    return Theorem(hypotheses, conclusion, name, premises, sides, *cited, _SEAL)


def _distinct(items: list[T]) -> list[T]:
    return list({id(item): item for item in items}.values())


def states(theorem: Theorem, goal: Goal) -> bool:
    """Whether it is a true `Theorem` with the goal's conclusion, and no further hypotheses."""
    return (
        type(theorem) is Theorem
        and theorem.conclusion == goal.conclusion
        and set(theorem.hypotheses) <= set(goal.hypotheses)
    )


def sides(condition: Condition, op: Comparison = "=") -> tuple[Term, Term]:
    """The two sides of a comparison that must have this sign."""
    if not isinstance(condition, Compare) or condition.op != op:
        raise Rejected(f"{condition} is not of the form a {op} b")
    return condition.lhs, condition.rhs
