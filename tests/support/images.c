#include "support/images.h"

#include "support/shell.h"

void image_build(const char *file, const char *flags) {
    shell_ok(
        "images=\"$SOURCE/tests/data/images\"; \"$images/build\" image.elf \"$images/%s.c\" %s",
        file, flags);
}
