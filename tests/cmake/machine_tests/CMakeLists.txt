cmake_minimum_required(VERSION 3.16)
project(machine_tests C)

find_package(IBDetect REQUIRED)
enable_testing()
ibdetect_add_machine_tests(DIRECTORY "${MACHINES}" ENABLED ${ENABLED} DISABLED ${DISABLED})
