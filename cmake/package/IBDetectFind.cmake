#[[ Runs the probe for find_package(IBDetect), and hands on what it wrote. It decides nothing.

IBDetectTables.cmake lists the components and the settings, and docs/cmake.md explains them.

Results     IBDetect_ENABLED IBDetect_REASON IBDetect_<component>_FOUND
            IBDetect_<VERBS, a companion or a part>_{VERSION,INCLUDE_DIR,LIBRARY}
            IBDetect_<backend>_{VERSION,ROOT,COMPILER,ARCHITECTURES}
Targets     IBDetect::config IBDetect::verbs IBDetect::headers IBDetect::<companion>
            IBDetect::poplar IBDetect::popart
Commands    ibdetect_check() ibdetect_target_link() ibdetect_configure_gloo() ibdetect_add_machine_tests()
]]
include_guard(GLOBAL)
cmake_policy(VERSION 4.4)

include("${CMAKE_CURRENT_LIST_DIR}/IBDetectAsk.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/IBDetectCheck.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/IBDetectExport.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/IBDetectGloo.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/IBDetectImport.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/IBDetectMachineTests.cmake")

# Shows the settings in cmake-gui. Each entry starts empty, so that no result of ours and no value
# from the environment is ever kept as if the user had chosen it.
function(_ibdetect_declare_settings)
  foreach(name IN LISTS settings)
    if(DEFINED CACHE{${name}} OR NOT DEFINED ${name})
      set(${name} "" CACHE STRING "${${name}.help}")
      if(DEFINED ${name}.choices)
        set_property(CACHE ${name} PROPERTY STRINGS "${${name}.choices}")
      endif()
    endif()
  endforeach()
endfunction()

# Does what add_feature_info() does, but replaces the entry of an earlier call.
function(_ibdetect_list_feature)
  foreach(list ENABLED_FEATURES DISABLED_FEATURES)
    get_property(features GLOBAL PROPERTY ${list})
    list(REMOVE_ITEM features InfiniBand)
    set_property(GLOBAL PROPERTY ${list} "${features}")
  endforeach()
  set(list DISABLED_FEATURES)
  if(results.IBDetect_ENABLED)
    set(list ENABLED_FEATURES)
  endif()
  set_property(GLOBAL APPEND PROPERTY ${list} InfiniBand)
  set_property(GLOBAL PROPERTY _CMAKE_InfiniBand_DESCRIPTION "the ibverbs transport: ${results.IBDetect_REASON}")
endfunction()

#[[ Call it from the package's config file; it sets its results there.

The paths start at the install prefix. Empty ones mean that the programs are first compiled from
the sources of a subproject.
]]
function(_ibdetect_find program traffic_program)
  set(package_dir "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  include("${package_dir}/IBDetectTables.cmake")
  _ibdetect_declare_settings()
  _ibdetect_gather_question()
  set(result_file "${CMAKE_BINARY_DIR}/CMakeFiles/IBDetect/result.cmake")
  file(REMOVE "${result_file}")
  set(failure "")

  _ibdetect_first_mode()
  if(NOT CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux" OR NOT "${CMAKE_SYSTEM_NAME}" MATCHES "^(Linux)?$" OR
     (mode MATCHES "${mode.off}" AND "${required}${optional}${earlier}" MATCHES "^(${transport_mark})?$"))
    include("${package_dir}/IBDetectDisabled.cmake")
  else()
    if(program STREQUAL "")
      _ibdetect_bootstrap()
    else()
      file(REAL_PATH "${package_dir}/../../.." prefix)
      cmake_path(ABSOLUTE_PATH program BASE_DIRECTORY "${prefix}")
      cmake_path(ABSOLUTE_PATH traffic_program BASE_DIRECTORY "${prefix}")
    endif()
    if(failure STREQUAL "")
      _ibdetect_run("${program}" "${result_file}")
    endif()
    if(failure STREQUAL "")
      include("${result_file}")  # src/render/cmake.cpp names the variables that it sets
    endif()
  endif()
  if(NOT failure STREQUAL "")
    set(IBDetect_ENABLED FALSE PARENT_SCOPE)
    set(IBDetect_FOUND FALSE PARENT_SCOPE)
    set(IBDetect_NOT_FOUND_MESSAGE "${failure}" PARENT_SCOPE)
    return()
  endif()

  if(NOT fatal STREQUAL "")
    message(FATAL_ERROR "IBDetect: ${status}\n${fatal}")
  endif()
  if(NOT IBDetect_FIND_QUIETLY)
    message(STATUS "IBDetect: ${status}")
  endif()
  if(NOT warning STREQUAL "")
    message(WARNING "IBDetect: ${warning}")
  endif()
  if(NOT unmet STREQUAL "")
    set(IBDetect_FOUND FALSE PARENT_SCOPE)
    set(IBDetect_NOT_FOUND_MESSAGE "${unmet}" PARENT_SCOPE)
  endif()
  foreach(name IN LISTS results)
    set("${name}" "${results.${name}}" PARENT_SCOPE)
  endforeach()
  foreach(name IN LISTS steering)
    _ibdetect_note_as_ours(${name} "${steering.${name}}")
    set(${name} "${steering.${name}}" PARENT_SCOPE)
  endforeach()
  foreach(name IN LISTS remembered)
    _ibdetect_note_as_ours(${name} "${remembered.${name}}")
    set(${name} "${remembered.${name}}" CACHE INTERNAL "")
  endforeach()
  foreach(snapshot IN LISTS snapshots)
    if(IS_DIRECTORY "${snapshot}")
      file(GLOB snapshot CONFIGURE_DEPENDS "${snapshot}/*.json")
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${snapshot})
  endforeach()
  if(is_about_transport)
    _ibdetect_list_feature()
  endif()
  _ibdetect_import()
  # find_dependency() calls us only for the first package that asks, so all are checked at the end.
  if("link" IN_LIST IBDetect_FIND_COMPONENTS AND CMAKE_PARENT_LIST_FILE MATCHES "(Config|-config)\\.cmake$")
    cmake_language(DEFER CALL _ibdetect_refuse_exports_without_macros)
  endif()
endfunction()
