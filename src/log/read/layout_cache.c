#include "log/read/layout_cache.h"

#include "base/arrays.h"
#include "log/read/line/shape.h"

/* These keep endless, ever different chatter from taking memory. */
enum { MAX_SHAPES = 1 << 15, MAX_WORDINGS = 1 << 12 };

static void assign_wording(Catalogue *catalogue, LineLayout *layout) {
    Ruling *ruling = catalogue->ruling;
    bool crowded = arrlen(ruling->wordings) >= (layout->looks < LOOKS_PLAIN ? 1 : 2) * MAX_WORDINGS;
    uint64_t keys = crowded ? 0 : (uint64_t)layout->verb_key << 32 | layout->label_key;
    uint64_t kind = (uint64_t)layout->format << 16 | (uint64_t)layout->meaning << 8;
    uint32_t *index = table_at(&catalogue->wordings, table_mix(table_mix(1, kind), keys) | 1);
    if (!*index) {
        Wording wording = {*layout, ruling_on_newcomer(ruling, layout), 0, 0};
        arrput(ruling->wordings, wording);
        *index = (uint32_t)arrlenu(ruling->wordings);
    }
    layout->wording = *index - 1;
    LineLayout *first = &ruling->wordings[layout->wording].first;
    if (layout->looks > first->looks)
        *first = *layout;
}

/* A lone 0 can be an address where no other digit can, so such a line does not speak for its shape.
 */
static bool depends_on_digits(const LineLayout *layout) {
    Field address = layout->readings[0].address;
    return layout->format == FORMAT_HOME_MADE &&
           (layout->meaning == SAYS_PUZZLE || (address.length && address.length < 3));
}

static uint32_t learn(Catalogue *catalogue, Slice line) {
    LineLayout layout = formats_layout(catalogue->formats, line);
    if (layout.meaning >= SAYS_PUZZLE)
        assign_wording(catalogue, &layout);
    arrput(catalogue->layouts, layout);
    return (uint32_t)arrlenu(catalogue->layouts);
}

/* A shape whose meaning depends on its digits is filed again, by where its lone zeros stand. */
static uint32_t look_up(Catalogue *catalogue, Slice line, uint64_t key) {
    const uint32_t filed_by_zeros = UINT32_MAX;
    uint32_t *index = table_at(&catalogue->shapes, key);
    if (!*index) {
        uint32_t learnt = learn(catalogue, line);
        *index = depends_on_digits(&catalogue->layouts[learnt - 1]) ? filed_by_zeros : learnt;
        return learnt;
    }
    if (*index != filed_by_zeros)
        return *index;
    index = table_at(&catalogue->shapes, table_mix(key, zeros_key(line)) | 1);
    if (!*index)
        *index = learn(catalogue, line);
    return *index;
}

const LineLayout *catalogue_layout(Catalogue *catalogue, Slice line, const char *buffer_end) {
    if (catalogue->shapes.count >= MAX_SHAPES) {
        table_clear(&catalogue->shapes);
        arrclear(catalogue->layouts);
    }
    uint32_t index = look_up(catalogue, line, shape_key(line, buffer_end));
    const LineLayout *layout = &catalogue->layouts[index - 1];
    if (!catalogue->has_patterns ||
        !formats_apply_patterns(catalogue->formats, line, layout, &catalogue->from_pattern))
        return layout;
    assign_wording(catalogue, &catalogue->from_pattern);
    return &catalogue->from_pattern;
}

void catalogue_destroy(Catalogue *catalogue) {
    formats_destroy(catalogue->formats);
    table_clear(&catalogue->shapes);
    table_clear(&catalogue->wordings);
    arrfree(catalogue->layouts);
}
