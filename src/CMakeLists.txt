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

add_executable(ib-detect cli/arguments.cpp cli/interrupt.cpp cli/main.cpp)
target_compile_definitions(ib-detect PRIVATE IBDETECT_VERSION="${PROJECT_VERSION}")
target_link_libraries(ib-detect PRIVATE ibdetect_commands CLI11::CLI11)

add_executable(ib-detect-cmake ${IBDETECT_CMAKE_PROGRAM_SOURCES})
target_include_directories(ib-detect-cmake PRIVATE .)
target_link_libraries(ib-detect-cmake PRIVATE ibdetect)

# They must start whatever libstdc++ is on LD_LIBRARY_PATH, and this halves their start-up time.
target_link_options(ib-detect PRIVATE -static-libstdc++ -static-libgcc)
target_link_options(ib-detect-cmake PRIVATE -static-libstdc++ -static-libgcc)

# A broken libibverbs must not stop the build of the tool that would explain it.
find_path(IBDETECT_TRAFFIC_INCLUDE_DIR infiniband/verbs.h)
find_library(IBDETECT_TRAFFIC_LIBRARY NAMES libibverbs.so)
file(GLOB traffic_sources CONFIGURE_DEPENDS traffic/*.cpp)
if(IBDETECT_TRAFFIC_INCLUDE_DIR AND IBDETECT_TRAFFIC_LIBRARY)
  try_compile(traffic_builds "${CMAKE_CURRENT_BINARY_DIR}/try-traffic" SOURCES ${traffic_sources}
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${IBDETECT_TRAFFIC_INCLUDE_DIR};${CMAKE_CURRENT_SOURCE_DIR}"
    LINK_LIBRARIES "${IBDETECT_TRAFFIC_LIBRARY}" CXX_STANDARD 17)
endif()
if(traffic_builds)
  add_executable(ib-detect-traffic ${traffic_sources})
  target_include_directories(ib-detect-traffic PRIVATE .)
  target_include_directories(ib-detect-traffic SYSTEM PRIVATE "${IBDETECT_TRAFFIC_INCLUDE_DIR}")
  target_link_libraries(ib-detect-traffic PRIVATE "${IBDETECT_TRAFFIC_LIBRARY}")
else()
  message(STATUS "No usable libibverbs: ib-detect-traffic is not built, so `traffic` is unknown")
endif()
