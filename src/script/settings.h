/* settings.h: the one table of settings, which serves flags, directives and trace headers. */
#pragma once

#include "base/error.h"
#include "schemes/scheme.h"

enum { MAX_PANELS = 6 };

typedef enum {
    /* The heap. A comma list gives one panel for each combination. */
    SETTING_SCHEME, /* List of SchemeId, or SCHEME_RECORDED. */
    SETTING_KERNEL, /* List of Kernel. */
    SETTING_ALIGN,  /* List. */
    SETTING_HEAP,   /* List. */
    SETTING_TARGET, /* TargetId. */
    SETTING_BASE,
    SETTING_REGION, /* In Settings.regions. */
    SETTING_BLOCK,
    SETTING_CONFIG, /* Text: a path. */
    SETTING_MAP,    /* Text: a path. */
    /* Scenarios. */
    SETTING_RUN_FOR, /* Ticks, or else real seconds; see settings_run_length. */
    SETTING_SEED,
    SETTING_DEFINE,   /* Texts: NAME=VALUE or NAME. */
    SETTING_UNDEFINE, /* Texts. */
    SETTING_INCLUDE,  /* Texts: folders. */
    /* No flag sets these two. Texts: the operands after the first; the headers that were read. */
    SETTING_MORE_INPUTS,
    SETTING_HEADERS,
    SETTING_TCB_SIZE,
    SETTING_QUEUE_SIZE,
    SETTING_TIMER_SIZE,
    SETTING_EVENT_GROUP_SIZE,
    SETTING_STREAM_BUFFER_SIZE,
    /* Reading. */
    SETTING_FROM,     /* Text. */
    SETTING_ENCODING, /* Text. */
    SETTING_PATTERN,  /* Texts. */
    SETTING_IGNORE,   /* Texts. */
    SETTING_SIZES,    /* SizeMeaning. */
    SETTING_FAILED_SIZE,
    SETTING_RUN,
    SETTING_BAUD,
    /* The picture. */
    SETTING_TITLE, /* Text. */
    SETTING_SIZE,  /* Width and height. */
    SETTING_THEME, /* 0 light, 1 dark. */
    SETTING_LANG,  /* Language. */
    SETTING_HIDE,  /* Bits of Part. */
    SETTING_VIEW,  /* ViewKind; unset, the story chooses. */
    SETTING_BARE,
    SETTING_STEPS, /* First and last, both shown; an open end is 0 or UINT64_MAX. */
    SETTING_RANGE, /* The first address shown, and the one after the last. */
    SETTING_SPEED, /* Real. */
    /* The window. */
    SETTING_SAVE, /* Text: a path. */
    /* Exports. */
    SETTING_FPS,
    SETTING_DURATION, /* Real, in seconds. */
    SETTING_COUNT
} SettingId;

enum { SCHEME_RECORDED = SCHEME_COUNT };
typedef enum { SIZES_REQUESTED, SIZES_BLOCK } SizeMeaning;
typedef enum { VIEW_STRIP, VIEW_ROWS, VIEW_CHIP } ViewKind;
typedef enum {
    PART_FREE_LIST = 1,
    PART_FIGURES = 2,
    PART_CHART = 4,
    PART_LEAKS = 8,
    PART_POINTERS = 16,
    PART_LISTING = 32
} Part;

/* Where a value came from. A later origin beats an earlier one. */
typedef enum {
    ORIGIN_DEFAULT,
    ORIGIN_INFERRED,
    ORIGIN_INPUT,
    ORIGIN_CONFIG,
    ORIGIN_MAP,
    ORIGIN_FLAG
} Origin;

typedef struct {
    Origin origin;
    unsigned line;  /* Of the directive that set it; else 0. */
    unsigned count; /* Of values. 0: unset, and without a fixed default. */
    uint64_t values[MAX_PANELS];
    double real;
    char **texts; /* stb_ds array; owned. */
} Setting;

/* Statements that run from a moment of a scenario, in place of the rest of it. */
typedef struct {
    const char *text; /* Borrowed while the input is read; NULL runs the scenario as written. */
    uint32_t calls_made[MAX_PANELS]; /* By each panel, up to that moment. */
    uint32_t line;                   /* Of the last statement before it; 0 if there is none. */
} WhatIf;

typedef struct {
    WhatIf what_if;
    Setting of[SETTING_COUNT];
    Region regions[MAX_REGIONS];
    size_t region_count;
    /* The first value that the input itself gave, also where a stronger origin overrides it. */
    struct {
        bool given;
        uint64_t value;
    } own[SETTING_COUNT];
    bool is_for_picture; /* An image with no heap is then shown as a chip. */
    bool is_for_fit;     /* A program is then run on a heap that does not fill. */
} Settings;

/* Which commands offer a setting as a flag. */
typedef enum {
    GROUP_HEAP = 1,
    GROUP_READING = 2,
    GROUP_PICTURE = 4,
    GROUP_EXPORT = 8,
    GROUP_MAP = 16,
    GROUP_RUNNING = 32,
    GROUP_WINDOW = 64,
} Group;

typedef struct {
    const char *name;            /* The flag; as a directive it may have _ for -. */
    const char *argument, *help; /* A switch has no argument. */
    unsigned group;              /* Bits of Group. */
    bool directive;              /* A scenario may set it. */
    char letter;                 /* A short flag, or 0. */
} SettingInfo;

const SettingInfo *setting_info(SettingId id);
/* Ignores letter case, and takes _ for -. */
bool setting_find(const char *name, size_t length, SettingId *id);

void settings_init(Settings *settings); /* To the defaults. */
void settings_copy(Settings *copy, const Settings *settings);
void settings_destroy(Settings *settings);

/* Checks `text`, and stores it unless a stronger origin has spoken. From the same origin a region,
 * a pattern or a define adds to the earlier ones; anything else replaces them. The error has no
 * place: the caller adds it. */
bool settings_parse(Settings *settings, SettingId id, const char *text, Origin origin,
                    Error *error);
/* The same for a number that needs no check. */
void settings_put(Settings *settings, SettingId id, uint64_t value, Origin origin);

/* Replaces a value that was not given. `is_default` if nothing spoke for it. */
void settings_infer(Settings *settings, SettingId id, uint64_t value, bool is_default);

static inline bool settings_given(const Settings *settings, SettingId id) {
    return settings->of[id].origin > ORIGIN_INFERRED;
}

/* The first value. The defaults of align and base follow the target. */
uint64_t settings_value(const Settings *settings, SettingId id);
const char *settings_text(const Settings *settings, SettingId id); /* NULL if unset. */
const char *settings_scheme_name(uint64_t scheme);

/* How long tasks run. One of the two is 0. */
typedef struct {
    uint32_t ticks, milliseconds;
} RunLength;
RunLength settings_run_length(const Settings *settings);
