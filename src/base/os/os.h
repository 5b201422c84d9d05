/* os.h: every call to the operating system beyond C's stdio. Each platform has one file here. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Reading. */

typedef enum { OS_STREAM_FILE, OS_STREAM_PIPE, OS_STREAM_SERIAL } OsStreamKind;
typedef struct OsStream OsStream;

/* Opens a file, a FIFO, a serial port or standard input ("-"), without waiting for a writer. A
 * serial port is put in raw mode, at `baud` unless that is 0. */
OsStream *os_stream_open(const char *path, uint32_t baud, Error *error);
void os_stream_close(OsStream *stream); /* Accepts NULL. Gives a port its old settings back. */
OsStreamKind os_stream_kind(const OsStream *stream);

typedef enum {
    OS_READ_BYTES,
    OS_READ_NOT_YET, /* Nothing came in time. */
    OS_READ_END,     /* The writer left or the port was unplugged. A file may still grow. */
    OS_READ_FAILED
} OsRead;
enum { OS_WAIT_FOREVER = -1 };
/* Reads what has come, waiting at most wait_ms for the first byte. Sets *length. */
OsRead os_stream_read(OsStream *stream, char *buffer, size_t capacity, size_t *length, int wait_ms,
                      Error *error);
/* After OS_READ_END: if it is a FIFO with a name, gets ready for its next writer. Else false. */
bool os_stream_resume(OsStream *stream);

/* Paths. "/" separates names on every platform, and may not be the only character that does. */

bool os_is_separator(char character);
const char *os_path_name(const char *path);   /* The part after the last separator. */
size_t os_path_root_length(const char *path); /* Of "/" or "C:\\"; 0 if the path is relative. */

/* Files and folders. Links are followed. */

typedef enum { OS_MISSING, OS_FILE, OS_FOLDER, OS_SPECIAL } OsFileKind;
typedef struct {
    OsFileKind kind;
    uint64_t device, number; /* Together, which file it is. */
    uint64_t size_bytes;
    int64_t changed_ns;
} OsStamp;

OsStamp os_stamp(const char *path); /* "-" is standard input. */
bool os_stamp_same_file(OsStamp a, OsStamp b);
bool os_stamp_equal(OsStamp a, OsStamp b); /* The same file, unchanged; or both are missing. */

/* The absolute path with no link in it, or NULL if there is no such file. The caller frees it. */
char *os_real_path(const char *path);
bool os_make_folder(const char *path, Error *error);
/* Makes a hidden folder with an unused name inside `parent`. The caller frees its path. If it is
 * still there when the program exits, as after running out of memory, it is removed. */
char *os_make_temporary_folder(const char *parent, Error *error);
void os_list_folder(const char *path, void (*visit)(void *context, const char *name),
                    void *context);
/* Replaces `to` in one step, keeping its permissions. */
bool os_rename(const char *from, const char *to, Error *error);
/* Both do what they can. The second also removes the files in the folder. */
void os_remove(const char *path);
void os_remove_folder(const char *path);

/* Other programs. */

typedef struct OsChild OsChild;

/* Starts arguments[0] from the PATH, with no shell; NULL ends the list. What it prints is kept. */
OsChild *os_child_start(const char *const *arguments, Error *error);
/* To its standard input. False if it no longer reads, or on an interrupt. */
bool os_child_write(OsChild *child, const void *bytes, size_t length);
/* Closes its input, waits for it and frees it. False unless it succeeded; the error then quotes
 * what it printed. */
bool os_child_finish(OsChild *child, Error *error);
void os_child_kill(OsChild *child); /* Ends it at once and frees it. Accepts NULL. */

/* Signals. */

/* From now on Ctrl-C, a hang-up or a request to terminate only sets a flag, and a closed pipe or a
 * file size limit only fails the write, so that there is time to clean up. */
void os_catch_interrupts(void);
bool os_interrupted(void);
/* If an interrupt was caught, ends the program by that signal, as the shell expects. */
void os_obey_interrupt(void);

/* The machine. */

extern const char os_install_command[]; /* For hints: "apt install". */
/* SDL's video drivers that show a window, with commas between; NULL leaves the choice to SDL. */
const char *os_video_drivers(void);
bool os_is_terminal(FILE *stream);
double os_clock_s(void); /* From an arbitrary start; it never goes back. */
int os_core_count(void); /* Those that this process may use. */
/* Whether the program has half of the machine's memory or of its `ulimit -v`, so that its arrays
 * might not double once more. */
bool os_memory_runs_short(void);
/* Asks for huge pages behind an allocation of megabytes, which then takes far fewer page faults. It
 * is only advice, and the system may ignore it. */
void os_expect_large(void *memory, size_t size_bytes);
