/* heap.c: FreeRTOS's calls on top of a model. Compiled once for each scheme, which HOST_SCHEME
 * names. Only what heapreel/heap.h declares is visible outside the library. */
#pragma GCC visibility push(default)
#include "heapreel/heap.h"
#pragma GCC visibility pop

#include "schemes/host/backing.h"
#include "schemes/host/complain.h"
#include "schemes/host/setup.h"
#include "schemes/host/tracer.h"
#include "schemes/memory.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <string.h>

/* Kept after the free, to tell a second free from a pointer that was never handed out. */
typedef struct {
    uint64_t pointer;
    Placement place;
    bool live;
} Grant;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    Setup setup;
    Heap *heap; /* NULL until the first use. */
    Backing backing;
    Tracer tracer;
    void *grants; /* A tsearch tree. */
    size_t allocation_count, free_count;
    bool told_never_frees;
} host;
static _Thread_local char owner[OWNER_CAPACITY];

/* Of the public function that it stands in. */
#define CALLER ((Caller){__builtin_return_address(0), owner})

static void start(void) {
    if (host.heap)
        return;
    Refusal refusal;
    setup_finish(&host.setup, schemes[HOST_SCHEME]);
    host.heap = heap_create(schemes[HOST_SCHEME], &host.setup.config, &refusal);
    if (!host.heap)
        give_up("%s", refusal.text);
    backing_init(&host.backing, &host.setup.config, host.setup.arrays);
    tracer_open(&host.tracer, host.setup.trace_path, host.heap);
}

static int compare_grants(const void *left, const void *right) {
    const Grant *a = left, *b = right;
    return (a->pointer > b->pointer) - (a->pointer < b->pointer);
}

static Grant *find_grant(uint64_t pointer) {
    Grant **node = tfind(&(Grant){.pointer = pointer}, &host.grants, compare_grants);
    return node ? *node : NULL;
}

static void record_grant(const Placement *place) {
    Grant made = {placement_pointer(place), *place, true};
    Grant *earlier = find_grant(made.pointer);
    Grant *grant = earlier ? earlier : memory_resize(NULL, sizeof made);
    *grant = made;
    if (!earlier && !tsearch(grant, &host.grants, compare_grants))
        give_up("out of memory");
    host.allocation_count++;
}

static void *allocate(size_t size_bytes, Caller caller) {
    pthread_mutex_lock(&lock);
    start();
    Placement place;
    uint64_t address = 0;
    if (heap_allocate(host.heap, size_bytes, (Sink){0}, &place)) {
        record_grant(&place);
        address = placement_pointer(&place);
        backing_guard(&host.backing, &place, false);
    }
    tracer_malloc(&host.tracer, address, size_bytes, caller);
    pthread_mutex_unlock(&lock);
    return address ? backing_pointer(&host.backing, address) : NULL;
}

void *pvPortMalloc(size_t size_bytes) {
    return allocate(size_bytes, CALLER);
}

void *pvPortCalloc(size_t count, size_t size_bytes) {
    size_t total_bytes = 0;
    if (__builtin_mul_overflow(count, size_bytes, &total_bytes))
        return NULL;
    void *pointer = allocate(total_bytes, CALLER);
    if (!pointer)
        return NULL;
    /* Old heap_2 grants a request that wraps round, with no room for data. */
    return heap_needed(host.heap, total_bytes) < total_bytes ? pointer
                                                             : memset(pointer, 0, total_bytes);
}

static void release(Grant *grant, Caller caller) {
    tracer_free(&host.tracer, grant->pointer, caller);
    if (!grant->live) {
        complain("vPortFree was given the block at 0x%" PRIx64 " a second time; ignored",
                 grant->pointer);
    } else if (heap_release(host.heap, &grant->place, (Sink){0})) {
        grant->live = false;
        backing_guard(&host.backing, &grant->place, true);
        host.free_count++;
    } else if (!host.told_never_frees) {
        complain("%s cannot give memory back, and the real one asserts; vPortFree is ignored",
                 host.heap->scheme->name);
        host.told_never_frees = true;
    }
}

void vPortFree(void *pointer) {
    pthread_mutex_lock(&lock);
    Grant *grant = host.heap ? find_grant(backing_address(&host.backing, pointer)) : NULL;
    if (grant)
        release(grant, CALLER);
    else if (pointer)
        complain("vPortFree was given a pointer that is not the start of a block; ignored");
    else
        tracer_free(&host.tracer, 0, CALLER);
    pthread_mutex_unlock(&lock);
}

static HeapFigures kernel_figures(void) {
    /* Reading a counter must not fix heap_5's regions before the program has defined them. */
    if (!schemes[HOST_SCHEME]->takes_regions)
        start();
    return host.heap ? heap_figures_as_kernel(heap_figures(host.heap)) : (HeapFigures){0};
}

static HeapFigures locked_figures(void) {
    pthread_mutex_lock(&lock);
    HeapFigures figures = kernel_figures();
    pthread_mutex_unlock(&lock);
    return figures;
}

size_t xPortGetFreeHeapSize(void) {
    return locked_figures().free_bytes;
}

size_t xPortGetMinimumEverFreeHeapSize(void) {
    return locked_figures().min_free_bytes;
}

static uint64_t smallest_hole_bytes(const Heap *heap) {
    uint64_t smallest_bytes = heap->config->target->size_max;
    HoleCursor cursor;
    for (bool more = !heap->asleep && holes_seek_fit(&heap->holes, 0, &cursor); more;
         more = holes_next(&heap->holes, &cursor)) {
        uint64_t size_bytes = holes_get(&heap->holes, &cursor).size_bytes;
        smallest_bytes = size_bytes < smallest_bytes ? size_bytes : smallest_bytes;
    }
    return smallest_bytes;
}

void vPortGetHeapStats(HeapStats_t *stats) {
    pthread_mutex_lock(&lock);
    HeapFigures figures = kernel_figures();
    *stats = (HeapStats_t){
        .xAvailableHeapSpaceInBytes = figures.free_bytes,
        .xSizeOfLargestFreeBlockInBytes = figures.largest_bytes,
        .xSizeOfSmallestFreeBlockInBytes = host.heap ? smallest_hole_bytes(host.heap) : UINT32_MAX,
        .xNumberOfFreeBlocks = figures.hole_count,
        .xMinimumEverFreeBytesRemaining = figures.min_free_bytes,
        .xNumberOfSuccessfulAllocations = host.allocation_count,
        .xNumberOfSuccessfulFrees = host.free_count,
    };
    pthread_mutex_unlock(&lock);
}

static bool can_set_up(const char *function) {
    if (host.heap)
        complain("%s comes too late: the heap is in use; ignored", function);
    return !host.heap;
}

void vPortDefineHeapRegions(const HeapRegion_t *regions) {
    pthread_mutex_lock(&lock);
    if (can_set_up(__func__)) {
        if (!regions || !regions->xSizeInBytes)
            give_up("vPortDefineHeapRegions was given no region");
        host.setup.config.region_count = 0;
        for (; regions->xSizeInBytes; regions++)
            setup_add_region(&host.setup, regions->pucStartAddress, regions->xSizeInBytes);
        start();
    }
    pthread_mutex_unlock(&lock);
}

void heapreel_set(const char *name, const char *value) {
    pthread_mutex_lock(&lock);
    if (can_set_up("a setting"))
        setup_set(&host.setup, name, value);
    pthread_mutex_unlock(&lock);
}

void heapreel_set_heap_size(size_t size_bytes) {
    char text[24];
    snprintf(text, sizeof text, "%zu", size_bytes);
    heapreel_set("heap", text);
}

void heapreel_set_owner(const char *name) {
    snprintf(owner, sizeof owner, "%s", name ? name : "");
    for (char *at = owner; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
}

void heapreel_set_time(uint64_t ticks) {
    pthread_mutex_lock(&lock);
    host.tracer.has_time = true;
    host.tracer.ticks = ticks;
    pthread_mutex_unlock(&lock);
}
