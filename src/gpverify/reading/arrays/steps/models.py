"""What a page's laws and objectives mean: posteriors by Bayes' theorem, and stationary points."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gpverify.claims.arrays import degree
from gpverify.claims.chance import moment
from gpverify.library.arrays import ARRAY_LAWS, NORMAL
from gpverify.reading.arrays.expansion import Expansion
from gpverify.reading.arrays.notation.forms import (
    Form,
    form,
    function_of,
    is_call,
    is_zero,
    key,
    keys,
    substituted,
    undecorated,
)
from gpverify.reading.arrays.premises import DENSITIES, Law, arguments, is_slope
from gpverify.reading.arrays.steps.setting import Setting
from gpverify.reading.arrays.steps.statements import Asked
from gpverify.reading.latex.readings import Variant
from gpverify.reading.page import english
from gpverify.syntax import terms as t
from gpverify.syntax.arrays.nodes import op
from gpverify.syntax.names import name_to_latex
from gpverify.syntax.operators import log
from gpverify.syntax.queries import signed_summands
from gpverify.syntax.substitution import add_all, multiply_all
from gpverify.syntax.terms import ZERO, Named, Node, Opaque, Symbol, Term
from gpverify.syntax.traversal import rebuild, replace_parts

_POSTERIOR_MOMENT = re.compile(r"posterior\b.*\b(?:mean|covariance|variance|precision)")
_ESTIMATING = re.compile(
    r"vanish|\bzero\b|\b0\b|minimi[sz]|maximi[sz]|minimum|maximum|stationary|solv|solution"
)


def law_of(setting: Setting, name: str) -> Law | None:
    """The latest law of a variable. `y = Xβ + ε` has the normal law of ε, shifted."""
    link = setting.link
    for law in setting.premises.laws.near(name, link.block):
        if (
            key(law.variable) == name
            and law.chain is not link.chain
            and law.block.order <= link.block.order
        ):
            return law
    for _, value in setting.values(name, False)[:1]:
        parts = [-part if negated else part for part, negated in signed_summands(value)]
        noise = (
            isinstance(parts[-1], Symbol)
            and not setting.values(parts[-1].name, False)
            and law_of(setting, parts[-1].name)
        )
        if (
            noise
            and parts[1:]
            and ARRAY_LAWS[noise.name] is NORMAL
            and is_zero(noise.parameters[0])
            and keys(parts[-1]).isdisjoint(keys(add_all(parts[:-1])))
        ):
            return replace(
                noise,
                variable=Symbol(name),
                parameters=(add_all(parts[:-1]), noise.parameters[1]),
            )
    return None


def posterior(setting: Setting, variable: Term, given: list[Term]) -> Term | None:
    """The prior times the likelihood, if the page has named both."""
    name = key(variable) or ""
    laws = [
        law for x in given if (law := law_of(setting, key(x) or "")) and name in keys(law.density)
    ]
    prior = law_of(setting, name)
    if not (prior and laws) or any(key(law.variable) in keys(prior.density) for law in laws):
        return None
    return multiply_all(law.density for law in (*laws, prior))


def by_bayes(setting: Setting, left: Term) -> tuple[Term, str, frozenset[str]] | None:
    """A side with a posterior in it, up to a factor: the side, its variable, and the data."""
    for part in left.walk():
        found = (
            arguments(part)
            if isinstance(part, Opaque) and is_call(part) and function_of(part) in DENSITIES
            else None
        )
        if found and len(found[0]) == 1 and (kernel := posterior(setting, found[0][0], found[1])):
            named = Named(name_to_latex(key(part) or ""), (), kernel)
            data = frozenset(k for x in found[1] if (k := key(x)) and law_of(setting, k))
            return (
                replace_parts(left, {part: named}.get),
                key(found[0][0]) or "",
                data,
            )
    return None


def affine_law(setting: Setting, left: Term, name: str, parameters: Sequence[Term]) -> Asked | None:
    """That an affine function of one normal vector has this mean and this covariance."""
    expansion = Expansion(lambda k: setting.values(k, False), None, ())
    whole = rebuild(
        expansion.of(left), lambda x: x.children[0] if getattr(x, "name", "") == Form.DOT else x
    )
    laws = [law for k in sorted(keys(whole)) if (law := law_of(setting, k))]
    if ARRAY_LAWS[name] is not NORMAL or len(laws) != 1 or ARRAY_LAWS[laws[0].name] is not NORMAL:
        return None
    if whole == laws[0].variable or degree(whole, {getattr(laws[0].variable, "name", "")}) != 1:
        return None
    note = "its mean and covariance, which fix the law of an affine function of a normal vector"
    asked = same_normal((moment("E", left), moment("Var", left)), parameters)
    return replace(asked, note=note, is_derived=True)


def same_normal(one: Sequence[Term], other: Sequence[Term]) -> Asked:
    """That two pairs of a mean and a covariance are equal. A mean of 0 has the other's shape."""
    means = [x for x in (one[0], other[0]) if not is_zero(x)]

    def side(mean: Term, covariance: Term) -> Variant:
        if not means:
            return Variant(covariance)
        mean = mean if mean in means else Named("0", (), ZERO * means[0])
        return Variant(form(Form.GRID, t.as_term(2), mean, covariance))

    return Asked(side(*one), "=", side(*other), note="the means and the covariances of two laws")


def named_density(setting: Setting, left: Term) -> tuple[Term, str] | None:
    """The density that `p(x)` or `f(x)` is, after `x ~ N(μ, Σ)`, and the name of its variable."""
    if (
        isinstance(left, t.Apply)
        and left.op == "log"
        and (inner := named_density(setting, left.args[0]))
    ):
        return log(inner[0]), inner[1]
    found = arguments(left)
    if not (
        found and isinstance(left, Opaque) and len(found[0]) == 1 and (name := key(found[0][0]))
    ):
        return None
    if function_of(left).partition("_")[0] not in ("p", "f") or not (
        law := law_of(setting, name) or law_of(setting, name.upper())
    ):
        return None
    if not all(keys(x) <= keys(law.density) for x in found[1]):
        return None
    return replace(law, variable=found[0][0]).density, name


def normal_of(exponent: Term, w: Term) -> tuple[Term, Term]:
    """The mean and the precision of the normal law whose log density this is."""
    precision = -form(Form.NABLA, form(Form.NABLA, exponent, w, w), w, w)
    pull = form(Form.NABLA, exponent, w, form(Form.ZEROS))
    return multiply_all([op("inverse", precision), pull]), precision


def posterior_moment(setting: Setting, name: str, value: Variant) -> Asked | None:
    """That a formula is the mean, the covariance or the precision which the words call it."""
    link = setting.link
    said = _POSTERIOR_MOMENT.search(link.block.sentence)
    candidates = {
        k: law
        for k in sorted(setting.section.votes.keys() | setting.section.habits.arrays)
        if (law := law_of(setting, k))
    }
    pairs = [
        (w, y)
        for w in candidates.values()
        for y in candidates.values()
        if w is not y and key(w.variable) in keys(y.density)
    ]
    if (
        not said
        or len(pairs) != 1
        or (kernel := posterior(setting, pairs[0][0].variable, [pairs[0][1].variable])) is None
    ):
        return None
    w, kept = pairs[0][0].variable, frozenset(keys(pairs[0][1].variable))
    mean, precision = normal_of(log(kernel), w)
    if setting.section.vote(name).kind == "vector":
        meaning, word = mean, "mean"
    elif "precision" in said[0] and not re.search("variance", link.block.sentence):
        meaning, word = precision, "precision"
    else:
        meaning, word = op("inverse", precision), "covariance"
    return Asked(
        Variant(Named(name_to_latex(name), (), meaning)),
        "=",
        value,
        kept=kept,
        note=f"{name} is the posterior {word} of {w}",
    )


def chained(setting: Setting, asked: Asked) -> Asked | None:
    """A slope of an unknown L by way of `G = ∂L/∂Y`. To first order, L is G paired with Y."""
    left, right = asked.terms
    if not (is_slope(left) and len(left.children) == 3 and asked.op == "="):
        return None
    assert isinstance(left, Opaque)
    loss, by, _ = left.args
    name = key(loss)
    if (
        not isinstance(loss, Symbol)
        or setting.definitions(loss.name)
        or setting.definitions(f"{name}()")
    ):
        return None

    def output(term: Node) -> Term | None:
        match term:
            case Opaque(_, (body, variable, _)) if is_slope(term) and body == loss:
                return variable if variable != by else None
        return None

    letters: dict[Node, Term] = {
        x: Symbol(f"∂{name}/∂{y}") for x in right.walk() if (y := output(x))
    }
    outputs = {letters[x]: y for x in letters if (y := output(x))}
    for own in sorted(keys(right)):
        outputs |= {Symbol(own): y for _, x in setting.values(own, False)[:1] if (y := output(x))}
    right = replace_parts(right, letters.get)
    expansion = Expansion(lambda k: setting.values(k, False), None, keys(by))
    if (
        not outputs
        or name in keys(right)
        or any(keys(by).isdisjoint(keys(expansion.of(y))) for y in outputs.values())
    ):
        return None
    total = add_all(form(Form.PAIRING, slope, y) for slope, y in outputs.items())
    return replace(
        asked,
        left=replace(asked.left, term=left.with_children([total, *left.args[1:]])),
        right=replace(asked.right, term=right),
        kept=asked.kept | keys(add_all(outputs)),
        note=f"{loss} depends on {by} through {', '.join(map(str, outputs.values()))}",
    )


def estimate(setting: Setting, name: str, value: Variant) -> Asked | None:
    """That an estimate makes the last gradient 0, or that of the last objective."""
    link, variable = setting.link, undecorated(name)
    words = link.block.before[-300:]
    if (
        not _ESTIMATING.search(words)
        or english.OTHER_ESTIMATE.search(link.block.sentence)
        or "subject to" in words
    ):
        return None
    for earlier in setting.premises.slopes.near(str(link.block.section), link.block):
        head = setting.likeliest(earlier.chain.members[0])
        readable = [
            x
            for m in earlier.chain.members[1:]
            if (x := setting.likeliest(m)) is not None and keys(x)
        ]
        if (
            earlier.block.order >= link.block.order
            or not readable
            or head is None
            or any(map(is_slope, head.children[:1]))
        ):
            continue
        by = next((k for k in (variable, name) if k in keys(readable[-1])), None)
        if by and all(key(x) == by for x in head.children[1:2]):
            try:
                slope = substituted(readable[-1], {by: Named(name_to_latex(name), (), value.term)})
            except ValueError:
                return None
            note = f"{name} makes the derivative on line {earlier.line} zero"
            return Asked(Variant(slope), "=", Variant(ZERO), kept=frozenset([name]), note=note)
    for function in sorted(setting.section.habits.functions) if name != variable else ():
        for definition, _ in setting.values(f"{function}()", False)[:1]:
            is_near = definition.block and link.block.display - definition.block.display <= 2
            if (
                is_near
                and definition.left.children == (Symbol(variable),)
                and function not in DENSITIES
            ):
                at = Named(name_to_latex(name), (), value.term)
                slope = form(Form.NABLA, definition.left, Symbol(variable), at)
                return Asked(
                    Variant(slope),
                    "=",
                    Variant(ZERO),
                    kept=frozenset([name]),
                    note=f"{name} is a stationary point of {function}",
                )
    return None
