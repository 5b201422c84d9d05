#include "base/progress.h"

#include "base/os/os.h"

#include <math.h>

static const double quiet_s = 0.3, refresh_s = 0.1;

Progress progress_start(const char *activity) {
    return (Progress){activity, os_is_terminal(stderr) ? os_clock_s() + quiet_s : INFINITY};
}

void progress_show(Progress *progress, double fraction_done) {
    if (os_clock_s() < progress->due_s)
        return;
    fprintf(stderr, "\r%s: %d%%\033[K", progress->activity, (int)(fraction_done * 100));
    progress->due_s = os_clock_s() + refresh_s;
    progress->is_shown = true;
}

void progress_end(const Progress *progress) {
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
}
