"""Differentials, the chain rule, normal laws and decompositions. All are model-labelled."""

import pytest
from array_steps import verdicts

LAYER = r"Let $\mathbf u = \mathbf M\mathbf v$. "
MOVING = r"Let $C = C(s)$ be a positive definite matrix. "
JOINT = (
    r"Let $$\begin{pmatrix} u \\ v \end{pmatrix} \sim "
    r"N(0, \begin{pmatrix} A & C \\ C^T & B \end{pmatrix})$$ Then "
)
SQUARE = (
    r"For a symmetric matrix $G$, let $\log p(v|h) = -\frac12 v^T G v + c v^T h + \text{const}$. "
    r"So $v|h \sim N(m, S)$ with "
)
STATE = r"Let $s_k = G s_{k-1} + e_k$ with a vector $e_k \sim N(0, V)$. Define "
KL = r"Here $$KL(N(m, \Sigma) \| N(0, I)) = \frac12 (\mathrm{tr}(\Sigma) + m^T m - k "
BLOCKS = r"For a Gaussian, $$\Sigma_{u|v} = \Sigma_{uu} "
SLOPE = r"\frac{\partial C}{\partial s}"

CHANGES = [
    ("proved", r"For a matrix $M$, $$d(M^T M) = dM^T M + M^T dM$$"),
    ("refuted", r"For a matrix $M$, $$d(M^{-1}) = M^{-1} (dM) M^{-1}$$"),
    ("open", r"For matrices, $$d(MN^T) = (dM) N^T$$"),
    ("proved", r"Let $Z = MB$ for matrices. $$\mathrm{tr}(dZ^T C) = \mathrm{tr}(C^T dZ)$$"),
    ("refuted", r"Let $Z = MB$ for matrices. $$\mathrm{tr}(C^T dZ) = \mathrm{tr}(C^T dB)$$"),
    ("open", r"Let $u$ be a unit vector. $$u^T du = -du^T u$$"),
    ("proved", r"Here $$\mathrm{tr}(d M^T M) = d \|M\|_F^2$$ and $$c = \frac{d}{2}$$"),
    ("proved", r"For a direction $d$, $$u^T d\, d^T u = (d^T u)^2$$"),
    ("proved", MOVING + rf"$$\frac{{\partial}}{{\partial s}} (u^T C u) = u^T {SLOPE} u$$"),
    (
        "refuted",
        MOVING + rf"$$\frac{{\partial C^{{-1}}}}{{\partial s}} = C^{{-1}} {SLOPE} C^{{-1}}$$",
    ),
    ("open", MOVING + f"$${SLOPE} = -C$$"),
    (
        "proved",
        LAYER + r"$$\partial J/\partial \mathbf v = \mathbf M^T \partial J/\partial \mathbf u$$",
    ),
    (
        "suspect",
        LAYER + r"$$\partial J/\partial \mathbf v = \mathbf M \partial J/\partial \mathbf u$$",
    ),
    (
        "open",
        LAYER
        + r"$$\nabla_{\mathbf v} J = \mathbf M^T \partial J/\partial \mathbf u + c \mathbf v$$",
    ),
    ("proved", r"$$\nabla g(u)^T (c \nabla g(u)) = c \|\nabla g(u)\|^2$$"),
    ("open", r"$$\nabla g(-u) = -\nabla g(u)$$"),
]
NORMALS = [
    ("proved", JOINT + r"$$u | v \sim N(C B^{-1} v, A - C B^{-1} C^T)$$"),
    ("refuted", JOINT + r"$$u | v \sim N(C B^{-1} v, A + C B^{-1} C^T)$$"),
    (
        "proved",
        BLOCKS + r"- \Sigma_{uv} \Sigma_{vv}^{-1} \Sigma_{vu}$$",
    ),
    (
        "refuted",
        BLOCKS + r"+ \Sigma_{uv} \Sigma_{vv}^{-1} \Sigma_{vu}$$",
    ),
    ("proved", SQUARE + r"$$m = c G^{-1} h$$"),
    ("suspect", SQUARE + r"$$m = G^{-1} h$$"),
    ("proved", KL + r"- \log \det \Sigma)$$"),
    ("refuted", KL + r"+ \log \det \Sigma)$$"),
    ("", STATE + r"$$C = G B G^T + V$$"),
    ("suspect", STATE + r"$$C = G^T B G + V$$"),
]
LETTERS = [
    ("refuted", r"Let $M = S D S^{-1}$. Then $$M^2 = S D^2 S$$"),
    ("suspect", r"For matrices, $$(A(s) B(s))^{-1} = A(s)^{-1} B(s)^{-1}$$"),
    ("proved", r"Let $C_t = B_t^{-1}$ for a matrix $B_t$. $$u^T C_{t-1} B_{t-1} v = u^T v$$"),
    ("proved", r"With the thin SVD $M = U D V^T$, $$M^T M = V D^2 V^T$$"),
    ("open", r"With the thin SVD $M = UDV^T$, $$U^T U = U U^T$$"),
    ("suspect", r"With the thin SVD $M = U D V^T$, $$M^T M = U D^2 U^T$$"),
    ("open", r"For matrices, $$V B^T = B^T V$$ A diagonal $V$ gives the usual weights."),
    ("", r"Define $$b = M^T (M M^T + c I)^{-1} u$$"),
    ("suspect", r"Define $$b = (M M^T + c I)^{-1} M^T u$$"),
    ("proved", r"$$\mathbf M (\mathbf u - \mathbf u) = \vec{0}$$"),
]
CHAIN = r"Let $T = \begin{pmatrix} 0.5 & 0.5 \\ 0.1 & 0.9 \end{pmatrix}$. "
STEADY = CHAIN + "Its stationary distribution is "
NUMBERS = [
    ("tested", STEADY + r"$$s = (1/6, 5/6)$$"),
    ("suspect", STEADY + r"$$s = (1/2, 1/2)$$"),
    ("suspect", STEADY + r"$$s = (1/5, 1)$$"),
    ("open", STEADY + r"$$s = (0.17, 0.83)$$"),
    ("suspect", STEADY + r"$$s = (0.83, 0.17)$$"),
    ("open", CHAIN + r"$$T^2 = \begin{pmatrix} 0.3 & 0.7 \\ 0.1 & 0.9 \end{pmatrix}$$"),
    ("suspect", CHAIN + r"$$T^2 = \begin{pmatrix} 0.25 & 0.25 \\ 0.01 & 0.81 \end{pmatrix}$$"),
]


@pytest.mark.parametrize(("expected", "text"), [*CHANGES, *NORMALS, *LETTERS, *NUMBERS])
def test_the_verdict_of_a_page(expected, text):
    assert verdicts(text) == expected
