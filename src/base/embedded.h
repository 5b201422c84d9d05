/* embedded.h: files that the build compiles into the binary (see cmake/Embed.cmake). */
#pragma once

typedef struct {
    const char *name; /* Without folder and extension; NULL ends a table. */
    const char *start;
    const char *end; /* A terminator stands here, so that a text file is also a string. */
} EmbeddedFile;

extern const EmbeddedFile embedded_faces[];
extern const EmbeddedFile embedded_headers[]; /* What a scenario is taken to include. */
extern const EmbeddedFile embedded_lessons[];
extern const EmbeddedFile embedded_page[]; /* The HTML export's markup, then its script. */
