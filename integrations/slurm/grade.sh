#!/usr/bin/env bash
# Grades a class as a Slurm job array, and merges the shards when all have ended.
#   grade.sh SHARDS OUTPUT PATH... [options of `batch`]
# The nodes must share the current folder and the grader's cache. Run `iac-grader setup` first.
set -euo pipefail
shards=$1 output=$2
shift 2
mkdir -p "$output"
# So that no earlier run passes for this one, even if a job never starts.
rm -f "$output"/shard-*/batch.json "$output/class/batch.json"

# A shard is finished if it wrote batch.json, whatever the learners scored.
array=$(
  sbatch --parsable --job-name=grade --array="0-$((shards - 1))" --output="$output/shard-%a.log" \
    /dev/stdin "$output" "$@" <<'EOF'
#!/bin/sh
part=$1/shard-$SLURM_ARRAY_TASK_ID
shift
# Slurm may run a job again.
rm -f "$part/batch.json"
iac-grader batch "$@" --offline --output "$part" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" ||
  test -f "$part/batch.json"
EOF
)

trap 'cat "$output/merge.log"' EXIT
# After any ending, so that `merge` names a shard that did not finish.
sbatch --wait --job-name=merge --dependency="afterany:${array%%;*}" --output="$output/merge.log" \
  /dev/stdin "$output" <<'EOF'
#!/bin/sh
iac-grader merge "$1"/shard-*/ --output "$1/class" || test -f "$1/class/batch.json"
EOF
