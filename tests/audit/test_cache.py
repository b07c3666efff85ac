import os
import shutil

import pytest

from gpverify.audit.running.cache import FOLDER, HOME_VARIABLE, Cache, build


def test_only_code_that_judges_outdates_a_judgement(tmp_path):
    def builds(name, edited):
        for file in ("kernel/a.py", "reading/a.py", "cli.py"):
            (path := tmp_path / name / file).parent.mkdir(parents=True, exist_ok=True)
            path.write_text("edited" if file == edited else "")
        return [build(shelf, tmp_path / name) for shelf in ("judgements", "documents")]

    before = builds("before", None)
    for name, edited in enumerate(["kernel/a.py", "reading/a.py", "cli.py"]):
        kept = [old == new for old, new in zip(before, builds(str(name), edited), strict=True)]
        assert kept == [edited != "kernel/a.py", False]


def test_another_users_entries_are_not_used(tmp_path, monkeypatch):
    Cache(tmp_path / "theirs").put("step", "proved")
    shutil.copytree(tmp_path / "theirs", tmp_path / "copy")
    assert Cache(tmp_path / "copy").get("step", str) == "proved"
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path / "home"))
    assert Cache(tmp_path / "copy").get("step", str) is None


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions")
def test_the_secret_is_private(tmp_path, monkeypatch):
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path / "home"))
    Cache(tmp_path)
    assert [file.stat().st_mode & 0o777 for file in (tmp_path / "home").iterdir()] == [0o600]


def test_with_nowhere_to_keep_a_secret_nothing_is_cached(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path / "file" / "home"))
    Cache(tmp_path).put("step", "proved")
    assert not (tmp_path / FOLDER).exists()
