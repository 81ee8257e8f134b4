EXTRA_DIST += tests/cuda/tests.cmake tests/cuda/gpu.h tests/cuda/native.h tests/cuda/binary.cu \
	tests/cuda/with-binaries.sh

if BUILD_CUDA
if BUILD_TESTS
cuda_test_cppflags = $(TEST_CPPFLAGS) -I$(top_srcdir)/plugins/cuda

check_PROGRAMS += tests/cuda/test_declarations
tests_cuda_test_declarations_CPPFLAGS = $(cuda_test_cppflags)
if HAVE_CUDA_HEADERS
tests_cuda_test_declarations_CPPFLAGS += -idirafter $(CUDA_INCLUDE) \
	-DCUDA_INCLUDE='"$(CUDA_INCLUDE)"'
endif
tests_cuda_test_declarations_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/cuda/test_formats
tests_cuda_test_formats_CPPFLAGS = $(cuda_test_cppflags)
tests_cuda_test_formats_LDADD = plugins/cuda/libnative.la $(TEST_LIBS)

check_PROGRAMS += tests/cuda/test_cuda_c
tests_cuda_test_cuda_c_CPPFLAGS = $(cuda_test_cppflags)
tests_cuda_test_cuda_c_LDADD = plugins/cuda/libnative.la $(TEST_LIBS)

check_PROGRAMS += tests/cuda/test_gpu_programs
tests_cuda_test_gpu_programs_CPPFLAGS = $(cuda_test_cppflags)
tests_cuda_test_gpu_programs_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/cuda/test_gpu_controls
tests_cuda_test_gpu_controls_CPPFLAGS = $(cuda_test_cppflags)
tests_cuda_test_gpu_controls_LDADD = plugins/cuda/libdriver.la $(TEST_LIBS)

check_PROGRAMS += tests/cuda/test_gpu_transfers
tests_cuda_test_gpu_transfers_CPPFLAGS = $(cuda_test_cppflags)
tests_cuda_test_gpu_transfers_LDADD = $(TEST_LIBS) -ldl

check_PROGRAMS += tests/cuda/test_gpu_lost
tests_cuda_test_gpu_lost_CPPFLAGS = $(cuda_test_cppflags)
tests_cuda_test_gpu_lost_LDADD = $(TEST_LIBS)
endif
endif
