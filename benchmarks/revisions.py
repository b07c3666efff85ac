"""Running one revision of gpverify, with this environment's libraries, on a copy of some input."""

import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

from measure import GPVERIFY, measure

REPOSITORY = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Revision:
    """A source tree. `commit` is None for the working tree, whose results are never kept."""

    tree: Path
    commit: str | None

    @classmethod
    def named(cls, name, store):
        if name is None:
            return cls(REPOSITORY, None)
        commit = _git("rev-parse", "--verify", f"{name}^{{commit}}").decode().strip()
        tree = store / "revisions" / commit
        if not tree.exists():
            with tarfile.open(fileobj=io.BytesIO(_git("archive", commit))) as archive:
                archive.extractall(tree, filter="data")
        return cls(tree, commit)

    def check(self, project, options, reuse):
        """The JSON report on a staged project, with its processor time added as `seconds`."""
        kept = project.parent / f"{self.commit}.json"
        if reuse and self.commit and kept.exists():
            return json.loads(kept.read_text("utf-8"))
        command = ["env", f"PYTHONPATH={self.tree / 'src'}", *GPVERIFY, "check", ".", *options]
        run = measure([*command, "--format=json"], project)
        if not run.output:
            sys.exit(f"{self.commit or 'the working tree'} gave no report on {project}")
        report = json.loads(run.output) | {"seconds": run.cpu_seconds}
        if self.commit:
            kept.write_text(json.dumps(report), "utf-8")
        return report


def stage(path, store):
    """A copy of a folder, or a page for each case of a .jsonl file, kept under its content."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    files = [f for f in files if f.is_file() and not _is_cache(f.relative_to(path))]
    content = hashlib.sha256()
    for file in files:
        content.update(bytes(file.relative_to(path)) + b"\0" + file.read_bytes())
    project = store / "inputs" / content.hexdigest()[:16] / path.stem
    if not project.exists():
        project.mkdir(parents=True)
        if path.is_dir():
            for file in files:
                copy = project / file.relative_to(path)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        else:
            write_pages(read_cases(path), project)
        (project / "pyproject.toml").touch()  # each input is a project of its own
    return project


def read_cases(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]


def write_pages(cases, folder):
    """Write the nth labelled case as the page `n.md`."""
    for number, case in enumerate(cases):
        lines = [f"<!-- gpverify: {v} {tex} -->" for v in ("assume", "define") for tex in case[v]]
        lines += ["", f"$$ {case['lhs']} {case['rel']} {case['rhs']} $$", ""]
        (folder / f"{number}.md").write_text("\n".join(lines), "utf-8")


def _is_cache(path):
    return not {".git", ".gpverify_cache", "__pycache__"}.isdisjoint(path.parts)


def _git(*arguments):
    done = subprocess.run(["git", *arguments], cwd=REPOSITORY, stdout=subprocess.PIPE)
    return done.stdout if done.returncode == 0 else sys.exit(done.returncode)
