"""Which steps each step rests on."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from gpverify.claims.claims import Claim, Reference, Source, Step
from gpverify.claims.statements import Relation, Statement
from gpverify.errors import Location, Problem
from gpverify.syntax.terms import Comparison

StepId = tuple[int, int]  # the position of a claim, and of the step within it
Names = dict[str, list[tuple[StepId, ...]]]  # the steps of each claim or step that has the name

_CHAINED: dict[frozenset[str], Comparison] = {
    frozenset(): "=",
    frozenset(["<="]): "<=",
    frozenset([">="]): ">=",
    frozenset(["<"]): "<",
    frozenset([">"]): ">",
    frozenset(["<", "<="]): "<",
    frozenset([">", ">="]): ">",
}


@dataclass(frozen=True)
class Use:
    name: str
    steps: tuple[StepId, ...]


class Graph:
    """All claims, those imported from unchecked files last. Faults leave their steps `broken`."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.claims: list[Claim] = []
        self._called: dict[str | None, list[int]] = {}
        self.by_source = [self._add(source.claims) for source in sources]
        self.peers: dict[int, list[int]] = {}  # the claims that share their conventions with each
        for own in self.by_source:
            self._group_peers(own)
        self.uses: dict[StepId, list[Use]] = {}
        self.broken: dict[StepId, str] = {}
        self.problems: list[Problem] = []
        self._link_all(sources)
        self._break_cycles()

    def _group_peers(self, own: Sequence[int]) -> None:
        scopes: dict[Location | None, list[int]] = {}
        for position in own:
            claim = self.claims[position]
            if any(reading.conventions for step in claim.steps for reading in step.readings):
                self.peers[position] = scopes.setdefault(claim.scope, [])
                self.peers[position].append(position)

    def _link_all(self, sources: Sequence[Source]) -> None:
        """Find the claim that each name in `uses` means. Only Python proofs have any."""
        linked = [
            (source, own)
            for source, own in zip(sources, self.by_source, strict=True)
            if source.path.lower().endswith(".py") or not source.path
        ]
        known = {_identity(self.claims[p]): p for _, own in linked for p in own}
        everywhere = [self._names(own) for _, own in linked]
        for (source, own), own_names in zip(linked, everywhere, strict=True):
            new = self._add(c for c in source.imported if _identity(c) not in known)
            known |= {_identity(self.claims[p]): p for p in new}
            imported = self._names(known[_identity(claim)] for claim in source.imported)
            for position in own:
                self._link(position, [own_names, imported], everywhere)
            for position in new:
                path = self.claims[position].location.path
                beside = self._names(p for p in new if self.claims[p].location.path == path)
                self._link(position, [beside, imported], [])

    def step(self, id: StepId) -> Step:
        return self.claims[id[0]].steps[id[1]]

    def steps_of(self, position: int) -> list[StepId]:
        return [(position, index) for index in range(len(self.claims[position].steps))]

    def parents(self, id: StepId) -> list[StepId]:
        return [step for use in self.uses.get(id, []) for step in use.steps]

    def closure(self, positions: Iterable[int]) -> list[int]:
        """These claims and all that they rest on or share a convention with."""
        found, pending = set[int](), list(positions)
        while pending:
            if (position := pending.pop()) not in found:
                found.add(position)
                peers = self.peers.get(position, [])
                pending += peers if peers[:1] == [position] else peers[:1]
                pending += [
                    claim for id in self.steps_of(position) for claim, _ in self.parents(id)
                ]
        return sorted(found)

    def ancestors(self, steps: Iterable[StepId]) -> list[StepId]:
        """All steps that these rest on, directly or not."""
        found, pending = set[StepId](), list(steps)
        while pending:
            new = set(self.parents(pending.pop())) - found
            found |= new
            pending += new
        return sorted(found)

    def lemmas(self, id: StepId) -> dict[str, tuple[Use, Statement]]:
        """What a proof of the step may take as given, by the name that its proof tree shows."""
        lemmas: dict[str, tuple[Use, Statement]] = {}
        for use in self.uses.get(id, []):
            steps = [self.step(step) for step in use.steps]
            stated = [s.readings[0].statement for s in steps if s.readings and not s.expect_failure]
            linked = len(stated) == len(steps) > 1 and all(s.continues for s in steps[1:])
            if linked and (ends := chain_ends(stated)):
                stated = [ends]
            for number, statement in enumerate(stated, 1):
                lemmas[use.name if number == 1 else f"{use.name} ({number})"] = use, statement
        return lemmas

    def _add(self, claims: Iterable[Claim]) -> list[int]:
        start = len(self.claims)
        for claim in claims:
            self._called.setdefault(claim.name, []).append(len(self.claims))
            self.claims.append(claim)
        return list(range(start, len(self.claims)))

    def _names(self, positions: Iterable[int]) -> Names:
        names: Names = {}
        for position in positions:
            steps = self.steps_of(position)
            claim = self.claims[position]
            own = {name: [id] for id in steps if (name := self.step(id).name)}
            own |= {claim.name: steps} if claim.name else {}
            file = Path(claim.location.path).stem
            for name, named in own.items():
                for spelling in (name, f"{file}.{name}"):
                    names.setdefault(spelling, []).append(tuple(named))
        return names

    def _link(self, position: int, nearest: list[Names], others: list[Names]) -> None:
        """A name is looked up in its own file, then in that file's imports, then in all files."""
        for id in self.steps_of(position):
            for use in dict.fromkeys((*self.claims[position].uses, *self.step(id).uses)):
                name = str(use)
                if isinstance(use, Reference):
                    found = self._referred_to(use)
                else:
                    found = next((names[name] for names in nearest if name in names), [])
                    found = found or [steps for names in others for steps in names.get(name, [])]
                if len(found) == 1:
                    self._use(id, name, found[0])
                elif found:
                    advice = "import the one that is meant, and pass it in place of its name"
                    self._break([id], f"several claims are named {name}: {advice}")
                else:
                    near = get_close_matches(name, [n for ns in nearest + others for n in ns], 1)
                    advice = f"did you mean {near[0]}?" if near else "import it from its file"
                    self._break([id], f"no claim or step is named {name}: {advice}")

    def _referred_to(self, reference: Reference) -> list[tuple[StepId, ...]]:
        return [
            tuple(self.steps_of(position))
            for position in self._called.get(reference.name, [])
            if _place(self.claims[position].location) == _place(reference.location)
        ]

    def _use(self, id: StepId, name: str, steps: tuple[StepId, ...]) -> None:
        """Record a use once, under a name that no other use of the step has."""
        uses = self.uses.setdefault(id, [])
        if any(use.steps == steps for use in uses):
            return
        if any(use.name == name for use in uses):
            name = f"{name} of {self.step(steps[0]).location}"
        uses.append(Use(name, steps))

    def _break_cycles(self) -> None:
        while True:
            try:
                TopologicalSorter({id: self.parents(id) for id in self.uses}).prepare()
                return
            except CycleError as error:
                cycle: list[StepId] = error.args[1][::-1]
            names = [self.step(id).name or self.claims[id[0]].name or "?" for id in cycle]
            self._break(cycle[1:], f"circular dependency: {' → '.join(names)}")
            for id in cycle[1:]:
                del self.uses[id]

    def _break(self, steps: list[StepId], message: str) -> None:
        self.broken |= dict.fromkeys(steps, message)
        self.problems.append(Problem(self.step(min(steps)).location, message))


def _identity(claim: Claim) -> object:
    names = tuple(step.name for step in claim.steps)
    return _place(claim.location), claim.name, names


def _place(location: Location) -> tuple[str, int]:
    return os.path.realpath(location.path), location.line


def chain_ends(chain: Sequence[Statement]) -> Relation | None:
    """What consecutive relations say about the first member and the last."""
    relations = [link for link in chain if isinstance(link, Relation)]
    op = _CHAINED.get(frozenset(relation.op for relation in relations) - {"="})
    if op is None or len(relations) < len(chain):
        return None
    hypotheses = tuple(dict.fromkeys(h for relation in relations for h in relation.hypotheses))
    ends = replace(relations[0], op=op, rhs=relations[-1].rhs, hypotheses=hypotheses)
    # Agreement to the digits that a decimal shows is not transitive, and ∞ is no value.
    return None if any(link.rounded or link.infinite for link in relations) else ends
