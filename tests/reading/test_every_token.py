"""No token of a formula is ignored, unless it is layout."""

import random

import pytest

from gpverify.reading.latex.display import split_display
from gpverify.reading.latex.lexing import vocabulary as v
from gpverify.reading.latex.readings import parse
from gpverify.reading.latex.scope import Scope

# Each formula is cut at the places where another token may stand.
FORMULAS = [
    r"a + b = 2 c",
    r"\frac{ a + 1 }{ b } = ( a - 3 ) ^2",
    r"a = b \quad \text{for} \quad x > 0",
    r"a = b , \quad c = 5 \qquad (3)",
    r"\begin{aligned} a &= b + c && \text{by~parts} \\ &\quad + 1 \\ &= 4 \end{aligned}",
    r"\sum_{ i=1 }^{ n } x_i = \int_0^1 \ln ( u ) du",
    r"f(x) = \begin{cases} 1 & x > 0 \\ 2 & \text{otherwise} \end{cases}",
    r"a \pm b = ( 1.5 , 2.5 ) \Rightarrow c = 7",
    r"\frac{m}{m+1} \to 1 \text{~as~} m \to c",
    r"a \equiv b \pmod{ 5 }",
    r"\text{Hence} \quad \underbrace{ a + b }_{s} = \left[ x^2 \right]_0^1",
    r"3 \times 4 = 12 \text{~cm}",
]
# Two tokens of each kind. Whichever stands in a formula must show in what is read.
RIVALS = [
    ("7", "9"),
    ("w", "z"),
    (r"\alpha", r"\beta"),
    ("(w)", "(z)"),
    ("+ w", "- w"),
    (r"\text{cost}", r"\text{price}"),
    (r"\text{ net cost }", r"\text{ net price }"),
    (r"\text{ for odd cases}", r"\text{ for even cases}"),
    (r"\text{ and }w", r"\text{ and }z"),
    (r"\text{ by }w", r"\text{ by }z"),
    (r"\text{1,200}", r"\text{1,300}"),
    (r"\text{(first)}", r"\text{(second)}"),
    (r"\text{$w$ is odd}", r"\text{$z$ is odd}"),
    (r"\mathrm{kg}", r"\mathrm{mg}"),
    (r"\quad w", r"\quad z"),
    (r"\qquad (4)", r"\qquad (5)"),
    (r"\ \ \ 8", r"\ \ \ 6"),
    (r"\foo", r"\baz"),
    (r"\oplus", r"\ominus"),
    (r"\forall w", r"\forall z"),
    (r"\textcolor{red}{w}", r"\textcolor{red}{z}"),
    (r"\cancel{w}", r"\cancel{z}"),
    (r"\overline{7}", r"\overline{9}"),
    ("`r w`", "`r z`"),
]
LAYOUT = [
    *sorted(v.IGNORED),
    *[f"{command}{{w}}" for command in sorted(v.IGNORED_WITH_ARGUMENT)],
    *[r"\,", r"\!", r"\;", "~", r"\hspace{1pt}", r"(\#eq:w)"],
]


def reading(tex):
    """All that the rest of the reader is told. A member that is refused is told as written."""
    scope = Scope()
    scope.observe(tex)

    def terms(member):
        return [str(variant.term) for variant in parse(member, scope).variants] or member.key

    return [
        (
            [terms(member) for member in chain.members],
            [(sign.op, sign.note) for sign in chain.signs],
            [condition.key for condition in chain.conditions],
            (chain.link, chain.remark, chain.universal),
        )
        for chain in split_display(tex)
    ]


def with_token(formula, place, token):
    parts = formula.split()
    return " ".join([*parts[:place], token, *parts[place:]])


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_token_is_not_ignored_wherever_it_stands(formula):
    draw, ignored = random.Random(formula), []
    for place in range(len(formula.split()) + 1):
        for rivals in draw.sample(RIVALS, 16):
            one, other = (with_token(formula, place, token) for token in rivals)
            ignored += [one] if reading(one) == reading(other) else []
    assert ignored == []


@pytest.mark.parametrize("formula", FORMULAS)
def test_layout_changes_nothing(formula):
    draw, plain = random.Random(formula), reading(formula)
    for place in range(len(formula.split()) + 1):
        for token in draw.sample(LAYOUT, 3):
            assert reading(with_token(formula, place, token)) == plain, (place, token)
