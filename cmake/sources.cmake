# Sorts the sources by who compiles them. The paths are relative to src/.
# A FetchContent user compiles the core, its parts and the CMake program, which therefore use only
# C++23 and POSIX.

get_filename_component(src "${CMAKE_CURRENT_LIST_DIR}/../src" ABSOLUTE)
string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${src}")
# A parent project's build must not pay for watching our folders.
set(watch "")
if(PROJECT_NAME STREQUAL "IBDetect")
  set(watch CONFIGURE_DEPENDS)
endif()
file(GLOB_RECURSE files RELATIVE "${src}" ${watch} "${pattern}/*")

function(_ibdetect_sources name regex)
  list(FILTER files INCLUDE REGEX "^(${regex})$")
  set(IBDETECT_${name}_SOURCES "${files}" PARENT_SCOPE)
endfunction()

_ibdetect_sources(HEADER ".*\\.(h|def)")
# A folder inside one of these is a part that not every FetchContent user compiles; see checks.def.
_ibdetect_sources(CORE "(support|model|host|toolchain|checks|probe|verdict|detect)/.*\\.cpp")
list(REMOVE_ITEM IBDETECT_CORE_SOURCES detect/without_snapshots.cpp)
# The program that the CMake package runs.
_ibdetect_sources(CMAKE_PROGRAM
  "(cli/cmake_.*|cli/interrupt|plan/build.*|plan/project|plan/project_facts|plan/.*/.*|render/cmake|render/wording)\\.cpp")
_ibdetect_sources(TRAFFIC "traffic/.*\\.cpp")

# The core needs one of these two lists; the first needs nlohmann-json.
_ibdetect_sources(SNAPSHOT "snapshot/(format|reader|recorded_settings|replay)\\.cpp")
set(IBDETECT_NO_SNAPSHOT_SOURCES snapshot/unavailable.cpp)

# What only the command line uses.
_ibdetect_sources(COMMAND "(job|snapshot|cluster|fabric|plan|render)/.*\\.cpp")
list(REMOVE_ITEM IBDETECT_COMMAND_SOURCES ${IBDETECT_SNAPSHOT_SOURCES} ${IBDETECT_NO_SNAPSHOT_SOURCES})
