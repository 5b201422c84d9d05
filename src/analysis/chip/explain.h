/* explain.h: what a stage of a described chip did, in a sentence with its numbers. */
#pragma once

#include "analysis/chip/stack.h"
#include "analysis/explain/explain.h"

/* `call` is a CALL_STAGE, or NO_CALL for the chip before the first step. */
Explanation chip_explain_stage(const Reel *reel, uint32_t call, Language language);
Explanation chip_explain_overflow(const Reel *reel, const Overflow *overflow, Language language);
/* The same damage, once the step that did it has passed. */
Explanation chip_explain_damage(const Overflow *overflow, Language language);

/* ".data", "stack" */
const char *chip_variable_home(const Chip *chip, const Variable *variable, Language language);
/* A stage, or a call in whichever heap served it. */
Explanation chip_explain_step(const Reel *reel, uint32_t call, Language language);
