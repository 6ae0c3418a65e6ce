PYTHON ?= python3
BIN := .venv/bin

.PHONY: chromium demo test

demo: .venv/installed
	$(BIN)/chirogan train quick
	@echo "(after: source .venv/bin/activate)"

test: .venv/installed chromium
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

# For the studio's tests, which are skipped without it.
SUDO := $(shell [ "$$(id -u)" = 0 ] || echo sudo)
chromium:
	command -v chromium || ! command -v apt-get || \
		{ $(SUDO) apt-get update -qq && $(SUDO) apt-get install -qq --no-install-recommends chromium; }

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
