#!/usr/bin/env bash
# Installs the grader outside the checkout from the wheel, the crate and the Git repository. Each must run `demo` on a
# machine with no engine, no conda client and an empty cache. Give it the path of micromamba. Run release/build.sh first.
set -euo pipefail
cd "$(dirname "$0")/.."

outside=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null || true; rm -rf "$outside"' EXIT

# The makers' release is the binary of this package, so serving it also tests the pinned hash. It is taken
# from the package cache, because installing writes a path into it.
version=$(sed -n '/^\[micromamba\]/,$ s/^version = "\(.*\)"/\1/p' grader.toml)
CONDA_PKGS_DIRS=$outside/packages "$1" create --yes --quiet --override-channels --channel conda-forge \
  --prefix "$outside/unused" --no-deps "micromamba=${version/-/=}"
served=$(find "$outside/packages" -type d -path '*/micromamba-*/bin')
exec {log}< <(exec python3 -u -m http.server 0 --bind 127.0.0.1 --directory "$served" 2>/dev/null)
server=$!
read -r -u "$log" _ _ _ _ _ port _

python3 -m venv "$outside/wheel"
"$outside/wheel/bin/pip" install --quiet --disable-pip-version-check --no-index target/dist/*.whl

# These two show that the sources are complete, and a debug build shows that in far less time.
install=(cargo install --quiet --locked --debug --target-dir target)
cargo package --quiet --workspace --no-verify --allow-dirty --target-dir "$outside/package"
for crate in "$outside"/package/package/*.crate; do
  tar -xzf "$crate" -C "$outside"
done
# The stand-in's crate is not published yet. Naming its folder changes the lock file.
stand_in=$(echo "$outside"/iac-grader-stand-in-*/)
"${install[@]/--locked/--force}" --root "$outside/crate" --path "$outside"/iac-grader-[0-9]*/ \
  --config "patch.crates-io.iac-grader-stand-in.path='$stand_in'"
"${install[@]}" --root "$outside/git" --git "file://$PWD" iac-grader

for source in wheel crate git; do
  mkdir "$outside/$source/home"
  (cd "$outside/$source/home" && env -u XDG_CACHE_HOME -u IAC_GRADER_CACHE_DIR HOME="$PWD" PATH="$outside/$source/bin" \
    IAC_GRADER_MICROMAMBA_URL="http://127.0.0.1:$port/micromamba" iac-grader demo --mistake none 2>&1) | tee "$outside/said"
  grep -q '^Downloading micromamba' "$outside/said"
  grep -qx '7 of 7 points.' "$outside/said"
  # Only the channel's index is kept.
  [[ $(ls "$outside/$source/home/.cache/iac-grader/packages/pkgs") == cache ]]
done
