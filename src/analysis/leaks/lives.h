/* lives.h: when each block came and went, in the form that the leak finder sorts and compares. */
#pragma once

#include "analysis/leaks/run_clock.h"
#include "analysis/owners.h"
#include "base/arrays.h"

typedef struct {
    uint32_t call, end; /* `end` is the call by which the program let go of it, or NO_CALL. */
    float born, age;    /* By the RunClock. The age is at its end, or at the end of the run. */
    uint32_t size;      /* As the input gives it. */
    uint32_t place;     /* See call_sites.h; 0 if unknown. */
    uint32_t owner;     /* A log's TextId, or a scenario's group; 0 if unknown. */
    uint32_t part;      /* Free for sorting. */
    uint32_t weight;    /* How many blocks it stands for. */
} Life;

/* Borrowed; in order of birth, unless a function says otherwise. */
typedef struct {
    Life *of;
    uint32_t count;
} Lives;

#define for_lives(life, lives)                                                                     \
    for (Life * (life) = (lives).of; (life) && (life) < (lives).of + (lives).count; (life)++)

static inline Lives lives_of(Life *array) {
    return (Lives){array, (uint32_t)arrlenu(array)};
}

static inline bool life_goes_on(const Life *life) {
    return life->end == NO_CALL;
}

/* The call by which the program let go of a block, or NO_CALL. */
typedef struct {
    const Timeline *timeline;
    uint32_t *ignored_frees; /* By block, or NULL: the call that freed it in vain, as on heap_1. */
} BlockEnds;
BlockEnds block_ends_create(const Timeline *timeline);
void block_ends_destroy(BlockEnds *ends);
uint32_t block_ends_get(const BlockEnds *ends, uint32_t index);

Life life_of_block(const BlockEnds *ends, const Owners *owners, const RunClock *clock,
                   uint32_t block);
/* An stb_ds array of the blocks that kept their name. Of a long run's short-lived blocks it has
 * only a sample. */
Life *lives_collect(const BlockEnds *ends, const Owners *owners, const RunClock *clock);

/* A stable sort, in linear time, by the member at that offset. */
void lives_sort(Lives lives, size_t key_offset);
#define LIVES_SORT(lives, member) lives_sort(lives, offsetof(Life, member))
/* Takes from the front of sorted lives those that are equal in a member. */
Lives lives_take(Lives *lives, size_t key_offset);
#define LIVES_TAKE(lives, member) lives_take(lives, offsetof(Life, member))
