PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: run demo test test-postgres lint smoke bench

run: .venv/run.ok
	@exec $(BIN)/dialboard serve $(ARGS)

demo: .venv/run.ok
	@exec $(BIN)/dialboard serve --demo $(ARGS)

test: .venv/test.ok
	TEST_DATABASE=sqlite $(PYTEST) $(ARGS)

test-postgres: .venv/test.ok
	TEST_DATABASE=postgres $(PYTEST) $(ARGS)

lint: .venv/lint.ok
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	home=$$(mktemp -d) && trap 'rm -r "$$home"' EXIT && export DIALBOARD_HOME="$$home" && \
		$(BIN)/mypy && $(BIN)/python manage.py makemigrations --check --dry-run

smoke: .venv/lint.ok
	$(BIN)/python .ci/smoke.py

# The peer has an environment of its own, so that it changes none of our versions.
bench: .venv/run.ok .venv/datasette/bin/datasette
	$(BIN)/python benchmarks/speed.py --generator ../shared/make_corpus.py --datasette .venv/datasette/bin/datasette $(ARGS)

.venv/datasette/bin/datasette: | $(BIN)/pip
	$(PYTHON) -m venv .venv/datasette
	.venv/datasette/bin/pip install --quiet --disable-pip-version-check datasette==1.0a41

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Dialboard needs Python 3.11 or later: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv

.venv/run.ok: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/test.ok .venv/lint.ok: .venv/%.ok: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[$*]'
	@touch $@ .venv/run.ok
