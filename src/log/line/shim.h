#pragma once
#include "script/script.h"
#define SETTING_IGNORE SETTING_UNDEFINE
static inline Script *script_create_beside(const Script *s, const Settings *g) {
    Script *r = script_create(s->file, g);
    r->kind = s->kind;
    r->log = s->log;
    return r;
}
static inline void log_account_clear(LogAccount *a) {
    (void)a;
}
