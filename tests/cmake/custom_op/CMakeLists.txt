cmake_minimum_required(VERSION 3.16)
project(custom_op CXX)

find_package(IBDetect REQUIRED COMPONENTS ipu)
file(WRITE "${CMAKE_BINARY_DIR}/op.cpp" [[
#include <popart/version.hpp>
#include <poplar/Graph.hpp>
namespace ONNX_NAMESPACE { int name; }
int op() { return onnx::name + poplar_call() + popart_call(); }
]])
add_library(op SHARED "${CMAKE_BINARY_DIR}/op.cpp")
target_link_libraries(op PRIVATE IBDetect::popart -Wl,--no-undefined)
message(STATUS "versions: ${IBDetect_ipu_VERSION} ${IBDetect_popart_VERSION}")
