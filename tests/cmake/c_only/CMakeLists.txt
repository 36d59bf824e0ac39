cmake_minimum_required(VERSION 3.16)
project(c_only C)

find_package(IBDetect REQUIRED)
add_executable(probe ../probe.c)
target_link_libraries(probe PRIVATE IBDetect::config)
