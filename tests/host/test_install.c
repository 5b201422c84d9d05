/* An installed copy, moved to another folder afterwards. */
#include "support/check.h"
#include "support/shell.h"

static int install(void **state) {
    return scratch_enter(state) ||
           shell("'" CMAKE "' --install '" BUILD_DIR "' --prefix \"$PWD/first\" && mv first prefix")
               .status;
}

static void build_example(const char *scheme) {
    shell_ok(
        "export PKG_CONFIG_PATH=$(echo prefix/lib*/pkgconfig);" COMPILER
        " \"$SOURCE/examples/messages.c\" $(pkg-config --cflags --libs heapreel-%s) -o example",
        scheme);
}

static void pkg_config_serves_each_scheme(void **state) {
    (void)state;
    /* Six blocks of 128 bytes leave 248 of 1,016; the frame needs 408 in one piece. */
    static const char *const cases[][2] = {
        {"heap_1", "does not fit, and 296 "}, {"heap_2", "does not fit, and 888 "},
        {"heap_3", "fits, and 488 "},         {"heap_4", "fits, and 480 "},
        {"heap_5", "fits, and 480 "},         {"pool", "does not fit, and 1024 "},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        build_example(cases[i][0]);
        assert_contains(shell_ok("./example"), cases[i][1]);
    }
}

static void find_package_serves_the_example(void **state) {
    (void)state;
    assert_contains(shell_ok("export CC='" COMPILER "'; '" CMAKE "' -S prefix/share/doc/*/examples "
                             "-B built -DCMAKE_PREFIX_PATH=\"$PWD/prefix\" && '" CMAKE
                             "' --build built && built/messages"),
                    "the frame fits");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pkg_config_serves_each_scheme),
        cmocka_unit_test(find_package_serves_the_example),
    };
    return cmocka_run_group_tests(tests, install, scratch_leave);
}
