include(CMakePackageConfigHelpers)

# CMake searches lib64 and lib/<arch> only for some projects, and lib for all of them.
set(package_dir lib/cmake/IBDetect)
set(program_dir "${CMAKE_INSTALL_LIBEXECDIR}/ib-detect")

install(TARGETS ib-detect COMPONENT dynamic)
install(TARGETS ib-detect-cmake DESTINATION "${program_dir}" COMPONENT dynamic)
# The tarball has these in place of the two above.
if(TARGET ib-detect-static)
  install(PROGRAMS "$<TARGET_FILE:ib-detect-static>" TYPE BIN
    RENAME ib-detect COMPONENT static EXCLUDE_FROM_ALL)
  install(PROGRAMS "$<TARGET_FILE:ib-detect-cmake-static>" DESTINATION "${program_dir}"
    RENAME ib-detect-cmake COMPONENT static EXCLUDE_FROM_ALL)
endif()
if(TARGET ib-detect-traffic)
  install(TARGETS ib-detect-traffic)
endif()
install(TARGETS ibdetect EXPORT IBDetectTargets FILE_SET HEADERS)
install(EXPORT IBDetectTargets NAMESPACE IBDetect:: DESTINATION "${package_dir}")

configure_file(cmake/IBDetectConfig.cmake.in IBDetectConfig.cmake @ONLY)
write_basic_package_version_file(IBDetectConfigVersion.cmake
  COMPATIBILITY ${ibdetect_compatibility} ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/IBDetectConfig.cmake"
              "${PROJECT_BINARY_DIR}/IBDetectConfigVersion.cmake"
        DESTINATION "${package_dir}")
install(DIRECTORY cmake/package/ DESTINATION "${package_dir}")

file(RELATIVE_PATH pc_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/ibdetect.pc.in ibdetect.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/ibdetect.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
