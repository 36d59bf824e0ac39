cmake_minimum_required(VERSION 3.16)
project(gloo_switches C)

find_package(IBDetect REQUIRED COMPONENTS ${REQUIRED_BACKENDS} OPTIONAL_COMPONENTS ${BACKENDS})
if(DEFINED LATE_USE_CUDA)
  set(USE_CUDA ${LATE_USE_CUDA})
endif()
ibdetect_configure_gloo()
foreach(name IN LISTS SWITCHES)
  message(STATUS "-D${name}=${${name}}")
endforeach()
get_target_property(macros IBDetect::config INTERFACE_COMPILE_DEFINITIONS)
message(STATUS "macros: ${macros}")

# As in Gloo, these leave their defaults in the cache.
option(USE_CUDA "" OFF)
option(GLOO_USE_CUDA_TOOLKIT "" OFF)
