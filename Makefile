PYTHON ?= python3
# The PyTorch of `make demo`. Any from 2.6 works; a CPU build saves about 4 GB of CUDA libraries.
TORCH ?= torch==2.13.0
BIN := .venv/bin
PIP := -m pip install --disable-pip-version-check
SOURCES := pyproject.toml setup.py package-lock.json $(wildcard reward_fns/limner/media/p5/wasm/*)

# The tests that start no trainer and draw few pictures.
QUICK := $(addprefix tests/,config core data files health pipeline plot replies runs server terms \
	dashboard/test_routes.py tasks/test_manual.py tasks/test_text.py training/test_curriculum.py test_docs.py)
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: setup demo lint check test rehearse system firefox

setup: .venv/installed

demo: .venv/scoring-installed
	@echo "==> Scoring a small rollout"
	$(BIN)/python scripts/demo.py

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: lint
	$(PYTEST) $(QUICK)

test: lint firefox .venv/pyppeteer/installed .venv/verifiers/installed
	$(PYTEST)

# Whole launches on the real trainers, with only the GPU faked. CASES takes pytest's arguments, such as "-k trl".
rehearse: .venv-rehearsal/installed
	.venv-rehearsal/bin/python rehearsal/download.py
	rehearsal/run.sh $(CASES)

system:
	@echo "==> Checking for Chromium and Node.js"
	@sh scripts/system-packages.sh

firefox:
	@sh scripts/system-packages.sh firefox

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/scoring-installed: $(SOURCES) | system $(BIN)/python
	@echo "==> Installing PyTorch"
	$(BIN)/python -m pip show --quiet torch 2>/dev/null || $(BIN)/python $(PIP) --no-compile $(TORCH)
	@echo "==> Installing Limner, without trainers or test tools"
	$(BIN)/python $(PIP) --no-compile --editable .
	touch $@

# The hosts' own dependencies need a GPU, and their pins conflict. The code that the tests run needs neither.
# compileall uses every core, unlike pip. Like pip, it passes over the templates that some packages ship as .py files.
.venv/installed: $(SOURCES) Makefile | system $(BIN)/python
	@echo "==> Installing Limner with the trainers and test tools"
	$(BIN)/python $(PIP) --quiet --no-compile --editable ".[dev]"
	$(BIN)/python $(PIP) --quiet --no-compile --no-deps openrlhf==0.11.2 verl==0.9.1 TransferQueue==0.1.11 tensordict==0.10.0 pyvers==0.1.0
	$(BIN)/python -m compileall -qq -j 0 .venv/lib || true
	touch $@ .venv/scoring-installed

# pyppeteer pulls other packages back to old versions, so it is tested apart, with only what rendering needs.
.venv/pyppeteer/installed: | .venv/installed
	$(PYTHON) -m venv .venv/pyppeteer
	.venv/pyppeteer/bin/python -m pip install --quiet pyppeteer==2.0.0 numpy lxml pillow platformdirs psutil pydantic pyyaml tenacity typer
	touch $@

# verifiers needs an older openai than the tests do. It gets the client-only install of Limner.
.venv/verifiers/installed: | .venv/installed
	$(PYTHON) -m venv .venv/verifiers
	.venv/verifiers/bin/python $(PIP) --quiet --no-compile verifiers==0.4.0 ./client
	touch $@

.venv-rehearsal/installed: $(SOURCES) rehearsal/install.py | system
	$(PYTHON) -m venv .venv-rehearsal
	.venv-rehearsal/bin/python rehearsal/install.py
	touch $@
