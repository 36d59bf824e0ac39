cmake_minimum_required(VERSION 4.4)
project(Consumer C)

find_package(IBDetect 0.2 REQUIRED COMPONENTS link)
set(HAVE_REAL 1)

add_executable(app app.c)
target_compile_definitions(app PRIVATE $<$<BOOL:${HAVE_REAL}>:HAVE_REAL> $<$<BOOL:${HAVE_MADE_UP}>:HAVE_MADE_UP>)
target_link_libraries(app PRIVATE IBDetect::verbs)
