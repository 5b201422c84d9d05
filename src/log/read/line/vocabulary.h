/* vocabulary.h: the words that people use in their own malloc and free lines. */
#pragma once

#include "log/read/line/tokens.h"

typedef struct {
    LineMeaning meaning; /* SAYS_NOTHING if the word names no call. */
    Looks looks;
    int weight; /* Among the words of one line, the heavier is the likelier to name the call. */
} Verb;

Verb verb_at(const Tokens *tokens, int index);

typedef enum {
    LABEL_NONE,    /* No word stands before the number. */
    LABEL_UNKNOWN, /* Some word does. */
    LABEL_OTHER,   /* It is not about the block: caller=, remaining: */
    LABEL_TIME,
    LABEL_OWNER,
    LABEL_OLD,
    LABEL_COUNT,
    LABEL_SIZE,
    LABEL_ADDRESS,
    LABEL_PLACE, /* Probably the address: "at", "@". */
} FieldLabel;

/* What the words around a value call it. The token `verb` labels nothing. */
FieldLabel label_of(const Tokens *tokens, int index, int verb);

/* Lists for token_among. */
#define WORDS_FOR_BYTES "b byte bytes *字节*"
#define WORDS_FOR_SECONDS "s ms us ns sec"
#define WORDS_FOR_FAILURE "fail failed fails failure oom cannot unable *失败*"
#define WORDS_FOR_BOOT "*boot* reset rst restart* startup"
/* Log levels and tags, which stand where a task's name might. */
#define WORDS_FOR_NOBODY                                                                           \
    "requested requests trace debug dbg info inf warn warning wrn error err verbose notice log "   \
    "ok d i w e v "                                                                                \
    "heap heap_* heaptrace mem memory memtrace mm freertos rtos shell success bytes byte b h"
