/* log.h: logs of calls, in any wording. reader.h declares log_reader.
 *
 *     line -> Layout -> Entry -> Call
 *
 * formats and home_made find a line's LineLayout, once for each shape. The first calls are kept as
 * a sample, from which a Ruling on the log's habits is reached; if it changes, scribe starts again.
 * runs splits the entries at reboots, and ledger pairs frees with allocations. */
#pragma once

#include <stddef.h>

/* The names that --from takes for one format of log, in turn, then NULL. */
const char *log_format_name(size_t index);
