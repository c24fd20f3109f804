# Each target installs what it needs, and says so first. `make help` lists them.

export CGO_ENABLED = 0

VERSION ?= $(shell scripts/version)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

TOOLCHAIN = clang-19 lld-19 llvm-19 g++
LINTER_VERSION = v2.15.0
LINTER = bin/golangci-lint-$(LINTER_VERSION)
PYTHON_LINTERS = bin/python-linters/bin
PYTHON = bin/venv/bin/python
NODE_MODULES = frontend/node_modules/.package-lock.json

.PHONY: run build test python test-python bench-python lint static check-static bench bench-load dist test-dist test-arm64 test-arm64-quick qemu test-conda toolchain clean help

run: toolchain ## Serve the playground on http://127.0.0.1:8080 (flags go in ARGS)
	bin/simtbox serve $(ARGS)

build: ## Build bin/simtbox
	go build -o bin/simtbox ./cmd/simtbox

toolchain: build ## Build bin/simtbox, and install the compiler if something is missing
	@bin/simtbox doctor >/dev/null 2>&1 || { scripts/need $(TOOLCHAIN); bin/simtbox doctor; }

test: toolchain test-python $(NODE_MODULES) ## Run every test
	@scripts/need cmake=cmake ninja=ninja-build ccache=ccache clangd-19 libclang-rt-19-dev libgtest-dev curl=curl python3=python3 wat2wasm=wabt chromium=chromium firefox-esr=firefox-esr fonts-noto-cjk
	cd frontend && npm test
	go test -timeout 45m ./...

# The environment sees Debian's NumPy, PyTorch and pytest.
python: toolchain ## Install the Python package, editable, in bin/venv
	@scripts/need python3-venv python3-numpy python3-pytest python3-torch
	test -x $(PYTHON) || /usr/bin/python3 -m venv --system-site-packages bin/venv
	$(PYTHON) -m pip install --quiet --no-index --editable .

test-python: python ## Test the Python package, and the gallery's pytest suite also under check
	$(PYTHON) -m pytest -q
	$(PYTHON) -m pytest -q --simtbox-mode=check kernels/python

# Go's tests run under QEMU, while the clang that they start is this machine's.
ON_ARM64 = GOARCH=arm64 go test -trimpath -exec qemu-aarch64 -timeout 2h
KERNELS ?= 200

test-arm64: qemu ## Test the engine, KERNELS generated kernels and whole programs for arm64, under QEMU
	$(ON_ARM64) ./wasmrt/... ./internal/interp ./internal/machine/...
	$(ON_ARM64) ./internal/lower -kernels $(KERNELS)
	go test -count=1 -timeout 2h -tags platforms ./e2e/platforms -run Arm64

test-arm64-quick: qemu ## The part of that which takes about a minute
	$(ON_ARM64) ./wasmrt/cores
	$(ON_ARM64) ./internal/lower -run Generated -kernels 20
	go test -count=1 -short -tags platforms ./e2e/platforms -run Arm64

qemu: toolchain
	@scripts/need qemu-aarch64=qemu-user libstdc++-12-dev-arm64-cross wat2wasm=wabt

test-conda: ## Install LLVM from conda-forge as doctor says, in a temporary folder, and use it (needs micromamba)
	go test -count=1 -timeout 30m -tags platforms ./e2e/platforms -run Conda

lint: $(LINTER) $(PYTHON_LINTERS) $(NODE_MODULES) ## Lint the Go, the Python and the TypeScript, and check the types of the last two
	$(LINTER) run
	$(PYTHON_LINTERS)/ruff check
	$(PYTHON_LINTERS)/ruff format --check
	$(PYTHON_LINTERS)/mypy
	cd frontend && npm run lint && npm run typecheck

static: $(NODE_MODULES) ## Build static/ from frontend/
	cd frontend && npm run build

check-static: static ## Fail if the committed static/ is not what frontend/ builds
	@test -z "$$(git status --porcelain static)" || \
		{ git status --short static; echo 'static/ is stale: run `make static` and commit it.'; exit 1; }

# A second PoCL, which is faster on some kernels. `make bench NEWER_POCL=` does without it.
NEWER_POCL ?= bin/pocl
VERSUS = bench/versus bin/simtbox run $(NEWER_POCL:%=--newer %/etc/OpenCL/vendors)

bin/pocl:
	micromamba create -y -p $(abspath $@) -c conda-forge pocl-cpu

bench: toolchain $(NEWER_POCL) ## Compare speed with PoCL and Oclgrind, and time launches, reruns and compiling
	@scripts/need python3=python3 oclgrind=oclgrind ocl-icd-opencl-dev pocl-opencl-icd
	for cases in bench/cases.h bench/*/cases.h; do echo $$cases; $(VERSUS) --suite $$(dirname $$cases) || exit; done
	bin/simtbox run bench/spellings/spellings.asc
	bench/versus bin/simtbox check
	for job in sum cast reduce softmax; do for style in -DPURE -DHYBRID; do bin/simtbox run $$style bench/hybrid/$$job.asc | sed "s/^/$$job /"; done; done
	for cores in 1 2; do bin/simtbox run --cores $$cores bench/bench.asc -- 1 20 | sed -n "s/^nbody/--cores $$cores: nbody/p"; done
	go test ./e2e/runtime -count=1 -v -run ResidentMemory -bench . -benchtime 0.5s
	go test ./internal/lower -run '^$$' -bench Compile -benchtime 1x

bench-python: python ## Time the Python package, beside Numba's CUDA simulator
	@scripts/need python3-numba
	$(PYTHON) bench/python/versus_numba.py

bench-load: toolchain ## Measure the HTTP API under load, and beside hostile jobs
	@scripts/need wat2wasm=wabt
	go run ./bench/load bin/simtbox
	go test -count=1 -v ./e2e/api -run Hostile -timed

dist: build ## Build archives, Debian packages and wheels in dist/
	@scripts/need python3=python3
	scripts/dist '$(VERSION)' '$(TOOLCHAIN)' $(PLATFORMS)

test-dist: toolchain dist ## Install the release in each way, and use it
	@scripts/need git=git python3-venv python3-pip python3-numpy
	go test -count=1 -timeout 30m -tags release ./e2e/release

$(NODE_MODULES): frontend/package-lock.json
	@scripts/need node=nodejs npm=npm
	@echo "Installing the page's npm packages into frontend/node_modules."
	cd frontend && npm ci --no-audit --no-fund

$(LINTER):
	@echo "Installing golangci-lint $(LINTER_VERSION) into bin/."
	GOBIN='$(CURDIR)/bin' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)
	mv bin/golangci-lint $@

# Debian has no ruff.
$(PYTHON_LINTERS):
	@echo "Installing ruff and mypy from conda-forge into bin/, with micromamba."
	micromamba create -y -q -p $(abspath $(@D)) -c conda-forge python=3.12 ruff=0.16.9 mypy=1.20.0 numpy=2.5.4 pytest=9.1.1

clean: ## Remove what was built
	rm -rf bin dist python/simtbox/bin frontend/node_modules

help:
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "make %-17s %s\n", $$1, $$2 }' Makefile
