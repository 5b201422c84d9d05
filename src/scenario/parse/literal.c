#include "scenario/parse/literal.h"

#include "base/text/utf8.h"
#include "script/reading/constant.h"

#include <ctype.h>
#include <errno.h>

/* The first of int, long and long long, from `first` on, that holds the number. */
static Value with_type(Program *program, uint64_t number, BasicType first, bool may_be_signed,
                       bool may_be_unsigned) {
    static const BasicType ranks[] = {BASIC_INT, BASIC_LONG, BASIC_INT64};
    for (size_t i = program->in_condition ? 2 : 0; i < COUNT_OF(ranks); i++) {
        uint64_t most = scalar_forms[type_scalar(program, &program->types.basic[ranks[i]])].mask;
        if (ranks[i] >= first && may_be_signed && number <= most / 2)
            return (Value){number, .type = ranks[i]};
        if (ranks[i] >= first && may_be_unsigned && number <= most)
            return (Value){number, .type = ranks[i] + 1};
    }
    return (Value){number, .type = BASIC_INT64 + 1};
}

bool literal_scale(Program *program, Value *value, uint64_t unit_bytes) {
    uint64_t bytes = 0;
    if (program->types.all[value->type]->kind == TYPE_REAL) {
        double real = value_as_real(*value) * (double)unit_bytes;
        if (!(real < 0x1p63) || real != (double)(bytes = (uint64_t)real))
            return false;
    } else if (__builtin_mul_overflow(value->bits, unit_bytes, &bytes)) {
        return false;
    }
    *value = with_type(program, bytes, BASIC_INT, true, false);
    return true;
}

static bool read_real(Program *program, const char *spelling, Value *value) {
    char *suffix = NULL;
    *value = value_real(strtod(spelling, &suffix));
    value->type = BASIC_DOUBLE;
    if (constant_unit(suffix))
        return literal_scale(program, value, constant_unit(suffix));
    char letter = (char)tolower((unsigned char)*suffix);
    BasicType type = letter == 'f' ? BASIC_FLOAT : letter ? BASIC_LONG_DOUBLE : BASIC_DOUBLE;
    *value =
        value_convert(*value, SCALAR_DOUBLE, type_scalar(program, &program->types.basic[type]));
    value->type = type;
    return !letter || ((letter == 'f' || letter == 'l') && !suffix[1]);
}

bool literal_number(Program *program, const char *spelling, Value *value) {
    bool binary = spelling[0] == '0' && tolower((unsigned char)spelling[1]) == 'b' &&
                  isdigit((unsigned char)spelling[2]);
    char *suffix = NULL;
    errno = 0;
    *value = (Value){strtoull(spelling + 2 * binary, &suffix, 2 * binary)};
    char after_digits = suffix[strspn(suffix, "89")];
    if (after_digits && strchr(".eEpP", after_digits))
        return read_real(program, spelling, value);
    if (errno)
        return false;
    if (*suffix && constant_unit(suffix))
        return literal_scale(program, value, constant_unit(suffix));
    int longs = 0, is_unsigned = false;
    for (const char *at = suffix; *at; at++) {
        if (!strchr("uUlL", *at) || at - suffix == 3)
            return false;
        longs += tolower(*at) == 'l';
        is_unsigned |= tolower(*at) == 'u';
    }
    BasicType first = longs > 1 ? BASIC_INT64 : longs ? BASIC_LONG : BASIC_INT;
    *value = with_type(program, value->bits, first, !is_unsigned, is_unsigned || *spelling == '0');
    return true;
}

static uint32_t read_digits(const char **at, int base, size_t most) {
    char digits[9] = "";
    strncat(digits, *at, MIN(strspn(*at, base == 8 ? "01234567" : "0123456789abcdefABCDEF"), most));
    *at += strlen(digits);
    return (uint32_t)strtoul(digits, NULL, base);
}

/* Reads what follows a backslash. One that C does not know stays as typed, as in "C:\work". */
static void read_escape(const char **at, char **bytes) {
    static const char letters[] = "abefnrtv\\'\"?", meanings[] = "\a\b\033\f\n\r\t\v\\'\"?";
    char letter = **at, out[4] = {'\\'};
    size_t length = 1;
    if (letter >= '0' && letter <= '7') {
        out[0] = (char)read_digits(at, 8, 3);
    } else if (letter && strchr(letters, letter)) {
        out[0] = meanings[strchr(letters, letter) - letters];
        ++*at;
    } else if (letter && strchr("xuU", letter) && isxdigit((unsigned char)(*at)[1])) {
        ++*at;
        uint32_t number = read_digits(at, 16, letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
        out[0] = (char)number;
        if (letter != 'x')
            length = utf8_put(number > 0x10FFFF ? UTF8_REPLACEMENT : number, out);
    }
    text_append(bytes, out, length);
}

void literal_text(const char *spelling, char **bytes) {
    arrclear(*bytes);
    text_append(bytes, "", 0);
    for (const char *at = spelling + 1; *at;) {
        char byte = *at++;
        if (byte == '\\')
            read_escape(&at, bytes);
        else if (byte != spelling[0])
            text_append(bytes, &byte, 1);
    }
}
