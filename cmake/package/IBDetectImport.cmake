# Makes the imported targets from the program's answer. Every call of find_package() comes here,
# because a target that a subdirectory imported is invisible to its parent.

# Gives the target's users the macros. CMake then refuses a program that would get two values of one.
function(_ibdetect_publish_macros target macros)
  foreach(macro IN LISTS macros)
    string(REGEX MATCH "(.*)=(.*)" ignored ${macro})
    set_property(TARGET ${target} PROPERTY INTERFACE_${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
    set_property(TARGET ${target} APPEND PROPERTY COMPATIBLE_INTERFACE_STRING ${CMAKE_MATCH_1})
  endforeach()
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS ${macros})
endfunction()

function(_ibdetect_set_config_macros macros)
  set_target_properties(IBDetect::config PROPERTIES
    _ibdetect_macros "${macros}" INTERFACE_COMPILE_DEFINITIONS "" COMPATIBLE_INTERFACE_STRING "")
  _ibdetect_publish_macros(IBDetect::config "${macros}")
endfunction()

# Runs when the directory that made IBDetect::config ends. A library that passes that target on to
# its users gets the target's content in its place, so that an export holds the built values.
function(_ibdetect_keep_verdict dir)
  get_property(targets DIRECTORY "${dir}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(libraries TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    if("IBDetect::config" IN_LIST libraries)
      get_target_property(verbs IBDetect::config INTERFACE_LINK_LIBRARIES)
      list(TRANSFORM libraries REPLACE "^IBDetect::config$" "${verbs}")
      set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES ${libraries})
      get_target_property(macros IBDetect::config _ibdetect_macros)
      _ibdetect_publish_macros(${target} "${macros}")
    endif()
  endforeach()
  get_property(subdirectories DIRECTORY "${dir}" PROPERTY SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    _ibdetect_keep_verdict("${subdirectory}")
  endforeach()
endfunction()

# Stops unless `file` lies in the folder from which every earlier call, anywhere in the build, took
# its file of that kind. A program may link targets from any of their directories.
function(_ibdetect_agree_on kind file)
  file(REAL_PATH "${file}" folder)
  cmake_path(GET folder PARENT_PATH folder)
  get_property(first_folder GLOBAL PROPERTY _ibdetect_${kind}_folder)
  get_property(first_call GLOBAL PROPERTY _ibdetect_${kind}_call)
  set(call "the call in ${CMAKE_CURRENT_SOURCE_DIR} chose ${file}")
  if("${first_folder}" STREQUAL "")
    set_property(GLOBAL PROPERTY _ibdetect_${kind}_folder "${folder}")
    set_property(GLOBAL PROPERTY _ibdetect_${kind}_call "${call}")
  elseif(NOT first_folder STREQUAL folder)
    message(FATAL_ERROR "IBDetect: a build can use only one rdma-core, but ${first_call}, and now "
      "${call}. Give every find_package(IBDetect) the same search settings, or name one "
      "installation with -DIBDETECT_VERBS_ROOT=PREFIX.")
  endif()
endfunction()

function(_ibdetect_import)
  if("verbs" IN_LIST targets)
    list(GET verbs.libraries 0 library)
    _ibdetect_agree_on(library "${library}")
    if(TARGET IBDetect::verbs)
      get_target_property(earlier IBDetect::verbs INTERFACE_LINK_LIBRARIES)
      list(GET earlier 0 earlier)
      cmake_path(GET earlier FILENAME earlier_name)
      cmake_path(GET library FILENAME name)
      if(NOT earlier_name STREQUAL name)
        message(FATAL_ERROR "IBDetect: IBDetect::verbs is ${earlier} already, and this call chose "
          "${library}. Give every find_package(IBDetect) that sees this target the same flags.")
      endif()
    endif()
  endif()
  foreach(name verbs headers)
    if(name IN_LIST targets)
      _ibdetect_agree_on(header "${${name}.include_dir}/infiniband/verbs.h")
    endif()
  endforeach()
  foreach(name IN LISTS targets)
    if(NOT TARGET IBDetect::${name})
      add_library(IBDetect::${name} INTERFACE IMPORTED)
    endif()
    set_target_properties(IBDetect::${name} PROPERTIES
      INTERFACE_INCLUDE_DIRECTORIES "${${name}.include_dir}"
      INTERFACE_LINK_LIBRARIES "${${name}.libraries}"
      INTERFACE_COMPILE_DEFINITIONS "${${name}.definitions}")
  endforeach()
  # CMake gives no RPATH to a folder on LIBRARY_PATH, and the loader would take another copy.
  if(NOT run_path STREQUAL "" AND NOT CMAKE_SYSROOT AND NOT CMAKE_SKIP_RPATH)
    set(implicit_dirs ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
    if(run_path IN_LIST implicit_dirs)
      set_property(TARGET IBDetect::verbs PROPERTY INTERFACE_LINK_OPTIONS "LINKER:-rpath,${run_path}")
    endif()
  endif()

  if(NOT TARGET IBDetect::config)
    add_library(IBDetect::config INTERFACE IMPORTED)
    cmake_language(DEFER CALL _ibdetect_keep_verdict "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  set_target_properties(IBDetect::config PROPERTIES INTERFACE_LINK_LIBRARIES "${config_libraries}")
  get_property(follows_gloo TARGET IBDetect::config PROPERTY _ibdetect_follows_gloo)
  if(follows_gloo)
    set(macros "${gloo_macros}")
  endif()
  _ibdetect_set_config_macros("${macros}")

  # Later calls and the commands need these, and see the same directories as the target does.
  list(TRANSFORM gloo PREPEND gloo. OUTPUT_VARIABLE gloo_values)
  foreach(name program chosen pairs memory private_verbs_dir gloo gloo_macros gloo_remarks gloo_stops ${gloo_values})
    set_property(TARGET IBDetect::config PROPERTY _ibdetect_${name} "${${name}}")
  endforeach()
  set_property(TARGET IBDetect::config PROPERTY _ibdetect_components "${IBDetect_FIND_COMPONENTS}")
endfunction()
