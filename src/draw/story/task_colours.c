#include "draw/story/task_colours.h"

#include "base/arrays.h"

#include <string.h>

bool task_colours_apply(const Timeline *timeline) {
    const Script *script = timeline->script;
    return script->account.tasks || script->facts.contents.damage;
}

Colour task_colour(size_t task) {
    static const Colour order[] = {COLOUR_BLOCK,     COLOUR_BLOCK + 1, COLOUR_BLOCK + 3,
                                   COLOUR_BLOCK + 4, COLOUR_BLOCK + 6, COLOUR_BLOCK + 7,
                                   COLOUR_BLOCK + 5, COLOUR_QUESTION /* Yellow. */};
    return order[task % COUNT_OF(order)];
}

/* A trace calls a task's blocks "NAME stack" and "NAME TCB". */
static Colour colour_by_name(const Script *script, const char *name) {
    for_each (task, script->account.tasks) {
        const char *own = script_text(script, task->name);
        size_t length = strlen(own);
        if (strncmp(name, own, length) == 0 &&
            (strcmp(name + length, " stack") == 0 || strcmp(name + length, " TCB") == 0))
            return task_colour((size_t)(task - script->account.tasks));
    }
    return COLOUR_BLOCK_GREY;
}

Colour task_colour_of_block(const Timeline *timeline, uint32_t block) {
    const Script *script = timeline->script;
    if (script->kind != SCRIPT_DUMP)
        return colour_by_name(
            script, script_text(script, script->calls[timeline->blocks[block].call].name));
    const DumpedBlock *dumped = &script->facts.contents.blocks[block];
    bool is_tasks = dumped->content == HOLDS_STACK || dumped->content == HOLDS_TCB;
    return is_tasks ? task_colour(dumped->task) : COLOUR_BLOCK_GREY;
}
