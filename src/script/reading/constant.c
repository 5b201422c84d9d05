#include "script/reading/constant.h"

#include "base/text/prefix.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_BRACKETS = 256, LEVELS = 3 };

uint64_t constant_unit(const char *word) {
    static const char prefixes[] = "kmg";
    const char *prefix = *word ? strchr(prefixes, tolower((unsigned char)*word)) : NULL;
    const char *rest = word + (prefix != NULL);
    if (strcasecmp(rest, "b") == 0 || strcasecmp(rest, "bytes") == 0 ||
        (prefix && (!*rest || strcasecmp(rest, "ib") == 0)))
        return prefix ? 1024ULL << 10 * (prefix - prefixes) : 1;
    return 0;
}

static bool take(const char **at, const char *sign) {
    *at += strspn(*at, " \t\r\n");
    bool found = has_prefix(*at, sign);
    *at += found ? strlen(sign) : 0;
    return found;
}

/* With C's suffixes or a unit. Only a unit makes a fraction whole, as in 2.5K. */
static bool read_number(const char **at, uint64_t *value) {
    const char *start = *at;
    char *end = NULL, suffix[8] = "";
    int length = 0, binary = strncasecmp(start, "0b", 2) == 0 && isdigit((unsigned char)start[2]);
    errno = 0;
    *value = strtoull(binary ? start + 2 : start, &end, 2 * binary);
    if (end == start || *start == '-' || errno)
        return false;
    double real = *end == '.' ? strtod(start, &end) : 0;
    sscanf(end, " %7[A-Za-z]%n", suffix, &length);
    *at = end + length;
    uint64_t unit = constant_unit(suffix);
    if (!unit)
        return !real && !suffix[strspn(suffix, "uUlL")];
    real *= (double)unit;
    return real ? real < 0x1p63 && (double)(*value = (uint64_t)real) == real
                : !__builtin_mul_overflow(*value, unit, value);
}

static bool apply(char sign, uint64_t *value, uint64_t right) {
    if (sign == '<' || sign == '>')
        return right < 64 && apply(sign == '<' ? '*' : '/', value, 1ULL << right);
    if (sign == '/' && right)
        *value /= right;
    return sign == '/'   ? right != 0
           : sign == '+' ? !__builtin_add_overflow(*value, right, value)
           : sign == '-' ? !__builtin_sub_overflow(*value, right, value)
                         : !__builtin_mul_overflow(*value, right, value);
}

/* Reads the operators from `level` on, which bind ever tighter. A cast changes nothing. */
static bool read_expression(const char **at, int level, int depth, uint64_t *value) {
    static const char *const signs[LEVELS][4] = {{"<<", ">>"}, {"+", "-"}, {"*", "/", "×"}};
    if (level == LEVELS) {
        int cast = 0;
        sscanf(*at, " ( %*1[A-Za-z]%*[A-Za-z0-9_ *])%n", &cast);
        *at += cast;
        return take(at, "(") ? depth < MAX_BRACKETS && read_expression(at, 0, depth + 1, value) &&
                                   take(at, ")")
                             : read_number(at, value);
    }
    bool ok = read_expression(at, level + 1, depth, value);
    for (const char *const *sign = signs[level]; ok && *sign;) {
        uint64_t right = 0;
        bool found = take(at, *sign);
        ok = !found ||
             (read_expression(at, level + 1, depth, &right) && apply(**sign, value, right));
        sign = found ? signs[level] : sign + 1;
    }
    return ok;
}

bool constant_evaluate(const char *text, uint64_t *value, Error *error) {
    const char *at = text;
    if (read_expression(&at, 0, 0, value) && take(&at, "") && !*at)
        return true;
    return *text == '-' && isdigit((unsigned char)text[1])
               ? error_set(error, "%.100s is negative", text)
               : error_set(error, "\"%.100s\" is not a whole number, such as 10240, 0x2800 or 10K",
                           text);
}
