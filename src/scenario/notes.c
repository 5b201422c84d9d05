#include "scenario/notes.h"

#include "scenario/chip_link.h"
#include "scenario/kernel/objects.h"

enum { MOST_NAMES = 20 };

static void append_names(Program *program, char *note, size_t capacity, const char *heading,
                         const Symbol *names) {
    if (!arrlen(names))
        return;
    format_append(note, capacity, "%s%s: ", *note ? "; " : "skipped ", heading);
    for (ptrdiff_t i = 0; i < MIN(arrlen(names), MOST_NAMES); i++)
        format_append(note, capacity, "%s%.40s", i ? ", " : "", spelling(program, names[i]));
    if (arrlen(names) > MOST_NAMES)
        format_append(note, capacity, " and %td more", arrlen(names) - MOST_NAMES);
}

static void note_skipped(Program *program) {
    char note[1024] = "";
    Symbol *uncalled = NULL, *missed = NULL;
    for_each (function, program->functions) {
        if ((*function)->called)
            continue;
        if (program->operations < program->operation_limit)
            function_survey(program, *function);
        if ((*function)->acts)
            arrput(missed, (*function)->name);
        else
            arrput(uncalled, (*function)->name);
    }
    append_names(program, note, sizeof note, "the heap calls in functions that nothing calls",
                 missed);
    if (missed && kernel_is_running(program))
        format_append(note, sizeof note,
                      " (creating a task does not run its function; to see them, call it after the "
                      "scheduler's start)");
    append_names(program, note, sizeof note, "calls that are taken to touch no heap",
                 program->skipped);
    append_names(program, note, sizeof note, "functions that are never called", uncalled);
    if (*note)
        script_note(program->script, "%s", note);
    arrfree(uncalled);
    arrfree(missed);
    if (symbol_at(program, symbols_find(&program->symbols, "MX_FREERTOS_Init"))->skipped &&
        !script_call_count(program->script))
        script_note(program->script,
                    "MX_FREERTOS_Init is in another file: give heapreel freertos.c");
}

/* `heap = 2048` is good C, and sets nothing. */
static void note_assigned_settings(Program *program) {
    static const SettingId likely[] = {SETTING_SCHEME, SETTING_HEAP,  SETTING_TITLE,
                                       SETTING_TARGET, SETTING_ALIGN, SETTING_SEED};
    for (size_t i = 0; i < COUNT_OF(likely); i++) {
        const char *name = setting_info(likely[i])->name;
        CellId id = symbol_at(program, symbols_find(&program->symbols, name))->global;
        const Cell *cell = cell_at(program, id);
        if (id && !cell->type && !cell->first_child && cell->value.kind != VALUE_BLOCK &&
            !value_is_null(cell->value) && !settings_given(&program->script->settings, likely[i]))
            script_note(program->script,
                        "\"%s = ...\" assigns to a variable; to set the %s, leave out the =", name,
                        name);
    }
}

static void note_unused_flags(Program *program) {
    for_each (flag, program->script->settings.of[SETTING_DEFINE].texts) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*flag, "=( "), *flag);
        const Macro *macro = symbol_at(program, symbols_find(&program->symbols, name))->macro;
        if (macro && !macro->used)
            script_note(program->script, "-D %s has no effect: the scenario never uses %s", name,
                        name);
    }
}

void remarks_add(Program *program) {
    note_skipped(program);
    note_assigned_settings(program);
    note_unused_flags(program);
    if (program->uses_c_library && program->uses_freertos && !chip_link_is_active(program))
        script_note(program->script,
                    "malloc and pvPortMalloc share one heap here, but a chip has two: the C "
                    "library's and FreeRTOS's ucHeap (unless it uses heap_3)");
}
