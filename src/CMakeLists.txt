# heapreel_core is everything below draw/, and heapreel_views adds pictures, exports and the window.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
set(core_sources ${sources})
set(view_sources ${sources})
set(cli_sources ${sources})
list(FILTER core_sources EXCLUDE REGEX "^(draw|export|window|cli|web|emulator|base/os)/")
list(FILTER view_sources INCLUDE REGEX "^(draw|export|window)/")
list(FILTER cli_sources INCLUDE REGEX "^cli/")

add_library(heapreel_core STATIC ${core_sources} base/os/${HEAPREEL_PLATFORM}.c)
target_include_directories(heapreel_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(heapreel_core PUBLIC "SHELL:-include base/os/libc.h")
target_link_libraries(heapreel_core PUBLIC heapreel_schemes core_libraries heapreel_embedded_lessons)

add_library(heapreel_views STATIC ${view_sources})
target_link_libraries(heapreel_views PUBLIC heapreel_core view_libraries heapreel_embedded_faces)

add_executable(heapreel ${cli_sources})
target_link_libraries(heapreel PRIVATE heapreel_views)
set_target_properties(heapreel PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/emulator/CMakeLists.txt)
  add_subdirectory(emulator)
endif()

# stb_ds's hash shifts bytes into the sign bit, and its strings outgrow a declared char[8].
set_source_files_properties(base/arrays.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift,bounds)
