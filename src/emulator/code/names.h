/* names.h: what a function is, as far as its name tells. */
#pragma once

#include <stdint.h>

/* Functions at whose entry the emulator takes note. */
typedef enum {
    DUTY_NONE,
    DUTY_MAIN,
    DUTY_MALLOC,
    DUTY_FREE,
    DUTY_DEFINE_REGIONS,
    DUTY_RESET_HEAP,
    DUTY_FREE_BYTES,
    DUTY_MALLOC_FAILED,
    DUTY_C_MALLOC,
    DUTY_C_CALLOC,
    DUTY_C_REALLOC,
    DUTY_C_FREE,
    DUTY_CREATE_TASK,
    DUTY_CREATE_QUEUE,
    DUTY_CREATE_MUTEX,
    DUTY_CREATE_TIMER,
    DUTY_CREATE_EVENTS,
    DUTY_CREATE_STREAM,
    DUTY_REGISTER_QUEUE,
    DUTY_DELETE_TASK,
    DUTY_RECEIVE, /* Into its second argument; 0 if the time ran out. */
    DUTY_AWAIT,   /* The same with no buffer. */
    DUTY_START_SCHEDULER,
    DUTY_START_PORT,
    DUTY_COUNT_TICK,
    DUTY_SUPPRESS_TICKS,
    DUTY_IDLE,
    DUTY_SWITCH_HELPER, /* A compiler's: jumps through the table that follows the call. */
} FunctionDuty;

typedef enum {
    MAKER_APPLICATION,
    MAKER_DRIVER,  /* ST's HAL. */
    MAKER_LIBRARY, /* The C library and the compiler's run-time. */
    MAKER_KERNEL,  /* FreeRTOS and CMSIS-RTOS. Only likely: an application may use such a name. */
    MAKER_CREATOR, /* Certainly the kernel's, and it may allocate on its caller's behalf. */
} FunctionMaker;

typedef struct {
    FunctionDuty duty;
    FunctionMaker maker;
    uint8_t first_argument; /* newlib's _r functions take their state first. */
} NameMeaning;

NameMeaning name_meaning(const char *name);
