"""From a statement under named laws to goals about numbers, and back from one of their theorems.

Nothing is taken as regular but what is conditioned on: each integral must be shown to converge.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from gpverify.claims.chance import involves_chance, moment, random_symbols
from gpverify.claims.statements import FormulaStatement, Goal, Proposition, Relation
from gpverify.kernel.errors import Rejected
from gpverify.kernel.laws.lowering import Lowering
from gpverify.kernel.laws.weights import over
from gpverify.kernel.side_conditions.definedness import provable
from gpverify.kernel.theorem import Context, Theorem, _seal, states
from gpverify.library.distributions import Distribution
from gpverify.library.joint_laws import Model, Undetermined, as_numbers, distribution
from gpverify.library.principles import NAMED_LAWS, UNIQUENESS
from gpverify.syntax import terms as t
from gpverify.syntax.chance.densities import Density
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.operators import exp, log
from gpverify.syntax.substitution import fresh, multiply_all, unfold
from gpverify.syntax.terms import TRUE, ZERO, Condition, Symbol, Term


def reductions(statement: FormulaStatement) -> Iterator[Goal]:
    """Goals about numbers, each of which implies the statement."""
    try:
        yield from _Reduction(statement).goals()
    except Undetermined as why:
        raise Rejected(str(why)) from None


def require_well_formed(statement: FormulaStatement) -> None:
    """The laws make a model, in which no parameter is drawn outside its range."""
    _Reduction(statement).require_ranges()


def by_named_laws(statement: FormulaStatement, theorem: Theorem) -> Theorem:
    """The statement, from a theorem that states one of its `reductions`."""
    if not any(states(theorem, goal) for goal in reductions(statement)):
        raise Rejected("the premise is not what the named laws reduce to")
    goal = statement.goal()
    cited = [NAMED_LAWS, *[UNIQUENESS] * isinstance(goal.conclusion, HasLaw)]
    return _seal("named laws", statement.hypotheses, goal.conclusion, [theorem, *cited])


class _Reduction:
    def __init__(self, statement: FormulaStatement) -> None:
        self._statement, hypotheses = statement, tuple(map(unfold, statement.hypotheses))
        self._model = model = Model(hypotheses)
        parts = [part for x in (*statement.formulas(), *hypotheses) for part in x.walk()]
        self._taken = {part.name for part in parts if isinstance(part, Symbol | t.RandomSymbol)}
        plain = [h for h in (*model.others, *model.domain()) if not h.sort.random]
        self._context = Context(as_numbers(h) for h in plain if not _has_moment(h))
        self._context = self._context.assume(*map(as_numbers, model.domain()))
        self._lowering = Lowering(model, self._context, self._taken)

    def goals(self) -> Iterator[Goal]:
        statement = self._statement
        try:
            self.require_ranges()
            if isinstance(statement, Relation):
                lhs, rhs = self._lowered(statement.lhs), self._lowered(statement.rhs)
                unit = statement.rounded
                found = replace(statement, lhs=lhs, rhs=rhs, tolerance=unit and unit / 2)
                if found.rounded != unit or (found.infinite and statement.op not in ("<", ">")):
                    raise Rejected("no rule shows that a moment is infinite")
                yield from self._goals(found)
            elif isinstance(claim := self._model.typed(unfold(statement.conclusion)), HasLaw):
                yield from self._of_law(claim)
            else:
                yield from self._goals(Proposition(self._lowering.lowered(claim)))
        finally:
            self._context.session.release()

    def _lowered(self, side: Term) -> Term:
        return self._lowering.lowered(self._model.typed(unfold(side)))

    def require_ranges(self) -> None:
        for supports, condition in self._model.ranges():
            inner = self._context.assume(*map(as_numbers, supports))
            if not provable(inner, as_numbers(condition)):
                raise Rejected(f"could not show {condition}, which a law needs at every outcome")

    def _goals(self, found: FormulaStatement, *more: Condition) -> Iterator[Goal]:
        """The goal, and then the same with the hypothesis that what is conditioned on can occur."""
        evidence, stated = list(self._lowering.evidence), []
        for hypothesis in self._model.others:
            with suppress(Rejected, Undetermined):  # a hypothesis may always be left out
                stated.append(self._lowering.lowered(hypothesis))
        domain = [*self._model.domain(*found.formulas()), *stated, *more]
        free = t.And(tuple(found.formulas())).free  # type: ignore[arg-type]
        possible = [x.ne(0) for x in evidence if x.free <= free]
        if isinstance(found, Relation):
            found = replace(found, lhs=as_numbers(found.lhs), rhs=as_numbers(found.rhs))
        else:
            found = replace(found, conclusion=as_numbers(found.conclusion))
        for hypotheses in [domain, *[domain + possible] * bool(possible)]:
            known = tuple(dict.fromkeys(map(as_numbers, hypotheses)))
            yield replace(found, hypotheses=known).goal()

    def _of_law(self, claim: HasLaw) -> Iterator[Goal]:
        lowering = self._lowering
        parameters = tuple(map(lowering.lowered, claim.parameters))
        law = distribution(replace(claim, parameters=parameters))
        z = fresh("z", self._taken)
        s = fresh("s", self._taken)
        if claim.independence != "unstated":
            raise Rejected("no rule derives that variables are independent")
        hidden = list(filter(self._model.has_law, random_symbols(claim.subject)))
        is_sum = len(set(hidden)) > 1 and getattr(claim.subject, "op", "add") == "add"
        if self._model.has_law(claim.subject):
            with suppress(Rejected):
                yield from self._by_shape(claim, z, s, parameters)
        elif (
            not (law.discrete or any(self._model.factor(x).law.discrete for x in hidden))
            and not is_sum
        ):
            with suppress(Rejected, Undetermined):
                yield from self._by_density(claim, law, z)
        # A transform that is finite on an interval fixes the law.
        tests: list[tuple[Term, Term, Condition]] = [(claim.subject, z, s < 0)]
        if law.lower == ZERO and not law.discrete and lowering.weights.holds(claim.subject > 0):
            tests += [(log(claim.subject), log(z), side) for side in (s > 0, s < 0)]
        for quantity, point, side in tests:
            transform = moment("E", exp(s * quantity), given=claim.given, event=claim.event)
            lowering.evidence.clear()
            theirs = over(law, z, exp(s * point) * law.formula(z))
            same = t.And((*law.conditions, lowering.lowered(transform).eq(theirs)))
            yield from self._goals(Proposition(same), side)

    def _by_density(self, claim: HasLaw, law: Distribution, z: Symbol) -> Iterator[Goal]:
        """Both have a total of 1, so it is enough that they agree where the law is positive."""
        known, rest = self._model.observed(claim.given, claim.event)
        is_continuous = any(x not in known for x in random_symbols(claim.subject))
        # Were the support empty, the hypothesis on z would prove anything.
        is_proper = all(provable(self._context, as_numbers(c)) for c in law.conditions)
        if rest == TRUE and is_continuous and is_proper:
            ours = Density("p", (claim.subject,), (z,), tuple(known), tuple(known.values()))
            same = self._lowering.lowered(ours).eq(law.formula(z))
            yield from self._goals(Proposition(t.And((*law.conditions, same))), *law.support(z))

    def _by_shape(
        self, claim: HasLaw, z: Symbol, other: Symbol, parameters: tuple[Term, ...]
    ) -> Iterator[Goal]:
        """On a common support, the joint density is proportional to the law's."""
        law = distribution(replace(claim, parameters=parameters))
        factor, weights = self._model.factor(claim.subject), self._lowering.weights
        own, (known, rest) = factor.law, self._lowering.observed(claim.given, claim.event)
        if rest != TRUE or own.discrete != law.discrete or not factor.has_fixed_support:
            return
        if (own.lower, own.upper) != (law.lower, law.upper):
            return
        weights.inside |= {z: claim.subject, other: claim.subject}
        here, there = (
            multiply_all(
                f for f in weights.ratio((), {claim.subject: x}, known)[0] if x.name in f.free
            )
            for x in (z, other)
        )
        same = (here * law.formula(other)).eq(there * law.formula(z))
        supports = (*own.support(z), *own.support(other))
        yield from self._goals(Proposition(t.And((*law.conditions, same))), *supports)


def _has_moment(node: t.Node) -> bool:
    return involves_chance(as_numbers(node))
