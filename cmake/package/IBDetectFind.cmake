#[[ Runs the probe for find_package(IBDetect), and hands on what it wrote. It decides nothing.

Components  build device port traffic gloo cuda rocm ipu gpudirect: the checks
            link: for find_dependency(); tests only the library, and looks at no hardware
Settings    IBDETECT_MODE IBDETECT_VERBS_ROOT IBDETECT_DEVINFO IBDETECT_TIMEOUT
            IBDETECT_COMPILER IBDETECT_SYSROOT IBDETECT_TARGET
Results     IBDetect_ENABLED IBDetect_REASON IBDetect_<check>_FOUND
            IBDetect_VERBS_{INCLUDE_DIR,LIBRARY,VERSION}
            IBDetect_<backend>_{VERSION,ROOT,COMPILER,ARCHITECTURES}
            IBDetect_<part>_{VERSION,INCLUDE_DIR,LIBRARY}
Targets     IBDetect::config IBDetect::verbs IBDetect::poplar IBDetect::popart
Commands    ibdetect_configure_gloo() ibdetect_add_machine_tests()
]]
cmake_policy(PUSH)
cmake_policy(VERSION 3.16...3.31)

include("${CMAKE_CURRENT_LIST_DIR}/IBDetectImport.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/IBDetectGloo.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/IBDetectMachineTests.cmake")

# Includes a file and keeps its variables to itself.
function(_ibdetect_include file)
  include("${file}")
endfunction()

# Sets `out` to the first of the named variables that has a value. ENV{NAME} is a name too.
function(_ibdetect_first out)
  foreach(name IN LISTS ARGN)
    if(name MATCHES "^ENV{(.*)}$")
      set(value "$ENV{${CMAKE_MATCH_1}}")
    else()
      set(value "${${name}}")
    endif()
    if(NOT value STREQUAL "" AND NOT value MATCHES "-NOTFOUND$")
      set(${out} "${value}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${out} "" PARENT_SCOPE)
endfunction()

# Makes each relative path in the named lists start at the top source directory.
function(_ibdetect_from_source_dir)
  foreach(name IN LISTS ARGN)
    string(REGEX REPLACE ";([^/;])" ";<source>/\\1" paths ";${${name}}")
    string(REPLACE ";<source>/" ";${CMAKE_SOURCE_DIR}/" paths "${paths}")
    string(SUBSTRING "${paths}" 1 -1 paths)
    set(${name} "${paths}" PARENT_SCOPE)
  endforeach()
endfunction()

# Sets compiler, flags (as a shell would read them) and flag_list to those of the calling project.
function(_ibdetect_toolchain)
  _ibdetect_first(compiler IBDETECT_COMPILER ENV{IBDETECT_COMPILER})
  set(flags "")
  set(flag_list "")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  foreach(lang CXX C)
    if(NOT compiler STREQUAL "" OR NOT CMAKE_${lang}_COMPILER_LOADED)
      continue()
    endif()
    set(compiler "${CMAKE_${lang}_COMPILER}")
    string(JOIN " " flags "${CMAKE_${lang}_COMPILER_ARG1}" "${CMAKE_${lang}_FLAGS}"
      "${CMAKE_${lang}_FLAGS_${config}}" "${CMAKE_EXE_LINKER_FLAGS}" "${CMAKE_EXE_LINKER_FLAGS_${config}}")
    foreach(option TARGET EXTERNAL_TOOLCHAIN)
      if(CMAKE_${lang}_COMPILER_${option} AND CMAKE_${lang}_COMPILE_OPTIONS_${option})
        list(APPEND flag_list "${CMAKE_${lang}_COMPILE_OPTIONS_${option}}${CMAKE_${lang}_COMPILER_${option}}")
      endif()
    endforeach()
  endforeach()
  set(compiler "${compiler}" PARENT_SCOPE)
  set(flags "${flags}" PARENT_SCOPE)
  set(flag_list "${flag_list}" PARENT_SCOPE)
endfunction()

# Writes the program's answer to `result_file`. Sets `failure` if it could not be run.
function(_ibdetect_run program traffic_program require with result_file)
  _ibdetect_toolchain()
  _ibdetect_users_use_ibverbs(use_ibverbs)
  _ibdetect_first(sysroot IBDETECT_SYSROOT ENV{IBDETECT_SYSROOT} CMAKE_SYSROOT_LINK CMAKE_SYSROOT)
  _ibdetect_first(target IBDETECT_TARGET ENV{IBDETECT_TARGET})
  _ibdetect_first(gloo_root Gloo_DIR Gloo_ROOT)
  _ibdetect_first(cuda_root CMAKE_CUDA_COMPILER_TOOLKIT_ROOT CUDAToolkit_ROOT)
  _ibdetect_first(rocm_root CMAKE_HIP_COMPILER_ROCM_ROOT hip_ROOT ROCM_PATH)
  _ibdetect_first(poplar_root POPLAR_DIR POPLAR_SDK_DIR)
  set(ignored_dirs ${CMAKE_IGNORE_PATH} ${CMAKE_SYSTEM_IGNORE_PATH})
  foreach(prefix IN LISTS CMAKE_IGNORE_PREFIX_PATH CMAKE_SYSTEM_IGNORE_PREFIX_PATH)
    foreach(dir include lib lib64 "lib/${CMAKE_LIBRARY_ARCHITECTURE}")
      list(APPEND ignored_dirs "${prefix}/${dir}")
    endforeach()
  endforeach()
  set(prefixes "${CMAKE_PREFIX_PATH}")
  foreach(root IN LISTS CMAKE_FIND_ROOT_PATH)
    string(APPEND prefixes ";${root};${root}/usr")
  endforeach()

  _ibdetect_first(verbs_root IBDETECT_VERBS_ROOT ENV{IBDETECT_VERBS_ROOT})
  _ibdetect_first(devinfo IBDETECT_DEVINFO ENV{IBDETECT_DEVINFO})
  if(NOT EXISTS "${target}")
    string(REPLACE "," ";" target "${target}")
  endif()
  # The program runs in the build folder, where compiler flags may leave files.
  _ibdetect_from_source_dir(verbs_root sysroot target prefixes)
  if(devinfo MATCHES "/")
    _ibdetect_from_source_dir(devinfo)
  endif()

  get_filename_component(result_dir "${result_file}" DIRECTORY)
  file(MAKE_DIRECTORY "${result_dir}")
  execute_process(
    COMMAND "${program}" "mode=${IBDETECT_MODE}" "link_only=${link_only}" "require=${require}" "with=${with}"
      "verbs_root=${verbs_root}" "devinfo=${devinfo}" "timeout=${IBDETECT_TIMEOUT}"
      "target=${target}" "traffic_program=${traffic_program}" "use_ibverbs=${use_ibverbs}"
      "compiler=${compiler}" "flags=${flags}" "flag_list=${flag_list}" "sysroot=${sysroot}"
      "cross=${CMAKE_CROSSCOMPILING}" "prefixes=${prefixes}" "library_dirs=${CMAKE_LIBRARY_PATH}"
      "include_dirs=${CMAKE_INCLUDE_PATH}" "ignored_dirs=${ignored_dirs}" "gloo_root=${gloo_root}"
      "cuda_root=${cuda_root}" "cuda_compiler=${CMAKE_CUDA_COMPILER}"
      "cuda_host_compiler=${CMAKE_CUDA_HOST_COMPILER}" "cuda_architectures=${CMAKE_CUDA_ARCHITECTURES}"
      "rocm_root=${rocm_root}" "hip_architectures=${CMAKE_HIP_ARCHITECTURES}" "poplar_root=${poplar_root}"
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
    RESULT_VARIABLE exit_status OUTPUT_FILE "${result_file}" ERROR_VARIABLE error)
  if(exit_status EQUAL 2)
    message(FATAL_ERROR "IBDetect: ${error}")
  elseif(NOT exit_status EQUAL 0)
    set(failure "${program} could not be run (${exit_status}). ${error}" PARENT_SCOPE)
  endif()

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${program}")
  foreach(snapshot IN LISTS target)
    if(IS_DIRECTORY "${snapshot}")
      file(GLOB snapshot CONFIGURE_DEPENDS "${snapshot}/*.json")
    elseif(NOT EXISTS "${snapshot}")
      continue()
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${snapshot})
  endforeach()
endfunction()

# Call it from the package's config file; it sets its results there.
function(_ibdetect_find program traffic_program)
  set(require "")
  set(with "")
  set(link_only FALSE)
  set(failure "")
  # An earlier call's components stay, so that IBDetect::config never loses a definition.
  if(TARGET IBDetect::config)
    get_property(with TARGET IBDetect::config PROPERTY _ibdetect_components)
  endif()
  foreach(component IN LISTS IBDetect_FIND_COMPONENTS)
    if(component STREQUAL "link")
      if(IBDetect_FIND_COMPONENTS STREQUAL "link" AND NOT TARGET IBDetect::config)
        set(link_only TRUE)
      else()
        list(APPEND with build)
      endif()
    elseif(NOT component MATCHES "^(build|device|port|traffic|gloo|cuda|rocm|ipu|gpudirect)$")
      set(failure "'${component}' is not a component. They are: build, device, port, traffic, gloo, cuda, rocm, ipu, gpudirect and link.")
    elseif(IBDetect_FIND_REQUIRED_${component})
      list(APPEND require ${component})
    else()
      list(APPEND with ${component})
    endif()
  endforeach()

  set(result_file "${CMAKE_BINARY_DIR}/CMakeFiles/IBDetect/result.cmake")
  file(REMOVE "${result_file}")
  if(failure STREQUAL "")
    string(REPLACE ";" "," require_text "${require}")
    string(REPLACE ";" "," with_text "${with}")
    _ibdetect_run("${program}" "${traffic_program}" "${require_text}" "${with_text}" "${result_file}")
  endif()
  if(NOT failure STREQUAL "")
    set(IBDetect_ENABLED FALSE PARENT_SCOPE)
    set(IBDetect_FOUND FALSE PARENT_SCOPE)
    set(IBDetect_NOT_FOUND_MESSAGE "${failure}" PARENT_SCOPE)
    return()
  endif()

  # Sets every result, and: results, status, warning, unmet, mode_unmet and verbs_dir.
  include("${result_file}")
  foreach(name IN LISTS results)
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
  set(IBDetect_link_FOUND ${IBDetect_build_FOUND} PARENT_SCOPE)
  if(link_only)
    set(unmet "")
  elseif(mode_unmet)
    message(FATAL_ERROR "IBDetect: ${status}\n${unmet}")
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

  # CMake's own FindCUDAToolkit, and HIP's own package, then use the roots that were found.
  if(IBDetect_cuda_FOUND AND NOT DEFINED CUDAToolkit_ROOT)
    set(CUDAToolkit_ROOT "${IBDetect_cuda_ROOT}" PARENT_SCOPE)
  endif()
  if(IBDetect_rocm_FOUND AND NOT DEFINED hip_ROOT)
    set(hip_ROOT "${IBDetect_rocm_ROOT}" PARENT_SCOPE)
  endif()
  _ibdetect_import("${verbs_dir}" ${require} ${with})
endfunction()

cmake_policy(POP)
