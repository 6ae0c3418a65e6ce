VERSION := $(shell cat .python-version)
BIN := .venv/bin
IS_RIGHT := -c 'import sys; sys.exit(not sys.version.startswith("$(VERSION)."))' 2>/dev/null
PYTHON ?= $(firstword $(foreach name,python$(VERSION) python3 python,\
	$(shell $(name) $(IS_RIGHT) && echo $(name))))

.PHONY: chromium demo test

demo: .venv/installed
	$(BIN)/chirogan train quick
	@echo "(after: source .venv/bin/activate)"

test: .venv/installed chromium
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2 --dist=loadfile

# For the studio's tests, which are skipped without it.
SUDO := $(shell [ "$$(id -u)" = 0 ] || echo sudo)
chromium:
	command -v chromium || ! command -v apt-get || \
		{ $(SUDO) apt-get update -qq && $(SUDO) apt-get install -qq --no-install-recommends chromium; }

# An environment of another version of Python is built anew.
ifeq ($(shell $(BIN)/python $(IS_RIGHT) && echo right),)
.PHONY: $(BIN)/python
$(BIN)/python:
	$(if $(shell $(or $(PYTHON),false) $(IS_RIGHT) && echo right),,\
		$(error Install Python $(VERSION) from python.org or your package manager, and run make again))
	$(PYTHON) -m venv --clear .venv
endif

.venv/installed: pyproject.toml requirements.txt $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
