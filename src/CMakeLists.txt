# Everything but the commands is one library, which the tests link too.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
list(REMOVE_ITEM core_sources ${cli_sources})

add_library(heapreel_core STATIC ${core_sources})
target_include_directories(heapreel_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(heapreel_core PUBLIC heapreel_schemes heapreel_libraries
                      heapreel_embedded_faces heapreel_embedded_lessons)

add_executable(heapreel ${cli_sources})
target_link_libraries(heapreel PRIVATE heapreel_core)
set_target_properties(heapreel PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# stb_ds's hash shifts bytes into the sign bit, and its strings outgrow a declared char[8].
set_source_files_properties(base/arrays.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift,bounds)
