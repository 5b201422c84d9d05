#include "analysis/owners.h"
#include "base/arrays.h"
#include "support/check.h"
#include "support/reports.h"

static void assert_holders(const char *input, const char *expected) {
    Replayed replayed = replay_text(input, "");
    Owners owners = {0};
    owners_update(&owners, replayed.reel->script);
    Snapshot end = {0};
    snapshot_seek(&end, replayed.timeline, timeline_end(replayed.timeline));
    Holding *holdings = owners_holdings(&owners, replayed.timeline, &end);
    char text[200] = "";
    for_each (holding, holdings)
        format_append(text, sizeof text, "%s:%u:%u ", owners_name(&owners, holding->group),
                      holding->blocks, (unsigned)holding->bytes);
    assert_string_equal(text, expected);
    arrfree(holdings);
    snapshot_destroy(&end);
    owners_destroy(&owners);
    replayed_destroy(&replayed);
}

static void names_that_differ_in_trailing_digits_or_an_index_are_one_group(void **state) {
    (void)state;
    assert_holders("rx[0] = malloc(8); rx[1] = malloc(8); tx_1 = malloc(16); tx_22 = malloc(16); "
                   "i2c = malloc(8);",
                   "tx:2:48 rx:2:32 i2c:1:16 ");
}

static void a_group_of_one_keeps_its_whole_name(void **state) {
    (void)state;
    assert_holders("uart2 = malloc(8); gone = malloc(8); free(gone);", "uart2:1:16 ");
}

static void tasks_are_never_merged(void **state) {
    (void)state;
    assert_holders("heapreel: malloc addr=0x1008 size=12 owner=uart1\n"
                   "heapreel: malloc addr=0x1020 size=12 owner=uart2\n",
                   "uart1:1:24 uart2:1:24 ");
}

static void numbers_and_callers_addresses_stay_apart(void **state) {
    (void)state;
    assert_holders("heapreel: malloc addr=0x1008 size=12 owner=17\nheapreel: malloc addr=0x1020 "
                   "size=12 owner=18\n"
                   "heapreel: malloc addr=0x1038 size=12 owner=0x801\nheapreel: malloc addr=0x1050 "
                   "size=12 owner=0x802\n",
                   "17:1:24 18:1:24 0x801:1:24 0x802:1:24 ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_that_differ_in_trailing_digits_or_an_index_are_one_group),
        cmocka_unit_test(a_group_of_one_keeps_its_whole_name),
        cmocka_unit_test(tasks_are_never_merged),
        cmocka_unit_test(numbers_and_callers_addresses_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
