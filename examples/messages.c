/* Keeps a few messages on the heap, sends all but the last, then asks for one large buffer.
 * heap_4 has merged the holes and grants it; heap_2 has not.
 *
 *     cc messages.c $(pkg-config --cflags --libs heapreel-heap_4) -o messages
 *     ./messages | heapreel watch -
 */
#define configTOTAL_HEAP_SIZE 1024
#include <heapreel/heap.h>

#include <stdio.h>

enum { MESSAGE_COUNT = 6, MESSAGE_BYTES = 120, FRAME_BYTES = 400 };

int main(void) {
    char *messages[MESSAGE_COUNT];
    heapreel_set_owner("radio");
    for (int i = 0; i < MESSAGE_COUNT; i++) {
        messages[i] = pvPortMalloc(MESSAGE_BYTES);
        if (messages[i])
            snprintf(messages[i], MESSAGE_BYTES, "message %d", i);
    }
    for (int i = 0; i < MESSAGE_COUNT - 1; i++) {
        if (messages[i])
            printf("sent %s\n", messages[i]);
        vPortFree(messages[i]);
    }

    heapreel_set_owner("display");
    void *frame = pvPortMalloc(FRAME_BYTES);
    printf("the frame %s, and %zu bytes are left\n", frame ? "fits" : "does not fit",
           xPortGetFreeHeapSize());
    vPortFree(frame);
    return 0;
}
