PYTHON ?= python3
BIN := .venv/bin
MODELS ?= llama3-1b llama3-3b llama3-8b gemma-1b gemma-7b qwen3-4b qwen3-8b mistral-7b
NAMESPACE ?= polivec

.PHONY: install demo test lint bundles publish

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/audit scan examples/corpus.jsonl

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
