"""Statements for tests, written in LaTeX or taken from a file of labelled cases."""

import json
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from gpverify.claims.statements import Relation
from gpverify.reading.latex.display import split_display
from gpverify.reading.latex.readings import parse, parse_term
from gpverify.reading.latex.scope import Scope

DATA = Path(__file__).parent / "data"
term = parse_term


@dataclass(frozen=True)
class Case:
    id: str
    holds: bool
    assume: tuple
    define: tuple
    lhs: str
    rel: str
    rhs: str

    def relations(self):
        """Every reading, the likeliest first."""
        return relations(f"{self.lhs} {self.rel} {self.rhs}", self.assume, self.define)

    def relation(self):
        return self.relations()[0]


def load(name_or_path):
    """The cases of a file, or of `tests/data/NAME.jsonl`."""
    path = Path(name_or_path)
    path = path if path.suffix else DATA / f"{path}.jsonl"
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [
        Case(
            row["id"],
            row["holds"],
            tuple(row["assume"]),
            tuple(row["define"]),
            row["lhs"],
            row["rel"],
            row["rhs"],
        )
        for row in rows
    ]


def scope_of(assume=(), define=()):
    scope = Scope()
    for tex in assume:
        scope.assume(tex)
    for tex in define:
        scope.define(tex)
    for _, refusal in scope.validate():
        raise refusal
    return scope


def relations(tex, assume=(), define=()):
    """Every reading of `lhs REL rhs`."""
    scope = scope_of(assume, define)
    scope.observe(tex)
    (chain,) = split_display(tex)
    (sign,) = chain.signs
    sides = [parse(member, scope) for member in chain.members]
    for side in sides:
        if not side.variants:
            raise side.refusal
    return [
        Relation(left.term, sign.op, right.term, scope.hypotheses(left.term, right.term))
        for left, right in product(*[side.variants for side in sides])
    ]


def relation(assume, define, lhs, rel, rhs):
    return relations(f"{lhs} {rel} {rhs}", assume, define)[0]


def goal(tex, *assume, define=()):
    """The goal of `lhs REL rhs` under the assumptions, in its likeliest reading."""
    return relations(tex, assume, define)[0].goal()
