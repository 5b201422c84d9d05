# Each FOLDER/test_NAME.c is one cmocka program, run by ctest as FOLDER_NAME.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC heapreel_views PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC HEAPREEL_BINARY="$<TARGET_FILE:heapreel>"
                           SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}")

file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "/test_(.*)\\.c$" "_\\1" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(${name} heapreel)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endforeach()

# This links only if nothing below draw/ uses the views, SDL, fontconfig or a thread.
file(GENERATE OUTPUT core_alone.c CONTENT "int main(void) {}\n")
add_executable(core_alone ${CMAKE_CURRENT_BINARY_DIR}/core_alone.c)
target_link_libraries(core_alone PRIVATE -Wl,--wrap=pthread_create,--wrap=thrd_create
                      -Wl,--whole-archive heapreel_core -Wl,--no-whole-archive)

# These compile programs as users do.
foreach(name host_library host_firmware host_install)
  target_compile_definitions(${name} PRIVATE CMAKE="${CMAKE_COMMAND}"
                             COMPILER="${CMAKE_C_COMPILER} -Wall -Wextra -Werror ${sanitizer_options}")
endforeach()
add_dependencies(host_library host_libraries)
add_dependencies(host_install host_libraries manual)

# Programs that are compiled by hand get the project's warnings, and an entry for clang-tidy.
add_library(host_programs OBJECT ../examples/messages.c ../bench/host.c)
target_link_libraries(host_programs PRIVATE heapreel-heap_4)

add_subdirectory(fuzz)
