/* The exact events of a call. Addresses are offsets from the base, and sizes include headers. */
#include "base/arrays.h"
#include "support/check.h"
#include "support/reports.h"

static void assert_last_events(const char *scenario, const char *flags, const char *expected) {
    static const char *const kinds[] = {"examined", "split",  "taken",
                                        "released", "merged", "failed"};
    Replayed replayed = replay_text(scenario, flags);
    Snapshot end = {0};
    snapshot_seek(&end, replayed.timeline, timeline_end(replayed.timeline));
    char text[400] = "";
    for_each (event, end.events)
        format_append(text, sizeof text, "%s%s %d:%d", *text ? ", " : "", kinds[event->kind],
                      (int)(event->address & 0xFFFF), (int)event->size_bytes);
    assert_string_equal(text, expected);
    snapshot_destroy(&end);
    replayed_destroy(&replayed);
}

/* Holes of 112 at 0 and of 48 at 128, and the tail from 192. */
#define TWO_HOLES "a = malloc(100); x = malloc(8); b = malloc(40); y = malloc(8); free(a); free(b);"

static void heap_4_takes_the_first_hole_that_fits(void **state) {
    (void)state;
    assert_last_events(TWO_HOLES "c = malloc(40);", "heap=1024",
                       "examined 0:112, split 48:64, taken 0:48");
    assert_last_events(
        TWO_HOLES "c = malloc(200);", "heap=1024",
        "examined 0:112, examined 128:48, examined 192:824, split 400:616, taken 192:208");
}

static void heap_2_takes_the_smallest_hole_that_fits(void **state) {
    (void)state;
    assert_last_events(TWO_HOLES "c = malloc(40);", "scheme=heap_2 heap=1024",
                       "examined 128:48, taken 128:48");
}

static void a_rest_of_two_headers_is_not_split_off(void **state) {
    (void)state;
    assert_last_events(TWO_HOLES "c = malloc(88);", "heap=1024", "examined 0:112, taken 0:112");
    assert_last_events(TWO_HOLES "c = malloc(80);", "heap=1024",
                       "examined 0:112, split 88:24, taken 0:88");
}

static void heap_4_merges_on_both_sides_and_heap_2_never(void **state) {
    (void)state;
    assert_last_events(TWO_HOLES "free(x);", "heap=1024",
                       "released 112:16, merged 0:128, merged 0:176");
    assert_last_events(TWO_HOLES "free(x);", "scheme=heap_2 heap=1024", "released 112:16");
}

static void a_failure_looks_at_every_hole(void **state) {
    (void)state;
    assert_last_events(TWO_HOLES "c = malloc(900);", "heap=1024",
                       "examined 0:112, examined 128:48, examined 192:824, failed 0:912");
    assert_last_events("a = malloc(0);", "heap=1024", "failed 0:0");
}

static void heap_1_moves_its_boundary_and_ignores_a_free(void **state) {
    (void)state;
    assert_last_events("a = malloc(3); b = malloc(9);", "scheme=heap_1 heap=64",
                       "examined 8:48, split 24:32, taken 8:16");
    assert_last_events("a = malloc(3); free(a);", "scheme=heap_1 heap=64", "");
}

static void heap_3_gives_the_high_end_of_a_free_chunk(void **state) {
    (void)state;
    assert_last_events("a = malloc(100); b = malloc(4); free(a); c = malloc(20);", "scheme=heap_3",
                       "examined 0:108, split 0:80, taken 80:28");
}

static void heap_5_never_merges_across_a_seam(void **state) {
    (void)state;
    assert_last_events("a = malloc(112); b = malloc(112); free(a); free(b);",
                       "scheme=heap_5 region=0x20000000:128 region=0x20000080:128",
                       "released 128:120");
}

static void a_pool_hands_out_the_block_freed_last(void **state) {
    (void)state;
    assert_last_events("a = malloc(9); b = malloc(30); free(a); free(b); c = malloc(1);",
                       "scheme=pool heap=128", "examined 32:32, taken 32:32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heap_4_takes_the_first_hole_that_fits),
        cmocka_unit_test(heap_2_takes_the_smallest_hole_that_fits),
        cmocka_unit_test(a_rest_of_two_headers_is_not_split_off),
        cmocka_unit_test(heap_4_merges_on_both_sides_and_heap_2_never),
        cmocka_unit_test(a_failure_looks_at_every_hole),
        cmocka_unit_test(heap_1_moves_its_boundary_and_ignores_a_free),
        cmocka_unit_test(heap_3_gives_the_high_end_of_a_free_chunk),
        cmocka_unit_test(heap_5_never_merges_across_a_seam),
        cmocka_unit_test(a_pool_hands_out_the_block_freed_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
