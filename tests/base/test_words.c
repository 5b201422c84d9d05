/* The table of translations against the phrases in the source. */
#include "base/arrays.h"
#include "base/text/words.h"
#include "schemes/scheme.h"
#include "support/check.h"
#include "support/shell.h"

#include <printf.h>

/* All of a shell word's files on one line, with adjacent string literals joined. */
#define JOINED(files) "cat " files " | tr '\\n' ' ' | sed -E 's/([^\\\\])\" +\"/\\1/g'"

static void check_translation(const char *english) {
    const char *chinese = words(LANGUAGE_ZH, english);
    if (chinese == english)
        fail_msg("\"%s\" has no translation", english);
    int own[8] = {0}, translated[8] = {0};
    if (parse_printf_format(english, 8, own) != parse_printf_format(chinese, 8, translated) ||
        memcmp(own, translated, sizeof own) != 0)
        fail_msg("\"%s\" and \"%s\" take different arguments", english, chinese);
    assert_ptr_equal(words(LANGUAGE_EN, english), english);
}

static void every_phrase_has_a_translation_with_the_same_arguments(void **state) {
    (void)state;
    char *rest = (char *)shell_ok(
        "%s", JOINED("$(find \"$SOURCE/src\" -name '*.c')") " | grep -oP "
                                                            "'(words\\([^\"(),;]*,|WORDS\\(|SAY\\()"
                                                            " *\"\\K[^\"]+' | sort -u");
    int count = 0;
    for (const char *phrase; *(phrase = strsep(&rest, "\n")); count++)
        check_translation(phrase);
    assert_true(count > 100);
    for (size_t i = 0; i < SCHEME_COUNT; i++)
        check_translation(schemes[i]->summary);
}

static void no_translation_is_left_over(void **state) {
    (void)state;
    shell_ok("%s", JOINED("$(find \"$SOURCE/src\" \"$SOURCE/schemes\" -name '*.c' ! -path "
                          "'*/words/*')") " >source");
    assert_string_equal(shell_ok("%s", "grep -hoP '^ +\\{\\K\"[^\"]+\"' "
                                       "\"$SOURCE/src/base/words/\"*.c >table && test -s table && "
                                       "while IFS= read -r phrase; do grep -qF -- \"$phrase\" "
                                       "source || echo \"$phrase\"; done <table"),
                        "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(every_phrase_has_a_translation_with_the_same_arguments),
        scratch_test(no_translation_is_left_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
