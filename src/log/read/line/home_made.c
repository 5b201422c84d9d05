#include "log/read/line/home_made.h"

#include "base/arrays.h"
#include "log/read/hash_table.h"
#include "log/read/line/context.h"
#include "log/read/line/shape.h"

/* One way to see the line as a call. */
typedef struct {
    Clause clause;
    Looks looks;
    int score;
} CallWord;

/* Where a word stands tells whether it names this call, or a task, a file or a total. */
static int score_position(const Clause *clause) {
    const Tokens *tokens = clause->tokens;
    const LineToken *verb = &tokens->at[clause->verb];
    const Guess *guess = &clause->guesses[0];
    int score = 0, next = clause->verb + 1;
    if (verb->after == '>' || verb->after == '.' ||
        label_of(tokens, clause->verb, NO_TOKEN) == LABEL_OWNER)
        score -= 5;
    if (token_is(tokens, next, TOKEN_NUMBER) && next != guess->address && next != guess->size &&
        next != guess->count && next != guess->old_address)
        score -= 4;
    if (guess->address < clause->verb)
        return score - 3;
    /* A word as good that stands nearer to the fields is the one that they belong to. */
    Verb own = verb_at(tokens, clause->verb);
    for (int i = next; i < guess->address; i++) {
        bool passes_other_call = token_looks_like_address(&tokens->at[i]) &&
                                 i != guess->old_address && clause->labels[i] == LABEL_ADDRESS;
        score -= verb_at(tokens, i).weight >= own.weight || passes_other_call;
    }
    return score;
}

/* "M,net,120,0x20000100,24": a row of a table, whose time and task may come before the fields. */
static bool is_row(const Clause *clause, int first) {
    enum { MOST_TOKENS_BETWEEN = 3 };
    const Tokens *tokens = clause->tokens;
    if (clause->verb < 0 || first - clause->verb - 1 > MOST_TOKENS_BETWEEN)
        return false;
    char separator = tokens->at[clause->verb].after;
    if (separator && strchr(",;|", separator))
        return tokens->at[first].before == separator;
    return first == clause->verb + 2 && token_is(tokens, first - 1, TOKEN_NUMBER) &&
           verb_at(tokens, clause->verb).looks == LOOKS_TERSE;
}

/* Whether nothing but labels or columns stands between the verb and its first field. */
static bool is_direct(const Clause *clause) {
    const Guess *guess = &clause->guesses[0];
    int first = guess->size == NO_TOKEN ? guess->address : MIN(guess->address, guess->size);
    if (guess->address == NO_TOKEN || clause->labels[guess->address] == LABEL_ADDRESS ||
        clause->meaning == SAYS_REALLOC || guess->count != NO_TOKEN)
        return true;
    return first <= clause->verb + 1 || is_row(clause, first) ||
           (first == clause->verb + 2 && clause->labels[first] > LABEL_OTHER);
}

/* Whether the address can be nothing else, such as the 1200 of "stack free 1200". */
static bool has_clear_address(const Clause *clause) {
    const Guess *guess = &clause->guesses[0];
    const LineToken *address = &clause->tokens->at[guess->address];
    if (clause->labels[guess->address] >= LABEL_ADDRESS || address->prefixed ||
        token_looks_like_address(address))
        return true;
    return address->zero && guess->size != NO_TOKEN && clause->labels[guess->size] != LABEL_UNKNOWN;
}

/* "heap free: 183216" and "heap free: 0x27f0" are totals, unless they prove to be addresses. */
static bool may_be_total(const Clause *clause) {
    int index = clause->guesses[0].address;
    const LineToken *address = &clause->tokens->at[index];
    return clause->meaning == SAYS_FREE && clause->labels[index] < LABEL_ADDRESS &&
           !address->zero && address->before != '(' &&
           address->digit_count < (address->prefixed ? 6 : 8);
}

static bool consider(const Tokens *tokens, int index, Verb verb, CallWord *candidate) {
    *candidate = (CallWord){
        {.tokens = tokens, .verb = index, .meaning = verb.meaning}, verb.looks, verb.weight};
    Clause *clause = &candidate->clause;
    clause_find_fields(clause);
    if (!clause->guess_count)
        return false;
    if (clause->guesses[0].address == NO_TOKEN) {
        candidate->score -= 2;
        return verb.weight >= 4;
    }
    const LineToken *address = &tokens->at[clause->guesses[0].address];
    bool too_little = verb.looks == LOOKS_TERSE && !address->prefixed && !address->zero &&
                      address->digit_count < 8;
    if (!has_clear_address(clause) || too_little) {
        candidate->looks = LOOKS_REMOTE;
        candidate->score -= 8;
    } else if (!is_direct(clause) || may_be_total(clause)) {
        candidate->looks = MIN(verb.looks, LOOKS_PROSE);
    }
    candidate->score += index < 0 ? 0 : score_position(clause);
    return verb.looks >= LOOKS_PROSE || is_direct(clause);
}

static bool consider_sign_before(const Tokens *tokens, int index, CallWord *candidate) {
    bool plus = token_gap_has(tokens, index, "+"), minus = token_gap_has(tokens, index, "-");
    Verb verb = {plus ? SAYS_ALLOCATE : SAYS_FREE, LOOKS_TERSE, 0};
    return plus != minus && !token_gap_has(tokens, index, ">") &&
           (plus || index == 0 || tokens->at[index - 1].digit_count < 6 ||
            token_gap(tokens, index).length > 1) &&
           consider(tokens, index - 1, verb, candidate) &&
           candidate->clause.guesses[0].address >= index;
}

/* "+ 0x20000100 24" and "- 0x20000100". Of several signs before the address, the last counts. */
static bool consider_sign(const Tokens *tokens, CallWord *best) {
    bool found = false;
    for (int i = 0; i < tokens->count && (!found || i <= best->clause.guesses[0].address); i++) {
        CallWord candidate;
        if (consider_sign_before(tokens, i, &candidate)) {
            *best = candidate;
            found = true;
        }
    }
    return found;
}

/* "[heap_4.c:231] 0x20000100 24", or a call whose word was garbled. */
static bool consider_no_verb(const Tokens *tokens, CallWord *candidate) {
    bool about_heap = false;
    for (int i = 0; i < tokens->count; i++) {
        about_heap |= token_among(tokens, i, "heap_* mem*") && tokens->at[i].after == '.';
        if (!token_looks_like_address(&tokens->at[i]) || !tokens->at[i].prefixed)
            continue;
        FieldLabel label = label_of(tokens, i, NO_TOKEN);
        int before = i - 1 - (label == LABEL_ADDRESS && i > 0);
        if (label == LABEL_PLACE ||
            !consider(tokens, before, (Verb){SAYS_EITHER, LOOKS_TERSE, 0}, candidate))
            continue;
        candidate->looks = about_heap ? LOOKS_TERSE : LOOKS_REMOTE;
        return true;
    }
    return false;
}

static bool is_plain_call(const CallWord *candidate) {
    return candidate->looks == LOOKS_PLAIN && candidate->score >= 5 &&
           candidate->clause.guesses[0].address > candidate->clause.verb;
}

static bool choose_verb(const Tokens *tokens, CallWord *best, bool *hides_a_call) {
    bool found = false;
    for (int i = 0; i < tokens->count; i++) {
        Verb verb = verb_at(tokens, i);
        CallWord candidate;
        if (verb.meaning == SAYS_NOTHING || !consider(tokens, i, verb, &candidate))
            continue;
        if (found && is_plain_call(best) && is_plain_call(&candidate) &&
            best->clause.guesses[0].address < i) {
            *hides_a_call = true;
            *best = candidate;
        }
        if (!found || candidate.score >= best->score)
            *best = candidate;
        found = true;
    }
    return found;
}

static Field field_of(const Tokens *tokens, int index) {
    return index == NO_TOKEN ? (Field){0} : tokens->at[index].field;
}

/* Which number a token is, counted from the verb. Never 0. */
static uint8_t ordinal(const Clause *clause, int index) {
    int numbers = 0;
    for (int i = MIN(index, clause->verb + 1); i <= MAX(index, clause->verb); i++)
        numbers += token_is(clause->tokens, i, TOKEN_NUMBER);
    return (uint8_t)(index == NO_TOKEN ? 1 : index > clause->verb ? 2 * numbers : 2 * numbers + 1);
}

static uint64_t label_key(const Clause *clause, int index) {
    if (index == NO_TOKEN)
        return 0;
    bool has_word = clause->labels[index] > LABEL_UNKNOWN && index - 1 != clause->verb &&
                    token_is(clause->tokens, index - 1, TOKEN_WORD);
    return has_word ? text_key(token_text(clause->tokens, index - 1)) : 1;
}

/* Sets apart lines that have the same words, but are built differently. */
static uint64_t manner_key(const Clause *clause) {
    int index = clause->guesses[0].address;
    if (index == NO_TOKEN)
        return 0;
    const LineToken *address = &clause->tokens->at[index];
    bool bare = !address->prefixed && clause->labels[index] != LABEL_ADDRESS;
    return 1U | is_direct(clause) << 1 | (index <= clause->verb) << 2 | may_be_total(clause) << 3 |
           (bare ? address->digit_count : 0U) << 4;
}

static LineLayout describe(const CallWord *candidate, bool has_verb) {
    const Clause *clause = &candidate->clause;
    const Tokens *tokens = clause->tokens;
    const Guess *best = &clause->guesses[0];
    LineLayout layout = {.meaning = clause->meaning, .looks = candidate->looks};
    layout.reading_count = (uint8_t)clause->guess_count;
    layout.likely_count = (uint8_t)clause->likely_count;
    for (int i = 0; i < clause->guess_count; i++) {
        const Guess *guess = &clause->guesses[i];
        layout.readings[i] = (LineReading){
            field_of(tokens, guess->address), field_of(tokens, guess->size),
            field_of(tokens, guess->count), field_of(tokens, guess->old_address),
            (uint16_t)(ordinal(clause, guess->address) << 8 | ordinal(clause, guess->size))};
    }
    if (best->address != NO_TOKEN && tokens->at[best->address].certainly_hex)
        layout.address_radix = 16;
    if (best->size != NO_TOKEN && tokens->at[best->size].certainly_hex)
        layout.size_radix = 16;
    if (has_verb) {
        layout.verb = tokens->at[clause->verb].field;
        layout.verb_key = (uint32_t)text_key(token_text(tokens, clause->verb));
    } else {
        layout.verb_key = candidate->looks;
    }

    layout.label_key =
        (uint32_t)table_mix(table_mix(manner_key(clause), label_key(clause, best->address)),
                            label_key(clause, best->size));
    context_find(clause, &layout);
    return layout;
}

/* A function's name beside what might be its argument or result. */
static bool resembles_call(const Tokens *tokens, int index) {
    Verb verb = verb_at(tokens, index);
    if (verb.weight < 6)
        return false;
    if (verb.looks != LOOKS_PLAIN)
        return verb.meaning == SAYS_ALLOCATE && token_is(tokens, index + 1, TOKEN_NUMBER) &&
               token_among(tokens, index + 3, "at");
    if (token_among(tokens, index + 1, "addr address ptr") ||
        (tokens->at[index].after == '(' && token_is(tokens, index + 1, TOKEN_NUMBER)))
        return true;
    bool allocates = verb.meaning != SAYS_FREE;
    for (int i = index + 1; i < MIN(tokens->count, index + 4); i++) {
        FieldLabel label =
            token_is(tokens, i, TOKEN_NUMBER) ? label_of(tokens, i, index) : LABEL_OTHER;
        if (allocates && (label == LABEL_SIZE || label >= LABEL_ADDRESS || label == LABEL_NONE))
            return true;
    }
    return false;
}

static LineMeaning meaning_of_chatter(const Tokens *tokens) {
    LineMeaning meaning = SAYS_NOTHING;
    for (int i = 0; i < tokens->count; i++) {
        if (token_among(tokens, i, "*malloc alloc") && token_among(tokens, i + 1, "fail failed"))
            return SAYS_FAILED;
        if (resembles_call(tokens, i))
            return SAYS_PUZZLE;
        if (token_among(tokens, i, WORDS_FOR_BOOT))
            meaning = SAYS_BOOT;
    }
    return meaning;
}

LineLayout home_made_layout(Slice line) {
    Tokens tokens;
    tokens_cut(line, &tokens);
    CallWord best;
    bool hides_a_call = false;
    bool has_verb = choose_verb(&tokens, &best, &hides_a_call);
    LineMeaning otherwise = meaning_of_chatter(&tokens);
    /* In "malloc at 0x20000100" the call is cut short; the "m" of some earlier text is no better.
     */
    if (has_verb && (otherwise < SAYS_PUZZLE || verb_at(&tokens, best.clause.verb).weight > 0)) {
        LineLayout layout = describe(&best, true);
        layout.hides_a_call = hides_a_call;
        return layout;
    }
    if (otherwise == SAYS_NOTHING &&
        (consider_sign(&tokens, &best) || consider_no_verb(&tokens, &best)))
        return describe(&best, false);
    return (LineLayout){.meaning = otherwise};
}

LineMeaning home_made_meaning(Slice text) {
    Tokens tokens;
    tokens_cut(text, &tokens);
    Verb best = {SAYS_NOTHING, LOOKS_REMOTE, -100};
    for (int i = 0; i < tokens.count; i++) {
        Verb verb = verb_at(&tokens, i);
        if (verb.meaning != SAYS_NOTHING && verb.weight > best.weight)
            best = verb;
    }
    if (best.meaning == SAYS_NOTHING && text.length == 1 && strchr("+-", *text.start))
        return *text.start == '+' ? SAYS_ALLOCATE : SAYS_FREE;
    return best.meaning;
}
