#include "base/text/sniff.h"

#include "base/arrays.h"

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
