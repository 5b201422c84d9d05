#include "base/arrays.h"
#include "base/os/os.h"
#include "support/check.h"

#include <asm/termbits.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void a_port_takes_any_rate_and_gets_its_own_back(void **state) {
    (void)state;
    int board = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(board >= 0 && grantpt(board) == 0 && unlockpt(board) == 0);
    struct termios2 before, mode;
    assert_int_equal(ioctl(board, TCGETS2, &before), 0);
    static const uint32_t rates[] = {300, 74880, 115200, 250000, 3000000};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        OsStream *stream = os_stream_open(ptsname(board), rates[i], &(Error){0});
        assert_non_null(stream);
        assert_int_equal(ioctl(board, TCGETS2, &mode), 0);
        assert_int_equal(mode.c_ispeed, rates[i]);
        assert_int_equal(mode.c_ospeed, rates[i]);
        os_stream_close(stream);
        assert_int_equal(ioctl(board, TCGETS2, &mode), 0);
        assert_memory_equal(&mode, &before, sizeof mode);
    }
    close(board);
}

static void a_program_gets_all_its_input_and_gives_its_status(void **state) {
    (void)state;
    enum { SIZE_BYTES = 3 << 20 }; /* More than a pipe holds. */
    char *input = memory_zeroed(SIZE_BYTES, 1), *output = NULL;
    input[SIZE_BYTES - 1] = 'z';
    int status = 0;
    Error error;
    assert_true(os_program_run((const char *[]){"sh", "-c", "cat; exit 7", NULL}, input, SIZE_BYTES,
                               &output, &status, &error));
    assert_int_equal(status, 7);
    assert_int_equal(arrlen(output), SIZE_BYTES);
    assert_memory_equal(output, input, SIZE_BYTES);
    assert_false(os_program_run((const char *[]){"sh", "-c", "kill -KILL $$", NULL}, NULL, 0,
                                &output, &status, &error));
    assert_contains(error.message, "sh was stopped");
    arrfree(output);
    free(input);
}

static void a_program_is_found_beside_this_one(void **state) {
    (void)state;
    char *path = os_program_beside("base_os");
    assert_string_equal(os_path_name(path), "base_os");
    assert_int_equal(os_path_root_length(path), 1);
    assert_null(os_program_beside("sh"));
    free(path);
}

static int by_thousands(const void *a, const void *b) {
    return COMPARE(*(const int *)a / 1000, *(const int *)b / 1000);
}

static void sorting_keeps_equal_items_in_order(void **state) {
    (void)state;
    int items[200];
    for (int count = 0; count <= (int)COUNT_OF(items); count++) {
        for (int i = 0; i < count; i++)
            items[i] = (i * i + count) % 7 * 1000 + i;
        os_stable_sort(items, (size_t)count, sizeof *items, by_thousands);
        for (int i = 1; i < count; i++)
            assert_true(items[i - 1] < items[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_port_takes_any_rate_and_gets_its_own_back),
        cmocka_unit_test(a_program_gets_all_its_input_and_gives_its_status),
        cmocka_unit_test(a_program_is_found_beside_this_one),
        cmocka_unit_test(sorting_keeps_equal_items_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
