/* host.c: a million calls through a host library, with some fifty blocks live. */
#include <heapreel/heap.h>

int main(void) {
    void *live[101] = {0};
    for (size_t turn = 0; turn < 500000; turn++) {
        size_t slot = turn * turn % 101;
        vPortFree(live[slot]);
        live[slot] = pvPortMalloc(1 + turn % 24);
    }
    return 0;
}
