#[[ ibdetect_configure_gloo()

Call it after find_package(IBDetect) and before add_subdirectory(gloo). It sets what
`ib-detect flags gloo` prints, for the backends that were asked for. All are normal variables, so
nothing outlives the configure run.
]]
function(ibdetect_configure_gloo)
  if(NOT TARGET IBDetect::config)
    message(FATAL_ERROR "ibdetect_configure_gloo() needs find_package(IBDetect) in this directory or above.")
  endif()
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/IBDetectTables.cmake")

  # The project may have set one of Gloo's switches since it asked.
  _ibdetect_gather_variables()
  get_target_property(asked_with IBDetect::config _ibdetect_pairs)
  if(NOT pairs STREQUAL asked_with)
    get_target_property(asked_for IBDetect::config _ibdetect_components)
    find_package(IBDetect REQUIRED QUIET OPTIONAL_COMPONENTS ${asked_for})
    set(IBDetect_ENABLED "${IBDetect_ENABLED}" PARENT_SCOPE)
    set(IBDetect_REASON "${IBDetect_REASON}" PARENT_SCOPE)
  endif()

  foreach(name gloo gloo_macros gloo_remarks gloo_stops macros copied_to)
    get_property(${name} TARGET IBDetect::config PROPERTY _ibdetect_${name})
  endforeach()
  if(gloo_stops)
    message(FATAL_ERROR "IBDetect: ${gloo_remarks}")
  elseif(NOT "${gloo_remarks}" STREQUAL "")
    message(STATUS "IBDetect: in Gloo, ${gloo_remarks}")
  endif()
  if(copied_to AND NOT macros STREQUAL gloo_macros)
    message(FATAL_ERROR "Call ibdetect_configure_gloo() before ibdetect_target_link(${copied_to} ...), "
      "because it changes the macros to ${gloo_macros}.")
  endif()
  set_property(TARGET IBDetect::config PROPERTY _ibdetect_follows_gloo TRUE)
  _ibdetect_set_config_macros("${gloo_macros}")

  # Gloo caches a default for each switch that is left unset, and that is not the user's choice.
  foreach(name IN LISTS gloo_switches)
    if(NOT DEFINED ${name} AND NOT name IN_LIST gloo AND NOT name IN_LIST _IBDETECT_LEFT_TO_GLOO)
      set(_IBDETECT_LEFT_TO_GLOO ${_IBDETECT_LEFT_TO_GLOO} ${name} CACHE INTERNAL "")
    endif()
  endforeach()
  foreach(name IN LISTS gloo)
    get_property(value TARGET IBDetect::config PROPERTY _ibdetect_gloo.${name})
    _ibdetect_note_as_ours(${name} "${value}")
    set(${name} "${value}" PARENT_SCOPE)
  endforeach()
  # Without it, the option() in a Gloo from before March 2025 discards USE_IBVERBS.
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW PARENT_SCOPE)
endfunction()
