# find_package(heapreel) gives heapreel::heap_1 to heapreel::heap_5, and heapreel::pool.
include(${CMAKE_CURRENT_LIST_DIR}/heapreel-targets.cmake)
