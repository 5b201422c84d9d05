/* reader.c: a debugger's raw copy of memory. walk.c makes sense of it once it is whole. */
#include "script/reader.h"
#include "base/arrays.h"

enum { MAX_DUMP_BYTES = 256 << 20 };

static void *create(Script *script, Error *error) {
    (void)error;
    script->kind = SCRIPT_DUMP;
    return script;
}

static bool feed(void *reader, const char *bytes, size_t length, Error *error) {
    Script *script = reader;
    if (length > MAX_DUMP_BYTES - arrlenu(script->dump)) {
        error_set(error, "the dump is larger than %s, which is the limit",
                  format_brief(MAX_DUMP_BYTES).text);
        return error_place(error, script->file, 0);
    }
    if (length)
        memcpy(arraddnptr(script->dump, length), bytes, length);
    return true;
}

static bool finish(void *reader, Error *error) {
    const Script *script = reader;
    if (script->dump)
        return true;
    error_set(error, "the dump is empty");
    return error_place(error, script->file, 0);
}

static void destroy(void *reader) {
    (void)reader;
}

const Reader dump_reader = {"dump", true, create, feed, finish, destroy};
