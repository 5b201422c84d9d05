#include "analysis/explain.h"

#include "analysis/failure.h"
#include "base/arrays.h"

/* One call under explanation. */
typedef struct {
    const Timeline *timeline;
    const Snapshot *after;
    Language language;
    uint32_t index;
    const Call *call;
    const Block *block; /* NULL unless the call made or names one. */
    const char *name;   /* As the statement calls the block; "" in a log. */
    Explanation out;
} Subject;

#define say(subject, ...) format_append((subject)->out.sentence.text, sizeof(Phrase), __VA_ARGS__)
#define BYTES(count) format_bytes(count).text
#define COUNT(count) format_count(count).text

const char *explain_block_name(const Timeline *timeline, uint32_t block) {
    uint32_t index = timeline->blocks[block].call;
    if (index == NO_CALL)
        return "";
    const Call *call = &timeline->script->calls[index];
    return script_text(timeline->script, call->name ? call->name : call->owner);
}

static const BlockEvent *last_event(const Subject *subject, BlockEventKind kind) {
    const BlockEvent *events = subject->after ? subject->after->events : NULL;
    for (ptrdiff_t i = arrlen(events) - 1; i >= 0; i--)
        if (events[i].kind == kind)
            return &events[i];
    return NULL;
}

/* The span that holds an address, if the snapshot is at hand and the address is in the heap. */
static const Span *span_at(const Subject *subject, uint64_t address) {
    if (!subject->after)
        return NULL;
    size_t index = snapshot_span_from(subject->after, address);
    bool inside =
        index < arrlenu(subject->after->spans) && subject->after->spans[index].address <= address;
    return inside ? &subject->after->spans[index] : NULL;
}

static Phrase result_headline(const Subject *subject, const char *result) {
    return *subject->name ? format_phrase("%s = %s", subject->name, result)
                          : format_phrase("%s", result);
}

static void say_stack_depth(Subject *subject) {
    uint32_t depth = subject->call->count;
    uint64_t request_bytes = timeline_request(subject->timeline, subject->index);
    if (subject->call->role == ROLE_STACK && depth)
        say(subject, words(subject->language, "%s words × %s = %s. "), COUNT(depth),
            COUNT(request_bytes / depth), BYTES(request_bytes));
}

static void say_request(Subject *subject, uint64_t request_bytes) {
    uint32_t count = subject->call->count;
    if (subject->call->role == ROLE_STORAGE && count && count < request_bytes)
        say(subject, words(subject->language, "%s record + %s storage"),
            COUNT(request_bytes - count), COUNT(count));
    else
        say(subject, "%s", COUNT(request_bytes));
}

static void say_sum(Subject *subject) {
    const Placement *place = &subject->block->place;
    Language language = subject->language;
    uint32_t gap_bytes = placement_gap_bytes(place);
    if (!subject->timeline->knows_requests) {
        say(subject, words(language, "A block of %s"), BYTES(place->size_bytes));
        return;
    }
    say_request(subject, place->data_bytes);
    if (place->header_bytes)
        say(subject, words(language, " + %s header"), COUNT(place->header_bytes));
    if (gap_bytes)
        say(subject, words(language, " + %s gap"), COUNT(gap_bytes));
    if (place->header_bytes || gap_bytes || subject->call->role == ROLE_STORAGE)
        say(subject, " = %s", COUNT(place->size_bytes - place->spare_bytes));
    say(subject, " B");
}

static void say_source(Subject *subject) {
    const Placement *place = &subject->block->place;
    const Timeline *timeline = subject->timeline;
    Language language = subject->language;
    const BlockEvent *hole = last_event(subject, BLOCK_EXAMINED);
    ListOrder order = timeline->heap->scheme->order;
    if (timeline->recorded)
        say(subject, "%s", words(language, ", where the log puts it."));
    else if (order == ORDER_NEWEST_FIRST && !place->spare_bytes)
        say(subject, "%s", words(language, ", which fills a block."));
    else if (order == ORDER_NEWEST_FIRST)
        say(subject, words(language, " in a block of %s, which leaves %s spare."),
            BYTES(place->size_bytes), BYTES(place->spare_bytes));
    else if (place->spare_bytes)
        say(subject, words(language, ". It keeps the hole's last %s too: too few to split off."),
            BYTES(place->spare_bytes));
    else if (!hole)
        say(subject, "%s", words(language, "."));
    else if (hole->size_bytes == place->size_bytes)
        say(subject, "%s", words(language, ", an exact fit for a hole."));
    else if (timeline_figures(timeline, subject->index).hole_count == 1)
        say(subject, words(language, ", cut from the %s hole."), BYTES(hole->size_bytes));
    else
        say(subject,
            order == ORDER_BY_SIZE ? words(language, ", cut from the smallest hole that fits, %s.")
                                   : words(language, ", cut from the first hole that fits, %s."),
            BYTES(hole->size_bytes));
}

static void explain_allocated(Subject *subject) {
    const Placement *place = &subject->block->place;
    subject->out.tone = TONE_SUCCESS;
    subject->out.headline = result_headline(subject, format_address(placement_pointer(place)).text);
    uint64_t request_bytes = timeline_request(subject->timeline, subject->index);
    if (subject->timeline->knows_requests && request_bytes > place->size_bytes) {
        subject->out.tone = TONE_CAUTION;
        say(subject,
            words(subject->language, "The size overflowed: this release grants %s with no room "
                                     "for data, instead of failing."),
            BYTES(place->size_bytes));
        return;
    }
    say_stack_depth(subject);
    say_sum(subject);
    say_source(subject);
}

static void say_shortage(Subject *subject, const Failure *failure) {
    Language language = subject->language;
    const Heap *heap = subject->timeline->heap;
    uint64_t needed = failure->needed_bytes;
    if (failure->cause == CAUSE_FRAGMENTATION)
        say(subject,
            words(language, "Needs %s in one piece. %s are free, but the largest hole is %s."),
            BYTES(needed), BYTES(failure->free_bytes), BYTES(failure->largest_bytes));
    else if (heap->config->block_bytes && failure->cause == CAUSE_TOO_LARGE)
        say(subject, words(language, "Needs %s, but the pool's blocks hold %s each."),
            BYTES(timeline_request(subject->timeline, subject->index)),
            BYTES(heap->config->block_bytes));
    else if (failure->free_bytes == 0)
        say(subject, words(language, "Needs %s, but the heap is full."), BYTES(needed));
    else if (needed > failure->free_bytes)
        say(subject,
            failure->cause == CAUSE_TOO_LARGE
                ? words(language,
                        "Needs %s, too much even for the empty heap. %s are free: %s short.")
                : words(language, "Needs %s, but only %s are free: %s short."),
            BYTES(needed), BYTES(failure->free_bytes), BYTES(needed - failure->free_bytes));
    else if (needed > failure->largest_bytes)
        say(subject, words(language, "Needs %s in one piece, but no region holds more than %s."),
            BYTES(needed), BYTES(heap->capacity_bytes));
    else
        say(subject,
            words(language, "Needs %s of the %s hole, but its last bytes are never given out."),
            BYTES(needed), BYTES(failure->largest_bytes));
}

/* In a long log the picture is too dense to show what is in the way. */
static void say_pins(Subject *subject, const Failure *failure) {
    Pins pins = failure_pins(subject->after, failure->needed_bytes);
    const char *name =
        pins.block_count ? explain_block_name(subject->timeline, pins.blocks[0]) : "";
    if (pins.block_count == 1 && *name)
        say(subject, words(subject->language, " One block of %s, %s, is in the way."), name,
            BYTES(pins.block_bytes));
    else if (pins.block_count)
        say(subject, words(subject->language, " Blocks in the way: %s, of %s in all."),
            COUNT(pins.block_count), BYTES(pins.block_bytes));
}

static void explain_failed(Subject *subject) {
    static const char *const causes[] = {
        [CAUSE_UNKNOWN] = WORDS("cause unknown"),   [CAUSE_ZERO_SIZE] = WORDS("zero size"),
        [CAUSE_TOO_LARGE] = WORDS("too large"),     [CAUSE_FRAGMENTATION] = WORDS("fragmentation"),
        [CAUSE_EXHAUSTED] = WORDS("out of memory"),
    };
    Language language = subject->language;
    Failure failure = failure_explain(subject->timeline, subject->index);
    subject->out.tone = TONE_FAILURE;
    subject->out.headline = result_headline(
        subject, format_phrase("NULL: %s", words(language, causes[failure.cause])).text);
    if (failure.cause == CAUSE_ZERO_SIZE) {
        say(subject, "%s", words(language, "A request for 0 bytes always fails."));
    } else if (failure.cause == CAUSE_TOO_LARGE && failure.needed_bytes == UNKNOWN) {
        say(subject, "%s", words(language, "The size is too large for this chip to count."));
    } else if (failure.cause != CAUSE_UNKNOWN) {
        say_stack_depth(subject);
        say_shortage(subject, &failure);
        if (failure.cause == CAUSE_FRAGMENTATION && subject->after &&
            subject->timeline->script->kind == SCRIPT_LOG)
            say_pins(subject, &failure);
    } else {
        if (failure.needed_bytes == UNKNOWN)
            say(subject, "%s", words(language, "The log hides how much was wanted. "));
        else
            say(subject, words(language, "Needs %s. "), BYTES(failure.needed_bytes));
        if (!subject->timeline->knows_size)
            say(subject, "%s",
                words(language, "What was free is unknown until --heap gives the heap's size."));
        else if (failure.free_bytes == UNKNOWN)
            say(subject, "%s", words(language, "How much was free is unknown."));
        else
            say(subject, words(language, "%s are free, and the largest hole is %s."),
                BYTES(failure.free_bytes), BYTES(failure.largest_bytes));
    }
}

static bool is_hole(const Span *span) {
    return span && span->kind == SPAN_FREE;
}

static void say_merge(Subject *subject, const BlockEvent *merged) {
    const Placement *place = &subject->block->place;
    uint64_t below = place->address - merged->address;
    uint64_t above = merged->size_bytes - below - place->size_bytes;
    if (below && above)
        say(subject,
            words(subject->language, "It merges with the holes on both sides: %s + %s + %s = %s."),
            COUNT(below), COUNT(place->size_bytes), COUNT(above), BYTES(merged->size_bytes));
    else
        say(subject,
            below ? words(subject->language, "It merges with the hole before it: %s + %s = %s.")
                  : words(subject->language, "It merges with the hole after it: %s + %s = %s."),
            COUNT(below ? below : place->size_bytes), COUNT(below ? place->size_bytes : above),
            BYTES(merged->size_bytes));
}

static void explain_freed(Subject *subject) {
    static const char *const reasons[] = {
        [ROLE_REALLOC] = WORDS("realloc gives back the old block. "),
        [ROLE_ROLLBACK] = WORDS("The creation failed, so this goes back. "),
        [ROLE_DEFERRED] = WORDS("The kernel's own task frees it. "),
        [ROLE_NEVER_HELD] = WORDS("The firmware never got this block. "),
    };
    const Placement *place = &subject->block->place;
    const Timeline *timeline = subject->timeline;
    Language language = subject->language;
    subject->out.headline = format_phrase(
        words(language, "%s freed"),
        *subject->name ? subject->name : format_address(placement_pointer(place)).text);
    if (reasons[subject->call->role])
        say(subject, "%s", words(language, reasons[subject->call->role]));
    const BlockEvent *merged = last_event(subject, BLOCK_MERGED);
    if (!is_hole(span_at(subject, place->address)))
        say(subject, words(language, "%s are free again."), BYTES(place->size_bytes));
    else if (merged)
        say_merge(subject, merged);
    else if (timeline->heap->scheme->order == ORDER_NEWEST_FIRST)
        say(subject, words(language, "Its %s block is the next to be handed out."),
            BYTES(place->size_bytes));
    else if (is_hole(span_at(subject, place->address - 1)) ||
             is_hole(span_at(subject, place->address + place->size_bytes)))
        say(subject,
            words(language, "Its %s become a hole, which stays apart from the one beside it."),
            BYTES(place->size_bytes));
    else
        say(subject, words(language, "Its %s become a hole, with no free neighbour."),
            BYTES(place->size_bytes));
}

static void explain_double_free(Subject *subject) {
    static const char *const outcomes[] = {
        [MISUSE_ASSERTS] = WORDS("It is free already. The real kernel stops at a configASSERT."),
        [MISUSE_CORRUPTS] = WORDS("It is free already. The real code would not notice, and "
                                  "would corrupt its free list."),
        [MISUSE_UNDEFINED] =
            WORDS("It is free already. What the C library does then is undefined."),
    };
    const Timeline *timeline = subject->timeline;
    Language language = subject->language;
    uint64_t pointer = placement_pointer(&subject->block->place);
    subject->out.tone = TONE_FAILURE;
    subject->out.headline =
        format_phrase(words(language, "double free of %s"),
                      *subject->name ? subject->name : format_address(pointer).text);
    const Span *span = span_at(subject, subject->block->place.address);
    if (span && span->block != NO_BLOCK &&
        placement_pointer(&timeline->blocks[span->block].place) == pointer) {
        const char *victim = explain_block_name(timeline, span->block);
        say(subject,
            words(language, "The address now belongs to %s, which the real code would free "
                            "without a word."),
            *victim ? victim : words(language, "another block"));
    } else {
        say(subject, "%s", words(language, outcomes[timeline->heap->rules->double_free]));
    }
}

static void explain_never_frees(Subject *subject) {
    subject->out.tone = TONE_CAUTION;
    subject->out.headline = format_phrase("%s", words(subject->language, "nothing is freed"));
    say(subject,
        words(subject->language, "%s cannot free: its configASSERT fires, and the %s stay taken."),
        subject->timeline->heap->scheme->name, BYTES(subject->block->place.size_bytes));
}

/* The outcomes that involve no block. */
static void explain_plainly(Subject *subject, Outcome outcome) {
    static const struct {
        const char *headline, *sentence;
    } texts[OUTCOME_COUNT] = {
        [OUTCOME_SKIPPED] = {WORDS("no call"),
                             WORDS("This heap does not get this call, and holds still.")},
        [OUTCOME_FREED_NULL] = {"free(NULL)", WORDS("The pointer is NULL, so nothing happens.")},
        [OUTCOME_OUTSIDE] = {WORDS("outside this heap"),
                             WORDS("The block lies in other memory, and is counted apart.")},
        [OUTCOME_FREED_UNSEEN] = {WORDS("an unseen block is freed"),
                                  WORDS("The log never showed it being allocated.")},
        [OUTCOME_WILD_FREE] = {WORDS("free of a bad pointer"),
                               WORDS("No allocation returned this pointer. The real kernel would "
                                     "assert, or corrupt its heap.")},
    };
    subject->out.tone = outcome_is_fault(outcome) ? TONE_FAILURE : TONE_NEUTRAL;
    subject->out.headline = format_phrase("%s", words(subject->language, texts[outcome].headline));
    say(subject, "%s", words(subject->language, texts[outcome].sentence));
}

/* A loss after the last call shows with that call. */
static void mention_leaks(Subject *subject) {
    const Timeline *timeline = subject->timeline;
    const Loss *losses = timeline->script->losses;
    size_t low = 0, high = arrlenu(losses);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (losses[middle].call < subject->index)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t count = 0, block = NO_BLOCK;
    bool is_last = subject->index + 1 == timeline_end(timeline);
    for (; low < arrlenu(losses) && (is_last || losses[low].call == subject->index); low++) {
        uint32_t lost = timeline->results[losses[low].allocation].block;
        if (lost != NO_BLOCK && timeline->blocks[lost].lost_by == subject->index) {
            block = lost;
            count++;
        }
    }
    if (!count || timeline->script->settings.of[SETTING_HIDE].values[0] & PART_LEAKS)
        return;
    const char *name = explain_block_name(timeline, block);
    bool replaced = subject->block != &timeline->blocks[block] && strcmp(name, subject->name) == 0;
    Phrase leak = count > 1
                      ? format_phrase(words(subject->language, "%s blocks leak"), COUNT(count))
                      : format_phrase(replaced ? words(subject->language, "the old %s leaks")
                                               : words(subject->language, "%s leaks"),
                                      *name ? name : words(subject->language, "a block"));
    format_append(subject->out.headline.text, sizeof(Phrase), " · %s", leak.text);
    subject->out.tone = MAX(subject->out.tone, TONE_CAUTION);
}

Explanation explain_call(const Timeline *timeline, uint32_t call, const Snapshot *after,
                         Language language) {
    static void (*const explainers[OUTCOME_COUNT])(Subject *) = {
        [OUTCOME_ALLOCATED] = explain_allocated,
        [OUTCOME_FAILED] = explain_failed,
        [OUTCOME_FREED] = explain_freed,
        [OUTCOME_DOUBLE_FREE] = explain_double_free,
        [OUTCOME_NEVER_FREES] = explain_never_frees,
    };
    const Result *result = &timeline->results[call];
    Subject subject = {timeline, after, language, call, &timeline->script->calls[call]};
    subject.block = result->block == NO_BLOCK ? NULL : &timeline->blocks[result->block];
    subject.name = script_text(timeline->script, subject.call->name);
    if (explainers[result->outcome])
        explainers[result->outcome](&subject);
    else
        explain_plainly(&subject, result->outcome);
    mention_leaks(&subject);
    return subject.out;
}

Explanation explain_start(const Timeline *timeline, const Snapshot *start, Language language) {
    Subject subject = {.out.headline = format_phrase("%s", words(language, "the empty heap"))};
    uint64_t size_bytes = heap_config_bytes(&timeline->config);
    if (timeline->script->kind == SCRIPT_DUMP)
        subject.out.headline = format_phrase("%s", words(language, "the heap as dumped"));
    if (timeline->corrupt_header) {
        subject.out.tone = TONE_FAILURE;
        say(&subject, words(language, "The header at %s is corrupt, so what follows is unknown."),
            format_address(timeline->corrupt_header).text);
    } else if (!timeline_knows_free(timeline, 0)) {
        say(&subject, "%s", words(language, "The input does not tell what is free."));
    } else if (start->totals[SPAN_UNUSABLE]) {
        say(&subject, words(language, "%s of %s are free; %s go to alignment and markers."),
            BYTES(start->totals[SPAN_FREE]), BYTES(size_bytes),
            BYTES(start->totals[SPAN_UNUSABLE]));
    } else {
        say(&subject, words(language, "%s of %s are free."), BYTES(start->totals[SPAN_FREE]),
            BYTES(size_bytes));
    }
    return subject.out;
}

Explanation explain_pending(const Timeline *timeline, uint32_t call, Language language) {
    Subject subject = {timeline, NULL, language, call, &timeline->script->calls[call]};
    subject.name = script_text(timeline->script, subject.call->name);
    if (subject.call->kind == CALL_FREE) {
        subject.out.headline = format_phrase(
            words(language, "freeing %s"),
            *subject.name ? subject.name : format_address(timeline_pointer(timeline, call)).text);
        return subject.out;
    }
    subject.out.headline = result_headline(&subject, "?");
    uint64_t request_bytes = timeline_request(timeline, call);
    uint64_t needed_bytes =
        request_bytes == UNKNOWN ? 0 : heap_needed(timeline->heap, request_bytes);
    if (needed_bytes && !timeline->recorded)
        say(&subject, words(language, "Looking for a hole of at least %s."), BYTES(needed_bytes));
    return subject.out;
}
