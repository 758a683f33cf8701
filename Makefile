PYTHON ?= python3
BIN := .venv/bin
MODELS ?= llama3-1b llama3-3b llama3-8b gemma-1b gemma-7b qwen3-4b qwen3-8b mistral-7b
PAIRS ?= 375
NAMESPACE ?= polivec
RUNS ?= audit-runs
RUN ?= corpus

.PHONY: install demo test lint bundles publish bench screenshots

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

# HUMAN names labelled files written by people. Their figures go on the cards and set the intervals.
bundles: install
	set -e; for model in $(MODELS); do \
		folder=bundles/$$(basename $$model); \
		$(BIN)/polivec vectors train --model $$model --pairs $(PAIRS) --audit --output $$folder; \
		for file in $(HUMAN); do \
			$(BIN)/polivec vectors evaluate --model $$model --bundle $$folder --data $$file --record-human; \
		done; \
		$(BIN)/polivec vectors plot --model $$model --bundle $$folder --output $$folder; \
	done

publish: install
	$(BIN)/polivec dataset push --namespace $(NAMESPACE)
	set -e; for manifest in $(wildcard polivec/*/bundle.json bundles/*/bundle.json); do \
		$(BIN)/polivec vectors push $$(dirname $$manifest) --namespace $(NAMESPACE); \
	done

.venv-peers/.installed: benchmarks/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement benchmarks/peers.txt
	.venv-peers/bin/pip install --quiet --no-deps repeng==0.4.0
	touch $@

bench: install .venv-peers/.installed
	$(BIN)/python benchmarks/speed.py --peers .venv-peers/bin/python $(ARGS)

screenshots: install
	$(BIN)/python benchmarks/screenshots.py --runs $(RUNS) $(RUN)
