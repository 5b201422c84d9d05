#include "log/read/line/fields.h"

#include "base/arrays.h"

/* Scores are in rough tenths of a label: a number called "size" beats any that is not. */
enum { IMPOSSIBLE = -1000, LABELLED = 10, RIVAL_MARGIN = 4, REACH = 24 };

bool token_looks_like_address(const LineToken *token) {
    return token->kind == TOKEN_NUMBER &&
           token->digit_count >= (token->prefixed || token->certainly_hex ? 3 : 6);
}

static int last_in_reach(const Clause *clause) {
    return MIN(clause->tokens->count - 1, clause->verb + REACH);
}

/* Which argument of "verb(a, b)" a token is, from 1; 0 if it is none. */
static int argument_number(const Clause *clause, int index) {
    const Tokens *tokens = clause->tokens;
    if (clause->verb < 0 || index <= clause->verb || tokens->at[clause->verb].after != '(')
        return 0;
    int number = 1;
    for (int i = clause->verb + 2; i <= index; i++) {
        if (token_gap_has(tokens, i, ")"))
            return 0;
        number += token_gap_has(tokens, i, ",");
    }
    return number;
}

/* Whether a number before the verb belongs to the call, as in "0x20000100 (24 bytes) freed". */
static bool leads_up_to_verb(const Clause *clause, int address) {
    const Tokens *tokens = clause->tokens;
    const LineToken *token = &tokens->at[address];
    /* At the start of a line, bare digits are far more often a time. */
    bool bare_digits =
        !token->prefixed && !token->lettered && clause->labels[address] != LABEL_ADDRESS;
    if (bare_digits && token->digit_count != 8)
        return false;
    int numbers_between = 0;
    for (int i = address + 1; i < clause->verb; i++)
        numbers_between += tokens->at[i].kind != TOKEN_WORD;
    for (int i = clause->verb + 1; i <= last_in_reach(clause); i++)
        if (token_looks_like_address(&tokens->at[i]) && clause->labels[i] != LABEL_OTHER &&
            (bare_digits || clause->labels[i] != LABEL_SIZE) && clause->meaning != SAYS_REALLOC)
            return false;
    return numbers_between <= 1 && clause->verb - address <= 4;
}

static int score_address(const Clause *clause, int index) {
    const LineToken *token = &clause->tokens->at[index];
    FieldLabel label = clause->labels[index];
    bool argument = argument_number(clause, index) == 1 && clause->meaning == SAYS_FREE;
    bool named = label == LABEL_ADDRESS || argument;
    if (token->kind != TOKEN_NUMBER || (label > LABEL_UNKNOWN && label < LABEL_ADDRESS))
        return IMPOSSIBLE;
    if (index <= clause->verb && !leads_up_to_verb(clause, index))
        return IMPOSSIBLE;
    int score = 0;
    if (token_looks_like_address(token))
        score = (token->digit_count >= 6 ? 8 : 3) + 2 * (token->prefixed || token->lettered);
    else if (token->zero && (named || token->prefixed || clause->meaning == SAYS_ALLOCATE))
        score = token->prefixed ? 6 : 0;
    else if (token->digit_count < (named || label == LABEL_PLACE || token->lettered ? 3 : 4))
        return IMPOSSIBLE;
    score += named ? LABELLED : label == LABEL_PLACE ? LABELLED / 2 : 0;
    return index <= clause->verb ? score - 9 : score;
}

/* In "malloc 0, 0x5c0" and "m 5120 0" the 0 is no size, and the other number no address. */
static bool may_be_null_result(const Clause *clause, int zero, int address) {
    if (address == NO_TOKEN)
        return false;
    const LineToken *other = &clause->tokens->at[address];
    return !other->zero &&
           (zero < address || !(other->lettered || token_looks_like_address(other)));
}

static int score_size(const Clause *clause, int index, int address) {
    const LineToken *token = &clause->tokens->at[index];
    FieldLabel label = clause->labels[index];
    bool argument = argument_number(clause, index) > (clause->meaning != SAYS_ALLOCATE) &&
                    label <= LABEL_UNKNOWN;
    bool named = label == LABEL_SIZE || argument;
    if (token->kind != TOKEN_NUMBER || index == address || !token->digit_count ||
        (!named && label > LABEL_UNKNOWN))
        return IMPOSSIBLE;
    /* Before the verb, numbers belong to other text, unless the call itself starts there. */
    bool call_starts_early = address != NO_TOKEN && address <= clause->verb && index >= address - 3;
    bool has_unit = token_among(clause->tokens, index + 1, WORDS_FOR_BYTES);
    bool ends_in_verb = label == LABEL_SIZE && index + 1 + has_unit == clause->verb &&
                        (has_unit || clause->meaning == SAYS_ALLOCATE);
    if (index <= clause->verb && !call_starts_early && !ends_in_verb)
        return IMPOSSIBLE;
    int score = index <= clause->verb ? -5 : 0;
    if (named)
        return score + LABELLED + (label == LABEL_SIZE);
    /* The 3 of "failed to allocate channel 3" or "alloc failed: 3" is no size. */
    if (address == NO_TOKEN && index != clause->verb + 1)
        return IMPOSSIBLE;
    bool beside_address = index == address + 1 || index == address - 1;
    /* "F,24,0x20000100" is a row of a table, but "free 3820 0x20000100" may start with a total. */
    bool in_row =
        index > clause->verb && verb_at(clause->tokens, clause->verb).looks == LOOKS_TERSE;
    if (clause->meaning == SAYS_FREE &&
        (label == LABEL_UNKNOWN || !beside_address || (index < address && !in_row)))
        return IMPOSSIBLE;
    if (token->zero && clause->meaning != SAYS_FREE && may_be_null_result(clause, index, address))
        score -= 6;
    if (index > address + 2 && token_is(clause->tokens, index - 1, TOKEN_WORD))
        score -= 4; /* In "0x20000100,132|scan,218" it is a line's number. */
    bool padded = !token->zero && clause->tokens->text[token->field.offset + 2] == '0';
    if (token->digit_count >= 6)
        score -= padded ? 2 : 6;
    return score + (label == LABEL_NONE ? 2 : 0) + beside_address + (index > address);
}

static void add_guess(Clause *clause, Guess guess) {
    int at = clause->guess_count;
    while (at > 0 && clause->guesses[at - 1].score < guess.score)
        at--;
    if (at == MAX_READINGS || guess.score < IMPOSSIBLE / 2)
        return;
    clause->guess_count = MIN(clause->guess_count + 1, MAX_READINGS);
    memmove(&clause->guesses[at + 1], &clause->guesses[at],
            (size_t)(clause->guess_count - 1 - at) * sizeof guess);
    clause->guesses[at] = guess;
}

/* calloc's other factor: "calloc(4, 24)", "4 x 24", "count=4 size=24". */
static int find_count(const Clause *clause, const Guess *guess) {
    const Tokens *tokens = clause->tokens;
    if (!token_among(tokens, clause->verb, "*calloc*"))
        return NO_TOKEN;
    for (int i = clause->verb + 1; i <= last_in_reach(clause); i++) {
        if (i == guess->size || i == guess->address || !token_is(tokens, i, TOKEN_NUMBER))
            continue;
        int first = MIN(i, guess->size), second = MAX(i, guess->size);
        bool multiplied = second - first == 2
                              ? token_among(tokens, first + 1, "x")
                              : second - first == 1 && tokens->at[second].before == '*';
        if (multiplied || clause->labels[i] == LABEL_COUNT || token_among(tokens, i - 1, "n") ||
            token_among(tokens, guess->size - 1, "n") ||
            (argument_number(clause, i) && argument_number(clause, guess->size)))
            return i;
    }
    return NO_TOKEN;
}

static void add_realloc_guesses(Clause *clause, Guess guess) {
    for (int i = clause->verb + 1; i <= last_in_reach(clause); i++) {
        const LineToken *token = &clause->tokens->at[i];
        if (i == guess.address || i == guess.size || token->kind != TOKEN_NUMBER ||
            !(token_looks_like_address(token) || token->zero) || clause->labels[i] == LABEL_OTHER)
            continue;
        bool named = clause->labels[i] == LABEL_OLD || argument_number(clause, i) == 1 ||
                     token_among(clause->tokens, i - 1, "from");
        Guess with_old = guess;
        with_old.old_address = i;
        with_old.score += (named ? 2 * LABELLED : 0) + (i < guess.address);
        add_guess(clause, with_old);
    }
}

static void add_guesses_at(Clause *clause, int address, int address_score) {
    Guess guess = {address, NO_TOKEN, NO_TOKEN, NO_TOKEN, address_score};
    if (clause->meaning == SAYS_FREE)
        add_guess(clause, guess);
    for (guess.size = MAX(clause->verb - 8, 0); guess.size <= last_in_reach(clause); guess.size++) {
        guess.score = address_score + score_size(clause, guess.size, address);
        if (guess.score < IMPOSSIBLE / 2)
            continue;
        guess.count = find_count(clause, &guess);
        if (clause->meaning == SAYS_REALLOC)
            add_realloc_guesses(clause, guess);
        else if (guess.count == NO_TOKEN || guess.count < guess.size ||
                 clause->labels[guess.count] == LABEL_COUNT)
            add_guess(clause, guess);
    }
}

static bool reports_failure(const Clause *clause) {
    for (int i = clause->verb - 3; i <= last_in_reach(clause); i++)
        if (token_among(clause->tokens, i, WORDS_FOR_FAILURE) && clause->tokens->at[i].after != '=')
            return clause->meaning == SAYS_ALLOCATE;
    return false;
}

void clause_find_fields(Clause *clause) {
    const Tokens *tokens = clause->tokens;
    int first = MAX(clause->verb - 8, 0), last = last_in_reach(clause);
    for (int i = first; i <= last; i++)
        clause->labels[i] =
            token_is(tokens, i, TOKEN_NUMBER) ? label_of(tokens, i, clause->verb) : LABEL_NONE;
    bool failed = reports_failure(clause);
    for (int i = first; i <= last; i++) {
        int score = score_address(clause, i);
        if (score > IMPOSSIBLE && (!failed || tokens->at[i].zero || score >= 8))
            add_guesses_at(clause, i, score);
    }
    if (failed && !clause->guess_count)
        add_guesses_at(clause, NO_TOKEN, 0);
    while (clause->likely_count < clause->guess_count &&
           clause->guesses[clause->likely_count].score >= clause->guesses[0].score - RIVAL_MARGIN)
        clause->likely_count++;
}
