/* program.h: the state of one scenario being read, which all the files of this folder share.
 *
 *     lines -> source (lexer, macros, conditionals) -> parser -> execute, evaluate -> Script
 *
 * The first fault fills the Error and stops the program. From then on every function returns
 * quickly with a harmless result, so callers check only before they act on the Script. */
#pragma once

#include "base/arrays.h"
#include "scenario/machine/store.h"
#include "scenario/preprocess/source.h"

enum {
    MAX_SOURCE_BYTES = 256 << 20,
    MAX_STATEMENT_TOKENS = 4000000,
    MAX_EXPANSION_TOKENS = 2000000,
    MAX_NESTING = 256,
    MAX_ARGUMENTS = 64,
    MAX_CALL_DEPTH = 500,
    MAX_DEPTH = 4000, /* Of the interpreter's own recursion. */
    MAX_TURNS = MAX_CALLS,
    MAX_OPERATIONS = 50000000,
    OPERATIONS_PER_CALL = 100, /* What each call, and each top-level statement, adds to that. */
    MAX_CUES = 1000000,
};

typedef enum {
    PROGRAM_RUNS,
    PROGRAM_HALTED, /* In the endless loop that firmware ends with. */
    PROGRAM_FAILED,
} ProgramState;

/* Why the code being run may not run at all: it is under, or follows a jump that is under, a
 * condition that cannot be decided. What it assigns becomes unknown; a heap call is an error. */
enum { DOUBT_BRANCH = 1, DOUBT_BREAK = 2, DOUBT_CONTINUE = 4, DOUBT_RETURN = 8 };
typedef struct {
    unsigned reasons;
    Value cause;
    const Node *condition;
} Doubt;

typedef struct {
    size_t first_slot;
    unsigned depth;
    const Function *function; /* NULL at the top level. */
    bool is_entry;            /* Of main, or what stands in for it. */
    Value result;
} CallFrame;

struct Program {
    Script *script;
    Error *error;
    ProgramState state;
    bool wants_hint; /* The last `fail` was the first. */
    TargetId target;
    bool target_mattered;
    char *scratch; /* An stb_ds array, for text that is used at once. */

    Symbols symbols;
    Source scenario, *source;
    unsigned revision; /* Counts changes to macros and settings. */
    int64_t expansion_budget;
    unsigned expansion_depth;
    uint32_t pack_bytes, *pushed_packs;

    Types types;
    Nodes nodes;
    Function **functions;
    uint32_t surveys;
    Symbol *skipped; /* Functions that were called and not run. */

    Store store;
    CellId *slots; /* The local variables of all frames. */
    CallFrame frame;
    struct Argument *arguments; /* Those of all calls under way. */
    Node *statement;
    Symbol label; /* That a goto is looking for. */
    Doubt doubt;
    Value last_test;
    bool on_trial; /* In a function that touches no heap, and is skipped if it cannot be run. */
    unsigned depth;
    uint64_t operations, operation_limit, trial_limit, longest_loop;
    uint64_t random_state;
    Pace pace;
    struct KernelState *kernel;
    bool uses_c_library, uses_freertos;
    uint32_t first_fresh_call; /* Of this top-level statement; earlier ones may have been read. */
};

/* Defines what -D says. The program borrows the script and the error. */
Program *program_create(Script *script, Error *error);
void program_destroy(Program *program); /* Accepts NULL. */
/* Takes the macros from a text of whole lines that is not the scenario. Then, unless it is NULL,
 * `inspect` runs while errors still point into that text. */
void program_include(Program *program, const char *file, MacroOrigin origin, const char *text,
                     void (*inspect)(Program *program));

static inline bool program_runs(const Program *program) {
    return program->state == PROGRAM_RUNS;
}
static inline SymbolInfo *symbol_at(const Program *program, Symbol symbol) {
    return &program->symbols.of[symbol];
}
static inline Cell *cell_at(const Program *program, CellId cell) {
    return &program->store.cells[cell];
}
static inline const char *spelling(const Program *program, Symbol symbol) {
    return symbol_at(program, symbol)->key;
}
static inline bool is_spelt(const Program *program, Symbol symbol, const char *word) {
    return strcmp(spelling(program, symbol), word) == 0;
}
static inline bool is_word(const Program *program, Symbol symbol) {
    SymbolKind kind = symbol_at(program, symbol)->kind;
    return kind == SYMBOL_NAME || kind == SYMBOL_KEYWORD;
}
Symbol intern_name(Program *program, const char *name);
TextId intern_symbol(Program *program, Symbol symbol);
TextId intern_scratch(Program *program);

/* Stop the program, at an offset in the source or at a node. They return false or an unknown. */
bool fail(Program *program, uint32_t offset, const char *format, ...) PRINTF_LIKE(3);
Value fail_at(Program *program, const Node *node, const char *format, ...) PRINTF_LIKE(3);
/* The same for the error that another module has just put in program->error. */
bool fail_as_reported(Program *program, uint32_t offset);
/* Says that `what` ("the size") depends on this unknown value. */
bool fail_unknown(Program *program, uint32_t offset, Value unknown, const char *what);
/* These follow a `fail`, and do nothing if an earlier fault is the one reported. */
bool hint(Program *program, const char *format, ...) PRINTF_LIKE(2);
/* "Did you mean", if a name was near enough; else the other hint. */
void hint_spelling(Program *program, const Spelling *suggestion, const char *otherwise);
/* Says so if the word at this offset is a macro, where a variable was meant. */
void hint_macro(Program *program, uint32_t offset);
/* Moves the error that is reported. */
void fail_move(Program *program, uint32_t offset);

bool program_too_deep(Program *program);
/* Before recursing. If it returns true the caller ends with program->depth--. */
static inline bool program_descend(Program *program) {
    if (program->depth >= MAX_DEPTH)
        return program_too_deep(program);
    program->depth++;
    return true;
}
