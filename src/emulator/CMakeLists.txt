# heapreel-run. Without its two libraries heapreel is built all the same, and cannot run images.
pkg_check_modules(EMULATOR IMPORTED_TARGET GLOBAL unicorn>=2 capstone>=4)
if(NOT EMULATOR_FOUND)
  message(WARNING "Unicorn 2 or Capstone was not found, so heapreel-run is not built.")
  return()
endif()

file(GLOB_RECURSE emulator_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM emulator_sources main.c)
add_library(heapreel_emulator STATIC ${emulator_sources})
target_link_libraries(heapreel_emulator PUBLIC heapreel_core PkgConfig::EMULATOR)

add_executable(heapreel-run main.c)
target_link_libraries(heapreel-run PRIVATE heapreel_emulator)
set_target_properties(heapreel-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(heapreel heapreel-run)
