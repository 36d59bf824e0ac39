cmake_minimum_required(VERSION 4.4)
project(net C)

find_package(IBDetect REQUIRED COMPONENTS link rdmacm mlx5)
add_library(net STATIC net.c)
ibdetect_target_link(net PRIVATE ${COMPONENTS})

install(TARGETS net EXPORT netConfig)
install(EXPORT netConfig NAMESPACE net:: DESTINATION lib/cmake/net)
