/* entry.c: libFuzzer's entry point. Compiled once for each target, which FUZZ_TARGET names. */
#include "fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    fuzz_run(FUZZ_TARGET, bytes, length);
    return 0;
}
