#!/usr/bin/env bash
# Builds a release for this machine into target/dist/: the binary, a wheel that holds it, and their checksums.
# Needs Rust and Python 3.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/target/release-tools
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check --requirement release/requirements.txt
export PATH=$tools/bin:$PATH

target=$(rustc --print host-tuple)
options=(--release --locked --target "$target" --out ../target/dist)
if [[ $target == *-linux-* ]]; then
  # zig links against an old glibc, and brings what libgcc_s would. zlib is built in too.
  options+=(--zig --compatibility manylinux_2_28)
  export LIBZ_SYS_STATIC=1
fi
rm -rf target/dist
(cd release && maturin build "${options[@]}")

cd target/dist
binary=iac-grader-$target
install -m 755 "../$target/release/iac-grader" "$binary"
if [[ $target == *-linux-* ]]; then
  # maturin has checked the version of glibc, but it allows more libraries than that one.
  if readelf --dynamic "$binary" | grep NEEDED | grep -Ev '\[(lib(c|m|dl|pthread|rt|util)\.so|ld-linux)'; then
    echo "$binary needs more than glibc." >&2
    exit 1
  fi
fi
for file in *; do
  if command -v sha256sum >/dev/null; then sha256sum "$file"; else shasum --algorithm 256 "$file"; fi >"$file.sha256"
done
ls
