/* main.c: heapreel-run, which runs a firmware image and prints heapreel's trace of it.
 *
 * It is a program of its own because it links Unicorn, whose licence is the GPL 2, and so that
 * heapreel outlives whatever an image does to the emulator. */
#include "base/arrays.h"
#include "base/os/os.h"
#include "base/progress.h"
#include "emulator/trace.h"
#include "script/reader.h"

#include <errno.h>
#include <string.h>

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

static const char usage[] =
    "Usage: heapreel-run [--ticks N | --milliseconds N] [--roomy] [--errors-as-output] IMAGE\n"
    "Runs a Cortex-M firmware image from reset, and prints its heap calls as heapreel's trace.\n"
    "heapreel starts this program by itself; see heapreel run --help.\n\n"
    "  --ticks, --milliseconds  how long the scheduler runs; 5000 ms by default\n"
    "  --roomy                  if a request fails, run again with a heap that does not fill\n"
    "  --errors-as-output       print an error's message and hint as two lines of the output\n"
    "  IMAGE                    an ELF file, or - for standard input\n\n"
    "This program links Unicorn, so it comes under the GNU GPL, version 2, with no warranty.\n";

typedef struct {
    const char *path;
    StudyOptions study;
    bool errors_as_output;
} RunnerArguments;

static bool parse_count(const char *flag, const char *text, uint32_t *count, Error *error) {
    char *end = NULL;
    unsigned long long value = text ? strtoull(text, &end, 10) : 0;
    *count = value;
    return (value && value <= INT32_MAX && !*end) ||
           error_usage(error, "%s needs a number from 1 to %d", flag, INT32_MAX);
}

static bool parse_arguments(char **words, RunnerArguments *arguments, Error *error) {
    StudyOptions *study = &arguments->study;
    for (; *words; words++) {
        bool is_ticks = strcmp(*words, "--ticks") == 0;
        if (is_ticks || strcmp(*words, "--milliseconds") == 0) {
            study->ticks = study->milliseconds = 0;
            if (!parse_count(words[0], words[1], is_ticks ? &study->ticks : &study->milliseconds,
                             error))
                return false;
            words++;
        } else if (strcmp(*words, "--roomy") == 0) {
            study->roomy = true;
        } else if (strcmp(*words, "--errors-as-output") == 0) {
            arguments->errors_as_output = true;
        } else if (arguments->path || ((*words)[0] == '-' && (*words)[1])) {
            return error_usage(error, "\"%s\" is not understood; try --help", *words);
        } else {
            arguments->path = *words;
        }
    }
    return arguments->path || error_usage(error, "no IMAGE is given; try --help");
}

static bool read_image(const char *path, char **bytes, Error *error) {
    enum { PIECE_BYTES = 1 << 20 };
    OsStream *stream = os_stream_open(path, 0, error);
    OsRead read = stream ? OS_READ_NOT_YET : OS_READ_FAILED;
    while (read != OS_READ_END && read != OS_READ_FAILED && arrlen(*bytes) <= MAX_IMAGE_BYTES) {
        size_t before = arrlenu(*bytes), length = 0;
        read = os_stream_read(stream, arraddnptr(*bytes, PIECE_BYTES), PIECE_BYTES, &length,
                              OS_WAIT_FOREVER, error);
        arrsetlen(*bytes, before + length);
    }
    os_stream_close(stream);
    if (read == OS_READ_FAILED)
        return false;
    return read == OS_READ_END ||
           error_set(error, "the image is longer than %d MiB, which is the limit",
                     MAX_IMAGE_BYTES >> 20);
}

/* Lines and the names of globals only make the trace nicer, so an error here is none. */
static DebugInfo *read_debug_info(Script *script, const char *bytes) {
    Error ignored;
    void *reader = elf_reader.create(script, &ignored);
    bool ok = elf_reader.feed(reader, bytes, arrlenu(bytes), &ignored) &&
              elf_reader.finish(reader, &ignored);
    elf_reader.destroy(reader);
    return ok ? debug_info_of(script) : NULL;
}

static void show_progress(void *progress, double fraction_done) {
    progress_show(progress, fraction_done);
}

static bool run_image(char *bytes, StudyOptions options, Error *error) {
    Progress progress = progress_start("Running the image");
    options.show_progress = show_progress;
    options.context = &progress;
    KernelLayout layout;
    Study study = {0};
    ElfImage *image = image_load(bytes, arrlenu(bytes), error);
    CodeGraph *graph = image && layout_find(image, &layout, error) ? graph_create(image) : NULL;
    bool ok = graph && study_image(graph, &layout, &options, &study, error);
    progress_end(&progress);
    if (ok) {
        Settings settings;
        settings_init(&settings);
        Script *script = script_create("image", &settings);
        trace_print(&(TraceSource){graph, &layout, &study, read_debug_info(script, bytes), stdout});
        script_destroy(script);
        settings_destroy(&settings);
    }
    study_free(&study);
    graph_destroy(graph);
    image_destroy(image);
    return ok;
}

int main(int argc, char **argv) {
    os_start();
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "--version") == 0)) {
        fputs(strcmp(argv[1], "--help") == 0 ? usage : "heapreel-run " HEAPREEL_VERSION "\n",
              stdout);
        return EXIT_SUCCESS;
    }
    RunnerArguments arguments = {.study.milliseconds = 5000};
    Error error = {0};
    char *bytes = NULL;
    bool ok = parse_arguments(argv + 1, &arguments, &error) &&
              read_image(arguments.path, &bytes, &error) &&
              run_image(bytes, arguments.study, &error);
    arrfree(bytes);
    if (ok && fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    if (ok)
        error_set(&error, "cannot write to standard output: %s", strerror(errno));
    else if (!error.usage)
        error_place(&error, arguments.path, 0);
    if (arguments.errors_as_output && !ok)
        printf("%s\n%s\n", error.message, error.hint);
    else
        error_print(&error, stderr);
    return error.usage ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
}
