/* images.h: firmware for the emulator's tests, from tests/data/images. */
#pragma once

/* Links FILE.c with the toy kernel as image.elf, in the current folder. `flags` go to GCC. */
void image_build(const char *file, const char *flags);
