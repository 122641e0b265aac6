CLREPLAY ?= target/release/clreplay
DEMO ?= target/demo

demo: $(CLREPLAY)
	mkdir -p $(DEMO)
	$(CC) examples/blur/app.c -o $(DEMO)/blur -lOpenCL
	$(CLREPLAY) capture -k blur -o $(DEMO)/capture --force -- $(DEMO)/blur
	$(CLREPLAY) validate $(DEMO)/capture

# Cargo knows best whether this is up to date.
target/release/clreplay: always
	scripts/setup.sh demo
	cargo build --release --locked

test:
	scripts/setup.sh test
	scripts/runtimes.sh || [ -z "$$CI" ]
	cargo test --workspace --locked

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo check --workspace --all-targets --locked

# CLILOADER=/path/to/cliloader adds Intel's tool as the baseline. ONLY=big picks workloads by name.
bench: target/release/clreplay
	cargo bench --locked --bench workloads -- $(ONLY)

# The long runs of the tests that corrupt captures, kill clreplay, and use valgrind.
soak:
	CLREPLAY_TEST_SOAK=1 cargo test --locked --test cli -- --nocapture seeded_corruptions random_kills memory_error

fuzz:
	scripts/fuzz.sh

dist: target/release/clreplay
	scripts/dist.sh

.PHONY: always demo test lint bench soak fuzz dist
