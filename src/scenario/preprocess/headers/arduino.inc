/* What a sketch needs of Arduino.h. With FreeRTOS, delay blocks the task. */
typedef uint8_t byte;
typedef bool boolean;
#define LOW 0
#define HIGH 1
#define F(text) (text)
#define delay(ms) vTaskDelay(pdMS_TO_TICKS(ms) ? pdMS_TO_TICKS(ms) : 1)
#define millis() ((unsigned long)pdTICKS_TO_MS(xTaskGetTickCount()))
