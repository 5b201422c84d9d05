/* leaks.h: who seems to leak.
 *
 * A suspect is an owner whose live blocks keep growing over the run, or blocks that lost their
 * last name. Start-up blocks, bounded caches, buffers in flight and a burst near the end are not.
 * Where a log names no owners, blocks are told apart by their size. */
#pragma once

#include "analysis/owners.h"

typedef enum { LEAK_GROWS, LEAK_LOST_NAME } LeakKind;
typedef enum { PER_CALL, PER_TICK, PER_SECOND } RateUnit;

typedef struct {
    LeakKind kind;
    uint32_t group;
    const char *owner; /* Borrowed from the Owners or the Script; "" if the input names none. */
    bool by_size;      /* The suspect is not the whole group, only its blocks of typical_bytes. */
    /* At the end. GROWS: all that the suspect holds. LOST_NAME: those that lost their name. */
    uint32_t blocks;
    uint64_t bytes; /* Whole blocks, with their headers. */
    /* The commonest size among the leaked blocks, as the input gives it, and how many have it. */
    uint64_t typical_bytes;
    uint32_t typical_blocks;
    uint32_t call; /* An allocation of a typical block. */
    /* The growth for each unit of the run; 0 for LOST_NAME. */
    double block_rate, byte_rate;
    RateUnit rate_unit;
} Leak;

/* The suspects at the end of the timeline, the likeliest first: an stb_ds array, which the caller
 * frees. `owners` must be up to date. It takes a few passes over all calls. */
Leak *leaks_find(const Timeline *timeline, const Owners *owners);

typedef struct {
    char text[400];
} LeakSentence;
/* "mqtt holds 41 blocks (2,384 B), most of size 44, and gains one about every 1,300 ticks, ..." */
LeakSentence leak_describe(const Leak *leak);
const char *leak_unit_name(RateUnit unit); /* "tick" */
/* To two digits, since a rate is no exact figure. */
uint64_t leak_roughly(double value);
