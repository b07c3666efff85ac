"""Definedness, and side conditions together with the definedness of their terms."""

from gpverify.kernel.binders import canonical, is_finite, is_infinite
from gpverify.kernel.errors import Rejected
from gpverify.kernel.language import admitted
from gpverify.kernel.side_conditions.domains import domain_of, guard_domain
from gpverify.kernel.side_conditions.numbers import literal
from gpverify.kernel.side_conditions.smtlib import compared_terms
from gpverify.kernel.side_conditions.solver import countermodel, entails, enter, holds
from gpverify.kernel.theorem import Context, Theorem, rule
from gpverify.syntax.terms import (
    FALSE,
    TRUE,
    And,
    Apply,
    Compare,
    Condition,
    Defined,
    Derivative,
    ForAll,
    Indexed,
    Indicator,
    Integral,
    IsInteger,
    Limit,
    Node,
    Not,
    Number,
    Opaque,
    Or,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Term,
)
from gpverify.syntax.traversal import parts_through
from gpverify.syntax.variants import unhandled


@rule("side conditions")
def evident(context: Context, condition: Condition) -> Condition:
    require(context, condition)
    return condition


@rule("real arithmetic")
def arithmetic(context: Context, condition: Condition, sharp: bool = False) -> Condition:
    """A condition that the solver shows by itself, once its terms are shown to be defined."""
    for term in compared_terms(condition):
        _defined(context, term)
    if not entails(context, condition, sharp):
        raise Rejected(f"could not show {condition}", countermodel(context, condition))
    return condition


def provable(context: Context, condition: Condition) -> bool:
    try:
        context._once(("require", condition), lambda: require(context, condition))
    except Rejected:
        return False
    return True


def require(context: Context, condition: Condition) -> None:
    """The condition is true on the whole context, or else it is `Rejected`."""
    if context.has_fact(condition):
        context.note(condition)
        return
    match condition := admitted(condition):
        case And(parts):
            for part in parts:
                require(context, part)
        case Defined(term):
            _defined(context, term)
        case ForAll():
            for end in condition.outer:
                _bound(context, end)
            inner, renamed = enter(context, condition)
            require(inner, renamed.body)
        case Compare() | IsInteger() | Or() | Not():
            total = all(provable(context, Defined(term)) for term in compared_terms(condition))
            if not (total and holds(context, condition)):
                context._once(("establish", condition), lambda: _establish(context, condition))
        case _:
            unhandled(condition)


def _establish(context: Context, condition: Condition) -> None:
    theorem = context.session.establish(context, condition)
    if theorem is None or canonical(context.use(theorem)) != canonical(condition):
        raise Rejected(f"could not show {condition}", countermodel(context, condition))


def analysis(context: Context, node: Term) -> Theorem | None:
    """The tactics' theorem `node = value` or `Defined(node)`, checked and made a premise."""
    theorem = context._once(("analyse", node), lambda: context.session.analyse(context, node))
    if theorem is not None:
        match context.use(theorem):
            case Compare(subject, "=") | Defined(subject) if canonical(subject) == canonical(node):
                return theorem
    return None


def _defined(context: Context, term: Term) -> None:
    if not isinstance(term, Symbol) and literal(term) is None:
        context._once(("defined", term), lambda: _check(context, term))


def _check(context: Context, term: Term) -> None:
    if canonical(term) in context._once("given terms", lambda: _given(context)):
        return
    match term := admitted(term):
        case Number() | Symbol():
            pass
        case Apply():
            _check_call(context, term)
        case Indexed(_, indices):
            _needed(context, term, And(tuple(map(IsInteger, indices))))
        case Indicator(condition):
            require(context, guard_domain(condition))
        case Piecewise():
            _check_cases(context, term)
        case Sum() | Product() if is_finite(term):
            _needed(context, term, IsInteger(term.lower) & IsInteger(term.upper))
            require(context, ForAll(term.var, guard_domain(term.where), term.lower, term.upper))
            inner, renamed = enter(context, term)
            _branch(inner, renamed.body)
        case Opaque(_, args, True):
            for arg in args:
                _defined(context, arg)
        case Opaque(name):
            if not holds(context, Defined(term)):
                raise Rejected(f"nothing is known about the function {name}")
        case Sum() | Product() | Integral() | Limit() | Derivative():
            if not holds(context, Defined(term)) and analysis(context, term) is None:
                raise Rejected(f"could not show that {term} exists")
        case _:
            unhandled(term)


def _check_call(context: Context, call: Apply) -> None:
    for arg in call.args:
        _defined(context, arg)
    if (domain := domain_of(call)) != TRUE:
        # A report shows x > 0 for x^a or Γ(x), where that holds, in place of the whole domain.
        if call.op in ("pow", "gamma") and isinstance(domain, Or):
            domain = call.args[0] > 0 if entails(context, call.args[0] > 0) else domain
        _needed(context, call, domain)


def _check_cases(context: Context, term: Piecewise) -> None:
    for value, guard in zip(term.values, term.guards, strict=True):
        require(context, guard_domain(guard))
        _branch(context.assume(guard), value)
        if holds(context, guard):
            return
        context = context.assume(Not(guard))
    _needed(context, term, FALSE)


def _branch(context: Context, value: Term) -> None:
    """A value need not be defined in a case that cannot arise."""
    if not (provable(context, Defined(value)) or entails(context, FALSE)):
        _defined(context, value)


def _bound(context: Context, end: Node) -> None:
    if isinstance(end, Term) and not is_infinite(end):
        _defined(context, end)


def _needed(context: Context, term: Term, condition: Condition) -> None:
    try:
        require(context, condition)
    except Rejected as rejection:
        wanted = "that some case applies" if isinstance(term, Piecewise) else condition
        points = rejection.candidates + countermodel(context, condition)
        raise Rejected(f"could not show {wanted}, which {term} needs", points) from None


def _given(context: Context) -> frozenset[Term]:
    """The terms that a hypothesis could not be true without."""

    def is_strict(node: Node) -> bool:
        return isinstance(node, Apply | Indexed | Compare | IsInteger | Defined)

    parts = [part for fact in context.facts for part in parts_through(fact, is_strict)]
    return frozenset(canonical(part) for part in parts if isinstance(part, Term))
