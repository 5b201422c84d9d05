#include "log/read/notation.h"

#include "base/arrays.h"
#include "log/read/line/shape.h"
#include "log/read/sample_score.h"

#include <math.h>

static bool is_call(const Ruling *ruling, const SampleLine *line) {
    return line->layout.meaning >= SAYS_ALLOCATE &&
           ruling->wordings[line->layout.wording].use == WORDING_CALL;
}

/* Of the numbers that read differently as decimal and as hex. Index 1 is hex. */
typedef struct {
    size_t count, unreadable_as_decimal, round[2], long_count;
} Numerals;

typedef struct {
    Numerals addresses, sizes;
} Census;

static void count_numeral(Numerals *numerals, bool readable, const uint64_t values[2],
                          unsigned unit) {
    if (readable && values[0] == values[1])
        return;
    numerals->count++;
    numerals->unreadable_as_decimal += !readable;
    numerals->round[0] += readable && values[0] % unit == 0;
    numerals->round[1] += values[1] % unit == 0;
    numerals->long_count += values[1] > UINT32_MAX;
}

static Census take_census(const Ruling *ruling, const SampleLine *sample) {
    Census census = {0};
    for_each (line, sample) {
        const LineLayout *layout = &line->layout;
        uint16_t choice = ruling->wordings[layout->wording].choice;
        Entry hex, other;
        if (!is_call(ruling, line) ||
            !layout_read(layout, choice, (Habits){16, 16, 0, 0}, line->text, &hex))
            continue;
        bool readable = layout_read(layout, choice, (Habits){10, 16, 0, 0}, line->text, &other);
        count_numeral(&census.addresses, readable, (uint64_t[]){other.address, hex.address}, 4);
        readable = layout_read(layout, choice, (Habits){16, 10, 0, 0}, line->text, &other);
        count_numeral(&census.sizes, readable, (uint64_t[]){other.size_bytes, hex.size_bytes}, 8);
    }
    return census;
}

/* One garbled line in a long log proves nothing. */
static bool shows_letters(const Numerals *numerals) {
    return numerals->unreadable_as_decimal * 50 > numerals->count;
}

static uint8_t address_radix(const Numerals *addresses) {
    if (shows_letters(addresses) || addresses->round[1] > addresses->round[0])
        return 16;
    return addresses->round[0] > addresses->round[1] || addresses->long_count ? 10 : 16;
}

/* How much better the blocks fit together if the sizes are hex. */
static long lead_of_hex(Ruling *ruling, const SampleLine *sample) {
    ruling->habits.size_radix = 16;
    long hex_score = trial_run(ruling, sample, NULL);
    ruling->habits.size_radix = 10;
    return hex_score - trial_run(ruling, sample, NULL);
}

void habits_choose_radixes(Ruling *ruling, const SampleLine *sample) {
    Census census = take_census(ruling, sample);
    const Numerals *sizes = &census.sizes;
    ruling->habits.address_radix = address_radix(&census.addresses);
    ruling->habits.size_radix = shows_letters(sizes) ? 16 : 10;
    ruling->size_radix_in_doubt = false;
    if (!sizes->count || shows_letters(sizes))
        return;
    /* Whoever writes 0x before an address would write it before a size, so there it takes more. */
    bool bare_hex_addresses = census.addresses.count && ruling->habits.address_radix == 16;
    long lead = lead_of_hex(ruling, sample);
    bool rounder_as_hex = sizes->round[1] == sizes->count && sizes->round[0] < sizes->count;
    if (bare_hex_addresses ? lead > 0 || (lead == 0 && rounder_as_hex) : lead > 2)
        ruling->habits.size_radix = 16;
    ruling->size_radix_in_doubt = bare_hex_addresses && lead == 0;
}

/* 0 if the style is not this log's time; 2 if it also moves, unlike a core's number. */
static int rate_time_style(const Ruling *ruling, const SampleLine *sample, TimeStyle style) {
    size_t calls = 0, present = 0, falls = 0;
    double previous = NAN, least = INFINITY, most = 0;
    bool in_seconds = false;
    for_each (line, sample) {
        /* On a free, a bare number may as well be the size. */
        if (!is_call(ruling, line) || (style == TIME_BARE && line->layout.meaning == SAYS_FREE))
            continue;
        calls++;
        double time = layout_read_time(line->text, line->layout.times[style], &in_seconds);
        if (isnan(time))
            continue;
        present++;
        falls += time < previous;
        least = MIN(least, time);
        most = MAX(most, time);
        previous = time;
    }
    if (style == TIME_LABELLED && present && ruling->format != FORMAT_HOME_MADE)
        return 2;
    if (present * 5 < calls * 2 || !present || (style != TIME_LABELLED && falls > 1 + present / 5))
        return 0;
    return most > least && (in_seconds || most > 3) ? 2 : 1;
}

/* A word that merely stands beside the call is a tag, not an owner, unless it changes. */
static bool uses_owner_style(const Ruling *ruling, const SampleLine *sample, OwnerStyle style) {
    size_t allocations = 0, present = 0;
    uint64_t first_name = 0;
    bool convincing = style < OWNER_FUNCTION;
    for_each (line, sample) {
        if (!is_call(ruling, line) || line->layout.meaning == SAYS_FREE)
            continue;
        allocations++;
        Slice name = field_text(line->text, line->layout.owners[style]);
        if (name.length && present++ == 0)
            first_name = text_key(name);
        convincing = convincing || (name.length && text_key(name) != first_name);
    }
    return convincing && present * 2 > allocations;
}

void habits_choose_styles(Ruling *ruling, const SampleLine *sample) {
    Habits *habits = &ruling->habits;
    /* A labelled value is safe to take even where few lines have one. */
    habits->time_style = TIME_LABELLED;
    int best = 0;
    for (TimeStyle style = 0; style < TIME_STYLE_COUNT && best < 2; style++) {
        int rating = rate_time_style(ruling, sample, style);
        if (rating > best) {
            best = rating;
            habits->time_style = style;
        }
    }
    OwnerStyle style = 0;
    while (style < OWNER_STYLE_COUNT && !uses_owner_style(ruling, sample, style))
        style++;
    habits->owner_style = style < OWNER_STYLE_COUNT ? style : OWNER_LABELLED;
}
