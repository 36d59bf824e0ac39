#[[ ibdetect_add_machine_tests(DIRECTORY <dir> [ENABLED <name>...] [DISABLED <name>...]
                              [CMAKE_ARGS <argument>...])

Adds the test ibdetect.machine.<name> for each <dir>/<name>.json. It configures the current project
afresh with that snapshot as IBDETECT_TARGET, and passes if InfiniBand comes out as the caller
listed it. The test of a snapshot that is in neither list fails, and says so.
]]
function(ibdetect_add_machine_tests)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" DIRECTORY "ENABLED;DISABLED;CMAKE_ARGS")
  if(NOT arg_DIRECTORY OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: ibdetect_add_machine_tests(DIRECTORY <dir> [ENABLED <name>...] "
      "[DISABLED <name>...] [CMAKE_ARGS <argument>...])")
  endif()
  cmake_path(ABSOLUTE_PATH arg_DIRECTORY NORMALIZE OUTPUT_VARIABLE dir)
  file(GLOB files RELATIVE "${dir}" CONFIGURE_DEPENDS "${dir}/*.json")
  if(NOT files)
    message(FATAL_ERROR "ibdetect_add_machine_tests: ${dir} holds no *.json snapshot.")
  endif()
  foreach(name IN LISTS arg_ENABLED arg_DISABLED)
    if(NOT "${name}.json" IN_LIST files)
      message(FATAL_ERROR "ibdetect_add_machine_tests: there is no ${dir}/${name}.json.")
    endif()
  endforeach()

  # What the new configure run needs in order to find the same compilers, packages and libibverbs.
  set(work_dir "${CMAKE_CURRENT_BINARY_DIR}/ibdetect-machines")
  set(cache "")
  get_property(compiled_here GLOBAL PROPERTY _ibdetect_binary_dir)
  if(compiled_here AND "${IBDETECT_CACHE_DIR}$ENV{IBDETECT_CACHE_DIR}" STREQUAL "")
    set(IBDETECT_CACHE_DIR "${compiled_here}/programs")
  endif()
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/IBDetectTables.cmake")
  foreach(name CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_C_FLAGS CMAKE_CXX_FLAGS CMAKE_TOOLCHAIN_FILE
      CMAKE_BUILD_TYPE CMAKE_MAKE_PROGRAM CMAKE_PREFIX_PATH Gloo_DIR IBDetect_DIR ${settings}
      IBDETECT_HOST_CXX IBDETECT_CACHE_DIR IBDETECT_JSON_INCLUDE_DIR)
    if(${name})
      string(APPEND cache "set(${name} [==[${${name}}]==] CACHE STRING \"\")\n")
    endif()
  endforeach()
  # The project's own options carry over, and what FetchContent has brought is not fetched again.
  get_cmake_property(names CACHE_VARIABLES)
  foreach(name IN LISTS names)
    get_property(type CACHE "${name}" PROPERTY TYPE)
    if(type MATCHES "^(UNINITIALIZED|BOOL|STRING)$" AND NOT name MATCHES "^(CMAKE_|USE_IBVERBS$)")
      string(APPEND cache "set([==[${name}]==] [==[$CACHE{${name}}]==] CACHE STRING \"\")\n")
    elseif(name MATCHES "^FETCHCONTENT_SOURCE_DIR_(.+)$" AND COMMAND FetchContent_GetProperties)
      FetchContent_GetProperties(${CMAKE_MATCH_1} SOURCE_DIR fetched)
      string(APPEND cache "set(${name} [==[${fetched}]==] CACHE PATH \"\")\n")
    endif()
  endforeach()
  file(WRITE "${work_dir}/settings.cmake" "${cache}")

  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/IBDetectRunMachineTest.cmake")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM LAST_ONLY name)
    set(expected "")
    foreach(verdict ENABLED DISABLED)
      if(name IN_LIST arg_${verdict})
        set(expected ${verdict})
      endif()
    endforeach()
    add_test(NAME "ibdetect.machine.${name}" COMMAND "${CMAKE_COMMAND}"
      "-Dsnapshot=${dir}/${file}" "-Dexpected=${expected}" "-Dsource_dir=${PROJECT_SOURCE_DIR}"
      "-Dbinary_dir=${work_dir}/${name}.build" "-Dsettings=${work_dir}/settings.cmake"
      "-Dgenerator=${CMAKE_GENERATOR}" "-Darguments=${arg_CMAKE_ARGS}" -P "${script}")
  endforeach()
endfunction()
