/* leak_words.c: a leak suspect in one sentence. */
#include "analysis/leaks/leaks.h"

#include <math.h>

uint64_t leak_roughly(double value) {
    double unit = value < 100 ? 1 : pow(10, floor(log10(value)) - 1);
    return (uint64_t)fmin(round(value / unit) * unit, 1e18);
}

const char *leak_unit_name(RateUnit unit) {
    static const char *const units[] = {
        [PER_CALL] = "call", [PER_TICK] = "tick", [PER_SECOND] = "second"};
    return units[unit];
}

static void append_rate(LeakSentence *sentence, const Leak *leak) {
    Figure block_size = format_bytes((uint64_t)round(leak->byte_rate / leak->block_rate));
    uint64_t interval = leak_roughly(1 / leak->block_rate);
    if (interval > 1)
        format_append(sentence->text, sizeof sentence->text,
                      " and gains one about every %s %ss, which costs %s each time.",
                      format_count(interval).text, leak_unit_name(leak->rate_unit),
                      block_size.text);
    else
        format_append(sentence->text, sizeof sentence->text, " and gains about %s every %s.",
                      format_bytes(leak_roughly(leak->byte_rate)).text,
                      leak_unit_name(leak->rate_unit));
}

LeakSentence leak_describe(const Leak *leak) {
    LeakSentence sentence = {""};
    char *text = sentence.text;
    const char *owner = *leak->owner ? leak->owner : "The program";
    Figure blocks = format_count(leak->blocks), bytes = format_bytes(leak->bytes);
    if (leak->kind == LEAK_LOST_NAME) {
        format_append(
            text, sizeof sentence.text,
            "%.120s lost %s block%s (%s) that can never be freed, as no pointer to %s is left.",
            owner, blocks.text, format_plural(leak->blocks), bytes.text,
            leak->blocks == 1 ? "it" : "them");
        return sentence;
    }
    format_append(text, sizeof sentence.text, "%.120s holds %s blocks (%s),", owner, blocks.text,
                  bytes.text);
    if (2 * leak->typical_blocks > leak->blocks)
        format_append(text, sizeof sentence.text, " %s of size %s,",
                      leak->typical_blocks == leak->blocks ? "all" : "most",
                      format_count(leak->typical_bytes).text);
    append_rate(&sentence, leak);
    return sentence;
}
