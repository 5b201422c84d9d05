#include "base/text/spelling.h"

#include "base/arrays.h"

#include <ctype.h>
#include <stdbool.h>

enum { MAX_WORD = 48 };

static bool same(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    unsigned char cost[MAX_WORD + 1][MAX_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int least = (int)MAX(i, j);
            if (i && j)
                least = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                            cost[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)least;
        }
    }
    return cost[a_length][b_length];
}

void spelling_offer(Spelling *spelling, const char *name) {
    size_t typed_length = strlen(spelling->typed), length = strlen(name);
    if (typed_length > MAX_WORD || length > MAX_WORD)
        return;
    size_t distance = edit_distance(spelling->typed, typed_length, name, length);
    bool near = distance * 3 <= MAX(typed_length, length);
    if (near && (!spelling->nearest || distance < spelling->distance))
        *spelling = (Spelling){spelling->typed, name, distance};
}
