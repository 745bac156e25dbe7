PYTHON ?= python3
BIN := .venv/bin

.PHONY: lab test lint

lab: .venv/installed-lab
	$(BIN)/jupyter lab example_usage.ipynb $(LAB_FLAGS)

test: .venv/installed-test
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(TEST_FLAGS)

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
