#undef NDEBUG
#include "fuzz/image.h"

#include "base/arrays.h"
#include "emulator/code/reachable.h"
#include "emulator/study/findings.h"

#include <assert.h>

static bool go_on(void *context, double fraction_done) {
    (void)context, (void)fraction_done;
    return true;
}

static void run_briefly(const CodeGraph *graph, const KernelLayout *layout) {
    Error error;
    Emulator *emulator = emulator_create(graph, layout, go_on, NULL, &error);
    assert(emulator && "Unicorn starts");
    RunRecord *run =
        emulator_run(emulator, &(RunPlan){.ticks = 30, .max_steps = 30000, .quiet_steps = 30000});
    RunFinding *findings = findings_of_run(graph, layout, run);
    assert((findings || !run_died(run)) && "a run that died is never complete");
    arrfree(findings);
    run_destroy(run);
    emulator_destroy(emulator);
}

bool fuzz_image(const uint8_t *bytes, size_t length) {
    char *copy = memory_copy_text((const char *)bytes, length);
    Error error = {0};
    KernelLayout layout;
    ElfImage *image = image_load(copy, length, &error);
    bool ok = image && layout_find(image, &layout, &error);
    assert((ok || error.message[0]) && "a refusal says why");
    if (ok) {
        CodeGraph *graph = graph_create(image);
        ReachableCode code = reachable_find(graph, NULL, NULL);
        reachable_free(&code);
        if (bytes[FUZZ_RUN_BYTE] % 2)
            run_briefly(graph, &layout);
        graph_destroy(graph);
    }
    image_destroy(image);
    free(copy);
    return ok;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    fuzz_image(bytes, length);
    return 0;
}
