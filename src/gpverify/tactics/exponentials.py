"""`exp(ln u - ln v)` as `u/v`, where the factors of u and v need not each be positive."""

from contextlib import suppress

from gpverify.kernel.algebra.rules import compare
from gpverify.kernel.binders import open_parts
from gpverify.kernel.errors import Rejected
from gpverify.kernel.theorem import Context, Theorem
from gpverify.syntax.operators import exp
from gpverify.syntax.substitution import multiply_all
from gpverify.syntax.terms import Apply, Compare, Term


def undone_logs(context: Context, goal: Compare) -> list[Theorem]:
    """An equation for each exponential of logarithms in the goal."""
    links = []
    for part in dict.fromkeys(open_parts(goal)):
        if isinstance(part, Apply) and part.op == "exp" and _has_log(part):
            with suppress(Rejected):
                links.append(compare(context, part.eq(_exponential(part.args[0])), "logs"))
    return links


def _has_log(term: Term) -> bool:
    return any(isinstance(part, Apply) and part.op == "log" for part in open_parts(term))


def _exponential(power: Term) -> Term:
    match power:
        case Apply("log", (argument,)):
            return argument
        case Apply("neg", (rest,)):
            return 1 / _exponential(rest)
        case Apply("add", parts):
            return multiply_all(map(_exponential, parts))
    return exp(power)
