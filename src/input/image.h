/* image.h: an ELF file as an input. heapreel-run runs it, and its trace is read like any other. */
#pragma once

#include "script/reader.h"

/* With --view chip, or if the image cannot be run, which a note then tells, it is read as a map. */
extern const Reader image_reader;

/* Appends the trace to an stb_ds array. The error has no place. */
bool image_trace(const char *bytes, size_t length, const Settings *settings, char **trace,
                 Error *error);
