# A two-rank Gloo allreduce: over ibverbs where the machine has it, else over TCP.
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=<where ib-detect is installed>
#   cmake --build build
#   build/allreduce
#
# Add -DIBDETECT_MODE=on to build for ibverbs on a machine that has no adapter.
cmake_minimum_required(VERSION 4.4)
project(allreduce LANGUAGES CXX)

find_package(Gloo REQUIRED)
find_package(Threads REQUIRED)
# Naming `gloo` keeps IB off when the installed Gloo was built without the transport.
find_package(IBDetect REQUIRED OPTIONAL_COMPONENTS gloo)

add_executable(allreduce allreduce.cpp)
target_link_libraries(allreduce PRIVATE gloo Threads::Threads IBDetect::config IBDetect::probe)
