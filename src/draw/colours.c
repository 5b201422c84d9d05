#include "draw/colours.h"

#include "base/arrays.h"

/* In turn, but passing over colours that more live blocks wear. */
static Colour next_colour(Colours *colours) {
    unsigned best = colours->turn;
    for (unsigned i = 1; i < BLOCK_COLOUR_COUNT; i++) {
        unsigned other = (colours->turn + i) % BLOCK_COLOUR_COUNT;
        if (colours->live_counts[other] < colours->live_counts[best])
            best = other;
    }
    colours->turn = (best + 1) % BLOCK_COLOUR_COUNT;
    return (Colour)(COLOUR_BLOCK + best);
}

static Colour owner_colour(Colours *colours, TextId owner) {
    while (arrlenu(colours->of_owner) <= owner)
        arrput(colours->of_owner, 0);
    if (!colours->of_owner[owner])
        colours->of_owner[owner] = next_colour(colours);
    return colours->of_owner[owner];
}

static Colour colour_call(Colours *colours, const Call *call) {
    if (call->kind == CALL_ALLOCATE) {
        Colour colour = call->owner ? owner_colour(colours, call->owner) : next_colour(colours);
        colours->live_counts[colour - COLOUR_BLOCK]++;
        return colour;
    }
    if (call->kind == CALL_FREE && call->target != NO_CALL && call->condition != WHEN_FAILED) {
        uint32_t *count = &colours->live_counts[colours->of_call[call->target] - COLOUR_BLOCK];
        *count -= *count > 0;
    }
    return COLOUR_BLOCK;
}

void colours_update(Colours *colours, const Reel *reel) {
    const Script *script = reel->script;
    for (size_t call = arrlenu(colours->of_call); call < reel->calls_done; call++) {
        Colour colour = colour_call(colours, &script->calls[call]);
        arrput(colours->of_call, colour);
    }
    for (; colours->cues_done < arrlenu(script->cues); colours->cues_done++) {
        const Cue *cue = &script->cues[colours->cues_done];
        for (int i = 0; cue->kind == CUE_COLOUR && i < BLOCK_COLOUR_COUNT; i++)
            if (strcmp(block_colour_names[i], script_text(script, cue->text)) == 0)
                colours->of_call[cue->value] = (Colour)(COLOUR_BLOCK + i);
    }
}

void colours_destroy(Colours *colours) {
    arrfree(colours->of_call);
    arrfree(colours->of_owner);
    *colours = (Colours){0};
}

Colour colours_of_block(const Colours *colours, const Timeline *timeline, uint32_t block) {
    uint32_t call = timeline->blocks[block].call;
    return call == NO_CALL ? (Colour)(COLOUR_BLOCK + block % BLOCK_COLOUR_COUNT)
                           : colours->of_call[call];
}
