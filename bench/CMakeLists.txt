# scripts/bench builds this when it needs it.
add_executable(heapreel_frames EXCLUDE_FROM_ALL frames.c)
target_link_libraries(heapreel_frames PRIVATE heapreel_views)
set_target_properties(heapreel_frames PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
