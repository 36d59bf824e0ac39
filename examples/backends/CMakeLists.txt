cmake_minimum_required(VERSION 4.4)
project(backends LANGUAGES CXX)

find_package(IBDetect REQUIRED OPTIONAL_COMPONENTS cuda rocm ipu)

# The compiler is given only if it has built a kernel. A toolkit from pip wheels may have none.
if(IBDetect_cuda_FOUND AND IBDetect_cuda_COMPILER)
  set(CMAKE_CUDA_COMPILER "${IBDetect_cuda_COMPILER}")
  set(CMAKE_CUDA_ARCHITECTURES "${IBDetect_cuda_ARCHITECTURES}")
  enable_language(CUDA)
endif()

add_executable(backends main.cpp)
target_link_libraries(backends PRIVATE IBDetect::config)
if(CMAKE_CUDA_COMPILER_LOADED)
  target_sources(backends PRIVATE kernel.cu)
  target_compile_definitions(backends PRIVATE HAVE_KERNEL)
endif()
