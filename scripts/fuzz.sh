#!/bin/sh
# Fuzzes each reader for SECONDS_EACH (600), all at once: fuzz.sh [reader...]
# What it finds goes to fuzz/artifacts/, and belongs in a test.
set -eu
cd "$(dirname "$0")/../fuzz"
readers=${*:-manifest dump options source argument}

host=$(rustc -vV | sed -n 's/^host: //p')
coverage="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 -Cllvm-args=-sanitizer-coverage-pc-table"
coverage="$coverage -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-trace-compares"
RUSTFLAGS=$coverage cargo build --release --example readers --target "$host"

mkdir -p artifacts corpus/manifest corpus/dump corpus/options corpus/source corpus/argument
seed=0
put() {
    seed=$((seed + 1))
    cat > "corpus/$1/seed-$seed"
}
for file in ../tests/fixtures/format-v1/*/*/capture.json; do put manifest < "$file"; done
for dump in ../tests/fixtures/intel-dumps/*/*/*/; do
    (cd "$dump" && find . -type f | while read -r name; do
        printf '%s\036' "$name" && head -c 512 "$name" | tr '\036' x && printf '\036'
    done) > corpus/dump/new
    put dump < corpus/dump/new
done
printf '%s' '-I "a b" -Ic -D X="(1 + 2)" -DF(x)=x -U A -cl-std=CL3.0 -s file' > corpus/options/seed
for file in ../tests/corpus/*.cl ../examples/*.cl ../examples/blur/kernels/* ../reflect/tests/source/*.rs ../target/tmp/corpus/*.spv; do
    [ ! -f "$file" ] || put source < "$file"
done
for value in 1,2,3 zeros:4x4x4:CL_UNORM_INT8 range:1..9 local:4 linear,repeat 'float[2][3]'; do
    printf '%s' "$value" > "corpus/argument/$value"
done
printf 'a.npy\036\223NUMPY\001\000\100\000%-63s\n%024d' "{'descr': '>f4', 'fortran_order': True, 'shape': (2, 3), }" 0 > corpus/argument/npy

jobs=
for reader in $readers; do
    READER=$reader "target/$host/release/examples/readers" "corpus/$reader" -artifact_prefix="artifacts/$reader-" -max_len=8192 \
        -max_total_time="${SECONDS_EACH:-600}" -timeout=60 -rss_limit_mb=1024 2> "artifacts/$reader.log" &
    jobs="$jobs $!"
done
status=0
for job in $jobs; do wait "$job" || status=1; done
for reader in $readers; do echo "$reader: $(tail -n 1 "artifacts/$reader.log")"; done
exit $status
