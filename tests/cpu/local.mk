EXTRA_DIST += \
	tests/cpu/tests.cmake tests/cpu/conftest.py tests/cpu/with-ctest.sh \
	tests/cpu/idioms.cu tests/cpu/test_backend.py tests/cpu/test_functions.py \
	tests/cpu/language.cu tests/cpu/test_language.py \
	tests/cpu/bugs.cl tests/cpu/bugs.cu tests/cpu/test_sanitize.py tests/cpu/test_examples.py
