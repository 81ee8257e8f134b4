TEST_CPPFLAGS = $(AM_CPPFLAGS) -I$(top_srcdir)/tests/support $(CMOCKA_CFLAGS)
TEST_LIBS = libyoke.la $(CMOCKA_LIBS) -lm
EXTRA_DIST += tests/support/support.h tests/support/in-scratch.sh tests/support/with-pytest.sh \
	tests/support/drivers.leaks

ALL_LOCAL += CTestTestfile.cmake
PHONY += check-programs
check-programs: $(check_PROGRAMS) $(check_LTLIBRARIES)

if BUILD_TESTS
check-local:
	$(CTEST) --output-on-failure --no-tests=error $(CTESTFLAGS)
else
check-local:
	@echo "The tests need cmocka: install libcmocka-dev and configure again." >&2; exit 1
endif

CLEAN_LOCAL += clean-tests
PHONY += clean-tests
clean-tests:
	rm -rf Testing scratch

include tests/core/local.mk
include tests/setup/local.mk
include tests/program/local.mk
include tests/observe/local.mk
include tests/mock/local.mk
include tests/cpu/local.mk
include tests/conform/local.mk
include tests/languages/local.mk
include tests/opencl/local.mk
include tests/backends/local.mk
include tests/arrays/local.mk
include tests/cuda/local.mk
include tests/clc/local.mk
include tests/layouts/local.mk
include tests/spirv/local.mk
include tests/vulkan/local.mk
include tests/tools/local.mk
include tests/python/local.mk
include tests/octave/local.mk
include tests/examples/local.mk
include tests/reliability/local.mk
include tests/images/local.mk
include tests/install/local.mk
include tests/readme/local.mk
