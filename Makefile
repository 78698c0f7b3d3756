# Each target makes the environment that it needs, in .venv, from the locked requirements.
# The locked OR-Tools has no build for Python 3.15.
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null \
	&& echo $$p && break; done)
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps
# As an install would, even where Python is told to write no bytecode: tests start many processes.
COMPILE := $(BIN)/python -m compileall -q game protocol clients server cli
LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate

.PHONY: demo page contest test test-browsers bench lint format schema lock

demo: $(VENV)/run.stamp
	$(BIN)/hatgame demo

# The library and the studio, in a browser.
page: $(VENV)/run.stamp
	@$(COMPILE)
	$(BIN)/hatgame serve

contest: $(VENV)/run.stamp
	@$(COMPILE)
	$(BIN)/hatgame tournament examples/contest/cup.toml --out results/$$(date +%Y%m%d-%H%M%S)

# For another Python: make test PYTHON=python3.14 VENV=.venv-3.14
test: $(VENV)/dev.stamp
	$(if $(shell command -v npm),-@$(MAKE) --no-print-directory --silent node_modules/stamp)
	@$(COMPILE)
	$(BIN)/pytest --numprocesses 4 --dist worksteal $(TESTS)

# All the browser tests, of which `make test` runs a few, in Chromium and Firefox; and one in WebKitGTK.
test-browsers: $(VENV)/dev.stamp node_modules/stamp
	HATGAME_BROWSER=chromium $(BIN)/pytest --numprocesses 3 tests/web --ignore tests/web/test_webkit.py
	HATGAME_BROWSER=firefox-esr $(BIN)/pytest --numprocesses 2 tests/web

bench: $(VENV)/dev.stamp
	@$(COMPILE)
	$(BIN)/python benchmarks/load
	$(BIN)/python benchmarks/families
	$(BIN)/python benchmarks/families --solve
	for part in studio verify deduce formulas rl logicians tournament contest hosting solve methods; do $(BIN)/python benchmarks/$$part.py || exit; done

lint: $(VENV)/dev.stamp node_modules/stamp
	node_modules/.bin/biome ci --error-on-warnings
	node_modules/.bin/json2ts --additionalProperties=false protocol/schema.json node_modules/.cache/messages.d.ts
	node_modules/.bin/tsc --checkJs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/dev.stamp node_modules/stamp
	node_modules/.bin/biome check --write
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

schema: $(VENV)/run.stamp
	$(BIN)/python -m hatgame_protocol.schema > protocol/schema.json

# Needs uv. Keeps the pinned versions where it can; delete the two files to upgrade.
lock:
	$(LOCK) pyproject.toml --extra solver --group build -o requirements/run.txt
	$(LOCK) pyproject.toml --all-extras --group dev -c requirements/run.txt -o requirements/dev.txt

$(VENV)/run.stamp: requirements/run.txt pyproject.toml
	$(if $(PYTHON),,$(error hatgame needs Python 3.11 to 3.14; name yours with PYTHON=/path/to/python))
	$(PYTHON) -m venv $(VENV)
	$(PIP) -r requirements/run.txt
	$(PIP) --no-build-isolation --editable .
	@touch $@

$(VENV)/dev.stamp: requirements/dev.txt $(VENV)/run.stamp
	$(PIP) -r requirements/dev.txt
	@touch $@

# The JavaScript linter and type checker, and axe-core for the browser tests.
node_modules/stamp: package-lock.json
	npm ci --silent --no-audit --no-fund
	@touch $@
