#!/bin/sh
# Usage: layout.sh FOLDER [OCTAVE-VERSION]
# Fills FOLDER with the binding's Octave code. Octave wants one file for each method of each class,
# so this adds to inst/ the methods that classes have in common, and those that methods.txt lists.
#
# The classes are of the old kind (@yoke_buffer), because Octave mishandles classdef objects: `if`
# never asks for their truth, `save` spoils the file, and `clear functions` takes their methods.
# Such a class cannot be in a package, so each answers class () and isa () as yoke.NAME.
set -eu
here=$(dirname "$0")
mkdir -p "$1"
cp -R "$here/inst/." "$1"
chmod -R u+w "$1"

# Octave 10 takes a static method's help from inside the class's own file.
awk '/^##/ { help = help $0 "\n"; next } { print } /^function/ { printf "%s", help; help = "" }' \
    "$1"/+yoke/*.m "$1/@yoke/load.m" | sed -i '/methods (Static)/r /dev/stdin' "$1/@yoke/yoke.m"
rm "$1/@yoke/load.m"

for class in context program kernel buffer queue event graph; do
    for file in "$here"/shared/*.m; do
        method=${file##*/}
        case $class/$method in
        context/keep.m | kernel/keep.m | kernel/close.m) continue ;;
        */yoke_CLASS.m) method=yoke_$class.m ;;
        esac
        [ -e "$here/inst/@yoke_$class/$method" ] ||
            sed "s/CLASS/$class/g" "$file" >"$1/@yoke_$class/$method"
    done
    # Copies for `methods yoke.CLASS` and `help yoke.CLASS.METHOD` to find. The second is in a class
    # folder because a plain function named load would shadow Octave's own.
    for file in "$1/@yoke_$class"/*.m; do
        method=$(basename "$file" .m)
        case $method in yoke_* | saveobj) continue ;; esac
        grep -q '^##' "$file" || continue
        mkdir -p "$1/@yoke.$class"
        cp "$file" "$1/@yoke.$class"
        # In later versions of Octave, the package +CLASS would hide the help of yoke.CLASS itself.
        case ${2-} in [78].*) ;; *) continue ;; esac
        mkdir -p "$1/+yoke/+$class/@$method"
        cp "$file" "$1/+yoke/+$class/@$method"
    done
done

awk -v folder="$1" '
    /^#/ || !NF { next }
    /^[^ ]/ {
        call = $1 ~ /\./ ? $1 " (" : "__yoke__ (\"" $1 "\", "
        $1 = ""
        split($0, classes)
        next
    }
    {
        for (c in classes) for (i = 1; i <= NF; i++) {
            file = folder "/@" classes[c] "/" $i ".m"
            print "function varargout = " $i " (varargin)" >file
            print "  [varargout{1:nargout}] = " call "\"" $i "\", varargin{:});" >file
            print "endfunction" >file
            close(file)
        }
    }' "$here/methods.txt"
