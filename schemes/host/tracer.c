#include "schemes/host/tracer.h"

#include "schemes/host/complain.h"

#include <errno.h>
#include <inttypes.h>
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

void tracer_open(Tracer *tracer, const char *path, const Heap *heap) {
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

static void end_call(Tracer *tracer, const char *owner) {
    if (tracer->has_time)
        fprintf(tracer->stream, " time=%" PRIu64, tracer->ticks);
    if (*owner)
        fprintf(tracer->stream, " owner=%s", owner);
    end_line(tracer);
}

void tracer_malloc(Tracer *tracer, uint64_t address, uint64_t request_bytes, const char *owner) {
    if (!begin_line(tracer))
        return;
    fprintf(tracer->stream, "heapreel: malloc addr=0x%" PRIx64 " size=%" PRIu64, address,
            request_bytes);
    end_call(tracer, owner);
}

void tracer_free(Tracer *tracer, uint64_t address, const char *owner) {
    if (!begin_line(tracer))
        return;
    fprintf(tracer->stream, "heapreel: free addr=0x%" PRIx64, address);
    end_call(tracer, owner);
}
