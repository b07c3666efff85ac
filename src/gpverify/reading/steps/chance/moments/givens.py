"""What a relation gives the later steps of its section: a name, a value or a doubt."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from gpverify.claims.chance import moments_in
from gpverify.claims.claims import Assumed, Premise
from gpverify.reading.evidence.random_variables import within
from gpverify.reading.latex.grammar.chance import index_of
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span
from gpverify.reading.latex.scope import Scope, definable
from gpverify.reading.page.formulas import Formulas, letters, subject
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.classify import INEQUALITIES
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.chance import cues
from gpverify.reading.steps.chance.definitions import Definition, customary
from gpverify.reading.steps.chance.letters import (
    for_every_index,
    sorted_letters,
)
from gpverify.reading.steps.chance.moments.history import History, bases, is_plain
from gpverify.reading.steps.chance.moments.model import Fact
from gpverify.reading.steps.chance.ranges import listed_ranges
from gpverify.reading.steps.checks import Check
from gpverify.reading.steps.readings import Readings
from gpverify.syntax import terms as t
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names
from gpverify.syntax.substitution import unfold
from gpverify.syntax.terms import (
    Moment,
    Named,
    Symbol,
    Term,
    UnknownCall,
)

_FOR = re.compile(r" ?,? ?\(?(?:for|when(?:ever)?|if) (?:all |each |every |any )?\$")
_LAW_LETTERS = frozenset("pqfFMGHhI")  # whose calls have a meaning of their own
_TRANSFORMED = re.compile(r"([U-Z])=[fghF](?:_.)?\((?!\1)[U-Z]\)")


class Givens:
    """`modelled` are the letters with a law or a value anywhere on the page."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.histories: defaultdict[int, History] = defaultdict(History)  # by section
        self.modelled: set[str] = set()
        self._uses: defaultdict[str, list[Block]] = defaultdict(list)  # by name
        self._next = {block.order: following for block, following in pairwise(blocks)}
        for block in blocks:
            for name in {head.name for m in block.members for head, _ in heads(m.tokens)}:
                self._uses[name].append(block)
            for chain in (chain for chain in block.chains if chain.signs):
                first = letters(chain.members[0])
                self.modelled |= first if first.isdisjoint(cues.OPERATORS) else set()

    def history(self, link: Link) -> History:
        return self.histories[link.block.section]

    def note_transformation(self, link: Link, left: Span, right: Span) -> None:
        """Remember `Y = g(X)`."""
        is_equation = link.is_head and link.sign.op == "="
        if is_equation and _TRANSFORMED.fullmatch(f"{left.key}={right.key}"):
            premise = Premise(link.block.locate(link.chain), f"{left.text} = {right.text}")
            self.history(link).transformed.setdefault(left.key, Definition(left, right, premise))

    def as_definition(
        self, link: Link, check: Check, reader: Callable[[], Formulas]
    ) -> Check | None:
        """The role of `ρ = Cov(X, Y)/(σ_X σ_Y)`, which gives a name to a formula in moments."""
        history, why = self.history(link), check.unchecked
        is_claimed = (link.is_consequence or link.block.is_result) and not link.is_announced
        if not (why and link.sign.op in ("=", ":=") and definable(link.left)) or is_claimed:
            return None
        is_new = link.left.key not in history.heads and link.left.key not in link.right.key
        history.heads.add(link.left.key)
        if not is_new or letters(link.right).isdisjoint(cues.OPERATORS) or link.chain.conditions:
            return None
        scope = reader()
        value, name = scope.likeliest(link.right), scope.parse(link.left, abstract=True).variants
        if value is None or not any(moments_in(value)) or any(customary(link.left)):
            return None
        if link.left.tokens[0].name in cues.OPERATORS | _LAW_LETTERS or not name:
            return None
        if isinstance(value, Moment) and not isinstance(name[0].term, UnknownCall):
            return None  # `μ = E[X]` is a premise about X
        if not (isinstance(name[0].term, Symbol) and _is_unused(link, self._uses)):
            return None
        premise = Premise(link.block.locate(link.chain), f"{link.left.text} = {link.right.text}")
        history.names[link.left.key] = Definition(link.left, link.right, premise)
        return Check(
            check.read, unchecked=Assumed("definition", f"it gives {link.left.key} a value")
        )

    def note(self, link: Link, check: Check, formulas: Formulas) -> None:
        """Remember a relation that has no moment, or one that cannot be read."""
        history, written = self.history(link), letters(link.left, link.right)
        why, name = check.unchecked, subject(formulas.likeliest(link.left))
        if link.sign.op == "~":
            history.laws |= letters(link.left.part(link.left.tokens[:1]))
        if link.sign.op == "⊂" and len(written - {"Ω", "S"}) > 1:  # each event is tied to the other
            for letter in written:
                history.defined.setdefault(letter, set()).update(written - {letter})
        if link.sign.op in INEQUALITIES:
            history.bounded |= written
        elif name and link.is_head and isinstance(why, Assumed) and why.kind == "definition":
            history.defined.setdefault(min(bases([name])), set()).update(letters(link.right))
        elif why or check.excuse:
            history.obscure |= written

    def as_given(
        self, link: Link, read: Readings, facts: list[Fact], scope: Scope
    ) -> Assumed | None:
        """The role of `γ = E[XY]` or `E[X] = μ` with a new name, or of "suppose Var(X) = 4"."""
        if link.sign.op != "=" or not link.is_head or link.block.is_result:
            return None
        left, right = read.written
        moment, value = (left, right) if isinstance(left, Moment) else (right, left)
        if not isinstance(moment, Moment) or any(moments_in(value)):
            return None
        history, name = self.history(link), subject(value)
        known = names(*[fact.condition for fact in facts])
        is_free = is_plain(unfold(moment)) and not _has_meaning(moment, link, facts, history)
        earlier = [block for block in self._uses[name or ""] if block.order < link.block.order]
        if value is left:
            earlier = [block for block in earlier if block.section == link.block.section]
        is_new = bool(name) and name not in known | names(moment) | history.defined.keys()
        is_new = is_new and (link.is_announced or not (earlier or link.is_consequence))
        is_new = is_new and (is_free or value is left) and not str(name).endswith(SLOT)
        if is_free and (is_new or link.is_imposed):
            self._give(link, moment, value, scope)
        if is_new:
            return Assumed("definition", f"it gives {value} a value")
        if is_free and link.is_imposed:
            return Assumed("equation", "the words before it impose it")
        return None

    def take_as_premise(self, link: Link, read: Readings, facts: list[Fact], scope: Scope) -> None:
        """Later steps may build on the value of a plain moment, as on any earlier row."""
        history, (moment, value) = self.history(link), read.written
        is_value = link.sign.op == "=" and link.is_head and not any(moments_in(value))
        # A theorem's conclusion is no premise of its own proof.
        is_value = is_value and not (link.chain.conditions or link.block.part == "theorem")
        is_value = is_value and is_plain(moment) and subject(value) not in names(moment)
        if (
            is_value
            and isinstance(moment, Moment)
            and not _has_meaning(moment, link, facts, history)
        ):
            self._give(link, moment, value, scope)

    def _give(self, link: Link, moment: Moment, value: Term, scope: Scope) -> None:
        """A value "for i ≤ 3" is one of those members alone."""
        members = tuple(head for head, _ in heads(link.left.tokens) if index_of(head))
        restrictions = [*link.chain.conditions]
        if _FOR.match(link.block.after) and (following := self._next.get(link.block.order)):
            restrictions += [span(following.formula.tex)] if following.chains else []
        fact, history = _fact(link, moment, value), self.history(link)
        for restriction in restrictions if members else ():
            if not (members := within(members, restriction)):
                history.obscure |= bases(fact.random)
                return
        history.give(replace(fact, ranges=listed_ranges(members, scope)))


def _is_unused(link: Link, uses: Mapping[str, Sequence[Block]]) -> bool:
    """Whether no earlier formula of the section has the name on the left, or words announce it."""
    name, block = next(heads(link.left.tokens))[0].name, link.block
    earlier = [
        b for b in uses.get(name, ()) if b.section == block.section and b.order < block.order
    ]
    return link.is_announced or not any(chain.signs for b in earlier for chain in b.chains)


def _fact(link: Link, moment: Moment, value: Term) -> Fact:
    condition = unfold(moment.eq(value))
    found = sorted_letters([unfold(moment)], (), names(value) - names(*moment.given))
    premise = Premise(link.block.locate(link.chain), str(condition))
    return Fact(
        for_every_index(condition), found.every if found else names(moment), premise, link.chain
    )


def _has_meaning(moment: Moment, link: Link, facts: Sequence[Fact], history: History) -> bool:
    """Whether the page has said enough of its variables that a value for it is a claim."""
    held = names(unfold(moment))
    is_built = any(isinstance(part, Named) for part in moment.walk())
    valued = [f.valued for f in facts if f.valued and f.random & held]
    same = [v for v in valued if v.kind == moment.kind and names(*v.args) == held]
    orders = [_order(v) for v in valued if names(*v.args) == held]
    is_other_power = _order(moment) and all(_order(v) not in (0, _order(moment)) for v in same)
    is_number = not (link.block.formula.display or link.right.names or link.is_consequence)
    is_second = bool(same) and not (is_other_power and (link.is_imposed or is_number))
    is_implied = {"E", "Var"} <= {v.kind for v in valued} and moment.kind == "E"
    is_implied = is_implied or (moment.kind in ("Var", "SD") and {1, 2} <= {*orders})
    return is_built or is_second or is_implied or not bases(held).isdisjoint(history.defined)


def _order(moment: Moment) -> int:
    """The k of `E[X^k]`, or 0 for any other moment."""
    match moment:
        case t.Moment("E", (t.Symbol() | t.Indexed(),), (), t.TRUE):
            return 1
        case t.Moment(
            "E", (t.Apply("pow", (t.Symbol() | t.Indexed(), t.Number(power))),), (), t.TRUE
        ):
            return int(power) if power in (2, 3, 4) else 0
    return 0
