#include "input/lines.h"

#include "base/arrays.h"
#include "base/format.h"

#include <errno.h>
#include <iconv.h>

struct Lines {
    bool converts;
    iconv_t converter;
    char *unconverted; /* The start of a character whose end has not come. */
    char *text;        /* The lines last handed out, then the unfinished one. */
    size_t handed_bytes;
    size_t unfinished_bytes; /* With its NULs, so that an endless run of them is stopped too. */
    unsigned line_count;
    unsigned returns; /* Carriage returns just seen. */
    bool after_newline;
};

Lines *lines_create(const char *encoding, Error *error) {
    iconv_t converter = encoding ? iconv_open("UTF-8", encoding) : NULL;
    if ((intptr_t)converter == -1) {
        error_usage(error, "--encoding: \"%s\" is not known", encoding);
        error_hint(error, "iconv --list gives the names, such as UTF-16, GBK and CP1252");
        return NULL;
    }
    Lines *lines = memory_zeroed(1, sizeof *lines);
    lines->converts = encoding != NULL;
    lines->converter = converter;
    arrsetcap(lines->text, 1);
    return lines;
}

void lines_destroy(Lines *lines) {
    if (!lines)
        return;
    if (lines->converts)
        iconv_close(lines->converter);
    arrfree(lines->unconverted);
    arrfree(lines->text);
    free(lines);
}

static void end_line(Lines *lines) {
    arrput(lines->text, '\n');
    lines->line_count++;
    lines->unfinished_bytes = 0;
}

/* A line ends in LF, CR, CR LF, LF CR, or CR CR LF where two layers each added a CR. It ends at the
 * first of these bytes, so that a live stream never waits for the second. */
static void take_line_end(Lines *lines, char byte) {
    bool ended_already = lines->returns > 0 && !lines->after_newline;
    if (byte == '\n') {
        if (!ended_already)
            end_line(lines);
        lines->returns = 0;
        lines->after_newline = true;
    } else if (lines->returns++ == 0 && !lines->after_newline) {
        end_line(lines);
    }
}

static void take_content(Lines *lines, const char *start, size_t length) {
    for (; lines->returns > 1; lines->returns--)
        end_line(lines);
    lines->returns = 0;
    lines->after_newline = false;
    lines->unfinished_bytes += length;
    memcpy(arraddnptr(lines->text, length), start, length);
}

static const char *find(const char *at, const char *end, char byte) {
    const char *found = memchr(at, byte, (size_t)(end - at));
    return found ? found : end;
}

static void split(Lines *lines, const char *at, const char *end) {
    const char *newline = find(at, end, '\n'), *carriage = find(at, end, '\r');
    const char *nul = find(at, end, '\0');
    while (at < end) {
        const char *stop = MIN(MIN(newline, carriage), nul);
        if (stop > at)
            take_content(lines, at, (size_t)(stop - at));
        if (stop == end)
            break;
        at = stop + 1;
        if (*stop)
            take_line_end(lines, *stop);
        else
            lines->unfinished_bytes++;
        const char **next = stop == newline ? &newline : stop == carriage ? &carriage : &nul;
        *next = at >= end || *at == *stop ? at : find(at, end, *stop);
    }
}

/* A byte that the encoding does not allow stays as a stray byte: line noise does no harm. */
static void convert(Lines *lines, Slice bytes) {
    memcpy(arraddnptr(lines->unconverted, bytes.length), bytes.start, bytes.length);
    char *in = lines->unconverted;
    size_t in_left = arrlenu(lines->unconverted);
    for (int fault = 0; in_left && fault != EINVAL;) {
        char converted[4096], *out = converted;
        size_t out_left = sizeof converted - 1;
        fault = iconv(lines->converter, &in, &in_left, &out, &out_left) == (size_t)-1 ? errno : 0;
        if (fault == EILSEQ) {
            *out++ = '\xff';
            in++, in_left--;
        }
        split(lines, converted, out);
    }
    arrdeln(lines->unconverted, 0, (size_t)(in - lines->unconverted));
}

bool lines_add(Lines *lines, Slice bytes, bool last, Slice *whole, Error *error) {
    arrdeln(lines->text, 0, lines->handed_bytes);
    unsigned earlier_lines = lines->line_count;
    if (bytes.length && lines->converts)
        convert(lines, bytes);
    else if (bytes.length)
        split(lines, bytes.start, bytes.start + bytes.length);
    lines->handed_bytes = 0;
    if (lines->unfinished_bytes > MAX_LINE_BYTES) {
        error_set(error, "this line is longer than %s, which is the limit",
                  format_brief(MAX_LINE_BYTES).text);
        error->line = lines->line_count + 1;
        return error_hint(error, "if this is a raw dump of a heap, add --from dump");
    }
    if (last && arrlen(lines->text) && arrlast(lines->text) != '\n')
        end_line(lines);
    if (lines->line_count > earlier_lines) {
        const char *final = memrchr(lines->text, '\n', arrlenu(lines->text));
        lines->handed_bytes = (size_t)(final + 1 - lines->text);
    }
    *whole = (Slice){lines->text, lines->handed_bytes};
    if (!earlier_lines && whole->length > 3 && memcmp(whole->start, "\xef\xbb\xbf", 3) == 0)
        *whole = (Slice){whole->start + 3, whole->length - 3};
    return true;
}

bool lines_next(Slice *text, Slice *line) {
    if (!text->length)
        return false;
    *line = (Slice){text->start,
                    (size_t)(find(text->start, text->start + text->length, '\n') - text->start)};
    size_t taken = MIN(line->length + 1, text->length);
    *text = (Slice){text->start + taken, text->length - taken};
    return true;
}
