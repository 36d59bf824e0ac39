# Collects what the calling project has set, and puts the question to the program.
# src/plan/build_question.h lists the keys.

# Records that we are about to set a variable, so that a later call still sees the user's own value.
function(_ibdetect_note_as_ours name value)
  _ibdetect_users_value(${name})
  set_property(GLOBAL PROPERTY _ibdetect_users_${name} "${users_value}")
  set_property(GLOBAL PROPERTY _ibdetect_ours_${name} "${value}")
endfunction()

# Sets `users_value` to the variable's value, unless that came from us or from Gloo's defaults.
# A switch that holds any of CMake's truth values comes out as ON or OFF.
function(_ibdetect_users_value name)
  set(value "${${name}}")
  get_property(ours GLOBAL PROPERTY _ibdetect_ours_${name})
  if(DEFINED ours AND value STREQUAL ours)
    get_property(value GLOBAL PROPERTY _ibdetect_users_${name})
  elseif(name IN_LIST _IBDETECT_LEFT_TO_GLOO AND NOT value AND "$CACHE{${name}}" STREQUAL value)
    # Gloo has cached its default, unless the user has since given one with -D.
    get_property(help CACHE ${name} PROPERTY HELPSTRING)
    if(help MATCHES "command line")
      list(REMOVE_ITEM _IBDETECT_LEFT_TO_GLOO ${name})
      set(_IBDETECT_LEFT_TO_GLOO "${_IBDETECT_LEFT_TO_GLOO}" CACHE INTERNAL "")
    elseif(DEFINED CACHE{${name}})
      set(value "")
    endif()
  endif()
  if(name MATCHES "(^|_)USE_|^IBDETECT_MODE$|^CMAKE_(CROSSCOMPILING|SKIP_RPATH)$" AND NOT value STREQUAL "")
    if(NOT value)
      set(value OFF)
    elseif("${value}")
      set(value ON)
    endif()
  endif()
  set(users_value "${value}" PARENT_SCOPE)
endfunction()

# Sets `pairs` to the user's own values of the variables that the program reads, as one argument.
function(_ibdetect_gather_variables)
  string(ASCII 30 separator)
  set(pairs "")
  foreach(name IN LISTS variables)
    if(NOT "${${name}}" STREQUAL "")
      _ibdetect_users_value(${name})
      if(NOT "${users_value}" STREQUAL "")
        string(APPEND pairs "${name}=${users_value}${separator}")
      endif()
    endif()
  endforeach()
  set(pairs "${pairs}" PARENT_SCOPE)
endfunction()

# Sets `pairs`, and the lists of components `required`, `optional` and `earlier`.
macro(_ibdetect_gather_question)
  _ibdetect_gather_variables()
  set(required "")
  set(optional "")
  set(earlier "")
  foreach(component IN LISTS IBDetect_FIND_COMPONENTS)
    if(IBDetect_FIND_REQUIRED_${component})
      list(APPEND required "${component}")
    else()
      list(APPEND optional "${component}")
    endif()
  endforeach()
  if(TARGET IBDetect::config)
    get_target_property(earlier IBDetect::config _ibdetect_memory)
  endif()
endmacro()

# Sets `mode` and `mode_source` from the first variable that gives a mode, or to empty strings.
function(_ibdetect_first_mode)
  foreach(source IN LISTS mode_sources)
    set(users_value "")
    if(source MATCHES "^ENV:(.*)")
      set(source ${CMAKE_MATCH_1})
      set(users_value "$ENV{${source}}")
    elseif(DEFINED ${source})
      _ibdetect_users_value(${source})
    endif()
    string(STRIP "${users_value}" mode)
    string(TOLOWER "${mode}" mode)
    # "auto" in our own setting is a choice. In another project's switch it is none.
    if(NOT mode STREQUAL "" AND (source IN_LIST settings OR NOT mode STREQUAL "auto"))
      set(mode_source ${source})
      return(PROPAGATE mode mode_source)
    endif()
  endforeach()
  set(mode "" PARENT_SCOPE)
  set(mode_source "" PARENT_SCOPE)
endfunction()

# Writes the program's answer to `result_file`. Sets `failure` if it could not be run.
function(_ibdetect_run program result_file)
  set(compiler "")
  set(flags "")
  set(flag_list "")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  foreach(lang CXX C)
    if(CMAKE_${lang}_COMPILER_LOADED)
      set(compiler "${CMAKE_${lang}_COMPILER}")
      string(JOIN " " flags "${CMAKE_${lang}_COMPILER_ARG1}" "${CMAKE_${lang}_FLAGS}"
        "${CMAKE_${lang}_FLAGS_${config}}" "${CMAKE_EXE_LINKER_FLAGS}" "${CMAKE_EXE_LINKER_FLAGS_${config}}")
      foreach(option TARGET EXTERNAL_TOOLCHAIN)
        if(CMAKE_${lang}_COMPILER_${option} AND CMAKE_${lang}_COMPILE_OPTIONS_${option})
          list(APPEND flag_list "${CMAKE_${lang}_COMPILE_OPTIONS_${option}}${CMAKE_${lang}_COMPILER_${option}}")
        endif()
      endforeach()
      break()
    endif()
  endforeach()
  # Of the directory's own options, only these change which files are linked.
  get_directory_property(options LINK_OPTIONS)
  list(FILTER options INCLUDE REGEX "^--?static(-pie)?$")
  list(APPEND flag_list ${options})

  set(own_dir "${CMAKE_BINARY_DIR}/CMakeFiles/IBDetect")
  file(MAKE_DIRECTORY "${own_dir}")
  # It runs in the build folder, because compiler flags may leave files there.
  execute_process(
    COMMAND "${program}" "required=${required}" "optional=${optional}" "earlier=${earlier}"
      "compiler=${compiler}" "flags=${flags}" "flag_list=${flag_list}"
      "traffic_program=${traffic_program}" "proof_dir=${own_dir}/proof" "${pairs}"
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
    RESULT_VARIABLE exit_status OUTPUT_FILE "${result_file}" ERROR_VARIABLE error)
  if(exit_status EQUAL 2)
    message(FATAL_ERROR "IBDetect: ${error}")
  elseif(NOT exit_status EQUAL 0)
    set(failure "${program} could not be run (${exit_status}). ${error}" PARENT_SCOPE)
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${program}")
endfunction()
