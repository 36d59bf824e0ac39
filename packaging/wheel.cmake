# A wheel has the whole installation inside the Python module. This adds what goes outside it.

# A launcher in Python would slow the commands, and change the signals and variables that `run` passes on.
foreach(program ib-detect ib-detect-traffic)
  if(TARGET ${program})
    install(TARGETS ${program} DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  endif()
endforeach()

# CMake looks for packages beside each folder on PATH, and so in an active environment. The config
# file there is the module's own, told where the module is.
file(READ "${PROJECT_BINARY_DIR}/IBDetectConfig.cmake" config)
string(REPLACE "{CMAKE_CURRENT_LIST_DIR}" "{_ibdetect_package_dir}" config "${config}")
configure_file(packaging/wheel_config.cmake.in environment/IBDetectConfig.cmake @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/environment/IBDetectConfig.cmake"
              "${PROJECT_BINARY_DIR}/IBDetectConfigVersion.cmake"
        DESTINATION "${SKBUILD_DATA_DIR}/share/cmake/IBDetect")
