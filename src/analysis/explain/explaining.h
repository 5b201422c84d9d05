/* explaining.h: what the parts of explain.h's implementation share. */
#pragma once

#include "analysis/explain/explain.h"

/* One call under explanation. */
typedef struct {
    const Timeline *timeline;
    const Snapshot *after;
    Language language;
    uint32_t index;
    const Call *call;
    const Block *block; /* NULL unless the call made or names one. */
    const char *name;   /* As the statement calls the block; "" in a log. */
    Explanation out;
} Subject;

#define say(subject, ...) format_append((subject)->out.sentence.text, sizeof(Phrase), __VA_ARGS__)
#define BYTES(count) format_bytes(count).text
#define COUNT(count) format_count(count).text

/* NULL if there is none, or no snapshot to tell. */
const BlockEvent *explain_last_event(const Subject *subject, BlockEventKind kind);
/* "name = result" */
Phrase explain_headline(const Subject *subject, const char *result);

/* One for each outcome that involves a block or a request. */
void explain_allocated(Subject *subject);
void explain_failed(Subject *subject);
void explain_freed(Subject *subject);
void explain_double_free(Subject *subject);
void explain_stale_free(Subject *subject);
void explain_never_frees(Subject *subject);
void explain_kept(Subject *subject);
void explain_met_damage(Subject *subject);
