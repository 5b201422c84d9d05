#include "input/config.h"

bool config_apply(Script *script, Error *error) {
    return !settings_text(&script->settings, SETTING_CONFIG) ||
           error_set(error, "--config cannot be read yet");
}
