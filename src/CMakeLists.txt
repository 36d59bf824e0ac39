add_library(ibdetect STATIC ${IBDETECT_CORE_SOURCES} ${IBDETECT_SNAPSHOT_SOURCES})
add_library(IBDetect::probe ALIAS ibdetect)
set_target_properties(ibdetect PROPERTIES EXPORT_NAME probe POSITION_INDEPENDENT_CODE ON)
target_compile_features(ibdetect PUBLIC cxx_std_17)
target_include_directories(ibdetect
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
         "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE .)
# Its headers alone are used, so the installed library does not depend on it.
target_include_directories(ibdetect SYSTEM PRIVATE
  "$<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>")

add_library(ibdetect_commands STATIC ${IBDETECT_COMMAND_SOURCES})
target_include_directories(ibdetect_commands PUBLIC .)
target_link_libraries(ibdetect_commands PUBLIC ibdetect nlohmann_json::nlohmann_json Threads::Threads)

# Object libraries, so that the tarball's static programs are a second link and no more.
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/cmake_[^/]*$")
add_library(ib-detect-objects OBJECT ${cli_sources})
target_compile_definitions(ib-detect-objects PRIVATE IBDETECT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ib-detect-objects PRIVATE ibdetect_commands CLI11::CLI11)

add_library(ib-detect-cmake-objects OBJECT ${IBDETECT_CMAKE_PROGRAM_SOURCES})
target_include_directories(ib-detect-cmake-objects PRIVATE .)
target_link_libraries(ib-detect-cmake-objects PRIVATE ibdetect)

# Sets `out` to the flags if a C++ program links with them, and otherwise to an empty string.
function(ibdetect_usable_link_flags out)
  set(CMAKE_TRY_COMPILE_CONFIGURATION "${CMAKE_BUILD_TYPE}")
  try_compile(ibdetect_links "${CMAKE_CURRENT_BINARY_DIR}/try-link"
    "${PROJECT_SOURCE_DIR}/cmake/trial.cpp" LINK_LIBRARIES ${ARGN})
  if(ibdetect_links)
    set(${out} ${ARGN} PARENT_SCOPE)
  else()
    set(${out} "" PARENT_SCOPE)
  endif()
  unset(ibdetect_links CACHE)
endfunction()

# The programs must start whatever libstdc++ is on LD_LIBRARY_PATH, and this halves their start-up
# time. Red Hat's compilers come without the archive.
ibdetect_usable_link_flags(own_runtime -static-libstdc++ -static-libgcc -Wl,--as-needed)
# Before glibc 2.34, std::thread crashes in a static program that has only part of libpthread.
ibdetect_usable_link_flags(fully_static -static -s -Wl,--whole-archive,-lpthread,--no-whole-archive)

foreach(program ib-detect ib-detect-cmake)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE ${program}-objects ${own_runtime})
  if(fully_static AND NOT SKBUILD)
    add_executable(${program}-static)
    target_link_libraries(${program}-static PRIVATE ${program}-objects ${fully_static})
  endif()
endforeach()

# A broken libibverbs must not stop the build of the tool that would explain it.
find_path(IBDETECT_TRAFFIC_INCLUDE_DIR infiniband/verbs.h)
find_library(IBDETECT_TRAFFIC_LIBRARY NAMES libibverbs.so)
list(TRANSFORM IBDETECT_TRAFFIC_SOURCES PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/" OUTPUT_VARIABLE traffic_sources)
if(IBDETECT_TRAFFIC_INCLUDE_DIR AND IBDETECT_TRAFFIC_LIBRARY)
  try_compile(traffic_builds "${CMAKE_CURRENT_BINARY_DIR}/try-traffic" SOURCES ${traffic_sources}
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${IBDETECT_TRAFFIC_INCLUDE_DIR};${CMAKE_CURRENT_SOURCE_DIR}"
    LINK_LIBRARIES "${IBDETECT_TRAFFIC_LIBRARY}")
endif()
if(traffic_builds)
  add_executable(ib-detect-traffic ${traffic_sources})
  target_include_directories(ib-detect-traffic PRIVATE .)
  target_include_directories(ib-detect-traffic SYSTEM PRIVATE "${IBDETECT_TRAFFIC_INCLUDE_DIR}")
  target_link_libraries(ib-detect-traffic PRIVATE "${IBDETECT_TRAFFIC_LIBRARY}" ${own_runtime})
else()
  message(STATUS "No usable libibverbs: ib-detect-traffic is not built, so `traffic` is unknown")
endif()
