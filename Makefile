SHELL := bash
.SHELLFLAGS := -eo pipefail -c
BIN := .venv/bin
ON_CLUSTER := eval "$$(hack/cluster env)";
# One cluster serves every checkout and shell, so installs take turns.
ALONE := $(shell command -v flock >/dev/null && echo flock --close $${TMPDIR:-/tmp}/kubedag-install.lock)

.PHONY: scale-bench simulate chaos browser ui-image ui-bench help demo test lint unit cluster-tests install test-install env bench provider-images provider-imports provider-bench compat down crds

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' Makefile | sed -E 's/:.*## /\t/' | expand -t 18

.venv/ready: pyproject.toml
	hack/venv
	@touch $@

demo: .venv/ready ## Everything a fresh machine needs, then an example run with live progress
	@hack/demo

test: lint unit cluster-tests ## Everything a fresh machine needs, then lint, types and all tests

lint: .venv/ready ## Style, types, import rules, and drift of the CRDs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --quiet .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache >/dev/null || $(BIN)/lint-imports --no-cache
	$(BIN)/python hack/crds.py --check

unit: .venv/ready ## The tests that need no cluster
	$(BIN)/pytest -q -n 2 --ignore tests/cluster --ignore tests/chaos

cluster-tests: test-install provider-images ui-image browser ## The tests that run pods
	$(ON_CLUSTER) pytest -q -n 3 --dist worksteal tests/cluster

install: .venv/ready ## Start the test cluster, build both images, and install the chart
	@$(ALONE) $(SHELL) -c 'hack/cluster up && hack/cluster images && hack/cluster install'

test-install: install ## The same, and a second release for the tests' namespaces
	@$(ALONE) hack/cluster install-tests

provider-images: install ## Build the image of examples/providers, and those that the provider tests use
	hack/cluster build localhost/kubedag-providers:dev -q examples/providers
	hack/cluster build localhost/kubedag-test-providers:dev -q tests/providers
	$(ON_CLUSTER) hack/cluster build localhost/kubedag-test-servers:dev -q $${LAB_BASE_IMAGE:+--build-arg BASE=$$LAB_BASE_IMAGE} tests/providers/servers
	$(ON_CLUSTER) hack/cluster build localhost/kubedag-test-git:dev -q $${LAB_BASE_IMAGE:+--build-arg BASE=$$LAB_BASE_IMAGE} tests/cluster/folder_server

ui-image: install ## Build the image that the chart's web page runs
	$(ON_CLUSTER) hack/cluster build localhost/kubedag-cli:dev -q $${LAB_BASE_IMAGE:+--build-arg BASE=$$LAB_BASE_IMAGE} -f cli/Dockerfile .

browser: ## Install Chromium for the page's tests, unless it is on PATH or named by CHROMIUM
	@[[ -n $${CHROMIUM:-} ]] || type chromium &>/dev/null || { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium >/dev/null; }

ui-bench: test-install browser ## Measure the commands and the web page, with 1,000 DAGs and 1,000 tasks
	$(ON_CLUSTER) python -m benchmarks.interfaces

provider-imports: .venv/ready ## Count the provider modules that import, beside real Airflow
	pkg-config --exists libmariadb || { apt-get update -qq && apt-get install -y -qq gcc libmariadb-dev pkg-config; }
	$(BIN)/python -m hack.provider_imports

provider-bench: .venv/ready ## Measure the CPU that a provider task takes to start, beside real Airflow
	$(BIN)/python -m benchmarks.providers

env: ## Print exports for the test cluster: eval "$(make -s env)"
	@hack/cluster env

bench: install ## Measure against bare pods and real Airflow; ARGS="--skip airflow wide" is quicker
	$(ON_CLUSTER) python -m benchmarks.cluster $(ARGS)

scale-bench: install ## Measure the controller with thousands of tasks and DAGs
	$(ON_CLUSTER) python -m benchmarks.scale $(ARGS)

simulate: .venv/ready ## Play 10,000 random stories against the controller
	$(BIN)/python -m tests.simulation.scenario 0 9999

chaos: test-install ## Run tasks while the controller and the cluster are killed
	$(ON_CLUSTER) pytest -q -s tests/chaos

compat: .venv/ready ## Install Airflow 2 and 3 apart, and compare graphs and the cost of loading a file
	$(BIN)/python hack/compat.py
	$(BIN)/python -m benchmarks.loading

down: ## Remove the test cluster
	hack/cluster down

crds: .venv/ready ## Write the CRDs from the types in core/
	$(BIN)/python hack/crds.py
