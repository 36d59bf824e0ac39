# Sorts the sources by who compiles them. The paths are relative to src/.
# A FetchContent user compiles the first four lists, which therefore use only C++17 and POSIX.

get_filename_component(src "${CMAKE_CURRENT_LIST_DIR}/../src" ABSOLUTE)
set_property(GLOBAL PROPERTY _ibdetect_src "${src}")

function(_ibdetect_sources out)
  get_property(src GLOBAL PROPERTY _ibdetect_src)
  string(REGEX REPLACE "([[*?])" "[\\1]" pattern "${src}")
  list(TRANSFORM ARGN PREPEND "${pattern}/")
  # A parent project's build must not pay for watching our folders.
  set(watch "")
  if(PROJECT_NAME STREQUAL "IBDetect")
    set(watch CONFIGURE_DEPENDS)
  endif()
  file(GLOB files RELATIVE "${src}" ${watch} ${ARGN})
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

_ibdetect_sources(IBDETECT_CORE_SOURCES
  support/*.cpp model/*.cpp host/*.cpp probe/*.cpp verdict/*.cpp detect/*.cpp)
_ibdetect_sources(IBDETECT_PART_SOURCES model/*/*.cpp probe/*/*.cpp verdict/*/*.cpp detect/*/*.cpp)

# The program that the CMake package runs.
_ibdetect_sources(IBDETECT_CMAKE_PROGRAM_SOURCES cli/cmake_*.cpp cli/interrupt.cpp
  plan/build*.cpp plan/project.cpp plan/project_facts.cpp plan/*/*.cpp render/cmake.cpp render/wording.cpp)

# The core needs one of these two lists; the first needs nlohmann-json.
set(IBDETECT_SNAPSHOT_SOURCES
  snapshot/format.cpp snapshot/reader.cpp snapshot/recorded_settings.cpp snapshot/replay.cpp)
set(IBDETECT_NO_SNAPSHOT_SOURCES snapshot/unavailable.cpp)

# What only the command line uses.
_ibdetect_sources(IBDETECT_COMMAND_SOURCES
  snapshot/*.cpp cluster/*.cpp fabric/*.cpp plan/*.cpp plan/*/*.cpp render/*.cpp)
list(REMOVE_ITEM IBDETECT_COMMAND_SOURCES ${IBDETECT_SNAPSHOT_SOURCES} ${IBDETECT_NO_SNAPSHOT_SOURCES})
