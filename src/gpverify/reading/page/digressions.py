"""Whether the words between two formulas keep to one subject.

A page has endless ways to turn to another law, case or unit, and few ways of going straight on.
So the words that go straight on are listed, and any other word is a reason for doubt.
"""

import re
from collections.abc import Iterator, Sequence

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Unread
from gpverify.reading.page.outline import Block

_CONNECTING = """a an the its it this that these which we our you is are was be has have of to by
from as and so thus hence therefore then consequently it follows gives give giving given get gets
obtain obtained yields yield find found see shows show means implies equals equal becomes leads also
finally similarly likewise simply just directly immediately easily easy clearly note notice recall
can check verify compute computing computed calculate calculating calculation using use above
definition formula equation expression result respect with corresponding associated resulting
following i e s on for in after some algebra simplifying simplify simplifies where at all"""
_MATHEMATICAL = """function value derivative derivatives first second partial differentiate
differentiating integrate integrating integral integration parts taking take chain product quotient
rule inverse invert inverting solve solving solution closed form induction unrolling iterating
recurrence recursion general explicit explicitly density pdf p d f cdf c cumulative distribution
probability survival survivor hazard rate score observed fisher information cumulant generating
moment moments mgf mean expected expectation variance standard deviation likelihood log-likelihood
prior posterior evidence marginal bayes theorem proportional multiplying combining normalising
normalizing normalised normalized constant random variable let define defined consider suppose"""
_PLAIN = frozenset(f"{_CONNECTING} {_MATHEMATICAL}".split())
_INTRODUCING = frozenset({"let", "define", "defined", "consider", "suppose"})
_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_MOST_BETWEEN = 40  # formulas


def is_plain(words: str) -> bool:
    return _PLAIN.issuperset(_WORD.findall(words))


def _since(source: Block, block: Block) -> Iterator[Block]:
    """The block and those before it, back to the source."""
    at: Block | None = block
    for _ in range(_MOST_BETWEEN):
        if at is None or at.order <= source.order:
            return
        yield at
        at = at.previous


def _built_on(source: Block, between: Sequence[Block]) -> Iterator[str]:
    """New variables, such as the Y of `Y = e^X` after a law or a function of X."""
    first = source.members[0]
    inside = first.part(first.tokens[-1].items) if first.tokens else first
    variables = {name.casefold() for name in (inside if inside.tokens else first).names}
    for chain in (chain for block in between for chain in block.chains if chain.signs):
        new, *values = chain.members
        is_built = any(name.casefold() in variables for x in values for name in x.names)
        if is_built and chain.signs[0].op in ("=", ":=") and len(new.tokens) == 1:
            yield new.key


def digression(
    source: Block, block: Block, echoes: bool = False, also: re.Pattern[str] | None = None
) -> Unread | None:
    """Why the block may not be about the source.

    With `echoes`, the source's words may be repeated. What `also` matches goes straight on too.
    """
    between = list(_since(source, block))
    leads = [x.before for x in between if x.formula.display or x is block]
    if leads and not source.formula.display:
        leads[-1] = leads[-1].removeprefix(source.before)
    leads = [also.sub(" ", words) for words in leads] if also else leads
    said = _WORD.findall(source.sentence) if echoes else ()
    allowed = _PLAIN.union(said) - _INTRODUCING
    other = next((x for words in leads for x in _WORD.findall(words) if x not in allowed), None)
    known = {name.casefold() for x in (source, block) for m in x.members for name in m.names}
    named = (m for x in between for m in x.members if len(x.members) == 1 and len(m.tokens) == 1)
    other = other or next((m.key for m in named if m.key.casefold() not in known), None)
    other = other or next(_built_on(source, between[1:]), None)
    if other is None and (not between or between[-1].previous is source):
        return None
    line = source.formula.location.line
    why = (
        f"“{other}” may turn to something else than line {line}" if other else f"line {line} is far"
    )
    return Unread(Cause.DISTANT_PREMISE, why, ("claim",))
