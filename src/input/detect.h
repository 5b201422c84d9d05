/* detect.h: tells a scenario from a log. Each line is a vote. */
#pragma once

#include "base/text/sniff.h"

typedef struct Votes Votes;

Votes *votes_create(void);
void votes_destroy(Votes *votes); /* Accepts NULL. */
void votes_add(Votes *votes, Slice whole_lines);
bool votes_favour_scenario(const Votes *votes);
/* Whether there is a statement that allocates or frees, which chatter is unlikely to imitate. */
bool votes_include_statement(const Votes *votes);
