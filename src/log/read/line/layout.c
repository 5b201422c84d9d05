#include "log/read/line/layout.h"

#include "base/arrays.h"
#include "log/read/line/numeral.h"

#include <math.h>

/* NULL, nullptr or (nil). */
static bool is_null(Slice text) {
    return memchr(text.start, 'l', text.length) || memchr(text.start, 'L', text.length);
}

static inline bool read_address(Slice line, Field field, unsigned radix, uint64_t *address) {
    if (numeral_read(line, field, radix, address))
        return true;
    *address = 0;
    return is_null(field_text(line, field));
}

bool layout_read(const LineLayout *layout, uint16_t choice, Habits habits, Slice line,
                 Entry *entry) {
    const LineReading *fields = layout_reading(layout, choice);
    unsigned address_radix = layout->address_radix ? layout->address_radix : habits.address_radix;
    unsigned size_radix = layout->size_radix ? layout->size_radix : habits.size_radix;
    entry->meaning = layout->meaning;
    entry->size_bytes = UNKNOWN;
    entry->address = entry->old_address = 0;
    if ((fields->address.length &&
         !read_address(line, fields->address, address_radix, &entry->address)) ||
        (fields->old_address.length &&
         !read_address(line, fields->old_address, address_radix, &entry->old_address)))
        return false;
    if (!fields->size.length)
        return true;
    uint64_t size_bytes = 0, count = 1;
    if (!numeral_read(line, fields->size, size_radix, &size_bytes) ||
        (fields->count.length &&
         !numeral_read_text(field_text(line, fields->count), size_radix, &count)))
        return layout->meaning == SAYS_FREE; /* A free can do without its size. */
    /* A request for all of memory is still a known request. */
    bool overflows = __builtin_mul_overflow(size_bytes, count, &size_bytes);
    entry->size_bytes = overflows ? UNKNOWN - 1 : MIN(size_bytes, UNKNOWN - 1);
    return true;
}

/* "14:02:07.120", "0.120,500" or "120 ms". NAN for anything else. */
static double read_seconds(Slice text) {
    const char *at = text.start, *end = at + text.length;
    uint64_t part = 0;
    if (!numeral_read_digits(&at, end, 10, &part) || !strchr(":., smunSMUN", *at))
        return NAN;
    double value = (double)part, per_second = 1;
    for (int parts = 1; parts < 3 && at < end && *at == ':'; parts++) {
        at++;
        numeral_read_digits(&at, end, 10, &part);
        value = value * 60 + (double)part;
    }
    for (; at < end && *at != ' ' && *at < 'A'; at++) {
        if (*at >= '0' && *at <= '9') {
            value = value * 10 + (*at - '0');
            per_second *= 10;
        }
    }
    at += at < end && *at == ' ';
    if (at < end && (*at | 0x20) != 's')
        per_second *= (*at | 0x20) == 'm' ? 1e3 : (*at | 0x20) == 'u' ? 1e6 : 1e9;
    return isfinite(value) ? value / per_second : NAN;
}

double layout_read_time(Slice line, Field field, bool *in_seconds) {
    uint64_t ticks = 0;
    if (!field.length)
        return NAN;
    if (numeral_read(line, field, 10, &ticks))
        return (double)ticks;
    double seconds = read_seconds(field_text(line, field));
    *in_seconds |= !isnan(seconds);
    return seconds;
}
