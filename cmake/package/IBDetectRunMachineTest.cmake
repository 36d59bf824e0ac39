# The script behind each test that ibdetect_add_machine_tests() adds.
cmake_policy(VERSION 4.4)

if(NOT expected)
  message(FATAL_ERROR "List ${snapshot} under ENABLED or DISABLED in ibdetect_add_machine_tests().")
endif()
file(REMOVE_RECURSE "${binary_dir}")
execute_process(
  COMMAND "${CMAKE_COMMAND}" -S "${source_dir}" -B "${binary_dir}" -G "${generator}" -C "${settings}"
    "-DIBDETECT_TARGET=${snapshot}" -DIBDETECT_MODE=auto ${arguments}
  RESULT_VARIABLE exit_status)
if(NOT exit_status EQUAL 0)
  message(FATAL_ERROR "The project does not configure for ${snapshot}.")
endif()

include("${binary_dir}/CMakeFiles/IBDetect/result.cmake")
string(TOLOWER "${expected}" verdict)
if(NOT status MATCHES "^InfiniBand ${verdict}")
  message(FATAL_ERROR "Expected InfiniBand ${verdict} for ${snapshot}, and got: ${status}")
endif()
