/* Linked by the tests with firmware.ld, to compare with what binutils say. It is never run. */
#define IN(name) __attribute__((section(name), used))

IN(".isr_vector") const long vectors[16] = {1};
const char table[300] = {1};
int gain[5] = {3};
char frame[700];
IN(".ccmram") int taps[20] = {1};
IN(".noinit") int survives_reset[9];
IN(".late") char late[333];
IN(".dma_buffer") char dma[1000];

char *heap_start(int offset);

IN(".itcm") int fast(int x) {
    return x * gain[1];
}

int _start(int i) {
    return heap_start(i)[0] + table[i] + frame[i] + fast(i);
}
