cmake_minimum_required(VERSION 3.16)
project(lists_devices C)

add_link_options(${DIRECTORY_OPTIONS})
find_package(IBDetect REQUIRED COMPONENTS link)
add_executable(devices devices.c)
target_link_libraries(devices PRIVATE IBDetect::verbs)
install(TARGETS devices)
