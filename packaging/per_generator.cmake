# CPack reads this once for each generator. The tarball takes the static programs.
if(CPACK_GENERATOR STREQUAL "TGZ" AND CPACK_INSTALL_CMAKE_PROJECTS)
  if(NOT CPACK_IBDETECT_HAVE_STATIC)
    message(FATAL_ERROR "The tarball needs a static C library (libc6-dev; glibc-static and "
      "libstdc++-static), and a build without sanitizers.")
  endif()
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_dir)
  set(CPACK_INSTALL_CMAKE_PROJECTS "${build_dir};IBDetect;Unspecified;/;${build_dir};IBDetect;static;/")
elseif(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/debian_documents.cmake")
endif()
