/* stream_thread.c: a stream without a thread. The page takes in the bytes as they come, and keeps
 * them. */
#include "window/source/stream_thread.h"

#include "base/arrays.h"

struct StreamThread {
    OsStream *stream;
    char bytes[256 << 10];
};

StreamThread *stream_thread_start(OsStream *stream, const char *copy_path, Error *error) {
    (void)copy_path, (void)error;
    StreamThread *thread = memory_zeroed(1, sizeof *thread);
    thread->stream = stream;
    return thread;
}

void stream_thread_stop(StreamThread *thread) {
    if (thread)
        os_stream_close(thread->stream);
    free(thread);
}

OsRead stream_thread_read(StreamThread *thread, size_t most_bytes, const char **bytes,
                          size_t *length, Error *error) {
    *bytes = thread->bytes;
    return os_stream_read(thread->stream, thread->bytes, MIN(most_bytes, sizeof thread->bytes),
                          length, 0, error);
}

bool stream_thread_resume(StreamThread *thread) {
    (void)thread;
    return false;
}
