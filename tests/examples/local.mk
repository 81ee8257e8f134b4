EXTRA_DIST += tests/examples/tests.cmake tests/examples/expect.sh
