/* What the headers of FreeRTOS declare, and the few names of CMSIS-Core and ST's HAL that shape a
 * declaration. __HEAPREEL_TICK__ is sizeof(TickType_t). */
#if __HEAPREEL_TICK__ == 2
typedef uint16_t TickType_t;
#define portMAX_DELAY ((TickType_t)0xFFFF)
#elif __HEAPREEL_TICK__ == 4
typedef uint32_t TickType_t;
#define portMAX_DELAY ((TickType_t)0xFFFFFFFF)
#else
typedef uint64_t TickType_t;
#define portMAX_DELAY ((TickType_t)0xFFFFFFFFFFFFFFFF)
#endif
typedef TickType_t EventBits_t, portTickType;
typedef void *TaskHandle_t, *QueueHandle_t, *SemaphoreHandle_t, *TimerHandle_t, *EventGroupHandle_t,
    *StreamBufferHandle_t, *MessageBufferHandle_t, *QueueSetHandle_t, *QueueSetMemberHandle_t,
    *xTaskHandle, *xQueueHandle, *xSemaphoreHandle, *xTimerHandle;
typedef void (*TaskFunction_t)(void *), (*pdTASK_CODE)(void *),
    (*TimerCallbackFunction_t)(TimerHandle_t), (*PendedFunction_t)(void *, uint32_t);
typedef enum { eRunning, eReady, eBlocked, eSuspended, eDeleted, eInvalid } eTaskState;
typedef enum {
    eNoAction, eSetBits, eIncrement, eSetValueWithOverwrite, eSetValueWithoutOverwrite
} eNotifyAction;
typedef struct { BaseType_t xOverflowCount; TickType_t xTimeOnEntering; } TimeOut_t;
typedef struct { uint8_t *pucStartAddress; size_t xSizeInBytes; } HeapRegion_t;
typedef struct {
    size_t xAvailableHeapSpaceInBytes, xSizeOfLargestFreeBlockInBytes,
        xSizeOfSmallestFreeBlockInBytes, xNumberOfFreeBlocks, xMinimumEverFreeBytesRemaining,
        xNumberOfSuccessfulAllocations, xNumberOfSuccessfulFrees;
} HeapStats_t;

#define portCHAR char
#define portSHORT short
#define portLONG long
#define portFLOAT float
#define portDOUBLE double
#define portSTACK_TYPE StackType_t
#if __HEAPREEL_WORD__ == 2
#define portBASE_TYPE char
#else
#define portBASE_TYPE long
#endif
#define pdFALSE 0
#define pdTRUE 1
#define pdFAIL 0
#define pdPASS 1
#define errQUEUE_EMPTY 0
#define errQUEUE_FULL 0
#define errCOULD_NOT_ALLOCATE_REQUIRED_MEMORY (-1)
#define tskIDLE_PRIORITY 0U
#define tskNO_AFFINITY (-1)
#define portPRIVILEGE_BIT 0U
#define taskSCHEDULER_SUSPENDED 0
#define taskSCHEDULER_NOT_STARTED 1
#define taskSCHEDULER_RUNNING 2
#define portBYTE_ALIGNMENT_MASK (portBYTE_ALIGNMENT - 1)
#define portTICK_PERIOD_MS ((TickType_t)1000 / configTICK_RATE_HZ)
#define portTICK_RATE_MS portTICK_PERIOD_MS
#define pdMS_TO_TICKS(ms) ((TickType_t)((uint64_t)(ms) * configTICK_RATE_HZ / 1000))
#define pdTICKS_TO_MS(ticks) ((TickType_t)((uint64_t)(ticks) * 1000 / configTICK_RATE_HZ))
#define portTASK_FUNCTION(name, argument) void name(void *argument)
#define portTASK_FUNCTION_PROTO(name, argument) void name(void *argument)
#define PRIVILEGED_FUNCTION
#define PRIVILEGED_DATA
#define vSemaphoreCreateBinary(handle) \
    { if (((handle) = xSemaphoreCreateBinary()) != NULL) xSemaphoreGive(handle); }

#define __IO volatile
#define __IOM volatile
#define __INLINE inline
#define __STATIC_INLINE static inline
#define __STATIC_FORCEINLINE static inline
#define __WEAK __attribute__((weak))
#define __weak __attribute__((weak))
#define __NO_RETURN
#define __PACKED __attribute__((packed))
#define __ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __ALIGN_BEGIN
#define __ALIGN_END __attribute__((aligned(4)))

#ifdef __HEAPREEL_ESP_IDF__
typedef uint8_t StackType_t;
typedef int esp_err_t;
#define ESP_PLATFORM 1
#define ESP_OK 0
#define ESP_FAIL (-1)
#define ESP_ERR_NO_MEM 0x101
#define IRAM_ATTR
#define DRAM_ATTR
#define RTC_DATA_ATTR
#define ESP_ERROR_CHECK(result) ((void)(result))
#define ESP_LOGE(...) ((void)0)
#define ESP_LOGW(...) ((void)0)
#define ESP_LOGI(...) ((void)0)
#define ESP_LOGD(...) ((void)0)
#define ESP_LOGV(...) ((void)0)
#define heap_caps_malloc(size, kinds) malloc(size)
#define heap_caps_calloc(count, size, kinds) calloc(count, size)
#define heap_caps_realloc(block, size, kinds) realloc(block, size)
#define heap_caps_free(block) free(block)
#endif
