EXTRA_DIST += tests/languages/tests.cmake tests/languages/launch.sh tests/languages/build.sh \
	tests/languages/conversions.cpp tests/languages/classes.cpp tests/languages/arguments.f90 \
	tests/languages/CMakeLists.txt
