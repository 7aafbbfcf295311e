# shellcheck shell=bash
# bash reads this before a learner's script, which may call the engine by either name.
ln -sf "$TF" "$TMPDIR/tofu"
ln -sf "$TF" "$TMPDIR/terraform"
PATH=$TMPDIR:$PATH
