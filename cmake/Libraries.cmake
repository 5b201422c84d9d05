# Gathers the system libraries into one target, heapreel_libraries.
find_package(PkgConfig REQUIRED)
find_package(GIF 5 REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  sdl2 SDL2_ttf>=2.0.18 harfbuzz fontconfig
                  libdeflate libpcre2-8 popt json-c libelf)
find_path(STB_INCLUDE_DIR stb_ds.h PATH_SUFFIXES stb)
if(NOT STB_INCLUDE_DIR)
  message(FATAL_ERROR "stb_ds.h was not found: install libstb-dev.")
endif()

add_library(heapreel_libraries INTERFACE)
target_include_directories(heapreel_libraries SYSTEM INTERFACE ${STB_INCLUDE_DIR})
target_link_libraries(heapreel_libraries INTERFACE PkgConfig::LIBRARIES GIF::GIF m)
