#include "input/image.h"

#include "base/arrays.h"
#include "base/os/os.h"
#include "firmware/debug_info.h"

#include <inttypes.h>
#include <time.h>

/* The runner prints a message and a hint, a line each. */
static bool take_error(char **output, Error *error) {
    arrput(*output, '\0');
    char *rest = *output;
    const char *message = strsep(&rest, "\r\n");
    error_set(error, "%s", *message ? message : "heapreel-run failed");
    return error_hint(error, "%s", rest ? strsep(&rest, "\r\n") : "");
}

bool image_trace(const char *bytes, size_t length, const Settings *settings, char **trace,
                 Error *error) {
    char *program = os_program_beside("heapreel-run");
    if (!program) {
        error_set(error, "heapreel-run, which runs images, is not in heapreel's own folder");
        return error_hint(error, "it is built only on Linux, by scripts/demo, and the Debian "
                                 "package holds it; heapreel map needs none");
    }
    RunLength run = settings_run_length(settings);
    Phrase amount = format_phrase("%" PRIu32, run.ticks ? run.ticks : run.milliseconds);
    const char *const arguments[] = {program,
                                     "--errors-as-output",
                                     run.ticks ? "--ticks" : "--milliseconds",
                                     amount.text,
                                     "-",
                                     settings->is_for_fit ? "--roomy" : NULL,
                                     NULL};
    int status = 0;
    bool ok = os_program_run(arguments, bytes, length, trace, &status, error);
    free(program);
    return ok && (status == 0 || take_error(trace, error));
}

typedef struct {
    Script *script;
    void *elf; /* elf_reader's state, which limits the length. */
    char *bytes;
} ImageReader;

static void *reader_create(Script *script, Error *error) {
    ImageReader *reader = memory_zeroed(1, sizeof *reader);
    *reader = (ImageReader){script, elf_reader.create(script, error)};
    return reader;
}

static bool reader_feed(void *context, const char *bytes, size_t length, Error *error) {
    ImageReader *reader = context;
    if (!elf_reader.feed(reader->elf, bytes, length, error))
        return false;
    memcpy(arraddnptr(reader->bytes, length), bytes, length);
    return true;
}

/* An image is often older than the source beside it. */
static void note_date(Script *script) {
    OsStamp stamp = os_stamp(script->file);
    time_t seconds = stamp.changed_ns / 1000000000;
    const struct tm *local = stamp.kind == OS_FILE ? localtime(&seconds) : NULL;
    char date[32];
    if (local && strftime(date, sizeof date, "%Y-%m-%d %H:%M", local))
        script_note(script, "ran the image from reset, with no board; the file is of %s", date);
}

/* The chip stays, for the names and lines of the trace's addresses. */
static bool read_trace(Script *script, const char *trace, Error *error) {
    script_restart(script);
    note_date(script);
    void *log = log_reader.create(script, error);
    bool ok =
        log && log_reader.feed(log, trace, arrlenu(trace), error) && log_reader.finish(log, error);
    if (log)
        log_reader.destroy(log);
    return ok;
}

/* With a kernel whose objects are all static there is no heap to draw. */
static bool is_shown_as_chip(const Script *script) {
    const Settings *settings = &script->settings;
    DebugInfo *info = debug_info_of(script);
    if (settings_given(settings, SETTING_VIEW))
        return settings_value(settings, SETTING_VIEW) == VIEW_CHIP;
    return settings->is_for_picture && debug_info_object_named(info, "pxCurrentTCB") &&
           !debug_info_object_named(info, "xStart") && !debug_info_object_named(info, "ucHeap") &&
           !debug_info_object_named(info, "pvPortMalloc");
}

static bool reader_finish(void *context, Error *error) {
    ImageReader *reader = context;
    Script *script = reader->script;
    if (!elf_reader.finish(reader->elf, error))
        return false;
    if (is_shown_as_chip(script))
        return true;
    char *trace = NULL;
    Error refusal;
    bool ok = true;
    if (image_trace(reader->bytes, arrlenu(reader->bytes), &script->settings, &trace, &refusal))
        ok = read_trace(script, trace, error);
    else
        script_note(script, "only its Flash and RAM are known: %s%s%s", refusal.message,
                    refusal.hint[0] ? "; " : "", refusal.hint);
    arrfree(trace);
    arrfree(reader->bytes);
    return ok;
}

static void reader_destroy(void *context) {
    ImageReader *reader = context;
    if (!reader)
        return;
    elf_reader.destroy(reader->elf);
    arrfree(reader->bytes);
    free(reader);
}

const Reader image_reader = {"elf",       true,          reader_create,
                             reader_feed, reader_finish, reader_destroy};
