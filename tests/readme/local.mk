EXTRA_DIST += tests/readme/tests.cmake tests/readme/test_readme.py
