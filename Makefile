PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint up down bench

demo: .venv/.base
	$(BIN)/gistrank demo

test: .venv/.dev
	$(BIN)/pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

up down: .venv/.servers
	$(BIN)/python -m scripts.servers $@

bench: .venv/.bench .venv/.annif
	$(BIN)/python -m benchmarks $(or $(DATA),$(error name the folder of data sets: make bench DATA=FOLDER)) \
		--annif .venv/annif/bin/python $(ARGS)

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) --editable .
	@touch $@

.venv/.servers: .venv/.base
	$(INSTALL) py-rattler
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) --editable ".[models,plot,dev]"
	@touch $@ .venv/.base

.venv/.bench: .venv/.dev
	$(INSTALL) --upgrade "pip>=25.1"
	$(INSTALL) --group bench
	@touch $@

# Annif pins other versions of our libraries, so it gets an environment of its own.
.venv/.annif: | .venv/pyvenv.cfg
	$(PYTHON) -m venv .venv/annif
	.venv/annif/bin/python -m pip install --quiet "annif[omikuji]==1.5.0"
	@touch $@
