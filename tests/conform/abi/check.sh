#!/bin/sh
# Usage: check.sh layout|exports|imports|headers|frozen
# Guards the promise that programs and plugins built against a release keep working. Each release
# has its baseline in a folder beside this script.
# CC and CXX may be several words each.
set -eu
here=$TOP_SRCDIR/tests/conform/abi
include=$TOP_SRCDIR/include
strict="-Wall -Wextra -Wpedantic -Werror -fsyntax-only"
export LC_ALL=C

defined_in() {
    nm -D --defined-only "$1" >table
    awk '$2 != "A" && $3 !~ /^_/ { sub(/@.*/, "", $3); print $3 }' table | sort
}

layout() {
    if [ "$(getconf LONG_BIT)" != 64 ]; then
        echo "skipped: the baseline's offsets are those of 64-bit systems"
        exit 77
    fi
    $CC -std=c11 -fsyntax-only -I"$include" -x c "$here"/*/layout.baseline
}

exports() {
    defined_in "$TOP_BUILDDIR/.libs/libyoke.so" >exported
    sort -u "$here"/*/symbols.baseline >released
    if comm -23 released exported | grep .; then
        echo "libyoke no longer exports these."
        exit 1
    fi
    sed -n 's/^YOKE_API[^(]*\(yoke_[a-z0-9_]*\)(.*/\1/p' "$include/yoke/yoke.h" "$include/yoke/array.h" |
        sort >declared
    diff declared exported
    # A symbol keeps its version for ever, and a newer one must not take that of 1.0.0.
    sed -n 's/.* \(yoke_.*\)@@YOKE_1$/\1/p' table | sort | diff "$here/1.0.0/symbols.baseline" -
}

imports() {
    for plugin in "$TOP_BUILDDIR"/plugins/.libs/*.so "$TOP_BUILDDIR"/tests/conform/plugins/.libs/*.so; do
        [ -e "$plugin" ] || continue
        echo "$plugin"
        nm -D --undefined-only "$plugin" >needs
        readelf -d "$plugin" >>needs
        if grep -e ' yoke_' -e 'NEEDED.*libyoke' needs; then
            echo "A plugin must import nothing from libyoke."
            exit 1
        fi
        defined_in "$plugin" >exported
        echo yoke_plugin_entry | diff - exported
    done
    test -s exported
}

headers() {
    for header in "$include"/yoke/*.h; do
        printf '#include <yoke/%s>\n' "${header##*/}" "${header##*/}" >alone
        # shellcheck disable=SC2086
        $CC -std=c11 $strict -I"$include" -x c alone
        # shellcheck disable=SC2086
        $CXX -std=c++11 $strict -I"$include" -x c++ alone
    done
}

frozen() {
    for headers in "$here"/*/frozen; do
        $CC -pthread -fPIC -shared -I"$headers" -o frozen.so "$TOP_SRCDIR/examples/plugin/example.c"
        "$TOP_BUILDDIR/tools/yoke-conform" ./frozen.so
    done
}

"$1"
