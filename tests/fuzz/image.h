/* image.h: takes any bytes through the emulator's loader and graph. If the last byte of the ELF
 * identification, which is padding, is odd, the image is also run for a moment. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FUZZ_RUN_BYTE = 15 };

bool fuzz_image(const uint8_t *bytes, size_t length); /* False if it was refused. */
