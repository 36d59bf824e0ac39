cmake_minimum_required(VERSION 4.4)
project(Consumer C)

find_package(IBDetect 0.2 REQUIRED COMPONENTS link)
ibdetect_check(HAVE_REAL=ibv_wc_status_str HAVE_MADE_UP=ibv_made_up)

add_executable(app app.c)
target_compile_definitions(app PRIVATE $<$<BOOL:${HAVE_REAL}>:HAVE_REAL> $<$<BOOL:${HAVE_MADE_UP}>:HAVE_MADE_UP>)
target_link_libraries(app PRIVATE IBDetect::verbs)
