find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

add_library(fake_machine STATIC unit/fake_machine.cpp)
target_include_directories(fake_machine PUBLIC unit)
target_link_libraries(fake_machine PUBLIC ibdetect_commands)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
list(FILTER unit_sources EXCLUDE REGEX "/fake_machine.cpp$")
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE fake_machine GTest::gmock_main)
target_compile_definitions(unit_tests PRIVATE IBDETECT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimizing the tests themselves would only slow the build.
target_compile_options(unit_tests PRIVATE -O0)
gtest_discover_tests(unit_tests PROPERTIES LABELS unit DISCOVERY_TIMEOUT 60)

add_subdirectory(fuzz)

# The system's Python, because that is where the distribution installs pytest.
find_program(IBDETECT_PYTHON python3 HINTS /usr/bin)

# The arguments after `cost` go to pytest. CTest starts the tests of the highest cost first.
function(ibdetect_add_pytest name label cost)
  add_test(NAME ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/without-adapters" "${IBDETECT_PYTHON}" -B -m pytest -q ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} COST ${cost} TIMEOUT 3000
    ENVIRONMENT "IBDETECT_TEST_BUILD_DIR=${PROJECT_BINARY_DIR}")
endfunction()

# One test for each file, so that CTest can keep every core busy. The larger files start first.
foreach(suite e2e cmake launch adoption)
  file(GLOB files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS ${suite}/test_*.py)
  foreach(file IN LISTS files)
    file(SIZE "${CMAKE_CURRENT_SOURCE_DIR}/${file}" size)
    ibdetect_add_pytest(${file} ${suite} ${size} tests/${file} -m "not thorough")
  endforeach()
endforeach()
ibdetect_add_pytest(thorough thorough 100000 tests/e2e tests/cmake -m thorough)
ibdetect_add_pytest(rig rig 200000 tests/rig)
# It builds the whole product again.
set_tests_properties(adoption/test_packages.py PROPERTIES COST 100000)
