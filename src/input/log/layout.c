#include "input/log/layout.h"

#include "base/arrays.h"

#include <math.h>

/* Each digit's value plus 1, and 0 for any other byte. */
static const uint8_t digit_values[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16};

/* Moves *at past the digits. False if there are none, or too many. */
static inline bool read_digits(const char **at, const char *end, unsigned radix, uint64_t *value) {
    const char *next = *at;
    uint64_t sum = 0;
    for (unsigned digit = 0; next < end && (digit = digit_values[(uint8_t)*next] - 1U) < radix;
         next++)
        if (__builtin_mul_overflow(sum, radix, &sum) || __builtin_add_overflow(sum, digit, &sum))
            return false;
    bool any = next > *at;
    *at = next;
    *value = sum;
    return any;
}

static inline bool has_hex_prefix(const char *at, const char *end) {
    return end - at > 2 && at[0] == '0' && (at[1] | 0x20) == 'x';
}

static inline bool read_number(Slice text, unsigned radix, uint64_t *value) {
    const char *at = text.start, *end = at + text.length;
    bool prefixed = has_hex_prefix(at, end);
    at += prefixed ? 2 : 0;
    if (prefixed || radix == 16)
        return read_digits(&at, end, 16, value) && at == end;
    return read_digits(&at, end, 10, value) &&
           (at == end || (at + 1 == end && (*at | 0x20) == 'b'));
}

static bool is_null(Slice text) {
    return memchr(text.start, 'l', text.length) || memchr(text.start, 'L', text.length);
}

static inline bool read_address(Slice text, unsigned radix, uint64_t *address) {
    if (text.length && read_number(text, radix, address))
        return true;
    *address = 0;
    return !text.length || is_null(text); /* NULL, nullptr or (nil). */
}

bool layout_read(const Layout *layout, uint16_t choice, Habits habits, const char *line,
                 Entry *entry) {
    const Reading *fields = layout_reading(layout, choice);
    unsigned address_radix = layout->address_radix ? layout->address_radix : habits.address_radix;
    unsigned size_radix = layout->size_radix ? layout->size_radix : habits.size_radix;
    entry->meaning = layout->meaning;
    entry->size_bytes = UNKNOWN;
    if (!read_address(field_text(line, fields->address), address_radix, &entry->address) ||
        !read_address(field_text(line, fields->old_address), address_radix, &entry->old_address))
        return false;
    if (!fields->size.length)
        return true;
    uint64_t size_bytes = 0, count = 1;
    if (!read_number(field_text(line, fields->size), size_radix, &size_bytes) ||
        (fields->count.length && !read_number(field_text(line, fields->count), size_radix, &count)))
        return layout->meaning == SAYS_FREE; /* A free can do without its size. */
    /* A request for all of memory is still a known request. */
    bool overflows = __builtin_mul_overflow(size_bytes, count, &size_bytes);
    entry->size_bytes = overflows ? UNKNOWN - 1 : MIN(size_bytes, UNKNOWN - 1);
    return true;
}

/* "14:02:07.120", "0.120,500" or "120 ms", from just after the first number. */
static double read_seconds(uint64_t first, const char *at, const char *end) {
    double value = (double)first, per_second = 1;
    uint64_t part = 0;
    for (int parts = 1; parts < 3 && at < end && *at == ':'; parts++) {
        at++;
        read_digits(&at, end, 10, &part);
        value = value * 60 + (double)part;
    }
    for (; at < end && *at != ' ' && (*at < 'A' || *at > 'z'); at++) {
        if (*at >= '0' && *at <= '9') {
            value = value * 10 + (*at - '0');
            per_second *= 10;
        }
    }
    at += at < end && *at == ' ';
    if (at < end && (*at | 0x20) != 's')
        per_second *= (*at | 0x20) == 'm' ? 1e3 : (*at | 0x20) == 'u' ? 1e6 : 1e9;
    return value / per_second;
}

double layout_read_time(Slice text, bool *in_seconds) {
    const char *at = text.start, *end = at + text.length;
    uint64_t whole = 0;
    if (has_hex_prefix(at, end))
        return read_number(text, 16, &whole) ? (double)whole : NAN;
    if (!read_digits(&at, end, 10, &whole))
        return NAN;
    if (at == end)
        return (double)whole;
    if (digit_values[(uint8_t)*at])
        return NAN;
    *in_seconds = true;
    return read_seconds(whole, at, end);
}
