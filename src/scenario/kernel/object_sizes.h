/* object_sizes.h: the sizes of the kernel's control blocks under the current options. */
#pragma once

#include "scenario/program.h"

/* The releases in which a size last differed: 10.4.0 brought arrays of notifications, 10.5.0 a
 * stream buffer's callbacks, and 11.1.0 its notification index. */
enum { ERA_COUNT = 4 };
extern const Kernel era_ends[ERA_COUNT - 1];

typedef struct {
    uint64_t bytes[ERA_COUNT]; /* Oldest first. */
} EraSizes;

/* A setting, or else the measured size. If it cannot be told the program fails at `offset`. */
EraSizes control_block_size(Program *program, ObjectKind kind, uint32_t offset);
