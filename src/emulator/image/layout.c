#include "emulator/image/layout.h"

#include "base/arrays.h"

#include <string.h>

static uint32_t address_of(const ElfImage *image, const char *name) {
    const ImageSymbol *variable = image_variable(image, name);
    return variable ? variable->address : 0;
}

/* Each heap_N.c has a variable that those further down lack. */
static SchemeId find_scheme(const ElfImage *image) {
    if (image_variable(image, "xNextFreeByte"))
        return SCHEME_HEAP_1;
    if (image_variable(image, "pxEnd"))
        return image_function(image, "vPortDefineHeapRegions") || !image_variable(image, "ucHeap")
                   ? SCHEME_HEAP_5
                   : SCHEME_HEAP_4;
    if (image_variable(image, "xEnd"))
        return SCHEME_HEAP_2;
    return image_function(image, "malloc") && !image_variable(image, "ucHeap") ? SCHEME_HEAP_3
                                                                               : SCHEME_COUNT;
}

/* A clone such as pvPortMalloc.part.0 is only a part of it, or takes other arguments. */
static bool allocator_is_whole(const ElfImage *image) {
    for_each (function, image->functions)
        if (image_name_is(function->name, "pvPortMalloc") && strchr(function->name, '.') &&
            !strstr(function->name, ".lto_priv") && !strstr(function->name, ".llvm"))
            return false;
    return image_function(image, "pvPortMalloc") ||
           (!image_variable(image, "xFreeBytesRemaining") &&
            !image_variable(image, "xNextFreeByte"));
}

bool layout_find(const ElfImage *image, KernelLayout *layout, Error *error) {
    const ImageSymbol *cores = image_variable(image, "pxCurrentTCBs");
    const ImageSymbol *heap = image_variable(image, "ucHeap");
    const ImageSymbol *ticks = image_variable(image, "xTickCount");
    *layout = (KernelLayout){
        .has_allocator = image_function(image, "pvPortMalloc"),
        .scheme = find_scheme(image),
        .heap = heap ? (ImageSpan){heap->address, heap->size_bytes} : (ImageSpan){0},
        .current_task = cores ? cores->address : address_of(image, "pxCurrentTCB"),
        .tick_count = ticks ? ticks->address : 0,
        .tick_count_bytes = ticks ? MIN(ticks->size_bytes, 4) : 0,
        .hal_tick_count = address_of(image, "uwTick"),
        .clock_hz = address_of(image, "SystemCoreClock"),
        .has_two_cores = cores && cores->size_bytes > 4,
    };
    layout->counter = address_of(image, layout->scheme == SCHEME_HEAP_1 ? "xNextFreeByte"
                                                                        : "xFreeBytesRemaining");
    if (!layout->current_task && !layout->has_allocator)
        return error_set(error, "this image has no FreeRTOS: neither pvPortMalloc nor "
                                "pxCurrentTCB is among its symbols");
    if (allocator_is_whole(image))
        return true;
    error_set(error, "the compiler has inlined pvPortMalloc, so its calls cannot be seen");
    return error_hint(error, "compile heap_N.c with -fno-lto");
}
