#include "window/sdl/screen.h"

#include "base/arrays.h"
#include "base/os/os.h"

#include <SDL.h>

enum { LEAST_WIDTH = 320, LEAST_HEIGHT = 240 };

struct Screen {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    Canvas canvas;
    bool is_full;
    SDL_Rect windowed; /* Where it was before it was stretched by hand; else empty. */
};

static bool is_x11(void) {
    return strcmp(SDL_GetCurrentVideoDriver(), "x11") == 0;
}

/* SDL before 2.0.22 takes its driver only from the environment, and only one. */
static bool start_video(void) {
    const char *asked = SDL_getenv("SDL_VIDEODRIVER"), *const *driver = os_video_drivers();
    if ((asked && *asked) || !driver)
        return SDL_Init(SDL_INIT_VIDEO) == 0;
    for (; *driver; driver++)
        if (SDL_setenv("SDL_VIDEODRIVER", *driver, true) == 0 && SDL_Init(SDL_INIT_VIDEO) == 0)
            return true;
    return false;
}

bool screen_connect(Error *error) {
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (!start_video()) {
        error_set(error, "there is no display to open a window on");
        return error_hint(error, "heapreel render needs none: it writes a GIF or PNG files");
    }
    /* X11 takes a finished picture as it is; OpenGL would only slow the start, and remote use. */
    if (is_x11()) {
        SDL_SetHint(SDL_HINT_RENDER_DRIVER, "software");
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    }
    return true;
}

void screen_disconnect(void) {
    SDL_Quit();
}

Screen *screen_open(const char *title, int width, int height, Error *error) {
    Screen *screen = memory_zeroed(1, sizeof *screen);
    screen->window = SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width,
                                      height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    screen->renderer = screen->window ? SDL_CreateRenderer(screen->window, -1, 0) : NULL;
    if (!screen->renderer) {
        error_set(error, "cannot open a window: %s", SDL_GetError());
        screen_close(screen);
        return NULL;
    }
    SDL_SetWindowMinimumSize(screen->window, MIN(width, LEAST_WIDTH), MIN(height, LEAST_HEIGHT));
    return screen;
}

void screen_close(Screen *screen) {
    if (!screen)
        return;
    if (screen->renderer)
        SDL_DestroyRenderer(screen->renderer); /* And with it the texture. */
    if (screen->window)
        SDL_DestroyWindow(screen->window);
    canvas_destroy(&screen->canvas);
    free(screen);
}

Canvas *screen_canvas(Screen *screen) {
    int width = 0, height = 0;
    SDL_GetRendererOutputSize(screen->renderer, &width, &height);
    width = MAX(width, 1);
    height = MAX(height, 1);
    if (width != screen->canvas.width || height != screen->canvas.height) {
        canvas_destroy(&screen->canvas);
        screen->canvas = canvas_create(width, height);
        if (screen->texture)
            SDL_DestroyTexture(screen->texture);
        screen->texture = SDL_CreateTexture(screen->renderer, SDL_PIXELFORMAT_RGB888,
                                            SDL_TEXTUREACCESS_STREAMING, width, height);
    }
    return &screen->canvas;
}

static bool fill_texture(Screen *screen, const Theme *theme) {
    void *pixels = NULL;
    int pitch = 0;
    if (!screen->texture || SDL_LockTexture(screen->texture, NULL, &pixels, &pitch) != 0)
        return false;
    uint32_t colours[256];
    for (size_t i = 0; i < COUNT_OF(colours); i++)
        colours[i] = 0xFFU << 24 | theme->palette[i].red << 16 | theme->palette[i].green << 8 |
                     theme->palette[i].blue;
    const Canvas canvas = screen->canvas;
    for (int y = 0; y < canvas.height; y++) {
        const Colour *indices = canvas.pixels + (size_t)y * canvas.width;
        uint32_t *row = (uint32_t *)((char *)pixels + (size_t)y * pitch);
        for (int x = 0; x < canvas.width; x++)
            row[x] = colours[indices[x]];
    }
    SDL_UnlockTexture(screen->texture);
    return true;
}

bool screen_present(Screen *screen, const Theme *theme, const char *title, Error *error) {
    if (!fill_texture(screen, theme) ||
        SDL_RenderCopy(screen->renderer, screen->texture, NULL, NULL) != 0)
        return error_set(error, "cannot draw in the window: %s", SDL_GetError());
    SDL_RenderPresent(screen->renderer);
    if (strcmp(title, SDL_GetWindowTitle(screen->window)) != 0)
        SDL_SetWindowTitle(screen->window, title);
    return true;
}

static void place(SDL_Window *window, SDL_Rect rect) {
    SDL_SetWindowPosition(window, rect.x, rect.y);
    SDL_SetWindowSize(window, rect.w, rect.h);
}

/* On X11 full screen is a request to the window manager. Without one, as on a kiosk, SDL would
 * report the new size while the window kept the old. */
static void stretch_if_unmanaged(Screen *screen) {
    SDL_Window *window = screen->window;
    SDL_Rect display;
    int title_bar_px = 0;
    SDL_GetWindowBordersSize(window, &title_bar_px, NULL, NULL, NULL);
    if (!is_x11() || title_bar_px ||
        SDL_GetDisplayBounds(SDL_GetWindowDisplayIndex(window), &display) != 0)
        return;
    SDL_GetWindowPosition(window, &screen->windowed.x, &screen->windowed.y);
    SDL_GetWindowSize(window, &screen->windowed.w, &screen->windowed.h);
    place(window, display);
}

void screen_set_full(Screen *screen, bool full) {
    if (full == screen->is_full)
        return;
    screen->is_full = full;
    if (full)
        stretch_if_unmanaged(screen);
    SDL_SetWindowFullscreen(screen->window, full ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
    if (!full && screen->windowed.w)
        place(screen->window, screen->windowed);
}

void screen_to_pixels(const Screen *screen, int *x, int *y) {
    int width = 0, height = 0;
    SDL_GetWindowSize(screen->window, &width, &height);
    *x = *x * screen->canvas.width / MAX(width, 1);
    *y = *y * screen->canvas.height / MAX(height, 1);
}
