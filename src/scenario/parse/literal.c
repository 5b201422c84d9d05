#include "scenario/parse/literal.h"

#include "base/arrays.h"
#include "base/text/utf8.h"

#include <ctype.h>
#include <errno.h>

bool literal_scale(Value *value, uint64_t unit_bytes) {
    if (value->kind == VALUE_INTEGER)
        return !__builtin_mul_overflow((uint64_t)value->number, unit_bytes, &value->number);
    double bytes = value->real * (double)unit_bytes;
    if (!(bytes < 0x1p63) || bytes != (double)(int64_t)bytes)
        return false;
    *value = value_integer((int64_t)bytes);
    return true;
}

static bool read_real(const char *spelling, Value *value) {
    char *suffix = NULL;
    *value = (Value){.kind = VALUE_REAL, .real = strtod(spelling, &suffix)};
    if (constant_unit(suffix))
        return literal_scale(value, constant_unit(suffix));
    return !*suffix || (strchr("fFlL", *suffix) && !suffix[1]);
}

/* The type that the suffixes U and L give, widened until it holds the number. */
static bool apply_suffix(Types *types, const char *suffix, Value *value) {
    int longs = 0, is_unsigned = value->number < 0;
    for (const char *at = suffix; *at; at++) {
        if (!strchr("uUlL", *at) || at - suffix == 3)
            return false;
        longs += tolower(*at) == 'l';
        is_unsigned |= tolower(*at) == 'u';
    }
    uint64_t number = (uint64_t)value->number;
    BasicType basic = longs > 1 || number > UINT32_MAX ? BASIC_INT64
                      : longs                          ? BASIC_LONG
                      : number > UINT16_MAX            ? BASIC_INT32
                                                       : BASIC_INT;
    value->type = longs || is_unsigned ? &types->basic[basic + is_unsigned] : NULL;
    return true;
}

bool literal_number(Types *types, const char *spelling, Value *value) {
    bool binary = spelling[0] == '0' && tolower((unsigned char)spelling[1]) == 'b' &&
                  isdigit((unsigned char)spelling[2]);
    char *suffix = NULL;
    errno = 0;
    *value = value_integer((int64_t)strtoull(spelling + 2 * binary, &suffix, 2 * binary));
    if (*suffix == '.' || *suffix == 'e' || *suffix == 'E')
        return read_real(spelling, value);
    if (errno)
        return false;
    if (*suffix && constant_unit(suffix))
        return literal_scale(value, constant_unit(suffix));
    return apply_suffix(types, suffix, value);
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
