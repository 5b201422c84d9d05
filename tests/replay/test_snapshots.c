/* What must hold after every step of a random run, on every scheme. */
#include "base/arrays.h"
#include "support/check.h"
#include "support/reports.h"

static char *random_scenario(uint32_t seed, int statements) {
    enum { SLOTS = 40 };
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    bool live[SLOTS] = {false};
    for (int i = 0; i < statements; i++) {
        uint32_t slot = random_below(&seed, SLOTS);
        if (live[slot])
            fprintf(stream, "free(p%u);\n", slot);
        else
            fprintf(stream, "p%u = malloc(%u);\n", slot, random_below(&seed, i % 3 ? 40 : 300));
        live[slot] = !live[slot];
    }
    fclose(stream);
    return text;
}

typedef struct {
    const char *flags;
    uint64_t unusable_bytes; /* Worked out from the scheme's rules. */
} Variant;

// clang-format off
static const Variant variants[] = {
    {"scheme=heap_1 heap=2000", 8},                                   /* One alignment unit. */
    {"scheme=heap_1 heap=2001 base=0x20000003 align=16 kernel=9.0.0", 16},
    {"scheme=heap_2 heap=2003", 8},
    {"scheme=heap_2 heap=2000 kernel=10.4.3 target=avr", 1},
    {"scheme=heap_2 heap=3000 kernel=10.0.0 target=host64 base=0x7f0000000004 align=32", 32},
    {"scheme=heap_3 heap=2000", 0},
    {"scheme=heap_4 heap=2000", 8},                                   /* The end marker. */
    {"scheme=heap_4 heap=2002 base=0x20000005 kernel=10.5.1", 3 + 8 + 7},
    {"scheme=heap_4 heap=1500 target=avr", 4},
    {"scheme=heap_4 heap=3000 target=host64 align=16", 16 + 8},
    {"scheme=heap_5 region=0x20000004:700 region=0x200002c0:512 region=0x60000000:803", 4 + 8 + 8 + 8 + 3},
    {"scheme=pool heap=2000 block=60 base=0x20000001", 7 + (2000 - 7) % 64},
};
// clang-format on

static void assert_figures_match(const Snapshot *snapshot, const Timeline *timeline) {
    HeapFigures figures = timeline_figures(timeline, snapshot->position);
    uint32_t holes = 0, largest = 0, live = 0;
    for_each (span, snapshot->spans) {
        holes += span->kind == SPAN_FREE;
        largest = span->kind == SPAN_FREE ? MAX(largest, span->size_bytes) : largest;
    }
    for_each (block, timeline->blocks)
        live += block_is_live(block, snapshot->position);
    assert_int_equal(figures.free_bytes, snapshot->totals[SPAN_FREE]);
    assert_int_equal(figures.hole_count, holes);
    assert_int_equal(figures.largest_bytes, largest);
    assert_int_equal(arrlenu(snapshot->live), live);
}

static void spans_tile_the_heap_and_the_six_kinds_add_up(void **state) {
    (void)state;
    for (uint32_t i = 0; i < COUNT_OF(variants); i++) {
        char *scenario = random_scenario(i + 1, 1200);
        Replayed replayed = replay_text(scenario, variants[i].flags);
        const Timeline *timeline = replayed.timeline;
        assert_true(timeline->outcome_counts[OUTCOME_ALLOCATED] > 10 &&
                    timeline->outcome_counts[OUTCOME_FAILED]);
        Snapshot snapshot = {0};
        for (uint32_t position = 0; position <= timeline_end(timeline); position++) {
            snapshot_seek(&snapshot, timeline, position);
            assert_spans_tile(&snapshot, timeline);
            assert_int_equal(snapshot.totals[SPAN_UNUSABLE], variants[i].unusable_bytes);
            assert_int_equal(snapshot.totals[SPAN_UNKNOWN], 0);
            assert_figures_match(&snapshot, timeline);
        }
        snapshot_destroy(&snapshot);
        replayed_destroy(&replayed);
        free(scenario);
    }
}

static void a_position_sought_directly_equals_one_reached_by_stepping(void **state) {
    (void)state;
    char *scenario = random_scenario(99, 4500);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        Replayed replayed = replay_text(scenario, variants[i].flags);
        const Timeline *timeline = replayed.timeline;
        assert_int_equal(arrlen(timeline->checkpoints), 3);
        Snapshot stepped = {0}, sought = {0};
        uint32_t seed = 5;
        for (uint32_t position = 0; position <= timeline_end(timeline); position++) {
            snapshot_seek(&stepped, timeline, position);
            if (position % 97 && (position + 1) % 2048 > 2)
                continue;
            snapshot_seek(&sought, timeline, random_below(&seed, timeline_end(timeline)));
            snapshot_seek(&sought, timeline, position);
            assert_snapshots_equal(&stepped, &sought);
        }
        snapshot_destroy(&stepped);
        snapshot_destroy(&sought);
        replayed_destroy(&replayed);
    }
    free(scenario);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_tile_the_heap_and_the_six_kinds_add_up),
        cmocka_unit_test(a_position_sought_directly_equals_one_reached_by_stepping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
