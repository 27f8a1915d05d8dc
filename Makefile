PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo figures test lint pytest

# The demo folder is made afresh each time.
demo: $(VENV)/.installed
	rm -rf demo
	$(BIN)/sqcourse demo demo

figures: $(VENV)/.installed
	$(BIN)/python -m sqcourse_assignments.redraw

test: lint pytest

# Idle threads of numpy's BLAS spin, and would take cores from the other tests.
pytest: $(VENV)/.installed-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

lint: $(VENV)/.installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

$(VENV)/.installed-test: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[test]"
	touch $@ $(VENV)/.installed
