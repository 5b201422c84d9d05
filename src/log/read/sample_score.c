#include "log/read/sample_score.h"

#include "base/arrays.h"
#include "log/read/hash_table.h"

/* The most that a header and padding add to a request, and that an unsplit rest adds to that. */
enum { USUAL_OVERHEAD_BYTES = 23, MOST_OVERHEAD_BYTES = 64 };
enum { UNREADABLE = -3, CONTRADICTION = -3, MISALIGNED = -1, AGREEMENT = 1, PAIR = 2 };

/* The latest thing said about an address. */
typedef struct {
    uint64_t address, size_bytes;
    uint32_t wording;
    bool live;
} Mention;

typedef struct {
    HashTable places; /* Address -> index into `mentions`, plus 1. */
    Mention *mentions;
    uint32_t latest_allocation; /* Likewise. */
    Tally *tallies;
    long score;
} SampleScore;

static Mention *mention_of(SampleScore *trial, uint64_t address) {
    uint32_t *place = table_at(&trial->places, address);
    if (!*place) {
        arrput(trial->mentions, ((Mention){.wording = UINT32_MAX}));
        *place = (uint32_t)arrlenu(trial->mentions);
    }
    return &trial->mentions[*place - 1];
}

static void count_repeat(SampleScore *trial, const Mention *earlier, uint32_t wording) {
    if (earlier->wording == wording) {
        trial->score += CONTRADICTION;
    } else if (earlier->wording != UINT32_MAX) {
        trial->tallies[wording].echoes++;
        trial->tallies[earlier->wording].echoes++;
    }
}

static void compare_with_neighbour(SampleScore *trial, const Mention *block) {
    if (!trial->latest_allocation)
        return;
    const Mention *before = &trial->mentions[trial->latest_allocation - 1];
    if (!before->live || block->address <= before->address)
        return;
    uint64_t distance = block->address - before->address;
    if (distance < before->size_bytes) {
        trial->score += CONTRADICTION;
        trial->tallies[before->wording].covering += before->wording != block->wording;
    } else if (distance - before->size_bytes <= USUAL_OVERHEAD_BYTES) {
        trial->score += AGREEMENT;
    }
}

static void try_allocation(SampleScore *trial, const Entry *entry, uint32_t wording) {
    Mention *mention = mention_of(trial, entry->address);
    if (mention->live)
        count_repeat(trial, mention, wording);
    *mention = (Mention){entry->address, entry->size_bytes, wording, true};
    compare_with_neighbour(trial, mention);
    trial->latest_allocation = (uint32_t)(mention - trial->mentions) + 1;
    trial->score += entry->address % 4 ? MISALIGNED : 0;
}

static void try_free(SampleScore *trial, uint64_t address, uint64_t size_bytes, uint32_t wording) {
    Mention *mention = mention_of(trial, address);
    if (mention->live) {
        trial->tallies[wording].paired++;
        trial->tallies[mention->wording].paired++;
        trial->score += PAIR;
        uint64_t excess = size_bytes - mention->size_bytes;
        if (size_bytes != UNKNOWN && size_bytes)
            trial->score += excess == 0 ? AGREEMENT : excess > MOST_OVERHEAD_BYTES ? -AGREEMENT : 0;
    } else {
        count_repeat(trial, mention, wording);
    }
    mention->wording = wording;
    mention->live = false;
}

static void try_entry(SampleScore *trial, const Entry *entry, uint32_t wording) {
    if (!entry->address)
        return;
    trial->tallies[wording].blocks++;
    if (entry->old_address)
        try_free(trial, entry->old_address, UNKNOWN, wording);
    if (entry->meaning == SAYS_FREE ||
        (entry->meaning == SAYS_EITHER && mention_of(trial, entry->address)->live))
        try_free(trial, entry->address, entry->size_bytes, wording);
    else
        try_allocation(trial, entry, wording);
}

long trial_run(const Ruling *ruling, const SampleLine *sample, Tally *tallies) {
    SampleScore trial = {
        .tallies = tallies ? tallies : memory_zeroed(arrlenu(ruling->wordings) + 1, sizeof(Tally))};
    for_each (line, sample) {
        uint32_t index = line->layout.wording;
        const Wording *wording = &ruling->wordings[index];
        if (wording->use != WORDING_CALL || line->layout.meaning < SAYS_ALLOCATE)
            continue;
        Entry entry;
        trial.tallies[index].lines++;
        trial.tallies[index].last_line = line->number;
        if (layout_read(&line->layout, wording->choice, ruling->habits, line->text, &entry))
            try_entry(&trial, &entry, index);
        else
            trial.score += UNREADABLE;
    }
    if (!tallies)
        free(trial.tallies);
    table_clear(&trial.places);
    arrfree(trial.mentions);
    return trial.score;
}
