/* The bytes of memory. Every write comes through here, which keeps the count of each block's
 * holders, and the journal by which a trial is undone. */
#include "scenario/machine/state.h"

Page *page_find(Machine *machine, uint64_t number) {
    MachineState *state = machine->state;
    PageEntry *slot = page_slot(state, number);
    if (slot->key == number && slot->value)
        return slot->value;
    ptrdiff_t found = state->pages ? hmgeti(state->pages, number) : -1;
    return found < 0 ? NULL : (*slot = state->pages[found]).value;
}

static Page *page_make(Machine *machine, uint64_t number) {
    Page *page = page_find(machine, number);
    if (page)
        return page;
    if (hmlen(machine->state->pages) == MAX_MEMORY_BYTES / PAGE_BYTES) {
        machine_fail(machine, NULL, "the program writes to more than the limit of %s of memory",
                     format_brief(MAX_MEMORY_BYTES).text);
        return NULL;
    }
    page = memory_zeroed(1, sizeof *page);
    for (size_t i = 0; i < PAGE_BYTES; i++)
        page->tags[i] = TAG_UNTOUCHED;
    hmput(machine->state->pages, number, page);
    return page;
}

void bytes_read(Machine *machine, uint64_t storage, size_t count, uint8_t *bytes, Tag *tags) {
    for (size_t done = 0, length; done < count; done += length) {
        size_t start = (storage + done) % PAGE_BYTES;
        length = MIN(count - done, PAGE_BYTES - start);
        const Page *page = page_find(machine, (storage + done) / PAGE_BYTES);
        for (size_t i = 0; i < length; i++) {
            bytes[done + i] = page ? page->bytes[start + i] : 0;
            tags[done + i] = page ? page->tags[start + i] : TAG_UNTOUCHED;
        }
    }
}

static void count_holders(Machine *machine, const Tag *tags, size_t count, int change) {
    for (size_t i = 0, run; i < count; i += run) {
        for (run = 1; i + run < count && tags[i + run] == tags[i];)
            run++;
        if (tag_area(tags[i]))
            block_add_holders(machine, tags[i], change * (int)run);
    }
}

static void overwrite(Machine *machine, AreaId owner, Page *page, uint64_t storage, size_t count,
                      const uint8_t *bytes, const Tag *tags) {
    MachineState *state = machine->state;
    size_t start = storage % PAGE_BYTES;
    for (size_t i = 0; state->trial && i < count; i++)
        arrput(state->journal,
               ((ByteChange){storage + i, owner, page->tags[start + i], page->bytes[start + i]}));
    Area *area = area_at(machine, owner);
    bool had_pointers = area->has_pointers, gets_pointers = false;
    for (size_t i = 0; i < count; i++)
        gets_pointers |= tag_area(tags[i]) != 0;
    bool counts = owner && !area->is_uncounted;
    if (counts && gets_pointers) {
        area->has_pointers = area->is_watched = true;
        state->has_linked_blocks |= area->kind == AREA_BLOCK || area->kind == AREA_PART;
        count_holders(machine, tags, count, 1);
    }
    if (counts && had_pointers)
        count_holders(machine, page->tags + start, count, -1);
    for (size_t i = 0; i < count; i++) {
        page->bytes[start + i] = bytes[i];
        page->tags[start + i] = tags[i];
    }
}

void bytes_write(Machine *machine, AreaId owner, uint64_t storage, size_t count,
                 const uint8_t *bytes, const Tag *tags) {
    for (size_t done = 0, length; done < count; done += length) {
        length = MIN(count - done, PAGE_BYTES - (storage + done) % PAGE_BYTES);
        Page *page = page_make(machine, (storage + done) / PAGE_BYTES);
        if (page)
            overwrite(machine, owner, page, storage + done, length, bytes + done, tags + done);
    }
}

void pages_visit(Machine *machine, AreaId owner, uint64_t storage, uint64_t count,
                 PageVisitor *visit, void *context) {
    uint64_t first = storage / PAGE_BYTES, last = (storage + count - 1) / PAGE_BYTES;
    uint64_t page_count = hmlenu(machine->state->pages);
    /* A large block may have few pages, or none. */
    bool by_table = last - first >= page_count;
    for (uint64_t i = 0; count && i < (by_table ? page_count : last - first + 1); i++) {
        uint64_t number = by_table ? machine->state->pages[i].key : first + i;
        Page *page = number >= first && number <= last ? page_find(machine, number) : NULL;
        uint64_t start = MAX(storage, number * PAGE_BYTES);
        if (page)
            visit(machine, owner, page, start,
                  (size_t)MIN(storage + count - start, PAGE_BYTES - start % PAGE_BYTES), context);
    }
}

static void clear_stretch(Machine *machine, AreaId owner, Page *page, uint64_t storage,
                          size_t count, void *context) {
    (void)context;
    static const uint8_t zeros[PAGE_BYTES];
    Tag tags[PAGE_BYTES];
    for (size_t i = 0; i < count; i++)
        tags[i] = TAG_UNTOUCHED;
    overwrite(machine, owner, page, storage, count, zeros, tags);
}

void bytes_clear(Machine *machine, AreaId owner, uint64_t storage, uint64_t count) {
    pages_visit(machine, owner, storage, count, clear_stretch, NULL);
}
