# Needs only Python 3.11+ and make. What it installs goes into .tools and .venv.

DATA ?= .data
PORT ?=
HTTP_PORT ?=
# Many tests wait for other processes, so more run at once than a small machine has cores.
JOBS ?= 4
ARGS ?=

BIN := .venv/bin
UV := UV_PROJECT_ENVIRONMENT=.venv .tools/bin/uv
RUNTIME := .venv/.runtime-installed
DEV := .venv/.dev-installed
# In the folders' order, which ends with short files. xdist's own ends with the files of few, long tests, and idle cores.
PYTEST = $(BIN)/pytest -n $(JOBS) --dist loadfile --no-loadscope-reorder

PYTHON ?= python3 python3.14 python3.13 python3.12 python3.11 python
FOUND_PYTHON = $(shell for name in $(PYTHON); do \
	$$name -c 'import sys; sys.version_info < (3, 11) and sys.exit(1); print(sys.executable)' 2>/dev/null && break; done)

# $(1): more flags for uv.
define sync
@python="$(FOUND_PYTHON)"; \
	if [ -z "$$python" ]; then \
		echo "Tablestream needs Python 3.11 or later; install it, or name it: make PYTHON=/path/to/python" >&2; exit 1; \
	fi; \
	"$$python" scripts/install_uv.py && \
	echo "Installing Tablestream and its dependencies into .venv." >&2 && \
	$(UV) sync --quiet --frozen --compile-bytecode --python "$$python" $(1)
endef

.PHONY: help install bytecode demo run up down image test test-cluster test-stack test-bench chaos bench lint format protos reference example
.NOTPARALLEL:

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-13s %s\n", $$1, $$2 }' Makefile

install: $(DEV) ## Install Tablestream and the development tools into .venv

demo: $(RUNTIME) ## Start everything, watch AI seats play a match, and stop
	@exec $(BIN)/tablestream demo $(ARGS)

run: $(RUNTIME) ## Keep the whole stack up (PORT=number, HTTP_PORT=number, DATA=folder)
	@exec $(BIN)/tablestream up --data "$(DATA)" $(if $(PORT),--port "$(PORT)") $(if $(HTTP_PORT),--http-port "$(HTTP_PORT)") $(ARGS)

up: $(RUNTIME) ## Start or update the Compose stack (PORT=number, CLUSTER=1)
	@$(if $(PORT),STACK_PORT="$(PORT)") $(if $(CLUSTER),STACK_CLUSTER="$(CLUSTER)") exec deploy/stack up $(ARGS)

down: $(RUNTIME) ## Stop the Compose stack; its data stays
	@exec deploy/stack down $(ARGS)

image: $(RUNTIME) ## Build the image
	@exec deploy/stack image

test: bytecode ## Run the tests (ARGS="paths or pytest flags", JOBS=processes)
	$(PYTEST) $(ARGS)

test-cluster: bytecode ## Run the integration tests with the log on Redis Cluster (ARGS, JOBS)
	TABLESTREAM_TEST_REDIS=cluster $(PYTEST) -o testpaths=tests/integration $(ARGS)

test-stack: $(DEV) ## Test both Compose stacks, which takes minutes (ARGS)
	TABLESTREAM_TEST_STACK=1 $(BIN)/pytest tests/e2e/test_compose.py $(ARGS)

test-bench: $(DEV) ## Test the benchmark's longer measures too, on a quiet machine (ARGS)
	TABLESTREAM_TEST_BENCH=1 $(BIN)/pytest tests/e2e/test_bench.py $(ARGS)

bench: $(RUNTIME) ## Measure what a move costs, which takes a quiet machine some minutes (ARGS)
	@exec $(BIN)/tablestream bench $(ARGS)

chaos: $(DEV) ## Play 100 matches and a tournament under 60 faults, and check the guarantees (ARGS=--help)
	@exec $(BIN)/python -m tests.chaos $(ARGS)

lint: bytecode ## Check style, types, imports, protos, generated files and the lock file
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python scripts/check_javascript.py
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	$(BIN)/python scripts/generate_stubs.py --check
	$(BIN)/python scripts/generate_idempotent_methods.py --check
	$(BIN)/python scripts/generate_reference.py --check
	$(BIN)/python scripts/generate_settings_page.py --check
	$(UV) lock --check

format: $(DEV) ## Format the Python, the JavaScript and the protos, and sort imports
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .
	$(BIN)/python scripts/check_javascript.py --write
	$(BIN)/buf format --write

protos: $(DEV) ## Generate the stubs from the protos
	$(BIN)/python scripts/generate_stubs.py
	$(BIN)/python scripts/generate_idempotent_methods.py

reference: $(DEV) ## Generate the API reference and the settings page
	$(BIN)/python scripts/generate_reference.py
	$(BIN)/python scripts/generate_settings_page.py

example: $(RUNTIME) ## Build the Rust client, and have it play a match (needs cargo)
	$(BIN)/python examples/run_rust.py

# The checks start hundreds of processes, which must not each compile the source where Python keeps no bytecode.
bytecode: $(DEV)
	@$(BIN)/python -m compileall -q services

# --inexact leaves the development tools in place, if they are there.
$(RUNTIME): pyproject.toml uv.lock
	$(call sync,--no-dev --inexact)
	@touch $@

$(DEV): pyproject.toml uv.lock
	$(call sync,)
	@touch $@ $(RUNTIME)
