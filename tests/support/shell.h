/* shell.h: runs the built program as a user would, in a scratch folder of the test's own. */
#pragma once

#include "base/error.h"

typedef struct {
    int status;
    const char *out, *err; /* Valid until the next command. */
} Run;

/* cmocka set-up and tear-down: make and enter an empty folder; leave and remove it. */
int scratch_enter(void **state);
int scratch_leave(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

/* Runs a shell command with `heapreel` on the PATH and $SOURCE set to the source tree. */
Run shell(const char *format, ...) PRINTF_LIKE(1);
/* The same, failing the test unless the status is 0. Returns standard output. */
const char *shell_ok(const char *format, ...) PRINTF_LIKE(1);

void write_file(const char *path, const char *text);
/* The caller frees it. A terminator follows the bytes; `length` may be NULL. */
char *read_file(const char *path, size_t *length);
