#include "input/map/map.h"

#include "base/arrays.h"
#include "input/map/linked.h"
#include "input/reader.h"

#include <errno.h>
#include <string.h>

enum { MAX_FILE_BYTES = 256 << 20 };

typedef bool Dialect(Linked *linked, Rows rows, Error *error);

/* Rows that only one linker starts in this way. */
static const struct {
    const char *start;
    Dialect *read;
} signs[] = {
    {"Archive member included ", gnu_read},
    {"Allocating common symbols", gnu_read},
    {"Discarded input sections", gnu_read},
    {"There are no discarded input sections", gnu_read},
    {"Merging program properties", gnu_read},
    {"As-needed library included ", gnu_read},
    {"Memory Configuration", gnu_read},
    {"Linker script and memory map", gnu_read},
    {"*default* ", gnu_read},
    {"Component: ARM Compiler", keil_read},
    {"Component: Arm Compiler", keil_read},
    {"ARM Linker, ", keil_read},
    {"Section Cross References", keil_read},
    {"Image Symbol Table", keil_read},
    {"Memory Map of the image", keil_read},
    {"Image component sizes", keil_read},
    {"# IAR ELF Linker", iar_read},
    {"*** PLACEMENT SUMMARY", iar_read},
};

static Dialect *find_dialect(const char *text, size_t length) {
    Rows rows = rows_of(text, length);
    for (Row row; rows_next(&rows, &row);)
        for (size_t i = 0; i < COUNT_OF(signs); i++)
            if (word_starts(row.all, signs[i].start))
                return signs[i].read;
    return NULL;
}

bool map_recognises(const char *text, size_t length) {
    return find_dialect(text, length);
}

static int compare_objects(const void *left, const void *right) {
    const Object *a = left, *b = right;
    if (a->size_bytes != b->size_bytes)
        return COMPARE(b->size_bytes, a->size_bytes);
    return a->address != b->address ? COMPARE(a->address, b->address) : strcmp(a->name, b->name);
}

static bool read_any(Linked *linked, char *bytes, Error *error) {
    size_t length = arrlenu(bytes);
    if (!length)
        return error_set(error, "the file is empty");
    if (word_starts((Word){bytes, length}, "\177ELF"))
        return elf_read(linked, bytes, length, error);
    Dialect *read = find_dialect(bytes, length);
    if (read)
        return read(linked, rows_of(bytes, length), error);
    error_set(error, "this is not a linker map of GNU ld, Keil or IAR, nor an ELF file");
    return error_hint(error, "GNU ld writes one with -Wl,-Map=firmware.map; with any other linker, "
                             "give the ELF file itself");
}

static bool read_chip(Script *script, const char *file, char *bytes, Error *error) {
    Linked linked = {.script = script, .chip = chip_create(script)};
    if (!read_any(&linked, bytes, error))
        return error_place(error, file, 0);
    arrsort(linked.chip->objects, compare_objects);
    linked_find_reserves(&linked);
    return true;
}

static bool append(char **all, const char *bytes, size_t length, const char *file, Error *error) {
    if (arrlenu(*all) + length > MAX_FILE_BYTES) {
        error_set(error, "the file is larger than %s, which is the limit for a map or an ELF file",
                  format_brief(MAX_FILE_BYTES).text);
        return error_place(error, file, 0);
    }
    if (length)
        memcpy(arraddnptr(*all, length), bytes, length);
    return true;
}

static bool unreadable(const char *path, Error *error) {
    error_set(error, "cannot read the map: %s", strerror(errno));
    return error_place(error, path, 0);
}

bool map_load(Script *script, const char *path, Error *error) {
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    if (!stream)
        return unreadable(path, error);
    char *bytes = NULL, piece[1 << 16];
    bool ok = true;
    while (ok && !feof(stream)) {
        size_t length = fread(piece, 1, sizeof piece, stream);
        ok = ferror(stream) ? unreadable(path, error) : append(&bytes, piece, length, path, error);
    }
    if (stream != stdin)
        fclose(stream);
    ok = ok && read_chip(script, path, bytes, error);
    arrfree(bytes);
    return ok;
}

/* A map makes sense only as a whole, so its Reader waits for the end. */
typedef struct {
    Script *script;
    char *bytes;
} MapReader;

static void *reader_create(Script *script, Error *error) {
    (void)error;
    MapReader *reader = memory_zeroed(1, sizeof *reader);
    reader->script = script;
    script->kind = SCRIPT_MAP;
    return reader;
}

static bool reader_feed(void *context, const char *bytes, size_t length, Error *error) {
    MapReader *reader = context;
    return append(&reader->bytes, bytes, length, reader->script->file, error);
}

static bool reader_finish(void *context, Error *error) {
    MapReader *reader = context;
    return read_chip(reader->script, reader->script->file, reader->bytes, error) &&
           chip_add_startup(reader->script, error);
}

static void reader_destroy(void *context) {
    MapReader *reader = context;
    if (reader)
        arrfree(reader->bytes);
    free(reader);
}

const Reader map_reader = {"map", false, reader_create, reader_feed, reader_finish, reader_destroy};
const Reader elf_reader = {"elf", true, reader_create, reader_feed, reader_finish, reader_destroy};
