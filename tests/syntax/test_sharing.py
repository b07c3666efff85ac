"""Nodes that are built from the same parts are shared, but for what equality leaves out."""

import pickle
from dataclasses import replace

import pytest

from gpverify.syntax.terms import Apply, Symbol


def test_the_same_parts_give_the_same_node():
    total = Symbol("x") + 1
    assert total is Symbol("x") + 1 is pickle.loads(pickle.dumps(total)) is replace(total)


def test_a_declared_domain_is_kept_at_any_depth():
    plain, declared = (2 * abs(Symbol("x", domain)) for domain in (None, "positive"))
    assert plain == declared
    assert [term.args[1].args[0].domain for term in (plain, declared)] == [None, "positive"]


@pytest.mark.parametrize(
    ("values", "named"), [((), {}), (("pi", (), 1), {}), (("pi",), {"op": "e"})]
)
def test_wrong_fields_are_refused(values, named):
    with pytest.raises(TypeError, match="fields op, args"):
        Apply(*values, **named)
