import pickle
import subprocess
import sys
from textwrap import dedent

import pytest

import gpverify
from gpverify.authoring.loading import bundled, load
from gpverify.claims.claims import Reference

HEADER = 'from gpverify import *\nx = positive("x")\n'


@pytest.fixture
def write(tmp_path):
    def write(text, name="proof.py"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(HEADER + dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


def names(claims):
    return [claim.name for claim in claims]


def test_each_link_has_its_own_line(write):
    path = write("""
        (
            calc("chain", x + x)
            .eq(
                2 * x,
                name="double",
            )
            .gt(x)
        )
    """)
    (chain,) = load(path).claims
    assert [str(step.location) for step in chain.steps] == [f"{path}:5", f"{path}:9"]
    assert chain.location.line == 4


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("raise SystemExit(0)", "exits here"),
        ('claim("b", z > 0)', 'z is undeclared: declare it, as in z = real("z")'),
        ('claim("b", x > 0.5)', 'number("0.5")'),
        ('claim("b", x == x)', "x.eq(y)"),
        ('claim("b", 0 < x < 1)', "(0 < x) & (x < 1)"),
        ('natural("x")', "x is declared natural here but positive on line 2"),
        ('claim("a", x > -1)', "'a' is already used on line 3"),
        ('calc("b", x).eq(x, name="a")', "'a' is already used on line 3"),
        ('calc("b", x)', "has no step"),
        ('claim("b", x > 0, by=3)', "is no reason"),
        ('calc("b", x).eq(x, hint=3)', "not hint="),
        ("import no_such_proofs", "No module named"),
        ('claim("b", eval("-" * 150 + "x") > 0)', "nested more than"),
        ('claim("b", x + 10**5000 > 0)', "1,000 digits"),
    ],
)
def test_a_mistake_is_located_and_earlier_claims_are_kept(write, line, message):
    source = load(write(f'claim("a", x > 0)\n{line}\n'))
    (problem,) = source.problems
    assert (problem.location.path, problem.location.line) == (source.path, 4)
    assert message in problem.message
    assert names(source.claims)[0] == "a"
    assert pickle.loads(pickle.dumps(source)) == source


def test_syntax_error_and_missing_file(write, tmp_path):
    (problem,) = load(write("\nclaim(\n")).problems
    assert problem.location.line == 3
    assert "syntax error" in problem.message
    assert "cannot read" in load(tmp_path / "absent.py").problems[0].message


def test_an_undeclared_symbol_hides_no_other_step(write):
    source = load(
        write("""
            from gpverify.syntax.terms import Symbol
            claim("a", Symbol("z") > 0)
            claim("b", x > 0)
        """)
    )
    assert [(p.location.line, p.message[:15]) for p in source.problems] == [(4, "z is undeclared")]
    assert [claim.steps[0].unchecked_because is None for claim in source.claims] == [False, True]


def test_prints_go_to_stderr(write, capsys):
    load(write('print("working")'))
    assert capsys.readouterr() == ("", "working\n")


@pytest.mark.parametrize(
    "imports",
    ["from base import a", "from .base import a", "import base\nfrom .base import a"],
)
def test_imported_claims_are_kept_apart(write, imports):
    base = write('a = claim("a", x > 0)', "base.py")
    source = load(write(f'{imports}\nclaim("b", x > -1, by=a)'))
    assert (names(source.claims), names(source.imported)) == (["b"], ["a"])
    assert source.imported == load(base).claims
    assert source.claims[0].steps[0].uses == (Reference("a", source.imported[0].location),)


def test_a_claim_can_use_its_namesake_from_another_file(write):
    write('a = claim("a", x > 0)', "base.py")
    path = write('import base\nclaim("a", x > -1, uses=base.a)')
    audit = gpverify.check(path, jobs=1, cache=False)
    assert (audit.exit_code, [claim.uses for claim in audit.claims]) == (0, [(1,), ()])


def test_import_from_a_parent_folder(write):
    write('a = claim("a", x > 0)', "base.py")
    assert names(load(write("from ..base import a", "inner/proof.py")).imported) == ["a"]


def test_a_failing_import_names_both_places(write):
    base = write("1 / 0", "base.py")
    (problem,) = load(write("import base")).problems
    assert problem.location.line == 3
    assert f"{base}:3" in problem.message


def test_a_helpers_claim_belongs_to_the_caller(write):
    write("def positive_claim(name):\n    claim(name, x > 0)", "base.py")
    source = load(write('import base\nbase.positive_claim("a")'))
    assert [str(claim.location) for claim in source.claims] == [f"{source.path}:4"]


def test_folders_do_not_collide_and_edits_are_seen(write):
    for folder, name in (("one", "a"), ("two", "b"), ("one", "c")):
        write(f'claim("{name}", x > 0)', f"{folder}/base.py")
        assert names(load(write("import base", f"{folder}/proof.py")).imported) == [name]
    assert "base" not in sys.modules


def test_the_bundled_proofs_can_be_built_on(write):
    path = write('from gpverify.proofs.mixture import marginal\nclaim("b", x > 0, uses=marginal)')
    for source in (load(path), load(path)):
        assert not source.problems
        assert names(source.claims) == ["b"]
        assert "mix-marginal" in names(source.imported)
    assert (bundled() / "mixture.py").is_file()


def test_importing_the_package_loads_nothing_else():
    code = "import sys, gpverify; print([m for m in sys.modules if m.startswith('gpverify.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
