EXTRA_DIST += tests/clc/tests.cmake tests/clc/atomics.cl \
	tests/clc/conftest.py tests/clc/route.py tests/clc/with-clang.sh \
	tests/clc/test_builtins.py tests/clc/test_cuda_c.py tests/clc/test_messages.py tests/clc/test_signatures.py \
	tests/clc/test_jumps.py tests/clc/test_tools.py tests/clc/mapping.py tests/clc/test_maths.py tests/clc/test_values.py

if BUILD_CUDA
check_PROGRAMS += tests/clc/to_ptx
tests_clc_to_ptx_LDADD = plugins/cuda/libnative.la
endif
