#!/bin/sh
# scripts/layers.py passes a small tree whose calls go down, and names each one that goes up.
set -eu
command -v python3 >/dev/null || { echo "Skipped: there is no python3."; exit 77; }

# Writes and compiles core/LAYER/NAME.c.
add() {
    mkdir -p "core/$1" "build/core/$1/.libs"
    printf '%s\n' "$3" >"core/$1/$2.c"
    $CC -Icore -c "core/$1/$2.c" -o "build/core/$1/.libs/libyoke_la-$2.o"
}

refuses() {
    if python3 "$TOP_SRCDIR/scripts/layers.py" . build 2>found; then
        echo "The check missed this: $1" >&2
        exit 1
    fi
    echo "layers: $1" | diff - found
}

add memory heap 'int heap(void) { return 1; }'
add run launch 'int heap(void); int launch(void) { return heap(); }'
echo 'int launch(void);' >core/run/launch.h
python3 "$TOP_SRCDIR/scripts/layers.py" . build

add memory evict 'int launch(void); int evict(void) { return launch(); }'
refuses "core/memory/evict.c uses launch of core/run/launch.c"

add memory evict '#include "run/launch.h"'
refuses "core/memory/evict.c includes core/run/launch.h"

add memory evict '#include "../run/launch.h"'
refuses "core/memory/evict.c includes core/run/launch.h"

rm core/memory/evict.c
add stray file 'int stray;'
refuses "core/stray/file.c is in no layer"
