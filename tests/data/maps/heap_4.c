/* Stands for the file that holds ucHeap; the tests choose how it is declared. */
STORAGE char ucHeap[5000] PLACE;

char *heap_start(int offset) {
    ucHeap[offset]++;
    return ucHeap + offset;
}
