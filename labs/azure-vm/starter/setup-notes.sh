#!/bin/sh
set -eu
mkdir -p /opt/notes
echo "The notes are ready." >/opt/notes/index.txt
