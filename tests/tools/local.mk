EXTRA_DIST += tests/tools/tests.cmake tests/tools/conftest.py tests/tools/kernels.cl \
	tests/tools/test_info.py tests/tools/test_limits.py tests/tools/test_run.py
