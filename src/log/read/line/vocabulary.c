#include "log/read/line/vocabulary.h"

#include "base/arrays.h"

/* The first row that has the word counts. */
static const struct {
    const char *words;
    Verb verb;
} verbs[] = {
    {"*freertos* *allocator* *freez* *freeheap* *free_heap*", {SAYS_NOTHING, 0, 0}},
    {"*realloc", {SAYS_REALLOC, LOOKS_PLAIN, 7}},
    {"*realloc* resize resized", {SAYS_REALLOC, LOOKS_PROSE, 4}},
    {"free vportfree tracefree dealloc", {SAYS_FREE, LOOKS_PLAIN, 6}},
    {"freed freeing deallocate* *释放*", {SAYS_FREE, LOOKS_PROSE, 6}},
    {"*free *dealloc", {SAYS_FREE, LOOKS_PLAIN, 4}},
    {"release* delete* dispose*", {SAYS_FREE, LOOKS_PROSE, 3}},
    {"*free* *dealloc* *release", {SAYS_FREE, LOOKS_PROSE, 1}},
    {"malloc calloc alloc pvportmalloc pvportcalloc tracemalloc", {SAYS_ALLOCATE, LOOKS_PLAIN, 6}},
    {"allocat* alloced malloced *分配* *申请*", {SAYS_ALLOCATE, LOOKS_PROSE, 6}},
    {"*alloc", {SAYS_ALLOCATE, LOOKS_PLAIN, 4}},
    {"*alloc*", {SAYS_ALLOCATE, LOOKS_PROSE, 1}},
    {"new m a ma mal alc", {SAYS_ALLOCATE, LOOKS_TERSE, -2}},
    {"del f d fr fre rel", {SAYS_FREE, LOOKS_TERSE, -2}},
    {"r", {SAYS_REALLOC, LOOKS_TERSE, -2}},
    {"*get got take took acquire* obtain* reserve* grab*", {SAYS_ALLOCATE, LOOKS_REMOTE, -4}},
    {"*put give gave drop* return*", {SAYS_FREE, LOOKS_REMOTE, -4}},
};

/* In "free heap" and "free list" the word describes, and commands nothing. */
static bool is_adjective(const Tokens *tokens, int index) {
    return token_among(tokens, index, "free") &&
           token_among(tokens, index + 1,
                       "heap list lists stack space ram sram psram slots bytes") &&
           token_gap(tokens, index + 1).length == 1 && tokens->at[index + 1].after != '=';
}

Verb verb_at(const Tokens *tokens, int index) {
    if (is_adjective(tokens, index))
        return (Verb){0};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (!token_among(tokens, index, verbs[i].words))
            continue;
        Verb verb = verbs[i].verb;
        if (verb.meaning == SAYS_ALLOCATE && tokens->at[index].before == '-') {
            if (token_among(tokens, index - 1, "de un"))
                verb.meaning = SAYS_FREE;
            if (token_among(tokens, index - 1, "re"))
                verb.meaning = SAYS_REALLOC;
        }
        return verb;
    }
    return (Verb){0};
}

#define WORDS_FOR_TOTALS                                                                           \
    "*free* *remain* *total* *avail* left used usage min* max* peak largest cur* *剩余*"

static const struct {
    const char *words;
    FieldLabel label;
} labels[] = {
    {WORDS_FOR_TOTALS " *heap* *call* lr pc ra sp line ln core cpu id seq pid no align* caps flags "
                      "expr pool arena stack failures errors blocks",
     LABEL_OTHER},
    {"t ts *tick *ticks *tickcount *time *stamp time_* now ms us", LABEL_TIME},
    {"*task* *thread* *owner* tid tsk thr who by *任务*", LABEL_OWNER},
    {"old* prev* orig*", LABEL_OLD},
    {"count cnt num nmemb nelem* items", LABEL_COUNT},
    {"*size* *len *length* *bytes sz siz s n l req* want* need* amount *大小* *长度*", LABEL_SIZE},
    {"*addr* *ptr* *pointer* *return* adr p pv a ret res result *地址*", LABEL_ADDRESS},
    {"at to from in block blk buf buffer mem memory chunk got new", LABEL_PLACE},
};

static FieldLabel label_of_word(const Tokens *tokens, int word) {
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (token_among(tokens, word, labels[i].words))
            return labels[i].label;
    return LABEL_UNKNOWN;
}

/* "free size", "caller address" and "old ptr" mean what their first word says. */
static FieldLabel label_of_phrase(const Tokens *tokens, int word, int verb) {
    FieldLabel label = label_of_word(tokens, word);
    if (label < LABEL_SIZE || word - 1 == verb || token_gap(tokens, word).length != 1 ||
        !token_gap_has(tokens, word, " "))
        return label;
    if (token_among(tokens, word - 1, "old"))
        return label == LABEL_SIZE ? LABEL_OTHER : LABEL_OLD;
    bool about_heap = label == LABEL_SIZE && word > verb && token_among(tokens, word - 1, "heap");
    return about_heap || token_among(tokens, word - 1, WORDS_FOR_TOTALS " caller") ? LABEL_OTHER
                                                                                   : label;
}

static bool follows_arrow(const Tokens *tokens, int index) {
    Slice gap = token_gap(tokens, index);
    const char *bracket = memchr(gap.start, ')', gap.length);
    return memmem(gap.start, gap.length, "->", 2) || memmem(gap.start, gap.length, "=>", 2) ||
           (bracket && memchr(bracket, '=', gap.length - (size_t)(bracket - gap.start)));
}

FieldLabel label_of(const Tokens *tokens, int index, int verb) {
    if (follows_arrow(tokens, index))
        return LABEL_ADDRESS;
    if (token_gap_has(tokens, index, "#"))
        return LABEL_OTHER;
    bool has_word = index - 1 != verb && token_is(tokens, index - 1, TOKEN_WORD) &&
                    !token_gap_has(tokens, index, ",;|)]>");
    /* In "24 bytes 0x20000100" the word belongs to the number before it. */
    bool word_is_unit = token_among(tokens, index - 1, WORDS_FOR_BYTES " h " WORDS_FOR_SECONDS) &&
                        index >= 2 && tokens->at[index - 2].kind != TOKEN_WORD &&
                        !token_gap_has(tokens, index, "=") && tokens->at[index - 2].digit_count < 6;
    FieldLabel label =
        has_word && !word_is_unit ? label_of_phrase(tokens, index - 1, verb) : LABEL_NONE;
    if (label <= LABEL_UNKNOWN && token_gap_has(tokens, index, "@"))
        return LABEL_PLACE;
    if (label == LABEL_OTHER || index + 1 == tokens->count ||
        token_gap_has(tokens, index + 1, ",;|)]>:") ||
        strchr("=", tokens->at[index + 1].after ? tokens->at[index + 1].after : ' '))
        return label;
    if (token_among(tokens, index + 1, "k kb kib mb mib") && tokens->at[index].digit_count < 6)
        return LABEL_OTHER; /* It has been rounded. */
    if (token_among(tokens, index + 1, WORDS_FOR_SECONDS) &&
        (label < LABEL_SIZE || label == LABEL_PLACE))
        return LABEL_TIME;
    if (!token_among(tokens, index + 1, WORDS_FOR_BYTES) || label == LABEL_ADDRESS ||
        tokens->at[index].digit_count >= 8)
        return label;
    bool is_total = index + 2 != verb && token_among(tokens, index + 2, WORDS_FOR_TOTALS) &&
                    !token_gap_has(tokens, index + 2, ",;|)](") &&
                    !token_is(tokens, index + 3, TOKEN_NUMBER);
    return is_total ? LABEL_OTHER : LABEL_SIZE;
}
