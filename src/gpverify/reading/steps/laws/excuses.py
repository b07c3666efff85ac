"""Why a relation that fails under the page's laws may still be right."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Reading, Unread
from gpverify.claims.statements import Relation, Statement, last_place
from gpverify.library.distribution_names import CONVENTIONS
from gpverify.numeric.laws.polynomials import rational
from gpverify.reading.evidence.definitions import PageDefinition
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.page.outline import Block
from gpverify.reading.roles.classify import INEQUALITIES
from gpverify.reading.roles.links import Link
from gpverify.reading.steps.excusing.context_excuses import in_words
from gpverify.reading.steps.excusing.excuse_rules import Excuse, together
from gpverify.reading.steps.laws.model import Place, Stated
from gpverify.reading.steps.laws.readings import Read
from gpverify.reading.steps.laws.rewriting import formulas_of
from gpverify.syntax.chance.densities import Information
from gpverify.syntax.chance.laws import HasLaw
from gpverify.syntax.names import SLOT
from gpverify.syntax.queries import names, quantified_conjuncts
from gpverify.syntax.terms import Apply, Number, Term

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
_ALTERING = re.compile(
    r"truncat|inflat|censor|modif|\b(?:limit\w*|small|version|halved|doubl\w+|tripl\w+|twice|half"
    r"|tilted|shifted|away|(?<!non-)(?<!non )negat\w+|minus|plus"
    r"|add(?:ed|ing|itional)|we add|extra|again|more"
    r"|remain\w+|already)\b"
)
_TURNING = re.compile(r"\b(?:only|instead|under|weights?|scaled|other|another)\b")
_REFERENCE = re.compile(
    r"\b(?:section|chapter|equation|eq|figure|table|example|exercise|theorem|lemma|step|part)s?\.?"
    r" \(?\d[\d.]*"
)
_QUALIFYING = re.compile(r"[ ,]*(?:when|if|after|up to|under|provided|assuming|in the case|approx)")
_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_NUMBER = re.compile(rf"\d+(?:\.\d+)?|\b(?:{'|'.join(_NUMBERS[2:])})\b")
_DISCRETE = re.compile(r"\b(?:die|dice|discrete|integers?)\b")
_POOLED = re.compile(rf"\b(?:{'|'.join(_NUMBERS[2:])}|several)\b[^.]*\b(?:total|sum) \$")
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
    around = link.block.whole_sentence
    is_exact = "exact" in around
    if is_marked or (link.sign.op == "~" and LIMITING.search(around) and not is_exact):
        return _firm(Excuse.APPROXIMATED.given())
    if not read.laws:
        return None  # directives give the model
    said, other = in_words(link), _of_symbols(read, place)
    said = None if said and is_exact and said.cause == Cause.APPROXIMATION else said
    if (
        said and "number" in said.suspect_for
    ):  # a condition, or a "not" that is about something else
        said = replace(said, lapses_for=() if _is_altered(link, read.laws) else SIGN_OR_NUMBER)
    altered = altered_in_words(link, read.laws)
    excuse = together(said, altered)
    if not excuse or other:
        return together(excuse, other)
    if link.sign.op == "~" and excuse.lapses_for and not read.unmatched.lost:
        return said and replace(said, suspect=True)  # no words account for a law with every symbol
    # Any number is one edit from some other.
    return excuse if names(*formulas_of(read.readings[0].statement)) else _firm(excuse)


def _of_symbols(read: Read, place: Place) -> Unread | None:
    """Why the letters and the numbers of a relation may mean something else than was read."""
    link, model = place.link, place.model
    if read.unmatched.loose:
        reason = f"it may be meant of some {_listed(read.unmatched.loose)} only"
        return because(Cause.IDENTITY_OR_EQUATION, reason)
    if _may_mean_another(read, place):
        return because(Cause.RELATED_IN_WORDS, "the words may give the variable another law")
    if link.sign.op in INEQUALITIES or link.chain.remark or link.is_before_arrow:
        return because(Cause.IDENTITY_OR_EQUATION, "it may be a condition, or hold under one")
    statement = read.readings[0].statement
    parts = [part for side in statement.formulas() for part in side.walk()]
    has_base = any(isinstance(part, Apply) and part.op == "logb" for part in parts)
    if has_base and any(isinstance(part, Information) for part in parts):
        return because(Cause.AMBIGUOUS, "the entropy may be meant to the base of that logarithm")
    if _may_be_limit(statement):
        return _firm(Excuse.APPROXIMATED.given())
    is_data = any(not used.uses and used.chain for used in read.used)
    if link.sign.op == "~" and is_data and any(x.given for x in model.derived):
        return because(Cause.RELATED_IN_WORDS, "it may update an earlier posterior")
    results = [x for side in formulas_of(statement) for x in side.walk() if isinstance(x, Number)]
    stated = {x for hypothesis in statement.hypotheses for x in hypothesis.walk()}
    numbers = [number for number in results if number not in stated]
    if any(x.places for x in numbers) and not getattr(statement, "rounded", None):
        return _firm(Excuse.ROUNDED.given())
    words = model.words(read.laws[0].block, link.block)
    is_uniform = any(re.match(r"\W*(?:[a-z]+\W+)?U", law.law.text) for law in read.laws)
    if (is_uniform and _DISCRETE.search(words)) or _POOLED.search(words):
        return because(Cause.RELATED_IN_WORDS, "the words may give the variable another law")
    is_worked = any(x.value > 2 for x in numbers) or not names(*formulas_of(statement))
    may_have_prior = _BAYESIAN.search(words) and not any(map(model.parents, model.laws))
    if read.unmatched.lost and (is_worked or may_have_prior or _VALUES.search(words)):
        reason = f"the page may give {_listed(read.unmatched.lost)} a value in words"
        return because(Cause.RELATED_IN_WORDS, reason)
    return None


def altered_in_words(link: Link, laws: Sequence[Stated]) -> Unread | None:
    """Words such as "truncated" or "in three hours" may turn to another law, and name none.

    Those such as "only" and "under" account for no slip of one sign or number.
    """
    excuse = because(Cause.RELATED_IN_WORDS, "the words around it may alter the law")
    if _is_altered(link, laws):
        return excuse
    may_turn = _TURNING.search(_lead(link, laws)) or _QUALIFYING.match(link.block.after)
    return replace(excuse, lapses_for=SIGN_OR_NUMBER, suspect_for=("symbol",)) if may_turn else None


def _lead(link: Link, laws: Sequence[Stated]) -> str:
    is_same_sentence = any(law.block.is_in_sentence_of(link.block) for law in laws)
    return link.block.sentence.rpartition("$")[2] if is_same_sentence else link.block.sentence


def _is_altered(link: Link, laws: Sequence[Stated]) -> bool:
    words = _REFERENCE.sub("", _lead(link, laws))
    words += link.block.after.partition(". ")[0] if _QUALIFYING.match(link.block.after) else ""
    formulas = " ".join([link.block.formula.tex, *[law.law.text for law in laws]])
    numbers = [str(_NUMBERS.index(x)) if x in _NUMBERS else x for x in _NUMBER.findall(words)]
    is_new = not set(numbers) <= set(_NUMBER.findall(formulas))
    return is_new or bool(_ALTERING.search(words))


def _may_be_limit(statement: Statement) -> bool:
    """A normal law for what is built of other laws is mostly meant for large samples."""
    claim, *_ = statement.formulas()
    stated = [x for _, x in quantified_conjuncts(*statement.hypotheses) if isinstance(x, HasLaw)]
    is_normal = isinstance(claim, HasLaw) and claim.label.startswith(r"\mathrm{N}")
    return is_normal and any("N}(" not in law.label for law in stated)


def _is_near(definition: PageDefinition, at: Block) -> bool:
    """A formula may follow a step by a display, as "where …" does. A value must come first."""
    block = definition.block
    first = _first_of_run(block, at)
    is_sequel = first.display - at.display < 2 and (not definition.is_case or first.explains(at))
    is_local = block.section == at.section and (block.order <= at.order or is_sequel)
    return is_local or definition.chain is None


def _first_of_run(block: Block, at: Block) -> Block:
    """The display after "where", if only commas and "and" lead from it to this one."""
    first = block
    while first.previous and first.order > at.order and first.before.strip(" ,.") in ("", "and"):
        first = first.previous
    return first if first.explains(at) else block


def _may_mean_another(read: Read, place: Place) -> bool:
    """Whether `E[θ]` may be the posterior mean, or `f_X` the density of a law that is recalled."""
    link, (law, *others) = place.link, read.laws
    is_bare = not any(bar in link.left.key + link.right.key for bar in "|;")
    if others or not is_bare or link.sign.op == "~":
        return False
    is_updated = any(x.names == law.names and x.given for x in place.model.derived)
    is_updated = is_updated or "posterior" in link.block.before
    is_posterior = law.given and "posterior" in link.block.sentence
    if is_updated and not is_posterior and "prior" not in link.block.sentence:
        return True
    name, _ = statements.named(law.law.tokens) or ("", [])
    own = CONVENTIONS[name][0].law.lower().replace("squared", "")
    words = [re.sub("[ -]", "", word) for word in _LAW.findall(link.block.sentence)]
    return any(word.replace("gaussian", "normal") != own for word in words[-1:])


def _firm(excuse: Unread) -> Unread:
    return replace(excuse, lapses_for=(), suspect_for=())


def _listed(keys: Iterable[str]) -> str:
    return ", ".join(sorted(key.replace(SLOT, "_i") for key in keys))


def with_rounding(reading: Reading, is_approximate: bool) -> list[Reading]:
    """A decimal result that is off may be truncated, or come from a table or another law."""
    statement = reading.statement
    if not (isinstance(statement, Relation) and statement.op == "="):
        return [reading]
    results = [(rational(x), _unit(x)) for x in (statement.rhs, statement.lhs)]
    shown, unit = next(
        ((x, unit) for x, unit in results if x is not None and unit), (Fraction(), None)
    )
    if unit is None:
        return [] if is_approximate else [reading]
    slack = max(2 * unit, abs(shown) / (4 if is_approximate else 25))
    loose = replace(statement, tolerance=unit / 2 if unit == 1 and not is_approximate else slack)
    proviso = reading.proviso or _firm(Excuse.ROUNDED.given())
    near = statement if unit == 1 else replace(statement, tolerance=unit / 2)
    return [replace(reading, statement=near), replace(reading, statement=loose, proviso=proviso)]


def _unit(side: Term) -> Fraction | None:
    """The worth of the last digit of a result such as 0.25, 68% or 17."""
    match side:
        case Apply("div", (Number(_, None), Number(100))):
            return Fraction(1, 100)
        case Number(value, None) if value > 2:
            return Fraction(1)
    return last_place(side)
