/* export.h: a Story as a GIF, a video, a web page, PNG files, a PDF or an SVG. Whatever goes wrong,
 * an earlier export at the same place stays whole and no partial file is left. */
#pragma once

#include "draw/picture.h"

typedef enum {
    EXPORT_GIF,
    EXPORT_MP4,
    EXPORT_HTML,
    EXPORT_PNG,
    EXPORT_SVG,
    EXPORT_PDF,
    EXPORT_PDF_PAGE, /* One picture, as a figure. */
    EXPORT_FRAMES,
    EXPORT_STILLS
} ExportKind;

typedef struct {
    ExportKind kind;
    const char *path;          /* A folder for frames and stills. Missing folders are made. */
    const char *const *inputs; /* Paths that must not be replaced, up to a NULL; may be NULL. */
    const Story *story;
    View view;
    int width, height;
    Moment moment; /* What an export of one picture shows. */
    /* Called on the caller's thread after each frame; false gives up. May be NULL. */
    bool (*progress)(void *context, size_t frames_done, size_t frame_count);
    void *context;
} Export;

typedef struct {
    uint32_t frame_count; /* At the constant rate; for a folder or PDF, its files or pages. */
    double length_s;      /* 0 unless it is an animation. */
    Error warning;        /* No font has a character of a log or map; else no message. */
} ExportResult;

bool export_is_one_picture(ExportKind kind);
/* An export of the whole story, at the size and with the view that its settings ask for. */
Export export_from_settings(const Story *story, ExportKind kind, const char *path);
/* Call it on the main thread. An interrupt (see os_catch_interrupts) makes it fail. */
bool export_run(const Export *export, ExportResult *result, Error *error);

typedef struct {
    char text[400];
} ExportName;
/* The default path without its extension: "out/NAME", with the schemes if a flag chose them. */
ExportName export_default_name(const Script *script);
