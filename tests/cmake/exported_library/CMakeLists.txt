cmake_minimum_required(VERSION 3.16)
project(net C)

find_package(IBDetect REQUIRED ${FIND_ARGUMENTS})
add_library(net STATIC net.c)
if(SCOPE)
  ibdetect_target_link(net ${SCOPE})
  set(dependency "")
else()
  target_link_libraries(net PUBLIC IBDetect::config)
  set(dependency "include(CMakeFindDependencyMacro)\nfind_dependency(IBDetect COMPONENTS link)\n")
endif()

file(WRITE "${CMAKE_BINARY_DIR}/netConfig.cmake"
  "${dependency}include(\"\${CMAKE_CURRENT_LIST_DIR}/netTargets.cmake\")\n")
install(TARGETS net EXPORT netTargets)
install(EXPORT netTargets NAMESPACE net:: DESTINATION lib/cmake/net)
install(FILES "${CMAKE_BINARY_DIR}/netConfig.cmake" DESTINATION lib/cmake/net)
