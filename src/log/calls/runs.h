/* runs.h: splits a log's entries at its reboots, and leaves the chosen run in the Script: the one
 * that --run names, else the first with a failure, else the last. */
#pragma once

#include "log/calls/pairing.h"

typedef struct Runs Runs;

/* Empties the Script, whose LogFacts already describe the format. Each run starts from `settings`,
 * which are copied. */
Runs *runs_create(Script *script, const Settings *settings);
void runs_destroy(Runs *runs); /* Accepts NULL. */

bool runs_add(Runs *runs, const Entry *entry, Error *error);
/* The log itself says that a run begins. `settings`, if not NULL, are the new run's; copied. */
bool runs_announce(Runs *runs, const Settings *settings, Error *error);
/* Fails if --run names a run that the log lacks. */
bool runs_finish(Runs *runs, Error *error);

/* Of the chosen run. */
const LogFindings *runs_findings(const Runs *runs);
