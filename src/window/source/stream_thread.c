#include "window/source/stream_thread.h"

#include "base/arrays.h"

#include <SDL.h>

enum { PIECE_BYTES = 64 << 10, STOP_CHECK_MS = 100, BACKLOG_WAIT_MS = 5 };

struct Tap {
    OsStream *stream;
    SDL_Thread *thread;
    SDL_atomic_t stopping;
    char *taken; /* stb_ds: what the reader is working through. */
    size_t taken_done;
    SDL_mutex *lock; /* Guards what follows. */
    char *backlog;   /* stb_ds. */
    OsRead state;    /* What comes after the backlog. */
    Error error;
};

/* Returns the backlog's new length. */
static size_t hand_over(Tap *tap, const char *bytes, size_t length, OsRead read) {
    SDL_LockMutex(tap->lock);
    if (length)
        memcpy(arraddnptr(tap->backlog, length), bytes, length);
    tap->state = read == OS_READ_BYTES ? OS_READ_NOT_YET : read;
    size_t backlog_bytes = arrlenu(tap->backlog);
    SDL_UnlockMutex(tap->lock);
    return backlog_bytes;
}

static int drain(void *context) {
    Tap *tap = context;
    char bytes[PIECE_BYTES];
    size_t backlog_bytes = 0;
    while (!SDL_AtomicGet(&tap->stopping)) {
        size_t length = 0;
        OsRead read = OS_READ_NOT_YET;
        if (backlog_bytes + sizeof bytes < MOST_BACKLOG_BYTES)
            read = os_stream_read(tap->stream, bytes, sizeof bytes, &length, STOP_CHECK_MS,
                                  &tap->error);
        else
            SDL_Delay(BACKLOG_WAIT_MS);
        backlog_bytes = hand_over(tap, bytes, length, read);
        if (read == OS_READ_END || read == OS_READ_FAILED)
            break;
    }
    return 0;
}

static bool start_thread(Tap *tap) {
    tap->state = OS_READ_NOT_YET;
    tap->thread = SDL_CreateThread(drain, "heapreel input", tap);
    return tap->thread != NULL;
}

Tap *tap_start(OsStream *stream, Error *error) {
    Tap *tap = memory_zeroed(1, sizeof *tap);
    *tap = (Tap){stream, .lock = memory_checked(SDL_CreateMutex())};
    if (start_thread(tap))
        return tap;
    error_set(error, "cannot start a thread: %s", SDL_GetError());
    tap_stop(tap);
    return NULL;
}

bool tap_resume(Tap *tap) {
    SDL_WaitThread(tap->thread, NULL);
    tap->thread = NULL;
    return os_stream_resume(tap->stream) && start_thread(tap);
}

void tap_stop(Tap *tap) {
    if (!tap)
        return;
    SDL_AtomicSet(&tap->stopping, true);
    SDL_WaitThread(tap->thread, NULL);
    SDL_DestroyMutex(tap->lock);
    os_stream_close(tap->stream);
    arrfree(tap->backlog);
    arrfree(tap->taken);
    free(tap);
}

OsRead tap_read(Tap *tap, size_t most_bytes, const char **bytes, size_t *length, Error *error) {
    OsRead state = OS_READ_NOT_YET;
    if (tap->taken_done == arrlenu(tap->taken)) {
        arrfree(tap->taken);
        tap->taken_done = 0;
        SDL_LockMutex(tap->lock);
        tap->taken = tap->backlog;
        tap->backlog = NULL;
        state = tap->state;
        SDL_UnlockMutex(tap->lock);
    }
    *length = MIN(arrlenu(tap->taken) - tap->taken_done, most_bytes);
    *bytes = *length ? tap->taken + tap->taken_done : "";
    tap->taken_done += *length;
    if (*length)
        return OS_READ_BYTES;
    if (state == OS_READ_FAILED)
        *error = tap->error;
    return state;
}
