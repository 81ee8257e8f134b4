#!/bin/sh
# yoke-conform fails each broken plugin in the case that is about its fault, and explains bad input.
set -u
conform=$TOP_BUILDDIR/tools/yoke-conform
broken=$TOP_BUILDDIR/tests/conform/broken/.libs/broken.so
result=0

# expect STATUS TEXT COMMAND...
expect() {
    wanted=$1 text=$2
    shift 2
    "$@" >output 2>&1
    status=$?
    if [ $status -ne "$wanted" ] || ! grep -q -e "$text" output; then
        echo "$*: expected status $wanted and '$text', found status $status and:"
        cat output
        result=1
    fi
}

# caught FAULT CASE REASON [OPTION]
caught() {
    expect 1 "^FAILED  *$2: .*$3" env YOKE_BROKEN_FAULT="$1" "$conform" --case "$2" ${4:+"$4"} "$broken"
}

expect 0 '^passed  *optional/copy' "$conform" "$broken"
caught short-upload memory/ranges 'after an upload'
caught short-download memory/round-trip 'byte 0 of 1'
caught long-download memory/ranges 'wrote outside its destination'
caught short-copy optional/copy 'after a copy'
caught late-translates optional/translates 'another answer for host'
caught early-wait fence/timeout 'returned YOKE_OK where YOKE_ERROR_TIMEOUT is right'
caught no-timeout fence/timeout 'did not end within 2 s' --timeout=2
caught swallowed-error fence/late-failure 'returned YOKE_OK where YOKE_ERROR_DEVICE is right'
caught no-message memory/no-room 'without a message'
caught ignored-offset host/geometry 'global offset'
caught misaligned host/alignment 'modulo 256'
caught exit queue/in-order 'exited with status 0'
caught chatter host/buffers 'printed to stdout: launching'
caught crash host/buffers 'crashed'
expect 1 '^passed  *memory/threads' env YOKE_BROKEN_FAULT=crash "$conform" "$broken"

expect 77 'no card is plugged in' env YOKE_BROKEN_FAULT=no-device "$conform" "$broken"
expect 77 'no device' "$conform" --device 5 "$broken"
expect 0 '^unsupported  *memory/large' env YOKE_BROKEN_MEMORY=1M "$conform" --case 'mem*' "$broken"

echo churn >churn.toy
expect 2 '^broken: NOT CHECKED, since no kernel ran' env TOY=1 YOKE_BROKEN_FAULT=crash "$conform" "$broken"
expect 0 '^passed  *toy/buffers' env TOY=1 "$conform" --kernels toy=churn.toy --case toy/buffers "$broken"
expect 1 '^FAILED  *toy/buffers: .*crashed' env TOY=1 YOKE_BROKEN_FAULT=crash \
    "$conform" --kernels toy=churn.toy --case toy/buffers "$broken"
expect 2 "declares no language 'toy'" "$conform" --kernels toy=churn.toy "$broken"
expect 0 '^y: uint32.2. 0 1' env TOY=1 YOKE_PLUGIN_PATH="${broken%/*}" YOKE_BACKEND=broken \
    "$TOP_BUILDDIR/tools/yoke-run" churn.toy --size 2 y=zeros:2 x=zeros:2 n=2 rounds=0

echo 'not a library' >text.so
expect 2 'text.so: .*does not load' "$conform" text.so
expect 2 'absent.so: No such file' "$conform" ./absent.so
expect 2 'nonesuch' "$conform" nonesuch
expect 2 'crsh' env YOKE_BROKEN_FAULT=crsh "$conform" "$broken"
expect 2 "no case matches 'nothing'" "$conform" --case nothing "$broken"
expect 2 "found '1.5'" "$conform" --timeout 1.5 "$broken"
expect 2 'expected one backend' "$conform"
expect 0 '^Usage: yoke-conform' "$conform" --help
expect 0 '^yoke-conform [0-9]' "$conform" --version
exit $result
