#include "cli/options.h"

#include "base/arrays.h"

#include <popt.h>

/* What popt returns for an option; 0 means nothing to it. */
enum { OPTION_HELP = 1, OPTION_FLAG, OPTION_SETTING = OPTION_FLAG + MAX_COMMAND_FLAGS };

static struct poptOption *make_table(const Command *command) {
    struct poptOption *table = NULL;
    for (int i = 0; i < MAX_COMMAND_FLAGS && command->flags[i].name; i++) {
        const Flag *flag = &command->flags[i];
        arrput(table, ((struct poptOption){flag->name, flag->letter,
                                           flag->argument ? POPT_ARG_STRING : POPT_ARG_NONE, NULL,
                                           OPTION_FLAG + i, flag->help, flag->argument}));
    }
    for (int id = 0; id < SETTING_COUNT; id++) {
        const SettingInfo *info = setting_info(id);
        if (info->group & command->groups)
            arrput(table,
                   ((struct poptOption){info->name, info->letter,
                                        info->argument ? POPT_ARG_STRING : POPT_ARG_NONE, NULL,
                                        OPTION_SETTING + id, info->help, info->argument}));
    }
    arrput(table, ((struct poptOption){"help", 'h', POPT_ARG_NONE, NULL, OPTION_HELP,
                                       "show this help", NULL}));
    arrput(table, ((struct poptOption){0}));
    return table;
}

void options_print_help(const Command *command) {
    printf("Usage: heapreel %s %s [OPTION...]\n%s.\n\nExamples:\n%s\nOptions (defaults in "
           "brackets):\n",
           command->name, command->operand, command->summary, command->examples);
    struct poptOption *table = make_table(command);
    for (const struct poptOption *option = table; option->longName; option++) {
        char usage[64] = "";
        if (option->shortName)
            format_append(usage, sizeof usage, "-%c, ", option->shortName);
        format_append(usage, sizeof usage, "--%s %s", option->longName,
                      option->argDescrip ? option->argDescrip : "");
        printf("  %-27s %s\n", usage, option->descrip);
    }
    arrfree(table);
}

static char *copy_of(const char *text) {
    return memory_copy_text(text, strlen(text));
}

static bool take_option(int option, const char *value, Arguments *arguments, Error *error) {
    if (option >= OPTION_SETTING)
        return settings_parse(&arguments->settings, option - OPTION_SETTING, value ? value : "on",
                              ORIGIN_FLAG, error);
    free((char *)arguments->flags[option - OPTION_FLAG]);
    arguments->flags[option - OPTION_FLAG] = copy_of(value ? value : "");
    return true;
}

bool options_is_c_source(const char *path) {
    static const char *const endings[] = {".c", ".h", ".cc", ".cpp", ".ino", ".heap"};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    return false;
}

static bool take_operand(const Command *command, poptContext context, Arguments *arguments,
                         Error *error) {
    const char *operand = poptGetArg(context);
    if (operand)
        arguments->operand = copy_of(operand);
    else if (command->operand[0] != '[')
        return error_usage(error, "%s needs %s", command->name, command->operand);
    for (const char *extra; (extra = poptGetArg(context));) {
        if (!strstr(command->operand, "INPUT"))
            return error_usage(error, "\"%s\" is one argument too many", extra);
        if (command != &watch_command && !options_is_c_source(extra)) {
            error_usage(error, "\"%s\" is one argument too many", extra);
            return error_hint(error, "several inputs must be the C files of one program");
        }
        if (!settings_parse(&arguments->settings, SETTING_MORE_INPUTS, extra, ORIGIN_FLAG, error))
            return false;
    }
    return true;
}

bool options_parse(const Command *command, int argc, const char **argv, Arguments *arguments,
                   bool *wants_help, Error *error) {
    *arguments = (Arguments){0};
    settings_init(&arguments->settings);
    struct poptOption *table = make_table(command);
    poptContext context = poptGetContext("heapreel", argc, argv, table, POPT_CONTEXT_NO_EXEC);
    bool ok = true;
    int option = 0;
    while (ok && !*wants_help && (option = poptGetNextOpt(context)) > 0) {
        char *value = poptGetOptArg(context);
        *wants_help = option == OPTION_HELP;
        ok = *wants_help || take_option(option, value, arguments, error);
        free(value);
    }
    if (option < -1)
        ok = error_usage(error, "%s: %s", poptBadOption(context, POPT_BADOPTION_NOALIAS),
                         poptStrerror(option));
    ok = ok && (*wants_help || take_operand(command, context, arguments, error));
    if (!ok && !error->hint[0])
        error_hint(error, "see heapreel %s --help", command->name);
    poptFreeContext(context);
    arrfree(table);
    return ok;
}

void options_destroy(Arguments *arguments) {
    for (size_t i = 0; i < MAX_COMMAND_FLAGS; i++)
        free((char *)arguments->flags[i]);
    free((char *)arguments->operand);
    settings_destroy(&arguments->settings);
}
