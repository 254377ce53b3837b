PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin

.PHONY: serve test check check-python format

serve: .venv/.installed
	$(BIN)/cutiebomb serve $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest -n 2 $(ARGS)

check: check-python

# mypy takes the package's name from its folder, so it runs on a link called parlour.
check-python: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	outside=$$(mktemp -d) && trap 'rm -r "$$outside"' EXIT && ln -s "$(CURDIR)" "$$outside/parlour" && \
	cd "$$outside" && $(BIN)/mypy --config-file parlour/setup.cfg --cache-dir "$(CURDIR)/.mypy_cache" \
		parlour/cli.py parlour/actors parlour/supervision parlour/games parlour/wire

format: .venv/.installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Parlour needs Python 3.11 or later: run make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: setup.cfg .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-dev: setup.cfg .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable '.[dev,discord,telegram,redis]'
	touch $@ .venv/.installed
