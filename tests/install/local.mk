EXTRA_DIST += tests/install/tests.cmake tests/install/tarball.sh tests/install/outside.c \
	tests/install/debian.sh tests/install/debian-user.sh
