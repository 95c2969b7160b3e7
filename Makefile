PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
BUILT := classroom/static/app
FRONTEND := $(shell find frontend -path frontend/node_modules -prune -o -type f -print)
STUDENTS ?= 1000
PYTEST := PATH="$(CURDIR)/$(BIN):$$PATH" pytest --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: setup engine guests demo lint test wheel bench-class bench-replay

setup: engine $(BUILT)

engine: $(INSTALLED)
	@$(BIN)/python -m tools.compile_engine
	@$(BIN)/python -m compileall -q simcore classroom

# Installing also fetches the students' compiler: see tools/fetch_compiler.py.
# It leaves compiling the engine to the target above, beside which others can run.
$(INSTALLED): pyproject.toml tools/fetch_compiler.py tools/clang/package-lock.json
	$(PYTHON) -m venv .venv
	BATCHLAB_COMPILED=0 $(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

frontend/node_modules: frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund
	touch $@

$(BUILT): frontend/node_modules $(FRONTEND)
	cd frontend && npm run build
	touch $@

demo: setup
	$(BIN)/batchlab serve --demo

# These two may run while the engine is being compiled, so they use its source.
guests lint: export BATCHLAB_COMPILED = 0

guests: $(INSTALLED)
	$(BIN)/batchlab prepare --at-once

lint: $(INSTALLED) frontend/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd frontend && PATH="$(CURDIR)/$(BIN):$$PATH" npm run check

test:
	$(MAKE) --jobs setup guests lint
	$(PYTEST)
	$(PYTEST) tests/teaching tests/service/test_batches.py --ds tests.real_settings

wheel: $(INSTALLED)
	$(BIN)/python -m build --wheel

bench-class: setup
	$(BIN)/python -m benchmarks.classroom --students $(STUDENTS)

bench-replay: setup
	$(BIN)/python -m benchmarks.replay
