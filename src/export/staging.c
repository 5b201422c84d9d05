#include "export/staging.h"

#include "base/arrays.h"
#include "base/os/os.h"

#include <errno.h>

typedef struct {
    char text[4400]; /* The longest path that the system takes, and one more name. */
} Path;

struct Staging {
    Path folder;
    char *only_name; /* Of staging_open_file. */
    char *hidden;
    OsStamp *inputs; /* stb_ds. */
    struct {
        char *key;
    } * names;          /* An stb_ds set, in the order reserved. */
    Path staged, final; /* Of the latest file. */
    IsStale *is_stale;
};

static Path path_join(const char *folder, const char *name) {
    Path path;
    snprintf(path.text, sizeof path.text, "%s%s%s", folder, *os_path_name(folder) ? "/" : "", name);
    return path;
}

/* `folder` ends with a slash. */
static Path nearest_existing(Path folder) {
    for (size_t length = strlen(folder.text); length; folder.text[--length] = '\0') {
        if (!os_is_separator(folder.text[length - 1]))
            continue;
        Path bare = folder; /* With its slash, a file would count as missing. */
        bare.text[MAX(length - 1, os_path_root_length(bare.text))] = '\0';
        if (os_stamp(bare.text).kind != OS_MISSING)
            return bare;
    }
    return (Path){"."};
}

static bool make_folders(Path folder, Error *error) {
    for (char *slash = folder.text + os_path_root_length(folder.text); *slash; slash++) {
        if (!os_is_separator(*slash))
            continue;
        *slash = '\0';
        if (!os_make_folder(folder.text, error))
            return false;
        *slash = '/';
    }
    return true;
}

Staging *staging_open_folder(const char *folder, const char *const *inputs, Error *error) {
    Staging *staging = memory_zeroed(1, sizeof *staging);
    sh_new_arena(staging->names);
    for (; inputs && *inputs; inputs++)
        arrput(staging->inputs, os_stamp(*inputs));
    /* To os_stamp a bare "-" is standard input. */
    staging->folder = path_join(path_join(folder[0] == '-' ? "." : "", folder).text, "");
    staging->hidden = os_make_temporary_folder(nearest_existing(staging->folder).text, error);
    if (staging->hidden)
        return staging;
    staging_close(staging);
    return NULL;
}

Staging *staging_open_file(const char *path, const char *const *inputs, Error *error) {
    char *behind_links = os_stamp(path).kind == OS_FILE ? os_real_path(path) : NULL;
    path = behind_links ? behind_links : path;
    const char *name = os_path_name(path);
    char *folder = memory_copy_text(path, (size_t)(name - path));
    Staging *staging = staging_open_folder(*folder ? folder : ".", inputs, error);
    if (staging)
        staging->only_name = memory_copy_text(name, strlen(name));
    free(folder);
    free(behind_links);
    return staging;
}

void staging_close(Staging *staging) {
    if (!staging)
        return;
    if (staging->hidden)
        os_remove_folder(staging->hidden);
    arrfree(staging->inputs);
    shfree(staging->names);
    free(staging->hidden);
    free(staging->only_name);
    free(staging);
}

static bool is_input(const Staging *staging, OsStamp stamp) {
    for_each (input, staging->inputs)
        if (os_stamp_same_file(*input, stamp))
            return true;
    return false;
}

static bool check_replaceable(const Staging *staging, const char *path, Error *error) {
    OsStamp stamp = os_stamp(path);
    if (stamp.kind != OS_MISSING && stamp.kind != OS_FILE)
        return error_set(error, "cannot write \"%s\": it is not a regular file", path);
    if (!is_input(staging, stamp))
        return true;
    error_set(error, "the output \"%s\" is also an input, and would be overwritten", path);
    return error_hint(error, "give -o another name");
}

const char *staging_reserve(Staging *staging, const char *name, Error *error) {
    name = name ? name : staging->only_name;
    staging->final = path_join(staging->folder.text, name);
    if (!check_replaceable(staging, staging->final.text, error))
        return NULL;
    shputs(staging->names, ((__typeof__(*staging->names)){(char *)name}));
    staging->staged = path_join(staging->hidden, name);
    return staging->staged.text;
}

static bool fail_to_write(const Staging *staging, Error *error) {
    return error_set(error, "cannot write \"%s\": %s", staging->final.text, strerror(errno));
}

FILE *staging_create(Staging *staging, const char *name, Error *error) {
    const char *path = staging_reserve(staging, name, error);
    FILE *file = path ? fopen(path, "wb") : NULL;
    if (path && !file)
        fail_to_write(staging, error);
    return file;
}

bool staging_check(const Staging *staging, FILE *file, Error *error) {
    return !ferror(file) || fail_to_write(staging, error);
}

bool staging_finish(Staging *staging, FILE *file, Error *error) {
    bool written = staging_check(staging, file, error);
    return (fclose(file) == 0 || fail_to_write(staging, error)) && written;
}

bool staging_write(Staging *staging, const char *name, const void *bytes, size_t length,
                   Error *error) {
    FILE *file = staging_create(staging, name, error);
    if (!file)
        return false;
    fwrite(bytes, 1, length, file);
    return staging_finish(staging, file, error);
}

static void remove_if_stale(void *context, const char *name) {
    Staging *staging = context;
    if (shgeti(staging->names, name) >= 0)
        return;
    Path path = path_join(staging->folder.text, name);
    OsStamp stamp = os_stamp(path.text);
    if (stamp.kind == OS_FILE && !is_input(staging, stamp) && staging->is_stale(path.text, name))
        os_remove(path.text);
}

bool staging_commit(Staging *staging, IsStale *is_stale, Error *error) {
    if (!make_folders(staging->folder, error))
        return false;
    for (ptrdiff_t i = 0; i < shlen(staging->names); i++) {
        const char *name = staging->names[i].key;
        if (!os_rename(path_join(staging->hidden, name).text,
                       path_join(staging->folder.text, name).text, error))
            return false;
    }
    staging->is_stale = is_stale;
    if (is_stale)
        os_list_folder(staging->folder.text, remove_if_stale, staging);
    return true;
}
