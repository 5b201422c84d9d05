#include "log/read/line/formats.h"

#include "base/arrays.h"
#include "log/read/line/home_made.h"
#include "log/read/log.h"

#include <strings.h>

const FormatInfo format_infos[FORMAT_COUNT] = {
    [FORMAT_HOME_MADE] = {NULL, "home-made lines", true},
    [FORMAT_PATTERN] = {NULL, "--pattern", true},
    [FORMAT_TRACE] = {"trace", "heapreel trace", true},
    [FORMAT_MTRACE] = {"mtrace", "glibc mtrace", false},
    [FORMAT_VALGRIND] = {"valgrind", "valgrind", false},
    [FORMAT_LTRACE] = {"ltrace", "ltrace", false},
    [FORMAT_MBED] = {"mbed", "Mbed memory trace", false},
    [FORMAT_ESP_DUMP] = {"esp-idf", "ESP-IDF heap trace", false},
    [FORMAT_ESP_SYSVIEW] = {"esp-sysview", "ESP-IDF host-side heap trace", false},
    [FORMAT_REP] = {"rep", "malloc-lab trace", false},
};

const char *log_format_name(size_t index) {
    return FORMAT_TRACE + index < FORMAT_COUNT ? format_infos[FORMAT_TRACE + index].name : NULL;
}

#define HEX "0x[[:xdigit:]]+"
#define POINTER "(?:" HEX "|0|\\(?nil\\)?)"
#define ADDRESS "(?<address>" POINTER ")"
#define OLD "(?<old>" POINTER ")"
#define SIZE "(?<size>\\d+)"
#define END "(?:\\s|\\e\\[[\\d;]*m)*$"
#define TRACE_REST                                                                                 \
    "(?: time=(?<time>[\\d.]+))?(?: (?!owner=)\\w+=\\S*)*(?: owner=(?<owner>.*?))?" END
#define MTRACE_HEAD "(?:@ \\S.*\\[" HEX "\\] |^(?<tentative>))"
#define MTRACE_SIZE " (?<hexsize>" HEX "|0)" END
#define MBED_HEAD ":" ADDRESS ";" POINTER "-"
#define ESP_RECORD SIZE " bytes \\(@ " ADDRESS "[^)]*\\) allocated "
#define SYSVIEW_HEAD "\\[(?<time>[\\d.]+)\\] HEAP: "
#define SYSVIEW_REST "bytes @ " ADDRESS "(?: from (?:task|IRQ) \"(?<owner>[^\"]*)\")?"
/* valgrind and ltrace write C calls. */
#define C_MALLOC                                                                                   \
    "(?:malloc|valloc|_Zn[wa]\\w*|__builtin_(?:vec_)?new|operator new(?:\\[\\])?)\\((?:size "      \
    ")?" SIZE "[^)]*\\)"
#define C_CALLOC "calloc\\((?<count>\\d+), ?" SIZE "\\)"
#define C_ALIGNED "(?:memalign|aligned_alloc)\\((?:al )?\\d+, ?(?:size )?" SIZE "\\)"
#define C_ALLOCATE "(?:" C_MALLOC "|" C_CALLOC "|" C_ALIGNED ")"
#define C_REALLOC "realloc\\(" OLD ", ?" SIZE "\\)"
#define C_FREE                                                                                     \
    "(?:c?free|_Zd[la]Pv\\w*|__builtin_(?:vec_)?delete|operator delete(?:\\[\\])?)\\(" ADDRESS     \
    "[^)<]*\\)?"
#define VALGRIND_HEAD "--(?:[\\d:.]+ )?\\d+-- "
#define LTRACE_HEAD                                                                                \
    "^(?:\\[pid \\d+\\] |\\d+ +)?(?:(?<clock>[\\d:.]+) +)?(?:\\[" HEX "\\] )?(?:\\S+->"
#define LTRACE_CALL(call) LTRACE_HEAD call " +|" call "(?: {8,}|(?<tentative> +)))= " ADDRESS

/* A line that has the group "tentative" may just as well be home-made. */
static const struct {
    FormatId format;
    LineMeaning meaning;
    const char *pattern;
} rows[] = {
    {FORMAT_TRACE, SAYS_HEADER, "(?<verb>heapreel-trace) \\d"},
    {FORMAT_TRACE, SAYS_ALLOCATE, "heapreel: malloc addr=" ADDRESS " size=" SIZE TRACE_REST},
    {FORMAT_TRACE, SAYS_FREE, "heapreel: free addr=" ADDRESS "(?: size=" SIZE ")?" TRACE_REST},
    {FORMAT_TRACE, SAYS_PUZZLE, "heapreel: (?:malloc|free) "},
    {FORMAT_MTRACE, SAYS_START, "^= Start" END},
    {FORMAT_MTRACE, SAYS_ALLOCATE, MTRACE_HEAD "\\+ " ADDRESS MTRACE_SIZE},
    {FORMAT_MTRACE, SAYS_FREE, MTRACE_HEAD "- " ADDRESS END},
    {FORMAT_MTRACE, SAYS_FIRST_HALF, MTRACE_HEAD "< " OLD END},
    {FORMAT_MTRACE, SAYS_SECOND_HALF, MTRACE_HEAD "> " ADDRESS MTRACE_SIZE},
    {FORMAT_MTRACE, SAYS_REALLOC, MTRACE_HEAD "! " OLD MTRACE_SIZE},
    {FORMAT_MTRACE, SAYS_PUZZLE, "^@ \\S"},
    {FORMAT_VALGRIND, SAYS_ALLOCATE, VALGRIND_HEAD C_ALLOCATE " = " ADDRESS},
    {FORMAT_VALGRIND, SAYS_REALLOC, VALGRIND_HEAD C_REALLOC "(?:malloc\\(\\d+\\))? = " ADDRESS},
    {FORMAT_VALGRIND, SAYS_FREE, VALGRIND_HEAD "(?:realloc\\(" HEX ",0\\))?" C_FREE},
    {FORMAT_VALGRIND, SAYS_PUZZLE, VALGRIND_HEAD "\\w+alloc\\("},
    {FORMAT_LTRACE, SAYS_ALLOCATE, LTRACE_CALL(C_ALLOCATE) "(?: <[\\d.]+>)?" END},
    {FORMAT_LTRACE, SAYS_REALLOC, LTRACE_CALL(C_REALLOC) "(?: <[\\d.]+>)?" END},
    {FORMAT_LTRACE, SAYS_FREE, LTRACE_HEAD ")?" C_FREE "(?: += <void>| {8,}=|<unfinished)"},
    {FORMAT_LTRACE, SAYS_FIRST_HALF,
     LTRACE_HEAD ")?(?:malloc\\(|calloc\\((?<count>\\d+), |realloc\\(" OLD ", )" SIZE
                 " <unfinished"},
    {FORMAT_LTRACE, SAYS_SECOND_HALF, "<\\.\\.\\. (?:m|c|re)alloc resumed> \\) += " ADDRESS},
    {FORMAT_MBED, SAYS_ALLOCATE, "#m" MBED_HEAD SIZE},
    {FORMAT_MBED, SAYS_ALLOCATE, "#c" MBED_HEAD "(?<count>\\d+);" SIZE},
    {FORMAT_MBED, SAYS_REALLOC, "#r" MBED_HEAD OLD ";" SIZE},
    {FORMAT_MBED, SAYS_FREE, "#f:" POINTER ";" POINTER "-" ADDRESS},
    {FORMAT_MBED, SAYS_PUZZLE, "#[mcrf]:0x.*;"},
    {FORMAT_ESP_DUMP, SAYS_START, "=== Heap Trace: \\d+ records|\\d+ allocations trace \\("},
    {FORMAT_ESP_DUMP, SAYS_ALLOCATE_AND_FREE, ESP_RECORD "CPU.*freed"},
    {FORMAT_ESP_DUMP, SAYS_ALLOCATE, ESP_RECORD "CPU"},
    {FORMAT_ESP_DUMP, SAYS_FREE, "(?:^|[\\]:] )\\s*freed by(?: " HEX "(?::" HEX ")*:?)?" END},
    {FORMAT_ESP_SYSVIEW, SAYS_ALLOCATE, SYSVIEW_HEAD "Allocated " SIZE " " SYSVIEW_REST},
    {FORMAT_ESP_SYSVIEW, SAYS_FREE, SYSVIEW_HEAD "Freed " SYSVIEW_REST},
    {FORMAT_ESP_SYSVIEW, SAYS_END, "=== HEAP TRACE REPORT ==="},
    {FORMAT_REP, SAYS_ALLOCATE, "^\\s*a\\s+(?<decaddress>\\d{1,7})\\s+" SIZE END},
    {FORMAT_REP, SAYS_REALLOC, "^\\s*r\\s+(?<decaddress>(?<old>\\d{1,7}))\\s+" SIZE END},
    {FORMAT_REP, SAYS_FREE, "^\\s*f\\s+(?<decaddress>\\d{1,7})" END},
    {FORMAT_REP, SAYS_PUZZLE, "^\\s*[arf]\\s+-?\\d{1,7}\\b"},
};

struct Formats {
    FormatId demanded;
    Regex *rows[COUNT_OF(rows)];
    Regex **patterns; /* stb_ds */
};

static const char *const group_names[] = {"address", "addr", "decaddress", "size",  "hexsize",
                                          "count",   "old",  "time",       "owner", "task",
                                          "call",    "op",   "malloc",     "free",  "realloc"};

static bool check_groups(const Regex *pattern, Error *error) {
    char known[200] = "";
    for (size_t i = 0; i < COUNT_OF(group_names); i++)
        format_append(known, sizeof known, "%s%s", i ? ", " : "", group_names[i]);
    bool has_value = false;
    const char *name = NULL;
    for (size_t group = 0; (name = regex_group_name(pattern, group)); group++) {
        size_t i = 0;
        while (i < COUNT_OF(group_names) && strcmp(name, group_names[i]) != 0)
            i++;
        if (i == COUNT_OF(group_names)) {
            error_usage(error, "--pattern: the group name \"%s\" is not known", name);
            return error_hint(error, "choose from %s", known);
        }
        has_value |= strstr(name, "addr") || strstr(name, "size");
    }
    if (has_value)
        return true;
    error_usage(error, "--pattern: it has no group named address or size");
    return error_hint(error, "for example: --pattern 'got (?<size>\\d+) at (?<address>\\w+)'");
}

static bool add_pattern(Formats *formats, const char *text, Error *error) {
    Regex *pattern = regex_create(text, error);
    if (pattern) {
        arrput(formats->patterns, pattern);
        return check_groups(pattern, error);
    }
    Error cause = *error;
    error->usage = true;
    snprintf(error->message, sizeof error->message, "--pattern: %.400s", cause.message);
    return false;
}

Formats *formats_create(const Settings *settings, Error *error) {
    Formats *formats = memory_zeroed(1, sizeof *formats);
    const char *from = settings_text(settings, SETTING_FROM);
    formats->demanded = FORMAT_COUNT;
    for (FormatId id = FORMAT_TRACE; from && id < FORMAT_COUNT; id++)
        if (strcasecmp(from, format_infos[id].name) == 0)
            formats->demanded = id;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        formats->rows[i] = regex_builtin(rows[i].pattern);
    for_each (text, settings->of[SETTING_PATTERN].texts) {
        if (!add_pattern(formats, *text, error)) {
            formats_destroy(formats);
            return NULL;
        }
    }
    return formats;
}

void formats_destroy(Formats *formats) {
    if (!formats)
        return;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        regex_destroy(formats->rows[i]);
    for_each (pattern, formats->patterns)
        regex_destroy(*pattern);
    arrfree(formats->patterns);
    free(formats);
}

FormatId formats_demanded(const Formats *formats) {
    return formats->demanded;
}

/* Leaves *field alone unless the group caught something. */
static bool take_group(const Regex *regex, const char *name, Slice line, Field *field) {
    Slice text = regex_group(regex, name);
    while (text.length && *text.start == ' ')
        text = (Slice){text.start + 1, text.length - 1};
    while (text.length && text.start[text.length - 1] == ' ')
        text.length--;
    if (text.length)
        *field = (Field){(uint16_t)(text.start - line.start), (uint16_t)text.length};
    return text.length > 0;
}

static void take_groups(const Regex *regex, Slice line, LineLayout *layout) {
    LineReading reading = {0};
    bool decimal_address = take_group(regex, "decaddress", line, &reading.address);
    bool hex_size = take_group(regex, "hexsize", line, &reading.size);
    layout->address_radix = decimal_address ? 10 : 16;
    layout->size_radix = hex_size ? 16 : 10;
    take_group(regex, "address", line, &reading.address);
    take_group(regex, "addr", line, &reading.address);
    take_group(regex, "size", line, &reading.size);
    take_group(regex, "count", line, &reading.count);
    take_group(regex, "old", line, &reading.old_address);
    layout->readings[0] = reading;
    layout->reading_count = 1;
    take_group(regex, "verb", line, &layout->verb);
    take_group(regex, "time", line, &layout->times[TIME_LABELLED]);
    take_group(regex, "clock", line, &layout->times[TIME_CLOCK]);
    take_group(regex, "owner", line, &layout->owners[OWNER_LABELLED]);
    take_group(regex, "task", line, &layout->owners[OWNER_LABELLED]);
}

LineLayout formats_layout(Formats *formats, Slice line) {
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bool wanted = formats->demanded == FORMAT_COUNT || formats->demanded == rows[i].format;
        if (!wanted || !regex_match(formats->rows[i], line))
            continue;
        bool tentative = regex_group(formats->rows[i], "tentative").start != NULL;
        LineLayout layout = {.meaning = rows[i].meaning,
                             .format = rows[i].format,
                             .looks = tentative ? LOOKS_PLAIN : LOOKS_PROVEN,
                             .verb_key = (uint32_t)i};
        take_groups(formats->rows[i], line, &layout);
        return layout;
    }
    return home_made_layout(line);
}

/* A group that names the call decides; then a word in the line; then which values it has. */
static LineMeaning pattern_meaning(const Regex *pattern, const LineLayout *layout,
                                   LineMeaning own_guess) {
    static const struct {
        const char *group;
        LineMeaning meaning;
    } markers[] = {{"realloc", SAYS_REALLOC},
                   {"old", SAYS_REALLOC},
                   {"malloc", SAYS_ALLOCATE},
                   {"free", SAYS_FREE}};
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (regex_group(pattern, markers[i].group).start)
            return markers[i].meaning;
    Slice call = regex_group(pattern, "call");
    call = call.start ? call : regex_group(pattern, "op");
    LineMeaning named = call.start ? home_made_meaning(call) : own_guess;
    if (!layout->readings[0].size.length)
        return named == SAYS_ALLOCATE && call.start ? SAYS_PUZZLE : SAYS_FREE;
    return named == SAYS_FREE ? SAYS_FREE : SAYS_ALLOCATE;
}

bool formats_apply_patterns(Formats *formats, Slice line, const LineLayout *guess,
                            LineLayout *layout) {
    for_each (pattern, formats->patterns) {
        if (!regex_match(*pattern, line))
            continue;
        *layout = *guess;
        LineMeaning own_guess = layout->looks >= LOOKS_TERSE ? layout->meaning : SAYS_NOTHING;
        take_groups(*pattern, line, layout);
        layout->meaning = pattern_meaning(*pattern, layout, own_guess);
        layout->format = FORMAT_PATTERN;
        layout->looks = LOOKS_PROVEN;
        layout->verb_key = layout->label_key = 0;
        layout->hides_a_call = false;
        return true;
    }
    return false;
}
