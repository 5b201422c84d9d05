# A project of its own, for use after heapreel is installed:
#   cmake -S examples -B build-example && cmake --build build-example
cmake_minimum_required(VERSION 3.16)
project(messages LANGUAGES C)

find_package(heapreel 1 REQUIRED)
add_executable(messages messages.c)
target_link_libraries(messages PRIVATE heapreel::heap_4)
