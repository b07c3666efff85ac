"""Both sides of a goal at one point, as text: a witness, or a point that a user gives."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from flint import ctx

from gpverify.claims.statements import Goal
from gpverify.errors import GpverifyError
from gpverify.numeric.arithmetic.reals import ball, known_sign
from gpverify.numeric.decide import Exact, Point, decide
from gpverify.numeric.evaluation.outcomes import Truth, Value
from gpverify.numeric.evidence import Witness
from gpverify.numeric.sampling.domain import Domain
from gpverify.numeric.sampling.point_text import label, member_named, read_value, write_values
from gpverify.numeric.sampling.sample import Sample
from gpverify.numeric.sampling.unknowns import Unknown, indices_of, member
from gpverify.numeric.search.precision import parting_digits
from gpverify.syntax.queries import families
from gpverify.syntax.terms import And, Compare, Condition, ForAll, Symbol

_SHOWN_DIGITS, _MOST_SHOWN = 15, 120
_GAP_BITS = 100_000


@dataclass(frozen=True)
class Replay:
    """What a goal comes to at a point. `unmet` lists the hypotheses that are false there."""

    lhs: str
    rhs: str
    holds: bool | None
    undefined: str | None = None
    unmet: tuple[str, ...] = ()


def parse_assignments(text: str) -> dict[str, str]:
    """The values in text such as `a=2, E=0, y_1=3/7`."""
    values: dict[str, str] = {}
    pending = ""
    for piece in text.split(",") if text.strip() else ():
        pending += piece
        if sum(map(pending.count, "({[")) > sum(map(pending.count, ")}]")):
            pending += ","
            continue
        name, _, value = (part.strip() for part in pending.rpartition("="))
        if name and value:
            values[name], pending = value, ""
        elif pending.strip():
            break
    if pending.strip():
        raise GpverifyError(f"cannot read {pending.strip()[:40]!r}: write it like 'a=2, E=0'")
    return values


def read_point(goal: Goal, texts: Mapping[str, str]) -> dict[Unknown, Exact]:
    whole = And((*goal.hypotheses, goal.conclusion))
    names = families(whole)
    values: dict[Unknown, Exact] = {}
    for name, text in texts.items():
        unknowns: list[Unknown] = [Symbol(name)] if name in whole.free else []
        if (each := member_named(name)) and each.name in names:
            unknowns.append(each)
        if not unknowns:
            known = ", ".join(
                [*sorted(whole.free), *[f"{family}_1, …" for family in sorted(names)]]
            )
            raise GpverifyError(f"the step has no symbol {name}: it has {known or 'none'}")
        values.update(dict.fromkeys(unknowns, read_value(text)))
    return values


def values_at(goal: Goal, values: Mapping[str, str], digits: int = 50) -> Replay:
    """Evaluate the goal. A hypothesis about something that has no value is passed over."""
    table = read_point(goal, values)
    symbols = {key.name: value for key, value in table.items() if isinstance(key, Symbol)}
    missing = dict.fromkeys(sorted(goal.conclusion.free - symbols.keys()))

    def read(family: str, indices: tuple[int, ...]) -> Exact:
        if (key := member(family, indices)) not in table:
            missing[label(key)] = None
        return table.get(key, Fraction(1))

    point = Point(symbols, read)
    digits = parting_digits(goal.conclusion, point, digits) or digits
    truth = decide(goal.conclusion, point, digits)
    if missing:
        raise GpverifyError(f"no value is given for {', '.join(list(missing)[:8])}")

    def is_false(condition: Condition) -> bool:
        missing.clear()
        return decide(condition, point).holds is False and not missing

    unmet = [h for h in goal.hypotheses if any(map(is_false, _instances(h, table)))]
    lhs, rhs = _side_texts(goal.conclusion, truth, digits)
    return Replay(lhs, rhs, truth.holds, _fault(truth), tuple(map(str, unmet)))


def _instances(hypothesis: Condition, table: Mapping[Unknown, Exact]) -> list[Condition]:
    if not isinstance(hypothesis, ForAll):
        return [hypothesis]
    indices = [indices_of(key) for key in table if not isinstance(key, Symbol)]
    return [c for rule in Domain([hypothesis]).rules for c in rule.instances(indices, table)]


def witness_at(conclusion: Condition, sample: Sample, truth: Truth) -> Witness:
    """The record of a point at which the conclusion is false."""
    digits = _SHOWN_DIGITS
    lhs, rhs = _side_texts(conclusion, truth, digits)
    while lhs and lhs == rhs and not truth.fault and digits < _MOST_SHOWN:  # show where they part
        digits += 15
        lhs, rhs = _side_texts(conclusion, truth, digits)
    in_order: dict[Unknown, Exact] = {
        symbol: sample.values[symbol] for symbol in sample.domain.written
    }
    values = write_values({**in_order, **sample.values})
    return Witness(values, lhs, rhs, _fault(truth), None if sample.inexact else truth.certified)


def _side_texts(conclusion: Condition, truth: Truth, digits: int) -> tuple[str, str]:
    """Both sides as fractions or both as decimals. A logical statement has no sides."""
    match conclusion, truth.lhs, truth.rhs:
        case Compare(), Value() as lhs, Value() as rhs:
            if any(side.kind == "number" and side.exact is None for side in (lhs, rhs)):
                lhs, rhs = _as_decimal(lhs), _as_decimal(rhs)
            left, right = _text(lhs, digits), _text(rhs, digits)
            if left == right and truth.holds is False and digits >= _MOST_SHOWN and not truth.fault:
                return _by_their_gap(lhs, rhs) or (left, right)
            return left, right
    return "", ""


def _by_their_gap(lhs: Value, rhs: Value) -> tuple[str, str] | None:
    """Sides that part too far out to be written down, as `1 - 3e-1500` and `1`."""
    with ctx.workprec(_GAP_BITS):
        gap = ball(lhs.real - rhs.real)
    if not (side := known_sign(gap)):
        return None
    common = _text(rhs, _SHOWN_DIGITS)
    return f"{common} {'+' if side > 0 else '-'} {abs(gap).str(3, radius=False)}", common


def _as_decimal(value: Value) -> Value:
    is_fraction = value.exact is not None and value.exact.denominator > 1
    return replace(value, number=value.ball) if is_fraction else value


def _text(value: Value, digits: int) -> str:
    return re.sub(r"(\.\d*?[1-9]|(?=\.))\.?0+(?=e|$)", r"\1", value.text(digits))


def _fault(truth: Truth) -> str | None:
    if (fault := truth.fault) is None:
        return None
    verb = "diverges" if fault.kind == "divergent" else "is undefined"
    return f"{fault.culprit or 'a side'} {verb} ({fault.reason})"
