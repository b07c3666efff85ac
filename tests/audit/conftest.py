import pytest

from gpverify.reading.documents import read


@pytest.fixture
def step_of(tmp_path):
    """Reads a formula as a page, under hypotheses that semicolons separate."""

    def step_of(assumed, formula, defined=()):
        lines = [f"<!-- gpverify: assume {part.strip()} -->" for part in assumed.split(";")]
        lines += [f"<!-- gpverify: define {part} -->" for part in defined]
        page = tmp_path / "page.md"
        page.write_text("\n".join([*lines, "", f"$$ {formula} $$\n"]), encoding="utf-8")
        source = read(page)
        assert not source.problems
        return source.claims[0].steps[0]

    return step_of
