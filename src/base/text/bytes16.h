/* bytes16.h: sixteen bytes of text at a time, for the two loops that see every byte of a log. The
 * compiler uses the processor's vector instructions where it has them. */
#pragma once

#include <stdint.h>
#include <string.h>

/* A comparison gives 0xff in each byte where it holds, and 0 elsewhere. */
typedef uint8_t Bytes16 __attribute__((vector_size(16)));

static inline Bytes16 bytes16_load(const char *start) {
    Bytes16 bytes;
    memcpy(&bytes, start, sizeof bytes);
    return bytes;
}

static inline Bytes16 bytes16_between(Bytes16 bytes, uint8_t first, uint8_t last) {
    return (Bytes16)(bytes - first <= (uint8_t)(last - first));
}

/* Half 0 or 1 as a word, with the earliest byte lowest. */
static inline uint64_t bytes16_half(Bytes16 bytes, int half) {
    typedef uint64_t Halves __attribute__((vector_size(16)));
    return le64toh(((Halves)bytes)[half]);
}
