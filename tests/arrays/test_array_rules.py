"""Each rule of the kernel's matrix algebra, with its side condition and without."""

import pytest
from array_steps import goal_of

import gpverify as gp
from gpverify.authoring.declarations import declared_hypotheses
from gpverify.claims.arrays import with_dimensions
from gpverify.claims.statements import Goal
from gpverify.kernel.arrays.reduction import by_arrays
from gpverify.kernel.arrays.scalars import UNIT
from gpverify.kernel.arrays.words import Zero
from gpverify.kernel.errors import Rejected
from gpverify.kernel.theorem import Theorem
from gpverify.syntax.terms import ONE, IsInteger, IsRandom
from gpverify.tactics.arrays.prove import prove_with_arrays
from gpverify.tactics.prove import context_of, prove

SQUARES, VECTORS = "A, B: n n", "A, B: n n; x, y: n"
RANDOM = r"A: n n; x, y: n; x, y \text{ random}"
N = r"\mathcal{N}"

# The step, what is always assumed, and the side condition without which it is false.
RULES = [
    ("A A^{-1} = I", SQUARES, r"\det A \neq 0"),
    ("A^{-1} - A^{-1} = 0", SQUARES, r"A \succ 0"),
    ("0 A^{-1} = 0", SQUARES, r"\operatorname{rank}(A) = n"),
    ("A^{-1} A = I", SQUARES + r"; A \succeq 0", r"A \succ 0"),
    ("(A B)^{-1} = B^{-1} A^{-1}", SQUARES + r"; \det A \neq 0", r"\det B \neq 0"),
    ("(A + B)^{-1} (A + B) = I", SQUARES + r"; A \succ 0; \det B \neq 0", r"B \succ 0"),
    ("(c A)^{-1} = A^{-1} / c", SQUARES + r"; A \succ 0; c \in \mathbb{R}", r"c \neq 0"),
    (r"\frac{c}{c} A = A", SQUARES + r"; c \in \mathbb{R}", "c > 0"),
    (r"\ln(c) A - \ln(c) A = 0", SQUARES + r"; c \in \mathbb{R}", "c > 0"),
    ("(X^T X)^{-1} X^T X = I", "X: n p", r"\operatorname{rank}(X) = p"),
    (
        "(X X^T)^{-1} X X^T = I",
        r"X: n p; \operatorname{rank}(X) = p",
        r"\operatorname{rank}(X) = n",
    ),
    (r"(X^T X + c I)^{-1} (X^T X + c I) = I", r"X: n p; c \geq 0", "c > 0"),
    (
        "(X^T A X)^{-1} X^T A X = I",
        r"X: n p; A: n n; \operatorname{rank}(X) = p; \det A \neq 0",
        r"A \succ 0",
    ),
    ("A^T = A", SQUARES, r"A \succeq 0"),
    ("x^T A y = y^T A x", VECTORS, "A = A^T"),
    ("(A^{-1})^T = A^{-1}", SQUARES + r"; \det A \neq 0", "A = A^T"),
    ("A B = B A", SQUARES + "; A = A^T; B = B^T", "B = A A"),
    (r"\operatorname{tr}(A B) = \operatorname{tr}(A^T B)", SQUARES, "B = B^T"),
    (r"\operatorname{tr}(A B B^T A) = \operatorname{tr}(A A^T B B^T)", SQUARES, "A = A^T"),
    ("Q Q^T = I", "Q: n p; Q^T Q = I_p", "Q Q^T = I_n"),
    ("Q Q^T = I", "Q: n n", "Q^T Q = I_n"),
    ("B = 0", SQUARES + "; A B = 0", r"A^{-1} A = I"),
    ("A = 0", SQUARES + r"; c \in \mathbb{R}; c A = 0", r"c \neq 0"),
    ("A^{1/2} A^{1/2} = A", SQUARES + "; A = A^T", r"A \succeq 0"),
    ("A^{-1/2} A A^{-1/2} = I", SQUARES + r"; A \succeq 0", r"A \succ 0"),
    (r"x^T A x \geq 0", VECTORS + "; A = A^T", r"A \succeq 0"),
    ("x^T A x > 0", VECTORS + r"; A \succ 0", r"x \neq 0"),
    (r"x^T A B A x \geq 0", VECTORS + r"; B \succ 0", "A = A^T"),
    (r"\operatorname{tr}(A A) \geq 0", SQUARES, "A = A^T"),
    (r"\frac{x^T x}{x^T x} = 1", VECTORS, r"x^T x \neq 0"),
    (r"\det A > 0", SQUARES + r"; A \succeq 0", r"A \succ 0"),
    (r"\ln |A B| = \ln |A| + \ln |B|", SQUARES + r"; A \succ 0; \det B \neq 0", r"B \succ 0"),
    (r"\sqrt{\det(A A^T)} = \det A", SQUARES, r"\det A > 0"),
    (r"\det(X^T X) = \det(X X^T)", "X: n p; X^T X = I_p", "X X^T = I_n"),
    (r"\det(c I_n + X X^T) = \det(c I_p + X^T X)", "X: n p; c > 0", "c = 1"),
    (r"\det(A + B) = \det A \det(I + A^{-1} B)", SQUARES, r"\det A \neq 0"),
    (
        r"(A + x y^T)^{-1} = A^{-1} - \frac{A^{-1} x y^T A^{-1}}{1 + y^T A^{-1} x}",
        VECTORS + r"; \det A \neq 0",
        "y^T A^{-1} x > 0",
    ),
    (
        r"\det \begin{bmatrix} A & B \\ B^T & I \end{bmatrix} = \det A \det(I - B^T A^{-1} B)",
        SQUARES,
        r"A \succ 0",
    ),
    (
        r"\begin{bmatrix} A & 0 \\ 0 & B \end{bmatrix}^{-1}"
        r" = \begin{bmatrix} A^{-1} & 0 \\ 0 & B^{-1} \end{bmatrix}",
        SQUARES + r"; A \succ 0",
        r"B \succ 0",
    ),
    (
        r"\begin{bmatrix} a & 1 \\ 1 & a \end{bmatrix}^{-1}"
        r" \begin{bmatrix} a & 1 \\ 1 & a \end{bmatrix} = I",
        "a > 0",
        "a > 1",
    ),
    (r"(A \otimes B)^{-1} (A \otimes B) = I_n \otimes I_n", SQUARES + r"; A \succ 0", r"B \succ 0"),
    (r"(A \otimes B)^T = A \otimes B", SQUARES + "; A = A^T", "B = B^T"),
    (r"A \odot B = A^T \odot B", SQUARES, "A = A^T"),
    (r"[A x]_k = [A x]_k", VECTORS + r"; k \in \mathbb{N}_+", r"k \leq n"),
    (
        r"\sum_{i=1}^m \sum_{j=1}^i \sum_{k=1}^m (\sqrt{k + c - j} A - \sqrt{k + c - j} A) = 0",
        SQUARES + r"; m \in \mathbb{N}_+; c \geq 0",
        r"c \geq m",
    ),
    (r"\sum_{i=1}^m A = m A", SQUARES + r"; m \in \mathbb{Z}", r"m \geq 0"),
    (
        r"\sum_{i=1}^m S_i S_i^{-1} = m I",
        r"S_i: n n; m \in \mathbb{N}_+; S_1 \succ 0",
        r"S_i \succ 0",
    ),
    (r"\nabla_x \, x^T A x = 2 A x", VECTORS, "A = A^T"),
    (r"\nabla_x \|x\| = x / \|x\|", VECTORS, "x^T x > 0"),
    (r"\nabla_x \ln(y^T x) = y / (y^T x)", VECTORS + r"; y^T x \neq 0", "y^T x > 0"),
    (r"\nabla_x^2 \ln(y^T x) = -y y^T / (y^T x)^2", VECTORS + r"; y^T x \neq 0", "y^T x > 0"),
    (r"\nabla_A \ln \det A = A^{-T}", SQUARES + r"; \det A \neq 0", r"\det A > 0"),
    (r"\nabla_A \operatorname{tr}(A B) = B", SQUARES + "; A = A^T", "B = B^T"),
    (
        r"\int_{\mathbb{R}^n} \exp(-z^T A z / 2) dz = (2\pi)^{n/2} / \sqrt{\det A}",
        SQUARES + r"; \det A > 0; A = A^T",
        r"A \succ 0",
    ),
    (
        r"\operatorname{Cov}(x + y) = \operatorname{Cov}(x) + \operatorname{Cov}(y)",
        RANDOM,
        r"x \perp y",
    ),
    (r"E[x x^T] = \operatorname{Cov}(x)", RANDOM, "E[x] = 0"),
    (r"E[x^T A y] = E[x]^T A E[y]", RANDOM, r"x \perp y"),
    (r"\operatorname{Cov}(x, y) = \operatorname{Cov}(y, x)", RANDOM, r"x \perp y"),
]

# False whatever is assumed, and close to something that a rule does.
FALSE = [
    (r"\det(c A) = c \det A", SQUARES + "; c > 0"),
    (r"\det(A + B) = \det A + \det B", SQUARES),
    (r"\det(X^T Y) = \det(X Y^T)", "X, Y: n p"),
    (r"\det(I + A B) = \det(I + A^T B)", SQUARES),
    (r"\operatorname{tr}(A B C) = \operatorname{tr}(A C B)", "A, B, C: n n"),
    (r"\operatorname{tr}(I_n) = \operatorname{tr}(I_p)", r"n, p \in \mathbb{N}_+"),
    (r"\operatorname{tr}(A B) \geq 0", SQUARES + r"; A \succ 0; B = B^T"),
    ("X^T X + I_n = I_n + X^T X", "X: n p"),
    ("X X - X X = 0", "X: n p"),
    ("X^0 = I_n", "X: n p"),
    (r"\operatorname{tr}(X) = \operatorname{tr}(X^T)", "X: n p"),
    ("(A B)^{1/2} = A^{1/2} B^{1/2}", SQUARES + r"; A, B \succ 0"),
    ("(A A)^{1/2} = A", SQUARES + "; A = A^T"),
    (r"A \otimes B = B \otimes A", SQUARES),
    (r"\operatorname{vec}(A B) = (B \otimes A) \operatorname{vec}(I_n)", SQUARES),
    (r"\operatorname{vec}(A) = \operatorname{vec}(A^T)", SQUARES),
    (r"\operatorname{diag}(x) A = A \operatorname{diag}(x)", VECTORS),
    (
        r"\sum_{i=1}^m z_i z_i^T = (\sum_{i=1}^m z_i)(\sum_{i=1}^m z_i)^T",
        r"z_i: n; m \in \mathbb{N}_+",
    ),
    (
        r"\sum_{i=1}^m \sum_{j=1}^m z_i^T z_j = m \sum_{i=1}^m z_i^T z_i",
        r"z_i: n; m \in \mathbb{N}_+",
    ),
    (r"\sum_{i=1}^m z_i = \sum_{i=1}^k z_i", r"z_i: n; m, k \in \mathbb{N}_+"),
    (
        r"\sum_{i=1}^m \operatorname{tr}((A + i I)^2) = m \operatorname{tr}((A + I)^2)",
        SQUARES + r"; m \in \mathbb{N}_+",
    ),
    (r"\sum_{i=1}^m \det(A + i I) = m \det(A + I)", SQUARES + r"; m \in \mathbb{N}_+"),
    (r"\nabla_x (x^T y) = 0", VECTORS + "; x^T y = 0"),
    (r"\nabla_x |y^T x| = 0", VECTORS + "; y^T x = 0"),
    (r"\nabla_A \operatorname{tr}(A^T B - A B) = 0", SQUARES + "; A = A^T"),
    (r"E[(x^T y)^2] = E[x^T y]^2", RANDOM + r"; x \perp y"),
    (r"E[\exp(x^T y)] = \exp(x^T y)", RANDOM),
    (r"E[x] = x", RANDOM),
    (r"E[\|x\|] = \|E[x]\|", RANDOM),
    (r"E[(I + x x^T)^{-1}] = (I + x x^T)^{-1}", RANDOM),
    (r"E[\det(A + x x^T)] = \det(A + x x^T)", RANDOM),
    (r"E[x_1 y] = x_1 E[y]", RANDOM.replace("A: n n", r"x_1 \text{ random}; x_1: 1")),
    (rf"\int_{{\mathbb{{R}}^n}} (z^T z)^2 {N}(z; 0, I_n) dz = 0", r"n \in \mathbb{N}_+"),
    (rf"\int_{{\mathbb{{R}}^n}} x^T x {N}(x; 0, I_n) dx = 1", "x: n; x^T x = 1"),
]


def is_proved(formula, assume):
    return isinstance(prove_with_arrays(goal_of(formula, assume)), Theorem)


@pytest.mark.parametrize(("formula", "assume", "condition"), RULES)
def test_a_rule_applies_only_under_its_side_condition(formula, assume, condition):
    assert not is_proved(formula, assume)
    assert is_proved(formula, f"{assume}; {condition}")


@pytest.mark.parametrize(("formula", "assume"), FALSE)
def test_a_false_step_is_not_proved(formula, assume):
    assert not is_proved(formula, assume)


def test_a_random_vector_may_have_one_entry():
    n = gp.positive_integer("n")
    s, y = gp.arrays.random_vector("share", 1), gp.arrays.random_vector("gains", n)

    def holds(claim):
        stated = with_dimensions(Goal(tuple(declared_hypotheses([claim])), claim))
        return isinstance(prove_with_arrays(stated), Theorem)

    means = gp.expectation(s) * gp.expectation(y)
    assert holds(gp.expectation(s * y).eq(means + gp.covariance(y, s)))
    assert not holds(gp.expectation(s * y).eq(means))
    assert holds(gp.expectation(s * s).eq(gp.variance(s) + gp.expectation(s) ** 2))


class Cheat:
    """A search that calls whatever it is shown 0."""

    def __init__(self, reciprocal):
        pass

    def add(self, zero):
        pass

    def multiples(self, poly):
        return [(UNIT, (), type("Zero", (), {"poly": poly})(), ())]


def test_the_search_cannot_make_up_a_relation():
    goal = goal_of("A B = B A", SQUARES + "; A A = A")
    with pytest.raises(Rejected):
        by_arrays(goal, context_of(()).session, Cheat, prove)
    with pytest.raises(TypeError):
        Zero(None, object())


def test_the_premise_must_be_the_reduced_goal():
    other = prove(Goal((), ONE.eq(1)))
    with pytest.raises(Rejected, match="not what the arrays reduce to"):
        by_arrays(goal_of("x^T y = 1", VECTORS), context_of(()).session, Cheat, lambda _: other)


def test_the_dimensions_must_be_stated_to_be_positive_integers():
    goal = goal_of("A + B = B + A", SQUARES)
    loose = Goal(tuple(h for h in goal.hypotheses if not isinstance(h, IsInteger)), goal.conclusion)
    assert isinstance(prove_with_arrays(goal), Theorem)
    assert not isinstance(prove_with_arrays(loose), Theorem)


def test_an_array_is_random_whatever_a_namesake_was_declared():
    n = gp.positive_integer("n")
    fixed, random = gp.vector("y", n), gp.arrays.random_vector("y", n)
    assert IsRandom(fixed) not in declared_hypotheses([fixed + fixed])
    assert IsRandom(random) in declared_hypotheses([random + random])
