#!/usr/bin/env bash
# Has a released binary write the files in this folder. See ../README.md.
# Usage: record.sh BINARY CACHE, where `setup --lab remote-state` has filled CACHE.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
grader=$(realpath "$1")
cache=$(realpath "$2")

# A home of its own, so that the files hold no path of whoever runs this.
if [[ ${3:-} != inside ]]; then
  exec unshare --map-root-user --mount env -i PATH=/usr/bin:/bin HOME=/home/learner "$here/record.sh" "$grader" "$cache" inside
fi
mount -t tmpfs home /home
mkdir "$HOME"
cd "$HOME"
export IAC_GRADER_CACHE_DIR=$cache IAC_GRADER_OFFLINE=1
git config --global user.name learner
git config --global user.email learner@example.invalid
git config --global init.defaultBranch main

cp -r "$here/course" .
"$grader" publish --config course/grader.toml --output edition

mkdir uploads
for upload in ada:sesame bob:barley; do
  name=${upload%:*}
  "$grader" start vault "$name" --config edition/grader.toml
  "$grader" shell "$name" -c 'mv ignore.txt .gitignore && tofu apply -auto-approve'
  # The first step passes, so this keeps a checkpoint.
  "$grader" check "$name" || (($? == 1))
  echo "${upload#*:}" >"$name/answer.txt"
  "$grader" pack "$name" --output "uploads/$name.tar.gz"
done

git -C ada init --quiet
git -C ada add --all
git -C ada commit --quiet --message Work
"$grader" pack ada --git
git -C ada bundle create ../hand-in.bundle HEAD main hand-in

printf 'name,submission,id,submitted\nAda,ada,1,2026-12-01 09:00\nBob,bob,2,2026-12-03 09:00\n' >roster.csv
printf 'submission,step,points,reason\nbob,answer,0.5,Shown in class\n' >appeals.csv
"$grader" batch uploads --config course/grader.toml --output graded --roster roster.csv --adjustments appeals.csv \
  --deadline '2026-12-02 00:00 +00:00' --late-penalty 20% || (($? == 1))

"$grader" start remote-state bucket
"$grader" shell bucket -c 'echo kept | aws s3 cp --quiet - s3://lab-state/note'

# One archive, because Git keeps neither empty folders nor the modes of these.
rm -rf ada/.git bucket/app/.terraform
tar --create --gzip --owner 0 --group 0 --numeric-owner --file "$here/home.tar.gz" .local ada bucket
"$here/../interface.sh" "$grader" >interface.txt
cp -r edition uploads graded hand-in.bundle interface.txt "$here"
