#!/bin/sh
# embed.sh FILE...: prints the C that defines host_headers (see headers.h) as these files.
set -eu
echo '#include "compilers/host/headers.h"'
echo "const char host_headers_checksum[] = \"$(cat "$@" | cksum)\";"
echo 'const host_header host_headers[] = {'
for file; do
  echo "{\"${file##*/}\", (const unsigned char[]){"
  od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
  echo '0}},'
done
echo '{0}};'
