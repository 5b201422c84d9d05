#include "input/constant.h"

#include <ctype.h>
#include <stdlib.h>

bool constant_evaluate(const char *text, uint64_t *value, Error *error) {
    char *end = NULL;
    *value = strtoull(text, &end, 0);
    if (*end == 'K' || *end == 'M')
        *value <<= *end++ == 'K' ? 10 : 20;
    return (isdigit((unsigned char)*text) && !*end) ||
           error_set(error, "\"%s\" is not a number", text);
}
