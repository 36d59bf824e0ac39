# The manual page and the completion are written by a program, which has to run here.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "Cross build without an emulator: no manual page or bash completion")
else()
  set(page "${CMAKE_CURRENT_BINARY_DIR}/ib-detect.1")
  set(completion "${CMAKE_CURRENT_BINARY_DIR}/ib-detect.bash")
  add_executable(ib-detect-describe describe.cpp ../src/cli/usage.cpp)
  target_link_libraries(ib-detect-describe PRIVATE ibdetect_commands)
  add_custom_command(OUTPUT "${page}" "${completion}"
    COMMAND ib-detect-describe "${PROJECT_VERSION}" "${page}" "${completion}"
    DEPENDS ib-detect-describe COMMENT "Writing the manual page and bash completion" VERBATIM)
  add_custom_target(manual ALL DEPENDS "${page}" "${completion}")
  install(FILES "${page}" ib-detect-traffic.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
  install(FILES "${completion}" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions"
    RENAME ib-detect)
endif()

set(CPACK_PACKAGE_NAME ib-detect)
set(CPACK_PACKAGE_CONTACT "The ib-detect maintainers" CACHE STRING "The .deb's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION "A command, a CMake package and a C++ library that test libibverbs
and the RDMA devices, and configure a build to match.")
set(CPACK_PACKAGE_FILE_NAME "ib-detect-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_SOURCE_DIR}/per_generator.cmake")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/build[^/]*/" "/__pycache__/")
set(CPACK_SOURCE_PACKAGE_FILE_NAME "ib-detect-${PROJECT_VERSION}")

set(CPACK_GENERATOR DEB)
if(TARGET ib-detect-static)
  list(APPEND CPACK_GENERATOR TGZ)
  set(CPACK_IBDETECT_HAVE_STATIC ON)
else()
  message(STATUS "Static programs do not link with these flags and libraries: no tarball")
endif()

# dpkg-shlibdeps would add libibverbs1, and installing the detector would change what it detects.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6)
# The C library that counts is the compiler's, which may be older than this machine's.
find_file(libc_header features.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
if(libc_header)
  file(READ "${libc_header}" libc)
  if(libc MATCHES "define[ \t]+__GLIBC_MINOR__[ \t]+([0-9]+)")
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS " (>= 2.${CMAKE_MATCH_1})")
  endif()
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ibverbs-utils, ibverbs-providers, libibverbs-dev")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
include(CPack)
