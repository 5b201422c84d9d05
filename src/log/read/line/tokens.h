/* tokens.h: cuts a line of a log into words and numbers, leaving out colour codes. */
#pragma once

#include "log/read/line/layout.h"

typedef enum {
    TOKEN_WORD,
    TOKEN_NUMBER, /* Decimal or hex, or a word for NULL. */
    TOKEN_REAL,   /* 0.120 */
    TOKEN_CLOCK,  /* 14:02:07.120 */
    TOKEN_OTHER,  /* A version, a date, an IP address, a negative number. */
} TokenKind;

typedef struct {
    TokenKind kind;
    Field field;
    /* The nearest byte on either side that is not blank; 0 at an end of the line. */
    char before, after;
    /* Of a number. */
    uint8_t digit_count;
    bool prefixed, lettered, zero; /* Has 0x; has a digit above 9. */
    bool certainly_hex;            /* $1F or 1Fh. */
} LineToken;

enum { MAX_TOKENS = 96, NO_TOKEN = -1 };

typedef struct {
    char text[LOG_LINE_BYTES + 1]; /* The line in lower case, with blanks for colour codes. */
    LineToken at[MAX_TOKENS];      /* Of a line with more, the last ones. */
    int count;
} Tokens;

void tokens_cut(Slice line, Tokens *tokens);

Slice token_text(const Tokens *tokens, int index);
/* What stands between a token and the one before it. */
Slice token_gap(const Tokens *tokens, int index);
/* Whether the gap before a token holds any of these bytes. */
bool token_gap_has(const Tokens *tokens, int index, const char *bytes);
/* These two take any index, and are false for one that is out of range. */
bool token_is(const Tokens *tokens, int index, TokenKind kind);
/* `words` has a space between words. A * at either end of one stands for any letters. */
bool token_among(const Tokens *tokens, int index, const char *words);

/* From the start of one token to the end of another. */
Field tokens_span(const Tokens *tokens, int first, int last);
