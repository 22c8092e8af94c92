PYTHON ?= python3
BIN := .venv/bin
RELEASED := fbb8e43
# For the benchmarks' peers and the last release, whose libraries are older.
OLD_PYTHON ?= PYENV_VERSION=3.11 python3.11
# uv installs in seconds what takes pip minutes.
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode -c constraints.txt

.PHONY: install demo test lint bench bench-real simulate fuzz faults

install: .venv/.product

demo: install
	$(BIN)/knhanes demo

# In the order of their folders, so that the long end-to-end files do not come last. Some of
# them mostly wait, so a third process fills two cores.
test: .venv/.dev
	$(BIN)/pytest -q -n 3 --dist loadfile --no-loadscope-reorder

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint dbt_project/models dbt_project/tests

bench: .venv/.bench .venv/released/.done
	$(BIN)/python -m benchmarks.speed $(CURDIR)/.venv/released/bin/knhanes
	$(BIN)/python -m benchmarks.scale

bench-real: .venv/.bench .venv/peers/.done
	$(BIN)/python -m benchmarks.real "$(DATA)" .venv/peers/bin/python $(PARTS)

simulate: install
	$(BIN)/python -m benchmarks.simulation

fuzz: .venv/.dev
	$(BIN)/python -m tests.fuzz

faults: install
	$(BIN)/python -m tests.faults

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt uv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) -e .
	touch $@

.venv/.dev .venv/.bench: .venv/.%: .venv/.product
	$(INSTALL) -e '.[$*]'
	touch $@

# AutoGluon needs an older pandas than the product does.
.venv/peers/.done: | $(BIN)/uv
	$(OLD_PYTHON) -m venv --without-pip .venv/peers
	$(BIN)/uv pip install --quiet --python .venv/peers/bin/python \
		'autogluon.tabular[lightgbm,catboost]==1.6.3' catboost==1.2.10 xgboost-cpu==3.2.0
	touch $@

# The last release, beside which `make bench` times this version.
.venv/released/.done: | $(BIN)/uv
	$(OLD_PYTHON) -m venv --without-pip .venv/released
	git archive --prefix=source/ $(RELEASED) | tar -x -C .venv/released
	$(BIN)/uv pip install --quiet --python .venv/released/bin/python --compile-bytecode \
		-c .venv/released/source/constraints.txt .venv/released/source
	touch $@
