#include "base/text/words.h"

#include "base/arrays.h"
#include "base/words/tables.h"

#include <string.h>

static const Translation *const tables[] = {
    calls_words, chip_words, faults_words, picture_words, strip_words, tasks_words, window_words,
};

const char *words(Language language, const char *english) {
    for (size_t i = 0; language == LANGUAGE_ZH && i < COUNT_OF(tables); i++)
        for (const Translation *row = tables[i]; row->english; row++)
            if (*row->english == *english && strcmp(row->english, english) == 0)
                return row->chinese;
    return english;
}
