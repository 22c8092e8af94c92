PYTHON ?= python3
BIN := .venv/bin
# uv installs in seconds what takes pip minutes.
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt

.PHONY: install demo test lint bench search simulate fuzz faults

install: .venv/.product

demo: install
	$(BIN)/knhanes demo

test: .venv/.dev
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint dbt_project/models dbt_project/tests

bench: .venv/.bench
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.scale

search: install
	$(BIN)/python -m benchmarks.search

simulate: install
	$(BIN)/python -m benchmarks.simulation

fuzz: .venv/.dev
	$(BIN)/python -m tests.fuzz

faults: install
	$(BIN)/python -m benchmarks.faults

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt uv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e .
	touch $@

.venv/.dev .venv/.bench: .venv/.%: .venv/.product
	$(INSTALL) -e '.[$*]'
	touch $@
