#include "script/constant.h"

#include "scenario/machine/evaluate.h"

static Value evaluate_text(Program *program, const char *text) {
    Source *source = &program->scenario;
    text_append(&source->text, text, strlen(text));
    lexer_scan(&source->lexer, source->text, 0, (uint32_t)arrlenu(source->text), &source->tokens);
    return evaluate_tokens(program, source->tokens, arrlenu(source->tokens), 0);
}

bool constant_evaluate(const char *text, uint64_t *value, Error *error) {
    Settings settings = {0};
    settings_put(&settings, SETTING_TARGET, TARGET_HOST64, ORIGIN_DEFAULT);
    Script *script = script_create("", &settings);
    Program *program = program_create(script, error);
    Value result = evaluate_text(program, text);
    bool ok = program_runs(program) && result.kind == VALUE_INTEGER;
    bool negative = value_is_negative(result);
    *value = (uint64_t)result.number;
    program_destroy(program);
    script_destroy(script);
    if (!ok)
        return error_set(error, "\"%.100s\" is not a whole number, such as 10240, 0x2800 or 10K",
                         text);
    return !negative || error_set(error, "%.100s is negative", text);
}
