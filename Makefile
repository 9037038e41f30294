PYTHON ?= python3
BIN := .venv/bin
# Three processes keep two cores busy, since many tests wait for a server. tests/conftest.py makes the groups.
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder
# The tests start hundreds of processes, each of which would otherwise compile every module anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install test test-all lint requirements

run: install  ## Start the web server, the workers and the reconciler. Ctrl-C stops them.
	@exec $(BIN)/linkwright serve $(OPTIONS)

install: .venv/installed

test: lint  ## The quick tier: all but the tests that are marked `full`.
	@.ci/install-programs chromium curl
	$(PYTEST) -m "not full" $(OPTIONS)

test-all: lint  ## Every test, adding faults, PostgreSQL, Redis, S3 and packaging.
	@.ci/install-programs chromium curl docker-compose nginx openssl postgresql redis-server zsh
	$(PYTEST) $(OPTIONS)

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

requirements:  ## Pin anew what pyproject.toml asks for. It needs uv.
	uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" pyproject.toml -o requirements.txt

# pip is the last thing that venv adds, so an environment without it is left from a failure, and is made anew.
$(BIN)/pip:
	@$(PYTHON) scripts/check_python.py
	$(PYTHON) -m venv --clear .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing. This takes a few minutes the first time."
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	$(BIN)/linkwright warm-up
	@touch $@

.venv/installed-for-tests: .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt -e ".[dev]"
	@touch $@
