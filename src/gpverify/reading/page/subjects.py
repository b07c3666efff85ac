"""Formulas whose left side is in words: "the posterior is …", "its mean is …", "which is a …"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gpverify.reading.latex.chains import Chain, Sign
from gpverify.reading.latex.lexing.lexer import span
from gpverify.reading.latex.lexing.tokens import Span, Token, has

POSTERIOR, READ_OFF = "posterior", "kernel"
_KERNEL_OF = re.compile(
    r"[ ,.]*(?:(?:which|this|that|and this) is|(?:which )?we recogni[sz]e(?: this)? as|i\.e\.,?)"
    r"(?: (?:just|exactly|proportional to|an?|the|(?:kernel|density|pdf|form) of))+ $"
)
_POSTERIOR_IS = re.compile(
    r"\bposterior(?: distribution| density)?(?: (?:of|for) \$)? (?:is|becomes|will be)"
    r"(?: (?:an?|the|then|therefore|thus|also|again|just|simply))* $"
)
_SUMMARY_IS = re.compile(
    r"\b(?:its|the|posterior|prior) (mean|expected value|variance|standard deviation) is $"
)
_WITH_PARAMETERS = re.compile(
    r"(?P<lead>.* )(?P<law>beta|gamma|normal|gaussian)(?: distribution| density)? with "
    r"(?P<kind>parameters|shape|mean) \$ and (?P<second>rate |scale |variance |)"
)
_WORDED = {
    ("beta", "parameters", ""): "Beta({}, {})",
    ("gamma", "parameters", ""): "Gamma({}, {})",
    ("gamma", "shape", "rate "): r"Gamma({}, \mathrm{{rate}}={})",
    ("gamma", "shape", "scale "): r"Gamma({}, \mathrm{{scale}}={})",
    ("normal", "mean", "variance "): r"N({}, \mathrm{{variance}}={})",
    ("gaussian", "mean", "variance "): r"N({}, \mathrm{{variance}}={})",
}
Chains = tuple[Chain, ...]


def with_subject(
    chains: Chains, earlier: Sequence[Chains], before: str, after: str, inline: int | None
) -> Chains:
    """`earlier` are the two formulas before, and `inline` numbers a formula that is no display."""
    law = chains
    if (said := _WITH_PARAMETERS.fullmatch(before)) and earlier and _is_formula(chains, after):
        form = _WORDED.get((said["law"], said["kind"], said["second"]))
        if form and _is_formula(earlier[-1], ""):
            name, _, rest = form.partition("(")
            values = [formula[0].members[0].text for formula in (earlier[-1], chains)]
            whole = span(rf"\mathrm{{{name}}}({rest.format(*values)}")
            law, before = (replace(chains[0], members=(whole,)),), said["lead"]
            earlier = earlier[:-1]
    is_proportion = earlier and any(sign.op == "∝" for c in earlier[-1] for sign in c.signs)
    if _KERNEL_OF.fullmatch(before) and is_proportion and _is_call(law):
        return (_named(law[0], READ_OFF, "~"),)
    if _POSTERIOR_IS.search(before[-80:]) and _is_call(law):
        return (_named(law[0], POSTERIOR, "~"),)
    if (
        inline is not None
        and (said := _SUMMARY_IS.search(before[-60:]))
        and _is_formula(chains, after)
    ):
        return (_named(chains[0], f"{said[1]} {inline}", "=", said[1]),)
    return chains


def _is_call(chains: Sequence[Chain]) -> bool:
    tokens = chains[0].members[0].tokens if len(chains) == 1 and not chains[0].signs else ()
    return len(tokens) == 2 and tokens[0].name not in "pPfπq" and has(tokens[1].items, ",")


def _is_formula(chains: Sequence[Chain], after: str) -> bool:
    """Whether it is one member, and the words after it do not go on calculating."""
    is_alone = len(chains) == 1 and not chains[0].signs and chains[0].members[0].tokens
    return bool(is_alone and re.match(r" ?(?:[.,;]|and (?:its|the)\b|$)", after))


def _named(value: Chain, name: str, op: str, shown: str = "") -> Chain:
    """`posterior ~ Law` for "the posterior is Law", and `mean = a/b` for "its mean is a/b"."""
    word = Span((Token("name", name, 0, 0, upright=True),), 0, 0, rf"\text{{{shown or name}}}")
    return replace(value, members=(word, *value.members), signs=(Sign(op, 0),))
