#[[ Compiles, during the configure step, the programs that an installed package would have brought.

Settings    IBDETECT_HOST_CXX          the C++17 compiler for the build machine
            IBDETECT_CACHE_DIR         where the programs are kept; build trees may share it
            IBDETECT_JSON_INCLUDE_DIR  the folder that holds nlohmann/json.hpp, for IBDETECT_TARGET

It uses execute_process, because try_compile would take the parent's flags and cross compiler.
]]
set_property(GLOBAL PROPERTY _ibdetect_source_dir "${CMAKE_CURRENT_SOURCE_DIR}")
set_property(GLOBAL PROPERTY _ibdetect_binary_dir "${CMAKE_CURRENT_BINARY_DIR}")

# Sets `out` to an include folder with nlohmann-json alone in it, or to an empty string.
# find_package() would import a target, which clashes with a copy that the parent adds later.
function(_ibdetect_find_json out)
  set(hints "")
  if(TARGET nlohmann_json::nlohmann_json)
    get_target_property(hints nlohmann_json::nlohmann_json INTERFACE_INCLUDE_DIRECTORIES)
    string(REGEX REPLACE "\\$<BUILD_INTERFACE:([^>]*)>" "\\1" hints "${hints}")
  endif()
  find_path(IBDETECT_JSON_INCLUDE_DIR nlohmann/json.hpp HINTS ${hints} ${nlohmann_json_ROOT}
    PATH_SUFFIXES include NO_CMAKE_FIND_ROOT_PATH DOC "The folder that holds nlohmann/json.hpp")
  set(${out} "" PARENT_SCOPE)
  if(EXISTS "${IBDETECT_JSON_INCLUDE_DIR}/nlohmann/json.hpp")
    # /usr/include itself would give a cross or conda compiler the wrong C library.
    get_property(binary_dir GLOBAL PROPERTY _ibdetect_binary_dir)
    file(MAKE_DIRECTORY "${binary_dir}/json")
    file(CREATE_LINK "${IBDETECT_JSON_INCLUDE_DIR}/nlohmann" "${binary_dir}/json/nlohmann" SYMBOLIC)
    set(${out} "${binary_dir}/json" PARENT_SCOPE)
  endif()
endfunction()

# Sets `out` to the commands that may compile for the build machine, best first.
function(_ibdetect_host_compilers out)
  _ibdetect_first(compilers IBDETECT_HOST_CXX ENV{IBDETECT_HOST_CXX})
  if(compilers STREQUAL "")
    if(NOT CMAKE_CROSSCOMPILING AND CMAKE_CXX_COMPILER_LOADED)
      list(APPEND compilers "\"${CMAKE_CXX_COMPILER}\" ${CMAKE_CXX_COMPILER_ARG1}")
    endif()
    list(APPEND compilers $ENV{CXX_FOR_BUILD})
    if(NOT CMAKE_CROSSCOMPILING)
      list(APPEND compilers $ENV{CXX})
    endif()
    list(APPEND compilers c++ g++ clang++)
  endif()
  set(${out} "${compilers}" PARENT_SCOPE)
endfunction()

# Sets `command` to the words of `compiler`, and `program` to where its build of `name` belongs.
function(_ibdetect_place name compiler signature)
  set(command "${compiler}")
  if(NOT EXISTS "${compiler}")
    separate_arguments(command UNIX_COMMAND "${compiler}")
  endif()
  list(POP_FRONT command first)
  get_filename_component(path "${first}" PROGRAM)
  if(path STREQUAL "" OR EXISTS "${first}")
    set(path "${first}")
  endif()
  get_filename_component(real_path "${path}" REALPATH)
  file(TIMESTAMP "${real_path}" time UTC)
  string(MD5 key "${signature} ${real_path} ${time} ${command} ${CMAKE_HOST_SYSTEM_PROCESSOR}")
  get_filename_component(cache_dir "${IBDETECT_CACHE_DIR}" ABSOLUTE BASE_DIR "${CMAKE_BINARY_DIR}")
  set(command "${path}" ${command} PARENT_SCOPE)
  set(program "${cache_dir}/${key}/${name}" PARENT_SCOPE)
endfunction()

# Sets `link_flags` to those with which `command` makes a program that runs, or else sets `error`.
function(_ibdetect_try_compiler command work_dir)
  # The program must start whatever libstdc++ the loader finds, but the archive is not always there.
  foreach(link_flags "-static-libstdc++;-static-libgcc" "")
    execute_process(
      COMMAND ${command} -std=c++17 "${source_dir}/cmake/subproject/trial.cpp" ${link_flags} -o trial
      WORKING_DIRECTORY "${work_dir}" RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE error)
    if(status EQUAL 0)
      execute_process(COMMAND "${work_dir}/trial" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
      set(error "Its programs do not run on this machine.")
    endif()
    if(status EQUAL 0)
      set(link_flags "${link_flags}" PARENT_SCOPE)
      set(error "" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(error "(${status}) ${error}" PARENT_SCOPE)
endfunction()

# Makes `program` in `work_dir` and renames it into place, or sets `error`.
function(_ibdetect_compile command program work_dir units flags libraries)
  _ibdetect_try_compiler("${command}" "${work_dir}")
  if(NOT error STREQUAL "")
    set(error "${error}" PARENT_SCOPE)
    return()
  endif()
  if(NOT IBDetect_FIND_QUIETLY)
    get_filename_component(name "${program}" NAME)
    list(GET command 0 compiler)
    message(STATUS "IBDetect: compiling ${name} once, with ${compiler}")
  endif()

  # The commands of one execute_process() run side by side.
  set(commands "")
  set(objects "")
  foreach(unit IN LISTS units)
    list(TRANSFORM ${unit} REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
    file(WRITE "${work_dir}/${unit}.cpp" ${lines})
    list(APPEND commands COMMAND ${command} -std=c++17 -O0 -w -pipe
      "-I${source_dir}/src" "-I${source_dir}/include" ${flags} -c ${unit}.cpp -o ${unit}.o)
    list(APPEND objects ${unit}.o)
  endforeach()
  execute_process(${commands} WORKING_DIRECTORY "${work_dir}"
    RESULTS_VARIABLE statuses OUTPUT_QUIET ERROR_VARIABLE error)
  if(statuses MATCHES "^[0;]+$")
    execute_process(COMMAND ${command} ${objects} ${libraries} ${link_flags} -pthread -o program
      WORKING_DIRECTORY "${work_dir}" RESULT_VARIABLE statuses OUTPUT_QUIET ERROR_VARIABLE error)
  endif()
  if(statuses MATCHES "^0$")
    file(RENAME "${work_dir}/program" "${program}")
  else()
    string(REPLACE ";" ", " statuses "${statuses}")
    set(error "(${statuses}) ${error}" PARENT_SCOPE)
  endif()
endfunction()

#[[ _ibdetect_provide(<name> UNITS <list name>... [FLAGS ...] [LIBRARIES ...] [INPUTS <file>...])

Sets `program` to an up-to-date build of the sources in the named lists, each list compiled as one
unit. INPUTS are files outside this tree that the build depends on. If no compiler can make it,
`program` is empty and `failures` says what each one did.
]]
function(_ibdetect_provide name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "UNITS;FLAGS;LIBRARIES;INPUTS")
  string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${source_dir}")
  file(GLOB_RECURSE files "${pattern}/src/*.h" "${pattern}/src/*.def" "${pattern}/include/*")
  foreach(unit IN LISTS arg_UNITS)
    list(TRANSFORM ${unit} PREPEND "${source_dir}/src/" OUTPUT_VARIABLE sources)
    list(APPEND files ${sources})
  endforeach()
  list(APPEND files "${source_dir}/cmake/subproject/bootstrap.cmake" ${arg_INPUTS})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(signature "${arg_LIBRARIES}")
  foreach(file IN LISTS files)
    file(MD5 "${file}" hash)
    string(APPEND signature " ${hash}")
  endforeach()

  _ibdetect_host_compilers(compilers)
  foreach(compiler IN LISTS compilers)
    _ibdetect_place(${name} "${compiler}" "${signature}")
    if(EXISTS "${program}")
      set(program "${program}" PARENT_SCOPE)
      return()
    endif()
  endforeach()

  set(failures "")
  set(tried "")
  foreach(compiler IN LISTS compilers)
    _ibdetect_place(${name} "${compiler}" "${signature}")
    if(program IN_LIST tried)  # another name for the same compiler
      continue()
    endif()
    list(APPEND tried "${program}")
    get_filename_component(dir "${program}" DIRECTORY)
    # A file system may have no locks. The private work folder and the rename keep that safe.
    file(LOCK "${dir}" DIRECTORY GUARD FUNCTION RESULT_VARIABLE ignored)
    if(NOT EXISTS "${program}")
      string(MD5 work "${CMAKE_BINARY_DIR}")
      file(MAKE_DIRECTORY "${dir}/${work}")
      _ibdetect_compile("${command}" "${program}" "${dir}/${work}" "${arg_UNITS}" "${arg_FLAGS}" "${arg_LIBRARIES}")
      file(REMOVE_RECURSE "${dir}/${work}")
    endif()
    file(LOCK "${dir}" DIRECTORY RELEASE RESULT_VARIABLE ignored)
    if(EXISTS "${program}")
      set(program "${program}" PARENT_SCOPE)
      return()
    endif()
    string(SUBSTRING "${error}" 0 1000 error)
    string(STRIP "${error}" error)
    string(REPLACE "\n" "\n    " error "${error}")
    string(APPEND failures "\n  ${compiler}: ${error}")
  endforeach()
  set(program "" PARENT_SCOPE)
  set(failures "${failures}" PARENT_SCOPE)
endfunction()

# Sets `out` to an ib-detect-traffic built against the files that pass `build`, if any do.
function(_ibdetect_bootstrap_traffic out program)
  get_property(binary_dir GLOBAL PROPERTY _ibdetect_binary_dir)
  set(link_only TRUE)
  set(failure "")
  _ibdetect_run("${program}" "" "" "" "${binary_dir}/verbs.cmake")
  if(NOT failure STREQUAL "")
    return()
  endif()
  include("${binary_dir}/verbs.cmake")
  if(NOT IBDetect_build_FOUND)
    return()
  endif()
  _ibdetect_sources(traffic traffic/*.cpp)
  _ibdetect_provide(ib-detect-traffic UNITS traffic FLAGS "-I${IBDetect_VERBS_INCLUDE_DIR}"
    LIBRARIES "${IBDetect_VERBS_LIBRARY}" -Wl,--allow-shlib-undefined
    INPUTS "${IBDetect_VERBS_INCLUDE_DIR}/infiniband/verbs.h" "${IBDetect_VERBS_LIBRARY}")
  if(program STREQUAL "" AND NOT IBDetect_FIND_QUIETLY)
    message(WARNING "IBDetect: ib-detect-traffic could not be compiled.${failures}")
  endif()
  set(${out} "${program}" PARENT_SCOPE)
endfunction()

# Call it from the package's config file. With `out_program` empty, the package is marked not found.
function(_ibdetect_bootstrap out_program out_traffic_program)
  get_property(source_dir GLOBAL PROPERTY _ibdetect_source_dir)
  include("${source_dir}/cmake/sources.cmake")
  # Two halves that take about the same time.
  set(lower ${IBDETECT_CORE_SOURCES} ${IBDETECT_BACKEND_SOURCES} ${IBDETECT_JOB_SOURCES})
  set(upper ${lower} ${IBDETECT_CMAKE_PROGRAM_SOURCES})
  list(FILTER lower INCLUDE REGEX "^(support|host|probe)/")
  list(REMOVE_ITEM upper ${lower})

  _ibdetect_first(target IBDETECT_TARGET ENV{IBDETECT_TARGET})
  if(target STREQUAL "")
    list(APPEND lower ${IBDETECT_NO_SNAPSHOT_SOURCES})
    _ibdetect_provide(ib-detect-cmake UNITS lower upper)
  else()
    _ibdetect_find_json(json_dir)
    if(json_dir STREQUAL "")
      message(FATAL_ERROR "IBDetect: IBDETECT_TARGET needs nlohmann-json 3.9 or later to read snapshots. "
        "Install nlohmann-json3-dev (apt), json-devel (dnf) or nlohmann_json (conda), or set "
        "IBDETECT_JSON_INCLUDE_DIR to the folder that holds nlohmann/json.hpp.")
    endif()
    _ibdetect_provide(ib-detect-cmake UNITS lower upper IBDETECT_SNAPSHOT_SOURCES
      FLAGS "-I${json_dir}" INPUTS "${IBDETECT_JSON_INCLUDE_DIR}/nlohmann/json.hpp")
  endif()
  set(${out_program} "${program}" PARENT_SCOPE)
  set(${out_traffic_program} "" PARENT_SCOPE)
  if(program STREQUAL "")
    string(CONCAT message "IBDetect needs a C++17 compiler for the build machine (gcc 8 or later, "
      "or clang). Install one, or name it in IBDETECT_HOST_CXX. These were tried:${failures}")
    set(IBDetect_ENABLED FALSE PARENT_SCOPE)
    set(IBDetect_FOUND FALSE PARENT_SCOPE)
    set(IBDetect_NOT_FOUND_MESSAGE "${message}" PARENT_SCOPE)
    return()
  endif()

  set(components "")
  if(TARGET IBDetect::config)
    get_property(components TARGET IBDetect::config PROPERTY _ibdetect_components)
  endif()
  list(APPEND components ${IBDetect_FIND_COMPONENTS})
  # For another machine, the result of `traffic` comes from its snapshot.
  if("traffic" IN_LIST components AND target STREQUAL "" AND NOT CMAKE_CROSSCOMPILING)
    set(traffic_program "")
    _ibdetect_bootstrap_traffic(traffic_program "${program}")
    set(${out_traffic_program} "${traffic_program}" PARENT_SCOPE)
  endif()
endfunction()
