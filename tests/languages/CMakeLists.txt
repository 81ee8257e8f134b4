# A user's project, which tests/install/tarball.sh builds against an install.
cmake_minimum_required(VERSION 3.13)
project(users LANGUAGES CXX Fortran)
find_package(yoke 1.1 REQUIRED)

add_executable(classes classes.cpp)
target_link_libraries(classes PRIVATE yoke::yoke)

add_executable(heat ../../examples/heat.f90)
target_link_libraries(heat PRIVATE yoke::fortran)
