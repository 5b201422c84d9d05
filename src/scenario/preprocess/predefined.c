#include "scenario/preprocess/predefined.h"

#include "scenario/kernel/options.h"

/* These are variables and not macros, so that a scenario may declare them again. */
static const struct {
    const char *name;
    int64_t number;
} constants[] = {
    {"NULL", 0},
    {"nullptr", 0},
    {"false", 0},
    {"true", 1},
    {"FALSE", 0},
    {"TRUE", 1},
    {"pdFALSE", 0},
    {"pdTRUE", 1},
    {"pdFAIL", 0},
    {"pdPASS", 1},
    {"osOK", 0},
    {"osKernelInactive", 0},
    {"osKernelReady", 1},
    {"osKernelRunning", 2},
    {"errCOULD_NOT_ALLOCATE_REQUIRED_MEMORY", -1},
    {"CHAR_BIT", 8},
    {"UINT8_MAX", 255},
    {"UINT16_MAX", UINT16_MAX},
    {"INT16_MAX", 32767},
    {"INT32_MAX", INT32_MAX},
    {"UINT32_MAX", UINT32_MAX},
    {"RAND_MAX", INT32_MAX},
    {"tskIDLE_PRIORITY", 0},
};

static const char *const handle_types[] = {
    "TaskHandle_t",       "QueueHandle_t",        "SemaphoreHandle_t",     "TimerHandle_t",
    "EventGroupHandle_t", "StreamBufferHandle_t", "MessageBufferHandle_t", "QueueSetHandle_t",
    "osThreadId_t",       "osMessageQueueId_t",   "osMutexId_t",           "osSemaphoreId_t",
    "osTimerId_t",        "osEventFlagsId_t",
};

void predefine(Program *program) {
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        Symbol name = intern_name(program, constants[i].name);
        CellId cell = cell_create(program, name, value_integer(constants[i].number));
        cell_at(program, cell)->flags = CELL_PREDEFINED;
        symbol_at(program, name)->global = cell;
    }
    for (size_t i = 0; i < COUNT_OF(handle_types); i++) {
        Symbol name = intern_name(program, handle_types[i]);
        symbol_at(program, name)->type = type_pointer_to(&program->types, NULL);
    }
}

Value predefined_setting(Program *program, Symbol name) {
    const Settings *settings = &program->script->settings;
    if (is_spelt(program, name, "SIZE_MAX") || is_spelt(program, name, "portMAX_DELAY"))
        return value_convert(program, value_integer(-1), &program->types.basic[BASIC_SIZE]);
    SettingId id = is_spelt(program, name, HEAP_SIZE_OPTION)       ? SETTING_HEAP
                   : is_spelt(program, name, "portBYTE_ALIGNMENT") ? SETTING_ALIGN
                                                                   : SETTING_COUNT;
    /* All panels make the same requests, so a list of values cannot stand for one. */
    if (id == SETTING_COUNT || settings->of[id].count > 1 ||
        program->source->origin == MACRO_CONFIG)
        return value_unknown(name, REASON_UNDEFINED);
    return value_integer((int64_t)settings_value(settings, id));
}
