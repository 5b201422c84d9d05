#include "script/reading/whole_file.h"

#include "base/arrays.h"
#include "base/text/lines.h"
#include "base/text/sniff.h"

#include <errno.h>
#include <string.h>

bool whole_file_append(char **bytes, const char *more, size_t length, FileKind kind, Error *error) {
    if (arrlenu(*bytes) + length > kind.max_bytes)
        return error_set(error, "%s is larger than %s, which is the limit", kind.name,
                         format_brief(kind.max_bytes).text);
    if (length)
        memcpy(arraddnptr(*bytes, length), more, length);
    return true;
}

static bool unreadable(FileKind kind, Error *error) {
    return error_set(error, "cannot read %s: %s", kind.name, strerror(errno));
}

/* Leaves *lines NULL for a binary file. --encoding is the input's, so a file beside the input is
 * converted only if it cannot be read otherwise. */
static bool open_lines(const Script *script, const char *path, Slice start, Lines **lines,
                       Error *error) {
    const char *encoding = settings_text(&script->settings, SETTING_ENCODING);
    Slice head = {start.start, MIN(start.length, HEAD_BYTES)};
    Error ignored = {0};
    if (strcmp(path, script->file) != 0 && head_is_readable(head, path, false, &ignored))
        encoding = NULL;
    if (!head_is_readable(head, path, encoding, error))
        return false;
    if (head_is_elf(head) || (!encoding && bytes_look_binary(start)))
        return true;
    *lines = lines_create(encoding, error);
    return *lines;
}

static bool read_stream(const Script *script, const char *path, FILE *stream, FileKind kind,
                        char **bytes, Error *error) {
    Lines *lines = NULL;
    char piece[1 << 16];
    bool ok = true, wanted = true, ends_in_a_line = false;
    for (bool is_first = true; ok && wanted && !feof(stream); is_first = false) {
        Slice read = {piece, fread(piece, 1, sizeof piece, stream)};
        if (ferror(stream)) {
            ok = unreadable(kind, error);
        } else if (is_first) {
            ok = open_lines(script, path, read, &lines, error);
            wanted = lines || head_is_elf(read);
        }
        if (read.length)
            ends_in_a_line = lines && !strchr("\r\n", piece[read.length - 1]);
        ok = ok && (!lines || lines_add(lines, read, feof(stream), &read, error)) &&
             whole_file_append(bytes, read.start, read.length, kind, error);
    }
    if (ok && ends_in_a_line && arrlen(*bytes))
        (void)arrpop(*bytes);
    lines_destroy(lines);
    return ok;
}

bool whole_file_read(const Script *script, const char *path, FileKind kind, char **bytes,
                     Error *error) {
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    bool ok =
        stream ? read_stream(script, path, stream, kind, bytes, error) : unreadable(kind, error);
    if (stream && stream != stdin)
        fclose(stream);
    return ok || error_place(error, path, error->line);
}
