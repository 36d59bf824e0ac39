# All that happens under FetchContent or add_subdirectory: find_package(IBDetect) is pointed at this
# source tree, and IBDetect::probe is offered. Nothing joins the parent's `all`, tests or install.
get_property(added GLOBAL PROPERTY _ibdetect_subproject_added)
if(added)
  return()
endif()
set_property(GLOBAL PROPERTY _ibdetect_subproject_added TRUE)

include(CMakePackageConfigHelpers)
include("${CMAKE_CURRENT_LIST_DIR}/bootstrap.cmake")

# These start empty, so that a value from the environment is not kept as if the user had chosen it.
if(NOT DEFINED IBDETECT_CACHE_DIR OR DEFINED CACHE{IBDETECT_CACHE_DIR})
  set(IBDETECT_CACHE_DIR "" CACHE PATH "Where IBDetect keeps the programs that it compiles")
  mark_as_advanced(IBDETECT_CACHE_DIR)
endif()
if(NOT DEFINED IBDETECT_HOST_CXX OR DEFINED CACHE{IBDETECT_HOST_CXX})
  set(IBDETECT_HOST_CXX "" CACHE STRING "The C++17 compiler for IBDetect's programs, which run on this machine")
  mark_as_advanced(IBDETECT_HOST_CXX)
endif()

if(CMAKE_FIND_PACKAGE_REDIRECTS_DIR)
  set(package_dir "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}")
else()
  set(package_dir "${CMAKE_CURRENT_BINARY_DIR}/package")
  set(IBDetect_DIR "${package_dir}" CACHE PATH "The folder of IBDetect's package file" FORCE)
endif()
# These names replace the stubs that FetchContent writes, which would call every component found.
configure_file("${CMAKE_CURRENT_LIST_DIR}/config.cmake.in" "${package_dir}/ibdetect-config.cmake" @ONLY)
configure_file("${CMAKE_CURRENT_LIST_DIR}/config-version.cmake.in"
  "${package_dir}/ibdetect-config-version.cmake" @ONLY)
write_basic_package_version_file("${CMAKE_CURRENT_BINARY_DIR}/version.cmake"
  VERSION ${ibdetect_version} COMPATIBILITY ${ibdetect_compatibility} ARCH_INDEPENDENT)

include("${CMAKE_CURRENT_SOURCE_DIR}/cmake/sources.cmake")
foreach(list HEADER CORE CMAKE_PROGRAM TRAFFIC SNAPSHOT NO_SNAPSHOT)
  set_property(GLOBAL PROPERTY _ibdetect_${list}_sources ${IBDETECT_${list}_SOURCES})
endforeach()

if(NOT CMAKE_CXX_COMPILER_LOADED OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR TARGET IBDetect::probe)
  return()
endif()
set(sources ${IBDETECT_NO_SNAPSHOT_SOURCES})
set(json_dir "")
if(NOT "${IBDETECT_TARGET}$ENV{IBDETECT_TARGET}${IBDETECT_JSON_INCLUDE_DIR}" STREQUAL "")
  _ibdetect_find_json(json_dir)
endif()
if(json_dir)
  set(sources ${IBDETECT_SNAPSHOT_SOURCES})
endif()
list(APPEND sources ${IBDETECT_CORE_SOURCES})
list(TRANSFORM sources PREPEND src/)

add_library(ibdetect_probe STATIC EXCLUDE_FROM_ALL ${sources})
# install(EXPORT) would refuse a library that links an alias of a target outside its export set.
add_library(IBDetect::probe INTERFACE IMPORTED GLOBAL)
target_link_libraries(IBDetect::probe INTERFACE ibdetect_probe)
target_compile_features(ibdetect_probe PRIVATE cxx_std_23 INTERFACE cxx_std_17)
target_include_directories(ibdetect_probe BEFORE PRIVATE src include ${json_dir})
target_include_directories(ibdetect_probe SYSTEM INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
# The parent's flags apply, for the sake of its ABI. Its warnings and linters are for its own code.
target_compile_options(ibdetect_probe PRIVATE -w -fexceptions)
set_target_properties(ibdetect_probe PROPERTIES POSITION_INDEPENDENT_CODE ON
  CXX_SCAN_FOR_MODULES OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 CXX_CLANG_TIDY "" CXX_CPPCHECK "" EXPORT_COMPILE_COMMANDS OFF)
