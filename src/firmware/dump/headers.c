#include "firmware/dump/headers.h"

#include "base/arrays.h"
#include "base/bisect.h"

#define NO_HEADER SIZE_MAX

static uint64_t word_at(const Heap *heap, const uint8_t *bytes) {
    uint64_t word = 0;
    for (uint32_t i = heap->config->target->word_bytes; i-- > 0;)
        word = word << 8 | bytes[i];
    return word;
}

/* `room_bytes` are left before the end of the region's blocks. NULL if the header is sound. */
static const char *read_header(const Heap *heap, const uint8_t *bytes, uint64_t room_bytes,
                               Header *header) {
    const Target *target = heap->config->target;
    if (room_bytes < heap->header_bytes)
        return "there is no room for it before the end of the heap";
    uint64_t size_bytes = word_at(heap, bytes + target->word_bytes),
             top_bit = target->size_max / 2 + 1;
    header->link = word_at(heap, bytes);
    header->used = heap->rules->marks_use && size_bytes & top_bit;
    size_bytes -= header->used ? top_bit : 0;
    header->size_bytes = (uint32_t)size_bytes;
    if (size_bytes < heap->header_bytes)
        return "its size is smaller than a header";
    if (size_bytes > room_bytes)
        return "its size reaches past the end of the heap";
    if (size_bytes % heap->config->align_bytes && size_bytes != room_bytes)
        return "its size is not a multiple of the alignment";
    if (heap->rules->marks_use && !header->used && !header->link)
        return "it has neither the mark of a block in use nor a link to a free one";
    return NULL;
}

static void stop_at(Walk *walk, size_t index, const char *fault) {
    walk->bad_address = walk->headers[index].address;
    walk->fault = fault;
    arrsetlen(walk->headers, index);
}

/* Returns the address after its last block, where heap_4 and heap_5 have their end marker. */
static uint64_t walk_region(const Heap *heap, Region region, const uint8_t *bytes, Hole whole,
                            Walk *walk) {
    uint64_t end = whole.address + whole.size_bytes;
    for (uint64_t at = whole.address; at < end && !walk->fault;) {
        Header header = {at};
        const char *fault = read_header(heap, bytes + (at - region.address), end - at, &header);
        arrput(walk->headers, header);
        if (fault)
            stop_at(walk, arrlenu(walk->headers) - 1, fault);
        at += header.size_bytes;
    }
    if (!walk->fault && heap->scheme->order == ORDER_BY_ADDRESS &&
        word_at(heap, bytes + (end - region.address) + heap->config->target->word_bytes)) {
        walk->bad_address = end;
        walk->fault = "it should be the end marker, whose size is 0";
    }
    return end;
}

static size_t header_at(const Walk *walk, uint64_t address) {
    size_t index = 0, count = arrlenu(walk->headers);
    LOWER_BOUND(index, count, walk->headers[index].address < address);
    return index < count && walk->headers[index].address == address ? index : NO_HEADER;
}

/* In a list by address each hole links to the next, or to a marker on the way there. */
static bool links_onward(const Walk *walk, size_t index, uint64_t link, const uint64_t *markers) {
    size_t next = index + 1;
    while (next < arrlenu(walk->headers) && walk->headers[next].used)
        next++;
    bool is_last = next == arrlenu(walk->headers);
    if (is_last && walk->fault)
        return link >= walk->bad_address;
    for (const uint64_t *marker = markers; *marker; marker++)
        if (link == *marker && link > walk->headers[index].address &&
            (is_last || link < walk->headers[next].address))
            return true;
    return !is_last && link == walk->headers[next].address;
}

/* The first hole whose link is wrong, once `shift` is taken off it and `key` is XORed out. */
static size_t first_stray_link(const Walk *walk, const uint64_t *markers, uint64_t shift,
                               uint64_t key) {
    for (size_t i = 0; i < arrlenu(walk->headers); i++)
        if (!walk->headers[i].used &&
            !links_onward(walk, i, (walk->headers[i].link ^ key) - shift, markers))
            return i;
    return NO_HEADER;
}

/* Links that are all off by the same amount mean a wrong base; all XORed with the same word, the
 * heap protector. The last hole's link, which should be the last marker, tells by what. */
static void check_links_by_address(const Heap *heap, Walk *walk, const uint64_t *markers,
                                   uint64_t last_marker, uint64_t *key) {
    size_t stray = first_stray_link(walk, markers, 0, 0), last = arrlenu(walk->headers);
    if (stray == NO_HEADER)
        return;
    while (walk->headers[--last].used)
        ;
    uint64_t link = walk->headers[last].link, shift = link - last_marker;
    if (walk->fault) { /* The last link leads into the unread part, so the first must tell. */
        size_t next = stray + 1;
        while (next <= last && walk->headers[next].used)
            next++;
        *key = next <= last ? walk->headers[stray].link ^ walk->headers[next].address : 0;
    } else if (shift % heap->config->align_bytes == 0 &&
               first_stray_link(walk, markers, shift, 0) == NO_HEADER) {
        walk->shift = shift;
        return;
    } else {
        *key = link ^ last_marker;
    }
    bool may_be_protected = heap->config->kernel >= KERNEL(11, 0, 0) && stray < last;
    if (!may_be_protected || first_stray_link(walk, markers, 0, *key) != NO_HEADER) {
        *key = 0;
        stop_at(walk, stray, "its link does not lead to the next free block");
    }
}

enum { SAMPLED_LINKS = 32 };

/* Links that differ from one another, in rising order. */
static size_t sample_links(const Walk *walk, uint64_t links[SAMPLED_LINKS]) {
    size_t count = 0;
    for_each (header, walk->headers) {
        size_t at = 0;
        LOWER_BOUND(at, count, links[at] < header->link);
        if (header->used || count == SAMPLED_LINKS || (at < count && links[at] == header->link))
            continue;
        memmove(links + at + 1, links + at, (count++ - at) * sizeof *links);
        links[at] = header->link;
    }
    return count;
}

/* Whether all but a few links lead to a header, once `shift` is taken off them. */
static bool links_land(const Walk *walk, const uint64_t *links, size_t count, uint64_t shift,
                       size_t most_misses) {
    size_t misses = 0;
    for (size_t i = 0; i < count && misses <= most_misses; i++)
        misses += header_at(walk, links[i] - shift) == NO_HEADER;
    return misses <= most_misses;
}

/* heap_2's list ends outside the heap, so the link of middle value leads to some header. */
static void find_shift_by_size(Walk *walk) {
    uint64_t links[SAMPLED_LINKS];
    size_t count = sample_links(walk, links);
    if (links_land(walk, links, count, 0, MAX(count / 8, 2)))
        return;
    for_each (header, walk->headers) {
        uint64_t shift = links[count / 2] - header->address;
        if (!walk->shift && links_land(walk, links, count, shift, 1))
            walk->shift = shift;
    }
}

/* The length of the chain from a block, through ever larger ones, out of the heap; 0 if its links
 * lead nowhere, and so are stale. */
static uint32_t *chain_lengths(const Walk *walk) {
    enum { UNVISITED = 0, DEAD = 1, ENDS = 2 }; /* Lengths are stored from ENDS up. */
    const Header *headers = walk->headers;
    size_t count = arrlenu(headers), *path = NULL;
    uint32_t *lengths = memory_zeroed(count, sizeof *lengths);
    for (size_t start = 0; start < count; start++) {
        size_t at = start;
        uint32_t length = DEAD;
        for (; at != NO_HEADER && lengths[at] == UNVISITED;
             at = header_at(walk, headers[at].link)) {
            lengths[at] = DEAD;
            arrput(path, at);
        }
        for (; arrlen(path); at = arrpop(path)) {
            const Header *header = &headers[arrlast(path)];
            bool leaves = header->link &&
                          (header->link < headers->address ||
                           header->link >= arrlast(headers).address + arrlast(headers).size_bytes);
            bool goes_on = at != NO_HEADER && lengths[at] > DEAD &&
                           headers[at].size_bytes >= header->size_bytes;
            length = leaves ? ENDS : goes_on ? lengths[at] + 1 : DEAD;
            lengths[arrlast(path)] = length;
        }
    }
    arrfree(path);
    return lengths;
}

/* xStart, the head of the list, lies next to xEnd, its tail; a dump of the whole RAM has both. */
static size_t head_from_memory(const Heap *heap, const Walk *walk, const HeapImage *image,
                               uint64_t tail) {
    uint64_t word_bytes = heap->config->target->word_bytes;
    for (int side = -1; side <= 1 && image->memory; side += 2) {
        uint64_t offset = tail + side * 2 * word_bytes - image->memory_region.address;
        if (offset < image->memory_region.size_bytes &&
            image->memory_region.size_bytes - offset >= 2 * word_bytes &&
            word_at(heap, image->memory + offset + word_bytes) == 0 &&
            header_at(walk, word_at(heap, image->memory + offset)) != NO_HEADER)
            return header_at(walk, word_at(heap, image->memory + offset));
    }
    return NO_HEADER;
}

/* Old heap_2 marks nothing, and a block in use keeps the link that it had when it was free. The
 * free list is the longest chain that is sorted by size. */
static void find_free_chain(const Heap *heap, const HeapImage *image, Walk *walk) {
    uint32_t *lengths = chain_lengths(walk);
    size_t head = 0, tail = 0, count = arrlenu(walk->headers);
    for (size_t i = 0; i < count; i++) {
        walk->headers[i].used = true;
        head = lengths[i] >= lengths[head] ? i : head;
    }
    head = lengths[head] > 1 ? head : NO_HEADER;
    for (size_t at = head; at != NO_HEADER; at = header_at(walk, walk->headers[at].link))
        tail = at;
    size_t sure = head_from_memory(heap, walk, image, walk->headers[tail].link);
    walk->guessed = sure == NO_HEADER || lengths[sure] <= 1;
    for (size_t at = walk->guessed ? head : sure; at != NO_HEADER;
         at = header_at(walk, walk->headers[at].link))
        walk->headers[at].used = false;
    free(lengths);
}

static void check_used_links(Walk *walk, uint64_t key) {
    for (size_t i = 0; i < arrlenu(walk->headers); i++)
        if (walk->headers[i].used && walk->headers[i].link && walk->headers[i].link != key)
            stop_at(walk, i, "its block is in use, but its link is not 0");
}

Walk headers_walk(const Heap *empty, const HeapImage *image) {
    Walk walk = {0};
    uint64_t markers[MAX_REGIONS + 1] = {0}, key = 0;
    size_t count = 0;
    HoleCursor cursor;
    for (bool more = holes_seek_fit(&empty->holes, 0, &cursor); more;
         more = holes_next(&empty->holes, &cursor), count++)
        markers[count] = walk_region(empty, empty->config->regions[count], image->regions[count],
                                     holes_get(&empty->holes, &cursor), &walk);
    if (!arrlen(walk.headers))
        return walk;
    if (empty->scheme->order == ORDER_BY_ADDRESS)
        check_links_by_address(empty, &walk, markers, markers[count - 1], &key);
    else if (!walk.fault)
        find_shift_by_size(&walk);
    if (empty->rules->marks_use)
        check_used_links(&walk, key);
    else
        find_free_chain(empty, image, &walk);
    return walk;
}

void headers_destroy(Walk *walk) {
    arrfree(walk->headers);
}
