#!/bin/sh
# Usage: with-pytest.sh PYTHON COMMAND...
# Runs the command if that Python has pytest and NumPy, and else skips.
if ! "$1" -c 'import numpy, pytest' 2>/dev/null; then
    echo "skipped: $1 lacks pytest or NumPy; ./check installs both"
    exit 77
fi
shift
exec "$@"
