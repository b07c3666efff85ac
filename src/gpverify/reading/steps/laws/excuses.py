"""Why a relation that fails under the page's laws may still be right."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import Reading, Unread
from gpverify.claims.statements import Relation, last_place
from gpverify.library.distribution_names import CONVENTIONS
from gpverify.numeric.laws.polynomials import rational
from gpverify.reading.evidence.definitions import PageDefinition
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.classify import INEQUALITIES
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import Excuse
from gpverify.reading.steps.laws.model import Place
from gpverify.reading.steps.laws.readings import Read
from gpverify.reading.steps.laws.rewriting import formulas_of
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names
from gpverify.syntax.terms import Number

LIMITING = re.compile(r"approx|asymptot|central limit|\bclt\b|converge|\blarge\b|roughly|\babout\b")
# Words that may give a parameter or the data a value.
_VALUES = re.compile(
    r"(?<![\w.(/-])\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twenty|hundred|zero"
    r"|unit (?:var|mean|rate|sca)\w*"
    r"|fair|standard(?! dev| err)\w*|special|generality|uniform|flat|improper|jeffreys\w*|vague"
    r"|null|limit\w*)\b"
)
_LAW = re.compile(
    r"\b(?:(?:inverse|negative|log|beta|discrete)[ -]?)?"
    r"(?:poisson|gamma|binomial|exponential(?! fun)|normal\b|gaussian|beta\b|bernoulli|"
    r"geometric|chi)"
)
_BAYESIAN = re.compile(r"prior|posterior|marginal|predictive|evidence")


def because(cause: Cause, reason: str) -> Unread:
    return Unread(cause, reason, ("trust ...",))


def excuse_for(reads: Sequence[Read], place: Place, is_marked: bool) -> Unread | None:
    """The first read has the fewest definitions put in. `is_marked` is of a `~` with a note."""
    link, model, read = place.link, place.model, reads[-1]
    if doubtful := [law for law in read.laws if model.doubt(law, link.block)]:
        line = doubtful[0].premise.location.line
        return because(Cause.DISTANT_PREMISE, f"the law on line {line} may not hold here")
    if afar := [used for used in reads[0].used if not _is_near(used, link.block)]:
        return because(Cause.DISTANT_PREMISE, f"it rests on {afar[0]}, which may not hold here")
    if read.doubt:
        return read.doubt.unread()
    if read.unmatched.foreign:
        return because(
            Cause.RELATED_IN_WORDS, f"no law says what {_listed(read.unmatched.foreign)} is"
        )
    around = link.block.sentence + link.block.after.partition(". ")[0]
    if is_marked or (link.sign.op == "~" and LIMITING.search(around)):
        return _firm(Excuse.APPROXIMATED.given())
    if not read.laws:
        return None  # directives give the model
    if excuse := in_words(link):
        return _firm(excuse)
    if read.unmatched.loose:
        reason = f"it may be meant of some {_listed(read.unmatched.loose)} only"
        return because(Cause.IDENTITY_OR_EQUATION, reason)
    if _may_mean_another(read, place):
        return because(Cause.RELATED_IN_WORDS, "the words may give the variable another law")
    if link.sign.op in INEQUALITIES or link.chain.remark or link.is_before_arrow:
        return because(Cause.IDENTITY_OR_EQUATION, "it may be a condition, or hold under one")
    statement = read.readings[0].statement
    results = [x for side in formulas_of(statement) for x in side.walk() if isinstance(x, Number)]
    stated = {x for hypothesis in statement.hypotheses for x in hypothesis.walk()}
    numbers = [number for number in results if number not in stated]
    if any(x.places for x in numbers) and not getattr(statement, "rounded", None):
        return _firm(Excuse.ROUNDED.given())
    words = model.words(read.laws[0].block, link.block)
    is_worked = any(x.value > 2 for x in numbers) or not names(*formulas_of(statement))
    may_have_prior = _BAYESIAN.search(words) and not any(map(model.parents, model.laws))
    if read.unmatched.lost and (is_worked or may_have_prior or _VALUES.search(words)):
        reason = f"the page may give {_listed(read.unmatched.lost)} a value in words"
        return because(Cause.RELATED_IN_WORDS, reason)
    return None


def _is_near(definition: PageDefinition, at: Block) -> bool:
    """A formula may follow a step by a display, as "where …" does. A value must come first."""
    block = definition.block
    is_sequel = block.display - at.display < 2 and (not definition.is_case or block.explains(at))
    is_local = block.section == at.section and (block.order <= at.order or is_sequel)
    return is_local or definition.chain is None


def _may_mean_another(read: Read, place: Place) -> bool:
    """Whether `E[θ]` may be the posterior mean, or `f_X` the density of a law that is recalled."""
    link, (law, *others) = place.link, read.laws
    is_bare = not any(bar in link.left.key + link.right.key for bar in "|;")
    if others or not is_bare or link.sign.op == "~":
        return False
    is_updated = any(x.names == law.names and x.given for x in place.model.derived)
    is_updated = is_updated or "posterior" in link.block.before
    if is_updated and "prior" not in link.block.sentence:
        return True
    name, _ = statements.named(law.law.tokens) or ("", [])
    own = CONVENTIONS[name][0].law.lower().replace("squared", "")
    words = [re.sub("[ -]", "", word) for word in _LAW.findall(link.block.sentence)]
    return any(word.replace("gaussian", "normal") != own for word in words[-1:])


def _firm(excuse: Unread) -> Unread:
    """No near miss is looked for under laws, so the excuse does not yield to one."""
    return replace(excuse, lapses_for=(), suspect_for=())


def _listed(keys: Iterable[str]) -> str:
    return ", ".join(sorted(key.replace(SLOT, "_i") for key in keys))


def with_rounding(reading: Reading, is_approximate: bool) -> list[Reading]:
    """A decimal result may be truncated. One that is further off may come from a table."""
    statement = reading.statement
    if not (isinstance(statement, Relation) and (unit := statement.rounded)):
        return [] if is_approximate else [reading]
    shown = rational(statement.rhs if last_place(statement.rhs) else statement.lhs) or unit
    loose = replace(statement, tolerance=max(2 * unit, abs(shown) / 25))
    proviso = reading.proviso or _firm(Excuse.ROUNDED.given())
    truncated = replace(reading, statement=replace(statement, tolerance=unit))
    return [truncated, replace(reading, statement=loose, proviso=proviso)]
