CLREPLAY ?= target/debug/clreplay
DEMO ?= target/demo
export CLREPLAY_LAYER_TARGET_DIR ?= $(CURDIR)/target/layer
WITH_TOOLS = PATH="$(CURDIR)/.runtimes/tools/bin:$$PATH"

demo: $(CLREPLAY)
	mkdir -p $(DEMO)
	$(CC) examples/blur/app.c -o $(DEMO)/blur -lOpenCL
	$(CLREPLAY) capture -k blur -o $(DEMO)/capture --force -- $(DEMO)/blur
	$(CLREPLAY) validate $(DEMO)/capture

# Cargo knows best whether these are up to date.
target/debug/clreplay: always
	scripts/setup.sh demo
	cargo build --locked

target/release/clreplay: always
	scripts/setup.sh demo
	cargo build --release --locked

test:
	scripts/setup.sh test
	scripts/runtimes.sh || [ -z "$$CI" ]
	cargo test --workspace --locked
	$(MAKE) test-python

# The package as it is in the checkout. scripts/check-packages.sh tries it as it is installed.
test-python: $(CLREPLAY)
	scripts/tools.sh
	$(WITH_TOOLS) PYTHONPATH="$(CURDIR)/python" PYTEST_PLUGINS=clreplay.pytest_plugin \
	    CLREPLAY_EXECUTABLE="$$(realpath $(CLREPLAY))" pytest -q -n auto --maxprocesses 8

# Cross-builds, and tests under Wine. PART=quick is what .ci/run has of it.
test-windows:
	scripts/windows/test.sh $(PART)

# The tests that need no OpenCL driver.
test-quick:
	cargo test --workspace --locked --lib --bins --test layout --test comparison --test source

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo check --workspace --all-targets --locked
	scripts/setup.sh dist
	. scripts/windows/target.sh && cargo clippy --workspace --all-targets --locked --target $$target -- -D warnings
	scripts/tools.sh
	$(WITH_TOOLS) ruff format --check
	$(WITH_TOOLS) ruff check
	$(WITH_TOOLS) mypy
	$(WITH_TOOLS) scripts/lint-workflows.sh

# CLILOADER=/path/to/cliloader adds Intel's tool as the baseline. ONLY=big picks workloads by name.
bench: target/release/clreplay
	cargo bench --locked --bench workloads -- $(ONLY)

# The long runs of the tests that corrupt captures, kill clreplay, and use valgrind.
soak:
	CLREPLAY_TEST_SOAK=1 cargo test --workspace --locked --test cli -- --nocapture seeded_corruptions random_kills memory_error

fuzz:
	scripts/fuzz.sh

dist:
	scripts/setup.sh dist
	scripts/dist.sh
	scripts/windows/dist.sh

.PHONY: always demo test test-python test-windows test-quick lint bench soak fuzz dist
