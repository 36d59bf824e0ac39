# The answer where no program runs: on a system other than Linux, and in mode off with no components.
# It sets the variables that the program's own answer for mode off would set.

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

foreach(name program chosen steering remembered targets config_libraries private_verbs_dir run_path
    snapshots warning unmet fatal gloo_remarks gloo_stops)
  set(${name} "")
endforeach()
if(NOT required STREQUAL "")
  list(JOIN required ", " names)
  set(unmet "These components are required: ${names}. They cannot be found, because ${reason}.")
endif()
list(TRANSFORM components REPLACE ".+" "IBDetect_\\0_FOUND" OUTPUT_VARIABLE found_results)
set(results IBDetect_ENABLED IBDetect_REASON ${found_results}
  IBDetect_VERBS_VERSION IBDetect_VERBS_INCLUDE_DIR IBDetect_VERBS_LIBRARY)
foreach(name IN LISTS results)
  set(results.${name} "")
endforeach()
foreach(name IBDetect_ENABLED ${found_results})
  set(results.${name} FALSE)
endforeach()
set(results.IBDetect_REASON "${reason}")
list(TRANSFORM macro_names APPEND =0 OUTPUT_VARIABLE macros)
set(gloo_macros ${macros})
set(gloo USE_IBVERBS)
set(gloo.USE_IBVERBS OFF)
set(memory ${transport_mark})
set(is_about_transport TRUE)
set(status "InfiniBand disabled: ${reason}")
file(WRITE "${result_file}" "set(status [==[${status}]==])")  # for a machine test
