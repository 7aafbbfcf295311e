#!/usr/bin/env bash
# Type-checks the crate, with its tests, for a Mac. Give it the path of micromamba. Run release/build.sh first, for zig.
set -euo pipefail
cd "$(dirname "$0")/.."

target=aarch64-apple-darwin
# conda-forge has the standard library for that target in this release, and not in every one.
version=1.96.0
rust=$PWD/target/rust-$version
if [[ ! -d $rust/lib/rustlib/$target ]]; then
  "$1" create --yes --quiet --override-channels --channel conda-forge --prefix "$rust" --no-deps \
    "rust=$version" "rust-std-$(rustc --print host-tuple)=$version" "rust-std-$target=$version"
fi

# zig compiles the C code of the dependencies, which even a check needs.
PATH=$PWD/target/release-tools/bin:$PATH RUSTC=$rust/bin/rustc RUSTFLAGS='-D warnings' \
  CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc CARGO_TARGET_DIR=target/macos \
  cargo-zigbuild check --locked --all-targets --target "$target"
