#include "base/words.h"

#include "base/arrays.h"

#include <string.h>

static const struct {
    const char *english, *chinese;
} phrases[] = {
    {"data", "数据"},
};

const char *words(Language language, const char *english) {
    for (size_t i = 0; language == LANGUAGE_ZH && i < COUNT_OF(phrases); i++)
        if (strcmp(phrases[i].english, english) == 0)
            return phrases[i].chinese;
    return english;
}
