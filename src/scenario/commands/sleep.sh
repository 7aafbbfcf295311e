#!/bin/sh
# Stands in for `sleep` while a command is held. See sleep_hold.rs.
here=${0%/*}

# What is no plain duration goes to the real `sleep`, to fail or hang as it would for the learner.
case "$*" in "" | *[!0-9.smhd\ ]*) PATH=${PATH#*"$here":} exec sleep "$@" ;; esac

echo "$*" >>"$here/asked"
read -r _ 2>/dev/null <"$here/gate"
exit 0
