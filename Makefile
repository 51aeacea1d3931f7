PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: book site test lint proofs audit pdf live lab bench clean

book: $(READY) ## Run the notebooks that changed, and build the site in _build/html
	@$(BIN)/lifebound book

site: $(READY) ## The same, with the runtime that refutes bounds in the page (needs npm, once)
	@$(BIN)/lifebound book --refuter

# Files run in the order of their names. Ordered by their number of tests, the slowest would be last.
test: $(READY) ## Run the tests; those of the built site too, if there is one and Chromium is here
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder -q

lint: $(READY) ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python .ci/private_imports.py

proofs: $(READY) ## Check the formal proofs, and that the library computes their formulas (needs Coq)
	@$(BIN)/python -m proofs.check $(ARGS)

audit: $(READY) ## Rerun every notebook and compare each number with claims.json
	@$(BIN)/lifebound audit $(ARGS)

pdf: $(READY) ## Print the whole book to _build/lifebound.pdf (needs Chromium)
	@$(BIN)/lifebound book pdf

live: $(READY) ## Serve the site with cells that can be edited and run (needs npm, once)
	@$(BIN)/lifebound book live $(ARGS)

lab: $(READY) ## Open the chapters in JupyterLab
	@$(BIN)/lifebound book lab $(ARGS)

bench: $(READY) ## Compare speed with the peers, side by side
	@status=0; for script in benchmarks/[!_]*.py; do \
		echo "== $$script"; $(BIN)/python $$script || status=1; \
	done; exit $$status

clean: ## Remove what was built; audit reports stay
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"lifebound needs Python 3.11 or later; name one with make PYTHON=python3.12")'
	@echo "Installing the pinned packages into .venv (a few minutes, once)"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	@touch $@
