"""What the page's model says of names that it does not list: `L(θ)`, `ỹ` and "the posterior"."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gpverify.reading.latex.grammar.laws import statements
from gpverify.reading.latex.lexing.cursor import heads
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, split
from gpverify.reading.page import characteristics, english
from gpverify.reading.page.characteristics import INFORMATION, JEFFREYS, STANDARD
from gpverify.reading.page.formulas import called_at
from gpverify.reading.steps.laws.model import PageModel, Place, Stated
from gpverify.reading.steps.laws.readings import Claimed
from gpverify.syntax.names import name_to_latex

_LIKELIHOOD = re.compile(r"(?P<log>ln|log)?(?:[Lℒ]|(?P<small>[ℓl]|LL))(?:_[nN])?\([^()]*\)")
_NUMBERED = re.compile(r"\d\}?$")  # a sample whose size is a number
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


def characteristic(place: Place, posterior: Stated | None = None) -> Claimed | None:
    """`μ = np` after "the mean is", as a claim about the one variable that the words can mean."""
    link = place.link
    said = characteristics.named(link.block, link.words, link.left) if link.is_head else None
    about = said and (_updated(posterior) if posterior else _sole_variable(place))
    if not (said and about):
        return None
    law, variable, given = about
    kind, uses = said.characteristic, set(law.uses)
    if not posterior:
        uses = uses.union(*[other.uses for other in place.model.laws])
    is_of_parameter = kind in (INFORMATION, JEFFREYS)
    if link.sign.op != ("∝" if kind == JEFFREYS else "=") or link.left.tokens[0].name in uses:
        return None
    if is_of_parameter and not (said.argument and said.argument.names <= law.uses):
        return None
    is_worked = not uses and link.block.formula.display and not STANDARD.search(law.law.key)
    is_worked = is_worked and not link.is_announced
    is_formula = kind.is_pure or said.argument or is_worked or uses & link.right.names
    if not is_formula or (kind.is_continuous and law.counts):
        return None
    if not (said.is_about(variable) or (said.argument and said.of == said.argument.key)):
        return None
    if law.is_family:
        if not is_of_parameter or _NUMBERED.search(written(law).key):
            return None
        variable = f"{name_to_latex(min(law.names))}_1"
    density = called_at(law.law, variable) if "(" in law.law.text else ""
    if not (sides := said.sides(link.right, variable, given, density)):
        return None
    left, right, conditions = sides
    if kind == JEFFREYS and said.argument:
        return Claimed(left, "∝", right, varying=tuple(said.argument.names))
    if kind == INFORMATION and "n" in link.right.names - law.uses:
        left = span(f"n {left.text}")  # that of a sample
    return Claimed(left, "=", right, conditions=conditions)


def _updated(posterior: Stated) -> tuple[Stated, str, str]:
    given = "".join(token.text + " " for token in posterior.given)
    return posterior, written(posterior).text, given


def _sole_variable(place: Place) -> tuple[Stated, str, str] | None:
    """The model's one variable, or that of its prior, with its law and what it is given."""
    laws, words = place.model.laws, place.link.block.sentence
    roots = [law for law in laws if not place.model.parents(law)]
    if len(roots) != 1 or len(roots[0].names) != 1:
        return None
    if "posterior" in words and len(laws) == 2 and len(leaves := _leaves(place.model)) == 1:
        return roots[0], written(roots[0]).text, name_to_latex(min(leaves[0].names))
    if "posterior" in words or (len(laws) > 1 and "prior" not in words):
        return None
    return roots[0], written(roots[0]).text, ""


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
