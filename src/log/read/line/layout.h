/* layout.h: what one line of a log says, and where in the line each value stands.
 *
 * A Layout leaves open what a single line cannot tell: which of two numbers is the size, or whether
 * 68 is hex. Habits close those questions for a whole log, and together they give an Entry. */
#pragma once

#include "base/text/regex.h"
#include "script/script.h"

/* Of a longer line only the end is read. */
enum { LOG_LINE_BYTES = 2048 };

typedef struct {
    uint16_t offset, length; /* The length is 0 where the line has no such field. */
} Field;

typedef enum {
    SAYS_NOTHING,
    SAYS_BOOT,   /* Chatter with a word such as "reset" in it. */
    SAYS_PUZZLE, /* Looks like a call, but cannot be read. */
    SAYS_FAILED, /* "malloc failed", with no size: a puzzle unless another line has told of it. */
    SAYS_HEADER, /* The first line of a heapreel trace. */
    SAYS_START,  /* A tool begins a new trace. */
    SAYS_END,    /* What follows repeats earlier calls. */
    /* The calls. */
    SAYS_ALLOCATE, /* With no address, it failed. */
    SAYS_FREE,     /* With no address, it frees the latest allocation. */
    SAYS_REALLOC,
    SAYS_FIRST_HALF, /* Some arguments of a call whose result is on a later line. */
    SAYS_SECOND_HALF,
    SAYS_ALLOCATE_AND_FREE, /* A record of a block that is gone. */
    SAYS_EITHER,            /* No word tells: it frees a live block, or else allocates one. */
} LineMeaning;

typedef enum {
    FORMAT_HOME_MADE,
    FORMAT_PATTERN,
    FORMAT_TRACE,
    FORMAT_MTRACE,
    FORMAT_VALGRIND,
    FORMAT_LTRACE,
    FORMAT_MBED,
    FORMAT_ESP_DUMP,
    FORMAT_ESP_SYSVIEW,
    FORMAT_REP,
    FORMAT_COUNT
} FormatId;

/* How much a line looks like a call, taken alone. */
typedef enum {
    LOOKS_REMOTE, /* "put 0x20000100" */
    LOOKS_TERSE,  /* "f 0x20000100" */
    LOOKS_PROSE,  /* "released the frame at 0x20000100" */
    LOOKS_PLAIN,  /* "free addr=0x20000100" */
    LOOKS_PROVEN, /* Only one tool writes this, or the user's pattern says so. */
} Looks;

/* The ways to write a time and an owner, the most trusted first. */
typedef enum {
    TIME_LABELLED,  /* t=120 */
    TIME_BRACKETED, /* [  120] */
    TIME_SECONDS,   /* 0.120 */
    TIME_CLOCK,     /* 14:02:07.120 */
    TIME_BARE,      /* 120 */
    TIME_STYLE_COUNT
} TimeStyle;
typedef enum {
    OWNER_LABELLED,  /* task=net */
    OWNER_ANGLED,    /* <net> */
    OWNER_BRACKETED, /* [net] */
    OWNER_FUNCTION,  /* net_open:57 */
    OWNER_LEADING,   /* net: malloc ... */
    OWNER_COLUMN,    /* malloc,net,... */
    OWNER_TRAILING,  /* ... size=24 net */
    OWNER_STYLE_COUNT
} OwnerStyle;

typedef struct {
    Field address, size, count, old_address;
    uint16_t
        choice; /* Which of the line's numbers these are: the same on each line of a wording. */
} LineReading;
enum { MAX_READINGS = 4 };

typedef struct {
    uint8_t meaning, format, looks;
    uint8_t address_radix, size_radix;   /* 0 leaves it to the Habits. */
    uint8_t reading_count, likely_count; /* The likely readings come first. */
    bool hides_a_call;                   /* An earlier call on the line has lost its line end. */
    /* Lines from one print statement share both keys. */
    uint32_t verb_key, label_key;
    uint32_t wording; /* For the caller: which print statement that is. */
    Field verb;
    LineReading readings[MAX_READINGS];
    Field times[TIME_STYLE_COUNT], owners[OWNER_STYLE_COUNT];
} LineLayout;

typedef struct {
    uint8_t address_radix, size_radix; /* Of numbers without 0x. */
    uint8_t time_style, owner_style;
} Habits;

typedef struct {
    uint64_t address, old_address;
    uint64_t size_bytes; /* UNKNOWN if the line has none. */
    double time;         /* NAN if the line has none. */
    uint32_t line;
    TextId owner;
    LineMeaning meaning;
    /* Since the last call: 1 for a line that the log began with, or one with a word such as
     * "reset"; 2 for a line that is both. */
    uint8_t banner_signs;
} Entry;

static inline Slice field_text(Slice line, Field field) {
    return (Slice){line.start + field.offset, field.length};
}

/* The reading that makes this choice; if there is none, the likeliest. */
static inline const LineReading *layout_reading(const LineLayout *layout, uint16_t choice) {
    for (size_t i = 1; i < layout->reading_count; i++)
        if (layout->readings[i].choice == choice)
            return &layout->readings[i];
    return &layout->readings[0];
}

/* What was taken for a bare time may have turned out to be the size. */
static inline Field layout_time(const LineLayout *layout, uint16_t choice, TimeStyle style) {
    Field time = layout->times[style];
    bool is_size = style == TIME_BARE &&
                   time.offset == layout_reading(layout, choice)->size.offset &&
                   layout_reading(layout, choice)->size.length;
    return is_size ? (Field){0} : time;
}

/* Fills the meaning, the addresses and the size. False if one is no number under these habits. */
bool layout_read(const LineLayout *layout, uint16_t choice, Habits habits, Slice line,
                 Entry *entry);
/* NAN if the field is empty or no time. Sets *in_seconds; otherwise it is in ticks. */
double layout_read_time(Slice line, Field field, bool *in_seconds);
