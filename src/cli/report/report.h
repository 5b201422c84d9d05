/* report.h: the two forms of `heapreel report`. */
#pragma once

#include "analysis/summary.h"
#include "replay/reel.h"

typedef struct {
    const Reel *reel;
    Owners owners;
    Summary heaps[MAX_PANELS]; /* One for each panel. */
} Report;

/* A setting of one panel, spelled as its flag would take it, and where its value came from. */
typedef struct {
    const char *name;
    Phrase value;
    Origin origin;
} UsedSetting;

/* Those that shaped this heap: an stb_ds array, which the caller frees. */
UsedSetting *report_settings(const Timeline *timeline);
/* The block before a dump's corrupt header, or NULL if that is a hole. */
const Block *report_suspect_block(const Timeline *timeline);

void report_print_text(const Report *report);
void report_print_json(const Report *report);
