#include "window/source/stream_thread.h"

#include "base/arrays.h"

#include <SDL.h>
#include <errno.h>

enum { PIECE_BYTES = 64 << 10, STOP_CHECK_MS = 100, BACKLOG_WAIT_MS = 5 };

struct StreamThread {
    OsStream *stream;
    FILE *copy; /* Or NULL. */
    const char *copy_path;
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
static size_t hand_over(StreamThread *thread, const char *bytes, size_t length, OsRead read) {
    SDL_LockMutex(thread->lock);
    if (length)
        memcpy(arraddnptr(thread->backlog, length), bytes, length);
    thread->state = read == OS_READ_BYTES ? OS_READ_NOT_YET : read;
    size_t backlog_bytes = arrlenu(thread->backlog);
    SDL_UnlockMutex(thread->lock);
    return backlog_bytes;
}

static bool cannot_keep(const StreamThread *thread, Error *error) {
    bool exists = errno == EEXIST;
    error_set(error, "cannot save the stream: %s", exists ? "this file exists" : strerror(errno));
    if (exists)
        error_hint(error,
                   "a recording cannot be made again, so --save replaces none; give a new name");
    return error_place(error, thread->copy_path, 0);
}

/* At once, so that the file is whole however the program ends. */
static bool keep(StreamThread *thread, const char *bytes, size_t length) {
    return !thread->copy ||
           (fwrite(bytes, 1, length, thread->copy) == length && fflush(thread->copy) == 0) ||
           cannot_keep(thread, &thread->error);
}

static int drain(void *context) {
    StreamThread *thread = context;
    char bytes[PIECE_BYTES];
    size_t backlog_bytes = 0;
    while (!SDL_AtomicGet(&thread->stopping)) {
        size_t length = 0;
        OsRead read = OS_READ_NOT_YET;
        if (backlog_bytes + sizeof bytes < MOST_BACKLOG_BYTES)
            read = os_stream_read(thread->stream, bytes, sizeof bytes, &length, STOP_CHECK_MS,
                                  &thread->error);
        else
            SDL_Delay(BACKLOG_WAIT_MS);
        if (length && !keep(thread, bytes, length))
            read = OS_READ_FAILED;
        backlog_bytes = hand_over(thread, bytes, length, read);
        if (read == OS_READ_END || read == OS_READ_FAILED)
            break;
    }
    return 0;
}

static bool start_thread(StreamThread *thread) {
    thread->state = OS_READ_NOT_YET;
    thread->thread = SDL_CreateThread(drain, "heapreel input", thread);
    return thread->thread != NULL;
}

StreamThread *stream_thread_start(OsStream *stream, const char *copy_path, Error *error) {
    StreamThread *thread = memory_zeroed(1, sizeof *thread);
    *thread =
        (StreamThread){stream, .copy_path = copy_path, .lock = memory_checked(SDL_CreateMutex())};
    thread->copy = copy_path ? fopen(copy_path, "wbx") : NULL;
    if (copy_path && !thread->copy)
        cannot_keep(thread, error);
    else if (start_thread(thread))
        return thread;
    else
        error_set(error, "cannot start a thread: %s", SDL_GetError());
    stream_thread_stop(thread);
    return NULL;
}

bool stream_thread_resume(StreamThread *thread) {
    SDL_WaitThread(thread->thread, NULL);
    thread->thread = NULL;
    return os_stream_resume(thread->stream) && start_thread(thread);
}

void stream_thread_stop(StreamThread *thread) {
    if (!thread)
        return;
    SDL_AtomicSet(&thread->stopping, true);
    SDL_WaitThread(thread->thread, NULL);
    SDL_DestroyMutex(thread->lock);
    os_stream_close(thread->stream);
    if (thread->copy)
        fclose(thread->copy);
    arrfree(thread->backlog);
    arrfree(thread->taken);
    free(thread);
}

OsRead stream_thread_read(StreamThread *thread, size_t most_bytes, const char **bytes,
                          size_t *length, Error *error) {
    OsRead state = OS_READ_NOT_YET;
    if (thread->taken_done == arrlenu(thread->taken)) {
        arrfree(thread->taken);
        thread->taken_done = 0;
        SDL_LockMutex(thread->lock);
        thread->taken = thread->backlog;
        thread->backlog = NULL;
        state = thread->state;
        SDL_UnlockMutex(thread->lock);
    }
    *length = MIN(arrlenu(thread->taken) - thread->taken_done, most_bytes);
    *bytes = *length ? thread->taken + thread->taken_done : "";
    thread->taken_done += *length;
    if (*length)
        return OS_READ_BYTES;
    if (state == OS_READ_FAILED)
        *error = thread->error;
    return state;
}
