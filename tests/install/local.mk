EXTRA_DIST += tests/install/tests.cmake tests/install/tarball.sh tests/install/outside.c
