#include "log/read/notes.h"

#include "base/arrays.h"
#include "base/text/utf8.h"
#include "log/read/line/home_made.h"
#include "log/read/suggest_pattern.h"

#include <ctype.h>

static Excerpt excerpt_of(Slice line, uint32_t number) {
    Excerpt excerpt = {.number = number};
    memcpy(excerpt.text, line.start, MIN(line.length, sizeof excerpt.text - 1));
    return excerpt;
}

void leftovers_add_puzzle(Leftovers *leftovers, Slice line, uint32_t number) {
    if (leftovers->puzzle_count < PUZZLES_SHOWN)
        leftovers->puzzles[leftovers->puzzle_count] = excerpt_of(line, number);
    leftovers->puzzle_count++;
}

void likeliest_offer(Likeliest *likeliest, Slice line, uint32_t number, const LineLayout *layout) {
    int likeness = layout->meaning >= SAYS_ALLOCATE           ? 4 + layout->looks
                   : layout->meaning >= SAYS_PUZZLE           ? 6
                   : memmem(line.start, line.length, "0x", 2) ? 3
                                                              : 0;
    for (size_t i = 0; i < line.length && likeness < 2; i++)
        likeness = MAX(likeness, isdigit((uint8_t)line.start[i]) ? 2 : line.start[i] != ' ');
    if (likeness > likeliest->likeness)
        *likeliest = (Likeliest){excerpt_of(line, number), likeness};
}

static void remark_on_leftovers(Script *script, const Leftovers *leftovers) {
    for (size_t i = 0; i < MIN(leftovers->puzzle_count, PUZZLES_SHOWN); i++)
        script_note(script, "%s:%u: looks like a call, but was not understood: %s", script->file,
                    leftovers->puzzles[i].number, leftovers->puzzles[i].text);
    if (leftovers->puzzle_count > PUZZLES_SHOWN)
        script_note(script, "%s such lines in all; --pattern can say how to read them",
                    format_count(leftovers->puzzle_count).text);
    if (leftovers->echo_count)
        script_note(script, "skipped %s line%s that repeated a call in other words",
                    format_count(leftovers->echo_count).text, format_plural(leftovers->echo_count));
}

static void remark_on_rival(Script *script, const Ruling *ruling, const SampleLine *line) {
    const Wording *wording = &ruling->wordings[line->layout.wording];
    const LineReading *taken = layout_reading(&line->layout, wording->choice);
    const LineReading *rival = layout_reading(&line->layout, wording->rival);
    bool same_address = taken->address.offset == rival->address.offset;
    Slice value = field_text(line->text, same_address ? taken->size : taken->address);
    Slice other = field_text(line->text, same_address ? rival->size : rival->address);
    script_note(
        script,
        "%s:%u: can be read two ways: the %s was taken to be %.*s (%s), but may be %.*s (%s)",
        script->file, line->number, same_address ? "size" : "address", (int)value.length,
        value.start,
        suggest_pattern(line->text, &line->layout, wording->choice, ruling->habits).text,
        (int)other.length, other.start,
        suggest_pattern(line->text, &line->layout, wording->rival, ruling->habits).text);
}

/* False if this line reads the same either way. */
static bool remark_on_radix(Script *script, const Ruling *ruling, const SampleLine *line) {
    uint16_t choice = ruling->wordings[line->layout.wording].choice;
    Habits taken = ruling->habits, other = taken;
    other.size_radix = taken.size_radix == 16 ? 10 : 16;
    Entry one, two;
    if (!layout_read(&line->layout, choice, taken, line->text, &one) ||
        !layout_read(&line->layout, choice, other, line->text, &two) ||
        one.size_bytes == two.size_bytes)
        return false;
    script_note(script,
                "%s:%u: can be read two ways: sizes were taken to be %s, here %s (%s), but may be "
                "%s, here %s (%s)",
                script->file, line->number, taken.size_radix == 16 ? "hex" : "decimal",
                format_bytes(one.size_bytes).text,
                suggest_pattern(line->text, &line->layout, choice, taken).text,
                other.size_radix == 16 ? "hex" : "decimal", format_bytes(two.size_bytes).text,
                suggest_pattern(line->text, &line->layout, choice, other).text);
    return true;
}

static void remark_on_doubts(Script *script, const Ruling *ruling, const SampleLine *sample) {
    bool radix_told = !ruling->size_radix_in_doubt, rival_told = false, either_told = false;
    for_each (line, sample) {
        const Wording *wording = &ruling->wordings[line->layout.wording];
        if (wording->use != WORDING_CALL || line->layout.meaning < SAYS_ALLOCATE)
            continue;
        radix_told = radix_told ||
                     (line->layout.meaning != SAYS_FREE && remark_on_radix(script, ruling, line));
        if (!rival_told && layout_reading(&line->layout, wording->choice) !=
                               layout_reading(&line->layout, wording->rival)) {
            remark_on_rival(script, ruling, line);
            rival_told = true;
        }
        if (!either_told && line->layout.meaning == SAYS_EITHER) {
            script_note(script,
                        "%s:%u: no word names the call, so such a line is read as a free if its "
                        "block is live, and else as an allocation; --pattern can say otherwise",
                        script->file, line->number);
            either_told = true;
        }
    }
}

static bool is_utf8(const char *text) {
    for (const char *end = text + strlen(text); text < end;)
        if (utf8_next(&text, end) == UTF8_REPLACEMENT)
            return false;
    return true;
}

static void remark_on_encoding(Script *script, const Ruling *ruling, const SampleLine *sample) {
    for_each (line, sample) {
        Slice owner = field_text(line->text, line->layout.owners[ruling->habits.owner_style]);
        if (ruling->wordings[line->layout.wording].use == WORDING_CALL &&
            !is_utf8(excerpt_of(owner, 0).text)) {
            script_note(script,
                        "%s:%u: the task's name is not UTF-8; if the log is in another "
                        "encoding, name it, as in --encoding GBK",
                        script->file, line->number);
            return;
        }
    }
}

void remarks_on_reading(Script *script, const Ruling *ruling, const SampleLine *sample,
                        const Leftovers *leftovers) {
    const LogFacts *facts = &script->log;
    script_note(script, "read %s of %s line%s as calls (%s)",
                format_count(facts->call_line_count).text, format_count(facts->line_count).text,
                format_plural(facts->line_count), facts->format);
    remark_on_leftovers(script, leftovers);
    remark_on_doubts(script, ruling, sample);
    remark_on_encoding(script, ruling, sample);
}

void remarks_on_run(Script *script, const LogFindings *findings) {
    const LogFacts *facts = &script->log;
    if (facts->run_count > 1 && script->calls) {
        const char *why = settings_given(&script->settings, SETTING_RUN) ? ""
                          : findings->failures.count                     ? ", the first that fails"
                                                                         : ", the last";
        script_note(
            script,
            "the log holds %s runs, with a reboot before each but the first; this is run %s%s "
            "(lines %u to %u); --run N picks another",
            format_count(facts->run_count).text, format_count(facts->run).text, why,
            script->calls[0].line, arrlast(script->calls).line);
    }
    const Sightings *unseen = &findings->unseen_blocks, *lost = &findings->lost_frees;
    if (unseen->count)
        script_note(script, "%s:%u: frees a block that the log never allocated (%s in all): %s",
                    script->file, unseen->first_line, format_count(unseen->count).text,
                    facts->starts_late ? "the log starts late"
                                       : "a line was lost, or the pointer is stale");
    if (lost->count)
        script_note(script,
                    "%s:%u: hands out an address that is still in use (%s in all): the line "
                    "that freed it was lost",
                    script->file, lost->first_line, format_count(lost->count).text);
}

static void hint_at_pattern(const Script *script, Slice line, Error *error) {
    LineLayout layout = home_made_layout(line);
    if (settings_given(&script->settings, SETTING_PATTERN))
        error_hint(error, "no --pattern matches a line with numbers where its groups are");
    else if (settings_given(&script->settings, SETTING_FROM) && layout.looks >= LOOKS_PROSE)
        error_hint(error, "try without --from");
    else if (!is_utf8(line.start))
        error_hint(error, "the text is not UTF-8: name its encoding, as in --encoding GBK, or "
                          "describe a call with --pattern");
    else if (layout.meaning >= SAYS_ALLOCATE)
        error_hint(
            error,
            "if lines like this one are calls, try %s, and a second --pattern for the other kind "
            "of call",
            suggest_pattern(line, &layout, 0, (Habits){.address_radix = 16, .size_radix = 10})
                .text);
    else
        error_hint(error,
                   "a log needs each block's address and size; describe its lines as in --pattern "
                   "'got (?<size>\\d+) at (?<address>\\w+)' --pattern 'put (?<address>\\w+)'. "
                   "For a scenario, add --from scenario");
}

bool remarks_no_call(const Script *script, const Likeliest *likeliest, Error *error) {
    const Excerpt *excerpt = &likeliest->excerpt;
    Slice line = {excerpt->text, strlen(excerpt->text)};
    error_set(error, "no malloc or free was understood in this input%s",
              likeliest->likeness > 2 ? "; this line is the likeliest" : "");
    if (excerpt->number)
        error_quote(error, line.start, line.length, 0);
    hint_at_pattern(script, line, error);
    return error_place(error, script->file, excerpt->number);
}
