# Every scenario in this folder is a built-in lesson. They are listed in the order of this course,
# and any others after it.
set(course
    what_is_a_heap alignment null_check heap_1_no_free
    heap_4_merging heap_2_vs_heap_4 heap_2_vs_heap_4_zh heap_2_same_sizes heap_4_fragments pool_vs_heap
    linked_list realloc leak use_after_free double_free overrun
    task_stacks producer_consumer
    heap_3_c_library heap_5_regions five_schemes heap_2_padding where_did_32k_go
    stm32_memory stack_meets_heap stack_overflow boot_loader)
list(TRANSFORM course REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/\\0.heap")
file(GLOB lessons CONFIGURE_DEPENDS *.heap)
list(PREPEND lessons ${course})
list(REMOVE_DUPLICATES lessons)
embed_files(embedded_lessons ${lessons})
