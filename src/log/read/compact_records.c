#include "log/read/compact_records.h"

#include "base/arrays.h"
#include "base/text/format.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum {
    NUMBER_SPAN = 4096, /* A record has the low bits of the count of calls before it. */
    TOTALS_CALLS = 32,
    WHOLE_TIME_DIGITS = 7,
    MAX_FIELDS = 6,
    MAX_TEXT_BYTES = 1000,
    MAX_HELD = 600, /* Enough for the settings to be repeated three times. */
};

typedef struct {
    char kind;
    bool is_call;
    /* Fields up to `least` must be there. A text follows them, or else more fields may. */
    unsigned least, most;
    bool has_text;
} RecordShape;

static const RecordShape shapes[] = {
    {'B', false, 4, 4, true},  /* Boot: word bits, alignment bits, data and code origins. */
    {'S', false, 4, 4, true},  /* The same, repeated. */
    {'o', false, 1, 1, true},  /* An owner's number and name. */
    {'n', false, 1, 1, true},  /* An object's address, kind and name. */
    {'t', false, 3, 5, false}, /* Totals: calls / 4096, time, ticks since the last, free, least. */
    {'m', true, 4, 6, false},  /* malloc: time, owner, address, size, callers. */
    {'x', true, 3, 5, false},  /* The same for a failure, with no address. */
    {'f', true, 3, 4, false},  /* free: time, owner, address, caller. */
};

typedef struct {
    const RecordShape *shape;
    unsigned number, check;
    unsigned count, first_digits;
    uint64_t fields[MAX_FIELDS];
    char *text; /* Owned; NULL if its shape has none. */
} CompactRecord;

struct CompactRecords {
    CompactRecord *held;
    size_t first_held;
    unsigned last_check; /* Of the last record that came, with its kind and number. */
    /* The rest describes the run that has been expanded so far. */
    bool has_settings, has_begun;
    uint64_t word_mask, word_bits, align_bits, data_origin, code_origin;
    uint64_t calls; /* Only the low bits are right until `knows_calls`. */
    bool knows_calls;
    uint64_t ticks; /* Of a recent call; may be UNKNOWN. */
    struct {
        uint64_t key;
        char *value;
    } * owners;
    uint64_t unread_calls;
};

static int digit_value(char digit) {
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
    const char *found = memchr(digits, digit, sizeof digits - 1);
    return found ? (int)(found - digits) : -1;
}

/* Negative if either is no digit. */
static int pair_value(const char *pair) {
    int high = digit_value(pair[0]), low = digit_value(pair[1]);
    return high < 0 || low < 0 ? -1 : high * 64 + low;
}

static int crc12(const char *at, const char *end) {
    int check = 0xfff;
    for (; at < end; at++) {
        check ^= (unsigned char)*at << 4;
        for (int bit = 0; bit < 8; bit++)
            check = (check << 1 ^ (check & 0x800 ? 0x80f : 0)) & 0xfff;
    }
    return check;
}

/* Returns how many digits it has; 0 if there is no field. */
static unsigned read_field(const char **at, const char *end, uint64_t *value) {
    *value = 0;
    for (unsigned count = 0; *at < end && count * 5 < 64;) {
        int digit = digit_value(*(*at)++);
        if (digit < 0)
            return 0;
        *value |= (uint64_t)(digit & 31) << 5 * count++;
        if (digit < 32)
            return count;
    }
    return 0;
}

/* From after the mark to the end of the check. */
static bool parse(const char *at, const char *end, CompactRecord *record) {
    if (end - at < 6 || end - at > MAX_TEXT_BYTES)
        return false;
    *record = (CompactRecord){0};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (shapes[i].kind == *at)
            record->shape = &shapes[i];
    end -= 2;
    if (!record->shape || pair_value(at + 1) < 0 || pair_value(end) != crc12(at, end))
        return false;
    record->number = (unsigned)pair_value(at + 1);
    record->check = (unsigned)*at << 24 | record->number << 12 | (unsigned)pair_value(end);
    for (at += 3; at < end && record->count < record->shape->most; record->count++) {
        unsigned digits = read_field(&at, end, &record->fields[record->count]);
        if (!digits)
            return false;
        record->first_digits = record->count ? record->first_digits : digits;
    }
    if (record->count < record->shape->least || (at < end && !record->shape->has_text))
        return false;
    if (strchr("BS", record->shape->kind) &&
        (record->fields[0] - 1 >= 64 || record->fields[1] >= record->fields[0]))
        return false;
    record->text = record->shape->has_text ? memory_copy_text(at, (size_t)(end - at)) : NULL;
    return true;
}

static void print(char **text, const char *format, ...) PRINTF_LIKE(2);
static void print(char **text, const char *format, ...) {
    char piece[MAX_TEXT_BYTES + 100];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    memcpy(arraddnptr(*text, length), piece, length);
}

static void forget_run(CompactRecords *records) {
    for (ptrdiff_t i = 0; i < hmlen(records->owners); i++)
        free(records->owners[i].value);
    hmfree(records->owners);
    records->has_settings = records->knows_calls = false;
    records->calls = 0;
    records->ticks = UNKNOWN;
}

/* The first held record of a kind, with this first field unless that is UNKNOWN. */
static const CompactRecord *find_held(const CompactRecords *records, char kind, uint64_t field) {
    for (size_t i = records->first_held; i < arrlenu(records->held); i++)
        if (records->held[i].shape->kind == kind &&
            (field == UNKNOWN || records->held[i].fields[0] == field))
            return &records->held[i];
    return NULL;
}

static void take_settings(CompactRecords *records, const CompactRecord *record, bool begins_run,
                          char **text) {
    records->word_bits = record->fields[0];
    records->word_mask = UINT64_MAX >> (64 - records->word_bits);
    records->align_bits = record->fields[1];
    records->data_origin = record->fields[2];
    records->code_origin = record->fields[3];
    print(text, "%s%s\n", begins_run ? "heapreel-trace 1" : "heapreel: settings", record->text);
    records->has_settings = records->has_begun = true;
}

static uint64_t calls_of(const CompactRecord *totals) {
    return totals->fields[0] * NUMBER_SPAN + totals->number;
}

static uint64_t address_of(const CompactRecords *records, uint64_t field) {
    uint64_t low_bits =
        records->align_bits ? field >> (records->word_bits - records->align_bits) : 0;
    return (records->data_origin + (field << records->align_bits | low_bits)) & records->word_mask;
}

static uint64_t ticks_of(const CompactRecords *records, const CompactRecord *call) {
    if (call->first_digits >= WHOLE_TIME_DIGITS)
        return call->fields[0];
    uint64_t mask = (1ULL << 5 * call->first_digits) - 1;
    return records->ticks == UNKNOWN ? UNKNOWN
                                     : records->ticks + ((call->fields[0] - records->ticks) & mask);
}

static void expand_call(CompactRecords *records, const CompactRecord *call, char **text) {
    char kind = call->shape->kind;
    const uint64_t *field = call->fields + 2;
    print(text, "heapreel: %s addr=0x%" PRIx64, kind == 'f' ? "free" : "malloc",
          kind == 'x' ? 0 : address_of(records, *field++));
    if (kind != 'f')
        print(text, " size=%" PRIu64, *field++);
    records->ticks = ticks_of(records, call);
    if (records->ticks != UNKNOWN)
        print(text, " time=%" PRIu64, records->ticks);
    for (const char *label = " caller="; field < call->fields + call->count; field++, label = ",")
        print(text, "%s0x%" PRIx64, label,
              (records->code_origin + (*field & 1 ? ~(*field >> 1) : *field >> 1)) &
                  records->word_mask);
    const char *owner = hmget(records->owners, call->fields[1]);
    print(text, "%s%s\n", owner && *owner ? " owner=" : "", owner ? owner : "");
}

static void take_owner(CompactRecords *records, const CompactRecord *record) {
    free(hmget(records->owners, record->fields[0]));
    hmput(records->owners, record->fields[0], memory_copy_text(record->text, strlen(record->text)));
}

static void expand(CompactRecords *records, const CompactRecord *record, char **text) {
    const uint64_t *fields = record->fields;
    if (record->shape->is_call) {
        expand_call(records, record, text);
    } else if (record->shape->kind == 'S') {
        take_settings(records, record, false, text);
    } else if (record->shape->kind == 'n') {
        int kind_length = (int)strcspn(record->text, " ");
        print(text, "heapreel: name addr=0x%" PRIx64 " kind=%.*s name=%s\n",
              address_of(records, fields[0]), kind_length, record->text,
              record->text + kind_length + (record->text[kind_length] == ' '));
    } else if (record->shape->kind == 't' && record->count > 3) {
        print(text, "heapreel: totals free=%" PRIu64, fields[3]);
        if (record->count > 4)
            print(text, " min=%" PRIu64, fields[4]);
        print(text, " time=%" PRIu64 "\n", fields[1]);
    }
}

/* How many calls came before a record, and a time from which its own can be told. */
typedef struct {
    uint64_t calls, ticks;
    bool is_whole; /* Else `calls` may be short by a multiple of NUMBER_SPAN. */
} RecordPlace;

/* After a short gap the last call tells. After a long one, only the totals that follow can. */
static bool find_place(const CompactRecords *records, const CompactRecord *record,
                       RecordPlace *place) {
    uint64_t gap = (record->number - records->calls) % NUMBER_SPAN;
    *place = (RecordPlace){records->calls + gap, records->ticks, records->knows_calls};
    if (record->shape->kind != 't' && gap <= TOTALS_CALLS && records->knows_calls &&
        records->ticks != UNKNOWN)
        return true;
    const CompactRecord *totals = find_held(records, 't', UNKNOWN);
    uint64_t ahead = totals ? (totals->number - record->number) % NUMBER_SPAN : 0;
    if (!totals || ahead > MIN(calls_of(totals), MAX_HELD)) {
        *place = (RecordPlace){place->calls, UNKNOWN, false};
        return false;
    }
    uint64_t calls = calls_of(totals) - ahead;
    bool is_near = calls / TOTALS_CALLS == (calls_of(totals) - 1) / TOTALS_CALLS;
    uint64_t since = totals->fields[2] <= totals->fields[1] && is_near
                         ? totals->fields[1] - totals->fields[2]
                         : UNKNOWN;
    *place = (RecordPlace){calls, ahead ? since : totals->fields[1], true};
    return true;
}

/* Expands the oldest held record. False if it is to wait for later ones, unless it `must` go. */
static bool release(CompactRecords *records, bool must, char **text) {
    const CompactRecord *record = &records->held[records->first_held];
    RecordPlace place;
    if (!find_place(records, record, &place) && !must)
        return false;
    /* The count has gone back, so the board was reset and its first records were lost. */
    if (place.is_whole && records->knows_calls && place.calls < records->calls)
        forget_run(records);
    const CompactRecord *settings = records->has_settings ? NULL : find_held(records, 'S', UNKNOWN);
    bool lacks_owner = record->shape->is_call && hmgeti(records->owners, record->fields[1]) < 0;
    const CompactRecord *owner = record->shape->kind == 'o' ? record
                                 : lacks_owner ? find_held(records, 'o', record->fields[1])
                                               : NULL;
    if (!must && ((!records->has_settings && !settings) || (lacks_owner && !owner)))
        return false;
    if (owner)
        take_owner(records, owner);
    if (settings)
        take_settings(records, settings, records->has_begun || (place.is_whole && !place.calls),
                      text);
    if (!records->has_settings) {
        records->unread_calls += record->shape->is_call;
        return true;
    }
    if (place.calls > records->calls && (place.is_whole || !settings))
        print(text, "heapreel: lost count=%" PRIu64 "\n", place.calls - records->calls);
    else if (settings && !place.is_whole)
        print(text, "heapreel: lost\n");
    records->calls = place.calls + record->shape->is_call;
    records->knows_calls = place.is_whole;
    records->ticks = place.ticks;
    expand(records, record, text);
    return true;
}

/* Leaves at most `keep` records held, and fewer if they can be read. */
static void release_held(CompactRecords *records, size_t keep, char **text) {
    for (size_t count; (count = arrlenu(records->held) - records->first_held) &&
                       release(records, count > keep, text);)
        free(records->held[records->first_held++].text);
    if (records->first_held && records->first_held * 2 >= arrlenu(records->held)) {
        arrdeln(records->held, 0, records->first_held);
        records->first_held = 0;
    }
}

static void take(CompactRecords *records, CompactRecord *record, char **text) {
    bool is_repeat = record->check == records->last_check;
    records->last_check = record->check;
    if (!is_repeat && record->shape->kind != 'B') {
        arrput(records->held, *record);
        release_held(records, MAX_HELD, text);
        return;
    }
    if (!is_repeat) {
        release_held(records, 0, text);
        forget_run(records);
        records->knows_calls = true;
        records->ticks = 0;
        take_settings(records, record, true, text);
    }
    free(record->text);
}

bool compact_records_expand(CompactRecords *records, Slice line, char **text) {
    const char *end = line.start + line.length;
    bool found = false;
    /* Where a line's end was lost, the next record follows on the same line. */
    for (const char *mark = memchr(line.start, COMPACT_RECORD_MARK, line.length); mark;) {
        const char *start = mark + 1;
        mark = memchr(start, COMPACT_RECORD_MARK, (size_t)(end - start));
        const char *stop = mark ? mark : end;
        while (stop > start && (unsigned char)stop[-1] <= ' ')
            stop--;
        CompactRecord record;
        if (parse(start, stop, &record)) {
            take(records, &record, text);
            found = true;
        }
    }
    return found;
}

void compact_records_finish(CompactRecords *records, char **text) {
    release_held(records, 0, text);
    if (records->unread_calls)
        print(text,
              "heapreel: not-seen what=%s compact record%s, which cannot be read without the "
              "settings that the firmware repeats every 128 calls\n",
              format_count(records->unread_calls).text, format_plural(records->unread_calls));
    records->unread_calls = 0;
}

CompactRecords *compact_records_create(void) {
    CompactRecords *records = memory_zeroed(1, sizeof *records);
    forget_run(records);
    return records;
}

void compact_records_destroy(CompactRecords *records) {
    if (!records)
        return;
    for (size_t i = records->first_held; i < arrlenu(records->held); i++)
        free(records->held[i].text);
    arrfree(records->held);
    forget_run(records);
    free(records);
}
