#[[ ibdetect_target_link(<target> PUBLIC|PRIVATE|INTERFACE)

Gives the target what IBDetect::config gives now, as plain values. An export of the target
therefore holds the macros that it was built with, and its users need no ib-detect.
]]
function(ibdetect_target_link)
  if(NOT "${ARGV}" MATCHES "^([^;]+);(PUBLIC|PRIVATE|INTERFACE)$")
    message(FATAL_ERROR "Usage: ibdetect_target_link(<target> PUBLIC|PRIVATE|INTERFACE)")
  endif()
  set(target ${CMAKE_MATCH_1})
  set(scope ${CMAKE_MATCH_2})
  if(NOT TARGET ${target})
    message(FATAL_ERROR "ibdetect_target_link: '${target}' is not a target.")
  elseif(NOT TARGET IBDetect::config)
    message(FATAL_ERROR "ibdetect_target_link() needs find_package(IBDetect) in this directory or above.")
  endif()

  get_target_property(macros IBDetect::config _ibdetect_macros)
  set_property(TARGET IBDetect::config PROPERTY _ibdetect_copied_to ${target})
  if(NOT scope STREQUAL "INTERFACE")
    target_compile_definitions(${target} PRIVATE ${macros})
  endif()
  if(NOT scope STREQUAL "PRIVATE")
    _ibdetect_publish_macros(${target} "${macros}")
  endif()

  get_target_property(verbs IBDetect::config INTERFACE_LINK_LIBRARIES)
  if(NOT verbs)
    return()
  endif()
  get_target_property(library ${verbs} INTERFACE_LINK_LIBRARIES)
  get_target_property(include_dir ${verbs} INTERFACE_INCLUDE_DIRECTORIES)
  get_property(options TARGET ${verbs} PROPERTY INTERFACE_LINK_OPTIONS)
  get_target_property(private_dir IBDetect::config _ibdetect_private_verbs_dir)
  # The system's library goes by its name, which holds on any distribution and in any sysroot.
  if(private_dir STREQUAL "")
    cmake_path(GET library FILENAME name)
    set(library "$<BUILD_INTERFACE:${library}>$<INSTALL_INTERFACE:-l:${name}>")
    set(include_dir "$<BUILD_INTERFACE:${include_dir}>")
  endif()
  target_include_directories(${target} SYSTEM ${scope} "${include_dir}")
  target_link_libraries(${target} ${scope} "${library}")
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    set(scope INTERFACE)  # only its users are linked
  endif()
  target_link_options(${target} ${scope} ${options})
endfunction()

# An export that names IBDetect::config does not say which macros its library was built with, and
# ours may differ.
function(_ibdetect_refuse_exports_without_macros)
  get_property(targets DIRECTORY PROPERTY IMPORTED_TARGETS)
  foreach(target IN LISTS targets)
    get_property(libraries TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    if("IBDetect::config" IN_LIST libraries)
      message(FATAL_ERROR "IBDetect: the target ${target} passes IBDetect::config on to its users, so it "
        "does not say whether its library was built with InfiniBand. Build that library again, with "
        "ibdetect_target_link(<target> PUBLIC) in place of its link to IBDetect::config.")
    endif()
  endforeach()
endfunction()
