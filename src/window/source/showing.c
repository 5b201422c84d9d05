#include "window/source/showing.h"

static void drop_drawing(Showing *showing) {
    picture_destroy(showing->picture);
    story_destroy(showing->story);
    reel_destroy(showing->reel);
    *showing = (Showing){showing->input, showing->live};
}

static bool update_story(Showing *showing, Error *error) {
    if (showing->reel) {
        if (!reel_update(showing->reel, error))
            return false;
        story_update(showing->story);
        return true;
    }
    showing->reel = reel_create(input_script(showing->input), error);
    showing->story = showing->reel ? story_create(showing->reel, showing->live) : NULL;
    return showing->story != NULL;
}

/* A stream may name its theme or language after the first picture is up. */
static bool update_picture(Showing *showing, Error *error) {
    const Settings *settings = &showing->reel->script->settings;
    uint64_t theme = settings_value(settings, SETTING_THEME);
    uint64_t language = settings_value(settings, SETTING_LANG);
    if (showing->picture && showing->theme == theme && showing->language == language)
        return true;
    picture_destroy(showing->picture);
    showing->picture = picture_create(showing->story, error);
    showing->theme = theme;
    showing->language = language;
    return showing->picture != NULL;
}

bool showing_update(Showing *showing, Error *error) {
    if (update_story(showing, error) && update_picture(showing, error))
        return true;
    drop_drawing(showing);
    return false;
}

void showing_destroy(Showing *showing) {
    drop_drawing(showing);
    input_destroy(showing->input);
    *showing = (Showing){0};
}
