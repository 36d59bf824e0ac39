#[[ ibdetect_target_link(<target> PUBLIC|PRIVATE|INTERFACE [<component>...])

Gives the target what IBDetect::config gives now, or else the named components, as plain values. An
export of the target therefore holds what it was built with, and its users need no ib-detect.
]]
function(ibdetect_target_link)
  if(NOT "${ARGV}" MATCHES "^([^;]+);(PUBLIC|PRIVATE|INTERFACE)(;(.+))?$")
    message(FATAL_ERROR "Usage: ibdetect_target_link(<target> PUBLIC|PRIVATE|INTERFACE [<component>...])")
  endif()
  set(target ${CMAKE_MATCH_1})
  set(scope ${CMAKE_MATCH_2})
  set(components "${CMAKE_MATCH_4}")
  if(NOT TARGET ${target})
    message(FATAL_ERROR "ibdetect_target_link: '${target}' is not a target.")
  elseif(NOT TARGET IBDetect::config)
    message(FATAL_ERROR "ibdetect_target_link() needs find_package(IBDetect) in this directory or above.")
  endif()

  set(imported "")
  foreach(component IN LISTS components)
    _ibdetect_target_of("${component}")
    list(APPEND imported ${component_target})
  endforeach()
  if(components STREQUAL "")
    get_target_property(macros IBDetect::config _ibdetect_macros)
    set_property(TARGET IBDetect::config PROPERTY _ibdetect_copied_to ${target})
    if(NOT scope STREQUAL "INTERFACE")
      target_compile_definitions(${target} PRIVATE ${macros})
    endif()
    if(NOT scope STREQUAL "PRIVATE")
      _ibdetect_publish_macros(${target} "${macros}")
    endif()
    get_property(imported TARGET IBDetect::config PROPERTY INTERFACE_LINK_LIBRARIES)
  endif()

  # Archives are searched in order, so libibverbs comes after its companions.
  list(REMOVE_DUPLICATES imported)
  set(links_verbs FALSE)
  foreach(source IN LISTS imported)
    get_property(libraries TARGET ${source} PROPERTY INTERFACE_LINK_LIBRARIES)
    if(source STREQUAL "IBDetect::verbs" OR "IBDetect::verbs" IN_LIST libraries)
      set(links_verbs TRUE)
    endif()
    if(NOT source STREQUAL "IBDetect::verbs")
      _ibdetect_copy_usage(${source} ${target} ${scope})
    endif()
  endforeach()
  if(links_verbs)
    _ibdetect_copy_usage(IBDetect::verbs ${target} ${scope})
  endif()
endfunction()

# Sets `component_target` to the imported target of a component that is part of rdma-core.
function(_ibdetect_target_of component)
  string(REGEX REPLACE "^link$" verbs name "${component}")
  set(libraries "")
  if(TARGET "IBDetect::${name}")
    get_property(libraries TARGET IBDetect::${name} PROPERTY INTERFACE_LINK_LIBRARIES)
  endif()
  if(NOT TARGET "IBDetect::${name}" OR component STREQUAL "config" OR
     NOT (component MATCHES "^(link|headers)$" OR "IBDetect::verbs" IN_LIST libraries))
    message(FATAL_ERROR "ibdetect_target_link: '${component}' is not a library that "
      "find_package(IBDetect) has found. It takes link, headers and the companions, such as mlx5. "
      "Name it as a component in that call, and test IBDetect_${component}_FOUND if it is optional.")
  endif()
  set(component_target IBDetect::${name} PARENT_SCOPE)
endfunction()

# Gives `target` the folder, the files and the options of the imported target `source`.
function(_ibdetect_copy_usage source target scope)
  get_property(libraries TARGET ${source} PROPERTY INTERFACE_LINK_LIBRARIES)
  get_property(include_dir TARGET ${source} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  get_property(options TARGET ${source} PROPERTY INTERFACE_LINK_OPTIONS)
  get_property(private_dir TARGET IBDetect::config PROPERTY _ibdetect_private_verbs_dir)
  list(REMOVE_ITEM libraries IBDetect::verbs)
  # The system's libraries go by their names, which hold on any distribution and in any sysroot.
  if("${private_dir}" STREQUAL "" AND
     (TARGET IBDetect::verbs OR include_dir STREQUAL "${CMAKE_SYSROOT}/usr/include"))
    list(TRANSFORM libraries REPLACE "^/.*/([^/]+)$" "$<BUILD_INTERFACE:\\0>$<INSTALL_INTERFACE:-l:\\1>")
    set(include_dir "$<BUILD_INTERFACE:${include_dir}>")
  endif()
  target_include_directories(${target} SYSTEM ${scope} "${include_dir}")
  target_link_libraries(${target} ${scope} ${libraries})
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
