/* Damaged images, from a fixed seed. fuzz_image and the sanitizers hold most of the assertions. */
#include "fuzz/image.h"
#include "support/check.h"
#include "support/images.h"
#include "support/shell.h"

#include <stdlib.h>

/* With no debug information and no padding, so that most bytes matter. */
static uint8_t *small_image(size_t *length) {
    image_build("firmwares", "-DPLAIN -DHEAP_BYTES=2048 -Os -Wl,-n,--strip-debug");
    return (uint8_t *)read_file("image.elf", length);
}

static void an_image_that_is_cut_anywhere_is_refused(void **state) {
    (void)state;
    size_t length = 0;
    uint8_t *bytes = small_image(&length);
    assert_true(fuzz_image(bytes, length));
    for (size_t cut = 0; cut < length; cut += 7)
        assert_false(fuzz_image(bytes, cut));
    free(bytes);
}

static void changed_bytes_are_run_or_refused_cleanly(void **state) {
    (void)state;
    enum { TRIES = 600 };
    size_t length = 0;
    uint8_t *bytes = small_image(&length), *changed = malloc(length);
    uint32_t seed = 1, accepted = 0;
    for (int i = 0; i < TRIES; i++) {
        memcpy(changed, bytes, length);
        for (uint32_t count = 1 + random_below(&seed, 12); count; count--)
            changed[random_below(&seed, length)] = random_below(&seed, 256);
        changed[FUZZ_RUN_BYTE] = i % 6 == 0;
        accepted += fuzz_image(changed, length);
    }
    assert_in_range(accepted, TRIES / 10, TRIES - TRIES / 10);
    free(bytes);
    free(changed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(an_image_that_is_cut_anywhere_is_refused),
        scratch_test(changed_bytes_are_run_or_refused_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
