#include "input/log/shape.h"

#include "input/log/table.h"

#include <endian.h>
#include <string.h>

/* Text is taken eight bytes at a time, the first in the lowest byte of a word. */
#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

static inline uint64_t load(const char *bytes) {
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

/* The bytes that are left over after the whole words. */
static inline uint64_t load_rest(Slice text) {
    size_t rest = text.length % 8;
    if (text.length >= 8)
        return load(text.start + text.length - 8) >> 8 >> (56 - 8 * rest);
    uint64_t word = 0;
    while (rest--)
        word = word << 8 | (uint8_t)text.start[rest];
    return word;
}

/* The top bit of each byte that lies between two ASCII characters. */
static inline uint64_t between(uint64_t word, unsigned first, unsigned last) {
    uint64_t low = word & EACH_BYTE(0x7f);
    return (low + EACH_BYTE(0x80 - first)) & ~(low + EACH_BYTE(0x7f - last)) & ~word &
           EACH_BYTE(0x80);
}

/* Sets all bits of each digit, and of each letter a to f that continues a number. Adding 1 at a
 * digit carries through the rest of its number; *carry takes that on into the next word. */
static inline uint64_t blank_numbers(uint64_t word, uint64_t *carry) {
    uint64_t lower = word | EACH_BYTE(0x20);
    uint64_t digits = between(word, '0', '9'), letters = between(lower, 'a', 'f');
    uint64_t run = ((digits | letters | between(lower, 'x', 'x')) >> 7) * 0xff;
    uint64_t reached = ~(run + (digits >> 7) + *carry) & run;
    *carry = reached >> 63;
    return word | ((reached & (digits | letters)) >> 7) * 0xff;
}

uint64_t shape_key(Slice line) {
    uint64_t key = line.length, carry = 0;
    for (size_t i = 0; i + 8 <= line.length; i += 8)
        key = table_mix(key, blank_numbers(load(line.start + i), &carry));
    return table_mix(key, blank_numbers(load_rest(line), &carry)) | 1;
}

uint64_t text_key(Slice text) {
    uint64_t key = table_mix(0, text.length);
    for (size_t i = 0; i + 8 <= text.length; i += 8)
        key = table_mix(key, load(text.start + i));
    return table_mix(key, load_rest(text)) | 1;
}
