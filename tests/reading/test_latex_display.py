import pytest

from gpverify.reading.latex.display import split_display


def outline(tex):
    """Each chain as `link: member op member [condition]`."""
    lines = []
    for chain in split_display(tex):
        words = [f"{chain.link}:"] * bool(chain.link) + [chain.members[0].key]
        for sign, member in zip(chain.signs, chain.members[1:], strict=True):
            words += [sign.op, member.key]
        lines.append(" ".join([*words, *[f"[{c.key}]" for c in chain.conditions]]))
    return lines


@pytest.mark.parametrize(
    ("tex", "chains"),
    [
        (
            r"\begin{align*} a &= b \\[2pt] &\le c \label{x} \tag{1} \,. \end{align*}",
            ["a = b <= c"],
        ),
        (r"a &= b + \\ &\quad c \\ &\phantom{=} - d", ["a = b+c-d"]),
        (r"a &= b \cdot \\ & \cdot c", ["a = b·c"]),
        (r"a &= b \\ -c &= d", ["a = b", "-c = d"]),
        (r"a &= \left( b \right. \\ & \left. + c \right)", ["a = (b+c)"]),
        (r"a &= (b \\ &= c)", ["a = (b = c)"]),
        (r"a = b, \quad c = d \quad \text{and} \quad e = f", ["a = b", "c = d", "and: e = f"]),
        (r"a &= b & c &= d", ["a = b", "c = d"]),
        (r"a &= b && \text{by parts} \\ &= c", ["a = b = c"]),
        (r"a = b \Rightarrow c := d", ["a = b", "⇒: c := d"]),
        (r"m_1: \; y \sim N(0,1)", ["m_1", ":: y ~ N(0,1)"]),
        (r"a = b \quad \text{for } t < \lambda", ["a = b [t<λ]"]),
        (r"a = b \text{ for $t < 1$}", ["a = b [t<1]"]),
        (r"\forall t > 0: \; a = b", ["a = b [t>0]"]),
        (r"\text{if } t > 0 \text{ then } a = b", ["a = b [t>0]"]),
        (r"a = b, \; c = d \quad \text{for } t > 0", ["a = b [t>0]", "c = d [t>0]"]),
        (r"a = b \\ \text{for } s > 0, \; t > 0", ["a = b [s>0] [t>0]"]),
        (r"a = b \qquad (t < 1)", ["a = b [t<1]"]),
        (r"a = b, \quad s, t > 0", ["a = b [s,t>0]"]),
        (r"a_i = b, \; i = 1, \ldots, n, \qquad c \sim D", ["a_i = b [i=1,…,n]", "c ~ D"]),
        (r"a = b \quad \text{for large } n", ["a = b [for largen]"]),
        (r"a = b + \text{const.}", ["a = b+const"]),
        (r"= a \approx 0.5.", [" = a ≈ 0.5"]),
        (r"\boxed{a = \sum_{i=1}^n P(X=i)}", ["a = ∑_{i=1}^nP(X=i)"]),
    ],
)
def test_statements_and_chains(tex, chains):
    assert outline(tex) == chains


def test_signs_and_members_know_their_place():
    tex = "x &= \\hat{y} \\\\\n &\\overset{!}{=} 0"
    (chain,) = split_display(tex)
    assert [member.text for member in chain.members] == ["x", r"\hat{y}", "0"]
    assert [sign.offset for sign in chain.signs] == [3, tex.index(r"\overset")]
    assert chain.signs[1].note == "!"
