/* run.c: heapreel run, which prints the trace of a firmware image. */
#include "base/arrays.h"
#include "cli/command.h"
#include "input/image.h"
#include "script/reading/whole_file.h"

static Status run(const Arguments *arguments, Error *error) {
    static const FileKind image_file = {"the image", 256 << 20};
    Script *script = script_create(arguments->operand, &arguments->settings);
    char *bytes = NULL, *trace = NULL;
    bool ok = whole_file_read(script, arguments->operand, image_file, &bytes, error) &&
              image_trace(bytes, arrlenu(bytes), &arguments->settings, &trace, error);
    if (ok)
        fwrite(trace, 1, arrlenu(trace), stdout);
    else
        error_place(error, arguments->operand, 0);
    arrfree(bytes);
    arrfree(trace);
    script_destroy(script);
    return ok ? STATUS_DONE : STATUS_BAD_INPUT;
}

const Command run_command = {
    .name = "run",
    .operand = "IMAGE",
    .summary = "Run a Cortex-M firmware's ELF file, and print its heap calls",
    .examples = "  heapreel run build/firmware.elf --run-for 60s > firmware.trace\n"
                "  heapreel report firmware.trace --map build/firmware.elf\n"
                "  heapreel report build/firmware.elf     # both in one step\n",
    .groups = GROUP_RUNNING,
    .run = run,
};
