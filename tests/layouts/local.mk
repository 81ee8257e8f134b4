EXTRA_DIST += tests/layouts/tests.cmake tests/layouts/test_random_structs.py
