/* CMSIS-RTOS v2. */
typedef int32_t osStatus_t, osPriority_t, osThreadState_t, osKernelState_t, osStatus;
typedef int osTimerType_t;
typedef void *osThreadId_t, *osTimerId_t, *osEventFlagsId_t, *osMutexId_t, *osSemaphoreId_t,
    *osMemoryPoolId_t, *osMessageQueueId_t, *osThreadId, *osTimerId, *osMutexId, *osSemaphoreId,
    *osMessageQId;
typedef void (*osThreadFunc_t)(void *), (*osTimerFunc_t)(void *);
typedef struct {
    const char *name;
    uint32_t attr_bits;
    void *cb_mem;
    uint32_t cb_size;
} osTimerAttr_t, osEventFlagsAttr_t, osMutexAttr_t, osSemaphoreAttr_t;
typedef struct {
    const char *name;
    uint32_t attr_bits;
    void *cb_mem;
    uint32_t cb_size;
    void *stack_mem;
    uint32_t stack_size;
    osPriority_t priority;
    uint32_t tz_module, reserved;
} osThreadAttr_t;
typedef struct {
    const char *name;
    uint32_t attr_bits;
    void *cb_mem;
    uint32_t cb_size;
    void *mp_mem;
    uint32_t mp_size;
} osMemoryPoolAttr_t;
typedef struct {
    const char *name;
    uint32_t attr_bits;
    void *cb_mem;
    uint32_t cb_size;
    void *mq_mem;
    uint32_t mq_size;
} osMessageQueueAttr_t;

#define osCMSIS 0x20001U
#define osWaitForever 0xFFFFFFFFU
#define osFlagsWaitAny 0U
#define osFlagsWaitAll 1U
#define osFlagsNoClear 2U
#define osFlagsError 0x80000000U
#define osFlagsErrorUnknown 0xFFFFFFFFU
#define osFlagsErrorTimeout 0xFFFFFFFEU
#define osFlagsErrorResource 0xFFFFFFFDU
#define osFlagsErrorParameter 0xFFFFFFFCU
#define osFlagsErrorISR 0xFFFFFFFAU
#define osThreadDetached 0U
#define osThreadJoinable 1U
#define osMutexRecursive 1U
#define osMutexPrioInherit 2U
#define osMutexRobust 8U
#define __OS_LEVELS(name) name, name##1, name##2, name##3, name##4, name##5, name##6, name##7
enum {
    osPriorityError = -1, osPriorityNone, osPriorityIdle, __OS_BELOW_LOW = 7,
    __OS_LEVELS(osPriorityLow), __OS_LEVELS(osPriorityBelowNormal), __OS_LEVELS(osPriorityNormal),
    __OS_LEVELS(osPriorityAboveNormal), __OS_LEVELS(osPriorityHigh),
    __OS_LEVELS(osPriorityRealtime), osPriorityISR,
    osErrorISR = -6, osErrorNoMemory, osErrorParameter, osErrorResource, osErrorTimeout, osError,
    osOK,
    osKernelError = -1, osKernelInactive, osKernelReady, osKernelRunning, osKernelLocked,
    osKernelSuspended,
    osThreadError = -1, osThreadInactive, osThreadReady, osThreadRunning, osThreadBlocked,
    osThreadTerminated,
    osTimerOnce = 0, osTimerPeriodic
};
