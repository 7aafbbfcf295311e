#!/usr/bin/env bash
# Makes the README's pictures from real runs. Needs tmux, aha and Chromium.
# Usage: docs/pictures/make.sh GRADER
set -euo pipefail
grader=$(realpath "$1")
pictures=$(realpath "$(dirname "$0")")
scratch=$(mktemp -d)
terminal=(tmux -u -S "$scratch/tmux")
trap '"${terminal[@]}" kill-server 2>/dev/null; rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_STATE_HOME=$scratch/state LANG=C.UTF-8 IAC_GRADER_LANG=en IAC_GRADER_ENGINE=tofu

photograph() {
  local options=(--headless --disable-gpu --disable-background-networking --hide-scrollbars --user-data-dir="$scratch/browser")
  ((EUID != 0)) || options+=(--no-sandbox)
  chromium "${options[@]}" --window-size="$2" --screenshot="$pictures/$3" "file://$scratch/$1" 2>/dev/null
}

wait_for() {
  until grep -q "$1" <<<"$("${terminal[@]}" capture-pane -p)"; do
    "${terminal[@]}" has-session
    sleep 0.2
  done
}

"$grader" demo --lab aws-network --report html=report.html >/dev/null
sed 's|</style>|body { margin: 0 auto; } body > :not(.drawing) { display: none; }</style>|' report.html >drawing.html
photograph drawing.html 1000,400 drawing.png

# A class in which each learner has done the lab for real, most of them with one recorded mistake.
mistakes=(none hex-as-import-id forced-push none hex-as-import-id lock-without-stderr hex-as-import-id forced-push)
for number in "${!mistakes[@]}"; do
  "$grader" demo --lab iac-state --mistake "${mistakes[number]}" --keep "class/learner-$((number + 1))" >/dev/null
done
"$grader" batch class --lab iac-state --output graded >/dev/null || [[ $? == 1 ]]
photograph graded/index.html 1100,1240 class.png

"$grader" demo --lab iac-state --mistake forced-push --keep lab >/dev/null
"${terminal[@]}" new-session -d -x 100 -y 21 "$grader" watch lab --lab iac-state
wait_for 'Press n'
"${terminal[@]}" send-keys n
wait_for Expected
"${terminal[@]}" capture-pane -p -e | aha --black --title watch |
  sed 's/<pre>/<pre style="font: 15px DejaVu Sans Mono, monospace; margin: 16px">/' >watch.html
photograph watch.html 950,410 watch.png
