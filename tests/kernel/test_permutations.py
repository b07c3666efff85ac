import pytest

import gpverify as gp
from gpverify.kernel.binders import canonical
from gpverify.kernel.errors import Rejected
from gpverify.kernel.permutations import permuted
from gpverify.tactics.prove import context_of

n, (i, j) = gp.natural("n"), gp.integer("i j")
x, σ = gp.real.family("x"), gp.integer.family("σ")
total, each = gp.summation(i, 1, n), gp.for_all(i, 1, n)
into = each((σ[i] >= 1) & (σ[i] <= n))
one_to_one = each(gp.for_all(j, 1, n)(i.eq(j) | σ[i].ne(σ[j])))


def reorder(node, *given):
    hypotheses = gp.claim("c", node.eq(0), given=given).statement().hypotheses
    return permuted(context_of(hypotheses), node, "σ").conclusion


def test_a_permuted_sum_is_the_plain_one():
    assert canonical(reorder(total(x[σ[i]]), into, one_to_one).rhs) == canonical(total(x[i]))


@pytest.mark.parametrize(
    ("node", "given"),
    [
        (total(x[σ[i]]), [into]),
        (total(x[σ[i]]), [one_to_one]),
        (total(i * x[σ[i]]), [into, one_to_one]),
        (total(1 / x[σ[i]]), [into, one_to_one]),
        (gp.summation(i, 2, n)(x[σ[i]]), [into, one_to_one]),
        (gp.summation(i, 1, n, where=i > 1)(x[σ[i]]), [into, one_to_one]),
    ],
)
def test_each_side_condition_is_needed(node, given):
    with pytest.raises(Rejected):
        reorder(node, *given)
