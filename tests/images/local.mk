EXTRA_DIST += tests/images/tests.cmake tests/images/conftest.py tests/images/reference.py \
	tests/images/test_opencl_c.py tests/images/test_cuda_c.py tests/images/test_glsl.py \
	tests/images/test_model.py
