#include "support/random_program.h"

#include "base/arrays.h"

#include <stdbool.h>

enum { VARIABLES = 6, MEMBERS = 6, FUNCTIONS = 3 };

typedef struct {
    FILE *file;
    uint32_t seed;
    uint64_t state;
    unsigned callable, loops;
} ProgramWriter;

static const char *const integer_types[] = {
    "signed char", "unsigned char", "short",   "unsigned short", "int",  "unsigned",
    "long",        "unsigned long", "int64_t", "uint32_t",       "char", "_Bool"};

static unsigned below(ProgramWriter *writer, size_t count) {
    writer->state = writer->state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((writer->state >> 33) % count);
}
#define ONE_OF(writer, array) (array)[below(writer, COUNT_OF(array))]

static void write_expression(ProgramWriter *writer, int depth);
static void write_place(ProgramWriter *writer, int depth);
static void write_block(ProgramWriter *writer, int depth);

/* In a pattern @ is the seed; $e is an expression, $p a place, $b a block, $t an integer type, $m a
 * member, $n a small number, $f an earlier function, and $i the counter of the innermost loop. */
static void expand(ProgramWriter *writer, const char *pattern, int depth) {
    for (const char *at = pattern; *at; at++) {
        char code = *at == '$' ? *++at : '\0';
        if (code == 'e')
            write_expression(writer, depth - 1);
        else if (code == 'p')
            write_place(writer, depth - 1);
        else if (code == 'b')
            write_block(writer, depth - 1);
        else if (code == 't')
            fputs(ONE_OF(writer, integer_types), writer->file);
        else if (code == 'f')
            fprintf(writer->file, "f%u_%u", below(writer, writer->callable), writer->seed);
        else if (code)
            fprintf(writer->file,
                    code == 'm'   ? "m%u"
                    : code == 'i' ? "i%u"
                                  : "%u",
                    code == 'i' ? writer->loops : below(writer, code == 'm' ? MEMBERS : VARIABLES));
        else if (*at == '@')
            fprintf(writer->file, "_%u", writer->seed);
        else
            fputc(*at, writer->file);
    }
}

static void write_place(ProgramWriter *writer, int depth) {
    static const char *const plain[] = {"v$n",           "v$n",       "v$n",    "g$n@",
                                        "s.$m",          "heap@->$m", "*alias", "mix.bytes[$n]",
                                        "mix.halves[1]", "mix.whole"};
    static const char *const indexed[] = {"row[$e & 7]", "grid@[$e & 1][$e & 3]",
                                          "*(row + ($e & 7))", "records@[$e & 1].$m"};
    expand(writer,
           depth > 0 && below(writer, 3) == 0 ? ONE_OF(writer, indexed) : ONE_OF(writer, plain),
           depth);
}

/* No expression has a side effect, so the order of evaluation cannot matter. */
static void write_expression(ProgramWriter *writer, int depth) {
    static const char *const forms[] = {"($e + $e)",
                                        "($e - $e)",
                                        "($e * $e)",
                                        "($e & $e)",
                                        "($e | $e)",
                                        "($e ^ $e)",
                                        "($e < $e)",
                                        "($e >= $e)",
                                        "($e == $e)",
                                        "($e && $e)",
                                        "($e || $e)",
                                        "(!$e)",
                                        "(~$e)",
                                        "(- $e)",
                                        "($e / (($e & 63) + 1))",
                                        "($e % (($e & 63) + 1))",
                                        "($e << ($e & 15))",
                                        "($e >> ($e & 15))",
                                        "($e ? $e : $e)",
                                        "(($t)$e)",
                                        "($e + $n)",
                                        "($e * 2654435761u)",
                                        "($e - 0x7fffffffL)",
                                        "($e > -$n)",
                                        "($e + sizeof($t) * sizeof s)",
                                        "((long)(($e & 4095) * 0.37f + $n / 3.0))",
                                        "((float)($e & 0xffffffff) > 1e4)",
                                        "($e + (long)strlen(text))"};
    if (depth <= 0 || below(writer, 4) == 0)
        write_place(writer, depth);
    else
        expand(writer, ONE_OF(writer, forms), depth);
}

static void write_statement(ProgramWriter *writer, int depth) {
    static const char *const simple[] = {
        "$p = $e;",
        "$p = $e;",
        "$p += $e;",
        "$p -= $e;",
        "$p ^= $e;",
        "$p |= $e + $n;",
        "$p >>= $n;",
        "($p)++;",
        "--($p);",
        "SEE($e);",
        "SEE($e);",
        "SEE($p = $e);",
        "SEE(($p)--);",
        "s = records@[$e & 1];",
        "*heap@ = s;",
        "memcpy(&records@[1], heap@, sizeof s);",
        "alias = &row[$e & 7];",
        "memmove(row + 1, row + 3, 4 * sizeof *row);",
        "snprintf(text, sizeof text, \"%lx:%d\", (long)$e, (int)$e);",
        "{ int k = $e & 3; free(slots@[k]); slots@[k] = malloc(($e & 255) + 1); }",
        "{ int k = $e & 3; slots@[k] = realloc(slots@[k], ($e & 127) + 1); }",
        "{ Record@ *moved = malloc(sizeof *moved); *moved = *heap@; free(heap@); heap@ = moved; }"};
    static const char *const calls[] = {"{ long r = $f($e, $e, s); $p = r; }",
                                        "SEE(($e ? $f : $f)($e, $e, *heap@));"};
    static const char *const branches[] = {
        "if ($e) $b", "if ($e) $b else $b",
        "switch ($e & 3) { case 0: $b case 1: $b break; default: $b }"};
    static const char *const loops[] = {"for (int $i = 0; $i < $n; $i++) $b",
                                        "{ int $i = $n; while ($i-- > 0) $b }",
                                        "{ int $i = 0; do $b while (++$i < $n); }"};
    static const char *const jumps[] = {"if ($e) break;", "if ($e) continue;",
                                        "if (!$e) goto end;"};
    unsigned choice = below(writer, 20);
    if (depth > 0 && choice < 3) {
        expand(writer, ONE_OF(writer, branches), depth);
    } else if (depth > 0 && choice < 5) {
        writer->loops++;
        expand(writer, ONE_OF(writer, loops), depth);
        writer->loops--;
    } else if (choice == 5 && writer->loops) {
        expand(writer, ONE_OF(writer, jumps), 2);
    } else {
        expand(writer,
               choice == 6 && writer->callable && !writer->loops ? ONE_OF(writer, calls)
                                                                 : ONE_OF(writer, simple),
               3);
    }
    fputc('\n', writer->file);
}

static void write_block(ProgramWriter *writer, int depth) {
    fputs("{\n", writer->file);
    for (unsigned count = 1 + below(writer, 3); count--;)
        write_statement(writer, depth);
    fputs("}", writer->file);
}

static void write_function(ProgramWriter *writer) {
    fprintf(writer->file, "static long f%u", writer->callable);
    expand(writer,
           "@(First@ v0, Second@ v1, Record@ s) {\n$t v2 = 77 * $n, v3 = -$n; $t v4 = 100003 * $n; "
           "$t v5 = v0 + $n;\n"
           "$t row[8] = {v0, v1, [5] = 1000 * $n}, *alias = row; char text[24] = \"text\";\n"
           "union { uint64_t whole; uint8_t bytes[8]; int16_t halves[4]; } mix = {v1 * "
           "0x10305070901L};\n",
           0);
    for (int i = 0; i < 8; i++)
        write_statement(writer, 2);
    expand(writer, "end: SEE(v0 + v1 + v2 + v3 + v4 + v5); SEE(s.$m + mix.whole); return $e;\n}\n",
           2);
    writer->callable++;
}

void random_program_write(FILE *file, uint32_t seed) {
    static const char *const members[] = {"$t m%u;",
                                          "$t m%u;",
                                          "unsigned m%u : 1$n;",
                                          "int m%u : 2 + $n;",
                                          "unsigned char m%u : 1 + $n;",
                                          "$t m%u __attribute__((aligned(8)));"};
    ProgramWriter writer = {file, seed, seed};
    expand(&writer,
           below(&writer, 3) ? "typedef struct {" : "typedef struct __attribute__((packed)) {", 0);
    for (unsigned i = 0; i < MEMBERS; i++) {
        char member[64];
        snprintf(member, sizeof member, ONE_OF(&writer, members), i);
        expand(&writer, member, 0);
    }
    expand(&writer,
           "} Record@;\ntypedef $t First@; typedef $t Second@;\n"
           "static Record@ records@[2] = {{1, 2, 3}, {.m3 = -$n, $n}}, *heap@;\n"
           "static $t g0@ = $n, g1@ = -1; static $t g2@, g3@ = 12345; static $t g4@ = 9, g5@;\n"
           "static $t grid@[2][4] = {{$n, 300}, {-$n}}; static char *slots@[4];\n",
           0);
    for (int i = 0; i < FUNCTIONS; i++)
        write_function(&writer);
    expand(&writer,
           "int main(void) {\nheap@ = calloc(1, sizeof *heap@);\n"
           "SEE(f2@(1234567, -$n, records@[0])); SEE($f($n, 250, records@[1])); return 0;\n}\n",
           0);
}
