/* pointers.h: a scenario's pointers and faults, as they stand at a moment. */
#pragma once

#include "draw/story/story.h"
#include "script/actions.h"

/* Actions first to end - 1 are the ones that a moment plays; those before them are done. */
typedef struct {
    uint32_t first, end;
} ActionRange;

enum { ACTION_MOVES = 1, ACTION_LOSES = 2, ACTION_FAULTS = 4 }; /* Bits of Story.action_marks. */

/* Sets the story's action_marks and shows_pointers. */
void pointers_update(Story *story);
ActionRange pointers_actions(const Story *story, Moment moment);
/* The marks of those actions, together. */
unsigned pointers_marks(const Story *story, ActionRange range);

/* Fills an stb_ds array with the latest move of each of a panel's pointers, after `action_count`
 * actions. An entry is NULL for a pointer that does not exist then. */
void pointers_list(const Story *story, size_t panel, uint32_t action_count,
                   const PointerMove ***pointers);
/* Whether a variable among them leads to the block of an allocation, directly or through others. */
bool pointers_reach(const PointerMove *const *pointers, uint32_t allocation);

/* A panel's last fault within these actions, or NULL. */
const MemoryFault *pointers_fault(const Story *story, size_t panel, ActionRange range);
static inline bool fault_ends_panel(const MemoryFault *fault) {
    return fault->kind != FAULT_OVERRUN && fault->kind != FAULT_USE_AFTER_FREE;
}
