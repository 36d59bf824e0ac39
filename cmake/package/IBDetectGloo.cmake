#[[ ibdetect_configure_gloo()

Call it after find_package(IBDetect) and before add_subdirectory(gloo). It sets USE_IBVERBS, and
presets the results of Gloo's own search, IBVERBS_INCLUDE_DIRS and IBVERBS_LIBRARIES, to the files
that passed the link test. All are normal variables, so nothing outlives the configure run.
]]
function(ibdetect_configure_gloo)
  if(NOT DEFINED IBDetect_ENABLED)
    message(FATAL_ERROR "ibdetect_configure_gloo() needs find_package(IBDetect) in this directory or above.")
  endif()
  # Kept, so that a later find_package() does not take our value for the user's.
  _ibdetect_users_use_ibverbs(users)
  set_property(GLOBAL PROPERTY _ibdetect_users_use_ibverbs "was:${users}")

  if(IBDetect_ENABLED)
    set(USE_IBVERBS ON PARENT_SCOPE)
    set(IBVERBS_INCLUDE_DIRS "${IBDetect_VERBS_INCLUDE_DIR}" PARENT_SCOPE)
    set(IBVERBS_LIBRARIES "${IBDetect_VERBS_LIBRARY}" PARENT_SCOPE)
  else()
    set(USE_IBVERBS OFF PARENT_SCOPE)
  endif()
  # Without it, the option() in a Gloo from before March 2025 discards USE_IBVERBS.
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW PARENT_SCOPE)
endfunction()

# Sets `out` to ON or OFF if the user set USE_IBVERBS, and otherwise to an empty string.
function(_ibdetect_users_use_ibverbs out)
  get_property(kept GLOBAL PROPERTY _ibdetect_users_use_ibverbs)
  if("${kept}" MATCHES "^was:(.*)$")
    set(${out} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  elseif("${USE_IBVERBS}" STREQUAL "" OR "${USE_IBVERBS}" MATCHES "^[Aa][Uu][Tt][Oo]$")
    set(${out} "" PARENT_SCOPE)
  elseif(USE_IBVERBS)
    set(${out} ON PARENT_SCOPE)
  else()
    set(${out} OFF PARENT_SCOPE)
  endif()
endfunction()
