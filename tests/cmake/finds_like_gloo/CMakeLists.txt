# Takes the switches of `ib-detect flags gloo` in the way that Gloo does.
cmake_minimum_required(VERSION 3.16)
project(finds_like_gloo C)

find_path(IBVERBS_INCLUDE_DIRS infiniband/verbs.h)
find_library(IBVERBS_LIBRARIES ibverbs)
add_executable(devices ../lists_devices/devices.c)
target_include_directories(devices SYSTEM PRIVATE ${IBVERBS_INCLUDE_DIRS})
target_link_libraries(devices PRIVATE ${IBVERBS_LIBRARIES})
