#!/bin/sh
# An edited yoke.conf survives both install and uninstall; an unedited one is removed.
set -eux
conf=$PWD/etc/yoke/yoke.conf
run() {
    MAKEFLAGS='' make -s -C "$TOP_BUILDDIR" "$1" DESTDIR="$PWD" sysconfdir=/etc
}

run install-conf
cmp "$TOP_SRCDIR/conf/yoke.conf" "$conf"
run uninstall-conf
test ! -e "$conf"

run install-conf
echo 'backend = mine' >"$conf"
run install-conf
run uninstall-conf
test "$(cat "$conf")" = 'backend = mine'
