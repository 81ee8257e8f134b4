EXTRA_DIST += tests/languages/tests.cmake tests/languages/launch.sh tests/languages/conversions.cpp
