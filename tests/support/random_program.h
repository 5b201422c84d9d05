/* random_program.h: writes a C program from a seed. Its behaviour is defined if signed arithmetic
 * wraps, and it shows its values as the sizes of requests, through the macro SEE. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* Every name at file scope ends in the seed, but for `main`. */
void random_program_write(FILE *file, uint32_t seed);
