/* origin.c: a raw dump does not say where it was taken, but the kernel's records point at
 * themselves, and each such pointer votes for an address. */
#include "base/arrays.h"
#include "base/compare.h"
#include "firmware/dump/ram.h"

#include <ctype.h>

enum { MAX_VOTES = 100000 };

typedef struct {
    const uint8_t *bytes;
    size_t length;
    uint32_t word_bytes;
    uint64_t *votes;
} OriginVotes;

static uint64_t word_at(const OriginVotes *ballot, size_t offset, size_t index) {
    return little_endian(ballot->bytes + offset + index * ballot->word_bytes, ballot->word_bytes);
}

static void vote(OriginVotes *ballot, uint64_t pointer, size_t offset) {
    if (pointer >= offset && pointer - offset <= INT64_MAX && arrlen(ballot->votes) < MAX_VOTES)
        arrput(ballot->votes, pointer - offset);
}

/* An empty list has no items, and points three times at its end marker. Integrity check bytes put
 * a word ahead of the marker's value. */
static void vote_by_list(OriginVotes *ballot, size_t at, size_t value_index) {
    size_t word = ballot->word_bytes;
    const uint8_t *value = ballot->bytes + at + value_index * word;
    if (value[0] != 0xff || value[1] != 0xff)
        return;
    uint64_t marker = word_at(ballot, at, 1);
    if (!word_at(ballot, at, 0) && marker && marker % word == 0 &&
        marker == word_at(ballot, at, value_index + 1) &&
        marker == word_at(ballot, at, value_index + 2))
        vote(ballot, marker, at + 2 * word);
}

/* A TCB points twice at itself, and has a small priority and a name. */
static void vote_by_records(OriginVotes *ballot) {
    const uint8_t *bytes = ballot->bytes;
    size_t word = ballot->word_bytes;
    for (size_t at = 0; at + 6 * word <= ballot->length; at++) {
        vote_by_list(ballot, at, 2);
        vote_by_list(ballot, at, 3);
        if (at + 14 * word > ballot->length || bytes[at + 11 * word + 1] ||
            !isalpha(bytes[at + 13 * word]))
            continue;
        uint64_t self = word_at(ballot, at, 4);
        if (self && self % word == 0 && self == word_at(ballot, at, 9) && word_at(ballot, at, 5) &&
            word_at(ballot, at, 11) < 256)
            vote(ballot, self, at);
    }
}

/* If the dump starts with a heap_4, each hole points at the next, and the last at the marker. */
static void vote_by_holes(OriginVotes *ballot, size_t at) {
    size_t header_bytes = 2 * (size_t)ballot->word_bytes, vote_count = arrlenu(ballot->votes);
    uint64_t in_use = 1ULL << (8 * ballot->word_bytes - 1), link = 0;
    for (size_t first = at; at + header_bytes <= ballot->length;) {
        uint64_t size_bytes = word_at(ballot, at, 1);
        if (size_bytes < in_use && link)
            vote(ballot, link, at);
        if (!size_bytes && at > first)
            return;
        link = size_bytes < in_use ? word_at(ballot, at, 0) : link;
        size_bytes &= ~in_use;
        if (size_bytes < header_bytes || size_bytes > ballot->length - at)
            break;
        at += (size_t)size_bytes;
    }
    arrsetlen(ballot->votes, vote_count);
}

static RamOrigin count_votes(OriginVotes *ballot) {
    RamOrigin best = {0};
    size_t count = arrlenu(ballot->votes);
    arrsort(ballot->votes, compare_uint64);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && ballot->votes[next] == ballot->votes[first])
            next++;
        if (next - first > best.votes)
            best = (RamOrigin){ballot->votes[first], ballot->word_bytes, next - first};
    }
    return best;
}

RamOrigin ram_find_origin(const uint8_t *bytes, size_t length) {
    enum { MAX_ALIGN_BYTES = 32 };
    RamOrigin best = {0};
    for (uint32_t word_bytes = 4; word_bytes <= 8 && best.votes < 2; word_bytes *= 2) {
        OriginVotes ballot = {bytes, length, word_bytes};
        vote_by_records(&ballot);
        /* The heap protector scatters the holes' votes, so they count only if all agree. */
        bool has_records = count_votes(&ballot).votes >= 2;
        for (size_t at = 0; at < MAX_ALIGN_BYTES && !has_records && !arrlen(ballot.votes); at++)
            vote_by_holes(&ballot, at);
        RamOrigin found = count_votes(&ballot);
        found.votes = has_records || found.votes == arrlenu(ballot.votes) ? found.votes : 0;
        best = found.votes > best.votes ? found : best;
        arrfree(ballot.votes);
    }
    return best;
}
