#include "script/dump/contents.h"

#include "base/arrays.h"
#include "script/timeline.h"

const char *block_content_name(BlockContent content) {
    static const char *const names[HOLDS_KIND_COUNT] = {
        "data",  "stack", "TCB",         "queue",         "semaphore",
        "mutex", "timer", "event group", "stream buffer", "message buffer"};
    return names[content];
}

void dump_contents_destroy(DumpContents *contents) {
    arrfree(contents->blocks);
    arrfree(contents->tasks);
    arrfree(contents->objects);
    arrfree(contents->damage);
}

LostBlocks dump_lost_blocks(const Timeline *timeline, Reach reach) {
    const DumpedBlock *blocks = timeline->script->facts.contents.blocks;
    LostBlocks lost = {0};
    for (size_t i = 0; i < arrlenu(blocks); i++)
        if (blocks[i].reach == reach)
            lost = (LostBlocks){lost.count + 1, lost.bytes + timeline->blocks[i].place.size_bytes};
    return lost;
}

bool dump_has_trouble(const Timeline *timeline) {
    return timeline->script->facts.contents.damage ||
           dump_lost_blocks(timeline, REACH_NONE).count ||
           dump_lost_blocks(timeline, REACH_STALE).count;
}

uint64_t task_used_bytes(const TracedTask *task) {
    return task->stack_bytes != UNKNOWN && task->stack_unused_bytes <= task->stack_bytes
               ? task->stack_bytes - task->stack_unused_bytes
               : UNKNOWN;
}
