#include "input/map/map.h"

#include "base/arrays.h"
#include "input/detect.h"
#include "input/lines.h"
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

static bool foreign(Error *error) {
    error_set(error, "this is not a linker map of GNU ld, Keil or IAR, nor an ELF file");
    return error_hint(error, "GNU ld writes one with -Wl,-Map=firmware.map; with any other linker, "
                             "give the ELF file itself");
}

static bool read_any(Linked *linked, char *bytes, Error *error) {
    size_t length = arrlenu(bytes);
    if (!length)
        return error_set(error, "the file is empty");
    if (head_is_elf((Slice){bytes, length}))
        return elf_read(linked, bytes, length, error);
    Dialect *read = find_dialect(bytes, length);
    return read ? read(linked, rows_of(bytes, length), error) : foreign(error);
}

static bool read_chip(Script *script, char *bytes, Error *error) {
    Linked linked = {.script = script, .chip = chip_create(script)};
    if (!read_any(&linked, bytes, error))
        return false;
    if (arrlen(linked.chip->objects) > MAX_OBJECTS)
        return linked_refuse_size(error);
    arrsort(linked.chip->objects, compare_objects);
    linked_find_reserves(&linked);
    return true;
}

static bool append(char **all, const char *bytes, size_t length, Error *error) {
    if (arrlenu(*all) + length > MAX_FILE_BYTES)
        return error_set(error,
                         "the file is larger than %s, which is the limit for a map or an ELF file",
                         format_brief(MAX_FILE_BYTES).text);
    if (length)
        memcpy(arraddnptr(*all, length), bytes, length);
    return true;
}

static bool unreadable(Error *error) {
    return error_set(error, "cannot read the map: %s", strerror(errno));
}

/* Text is read as whole, clean lines, like any other input. */
static bool read_stream(FILE *stream, char **bytes, Error *error) {
    Lines *lines = lines_create(NULL, error);
    char piece[1 << 16];
    bool ok = lines, is_elf = false, ends_in_a_line = false;
    for (bool is_first = true; ok && !feof(stream); is_first = false) {
        Slice read = {piece, fread(piece, 1, sizeof piece, stream)};
        if (ferror(stream)) {
            ok = unreadable(error);
        } else if (is_first) {
            is_elf = head_is_elf(read);
            ok = is_elf || !bytes_look_binary(read) || foreign(error);
        }
        if (read.length)
            ends_in_a_line = !is_elf && !strchr("\r\n", piece[read.length - 1]);
        ok = ok && (is_elf || lines_add(lines, read, feof(stream), &read, error)) &&
             append(bytes, read.start, read.length, error);
    }
    if (ok && ends_in_a_line && arrlen(*bytes)) /* The missing line end may tell of a cut. */
        (void)arrpop(*bytes);
    lines_destroy(lines);
    return ok;
}

bool map_load(Script *script, const char *path, Error *error) {
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    char *bytes = NULL;
    bool ok = stream ? read_stream(stream, &bytes, error) && read_chip(script, bytes, error)
                     : unreadable(error);
    if (stream && stream != stdin)
        fclose(stream);
    arrfree(bytes);
    return ok || error_place(error, path, error->line);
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
    return append(&reader->bytes, bytes, length, error);
}

static bool reader_finish(void *context, Error *error) {
    MapReader *reader = context;
    return read_chip(reader->script, reader->bytes, error) &&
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
