/* Tasks and objects in the manner of STM32CubeMX. */
#include "FreeRTOS.h"
#include "cmsis_os.h"

typedef StaticTask_t osStaticThreadDef_t;
typedef struct {
  uint8_t channel;
  uint32_t time;
  float value;
} Reading;

osThreadId_t defaultTaskHandle;
const osThreadAttr_t defaultTask_attributes = {
  .name = "defaultTask",
  .stack_size = 128 * 4,
  .priority = (osPriority_t) osPriorityNormal,
};
osThreadId_t ledHandle;
uint32_t ledBuffer[ 128 ];
osStaticThreadDef_t ledControlBlock;
const osThreadAttr_t led_attributes = {
  .name = "led",
  .cb_mem = &ledControlBlock,
  .cb_size = sizeof(ledControlBlock),
  .stack_mem = &ledBuffer[0],
  .stack_size = sizeof(ledBuffer),
  .priority = (osPriority_t) osPriorityLow,
};
osThreadId_t networkHandle;
const osThreadAttr_t network_attributes = {
  .name = "network",
  .stack_size = 512 * 4,
  .priority = (osPriority_t) osPriorityHigh,
};
osMessageQueueId_t readingsHandle;
const osMessageQueueAttr_t readings_attributes = {
  .name = "readings"
};
osTimerId_t pollHandle;
const osTimerAttr_t poll_attributes = {
  .name = "poll"
};
osMutexId_t busHandle;
const osMutexAttr_t bus_attributes = {
  .name = "bus"
};

void StartDefaultTask(void *argument);
extern void StartNetwork(void *argument);
void MX_FREERTOS_Init(void); /* (MISRA C 2004 rule 8.1) */

__weak void vApplicationMallocFailedHook(void)
{
}

void MX_FREERTOS_Init(void) {
  busHandle = osMutexNew(&bus_attributes);
  pollHandle = osTimerNew(Poll, osTimerPeriodic, NULL, &poll_attributes);
  readingsHandle = osMessageQueueNew (16, sizeof(Reading), &readings_attributes);
  configASSERT(readingsHandle);

  defaultTaskHandle = osThreadNew(StartDefaultTask, NULL, &defaultTask_attributes);
  ledHandle = osThreadNew(StartLed, NULL, &led_attributes);
  networkHandle = osThreadNew(StartNetwork, NULL, &network_attributes);
}

void StartDefaultTask(void *argument)
{
  for(;;)
  {
    osDelay(1);
  }
}
