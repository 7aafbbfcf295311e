#!/usr/bin/env bash
# Gradescope runs this once, to build the image. It installs the engine, the providers and bubblewrap beside itself.
set -euo pipefail
cd "$(dirname "$0")"

# A zip may have lost the execute bits.
chmod +x iac-grader
[[ ! -f micromamba ]] || chmod +x micromamba
# Nothing of a learner's runs here, and the build machine may allow no sandbox.
PATH=$PWD:$PATH ./iac-grader setup --config grader.toml --sandbox off
