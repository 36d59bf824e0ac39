cmake_minimum_required(VERSION 3.16)
project(configure_gloo C)

find_package(IBDetect REQUIRED)
ibdetect_configure_gloo()
add_subdirectory(old_style_library)
find_package(IBDetect REQUIRED QUIET)
message(STATUS "second call: ${IBDetect_REASON}")
