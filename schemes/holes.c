#include "schemes/holes.h"

#include "schemes/memory.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SLOTS = HOLES_PER_CHUNK };
#define NO_CHUNK UINT32_MAX

static void clear_slots(HoleChunk *chunk, uint32_t from, uint32_t to) {
    for (uint32_t slot = from; slot < to; slot++) {
        chunk->sizes[slot] = 0;
        chunk->addresses[slot] = UINT64_MAX;
    }
}

static uint32_t new_chunk(HoleList *list) {
    uint32_t index = list->unused_chunk;
    if (index != NO_CHUNK) {
        list->unused_chunk = list->chunks[index].children[0];
    } else {
        if (list->chunk_count == list->chunk_capacity) {
            list->chunk_capacity = 2 * list->chunk_capacity + 1;
            list->chunks = memory_resize(list->chunks, list->chunk_capacity * sizeof(HoleChunk));
        }
        index = list->chunk_count++;
    }
    list->chunks[index] = (HoleChunk){0};
    clear_slots(&list->chunks[index], 0, CHUNK_SLOTS);
    return index;
}

static void drop_chunk(HoleList *list, uint32_t index) {
    list->chunks[index].children[0] = list->unused_chunk;
    list->unused_chunk = index;
}

void holes_init(HoleList *list) {
    *list = (HoleList){.unused_chunk = NO_CHUNK, .depth = 1};
    list->root = new_chunk(list);
}

void holes_copy(HoleList *copy, const HoleList *list) {
    size_t size_bytes = list->chunk_count * sizeof(HoleChunk);
    *copy = *list;
    copy->chunks = memcpy(memory_resize(NULL, size_bytes), list->chunks, size_bytes);
    copy->chunk_capacity = list->chunk_count;
}

void holes_destroy(HoleList *list) {
    free(list->chunks);
}

static void find_largest(HoleChunk *chunk) {
    uint32_t largest = 0;
    for (int i = 0; i < CHUNK_SLOTS; i++)
        largest = chunk->sizes[i] > largest ? chunk->sizes[i] : largest;
    chunk->largest = largest;
}

/* A slot has changed its size. Only when the largest shrinks must the others be looked at. */
static inline void note_size(HoleChunk *chunk, uint32_t old_bytes, uint32_t new_bytes) {
    if (new_bytes >= chunk->largest)
        chunk->largest = new_bytes;
    else if (old_bytes == chunk->largest)
        find_largest(chunk);
}

/* From the slot chosen at `level` down to the first or the last hole below it. */
static void descend(const HoleList *list, HoleCursor *cursor, uint32_t level, bool to_last) {
    for (; level > 0; level--) {
        uint32_t child = list->chunks[cursor->chunk[level]].children[cursor->slot[level]];
        cursor->chunk[level - 1] = child;
        cursor->slot[level - 1] = to_last ? list->chunks[child].count - 1 : 0;
    }
}

static void seek_end(const HoleList *list, HoleCursor *cursor) {
    uint32_t top = list->depth - 1;
    cursor->chunk[top] = list->root;
    cursor->slot[top] = list->chunks[list->root].count - 1;
    descend(list, cursor, top, true);
    cursor->slot[0]++;
}

bool holes_seek_fit(const HoleList *list, uint64_t size_bytes, HoleCursor *cursor) {
    uint32_t index = list->root;
    for (uint32_t level = list->depth; level-- > 0;) {
        const HoleChunk *chunk = &list->chunks[index];
        uint32_t slot = 0;
        while (slot < chunk->count && chunk->sizes[slot] < size_bytes)
            slot++;
        if (slot == chunk->count) {
            seek_end(list, cursor);
            return false;
        }
        cursor->chunk[level] = index;
        cursor->slot[level] = slot;
        index = chunk->children[slot];
    }
    return true;
}

/* Two rounds of comparisons that do not wait for one another beat five that do. */
static inline uint32_t count_below(const HoleChunk *chunk, uint64_t address) {
    enum { GROUP = 4 };
    uint32_t groups = 0, rest = 0;

#pragma GCC unroll 8
    for (int i = GROUP - 1; i < CHUNK_SLOTS - 1; i += GROUP)
        groups += chunk->addresses[i] < address;

#pragma GCC unroll 4
    for (int i = 0; i < GROUP - 1; i++)
        rest += chunk->addresses[groups * GROUP + i] < address;
    return groups * GROUP + rest;
}

bool holes_seek_address(const HoleList *list, uint64_t address, HoleCursor *cursor) {
    uint32_t index = list->root;
    for (uint32_t level = list->depth;;) {
        const HoleChunk *chunk = &list->chunks[index];
        uint32_t below = count_below(chunk, address);
        cursor->chunk[--level] = index;
        if (level == 0) {
            cursor->slot[0] = below;
            return below < chunk->count || holes_next(list, cursor);
        }
        cursor->slot[level] = below ? below - 1 : 0;
        index = chunk->children[cursor->slot[level]];
    }
}

bool holes_next(const HoleList *list, HoleCursor *cursor) {
    for (uint32_t level = 0; level < list->depth; level++) {
        if (cursor->slot[level] + 1 < list->chunks[cursor->chunk[level]].count) {
            cursor->slot[level]++;
            descend(list, cursor, level, false);
            return true;
        }
    }
    return false;
}

bool holes_previous(const HoleList *list, HoleCursor *cursor) {
    for (uint32_t level = 0; level < list->depth; level++) {
        if (cursor->slot[level] > 0) {
            cursor->slot[level]--;
            descend(list, cursor, level, true);
            return true;
        }
    }
    return false;
}

static Hole summary(const HoleList *list, uint32_t index) {
    return (Hole){list->chunks[index].addresses[0], list->chunks[index].largest};
}

static inline void put_slot(HoleChunk *chunk, uint32_t slot, Hole hole) {
    uint32_t old_bytes = chunk->sizes[slot];
    chunk->addresses[slot] = hole.address;
    chunk->sizes[slot] = hole.size_bytes;
    note_size(chunk, old_bytes, hole.size_bytes);
}

/* Tells the levels above that the cursor's chunk at `level` has changed. */
static inline void refresh(HoleList *list, const HoleCursor *cursor, uint32_t level) {
    for (; level + 1 < list->depth; level++)
        put_slot(&list->chunks[cursor->chunk[level + 1]], cursor->slot[level + 1],
                 summary(list, cursor->chunk[level]));
}

void holes_set(HoleList *list, const HoleCursor *cursor, Hole hole) {
    list->total_bytes += hole.size_bytes - holes_get(list, cursor).size_bytes;
    put_slot(&list->chunks[cursor->chunk[0]], cursor->slot[0], hole);
    refresh(list, cursor, 0);
}

static void move_slots(HoleChunk *to, uint32_t to_slot, const HoleChunk *from, uint32_t from_slot,
                       uint32_t level) {
    size_t count = from->count - from_slot;
    memmove(to->sizes + to_slot, from->sizes + from_slot, count * sizeof(uint32_t));
    memmove(to->addresses + to_slot, from->addresses + from_slot, count * sizeof(uint64_t));
    if (level > 0)
        memmove(to->children + to_slot, from->children + from_slot, count * sizeof(uint32_t));
}

static void insert_slot(HoleChunk *chunk, uint32_t slot, Hole hole, uint32_t child,
                        uint32_t level) {
    move_slots(chunk, slot + 1, chunk, slot, level);
    chunk->sizes[slot] = 0;
    put_slot(chunk, slot, hole);
    chunk->children[slot] = child;
    chunk->count++;
}

/* Moves the upper half of a full chunk into a new one. */
static uint32_t split_chunk(HoleList *list, uint32_t index, uint32_t level) {
    enum { HALF = CHUNK_SLOTS / 2 };
    uint32_t upper = new_chunk(list);
    HoleChunk *chunk = &list->chunks[index];
    move_slots(&list->chunks[upper], 0, chunk, HALF, level);
    clear_slots(chunk, HALF, CHUNK_SLOTS);
    find_largest(chunk);
    find_largest(&list->chunks[upper]);
    list->chunks[upper].count = chunk->count = HALF;
    return upper;
}

void holes_insert(HoleList *list, const HoleCursor *cursor, Hole hole) {
    list->count++;
    list->total_bytes += hole.size_bytes;
    uint32_t level = 0;
    insert_slot(&list->chunks[cursor->chunk[0]], cursor->slot[0], hole, 0, 0);
    for (; list->chunks[cursor->chunk[level]].count == CHUNK_SLOTS; level++) {
        uint32_t lower = cursor->chunk[level], upper = split_chunk(list, lower, level);
        bool was_root = lower == list->root;
        if (was_root) {
            assert(list->depth < HOLES_MAX_DEPTH && "each level takes 16 times as many inserts");
            list->root = new_chunk(list);
            list->chunks[list->root].children[0] = lower;
            list->chunks[list->root].count = 1;
            list->depth++;
        }
        HoleChunk *parent = &list->chunks[was_root ? list->root : cursor->chunk[level + 1]];
        uint32_t slot = was_root ? 0 : cursor->slot[level + 1];
        put_slot(parent, slot, summary(list, lower));
        insert_slot(parent, slot + 1, summary(list, upper), upper, level + 1);
        if (was_root)
            return;
    }
    refresh(list, cursor, level);
}

void holes_append(HoleList *list, Hole hole) {
    HoleCursor cursor;
    seek_end(list, &cursor);
    holes_insert(list, &cursor, hole);
}

void holes_remove(HoleList *list, const HoleCursor *cursor) {
    list->count--;
    list->total_bytes -= holes_get(list, cursor).size_bytes;
    for (uint32_t level = 0;; level++) {
        HoleChunk *chunk = &list->chunks[cursor->chunk[level]];
        uint32_t old_bytes = chunk->sizes[cursor->slot[level]];
        move_slots(chunk, cursor->slot[level], chunk, cursor->slot[level] + 1, level);
        clear_slots(chunk, chunk->count - 1, chunk->count);
        chunk->count--;
        note_size(chunk, old_bytes, 0);
        if (chunk->count > 0 || level + 1 == list->depth) {
            refresh(list, cursor, level);
            break;
        }
        drop_chunk(list, cursor->chunk[level]);
    }
    while (list->depth > 1 && list->chunks[list->root].count == 1) {
        uint32_t old_root = list->root;
        list->root = list->chunks[old_root].children[0];
        list->depth--;
        drop_chunk(list, old_root);
    }
}
