# The nested build of one program. bootstrap.cmake sets `sources`, `include_dirs`, `libraries` and `cores`.
cmake_minimum_required(VERSION 4.4)
project(IBDetectProgram LANGUAGES CXX)
include(../../language.cmake)
_ibdetect_use_cxx23()

cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../../..")
list(TRANSFORM sources PREPEND "${root}/src/")
add_executable(program ${sources})
target_include_directories(program PRIVATE "${root}/src" "${root}/include" ${include_dirs})
target_compile_options(program PRIVATE -O0 -w -pipe)
target_link_libraries(program PRIVATE ${libraries} ${own_runtime} -pthread -s)

# One batch for each core, because every batch reads the standard headers again.
list(LENGTH sources count)
math(EXPR batch_size "(${count} + ${cores} - 1) / ${cores}")
set_target_properties(program PROPERTIES UNITY_BUILD_BATCH_SIZE ${batch_size})
