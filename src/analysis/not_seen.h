/* not_seen.h: the calls that an input may hide, whatever its kind. A verdict holds only for the
 * calls that were seen, and must name these. */
#pragma once

#include "script/script.h"

typedef enum {
    UNSEEN_CODE,         /* Of a scenario or an image: it was missing, or never ran. */
    UNSEEN_LATER,        /* The run of a scenario ended first. */
    UNSEEN_UNREAD_LINES, /* They may be calls or failures. */
    UNSEEN_LOST_LINES,   /* Or a late start. */
    UNSEEN_NOT_LOGGED,   /* The log has only totals, failures or the blocks that were left. */
} UnseenKind;

typedef struct {
    UnseenKind kind;
    Phrase what;
    Phrase where; /* "main.c:12"; may be empty. */
} NotSeen;

/* An stb_ds array, which the caller frees; NULL if every call was seen. */
NotSeen *not_seen_list(const Script *script);
bool not_seen_includes(const NotSeen *list, UnseenKind kind);
/* How to supply what is missing, in a sentence. */
const char *not_seen_remedy(const Script *script, UnseenKind kind);

/* Whether the input has an allocation, be it one that failed. */
bool script_allocates(const Script *script);
