#include "support/shell.h"

#include "base/arrays.h"
#include "support/check.h"

#include <sys/wait.h>
#include <unistd.h>

/* Commands run in `work` below it, so that their captured output is not among their files. */
static char scratch[64];
static char *last_out, *last_err;

int scratch_enter(void **state) {
    (void)state;
    snprintf(scratch, sizeof scratch, "/tmp/heapreel-test-XXXXXX");
    if (!mkdtemp(scratch) || chdir(scratch) != 0)
        return -1;
    /* Through this link $SOURCE needs no quotes, wherever the source tree lies. */
    return symlink(SOURCE_DIR, "source") || shell("mkdir work").status || chdir("work");
}

int scratch_leave(void **state) {
    (void)state;
    char command[256];
    snprintf(command, sizeof command, "chmod -R u+rwx %s; rm -rf %s", scratch, scratch);
    return chdir("/") || system(command);
}

static char *read_captured(const char *name) {
    char path[128];
    snprintf(path, sizeof path, "%s/%s", scratch, name);
    return read_file(path, NULL);
}

static Run run(const char *format, va_list arguments) {
    char *command = NULL, *line = NULL;
    assert_true(vasprintf(&command, format, arguments) >= 0);
    assert_true(
        asprintf(&line,
                 "export PATH='%s':\"$PATH\" SOURCE=%s/source; (%s\n) </dev/null >%s/out 2>%s/err",
                 BUILD_DIR, scratch, command, scratch, scratch) >= 0);
    int status = system(line);
    free(command);
    free(line);
    free(last_out);
    free(last_err);
    last_out = read_captured("out");
    last_err = read_captured("err");
    /* A sanitizer exits with 1, as bad input does. */
    if (strstr(last_err, "Sanitizer") || strstr(last_err, "runtime error:"))
        fail_msg("%s", last_err);
    return (Run){WIFEXITED(status) ? WEXITSTATUS(status) : -1, last_out, last_err};
}

Run shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Run result = run(format, arguments);
    va_end(arguments);
    return result;
}

const char *shell_ok(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Run result = run(format, arguments);
    va_end(arguments);
    if (result.status != 0)
        fail_msg("%s\nexited with %d:\n%s%s", format, result.status, result.out, result.err);
    return result.out;
}

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

char *read_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_msg("cannot open %s", path);
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    rewind(file);
    char *bytes = memory_zeroed(size + 1, 1);
    assert_int_equal(fread(bytes, 1, size, file), size);
    fclose(file);
    if (length)
        *length = size;
    return bytes;
}
