# All that happens under FetchContent or add_subdirectory: find_package(IBDetect) is pointed at this
# source tree, and IBDetect::probe is offered. Nothing joins the parent's `all`, tests or install.
get_property(added GLOBAL PROPERTY _ibdetect_binary_dir)
if(added)
  return()
endif()
set_property(GLOBAL PROPERTY _ibdetect_binary_dir "${CMAKE_CURRENT_BINARY_DIR}")

include(CMakePackageConfigHelpers)
include("${CMAKE_CURRENT_LIST_DIR}/bootstrap.cmake")

# These start empty, so that a value from the environment is not kept as if the user had chosen it.
set(IBDETECT_CACHE_DIR "" CACHE PATH "Where IBDetect keeps the programs that it compiles")
set(IBDETECT_HOST_CXX "" CACHE STRING "GCC 16 or clang 22 for IBDetect's programs, which run on this machine")
mark_as_advanced(IBDETECT_CACHE_DIR IBDETECT_HOST_CXX)

# These names replace the stubs that FetchContent writes, which would call every component found.
file(CONFIGURE OUTPUT "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/ibdetect-config.cmake" @ONLY CONTENT [[
include([==[@CMAKE_CURRENT_SOURCE_DIR@/cmake/package/IBDetectFind.cmake]==])
_ibdetect_find("" "")
]])
write_basic_package_version_file("${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/ibdetect-config-version.cmake"
  VERSION ${ibdetect_version} COMPATIBILITY ${ibdetect_compatibility} ARCH_INDEPENDENT)

if(NOT CMAKE_CXX_COMPILER_LOADED OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR TARGET IBDetect::probe)
  return()
endif()
add_library(ibdetect_probe STATIC EXCLUDE_FROM_ALL)
# install(EXPORT) would refuse a library that links an alias of a target outside its export set.
add_library(IBDetect::probe INTERFACE IMPORTED GLOBAL)
target_link_libraries(IBDetect::probe INTERFACE ibdetect_probe)
target_link_libraries(ibdetect_probe INTERFACE -pthread)
target_compile_features(ibdetect_probe INTERFACE cxx_std_17)
target_include_directories(ibdetect_probe SYSTEM INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")

include("${CMAKE_CURRENT_SOURCE_DIR}/cmake/language.cmake")
_ibdetect_compiler_fault(fault)
if(fault)  # It concerns only a parent that links the library.
  file(CONFIGURE OUTPUT refusal.cpp CONTENT "#error \"IBDetect::probe ${fault}\"\n")
  target_sources(ibdetect_probe PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/refusal.cpp")
  return()
endif()

include("${CMAKE_CURRENT_SOURCE_DIR}/cmake/sources.cmake")
set(json_dir "")
if(NOT "${IBDETECT_TARGET}$ENV{IBDETECT_TARGET}${IBDETECT_JSON_INCLUDE_DIR}" STREQUAL "")
  _ibdetect_find_json()
endif()
if(json_dir)
  list(APPEND probe_sources ${snapshot_sources})
else()
  list(APPEND probe_sources ${no_snapshot_sources})
endif()
list(TRANSFORM probe_sources PREPEND src/)
target_sources(ibdetect_probe PRIVATE ${probe_sources})
target_include_directories(ibdetect_probe BEFORE PRIVATE src include ${json_dir})
# The parent's flags apply, for the sake of its ABI. Its warnings and linters are for its own code.
target_compile_options(ibdetect_probe PRIVATE -w -fexceptions)
set_target_properties(ibdetect_probe PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_STANDARD 23
  CXX_SCAN_FOR_MODULES OFF UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 SKIP_LINTING ON EXPORT_COMPILE_COMMANDS OFF)
