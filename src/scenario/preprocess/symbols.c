#include "scenario/preprocess/symbols.h"

#include "base/arrays.h"

#define SPELLING(id, spelling) spelling,
static const char *const fixed_spellings[] = {"", PUNCTUATORS(SPELLING) KEYWORDS(SPELLING)
                                                      NAMES(SPELLING)};

void symbols_init(Symbols *symbols) {
    *symbols = (Symbols){0};
    sh_new_arena(symbols->of);
    for (Symbol symbol = 0; symbol < COUNT_OF(fixed_spellings); symbol++) {
        const char *spelling = fixed_spellings[symbol];
        SymbolKind kind = symbol < S_IF        ? SYMBOL_PUNCTUATOR
                          : symbol < S_DEFINED ? SYMBOL_KEYWORD
                                               : SYMBOL_NAME;
        symbols_intern(symbols, spelling, kind);
        if (strlen(spelling) == 1)
            symbols->punctuator_of[(int)*spelling] = symbol;
    }
}

Symbol symbols_intern(Symbols *symbols, const char *spelling, SymbolKind kind) {
    ptrdiff_t index = shgeti(symbols->of, spelling);
    if (index >= 0)
        return (Symbol)index;
    SymbolInfo fresh = {.key = (char *)spelling, .kind = kind};
    shputs(symbols->of, fresh);
    return (Symbol)shlen(symbols->of) - 1;
}

/* The map keeps the hash of the key that it was given, so only that key's search would lead here.
 */
Symbol symbols_add_twin(Symbols *symbols, Symbol symbol) {
    Symbol twin =
        symbols_intern(symbols, format_phrase("twin %td", shlen(symbols->of)).text, SYMBOL_NAME);
    symbols->of[twin].key = symbols->of[symbol].key;
    return twin;
}

Symbol symbols_find(Symbols *symbols, const char *spelling) {
    ptrdiff_t index = shgeti(symbols->of, spelling);
    return index < 0 ? S_NONE : (Symbol)index;
}
