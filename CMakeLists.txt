if(CMAKE_VERSION VERSION_LESS 4.4)
  message(FATAL_ERROR "ib-detect needs CMake 4.4 or later, and this is ${CMAKE_VERSION}. "
    "conda-forge and cmake.org have it; see docs/install.md.")
endif()
cmake_minimum_required(VERSION 4.4)
set(ibdetect_version 0.2.0)
# A project that asks for a version is served by every later one with the same first number.
set(ibdetect_compatibility SameMajorVersion)

# Before project(), which would enable C++ in the parent and lend it our version.
if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  include(cmake/subproject/subproject.cmake)
  return()
endif()

project(IBDetect VERSION ${ibdetect_version} LANGUAGES CXX
  DESCRIPTION "Decides whether Gloo can use InfiniBand, and says why")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
option(BUILD_TESTING "Build the tests" ON)

include(GNUInstallDirs)
include(cmake/language.cmake)
_ibdetect_use_cxx23()
include(cmake/sources.cmake)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)

find_package(CLI11 2.1 QUIET)
find_package(nlohmann_json 3.9 QUIET)
set(missing "")
if(NOT CLI11_FOUND)
  string(APPEND missing "\n  CLI11 2.1 or later: libcli11-dev (apt), cli11-devel (dnf), cli11 (conda)")
endif()
if(NOT nlohmann_json_FOUND)
  string(APPEND missing
    "\n  nlohmann-json 3.9 or later: nlohmann-json3-dev (apt), json-devel (dnf), nlohmann_json (conda)")
endif()
if(missing)
  message(FATAL_ERROR "To build the command line, install:${missing}\n"
    "FetchContent and add_subdirectory need neither; see docs/install.md.")
endif()
find_package(Threads REQUIRED)

add_subdirectory(src)
include(cmake/install.cmake)
if(SKBUILD)
  include(packaging/wheel.cmake)
else()
  add_subdirectory(packaging)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
