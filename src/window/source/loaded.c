#include "window/source/loaded.h"

static void drop_drawing(Take *take) {
    picture_destroy(take->picture);
    story_destroy(take->story);
    reel_destroy(take->reel);
    *take = (Take){take->input, take->live};
}

static bool update_story(Take *take, Error *error) {
    if (take->reel) {
        if (!reel_update(take->reel, error))
            return false;
        story_update(take->story);
        return true;
    }
    take->reel = reel_create(input_script(take->input), error);
    take->story = take->reel ? story_create(take->reel, take->live) : NULL;
    return take->story != NULL;
}

/* A stream may name its theme or language after the first picture is up. */
static bool update_picture(Take *take, Error *error) {
    const Settings *settings = &take->reel->script->settings;
    uint64_t theme = settings_value(settings, SETTING_THEME);
    uint64_t language = settings_value(settings, SETTING_LANG);
    if (take->picture && take->theme == theme && take->language == language)
        return true;
    picture_destroy(take->picture);
    take->picture = picture_create(take->story, error);
    take->theme = theme;
    take->language = language;
    return take->picture != NULL;
}

bool take_update(Take *take, Error *error) {
    if (update_story(take, error) && update_picture(take, error))
        return true;
    drop_drawing(take);
    return false;
}

void take_destroy(Take *take) {
    drop_drawing(take);
    input_destroy(take->input);
    *take = (Take){0};
}
