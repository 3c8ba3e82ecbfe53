PYTHON ?= python3
BIN := .venv/bin
RENDER := reward_fns/limner/media/p5

.PHONY: setup demo test system

setup: .venv/installed

demo: setup
	$(BIN)/python -m limner_plugin.examples.demo

test: setup .venv/pyppeteer/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

system:
	@sh scripts/system-packages.sh

# OpenRLHF's own dependencies need a GPU. Its executors, which the tests run, do not.
.venv/installed: pyproject.toml setup.py package-lock.json $(wildcard $(RENDER)/wasm/*) | system
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m pip install --quiet --no-deps openrlhf==0.11.2
	touch $@

# pyppeteer pulls other packages back to old versions, so it is tested apart, with only what rendering needs.
.venv/pyppeteer/installed: | .venv/installed
	$(PYTHON) -m venv .venv/pyppeteer
	.venv/pyppeteer/bin/python -m pip install --quiet pyppeteer==2.0.0 numpy lxml pillow platformdirs psutil pydantic pyyaml tenacity typer
	touch $@
