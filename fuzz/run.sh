#!/usr/bin/env bash
# Fuzzes the readers of one kind of file, which is a folder of seeds/. Needs `cargo install cargo-fuzz`.
# Usage: fuzz/run.sh KIND [SECONDS]
set -euo pipefail
cd "$(dirname "$0")"
export KIND=${1:?name a folder of fuzz/seeds}
mkdir -p "corpus/$KIND"
# The fuzzer tries the versions of the crates that the product is built with.
[[ -e Cargo.lock ]] || cp ../Cargo.lock .
# Every input is written to a file, which is quickest in memory.
TMPDIR=/dev/shm exec cargo fuzz run --fuzz-dir . --sanitizer none --codegen-units 16 readers "corpus/$KIND" "seeds/$KIND" -- \
  -max_total_time="${2:-300}" -timeout=10 -max_len=8192 -print_final_stats=1
