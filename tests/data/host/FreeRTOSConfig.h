/* The mock kernel's configuration, which ends as the manual says. */
#ifndef FREERTOS_CONFIG_H
#define FREERTOS_CONFIG_H

#define configTOTAL_HEAP_SIZE ((size_t)1024)
#define INCLUDE_xTaskGetSchedulerState 0

#include "trace.h"

#endif
