# scripts/bench builds this when it needs it.
add_executable(heapreel_scrub EXCLUDE_FROM_ALL scrub.c)
target_link_libraries(heapreel_scrub PRIVATE heapreel_views)
set_target_properties(heapreel_scrub PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
