# Tests a kernel with CTest; see docs/testing.md.
cmake_minimum_required(VERSION 3.16)
project(difference C)
enable_testing()

find_package(PkgConfig REQUIRED)
pkg_check_modules(YOKE REQUIRED IMPORTED_TARGET yoke)
add_executable(check_difference check_difference.c)
target_link_libraries(check_difference PkgConfig::YOKE)

add_test(NAME difference COMMAND check_difference ${CMAKE_CURRENT_SOURCE_DIR}/difference.cu)
add_test(NAME difference-sanitized COMMAND check_difference ${CMAKE_CURRENT_SOURCE_DIR}/difference.cu)
set_tests_properties(difference-sanitized PROPERTIES
  ENVIRONMENT "YOKE_BACKEND=mock;YOKE_MOCK_SANITIZE=on")
