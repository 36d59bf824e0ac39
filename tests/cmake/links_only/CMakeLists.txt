cmake_minimum_required(VERSION 3.16)
project(links_only C)

find_package(IBDetect REQUIRED COMPONENTS link rdmacm OPTIONAL_COMPONENTS mlx5 efa)
message(STATUS "mlx5: ${IBDetect_mlx5_FOUND} ${IBDetect_mlx5_LIBRARY}")
file(WRITE "${CMAKE_BINARY_DIR}/main.c" [[
#include <infiniband/mlx5dv.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
int main(int argc, char** argv) {
  if (argc > 1) return mlx5dv_is_supported(*ibv_get_device_list(NULL));
  return puts(rdma_event_str(RDMA_CM_EVENT_ESTABLISHED)) < 0;
}
]])
add_executable(probe "${CMAKE_BINARY_DIR}/main.c")
target_link_libraries(probe PRIVATE IBDetect::rdmacm IBDetect::mlx5)
