/* stream_thread.h: drains a pipe or a serial port on a thread of its own, so that the writer never
 * waits for the window. Only a backlog of MOST_BACKLOG_BYTES that are still unread holds it up. */
#pragma once

#include "base/os/os.h"

enum { MOST_BACKLOG_BYTES = 32 << 20 };

typedef struct StreamThread StreamThread;

/* Takes over the stream, even if it fails. Unless `copy_path` is NULL, every byte also goes to
 * that file, which must be new; the path is borrowed. */
StreamThread *stream_thread_start(OsStream *stream, const char *copy_path, Error *error);
void stream_thread_stop(StreamThread *thread); /* Accepts NULL. */

/* Like os_stream_read, but never waits. *bytes is borrowed until the next call. */
OsRead stream_thread_read(StreamThread *thread, size_t most_bytes, const char **bytes,
                          size_t *length, Error *error);
/* After OS_READ_END: goes on with the next writer. False unless it is a FIFO with a name. */
bool stream_thread_resume(StreamThread *thread);
