"""Which of a page's named laws are independent of the others in a step."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from gpverify.reading.evidence.random_variables import Sentence
from gpverify.reading.latex.grammar.chance import Listed
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.lexing.cursor import Head, heads
from gpverify.reading.latex.lexing.tokens import split
from gpverify.reading.page.outline import Block
from gpverify.reading.steps.laws.model import PageModel, Stated, name_of, sentence_of
from gpverify.syntax.chance.laws import Independence

_DEPENDENT = re.compile(
    r"(?:\bnot|n't|\bno longer|\bwithout)\b[^.$]{0,30}independen|\bdependen[ct]|(?<!un)correlat"
    r"|bivariate|jointly|pairwise|markov|without replacement"
)
_IN_FORMULA = re.compile(  # but not on a sign
    r"\\(?:text\w*|mathrm|mbox)\s*\{[ ,(]*(?:are |all |with )?ind(?:ep\w*)?[ .,)]*\}"
    r"(?!\s*\}\s*\{?\s*\\sim)"
)
_FACTORISATION = re.compile(r"∏.{1,12}?[pf]\(")


@dataclass(frozen=True)
class _Apart:
    """The `left` are independent of the `right`, or with no `right` of each other."""

    left: frozenset[str]
    right: frozenset[str] = frozenset()

    def frees(self, name: str, others: set[str]) -> bool:
        sides = (self.left, self.right or self.left), (self.right, self.left)
        return any(name in own and others <= other for own, other in sides)


def independence(model: PageModel, laws: Collection[Stated], at: Block) -> dict[str, Independence]:
    """By variable. A hierarchy is written one draw at a time. Elsewhere it must be stated."""
    said = _Said(model, laws, at)
    free, found = said.free(), dict[str, Independence]()
    is_recalled = any(at in sentence.blocks for sentence in said.sampling)
    for law in laws:
        blocks = _blocks(model, law, at)
        is_doubted = _DEPENDENT.search(model.words(blocks[0], blocks[-1]))
        is_drawn = (
            law.given or model.parents(law) or any(law in model.parents(x) for x in model.laws)
        )
        factorises = any(_FACTORISATION.match(m.key) for b in blocks for m in b.members)
        is_sample = is_recalled or (not is_doubted and (factorises or said.sampling))
        for name in law.names:
            has_members = is_sample or name in said.samples
            is_free = name in free and (has_members or not _is_family(law, name))
            is_all = is_free or (is_drawn and not is_doubted)
            found[name] = "all" if is_all else "members" if has_members else "unstated"
    return found


class _Said:
    """What is stated of some laws. `samples` are the families whose members are independent."""

    def __init__(self, model: PageModel, laws: Collection[Stated], at: Block) -> None:
        self._model, self._laws = model, laws
        self._aparts: list[_Apart] = []
        self.samples: set[str] = set()
        self.sampling: list[Sentence] = []  # those about a sample that they do not name
        sentences = [s for law in laws for s in model.said.in_force(law.block)[-1:]]
        places = [at if law.block.section == at.section else law.block for law in laws]
        sentences += [s for block in dict.fromkeys(places) for s in model.said.in_force(block)]
        sentences = [s for s in sentences if not _DEPENDENT.search(s.text)]
        is_named = any(s.parsed.independences for s in sentences)
        for sentence in sentences:
            self._note(sentence, is_named)
        for law in laws:
            naming = [b for b in _blocks(model, law, at) if law.names & _written([b])]
            if any(_DEPENDENT.search(sentence_of(block)) for block in naming):
                self._aparts = [_Apart(x.left - law.names, x.right) for x in self._aparts]
                self._aparts = [x for x in self._aparts if x.right.isdisjoint(law.names)]
            if statements.is_independence(law.note) or law.law.tokens[0].sign == "_":
                self._relate(law.names)

    def free(self) -> set[str]:
        """The variables that are independent of all the others but their parents."""
        parents = {name: law.uses for law in self._laws for name in law.names}

        def free_among(names: set[str]) -> set[str]:
            others = {name: names - parents[name] - {name} for name in names}
            return {x for x in names if any(said.frees(x, others[x]) for said in self._aparts)}

        left = set(parents)
        while len(left) > 1 and (found := free_among(left)):
            left -= found
        return set(parents) if len(left) < 2 <= len(parents) else free_among(set(parents))

    def _relate(self, names: Iterable[str]) -> None:
        self._aparts.append(_Apart(own := frozenset(names)))
        self.samples |= own

    def _note(self, sentence: Sentence, is_named: bool) -> None:
        """Where some independence `is_named`, "by independence" refers to that."""
        parsed, own = sentence.parsed, [x for x in self._laws if x.block in sentence.blocks]
        self.sampling += [sentence] if parsed.calls_a_sample else []
        if parsed.calls_all_independent:
            self._relate(_subjects(own) if own or is_named else _written(sentence.blocks))
        for block in (b for b in sentence.blocks if _IN_FORMULA.search(b.formula.tex)):
            self._relate(map(name_of, _listed([block])))
        parameters = set[str]().union(*[law.uses for law in self._laws])
        for said in (x for x in parsed.independences if _written(x.given) <= parameters):
            listed = list(_listed(said.left))
            left, right = (
                frozenset(map(name_of, listed)),
                frozenset(map(name_of, _listed(said.right))),
            )
            if said.right:
                self._aparts += [_Apart(left, right)] if right else []
            elif len(left) > 1:  # of "X_i and Y_i" that may be said of each pair only
                self._aparts.append(_Apart(left))
                self.samples |= {name_of(head) for head in listed if isinstance(head, Listed)}
                self.samples |= left if any(x.block in said.left for x in own) else set()
            elif any(x.block in said.left and not x.is_family for x in self._model.laws):
                self._relate_to_earlier(left, sentence)
            else:
                self.samples |= left

    def _relate_to_earlier(self, names: frozenset[str], sentence: Sentence) -> None:
        """As in "and let Y ~ N(0, 1), independently"."""
        last = sentence.blocks[-1].order
        earlier = _subjects(x for x in self._model.laws if x.block.order <= last) - names
        self._aparts += [_Apart(names, earlier)] if earlier else []
        if re.search(r"\b(?:all|mutually) independent", sentence.text):
            self._relate(_subjects(x for x in self._model.laws if x.block in sentence.blocks))


def _blocks(model: PageModel, law: Stated, at: Block) -> list[Block]:
    """Those of the law's section, up to a step."""
    later = [b for b in model.section(at) if b.order > law.block.order]
    return [*model.section(law.block), *(later if at.section == law.block.section else ())]


def _is_family(law: Stated, name: str) -> bool:
    return all(head.name != name for head in law.heads)


def _subjects(laws: Iterable[Stated]) -> frozenset[str]:
    return frozenset(name for law in laws for name in law.names)


def _written(blocks: Iterable[Block]) -> set[str]:
    return {name_of(head) for b in blocks for m in b.members for head, _ in heads(m.tokens)}


def _listed(blocks: Iterable[Block]) -> Iterator[Head]:
    """The variables that these formulas list, or give a law."""
    for chain in (chain for block in blocks for chain in block.chains if chain.members):
        if not chain.signs or chain.signs[0].op == "~":
            yield from statements.listed(split(chain.members[0].tokens, statements.BARS)[0])
