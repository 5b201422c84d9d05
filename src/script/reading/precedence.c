#include "script/reading/precedence.h"

void precedence_note(Script *script, SettingId id, const Setting *a, const Setting *b) {
    const Setting *weak = a->origin < b->origin ? a : b, *strong = weak == a ? b : a;
    if (weak->origin < ORIGIN_INPUT || strong->origin == ORIGIN_FLAG ||
        weak->origin == strong->origin ||
        (weak->count == 1 && weak->values[0] == strong->values[0]))
        return;
    const char *files[] = {[ORIGIN_INPUT] = script->file,
                           [ORIGIN_CONFIG] = settings_text(&script->settings, SETTING_CONFIG),
                           [ORIGIN_MAP] = settings_text(&script->settings, SETTING_MAP)};
    Figure (*format)(uint64_t) = id == SETTING_BASE ? format_address : format_bytes;
    script_note(script, "%s gives %s %s, which overrides the %s of %s",
                files[strong->origin] ? files[strong->origin] : "-D", setting_info(id)->name,
                format(strong->values[0]).text, format(weak->values[0]).text,
                files[weak->origin] ? files[weak->origin] : "-D");
}
