CLREPLAY ?= target/debug/clreplay
DEMO ?= target/demo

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

# The tests that need no OpenCL driver.
test-quick:
	cargo test --workspace --locked --lib --bins --test layout --test comparison --test source

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo check --workspace --all-targets --locked

# CLILOADER=/path/to/cliloader adds Intel's tool as the baseline. ONLY=big picks workloads by name.
bench: target/release/clreplay
	cargo bench --locked --bench workloads -- $(ONLY)

# The long runs of the tests that corrupt captures, kill clreplay, and use valgrind.
soak:
	CLREPLAY_TEST_SOAK=1 cargo test --workspace --locked --test cli -- --nocapture seeded_corruptions random_kills memory_error

fuzz:
	scripts/fuzz.sh

dist: target/release/clreplay
	scripts/dist.sh

.PHONY: always demo test test-quick lint bench soak fuzz dist
