#!/bin/sh
# Usage: in-scratch.sh FOLDER COMMAND...
# Runs a test in an emptied folder, which also stands for the user's config and cache folders.
set -eu
rm -rf "$1"
mkdir -p "$1"
cd "$1"
shift
XDG_CONFIG_HOME=$PWD/config XDG_CACHE_HOME=$PWD/cache exec "$@"
