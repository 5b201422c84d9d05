/* Each tests/data/fuzz/TARGET-NAME is a seed for a fuzzer, or an input that once broke its reader.
 * fuzz_run and the sanitizers hold the assertions. */
#include "fuzz/targets.h"
#include "support/check.h"
#include "support/shell.h"

#include <glob.h>
#include <stdlib.h>

static void every_kept_input_is_read_or_refused_cleanly(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(glob(SOURCE_DIR "/tests/data/fuzz/*-*", 0, NULL, &found), 0);
    for (char **path = found.gl_pathv; *path; path++) {
        size_t length = 0;
        char *bytes = read_file(*path, &length), *name = strrchr(*path, '/') + 1;
        print_message("%s\n", name);
        fuzz_run(strsep(&name, "-"), (const uint8_t *)bytes, length);
        free(bytes);
    }
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kept_input_is_read_or_refused_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
