# The compiler and the language settings for our own code.

# Sets `out` to why the C++ compiler cannot build our code, or to an empty string.
function(_ibdetect_compiler_fault out)
  set(oldest.GNU 16)
  set(oldest.Clang 22)
  set(${out} "")
  if(NOT CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL "${oldest.${CMAKE_CXX_COMPILER_ID}}" OR
     NOT DEFINED oldest.${CMAKE_CXX_COMPILER_ID})
    string(CONCAT ${out} "needs GCC 16 or clang 22, and the C++ compiler is "
      "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}.")
  endif()
  return(PROPAGATE ${out})
endfunction()

# Sets `out` to the flags if a C++ program links with them, and otherwise to an empty string.
function(_ibdetect_usable_link_flags out)
  set(CMAKE_TRY_COMPILE_CONFIGURATION "${CMAKE_BUILD_TYPE}")
  try_compile(links SOURCE_FROM_CONTENT trial.cpp "int main() { try { throw 0; } catch (int) {} }"
    LINK_LIBRARIES ${ARGN} NO_CACHE)
  set(${out} "")
  if(links)
    set(${out} ${ARGN})
  endif()
  return(PROPAGATE ${out})
endfunction()

# For a project of our own. It sets `own_runtime` to the link flags for its programs.
macro(_ibdetect_use_cxx23)
  _ibdetect_compiler_fault(fault)
  if(fault)
    message(FATAL_ERROR "ib-detect ${fault} Name another one in CXX; docs/install.md says where to get it.")
  endif()
  set(CMAKE_CXX_STANDARD 23)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
  # Most of a source file's compile time goes into the standard headers.
  option(CMAKE_UNITY_BUILD "Compile the sources in batches; a linter needs OFF" ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 12 CACHE STRING "How many source files make one batch")
  # The programs must start whatever libstdc++ the loader finds, and this halves their start-up
  # time. Red Hat's compilers come without the archive.
  _ibdetect_usable_link_flags(own_runtime -static-libstdc++ -static-libgcc -Wl,--as-needed)
endmacro()
