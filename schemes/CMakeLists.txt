file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(heapreel_schemes OBJECT ${sources})
target_include_directories(heapreel_schemes PUBLIC ${PROJECT_SOURCE_DIR})
