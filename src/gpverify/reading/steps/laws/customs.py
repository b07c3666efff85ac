"""What the page's model says of names that it does not list: `L(θ)`, `ỹ` and "the posterior"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gpverify.claims.causes import Cause
from gpverify.claims.claims import SIGN_OR_NUMBER, Unread
from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.lexing.cursor import heads, only_head
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, split
from gpverify.reading.latex.symbols.table import unsquared
from gpverify.reading.page import english
from gpverify.reading.steps.laws.model import PageModel, Place, Stated
from gpverify.reading.steps.laws.readings import Claimed
from gpverify.syntax.names import name_to_latex

_LIKELIHOOD = re.compile(r"(?P<log>ln|log)?(?:[Lℒ]|(?P<small>[ℓl]|LL))(?:_[nN])?\([^()]*\)")
_MOMENTS = {
    "mean": r"\mathrm{{E}}[{}]",
    "expected value": r"\mathrm{{E}}[{}]",
    "variance": r"\mathrm{{Var}}[{}]",
    "standard deviation": r"\sqrt{{\mathrm{{Var}}[{}]}}",
}
_BY_LETTER = {"μ": "mean", "σ^2": "variance", "σ": "standard deviation"}
_SUMMARY = re.compile(rf"\b({'|'.join(_MOMENTS)}) (?:is|equals)(?: given by)?[ :]*$")
_SUMMARY_WORDS = re.compile(
    r"\b(?:the|its|then|so|hence|thus|therefore|and|is|are|equals|given|by|posterior|prior|mean"
    r"|expected|value|variance|standard|deviation|respectively|we|know|that|recall)\b|[ .,:$]"
)
_OTHER_SUMMARY = re.compile(
    r"sampl|estimat|approx|conditional|predictive|marginal|\b(?:of|for) (?:the|an?|this|\$)"
    r"|harmonic|geometric mean|weighted|total|pooled|error|residual|asymptot|mixture|proposal"
)
_FUTURE = re.compile("(.)(?:\u0303|_(?:new|pred|rep)|\\^\\*)")
_INDEXED = re.compile(r"_\{?[ijkt]")
_OTHER_LIKELIHOOD = re.compile(
    r"marginal|conditional|partial|complete|expected|\b(?:single|each|one)\b"
)


def _leaves(model: PageModel) -> list[Stated]:
    """The laws from which no other variable is drawn."""
    return [law for law in model.laws if all(law not in model.parents(x) for x in model.laws)]


def likelihoods(place: Place) -> Iterator[Claimed]:
    """`L(θ) = …` as a claim about the density of the data, by each name for their values."""
    link, leaves = place.link, _leaves(place.model)
    found = _LIKELIHOOD.fullmatch(link.left.key)
    is_said = english.LIKELIHOOD.search(link.words) and not _OTHER_LIKELIHOOD.search(link.words)
    if not (found and is_said and link.is_head and len(leaves) == 1 and len(leaves[0].heads) == 1):
        return
    parameters = link.left.part(split(link.left.tokens[-1].items, ";|∣")[0])
    varying = tuple(head.name for head in statements.listed(parameters.tokens))
    is_log = found["log"] or found["small"]
    if not varying or not set(varying) <= leaves[0].uses or link.sign.op not in ("=", "∝"):
        return
    if (found["small"] and "log" not in link.words) or (is_log and link.sign.op == "∝"):
        return  # some write l for the likelihood itself, and ∝ for "up to a summand"
    (letter,) = leaves[0].names
    for value in dict.fromkeys([letter.lower(), letter]):
        left = span(r"\ln " * bool(is_log) + f"p({name_to_latex(value)} | {parameters.text})")
        yield Claimed(left, "=" if link.sign.op == "=" else "∝", link.right, varying=varying)


def last_posterior(place: Place) -> Stated | None:
    """The `θ | y ~ Law` of the last two displays, if the words now speak of the posterior."""
    block, stated = place.link.block, [*place.model.laws, *place.model.derived]
    law = max(stated, key=lambda law: law.block.order, default=None)
    if not (law and law.given and "posterior" in block.sentence and len(law.heads) == 1):
        return None
    is_parameter = re.fullmatch("[α-ωϕϑp]", written(law).key)
    is_near = law.block.section == block.section and block.display - law.block.display <= 2
    return law if is_parameter and is_near else None


def summary(place: Place, posterior: Stated | None = None) -> Claimed | None:
    """`μ = np` after "the mean is", as a claim about the one variable that the words can mean."""
    link, laws = place.link, place.model.laws
    words, said = link.block.sentence, _SUMMARY.search(link.words)
    kind = _BY_LETTER.get(link.left.key, "")
    kind = kind if kind in words and kind else said[1] if said else ""
    is_name = only_head(unsquared(link.left.tokens)) and link.is_head and link.sign.op == "="
    if not (kind and is_name) or _OTHER_SUMMARY.search(words):
        return None
    if posterior:
        given = "".join(token.text + " " for token in posterior.given)
        moment = span(_MOMENTS[kind].format(f"{written(posterior).text} | {given}"))
        is_about = (
            link.left.tokens[0].name not in posterior.uses and posterior.uses & link.right.names
        )
        return Claimed(moment, "=", link.right) if is_about else None
    roots = [law for law in laws if not place.model.parents(law)]
    if len(roots) != 1 or len(roots[0].heads) != 1 or roots[0].names != {roots[0].heads[0].name}:
        return None
    variable, uses = written(roots[0]).text, set[str]().union(*[law.uses for law in laws])
    if "posterior" in words and len(laws) == 2 and len(leaves := _leaves(place.model)) == 1:
        variable += " | " + name_to_latex(min(leaves[0].names))
    elif "posterior" in words or (len(laws) > 1 and "prior" not in words):
        return None
    if link.left.tokens[0].name in uses or uses.isdisjoint(link.right.names):
        return None
    return Claimed(span(_MOMENTS[kind].format(variable)), "=", link.right)


def other_subject(place: Place, stated: Stated) -> Unread | None:
    """Why a mean may be that of something else: more than summaries has been said since the law."""
    block, law = place.link.block, stated.block
    between = [x for x in place.model.between(law, block) if x is not law and x is not block]
    words = block.before.removeprefix(law.before) if law.display == block.display else block.before
    is_plain = all(_SUMMARY.search(x.sentence) for x in between) and not _SUMMARY_WORDS.sub(
        "", words
    )
    reason = "the words may speak of another variable than that of the law"
    return None if is_plain else Unread(Cause.RELATED_IN_WORDS, reason, suspect_for=SIGN_OR_NUMBER)


def with_futures(place: Place) -> tuple[Stated, ...]:
    """The model, in which a `ỹ` or `y_new` with no law of its own is one more of the `y_i`."""
    model, found = place.model, list[Stated]()
    tokens = [*place.link.left.tokens, *place.link.right.tokens]
    for name in sorted({head.name for head, _ in heads(tokens)}):
        future = _FUTURE.fullmatch(name)
        if not future or model.law_of(name) or model.law_of(name[0].upper() + name[1:]):
            continue
        law = model.law_of(future[1]) or model.law_of(future[1].upper())
        is_sample = law and law.names != {law.heads[0].name} and model.parents(law)
        if law and is_sample and not _INDEXED.search(law.law.key):
            found.append(replace(law, subject=span(name_to_latex(name)).tokens, conditions=()))
    return (*model.laws, *found)


def as_posterior(stated: Stated, model: PageModel) -> Stated | None:
    """`θ | y ~ Law` for "the posterior is Law", if the model has just one θ and one y."""
    laws = [law for law in model.laws if law.block.section == stated.block.section]
    if (
        len(laws) != 2
        or any(len(law.heads) != 1 for law in laws)
        or len(leaves := _leaves(model)) != 1
    ):
        return None
    prior = next(law for law in laws if law is not leaves[0])
    (data,) = leaves[0].names
    value = data if data in stated.uses or data.lower() not in stated.uses else data.lower()
    return replace(stated, subject=prior.subject, given=span(name_to_latex(value)).tokens)


def written(stated: Stated) -> Span:
    """A statement's subject as a formula of its own."""
    return Span(tuple(stated.subject), 0, 0, "".join(token.text for token in stated.subject))
