PYTHON ?= python3
BIN := .venv/bin
PINS := .ci/constraints.txt

.PHONY: audit test lint mutants fuzz benchmark

audit: .venv/.runtime
	$(BIN)/gpverify check proofs examples/gamma-poisson.md --report audit.html

test: lint
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Every mutant of every formula step of proofs/. `make test` runs a seeded sample.
mutants: .venv/.dev
	$(BIN)/pytest tests/test_mutants.py --full -s

# The long run of generated steps, and all repairs and cross-checks. `make test` runs samples.
fuzz: .venv/.dev
	$(BIN)/pytest tests/test_generated.py tests/arrays/test_generated_arrays.py --full -s -n auto
	$(BIN)/pytest tests/test_cases.py tests/authoring/test_bundled.py --full

benchmark: .venv/.benchmark
	$(BIN)/python -m compileall -q src
	$(BIN)/python benchmarks/compare.py
	$(BIN)/python benchmarks/timings.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml $(PINS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint $(PINS) --editable .
	touch $@

.venv/.%: pyproject.toml $(PINS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint $(PINS) --editable ".[$*]"
	touch $@
