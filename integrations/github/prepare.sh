#!/usr/bin/env bash
# The first step of the GitHub Action: lets bubblewrap work, and names the cache.
set -euo pipefail

if [[ $(uname -s) != Linux ]]; then
  echo "::error::This action needs a Linux runner, because the grader has no sandbox elsewhere."
  exit 1
fi

# Ubuntu's AppArmor keeps user namespaces from ordinary users. GitHub's own runners are thrown away after the job, so
# that is lifted there. Somebody's own runner is left as it is.
if [[ ${RUNNER_ENVIRONMENT:-} == github-hosted ]]; then
  sudo --non-interactive sysctl --quiet --ignore --write kernel.apparmor_restrict_unprivileged_userns=0 ||
    echo "::warning::User namespaces could not be allowed, so bubblewrap may not work."
fi

# The key changes with all that decides what is installed.
digest=$({
  (cd "$GITHUB_ACTION_PATH" && find Cargo.* build.rs grader.toml checks labs locales src templates -type f -print0 | sort -z | xargs -0 cat)
  # A lab or a library check can ask for a tool or a provider. The next step says if the course is not there.
  [[ -z $COURSE ]] || (cd -- "$COURSE" && find . -name '*.toml' -type f -print0 | sort -z | xargs -0 cat) || true
  echo "$IAC_GRADER_LAB $IAC_GRADER_ENGINE $RUNNER_TEMP"
} | git hash-object --stdin)
echo "cache-key=iac-grader-$(uname -s)-$(uname -m)-$digest" >>"$GITHUB_OUTPUT"
