/* CMSIS-RTOS v1, as ST ships it. One struct serves for all its definitions. */
typedef int osStatus, osPriority, osThreadState, os_timer_type;
typedef void *osThreadId, *osTimerId, *osMutexId, *osSemaphoreId, *osPoolId, *osMessageQId,
    *osMailQId;
typedef void (*os_pthread)(const void *), (*os_ptimer)(const void *);
typedef struct {
    const char *name;
    os_pthread pthread;
    int32_t tpriority;
    uint32_t instances, stacksize;
    void *buffer, *controlblock;
    uint32_t queue_sz, item_sz;
} osObjectDef_t, osThreadDef_t, osTimerDef_t, osMutexDef_t, osSemaphoreDef_t, osPoolDef_t,
    osMessageQDef_t, osMailQDef_t;
typedef struct {
    int32_t status;
    union { uint32_t v; void *p; int32_t signals; } value;
    union { osMailQId mail_id; osMessageQId message_id; } def;
} osEvent;

#define osCMSIS 0x10002
#define osWaitForever 0xFFFFFFFFU
#define osKernelSysTickFrequency configTICK_RATE_HZ
#define osKernelSysTickMicroSec(time) ((uint64_t)(time) * configTICK_RATE_HZ / 1000000)
enum {
    osPriorityIdle = -3, osPriorityLow, osPriorityBelowNormal, osPriorityNormal,
    osPriorityAboveNormal, osPriorityHigh, osPriorityRealtime, osPriorityError = 0x84,
    osOK = 0, osEventSignal = 0x08, osEventMessage = 0x10, osEventMail = 0x20,
    osEventTimeout = 0x40, osErrorParameter = 0x80, osErrorResource, osErrorISR,
    osErrorISRRecursive, osErrorPriority, osErrorNoMemory, osErrorValue,
    osErrorTimeoutResource = 0xC1, osErrorOS = 0xFF,
    osThreadRunning = 0, osThreadReady, osThreadBlocked, osThreadSuspended, osThreadDeleted,
    osTimerOnce = 0, osTimerPeriodic
};

#define osThreadDef(id, run, priority, count, words) \
    const osObjectDef_t os_thread_def_##id = {#id, (os_pthread)(run), priority, count, words}
#define osThreadStaticDef(id, run, priority, count, words, stack, control) \
    const osObjectDef_t os_thread_def_##id = {#id, (os_pthread)(run), priority, count, words, stack, control}
#define osTimerDef(id, run) const osObjectDef_t os_timer_def_##id = {#id, (os_pthread)(run)}
#define osTimerStaticDef(id, run, control) \
    const osObjectDef_t os_timer_def_##id = {#id, (os_pthread)(run), .controlblock = control}
#define osMutexDef(id) const osObjectDef_t os_mutex_def_##id = {#id}
#define osMutexStaticDef(id, control) \
    const osObjectDef_t os_mutex_def_##id = {#id, .controlblock = control}
#define osSemaphoreDef(id) const osObjectDef_t os_semaphore_def_##id = {#id}
#define osSemaphoreStaticDef(id, control) \
    const osObjectDef_t os_semaphore_def_##id = {#id, .controlblock = control}
#define osPoolDef(id, count, type) \
    const osObjectDef_t os_pool_def_##id = {#id, .queue_sz = count, sizeof(type)}
#define osMessageQDef(id, count, type) \
    const osObjectDef_t os_messageQ_def_##id = {#id, .queue_sz = count, sizeof(type)}
#define osMessageQStaticDef(id, count, type, items, control) \
    const osObjectDef_t os_messageQ_def_##id = {#id, .buffer = items, control, count, sizeof(type)}
#define osMailQDef(id, count, type) \
    const osObjectDef_t os_mailQ_def_##id = {#id, .queue_sz = count, sizeof(type)}
#define osThread(id) &os_thread_def_##id
#define osTimer(id) &os_timer_def_##id
#define osMutex(id) &os_mutex_def_##id
#define osSemaphore(id) &os_semaphore_def_##id
#define osPool(id) &os_pool_def_##id
#define osMessageQ(id) &os_messageQ_def_##id
#define osMailQ(id) &os_mailQ_def_##id
