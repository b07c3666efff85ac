"""A theorem as a result shows it: its proof tree, and the facts and lemmas that it rests on."""

from collections.abc import Iterator
from itertools import islice

from gpverify.audit.results import Citation, Inference, Judgement, Math
from gpverify.kernel.theorem import Cited, Theorem
from gpverify.library.integrals_and_sums import Fact
from gpverify.syntax.printing import to_latex, to_text
from gpverify.syntax.queries import conjuncts
from gpverify.syntax.terms import And, Condition, Number

_PROOF_LINES = 200


def proved_by(theorem: Theorem, reason: str) -> Judgement:
    facts = set(map(_citation, theorem.facts))
    lines = list(islice(_inferences(theorem, 0, set()), _PROOF_LINES + 1))
    if len(lines) > _PROOF_LINES:
        lines[-1] = Inference(0, "…", f"only the first {_PROOF_LINES} lines are shown")
    return Judgement(
        verdict="proved",
        reason=reason,
        proof=tuple(lines),
        facts=tuple(sorted(facts, key=lambda fact: fact.name)),
        lemmas=tuple(sorted(theorem.lemmas)),
    )


def _citation(fact: Cited) -> Citation:
    if not isinstance(fact, Fact):
        return Citation(fact.name, fact.reference)
    parts = fact.conclusion, *fact.hypotheses
    text, latex = ([show(part) for part in parts] for show in (to_text, to_latex))
    statement = Math(
        " for ".join(filter(None, [text[0], ", ".join(text[1:])])),
        r" \text{ for } ".join(filter(None, [latex[0], r",\ ".join(latex[1:])])),
    )
    return Citation(fact.name, fact.reference, statement)


def _inferences(theorem: Theorem, depth: int, seen: set[str]) -> Iterator[Inference]:
    conclusion = str(theorem.conclusion)
    parts = dict.fromkeys(conjuncts(And(theorem.side_conditions)))
    conditions = tuple(str(part) for part in parts if not _is_plain_arithmetic(part))
    line = Inference(depth, theorem.rule, conclusion, conditions)
    identity = f"{theorem.rule} {conclusion} {conditions}"
    if identity not in seen:
        seen.add(identity)
        yield line
        for premise in theorem.premises:
            yield from _inferences(premise, depth + 1, seen)


def _is_plain_arithmetic(condition: Condition) -> bool:
    """Such as 1 ≥ 0, which a reader of the proof does not need to see."""
    return all(isinstance(part, Number) for part in condition.children)
