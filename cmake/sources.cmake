# Sorts the sources by folder. The paths are relative to src/.
block(PROPAGATE ibdetect_files)
  cmake_path(SET src NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../src")
  string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${src}")
  # A parent project's build must not pay for watching our folders.
  set(watch "")
  if(PROJECT_NAME STREQUAL "IBDetect")
    set(watch CONFIGURE_DEPENDS)
  endif()
  file(GLOB_RECURSE ibdetect_files RELATIVE "${src}" ${watch} "${pattern}/*")
endblock()

# Moves the .cpp files whose paths start with the regular expression into the list `name`.
macro(_ibdetect_take name regex)
  set(${name} ${ibdetect_files})
  list(FILTER ${name} INCLUDE REGEX "^(${regex}).*[.]cpp$")
  list(REMOVE_ITEM ibdetect_files ${${name}})
endmacro()

set(headers ${ibdetect_files})
list(FILTER headers INCLUDE REGEX "[.](h|def)$")
_ibdetect_take(record_sources snapshot/record/)
# The probe needs one of these two lists; the second needs nlohmann-json.
_ibdetect_take(no_snapshot_sources detect/without_snapshots)
_ibdetect_take(snapshot_sources snapshot/)
_ibdetect_take(probe_sources "(support|model|host|toolchain|checks|detect)/")
# The program that the CMake package runs is the probe and these two lists.
_ibdetect_take(plan_sources "plan/|render/(cmake|wording)")
_ibdetect_take(cmake_program_sources "cli/(cmake_main|interrupt)")
foreach(folder job render cluster fabric traffic cli)
  _ibdetect_take(${folder}_sources ${folder}/)
endforeach()
