EXTRA_DIST += \
	tests/python/conftest.py tests/python/kernels.cl tests/python/on-gpu.sh \
	tests/python/test_arguments.py tests/python/test_array.py \
	tests/python/test_array_examples.py tests/python/test_array_programs.py \
	tests/python/test_array_standard.py tests/python/test_buffers.py \
	tests/python/test_builtins.py tests/python/test_context.py tests/python/test_cooperation.py \
	tests/python/test_cuda.py tests/python/test_cuda_features.py tests/python/test_dlpack.py \
	tests/python/test_habits.py tests/python/test_layouts.py tests/python/test_process.py \
	tests/python/test_queues.py tests/python/test_small_floats.py tests/python/test_tuning.py tests/python/tests.cmake \
	tests/python/wheel-extras.sh tests/python/wheel.sh
