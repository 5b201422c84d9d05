/* account.h: when a log has ended, hands on what was read besides its calls. */
#pragma once

#include "log/read/read_lines.h"

/* Ends the runs, and fills the LogAccount of each. Fails if --run names one that the log lacks. */
bool account_finish(LineReader *reader, uint32_t ignored_lines, Error *error);
