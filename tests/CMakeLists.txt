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

# The arguments after `label` go to pytest. The slowest suites are given the highest cost, so that
# CTest starts them first.
function(ibdetect_add_suite name label cost)
  add_test(NAME ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/without-adapters" "${IBDETECT_PYTHON}" -B -m pytest -q ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} COST ${cost} TIMEOUT 3000
    ENVIRONMENT "IBDETECT_TEST_BUILD_DIR=${PROJECT_BINARY_DIR}")
endfunction()

ibdetect_add_suite(e2e e2e 2 tests/e2e -m "not thorough")
ibdetect_add_suite(cmake cmake 1 tests/cmake -m "not thorough")
ibdetect_add_suite(thorough thorough 1 tests/e2e tests/cmake -m thorough)
ibdetect_add_suite(launch launch 2 tests/launch)
ibdetect_add_suite(adoption adoption 3 tests/adoption)
ibdetect_add_suite(rig rig 4 tests/rig)
