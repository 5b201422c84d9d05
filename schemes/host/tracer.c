#include "schemes/host/tracer.h"

#include "schemes/host/complain.h"

#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <string.h>

/* The trace shares standard output's buffer to keep its order with the program's own text. The
 * buffer is emptied first, so that the line goes out in one write. */
static FILE *begin_line(Tracer *tracer) {
    if (tracer->stream) {
        flockfile(tracer->stream);
        fflush(tracer->stream);
    }
    return tracer->stream;
}

static void end_line(Tracer *tracer) {
    FILE *stream = tracer->stream;
    if (putc('\n', stream) == EOF || fflush(stream) != 0) {
        complain("the trace ends here, since it cannot be written: %s", strerror(errno));
        tracer->stream = NULL;
    }
    funlockfile(stream);
}

/* The program is the file that this library is linked into. */
static int find_code(struct dl_phdr_info *file, size_t size_bytes, void *context) {
    (void)size_bytes;
    Tracer *tracer = context;
    for (int i = 0; i < file->dlpi_phnum; i++) {
        Region segment = {file->dlpi_addr + file->dlpi_phdr[i].p_vaddr, file->dlpi_phdr[i].p_memsz};
        if (file->dlpi_phdr[i].p_type == PT_LOAD &&
            (uintptr_t)find_code - segment.address < segment.size_bytes) {
            tracer->code = segment;
            tracer->load_offset = file->dlpi_addr;
        }
    }
    return tracer->code.size_bytes != 0;
}

void tracer_open(Tracer *tracer, const char *path, const Heap *heap) {
    dl_iterate_phdr(find_code, tracer);
    tracer->stream = path && strcmp(path, "-") != 0 ? fopen(path, "we") : stdout;
    FILE *stream = begin_line(tracer);
    if (!stream)
        give_up("cannot write the trace to %s: %s", path, strerror(errno));
    const HeapConfig *config = heap->config;
    fprintf(stream, "heapreel-trace 1 scheme=%s kernel=%s target=%s align=%" PRIu32,
            heap->scheme->name, kernel_name(config->kernel).text, config->target->name,
            config->align_bytes);
    for (size_t i = 0; i < config->region_count; i++) {
        Region region = config->regions[i];
        if (config->region_count == 1)
            fprintf(stream, " heap=%" PRIu64 " base=0x%" PRIx64, region.size_bytes, region.address);
        else
            fprintf(stream, " region=0x%" PRIx64 ":%" PRIu64, region.address, region.size_bytes);
    }
    if (heap->scheme == schemes[SCHEME_POOL])
        fprintf(stream, " block=%" PRIu64, config->block_bytes);
    fputs(" sizes=requested", stream);
    end_line(tracer);
}

static void end_call(Tracer *tracer, Caller caller) {
    if (tracer->has_time)
        fprintf(tracer->stream, " time=%" PRIu64, tracer->ticks);
    uintptr_t address = (uintptr_t)caller.return_address;
    if (address - tracer->code.address < tracer->code.size_bytes)
        fprintf(tracer->stream, " caller=0x%" PRIxPTR, address - tracer->load_offset);
    if (*caller.owner)
        fprintf(tracer->stream, " owner=%s", caller.owner);
    end_line(tracer);
}

void tracer_malloc(Tracer *tracer, uint64_t address, uint64_t request_bytes, Caller caller) {
    if (!begin_line(tracer))
        return;
    fprintf(tracer->stream, "heapreel: malloc addr=0x%" PRIx64 " size=%" PRIu64, address,
            request_bytes);
    end_call(tracer, caller);
}

void tracer_free(Tracer *tracer, uint64_t address, Caller caller) {
    if (!begin_line(tracer))
        return;
    fprintf(tracer->stream, "heapreel: free addr=0x%" PRIx64, address);
    end_call(tracer, caller);
}
