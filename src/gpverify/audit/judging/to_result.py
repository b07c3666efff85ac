"""From a judged step to its result: the formula as read, its domain and its identity."""

import re
import shlex
from dataclasses import fields, replace
from hashlib import sha256

from gpverify.audit.judging.readings import Judged
from gpverify.audit.judging.tasks import claimed
from gpverify.audit.results import PASSING, Formula, Judgement, Kind, Math, StepResult
from gpverify.audit.running.discovery import shown, shown_place
from gpverify.audit.settings import Settings
from gpverify.audit.spelling import escape, spell
from gpverify.claims.claims import Assumed, Claim, Premise, Reading, Step
from gpverify.claims.statements import (
    Proposition,
    Relation,
    Statement,
    Structural,
    is_abstract,
)
from gpverify.syntax.printing import relation_sign, to_latex, to_text
from gpverify.syntax.terms import (
    NEGATED,
    And,
    Compare,
    Condition,
    ForAll,
    Named,
    Node,
    Not,
    Or,
)


def describe(claim: Claim, step: Step, judged: Judged, settings: Settings) -> StepResult:
    judgement, reading, place = _with_conventions(judged), judged.reading, step.location
    statement = reading.statement if reading else None
    formula = _formula(statement) if statement else None
    path = shown(place.path)
    on_table = statement is not None and is_abstract(statement)  # `--at` takes only points
    return StepResult(
        **{field.name: getattr(judgement, field.name) for field in fields(Judgement)},
        path=path,
        line=place.line,
        cell=place.cell,
        column=step.extent.column if step.extent else None,
        end_line=step.extent.end_line if step.extent else None,
        end_column=step.extent.end_column if step.extent else None,
        claim=claim.name,
        name=step.name,
        key=_key(claim, step, formula),
        kind=_kind(step, statement),
        written=step.written,
        formula=formula,
        example=_example(statement) if step.expect_failure else None,
        continues=step.continues,
        domain=_domain(reading) if reading else (),
        definitions=_definitions(statement) if statement else (),
        reading=_note(reading) if reading else "",
        conventions=reading.conventions if reading else (),
        uses=tuple(dict.fromkeys(map(str, (*claim.uses, *step.uses)))),
        replay=None if on_table else _replay(path, step, judgement, settings),
        premises=tuple(map(_shown_premise, reading.premises)) if reading else (),
        rules=step.rules,
    )


def _with_conventions(judged: Judged) -> Judgement:
    """A pass under any but the likeliest convention says so in its reason."""
    judgement, conventions = judged.judgement, judged.reading.conventions if judged.reading else ()
    unusual = " and ".join(convention.meaning for convention in conventions if convention.rank)
    if unusual and judgement.verdict in PASSING:
        return replace(judgement, reason=f"{judgement.reason}; read with the less usual {unusual}")
    return judgement


def _shown_premise(premise: Premise) -> Premise:
    return replace(premise, location=shown_place(premise.location))


def _note(reading: Reading) -> str:
    """The reading in words. That `log` is natural goes without saying."""
    notes = [c.meaning for c in reading.conventions if c.subject != "log" or c.rank or c.stated]
    return "; ".join(dict.fromkeys(filter(None, [*notes, reading.note])))


def _math(node: Node) -> Math:
    return Math(to_text(node), to_latex(node))


def _formula(statement: Statement) -> Formula:
    if isinstance(statement, Relation):
        return Formula(
            _math(statement.lhs), Math(*relation_sign(statement.op)), _math(statement.rhs)
        )
    if isinstance(statement, Proposition):
        return Formula(_math(statement.conclusion))
    return Formula(Math(statement.describe(), ""))


def _example(statement: Statement | None) -> Math | None:
    """What a counterexample to a denial shows."""
    match statement:
        case Proposition(Not(denied)):
            return _math(_plain(denied))
        case Proposition(Compare(lhs, "!=", rhs)) | Relation(lhs, "!=", rhs):
            return _math(lhs.eq(rhs))
    return None


def _plain(condition: Condition) -> Condition:
    """With each ¬ moved inward, where a comparison takes it up."""
    match condition:
        case Not(Not(part)):
            return _plain(part)
        case Not(Compare(lhs, op, rhs)):
            return Compare(lhs, NEGATED[op], rhs)
        case Not(And(parts)):
            return Or(tuple(_plain(Not(part)) for part in parts))
        case Not(Or(parts)):
            return And(tuple(_plain(Not(part)) for part in parts))
        case And(parts) | Or(parts):
            return type(condition)(tuple(map(_plain, parts)))
        case ForAll():
            return replace(condition, body=_plain(condition.body))
    return condition


def _domain(reading: Reading) -> tuple[Math, ...]:
    domain = [_math(_plain(hypothesis)) for hypothesis in reading.statement.hypotheses]
    if claimed(reading) != reading.statement:
        words = "wherever both sides are defined"
        words += " with the symbols after “for all” at 0" if reading.universal else ""
        domain.append(Math(words, rf"\text{{{words}}}"))
    return tuple(domain)


def _definitions(statement: Statement) -> tuple[Math, ...]:
    """What each name stands for, at its first use."""
    first: dict[str, Named] = {}
    nodes = (*statement.formulas(), *statement.hypotheses)
    for part in (part for node in nodes for part in node.walk() if isinstance(part, Named)):
        first.setdefault(part.label, part)
    return tuple(_math(named.eq(named.body)) for named in first.values())


def _kind(step: Step, statement: Statement | None) -> Kind:
    if unchecked_because := step.unchecked_because:
        return unchecked_because.kind if isinstance(unchecked_because, Assumed) else "unread"
    if step.expect_failure:
        return "counterexample"
    return "structural" if isinstance(statement, Structural) else "formula"


def _key(claim: Claim, step: Step, formula: Formula | None) -> str:
    """The step's name, else a hash of its content without the spacing, rows and columns."""
    if name := step.name or (claim.name if len(claim.steps) == 1 else None):
        return f"name:{name}"
    written = re.sub(r"\\\\|&", "", step.written) if step.extent else step.written
    content = "".join((written or (formula.text if formula else "")).split())
    return f"content:{sha256(content.encode(errors='replace')).hexdigest()[:16]}"


def _replay(path: str, step: Step, judgement: Judgement, settings: Settings) -> str | None:
    if judgement.witness is None:
        return None
    place = step.location
    target = f"{path}:{place.line}" if place.cell is None else f"{path}:{place.cell}:{place.line}"
    values = judgement.witness.values
    # Python may name one symbol `α` and another `\alpha`.
    names = (name if spell(name) in values else spell(name) for name in values)
    point = ", ".join(map("{}={}".format, names, values.values()))
    directives = [] if path.lower().endswith(".py") else directive_options(settings)
    return shlex.join(map(escape, ["gpverify", "explain", target, "--at", point, *directives]))


def directive_options(settings: Settings) -> list[str]:
    """The command-line options that give these settings' assumptions and definitions."""
    given = [("assume", settings.assume), ("define", settings.define)]
    return [f"--{verb}={tex}" for verb, texs in given for tex in texs]
