"""The way in to the prover for a goal about arrays: cheap attempts first."""

from functools import partial

from gpverify.claims.statements import Goal
from gpverify.kernel.arrays.entries import is_small
from gpverify.kernel.arrays.reduction import by_arrays
from gpverify.kernel.errors import Exhausted, Rejected
from gpverify.kernel.theorem import Theorem
from gpverify.syntax.arrays.nodes import ArrayOp, array_symbols
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.terms import Compare, Number
from gpverify.tactics.arrays.completion import Completion
from gpverify.tactics.prove import Unproved, context_of, prove

_EFFORTS = ((0, 0), (6, 120), (9, 500))  # the longest overlap, and how many are followed
_ENTRYWISE = ("entry", "unit", "diag", "hadamard")


def prove_with_arrays(goal: Goal) -> Theorem | Unproved:
    ops = {x.op for x in goal.conclusion.walk() if isinstance(x, ArrayOp)}
    attempts = [(*effort, False) for effort in _EFFORTS]
    if not ops.isdisjoint(_ENTRYWISE) or any(map(is_small, array_symbols(goal.conclusion))):
        attempts.insert(1, (*_EFFORTS[0], True))
    failed: dict[object, str] = {}
    reason = ""
    for longest, allowance, entrywise in attempts:
        session = context_of(()).session
        made: list[Completion] = []
        try:
            simplifier = partial(_completion, made, longest, allowance)
            return by_arrays(goal, session, simplifier, partial(_scalar, failed), entrywise)
        except Rejected as rejection:
            reason = reason or rejection.reason
        except (Exhausted, RecursionError):
            return Unproved(reason or "the search for a proof reached its limit")
        finally:
            session.release()
        if allowance and not (made and made[0].is_unfinished):
            break
    return Unproved(reason)


def _completion(
    made: list[Completion], longest: int, allowance: int, reciprocal: object
) -> Completion:
    made.append(Completion(longest, allowance, reciprocal))  # type: ignore[arg-type]
    return made[-1]


def _scalar(failed: dict[object, str], goal: Goal) -> Theorem:
    """`failed` remembers what was tried, since more effort often leaves the same goal."""
    if any(_is_hopeless(part) for part in conjuncts(goal.conclusion)):
        raise Rejected("could not show that the two sides are equal: their normal forms differ")
    if goal not in failed:
        if isinstance(proof := prove(goal), Theorem):
            return proof
        failed[goal] = proof.reason
    raise Rejected(failed[goal])


def _is_hopeless(part: object) -> bool:
    """Such as 2 = 0, which a word that did not cancel leaves."""
    return (
        isinstance(part, Compare)
        and all(isinstance(x, Number) for x in part.children)
        and (part.op == "=" and part.lhs != part.rhs)
    )
