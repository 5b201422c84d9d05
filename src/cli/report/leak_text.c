/* leak_text.c: each leak, how fast it is, where to look, and when the heap will be full. */
#include "cli/print/say.h"
#include "cli/report/report.h"

#include <math.h>

enum { LISTED_LEAKS = 10 };

/* "one block about every 1,200 ticks", "about 300 B every second" */
static Phrase pace(const Leak *leak) {
    const char *unit = leak_unit_name(leak->rate_unit);
    double interval = 1 / leak->block_rate;
    if (leak->pattern != PATTERN_BUFFER && interval >= 1.5)
        return format_phrase("one block about every %s %ss", COUNT(leak_roughly(interval)), unit);
    uint64_t units = 1;
    while (leak->byte_rate * (double)units < 10 && units < 1000000000)
        units *= 10;
    return format_phrase("about %s every %s", BYTES(leak_roughly(leak->byte_rate * (double)units)),
                         units > 1 ? COUNTED(units, unit) : unit);
}

static void print_growth(const Timeline *timeline, const Leak *leak) {
    Figure taken = format_bytes(leak->leaked_bytes);
    Phrase first = say_line(timeline, leak->steps->call),
           last = say_line(timeline, arrlast(leak->steps).call);
    if (leak->pattern == PATTERN_CERTAIN || leak->byte_rate <= 0)
        return;
    if (leak->pattern == PATTERN_BUFFER)
        say("  Since %s it has been replaced by ever larger ones, and gains %s.\n", first.text,
            pace(leak).text);
    else if (leak->pattern == PATTERN_BACKLOG)
        say("  They come faster than they are freed. The backlog grows by %s, and takes %s.\n",
            pace(leak).text, taken.text);
    else if (leak->pattern == PATTERN_STOPPED)
        say("  They take %s of the heap. From %s to %s the loss was %s, and then it stopped.\n",
            taken.text, first.text, last.text, pace(leak).text);
    else if (leak->pattern == PATTERN_FILLED_HEAP)
        say("  They take %s of the heap. From %s the loss was %s, until requests failed.\n",
            taken.text, first.text, pace(leak).text);
    else
        say("  They take %s of the heap. Since %s the loss has been %s.\n", taken.text, first.text,
            pace(leak).text);
}

static void print_usual_free(const Summary *summary, const Leak *leak) {
    const Script *script = summary->timeline->script;
    if (leak->pattern == PATTERN_CERTAIN || leak->pattern == PATTERN_BUFFER)
        return;
    if (leak->usual_free == NO_CALL) {
        say("  No block of their kind was ever freed.\n");
        if (leak->may_be_filling)
            say("  A table, cache or batch that is still filling looks the same: a longer run "
                "would tell.\n");
        return;
    }
    const Call *call = &script->calls[leak->usual_free];
    Phrase site = call_place_name(report_place(summary, leak->usual_free));
    say("  Their kind is usually freed");
    if (call->owner && script->kind == SCRIPT_LOG)
        say(" by %s", script_text(script, call->owner));
    if (*site.text)
        say(" at %s", site.text);
    say(", as on %s.\n", say_line(summary->timeline, leak->usual_free).text);
}

static void print_forecast(const Summary *summary) {
    const LeakForecast *forecast = &summary->forecast;
    const Script *script = summary->timeline->script;
    if (isnan(forecast->time_left))
        return;
    if (forecast->time_left < 1) {
        say("  A request may fail at any time: the run's recurring peak no longer fits.\n");
        return;
    }
    say("  If this goes on, a request fails about %s after the run's end",
        COUNTED(leak_roughly(forecast->time_left), leak_unit_name(forecast->unit)));
    double now = arrlast(script->calls).time;
    if (forecast->unit == PER_TICK && now > 0)
        say(", near tick %s", COUNT(leak_roughly(now + forecast->time_left)));
    say(": the run's recurring peak leaves only %s.\n", BYTES(forecast->room_bytes));
}

void report_print_leaks(const Summary *summary) {
    const Timeline *timeline = summary->timeline;
    size_t count = arrlenu(summary->leaks);
    for (const Leak *leak = summary->leaks; leak < summary->leaks + MIN(count, LISTED_LEAKS);
         leak++) {
        say("\n%s\n", leak_describe(leak).text);
        print_growth(timeline, leak);
        say("  %s at %s, allocated on %s.\n", leak->leaked_blocks == 1 ? "It is" : "One of them is",
            ADDRESS(timeline_pointer(timeline, leak->call)), say_moment(timeline, leak->call).text);
        if (timeline_call(timeline, leak->call)->statement)
            say("    %s\n",
                script_text(timeline->script, timeline_call(timeline, leak->call)->statement));
        print_usual_free(summary, leak);
    }
    say_more(count, LISTED_LEAKS);
    print_forecast(summary);
}
