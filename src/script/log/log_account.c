#include "script/log/log_account.h"

#include "base/arrays.h"
#include "script/script.h"

void log_account_clear(LogAccount *account) {
    arrfree(account->templates);
    arrfree(account->unread);
    arrfree(account->totals);
    arrfree(account->failure_figures);
    arrfree(account->tasks);
    arrfree(account->unseen);
    arrfree(account->repeats);
    for_each (run, account->other_runs)
        script_destroy(*run);
    arrfree(account->other_runs);
    script_destroy(account->c_library);
    *account = (LogAccount){0};
}
