/* dump.h: what `report` and `log` say of a dump, and of the tasks of an image. */
#pragma once

#include "cli/print/json.h"
#include "script/timeline.h"

/* Damage and lost blocks; or that there are none. */
void dump_print_findings(const Timeline *timeline);
/* The tables of tasks and kernel objects. Nothing for an input that has neither. */
void dump_print_tables(const Script *script);
/* Every block, for `log`. */
void dump_print_blocks(const Timeline *timeline, bool as_csv);

void dump_put_faults(json_object *faults, const Timeline *timeline);
/* `tasks` of a dump or an image, and a dump's `objects`, `blocks` and `unreachable`. */
void dump_put_contents(json_object *heap, const Timeline *timeline);
