/* transcript.h: what a scenario does, in a line that a test can spell out.
 *
 * "a=24" is a request, "-a" a free, and "!a" a block losing its last name. `settings` is like
 * "target=avr define=N=3", or "". Results are valid until the next call. */
#pragma once

#include "input/input.h"
#include "support/check.h"

/* The defaults, and then these as flags. */
void transcript_settings(Settings *settings, const char *text);
/* Fails the test if the scenario is refused. The caller destroys the Input. */
Input *transcript_load(const char *scenario, const char *settings);
const char *transcript_of_script(const Script *script);
const char *transcript(const char *scenario, const char *settings);
/* All its notes, one to a line. */
const char *transcript_notes(const char *scenario, const char *settings);
/* "LINE:COLUMN: message; hint". Fails the test if the scenario is accepted. */
const char *transcript_error(const char *scenario, const char *settings);

#define assert_does(scenario, expected) assert_string_equal(transcript(scenario, ""), expected)
#define assert_refused(scenario, part) assert_contains(transcript_error(scenario, ""), part)
