#!/usr/bin/env bash
# Usage: expect.sh PATTERN COMMAND...
# Runs an example, which checks its own answer, and looks for the pattern in what it printed.
output=$("${@:2}" 2>&1)
status=$?
echo "$output"
((status == 0)) || exit "$status"
grep -qE "$1" <<<"$output" || {
  echo "expected a line that matches: $1"
  exit 1
}
