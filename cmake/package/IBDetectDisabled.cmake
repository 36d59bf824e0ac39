# Writes `result_file` where no program runs: on a system other than Linux, and in mode off with no
# components. The answer is the program's own for mode off, which IBDetectDisabledAnswer.cmake holds.

set(reason "the mode is off, from ${mode_source}")
if(NOT CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux")
  set(reason "it needs Linux, and this build runs on ${CMAKE_HOST_SYSTEM_NAME}")
elseif(NOT "${CMAKE_SYSTEM_NAME}" MATCHES "^(Linux)?$")
  set(reason "it needs Linux, and this build is for ${CMAKE_SYSTEM_NAME}")
endif()

if(mode MATCHES "${mode.on}")
  message(FATAL_ERROR "IBDetect: ${mode_source} asks for InfiniBand, but ${reason}. "
    "Use -DIBDETECT_MODE=auto.")
elseif(NOT mode MATCHES "^(auto)?$|${mode.off}")
  message(FATAL_ERROR "IBDetect: ${mode_source}: '${mode}' is not a mode; use auto, on or off")
endif()

set(unmet "")
if(NOT required STREQUAL "")
  list(JOIN required ", " names)
  set(unmet "These components are required: ${names}. They cannot be found, because ${reason}.")
endif()
configure_file("${package_dir}/IBDetectDisabledAnswer.cmake" "${result_file}" @ONLY)
