#include "emulator/code/names.h"

#include "base/arrays.h"
#include "emulator/image/image.h"

#include <string.h>

static const struct {
    const char *name;
    NameMeaning meaning;
} exact_names[] = {
    {"main", {DUTY_MAIN}},
    {"__low_level_init"},
    {"__io_putchar"},
    {"__io_getchar"},
    {"__write"},
    {"vApplicationMallocFailedHook", {DUTY_MALLOC_FAILED}},
    {"pvPortMalloc", {DUTY_MALLOC, MAKER_CREATOR}},
    {"vPortFree", {DUTY_FREE, MAKER_KERNEL}},
    {"vPortDefineHeapRegions", {DUTY_DEFINE_REGIONS, MAKER_KERNEL}},
    {"vPortInitialiseBlocks", {DUTY_RESET_HEAP, MAKER_KERNEL}},
    {"vPortHeapResetState", {DUTY_RESET_HEAP, MAKER_KERNEL}},
    {"xPortGetFreeHeapSize", {DUTY_FREE_BYTES, MAKER_KERNEL}},
    {"xPortGetMinimumEverFreeHeapSize", {DUTY_FREE_BYTES, MAKER_KERNEL}},
    {"malloc", {DUTY_C_MALLOC, MAKER_LIBRARY}},
    {"calloc", {DUTY_C_CALLOC, MAKER_LIBRARY}},
    {"realloc", {DUTY_C_REALLOC, MAKER_LIBRARY}},
    {"free", {DUTY_C_FREE, MAKER_LIBRARY}},
    {"_malloc_r", {DUTY_C_MALLOC, MAKER_LIBRARY, 1}},
    {"_calloc_r", {DUTY_C_CALLOC, MAKER_LIBRARY, 1}},
    {"_realloc_r", {DUTY_C_REALLOC, MAKER_LIBRARY, 1}},
    {"_free_r", {DUTY_C_FREE, MAKER_LIBRARY, 1}},
    {"__iar_dlmalloc", {DUTY_C_MALLOC, MAKER_LIBRARY}},
    {"__iar_dlfree", {DUTY_C_FREE, MAKER_LIBRARY}},
    {"xTaskCreate", {DUTY_CREATE_TASK, MAKER_CREATOR}},
    {"xTaskCreateAffinitySet", {DUTY_CREATE_TASK, MAKER_CREATOR}},
    {"xTaskGenericCreate", {DUTY_CREATE_TASK, MAKER_CREATOR}},
    {"xQueueGenericCreate", {DUTY_CREATE_QUEUE, MAKER_CREATOR}},
    {"xQueueCreateMutex", {DUTY_CREATE_MUTEX, MAKER_CREATOR}},
    {"xTimerCreate", {DUTY_CREATE_TIMER, MAKER_CREATOR}},
    {"xEventGroupCreate", {DUTY_CREATE_EVENTS, MAKER_CREATOR}},
    {"xStreamBufferGenericCreate", {DUTY_CREATE_STREAM, MAKER_CREATOR}},
    {"vQueueAddToRegistry", {DUTY_REGISTER_QUEUE, MAKER_KERNEL}},
    {"vTaskDelete", {DUTY_DELETE_TASK, MAKER_KERNEL}},
    {"xQueueReceive", {DUTY_RECEIVE, MAKER_KERNEL}},
    {"xQueueGenericReceive", {DUTY_RECEIVE, MAKER_KERNEL}},
    {"xStreamBufferReceive", {DUTY_RECEIVE, MAKER_KERNEL}},
    {"xQueueSemaphoreTake", {DUTY_AWAIT, MAKER_KERNEL}},
    {"xEventGroupWaitBits", {DUTY_AWAIT, MAKER_KERNEL}},
    {"ulTaskNotifyTake", {DUTY_AWAIT, MAKER_KERNEL}},
    {"ulTaskGenericNotifyTake", {DUTY_AWAIT, MAKER_KERNEL}},
    {"xTaskNotifyWait", {DUTY_AWAIT, MAKER_KERNEL}},
    {"xTaskGenericNotifyWait", {DUTY_AWAIT, MAKER_KERNEL}},
    {"vTaskStartScheduler", {DUTY_START_SCHEDULER, MAKER_CREATOR}},
    {"osKernelStart", {DUTY_START_SCHEDULER, MAKER_CREATOR}},
    {"xPortStartScheduler", {DUTY_START_PORT, MAKER_KERNEL}},
    {"xTaskIncrementTick", {DUTY_COUNT_TICK, MAKER_KERNEL}},
    {"vPortSuppressTicksAndSleep", {DUTY_SUPPRESS_TICKS, MAKER_KERNEL}},
    {"prvIdleTask", {DUTY_IDLE, MAKER_KERNEL}},
    {"__ARM_common_switch8", {DUTY_SWITCH_HELPER, MAKER_LIBRARY}},
    {"__ARM_switch8", {DUTY_SWITCH_HELPER, MAKER_LIBRARY}},
};

/* Whole names: an application's vTaskBlink must never pass for the kernel's. */
static const char creators[] =
    "pvPortCalloc prvCreateTask prvAllocateTCBAndStack prvCreateIdleTasks xTaskCreateRestricted "
    "xTimerCreateTimerTask prvCheckForValidListAndQueue xTimerCreateStatic prvInitialiseNewTimer "
    "xQueueCreateCountingSemaphore xQueueCreateSet xCoRoutineCreate vTaskList vTaskListTasks "
    "vTaskGetRunTimeStats vTaskGetRunTimeStatistics osThreadNew osThreadCreate osThreadEnumerate "
    "osThreadList osTimerNew osTimerCreate osMutexNew osMutexCreate osRecursiveMutexCreate "
    "osSemaphoreNew osSemaphoreCreate osMessageQueueNew osMessageCreate osMailCreate osPoolCreate "
    "osMemoryPoolNew osEventFlagsNew";

static const char kernel_prefixes[] =
    "vPort xPort pvPort pxPort ulPort vList uxList xQueue vQueueDelete vQueueWait uxQueue "
    "xEventGroup vEventGroup xStreamBuffer xTimerGeneric xTimerIs xTimerPend pvTimerGet "
    "xTaskCreate vTaskDelay xTaskDelay vTaskSuspend vTaskResume xTaskResume xTaskGet "
    "uxTask vTaskSwitchContext xTaskGeneric vTaskGeneric ulTask xTaskNotify vTaskNotify "
    "vTaskPlace xTaskRemove vTaskRemove xTaskCheck vTaskPriority xTaskPriority vTaskInternal "
    "vTaskSetTimeOut vTaskEnter vTaskExit eTask prvTimerTask prvProcessTimer prvProcessReceived "
    "prvProcessExpired prvAddCurrentTask prvAddNewTask prvInitialiseNew prvCheckTasksWaiting "
    "prvUnlockQueue prvCopyData prvInsert prvSwitchTimer prvReloadTimer prvHeapInit "
    "prvPortStartFirstTask prvStartFirstTask vStartFirstTask osDelay "
    "osKernel osThread osMutex osSemaphore osMessage osEventFlags osSignal osTimer osMail";

static const char library_prefixes[] =
    "__ ? _call_main _main _printf _vf _svf _scanf _dtoa _strto _fwalk _fflush "
    "_Printf _Ldtob _sbrk _puts_r _B _Gen _Lit";
static const char library_names[] =
    "memcpy memmove memset memcmp memchr strlen strnlen strcpy strncpy strcat strncat strcmp "
    "strncmp strchr strrchr strstr strtok strtol strtoul printf sprintf snprintf vsnprintf "
    "vsprintf vprintf iprintf siprintf sniprintf puts exit quorem";
static const char driver_prefixes[] = "HAL_ LL_";
static const char switch_helper_prefixes[] = "__gnu_thumb1_case_";

/* `words` is separated by spaces. */
static bool listed(const char *words, const char *name, bool as_prefix) {
    for (size_t length = 0; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (words[0] == name[0] && strncmp(words, name, length) == 0 &&
            (as_prefix || !name[length] || name[length] == '.'))
            return true;
    }
    return false;
}

NameMeaning name_meaning(const char *name) {
    for (size_t i = 0; i < COUNT_OF(exact_names); i++)
        if (name[0] == exact_names[i].name[0] && image_name_is(name, exact_names[i].name)) {
            NameMeaning meaning = exact_names[i].meaning;
            if (strstr(name, ".part") || strstr(name, ".constprop") || strstr(name, ".isra"))
                meaning.duty = DUTY_NONE; /* A clone takes other arguments. */
            return meaning;
        }
    if (listed(switch_helper_prefixes, name, true))
        return (NameMeaning){DUTY_SWITCH_HELPER, MAKER_LIBRARY};
    if (listed(creators, name, false))
        return (NameMeaning){.maker = MAKER_CREATOR};
    if (listed(kernel_prefixes, name, true))
        return (NameMeaning){.maker = MAKER_KERNEL};
    if (listed(library_prefixes, name, true) || listed(library_names, name, false))
        return (NameMeaning){.maker = MAKER_LIBRARY};
    if (listed(driver_prefixes, name, true) && !strstr(name, "Callback"))
        return (NameMeaning){.maker = MAKER_DRIVER};
    return (NameMeaning){0};
}
