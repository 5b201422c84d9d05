/* log.h: logs of calls, in any wording. reader.h declares log_reader. */
#pragma once

#include <stddef.h>

/* The names that --from takes for one format of log, in turn, then NULL. */
const char *log_format_name(size_t index);
