#include "input/detect.h"

#include "base/arrays.h"
#include "base/text/lines.h"
#include "script/settings.h"

#include <ctype.h>

#define MAGIC(bytes)                                                                               \
    { bytes, sizeof(bytes) - 1 }

static bool starts_with(Slice text, Slice magic) {
    return text.length >= magic.length && memcmp(text.start, magic.start, magic.length) == 0;
}

bool head_is_elf(Slice head) {
    return starts_with(head, (Slice)MAGIC("\177ELF"));
}

/* Without a BOM, UTF-16 shows in Latin text as a NUL beside every letter. */
static bool has_nul_at_every_other_byte(Slice head, size_t first) {
    for (size_t i = 0; i < head.length; i++)
        if (i % 2 == first ? head.start[i] != '\0'
                           : !isprint((uint8_t)head.start[i]) && !isspace((uint8_t)head.start[i]))
            return false;
    return head.length >= 8;
}

static const char *wide_encoding(Slice head) {
    if (starts_with(head, (Slice)MAGIC("\xff\xfe\0\0")) ||
        starts_with(head, (Slice)MAGIC("\0\0\xfe\xff")))
        return "UTF-32";
    if (starts_with(head, (Slice)MAGIC("\xff\xfe")) || starts_with(head, (Slice)MAGIC("\xfe\xff")))
        return memchr(head.start, '\0', head.length) ? "UTF-16" : NULL;
    if (has_nul_at_every_other_byte(head, 1))
        return "UTF-16LE";
    return has_nul_at_every_other_byte(head, 0) ? "UTF-16BE" : NULL;
}

static bool is_safe_to_paste(const char *file) {
    for (const char *at = file; *at; at++)
        if (!isalnum((uint8_t)*at) && !strchr(at == file ? "./_" : "./_-+", *at))
            return false;
    return strcmp(file, "stdin") != 0;
}

bool head_is_readable(Slice head, const char *file, bool encoding_given, Error *error) {
    static const struct {
        Slice magic;
        const char *name, *command;
    } packers[] = {
        {MAGIC("\x1f\x8b\x08"), "gzip", "gzip -dc"},
        {MAGIC("\3757zXZ"), "xz", "xz -dc"},
        {MAGIC("PK\3\4"), "zip", "unzip -p"},
        {MAGIC("BZh"), "bzip2", "bzip2 -dc"},
        {MAGIC("\x28\xb5\x2f\xfd"), "zstd", "zstd -dc"},
        {MAGIC("7z\xbc\xaf"), "7-Zip", "7z x -so"},
    };
    for (size_t i = 0; i < COUNT_OF(packers); i++) {
        if (starts_with(head, packers[i].magic)) {
            error_set(error, "this file is compressed with %s", packers[i].name);
            return error_hint(error, "pipe it in: %s %s | heapreel report -", packers[i].command,
                              is_safe_to_paste(file) ? file : "FILE");
        }
    }
    const char *encoding = encoding_given ? NULL : wide_encoding(head);
    if (!encoding)
        return true;
    error_set(error, "this text is in %s, not UTF-8", encoding);
    return error_hint(error, "add --encoding %s, or save it as UTF-8", encoding);
}

double bytes_binary_share(Slice bytes) {
    size_t controls = 0;
    for (size_t i = 0; i < bytes.length; i++) {
        uint8_t byte = (uint8_t)bytes.start[i];
        bool is_fill = byte >= 0x80 && i > 1 && bytes.start[i - 1] == bytes.start[i] &&
                       bytes.start[i - 2] == bytes.start[i];
        controls += is_fill || (iscntrl(byte) && !isspace(byte) && byte != '\033');
    }
    return (double)controls / (double)MAX(bytes.length, 1);
}

bool bytes_look_binary(Slice bytes) {
    return bytes_binary_share(bytes) > TEXT_BINARY_SHARE;
}

typedef enum {
    VOTE_STATEMENT,
    VOTE_DIRECTION,
    VOTE_EITHER,
    VOTE_LOGGED_CALL,
    VOTE_C,
    VOTE_OTHER
} Vote;

#define ADDRESS "(?:0x[0-9a-f]{3}|\\b(?=[a-f]*\\d)[0-9a-f]{6,16}\\b)"
#define HEAP_FUNCTION "\\w*(?:alloc|free|create|delete|new)\\w*"

/* The first that matches decides. They see a line without its comments. */
static const char *const vote_patterns[VOTE_OTHER] = {
    [VOTE_STATEMENT] =
        "(?i)(?:^|[;{]\\s*)(?:[a-z_*\\x80-\\xff][\\w\\x80-\\xff\\s*\\[\\]().,=>+%-]*="
        "\\s*(?:\\([\\w\\s*]+\\)\\s*)?)?"
        "(?!\\w*free\\w*\\s*\\(\\s*\\d)" HEAP_FUNCTION
        "\\s*(\\((?:[^()]++|(?1))*+(?:\\)|$))\\s*(?:[;}]|$)",
    [VOTE_DIRECTION] = "(?i)^(?:(?:title|say|ask)\\s*[\"\xe2]|#\\s*(?:define|include|if|endif)|"
                       "(?:for|if|while)\\s*\\(|(?:mark|pause|highlight)\\s+[\\w.]+;?$|"
                       "(?:memory\\s+\\S+\\s+0x|section\\s+\\.)|\\w*printf\\s*\\(\".*;$)",
    [VOTE_EITHER] = "(?i)^\\w*free\\s*\\(\\s*\\d\\w*\\s*\\);?$",
    [VOTE_LOGGED_CALL] = "(?i)(?:alloc|free).*" ADDRESS "|" ADDRESS ".*(?:alloc|free)|"
                         "^heapreel-trace |#[mfrc]:0x|^@ .* [-+] 0x",
    [VOTE_C] =
        "[;{}]$|^[\\w\\[\\]]+\\s*=\\s*\\w+\\s*\\(|^\\w+\\s*=\\s*\\w*alloc\\b|^\\w+\\(.*[,)]$",
};

struct Votes {
    Regex *patterns[VOTE_OTHER];
    size_t counts[VOTE_OTHER + 1];
    bool directives[SETTING_COUNT]; /* Those that have come. */
    bool in_comment;
    char *code; /* The line in hand, without its comments. */
};

Votes *votes_create(void) {
    Votes *votes = memory_zeroed(1, sizeof *votes);
    for (size_t i = 0; i < VOTE_OTHER; i++)
        votes->patterns[i] = regex_builtin(vote_patterns[i]);
    return votes;
}

void votes_destroy(Votes *votes) {
    if (!votes)
        return;
    for (size_t i = 0; i < VOTE_OTHER; i++)
        regex_destroy(votes->patterns[i]);
    arrfree(votes->code);
    free(votes);
}

static Slice without_comments(Votes *votes, Slice line) {
    enum { BYTES_JUDGED = 300 };
    arrclear(votes->code);
    bool in_string = false;
    for (const char *at = line.start, *end = at + line.length; at < end; at++) {
        bool opens = !in_string && at[0] == '/' && (at == line.start || !isalnum((uint8_t)at[-1]));
        if (votes->in_comment) {
            votes->in_comment = !(at[0] == '*' && at[1] == '/');
            at += !votes->in_comment;
        } else if (opens && at[1] == '/') {
            break;
        } else if (opens && at[1] == '*') {
            votes->in_comment = true;
            at++;
        } else if (arrlen(votes->code) ? arrlen(votes->code) < BYTES_JUDGED
                                       : !isspace((uint8_t)*at)) {
            in_string ^= *at == '"';
            arrput(votes->code, *at);
        }
    }
    while (arrlen(votes->code) && isspace((uint8_t)arrlast(votes->code)))
        (void)arrpop(votes->code);
    return (Slice){votes->code, arrlenu(votes->code)};
}

/* A scenario gives a setting once, but a log may start every line with "heap". */
static bool is_new_directive(Votes *votes, Slice code) {
    size_t length = 0;
    while (length < code.length && !isspace((uint8_t)code.start[length]))
        length++;
    SettingId id = 0;
    if (!setting_find(code.start, length, &id) || !setting_info(id)->directive ||
        votes->directives[id])
        return false;
    votes->directives[id] = id != SETTING_REGION;
    return true;
}

static Vote judge(Votes *votes, Slice code) {
    Vote vote = 0;
    while (vote < VOTE_OTHER && !regex_match(votes->patterns[vote], code))
        vote++;
    return vote > VOTE_LOGGED_CALL && is_new_directive(votes, code) ? VOTE_DIRECTION : vote;
}

void votes_add(Votes *votes, Slice whole_lines) {
    enum { ENOUGH = 150 };
    size_t *counts = votes->counts;
    for (Slice line; counts[VOTE_STATEMENT] + counts[VOTE_LOGGED_CALL] < ENOUGH &&
                     lines_next(&whole_lines, &line);) {
        Slice code = without_comments(votes, line);
        if (code.length)
            counts[judge(votes, code)]++;
    }
}

/* A program may print each statement beside the call that it made, so a logged call outvotes two
 * lines of C. Lines that are neither may be a scenario's mistakes, but not if they are most. */
bool votes_favour_scenario(const Votes *votes) {
    const size_t *counts = votes->counts;
    size_t code = counts[VOTE_STATEMENT] + counts[VOTE_DIRECTION] + counts[VOTE_C];
    if (counts[VOTE_LOGGED_CALL] && counts[VOTE_LOGGED_CALL] * 2 >= code)
        return false;
    return counts[VOTE_OTHER] <= code + 4 * counts[VOTE_DIRECTION] + 20 * counts[VOTE_STATEMENT];
}

bool votes_include_statement(const Votes *votes) {
    return votes->counts[VOTE_STATEMENT] > 0;
}
