/* #if and its kin, with a third answer beside true and false: undecided. */
#include "scenario/kernel/options.h"
#include "scenario/machine/evaluate.h"

/* Not defined when a C compiler builds the kernel, whichever it is. */
static const char *const never_defined[] = {"__cplusplus", "__ASSEMBLER__", "__ASSEMBLY__",
                                            "__IASMARM__", "__IAR_SYSTEMS_ASM__"};

static Symbol undecided(Program *program, Symbol name) {
    char text[128];
    snprintf(text, sizeof text, "?%s", spelling(program, name));
    return symbols_intern(&program->symbols, text, SYMBOL_UNDECIDED);
}

/* Whether a macro of this name may come from a header or a compiler's command line. */
static bool may_be_unseen(Program *program, Symbol name) {
    if (program->source->origin != MACRO_CONFIG || symbol_at(program, name)->macro)
        return false;
    for (size_t i = 0; i < COUNT_OF(never_defined); i++)
        if (is_spelt(program, name, never_defined[i]))
            return false;
    return true;
}

static Symbol digit(Program *program, bool value) {
    return symbols_intern(&program->symbols, value ? "1" : "0", SYMBOL_NUMBER);
}

/* 1, 0 or a SYMBOL_UNDECIDED. The kernel's options belong in this file, so none is unseen. */
static Symbol is_defined(Program *program, Symbol name) {
    const Macro *macro = macro_find(program, name);
    if (macro)
        return macro->doubt ? macro->doubt : digit(program, macro->origin != MACRO_DEFAULT);
    bool unseen = may_be_unseen(program, name) && !options_own(spelling(program, name));
    return unseen ? undecided(program, name) : digit(program, false);
}

static void replace_defined(Program *program, const Token *tokens, size_t count, Token **out) {
    for (size_t i = 0; i < count; i++) {
        Token token = tokens[i];
        size_t bracketed = i + 3 < count && tokens[i + 1].symbol == S_OPEN;
        if (token.symbol == S_DEFINED && i + 1 < count) {
            token.symbol = is_defined(program, tokens[i + 1 + bracketed].symbol);
            i += 1 + 2 * bracketed;
        }
        arrput(*out, token);
    }
}

/* Returns one of the undecided symbols that it leaves, if any. */
static Symbol replace_names(Program *program, Token *tokens) {
    Symbol doubt = S_NONE;
    for_each (token, tokens) {
        Symbol name = token->symbol;
        const SymbolInfo *info = symbol_at(program, name);
        bool predefined =
            (cell_at(program, info->global)->flags & CELL_PREDEFINED) == CELL_PREDEFINED;
        if (info->kind == SYMBOL_NAME && !info->type && !predefined)
            token->symbol =
                may_be_unseen(program, name) ? undecided(program, name) : digit(program, false);
        if (symbol_at(program, token->symbol)->kind == SYMBOL_UNDECIDED)
            doubt = token->symbol;
    }
    return doubt;
}

static Value test_expression(Program *program, const Token *tokens, size_t count) {
    Token *written = NULL, *expanded = NULL;
    replace_defined(program, tokens + 1, count - 1, &written);
    macros_expand(program, written, arrlenu(written), &expanded);
    Symbol doubt = replace_names(program, expanded);
    Value value = evaluate_tokens(program, expanded, arrlenu(expanded), tokens->end);
    if (doubt && program->state == PROGRAM_FAILED) { /* Such as __has_include(<board.h>). */
        program->state = PROGRAM_RUNS;
        value = value_unknown(doubt, REASON_UNDEFINED);
    }
    arrfree(written);
    arrfree(expanded);
    return value;
}

static bool looks_like_include_guard(const char *name) {
    const char *last = strrchr(name, 'H');
    return strcasestr(name, "FREERTOS") && last && !last[1 + strspn(last + 1, "_")];
}

static Value test(Program *program, const Token *tokens, size_t count) {
    if (tokens->symbol == S_ELSE)
        return value_integer(1);
    bool negated = is_spelt(program, tokens->symbol, "ifndef");
    if (!negated && !is_spelt(program, tokens->symbol, "ifdef"))
        return test_expression(program, tokens, count);
    if (count < 2) {
        fail(program, tokens->end, "#%s needs a name", spelling(program, tokens->symbol));
        return value_integer(0);
    }
    Symbol name = tokens[1].symbol, answer = is_defined(program, name);
    if (symbol_at(program, answer)->kind != SYMBOL_UNDECIDED)
        return value_integer((answer == digit(program, true)) != negated);
    return negated && looks_like_include_guard(spelling(program, name))
               ? value_integer(1)
               : value_unknown(answer, REASON_UNDEFINED);
}

/* The unseen name in `#ifndef NAME` or `#if !defined(NAME)`, or S_NONE. */
static Symbol guard_of(Program *program, const Token *tokens, size_t count) {
    Symbol name = S_NONE;
    if (count == 2 && is_spelt(program, tokens->symbol, "ifndef"))
        name = tokens[1].symbol;
    else if ((count == 4 || count == 6) && tokens[1].symbol == S_NOT &&
             tokens[2].symbol == S_DEFINED)
        name = tokens[count / 2 + 1].symbol;
    return symbol_at(program, name)->macro ? S_NONE : name;
}

static void enter_branch(Program *program, const Token *tokens, size_t count) {
    Conditional *conditional = &arrlast(program->source->conditionals);
    Value value = conditional->settled ? value_integer(0) : test(program, tokens, count);
    conditional->skipped = value_truth(value) == TRUTH_FALSE;
    conditional->settled |= value_truth(value) == TRUTH_TRUE;
    conditional->guard = S_NONE;
    if (value.kind == VALUE_UNKNOWN && !conditional->doubt) {
        bool named = symbol_at(program, value.id)->kind == SYMBOL_UNDECIDED;
        conditional->doubt = named ? value.id : undecided(program, value.id);
        conditional->guard = guard_of(program, tokens, count);
    }
}

void conditional_open(Program *program, const Token *tokens, size_t count) {
    Source *source = program->source;
    if (arrlen(source->conditionals) == MAX_NESTING)
        fail(program, tokens->start, "#if is nested deeper than the limit of %d", MAX_NESTING);
    Conditional conditional = {.start = tokens->start, .settled = conditional_skips(source)};
    arrput(source->conditionals, conditional);
    enter_branch(program, tokens, count);
}

static bool is_inside_if(Program *program, const Token *word) {
    return arrlen(program->source->conditionals) ||
           fail(program, word->start, "this #%s has no #if", spelling(program, word->symbol));
}

void conditional_branch(Program *program, const Token *tokens, size_t count) {
    if (!is_inside_if(program, tokens))
        return;
    Conditional *conditional = &arrlast(program->source->conditionals);
    if (conditional->in_else)
        fail(program, tokens->start, "this #if already has its #else");
    conditional->in_else = tokens->symbol == S_ELSE;
    enter_branch(program, tokens, count);
}

void conditional_close(Program *program, const Token *tokens, size_t count) {
    (void)count;
    if (is_inside_if(program, tokens))
        (void)arrpop(program->source->conditionals);
}

bool conditional_skips(const Source *source) {
    return arrlen(source->conditionals) && arrlast(source->conditionals).skipped;
}

Symbol conditional_doubt(Source *source, Symbol name) {
    Symbol doubt = S_NONE;
    for_each (conditional, source->conditionals) {
        /* An #ifndef that goes on to define its name is an include guard, or gives a default. */
        if (name && conditional->guard == name)
            *conditional = (Conditional){.start = conditional->start, .settled = true};
        conditional->guard = S_NONE;
        doubt = doubt ? doubt : conditional->doubt;
    }
    return doubt;
}
