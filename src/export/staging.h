/* staging.h: files appear whole or not at all. They are written in a hidden folder beside their
 * place, and moved there together once all is well. */
#pragma once

#include "base/error.h"

typedef struct Staging Staging;

/* For files in `folder`, which the commit makes if it is missing. `inputs` are paths that must not
 * be replaced; NULL ends the list, and the list may be NULL. */
Staging *staging_open_folder(const char *folder, const char *const *inputs, Error *error);
/* For the one file at `path`; the functions below then take NULL as its name. */
Staging *staging_open_file(const char *path, const char *const *inputs, Error *error);
/* Removes what was not committed. Accepts NULL. */
void staging_close(Staging *staging);

/* Where another program may write a file. Borrowed until the next call; NULL if the name is taken
 * by an input, or by something that is not a file. */
const char *staging_reserve(Staging *staging, const char *name, Error *error);
FILE *staging_create(Staging *staging, const char *name, Error *error);
/* Both report any write to the file that failed; the second closes it. */
bool staging_check(const Staging *staging, FILE *file, Error *error);
bool staging_finish(Staging *staging, FILE *file, Error *error);
/* Creates and finishes a file whose bytes are all there. */
bool staging_write(Staging *staging, const char *name, const void *bytes, size_t length,
                   Error *error);

typedef bool IsStale(const char *path, const char *name);
/* Moves the files to their place. Then removes the folder's other files that is_stale picks, unless
 * that is NULL. */
bool staging_commit(Staging *staging, IsStale *is_stale, Error *error);
