#include "analysis/leaks/leaks.h"

#include "analysis/leaks/growth.h"
#include "base/arrays.h"
#include "base/bisect.h"

/* A block that the program never let go of. */
typedef struct {
    uint32_t group, block;
    uint64_t size_bytes; /* As the input gives it. */
} Survivor;

/* Blocks that are judged together: a group, or those of one size in a group. */
typedef struct {
    const Survivor *survivors;
    uint32_t count;
    uint64_t size_bytes; /* Of the first. */
    GrowthSeries history;
} Kind;

/* A group with enough survivors to be worth watching. */
typedef struct {
    Kind whole;
    Kind *sizes;                  /* stb_ds, smallest first. */
    int32_t changes[BEAT_COUNT];  /* In the number of its live blocks. */
    uint32_t first_free;          /* The call that first freed one of its blocks, or NO_CALL. */
    uint32_t first_fill, refills; /* The blocks made before that call, and after it. */
} LeakCandidate;

typedef struct {
    const Timeline *timeline;
    const Owners *owners;
    RunClock clock;
    uint32_t *ignored_frees;    /* By block, or NULL: the call that freed it in vain, as on heap_1;
                                   else 0. */
    Survivor *survivors;        /* stb_ds, by group and size. */
    LeakCandidate **candidates; /* By group; NULL for most. */
    uint32_t lifetimes[SLICE_COUNT];
    /* Of blocks older than the log, in its later half. What replaces those is no growth. */
    uint32_t unseen_frees;
    Leak *leaks;
} LeakSearch;

static const Block *block_of(const LeakSearch *search, const Survivor *survivor) {
    return &search->timeline->blocks[survivor->block];
}

static uint32_t slice_of(const LeakSearch *search, uint32_t call) {
    return run_clock_slice(&search->clock, search->clock.moments[call]);
}

/* The call by which the program let go of a block, or NO_CALL. A log that lost the line of a free
 * may still show that the block's bytes were used again. */
static inline uint32_t end_of_use(const LeakSearch *search, uint32_t index) {
    const Block *block = &search->timeline->blocks[index];
    const Timeline *recorded = search->timeline->script->facts.recorded;
    if (block->freed_by != NO_CALL)
        return block->freed_by;
    if (search->ignored_frees && search->ignored_frees[index])
        return search->ignored_frees[index];
    uint32_t as_logged = recorded ? recorded->results[block->call].block : NO_BLOCK;
    return as_logged == NO_BLOCK ? NO_CALL : recorded->blocks[as_logged].freed_by;
}

static int compare_survivors(const void *left, const void *right) {
    const Survivor *a = left, *b = right;
    if (a->group != b->group)
        return COMPARE(a->group, b->group);
    return a->size_bytes != b->size_bytes ? COMPARE(a->size_bytes, b->size_bytes)
                                          : COMPARE(a->block, b->block);
}

/* Those that lost their name, or else those that may still be in use. */
static void collect_survivors(LeakSearch *search, LeakKind kind) {
    const Timeline *timeline = search->timeline;
    arrclear(search->survivors);
    for (uint32_t i = 0; i < arrlenu(timeline->blocks); i++) {
        const Block *block = &timeline->blocks[i];
        if (block->freed_by != NO_CALL || block->call == NO_CALL)
            continue;
        bool lost = block->lost_by != NO_CALL;
        if (kind == LEAK_LOST_NAME ? lost : !lost && end_of_use(search, i) == NO_CALL)
            arrput(search->survivors,
                   ((Survivor){owners_group(search->owners, block->call), i,
                               timeline->script->calls[block->call].size_bytes}));
    }
    arrsort(search->survivors, compare_survivors);
}

/* How many survivors, from the first on, share its group and, if asked, its size. */
static uint32_t run_length(const Survivor *first, const Survivor *end, bool same_size) {
    const Survivor *at = first;
    while (at < end && at->group == first->group &&
           (!same_size || at->size_bytes == first->size_bytes))
        at++;
    return (uint32_t)(at - first);
}

static Kind make_kind(const LeakSearch *search, const Survivor *survivors, uint32_t count) {
    Kind kind = {survivors, count, survivors->size_bytes};
    for (uint32_t i = 0; i < count; i++)
        kind.history.births[slice_of(search, block_of(search, &survivors[i])->call)]++;
    return kind;
}

static LeakCandidate *make_candidate(const LeakSearch *search, const Survivor *survivors,
                                     uint32_t count) {
    LeakCandidate *candidate = memory_zeroed(1, sizeof *candidate);
    candidate->whole = make_kind(search, survivors, count);
    candidate->first_free = NO_CALL;
    for (uint32_t i = 0, alike = 0; i < count; i += alike) {
        alike = run_length(survivors + i, survivors + count, true);
        if (alike < LEAST_LEAKED_BLOCKS)
            continue;
        Kind kind = make_kind(search, survivors + i, alike);
        if (growth_may_be_overdue(&kind.history))
            arrput(candidate->sizes, kind);
    }
    return candidate;
}

static Kind *kind_of_size(const LeakCandidate *candidate, uint64_t size_bytes) {
    size_t index = 0, count = arrlenu(candidate->sizes);
    LOWER_BOUND(index, count, candidate->sizes[index].size_bytes < size_bytes);
    return index < count && candidate->sizes[index].size_bytes == size_bytes
               ? &candidate->sizes[index]
               : NULL;
}

static void note_block(LeakSearch *search, uint32_t birth, uint32_t end) {
    const RunClock *clock = &search->clock;
    LeakCandidate *candidate = search->candidates[owners_group(search->owners, birth)];
    if (candidate) {
        candidate->changes[run_clock_beat(clock, clock->moments[birth])]++;
        candidate->first_free = MIN(candidate->first_free, end);
        candidate->first_fill += birth < candidate->first_free;
        candidate->refills += birth > candidate->first_free;
    }
    if (end == NO_CALL)
        return;
    uint32_t lifetime = run_clock_slice(clock, clock->moments[end] - clock->moments[birth]);
    search->lifetimes[lifetime]++;
    if (!candidate)
        return;
    candidate->changes[run_clock_beat(clock, clock->moments[end])]--;
    candidate->whole.history.lifetimes[lifetime]++;
    Kind *alike = kind_of_size(candidate, search->timeline->script->calls[birth].size_bytes);
    if (alike)
        alike->history.lifetimes[lifetime]++;
}

/* A block that is older than the log lies where the log has shown no other. One whose line was
 * merely lost reuses recent bytes. */
static bool frees_old_block(const Script *script, uint32_t call) {
    enum { CALLS_LOOKED_BACK = 1000 };
    const Call *calls = script->calls;
    for (uint32_t i = call; i-- > call - MIN(call, CALLS_LOOKED_BACK);)
        if (calls[i].kind == CALL_ALLOCATE && call_covers(&calls[i], calls[call].address))
            return false;
    return true;
}

static void follow_run(LeakSearch *search) {
    const Timeline *timeline = search->timeline;
    for (uint32_t i = 0; i < arrlenu(timeline->blocks); i++)
        note_block(search, timeline->blocks[i].call, end_of_use(search, i));
    for (uint32_t call = MIN(timeline->first_failure, timeline->script->facts.first_gap);
         call < timeline_end(timeline); call++) {
        Outcome outcome = timeline->results[call].outcome;
        LeakCandidate *failing = outcome == OUTCOME_FAILED
                                     ? search->candidates[owners_group(search->owners, call)]
                                     : NULL;
        if (failing)
            failing->whole.history.failing_slices |= 1ULL << slice_of(search, call);
        search->unseen_frees += outcome == OUTCOME_FREED_UNSEEN &&
                                slice_of(search, call) >= SLICE_COUNT / 2 &&
                                frees_old_block(timeline->script, call);
    }
}

static bool stays_after_start_up(const LeakSearch *search, const Survivor *survivor) {
    return slice_of(search, block_of(search, survivor)->call) >= START_UP_SLICES;
}

/* The figures of some survivors. Start-up blocks do not decide what is typical of a growth. */
static Leak sum_up(const LeakSearch *search, LeakKind kind, const Survivor *survivors,
                   uint32_t count) {
    Leak leak = {kind, survivors->group, owners_name(search->owners, survivors->group),
                 .blocks = count};
    uint32_t most_votes = 0;
    for (uint32_t i = 0, alike = 0; i < count; i += alike) {
        alike = run_length(survivors + i, survivors + count, true);
        uint32_t votes = 0;
        for (const Survivor *at = survivors + i; at < survivors + i + alike; at++) {
            leak.bytes += block_of(search, at)->place.size_bytes;
            votes += kind == LEAK_LOST_NAME || stays_after_start_up(search, at);
        }
        if (votes > most_votes) {
            most_votes = votes;
            leak.typical_bytes = survivors[i].size_bytes;
            leak.typical_blocks = alike;
            leak.call =
                block_of(search, &survivors[i + (kind == LEAK_GROWS ? alike - 1 : 0)])->call;
        }
    }
    return leak;
}

/* What came to stay after start-up, over the stretch from the end of start-up to the end. */
static void measure_rate(const LeakSearch *search, const Survivor *survivors, Leak *leak) {
    const Script *script = search->timeline->script;
    uint32_t end = timeline_end(search->timeline), start = end;
    double blocks = 0, bytes = 0, time = 0;
    for (const Survivor *at = survivors; at < survivors + leak->blocks; at++) {
        blocks += stays_after_start_up(search, at);
        bytes += stays_after_start_up(search, at) ? block_of(search, at)->place.size_bytes : 0;
    }
    for (; start > 1 && slice_of(search, start - 1) >= START_UP_SLICES; start--) {
        double passed = script->calls[start - 1].time - script->calls[start - 2].time;
        time += passed > 0 ? passed : 0;
    }
    leak->rate_unit = time <= 0 ? PER_CALL : script->log.time_in_seconds ? PER_SECOND : PER_TICK;
    leak->block_rate = blocks / (time > 0 ? time : end - start);
    leak->byte_rate = bytes / (time > 0 ? time : end - start);
}

static void accuse(LeakSearch *search, const Survivor *survivors, uint32_t count, bool by_size) {
    Leak leak = sum_up(search, LEAK_GROWS, survivors, count);
    leak.by_size = by_size;
    measure_rate(search, survivors, &leak);
    arrput(search->leaks, leak);
}

static uint32_t net_growth(const LeakSearch *search, uint32_t blocks) {
    return blocks > 3 * search->unseen_frees ? blocks : 0;
}

/* Block sizes include a rest that was too small to split off, so one request has several. */
static uint32_t with_spare(const LeakSearch *search, const Survivor *first, const Survivor *end) {
    const Timeline *timeline = search->timeline;
    uint64_t spare_bytes = known_requests(timeline) ? 0 : 2 * timeline->heap->header_bytes;
    const Survivor *at = first;
    while (at < end && at->size_bytes - first->size_bytes <= spare_bytes)
        at++;
    return (uint32_t)(at - first);
}

static void accuse_sizes(LeakSearch *search, const Kind *whole, const Survivor **growing) {
    const Survivor *covered = whole->survivors;
    for_each (first, growing) {
        if (*first < covered)
            continue;
        covered = *first + with_spare(search, *first, whole->survivors + whole->count);
        accuse(search, *first, (uint32_t)(covered - *first), true);
    }
}

/* It freed nothing until it was full, and has only replaced blocks since. */
static bool is_full_cache(const LeakCandidate *candidate) {
    enum { LEAST_REFILLS = 2 };
    return candidate->refills >= LEAST_REFILLS && candidate->whole.count <= candidate->first_fill;
}

static void judge(LeakSearch *search, LeakCandidate *candidate) {
    enum { MOST_SIZES = 4 }; /* More are one leak of varying size. */
    Kind *whole = &candidate->whole;
    uint32_t usual = growth_usual_lifetime(search->lifetimes), of_sizes = 0;
    uint32_t overdue = growth_of_overdue(&whole->history, usual);
    uint32_t rise = growth_of_floor(candidate->changes, whole->history.failing_slices);
    /* A few blocks that all differ in size are things made on first use. And without a clock of its
     * own, a run cannot tell start-up from a leak but by the sizes. */
    bool telling = overdue >= 2 * LEAST_LEAKED_BLOCKS || rise;
    uint32_t of_whole =
        telling && !search->clock.counts_calls ? net_growth(search, MAX(overdue, rise)) : 0;
    const Survivor **growing = NULL;
    for_each (kind, candidate->sizes) {
        kind->history.failing_slices = whole->history.failing_slices;
        uint32_t blocks = net_growth(search, growth_of_overdue(&kind->history, usual));
        if (blocks > (search->clock.counts_calls ? 3 * LEAST_LEAKED_BLOCKS : 0)) {
            of_sizes += blocks;
            arrput(growing, kind->survivors);
        }
    }
    size_t before = arrlenu(search->leaks);
    bool nameless = whole->survivors->group == GROUP_NOBODY;
    if (nameless && 2 * of_sizes >= overdue)
        accuse_sizes(search, whole, growing);
    if (arrlenu(search->leaks) > before + MOST_SIZES)
        arrsetlen(search->leaks, before);
    if (arrlenu(search->leaks) == before && (of_whole || of_sizes))
        accuse(search, whole->survivors, whole->count, false);
    arrfree(growing);
}

static void find_growth(LeakSearch *search) {
    collect_survivors(search, LEAK_GROWS);
    uint32_t total = (uint32_t)arrlenu(search->survivors);
    for (uint32_t i = 0, count = 0; i < total; i += count) {
        const Survivor *first = &search->survivors[i];
        count = run_length(first, search->survivors + total, false);
        if (count >= LEAST_LEAKED_BLOCKS)
            search->candidates[first->group] = make_candidate(search, first, count);
    }
    if (total >= LEAST_LEAKED_BLOCKS)
        follow_run(search);
    for (uint32_t group = 0; group < owners_count(search->owners); group++) {
        LeakCandidate *candidate = search->candidates[group];
        if (candidate) {
            if (!is_full_cache(candidate))
                judge(search, candidate);
            arrfree(candidate->sizes);
        }
        free(candidate);
    }
}

static void find_lost_names(LeakSearch *search) {
    const Script *script = search->timeline->script;
    collect_survivors(search, LEAK_LOST_NAME);
    uint32_t total = (uint32_t)arrlenu(search->survivors);
    for (uint32_t i = 0, count = 0; i < total; i += count) {
        const Survivor *first = &search->survivors[i];
        count = run_length(first, search->survivors + total, false);
        Leak leak = sum_up(search, LEAK_LOST_NAME, first, count);
        TextId name = owners_text(&script->calls[leak.call]);
        bool one_name = true;
        for (const Survivor *at = first; at < first + count; at++)
            one_name &= owners_text(&script->calls[block_of(search, at)->call]) == name;
        leak.owner = one_name ? script_text(script, name) : leak.owner;
        arrput(search->leaks, leak);
    }
}

/* A lost name is certain. Of the others, more blocks are more evidence. */
static int compare_leaks(const void *left, const void *right) {
    const Leak *a = left, *b = right;
    if (a->kind != b->kind)
        return COMPARE(b->kind, a->kind);
    if (a->block_rate != b->block_rate)
        return COMPARE(b->block_rate, a->block_rate);
    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : COMPARE(a->call, b->call);
}

static uint32_t *find_ignored_frees(const Timeline *timeline) {
    if (!timeline->outcome_counts[OUTCOME_NEVER_FREES])
        return NULL;
    uint32_t *calls = memory_zeroed(arrlenu(timeline->blocks), sizeof *calls);
    for (uint32_t call = timeline_end(timeline); call-- > 0;)
        if (timeline->results[call].outcome == OUTCOME_NEVER_FREES)
            calls[timeline->results[call].block] = call;
    return calls;
}

Leak *leaks_find(const Timeline *timeline, const Owners *owners) {
    LeakSearch search = {timeline, owners, run_clock_create(timeline)};
    search.candidates = memory_zeroed(owners_count(owners), sizeof(LeakCandidate *));
    search.ignored_frees = find_ignored_frees(timeline);
    if (timeline->script->losses)
        find_lost_names(&search);
    find_growth(&search);
    arrsort(search.leaks, compare_leaks);
    arrfree(search.survivors);
    free(search.ignored_frees);
    free(search.candidates);
    run_clock_destroy(&search.clock);
    return search.leaks;
}
