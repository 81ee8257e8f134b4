EXTRA_DIST += tests/vulkan/tests.cmake tests/vulkan/conftest.py tests/vulkan/generator.py \
	tests/vulkan/test_generated.py tests/vulkan/test_kernels.py tests/vulkan/test_vendor.py \
	tests/vulkan/with-device.sh

if BUILD_SPIRV
check_PROGRAMS += tests/vulkan/passes
tests_vulkan_passes_LDADD = compilers/vulkan/libvulkan_compiler.la common/spirv/libspirv.la \
	common/libcommon.la $(CMOCKA_LIBS)
endif

check_LTLIBRARIES += tests/vulkan/vendor.la
tests_vulkan_vendor_la_LDFLAGS = $(plugin_flags) -rpath $(plugindir)
