# The probe. Only the headers of nlohmann-json are used, so the installed library does not depend on it.
add_library(ibdetect STATIC ${probe_sources} $<TARGET_OBJECTS:ibdetect_snapshot>)
add_library(IBDetect::probe ALIAS ibdetect)
file(GLOB public_headers CONFIGURE_DEPENDS ../include/ibdetect/*)
target_sources(ibdetect PUBLIC FILE_SET HEADERS BASE_DIRS ../include FILES ${public_headers})
target_compile_features(ibdetect INTERFACE cxx_std_17)
target_include_directories(ibdetect PRIVATE .)
# For glibc before 2.34. Threads::Threads would have to be found again by every user of the export.
target_link_libraries(ibdetect INTERFACE -pthread)

add_library(ibdetect_snapshot OBJECT ${snapshot_sources})
target_include_directories(ibdetect_snapshot PRIVATE . ../include)
target_link_libraries(ibdetect_snapshot PRIVATE nlohmann_json::nlohmann_json)
set_target_properties(ibdetect ibdetect_snapshot PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_target_properties(ibdetect PROPERTIES EXPORT_NAME probe)

add_library(ibdetect_plan STATIC ${plan_sources})
target_include_directories(ibdetect_plan PUBLIC .)
target_link_libraries(ibdetect_plan PUBLIC ibdetect)

# What only the command line uses. The program that the CMake package runs links none of it.
add_library(ibdetect_commands STATIC)
target_link_libraries(ibdetect_commands PUBLIC ibdetect_plan nlohmann_json::nlohmann_json Threads::Threads)
foreach(name job record cluster fabric render)
  add_library(ibdetect_${name} OBJECT ${${name}_sources})
  target_link_libraries(ibdetect_${name} PRIVATE ibdetect_plan nlohmann_json::nlohmann_json)
  target_sources(ibdetect_commands PRIVATE $<TARGET_OBJECTS:ibdetect_${name}>)
endforeach()

# Object libraries, so that the tarball's static programs are a second link and no more.
add_library(ib-detect-objects OBJECT ${cli_sources} cli/interrupt.cpp)
target_compile_definitions(ib-detect-objects PRIVATE IBDETECT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ib-detect-objects PRIVATE ibdetect_commands CLI11::CLI11)

add_library(ib-detect-cmake-objects OBJECT ${cmake_program_sources})
target_link_libraries(ib-detect-cmake-objects PRIVATE ibdetect_plan)

# Before glibc 2.34, a thread crashes in a static program that has only part of libpthread.
_ibdetect_usable_link_flags(fully_static -static -s -Wl,--whole-archive,-lpthread,--no-whole-archive)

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
if(IBDETECT_TRAFFIC_INCLUDE_DIR AND IBDETECT_TRAFFIC_LIBRARY)
  try_compile(traffic_builds SOURCE_FROM_CONTENT trial.cpp [[
      #include <infiniband/verbs.h>
      int main() { return ibv_get_device_list(nullptr) == nullptr; }]]
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${IBDETECT_TRAFFIC_INCLUDE_DIR}"
    LINK_LIBRARIES "${IBDETECT_TRAFFIC_LIBRARY}" NO_CACHE)
else()
  set(traffic_builds FALSE)
endif()
if(traffic_builds)
  add_executable(ib-detect-traffic ${traffic_sources})
  target_include_directories(ib-detect-traffic PRIVATE .)
  target_include_directories(ib-detect-traffic SYSTEM PRIVATE "${IBDETECT_TRAFFIC_INCLUDE_DIR}")
  target_link_libraries(ib-detect-traffic PRIVATE "${IBDETECT_TRAFFIC_LIBRARY}" ${own_runtime})
else()
  message(STATUS "No usable libibverbs: ib-detect-traffic is not built, so `traffic` is unknown")
endif()
