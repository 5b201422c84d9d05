# Gathers the system's libraries into two targets: core_libraries and view_libraries.
find_package(PkgConfig REQUIRED)
find_package(GIF 5 REQUIRED)
pkg_check_modules(CORE REQUIRED IMPORTED_TARGET libpcre2-8 libelf libdw)
pkg_check_modules(VIEWS REQUIRED IMPORTED_TARGET
                  sdl2 SDL2_ttf>=2.0.18 harfbuzz fontconfig libdeflate popt json-c)
find_path(STB_INCLUDE_DIR stb_ds.h PATH_SUFFIXES stb REQUIRED)

add_library(core_libraries INTERFACE)
target_include_directories(core_libraries SYSTEM INTERFACE ${STB_INCLUDE_DIR})
target_link_libraries(core_libraries INTERFACE PkgConfig::CORE m)

add_library(view_libraries INTERFACE)
target_link_libraries(view_libraries INTERFACE PkgConfig::VIEWS GIF::GIF)
