file(GLOB scheme_sources CONFIGURE_DEPENDS *.c)
add_library(heapreel_schemes OBJECT ${scheme_sources})
target_include_directories(heapreel_schemes PUBLIC ${PROJECT_SOURCE_DIR})

add_subdirectory(host)
