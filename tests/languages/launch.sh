#!/bin/sh
# Which pointers YOKE_ARRAY lets through, as C and as C++. CC and CXX may be several words each.
set -eu
flags="-Wall -Wextra -Wpedantic -Werror -I$TOP_SRCDIR/include"

# compile DECLARATION TYPE COMPILER...
compile() {
    printf '#include <yoke/yoke.h>\nyoke_arg f(%s, yoke_type given) { (void)given; return YOKE_OUT(YOKE_ARRAY(x, 1, %s)); }\n' "$1" "$2" >case
    shift 2
    # shellcheck disable=SC2086
    "$@" $flags -O2 -fsyntax-only case 2>errors
}

pointers() {
    while IFS='|' read -r verdict declaration type; do
        for compiler in "$CC -std=c11 -x c" "$CXX -std=c++11 -x c++"; do
            found=taken
            # shellcheck disable=SC2086
            compile "$declaration" "$type" $compiler || found=failed
            if grep -q 'not of the element type' errors; then found=refused; fi
            if [ "$found" != "$verdict" ]; then
                echo "$compiler: $declaration as $type: $found, and should be $verdict"
                cat errors
                exit 1
            fi
        done
    done <<'CASES'
refused|double *x|YOKE_F32
refused|const float *x|YOKE_I32
refused|uint64_t *x|YOKE_U32
refused|int *x|YOKE_F32
taken|const float *x|YOKE_C64
taken|uint16_t *x|YOKE_F16
taken|uint32_t *x|YOKE_U32
taken|void *x|YOKE_F64
taken|double *x|YOKE_STRUCT(24)
taken|double *x|given
CASES
}

pointers
