"""Claims as an author writes them. Building one only records data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias, TypedDict, Unpack

from gpverify.authoring.declarations import declared_hypotheses
from gpverify.authoring.formulas import as_symbol
from gpverify.authoring.recording import complain, current_script, here, is_new_name
from gpverify.claims.causes import Cause
from gpverify.claims.claims import (
    Assumed,
    AssumedKind,
    Claim,
    Hints,
    Reading,
    Reference,
    Source,
    Step,
    Unread,
)
from gpverify.claims.measure_statements import Property
from gpverify.claims.statements import Goal, Proposition, Relation, Statement, goal
from gpverify.errors import GpverifyError
from gpverify.syntax.printing import relation_sign, to_latex
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    Compare,
    Comparison,
    Condition,
    Node,
    Number,
    Symbol,
    Term,
    TermLike,
    as_condition,
    as_term,
)

MAX_DEPTH, MAX_SIZE = 100, 100_000
MAX_DIGITS = 1000
_TOO_LONG = 10**MAX_DIGITS

Hypotheses: TypeAlias = Condition | Sequence["Hypotheses"]
Reason: TypeAlias = "ClaimBuilder | str | Goal | Condition | Hints | Assumed | Sequence[Reason]"
Assertion: TypeAlias = Condition | Property


class Options(TypedDict, total=False):
    """A step's own name, its hypotheses beyond the claim's, and its reasons."""

    name: str
    given: Hypotheses
    by: Reason


@dataclass(frozen=True)
class Sampled:
    """A condition to test at points, and not to prove. `title` says what the test is."""

    condition: Condition
    title: str
    given: Hypotheses = ()


def cases(*conditions: Condition) -> Hints:
    """A hint: show that the conditions cover the domain, then take each in turn."""
    return Hints(cases=tuple(unfold(as_condition(condition)) for condition in conditions))


def induction(var: Symbol) -> Hints:
    """A hint: use induction on this natural number."""
    return Hints(induction=as_symbol(var))


def trusted(reason: str) -> Assumed:
    """In place of a hint: do not check this step, and list it as assumed for this reason."""
    return Assumed("trusted", _words(reason))


def _words(text: object) -> str:
    if not isinstance(text, str):
        raise GpverifyError(f"expected words in quotes, not {text}")
    return " ".join(text.split())


def _flatten(value: object) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for part in value:
            yield from _flatten(part)
    else:
        yield value


def _conditions(given: Hypotheses) -> tuple[Condition, ...]:
    return tuple(conjuncts(*map(as_condition, _flatten(given))))


class ClaimBuilder:
    """A named claim and its steps so far. The methods add to it and return it."""

    def __init__(self, name: str, given: Hypotheses, uses: Reason, title: str) -> None:
        self.name = name
        self._given = _conditions(given)
        self.used: list[ClaimBuilder] = []  # those handed over as objects
        names = tuple(self._use(reason) for reason in _flatten(uses))
        self.claim = Claim(here(), (), name, _words(title), names)
        if is_new_name(name) and (script := current_script()):
            script.builders.append(self)

    def also(self, assertion: Assertion | Sampled, **options: Unpack[Options]) -> Self:
        """Add a step that stands by itself."""
        if isinstance(assertion, Sampled):
            options["given"] = (assertion.given, options.get("given", ()))
            statement = _statement(assertion.condition)
            return self._add(statement, options, numeric_only=True, written=assertion.title)
        return self._add(_statement(assertion), options)

    def note(self, finding: str) -> Self:
        """Attach a finding, which reports show beside the claim."""
        self.claim = replace(self.claim, notes=(*self.claim.notes, _words(finding)))
        return self

    def statement(self, step: str | int = -1) -> Statement:
        """What a step states (by name or position), with all its hypotheses."""
        steps = self.claim.steps
        for position, found in enumerate(steps):
            if step in (found.name, position, position - len(steps)) and found.readings:
                return found.readings[0].statement
        raise GpverifyError(f"{self.name} has no step {step!r} that states something")

    def dependencies(self) -> list[ClaimBuilder]:
        """The claims that were handed to this one as objects, directly or not."""
        found: list[ClaimBuilder] = []
        pending = list(self.used)
        while pending:
            builder = pending.pop()
            if builder is not self and builder not in found:
                found.append(builder)
                pending += builder.used
        return found

    def __repr__(self) -> str:
        return f"<claim {self.name}: {len(self.claim.steps)} step(s)>"

    def _repr_latex_(self) -> str:
        rows = r" \\ ".join(_latex_row(step) for step in self.claim.steps)
        return rf"$$\begin{{aligned}} {rows} \end{{aligned}}$$"

    def _use(self, reason: object) -> str | Reference:
        if isinstance(reason, ClaimBuilder):
            self.used.append(reason)
            return Reference(reason.name, reason.claim.location)
        if isinstance(reason, str):
            return reason
        raise GpverifyError(
            f"a {type(reason).__name__} is no reason: uses= takes claims or their names, and by= "
            "also takes conditions, cases(...), induction(n) and trusted(...)"
        )

    def _add(self, statement: Statement | None, options: Options, **fields: Any) -> Self:
        if unknown := sorted(set(options) - set(Options.__annotations__)):
            raise GpverifyError(f"a step takes name=, given= and by=, not {unknown[0]}=")
        name = options.get("name")
        own_name = name is None or name == self.name or is_new_name(name)
        step = Step(here(), name=name if own_name else None, **fields)
        given = (*self._given, *_conditions(options.get("given", ())))
        if statement and (excess := _excess([*_nodes(statement), *statement.hypotheses, *given])):
            complain(excess)
            step = replace(step, unchecked_because=Unread(Cause.OUT_OF_SPACE, excess))
        elif statement:
            given = (*statement.hypotheses, *given)
            try:
                declared = declared_hypotheses([*_nodes(statement), *given])
            except GpverifyError as error:
                complain(error.message)
                declared = ()
                step = replace(step, unchecked_because=Unread(Cause.UNDECLARED, error.message))
            if isinstance(statement, Property):  # the data range over their space instead
                spaces = statement.spaces
                declared = tuple(h for h in declared if not any(s.occurs_in(h) for s in spaces))
            statement = replace(statement, hypotheses=tuple(dict.fromkeys([*declared, *given])))
            step = replace(step, readings=(Reading(statement),))
            for reason in _flatten(options.get("by", ())):
                step = self._justify(step, reason, statement.hypotheses)
        self.claim = replace(self.claim, steps=(*self.claim.steps, step))
        return self

    def _justify(self, step: Step, reason: object, hypotheses: tuple[Condition, ...]) -> Step:
        hints = step.hints
        match reason:
            case Assumed():
                return replace(step, unchecked_because=reason)
            case Hints(lemmas, split, var):
                hints = Hints(hints.lemmas + lemmas, hints.cases + split, var or hints.induction)
            case Goal():
                hints = replace(hints, lemmas=(*hints.lemmas, reason))
            case Condition():
                known = dict.fromkeys([*hypotheses, *declared_hypotheses([reason])])
                hints = replace(hints, lemmas=(*hints.lemmas, goal(tuple(known), reason)))
            case _:
                return replace(step, uses=(*step.uses, self._use(reason)))
        return replace(step, hints=hints)


class Calculation(ClaimBuilder):
    """A calculation. Each step relates the member before it to a new one."""

    def __init__(
        self, name: str, first: TermLike, given: Hypotheses, uses: Reason, title: str
    ) -> None:
        self.first = self.last = as_term(first)
        super().__init__(name, given, uses, title)
        self._linked = -1  # the number of steps when the last link was added

    def eq(self, member: TermLike, **options: Unpack[Options]) -> Self:
        return self._link("=", member, options)

    def ne(self, member: TermLike, **options: Unpack[Options]) -> Self:
        return self._link("!=", member, options)

    def lt(self, member: TermLike, **options: Unpack[Options]) -> Self:
        return self._link("<", member, options)

    def le(self, member: TermLike, **options: Unpack[Options]) -> Self:
        return self._link("<=", member, options)

    def gt(self, member: TermLike, **options: Unpack[Options]) -> Self:
        return self._link(">", member, options)

    def ge(self, member: TermLike, **options: Unpack[Options]) -> Self:
        return self._link(">=", member, options)

    def propto(self, member: TermLike, *variables: Symbol, **options: Unpack[Options]) -> Self:
        """`∝`: equal up to a nonzero factor that is free of the variables."""
        if not variables:
            raise GpverifyError("say in which variable the sides are proportional: .propto(f, x)")
        return self._link("∝", member, options, tuple(map(as_symbol, variables)))

    def _link(
        self,
        op: Comparison | Literal["∝"],
        member: TermLike,
        options: Options,
        variables: tuple[Symbol, ...] = (),
    ) -> Self:
        relation = Relation(self.last, op, as_term(member), (), variables)
        self._add(relation, options, continues=self._linked == len(self.claim.steps))
        self.last, self._linked = relation.rhs, len(self.claim.steps)
        return self


def _statement(assertion: Assertion) -> Statement:
    if isinstance(assertion, Property):
        return assertion
    if isinstance(assertion, Term):
        raise GpverifyError(f"{assertion} is a term and claims nothing: write it as lhs.eq(rhs)")
    condition = as_condition(assertion)
    if isinstance(condition, Compare):
        return Relation(condition.lhs, condition.op, condition.rhs)
    return Proposition(condition)


def _nodes(statement: Statement) -> Sequence[Node]:
    variables = statement.variables if isinstance(statement, Relation) else ()
    return *statement.formulas(), *variables


def _excess(level: Sequence[Node]) -> str | None:
    """The limit that a formula is past, if any. Shared parts count each time that they occur."""
    size = 0
    for _ in range(MAX_DEPTH):
        size += len(level)
        if size > MAX_SIZE:
            return f"this step has more than {MAX_SIZE:,} parts: split it up"
        numbers = [node.value for node in level if isinstance(node, Number)]
        if any(max(abs(n.numerator), n.denominator) >= _TOO_LONG for n in numbers):
            return f'a number has more than {MAX_DIGITS:,} digits: write it as number("10") ** k'
        level = [child for node in level for child in node.children]
    return f"this step is nested more than {MAX_DEPTH} deep: split it up" if level else None


def source_of(targets: Sequence[object]) -> Source:
    """Claims that were built outside any proof file, with those that they use as objects."""
    claims: list[Claim] = []
    used: list[ClaimBuilder] = []
    for target in targets:
        if not isinstance(target, ClaimBuilder | Claim):
            raise GpverifyError(f"cannot check a {type(target).__name__}: give paths or claims")
        claims.append(target.claim if isinstance(target, ClaimBuilder) else target)
        used += target.dependencies() if isinstance(target, ClaimBuilder) else []
        if not claims[-1].steps:
            raise GpverifyError(unfinished(claims[-1]), claims[-1].location)
    imported = [builder.claim for builder in dict.fromkeys(used) if builder not in targets]
    return Source("", tuple(claims), imported=tuple(imported))


def unfinished(chain: Claim) -> str:
    return f"the chain {chain.name!r} has no step: continue it with .eq(...)"


def _latex_row(step: Step) -> str:
    match step.readings[0].statement if step.readings else None:
        case Relation(lhs, op, rhs):
            sign = relation_sign(op)[1]
            return f"{'' if step.continues else to_latex(lhs)} &{sign} {to_latex(rhs)}"
        case Proposition(conclusion):
            return f"& {to_latex(conclusion)}"
        case other:
            words = other.describe() if other else step.written
            plain = words.translate(str.maketrans("{}", "()", "\\$%#"))
            return rf"& \text{{{plain}}}"


def calc(
    name: str, first: TermLike, *, given: Hypotheses = (), uses: Reason = (), title: str = ""
) -> Calculation:
    """Start a chain at `first`. `given` holds in all its steps, and all may draw on `uses`."""
    return Calculation(name, first, given, uses, title)


def claim(
    name: str,
    assertion: Assertion | Sampled,
    *,
    given: Hypotheses = (),
    by: Reason = (),
    uses: Reason = (),
    title: str = "",
) -> ClaimBuilder:
    """Claim any condition, or a structural property such as `continuous(f, x)`."""
    return ClaimBuilder(name, given, uses, title).also(assertion, by=by)


def counterexample(
    name: str, condition: Condition, *, given: Hypotheses = (), title: str = ""
) -> ClaimBuilder:
    """Claim that the condition fails somewhere. It passes only when a witness is found."""
    statement = _statement(as_condition(condition))
    return ClaimBuilder(name, given, (), title)._add(statement, {}, expect_failure=True)


class AssumptionOptions(TypedDict, total=False):
    """The hypotheses of an assumed formula, the claims that it refers to, and its title."""

    given: Hypotheses
    uses: Reason
    title: str


def _assume(
    name: str,
    words: str,
    formula: Assertion | None,
    kind: AssumedKind,
    why: str,
    scope: AssumptionOptions,
) -> ClaimBuilder:
    if unknown := sorted(set(scope) - set(AssumptionOptions.__annotations__)):
        raise GpverifyError(f"an assumption takes given=, uses= and title=, not {unknown[0]}=")
    statement = None if formula is None else _statement(formula)
    words = _words(words)
    unchecked_because = Assumed(kind, f"{words} ({why})" if why else words)
    builder = ClaimBuilder(
        name, scope.get("given", ()), scope.get("uses", ()), scope.get("title", "")
    )
    return builder._add(statement, {}, written=words, unchecked_because=unchecked_because)


def model(
    name: str, words: str, formula: Assertion | None = None, **scope: Unpack[AssumptionOptions]
) -> ClaimBuilder:
    """A modelling assumption. Claims that use it list it."""
    return _assume(name, words, formula, "model", "", scope)


def definition(
    name: str, words: str, formula: Assertion | None = None, **scope: Unpack[AssumptionOptions]
) -> ClaimBuilder:
    """A definition that the argument refers to. Claims that use it list it."""
    return _assume(name, words, formula, "definition", "", scope)


def cited(
    name: str,
    words: str,
    formula: Assertion | None = None,
    *,
    reference: str,
    **scope: Unpack[AssumptionOptions],
) -> ClaimBuilder:
    """A theorem taken from the literature. A proof that draws on its formula is `assumed` too."""
    return _assume(name, words, formula, "theorem", reference, scope)
