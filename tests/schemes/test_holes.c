/* The tree of chunks against a plain array. */
#include "base/arrays.h"
#include "schemes/holes.h"
#include "support/check.h"

static void assert_same(const HoleList *list, const Hole *plain) {
    uint32_t total_bytes = 0, largest = 0;
    HoleCursor cursor;
    bool more = holes_seek_fit(list, 0, &cursor);
    for_each (hole, plain) {
        assert_true(more);
        Hole held = holes_get(list, &cursor);
        assert_true(held.address == hole->address && held.size_bytes == hole->size_bytes);
        total_bytes += hole->size_bytes;
        largest = MAX(largest, hole->size_bytes);
        more = holes_next(list, &cursor);
    }
    assert_false(more);
    assert_int_equal(list->count, arrlenu(plain));
    assert_int_equal(list->total_bytes, total_bytes);
    assert_int_equal(holes_largest(list), largest);
}

static void assert_same_fit(const HoleList *list, const Hole *plain, uint32_t size_bytes) {
    size_t first = 0;
    while (first < arrlenu(plain) && plain[first].size_bytes < size_bytes)
        first++;
    HoleCursor cursor;
    assert_int_equal(holes_seek_fit(list, size_bytes, &cursor), first < arrlenu(plain));
    if (first < arrlenu(plain))
        assert_int_equal(holes_get(list, &cursor).address, plain[first].address);
    assert_int_equal(holes_previous(list, &cursor), first > 0);
    if (first > 0)
        assert_int_equal(holes_get(list, &cursor).address, plain[first - 1].address);
}

static void change_at_random(HoleList *list, Hole **plain, bool growing, uint32_t *seed) {
    Hole hole = {1 + random_below(seed, 1000000), 1 + random_below(seed, 5000)};
    size_t at = 0;
    while (at < arrlenu(*plain) && (*plain)[at].address < hole.address)
        at++;
    HoleCursor cursor;
    bool found = holes_seek_address(list, hole.address, &cursor);
    assert_int_equal(found, at < arrlenu(*plain));
    found &= *plain != NULL;
    if (found && random_below(seed, 10) < (growing ? 2U : 9U)) {
        holes_remove(list, &cursor);
        arrdel(*plain, at);
    } else if (found && (!growing || (*plain)[at].address == hole.address)) {
        holes_set(list, &cursor, hole);
        (*plain)[at] = hole;
    } else {
        holes_insert(list, &cursor, hole);
        arrins(*plain, at, hole);
    }
}

static void a_list_grows_three_levels_deep_and_shrinks_like_an_array(void **state) {
    (void)state;
    HoleList list;
    holes_init(&list);
    Hole *plain = NULL;
    uint32_t seed = 7, deepest = 0;
    for (int step = 0; step < 12000; step++) {
        change_at_random(&list, &plain, step < 5000, &seed);
        assert_same_fit(&list, plain, 4000 + random_below(&seed, 1100));
        if (step % 50 == 0)
            assert_same(&list, plain);
        deepest = MAX(deepest, list.depth);
    }
    assert_int_equal(deepest, 3);
    assert_int_equal(list.depth, 1);
    holes_destroy(&list);
    arrfree(plain);
}

static void a_copy_shares_nothing(void **state) {
    (void)state;
    HoleList list, copy;
    holes_init(&list);
    Hole *plain = NULL;
    for (uint32_t i = 1; i <= 100; i++) {
        arrput(plain, ((Hole){1000ULL * i, i}));
        holes_append(&list, arrlast(plain));
    }
    holes_copy(&copy, &list);
    HoleCursor cursor;
    while (holes_seek_fit(&list, 0, &cursor))
        holes_remove(&list, &cursor);
    assert_same(&list, NULL);
    assert_same(&copy, plain);
    holes_destroy(&list);
    holes_destroy(&copy);
    arrfree(plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_grows_three_levels_deep_and_shrinks_like_an_array),
        cmocka_unit_test(a_copy_shares_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
