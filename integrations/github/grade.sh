#!/usr/bin/env bash
# The body of the GitHub Action. action.yml gives it its inputs as variables.
set -euo pipefail

submission=$(realpath -m -- "$WORK")
grader=${GRADER:+$(realpath -- "$GRADER")}
[[ -z $COURSE ]] || IAC_GRADER_CONFIG=$(realpath -m -- "$COURSE/grader.toml")
export IAC_GRADER_CONFIG CI=true
cache=$RUNNER_TEMP/iac-grader-cache
export IAC_GRADER_CACHE_DIR=${IAC_GRADER_CACHE_DIR:-$cache}

download_release() {
  local name
  name=iac-grader-$(uname -m)-unknown-linux-gnu
  local url=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF/$name
  [[ $ACTION_REF == v[0-9]* ]] &&
    curl --fail --silent --show-error --location --retry 3 --remote-name-all "$url" "$url.sha256" &&
    sha256sum --check --quiet "$name.sha256" &&
    install -D "$name" "$cache/bin/iac-grader"
}

# Out of the checkout, where a learner's .cargo/config.toml or rust-toolchain.toml would steer the build.
own=$(mktemp -d "$RUNNER_TEMP/iac-grader.XXXXXX")
cd "$own"
if [[ -z $grader ]]; then
  grader=$cache/bin/iac-grader
  [[ -x $grader ]] || download_release || cargo install --quiet --locked --path "$GITHUB_ACTION_PATH" --root "$cache"
fi

status=0
"$grader" check "$submission" --unwrap --format github \
  --report json=reports/report.json --report junit=reports/report.xml --report html=reports/report.html || status=$?

if [[ -f reports/report.json ]]; then
  jq -r '"status=\(.status)", "score=\(.score // "")", "max-score=\(.max_score)"' reports/report.json
  echo "reports=$own/reports"
else
  echo status=error
fi >>"$GITHUB_OUTPUT"
exit "$status"
