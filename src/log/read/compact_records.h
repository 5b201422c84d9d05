/* compact_records.h: expands the firmware header's compact records (docs/host.md) into lines of the
 * text trace, which the reader then takes as if they stood in the record's place.
 *
 * After a late start or a long gap, records are held back until the firmware repeats what it takes
 * to read them. */
#pragma once

#include "base/text/regex.h"

/* Only a line that holds this byte is offered to compact_records_expand. */
enum { COMPACT_RECORD_MARK = '~' };

/* What one record leaves for the next, such as its number. */
typedef struct CompactRecords CompactRecords;

CompactRecords *compact_records_create(void);
void compact_records_destroy(CompactRecords *records); /* Accepts NULL. */

/* Appends whole lines, each ending in \n, to the stb_ds array *text. Each line of a log is offered
 * once, in order. False if it holds no record, and is to be read as any other line. */
bool compact_records_expand(CompactRecords *records, Slice line, char **text);
/* At the end of the log: appends what can be told of the records that are still held back. */
void compact_records_finish(CompactRecords *records, char **text);
