#include "input/log/catalogue.h"

#include "base/arrays.h"
#include "input/log/shape.h"

/* These keep endless, ever different chatter from taking memory. */
enum { MAX_SHAPES = 1 << 15, MAX_WORDINGS = 1 << 12 };

static void assign_wording(Catalogue *catalogue, Layout *layout) {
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
    Layout *first = &ruling->wordings[layout->wording].first;
    if (layout->looks > first->looks)
        *first = *layout;
}

/* A lone 0 can be an address where no other digit can, so such a line does not speak for its shape.
 */
static bool depends_on_digits(const Layout *layout) {
    Field address = layout->readings[0].address;
    return layout->format == FORMAT_HOME_MADE &&
           (layout->meaning == SAYS_PUZZLE || (address.length && address.length < 3));
}

static const Layout *learn_shape(Catalogue *catalogue, Slice line, uint32_t *index) {
    catalogue->latest = formats_layout(catalogue->formats, line);
    if (catalogue->latest.meaning >= SAYS_PUZZLE)
        assign_wording(catalogue, &catalogue->latest);
    if (!depends_on_digits(&catalogue->latest)) {
        arrput(catalogue->layouts, catalogue->latest);
        *index = (uint32_t)arrlenu(catalogue->layouts);
    }
    return &catalogue->latest;
}

const Layout *catalogue_layout(Catalogue *catalogue, Slice line, const char *buffer_end) {
    if (catalogue->shapes.count == MAX_SHAPES) {
        table_clear(&catalogue->shapes);
        arrclear(catalogue->layouts);
    }
    uint32_t *index = table_at(&catalogue->shapes, shape_key(line, buffer_end));
    const Layout *layout =
        *index ? &catalogue->layouts[*index - 1] : learn_shape(catalogue, line, index);
    if (!catalogue->has_patterns ||
        !formats_apply_patterns(catalogue->formats, line, layout, &catalogue->latest))
        return layout;
    assign_wording(catalogue, &catalogue->latest);
    return &catalogue->latest;
}

void catalogue_destroy(Catalogue *catalogue) {
    formats_destroy(catalogue->formats);
    table_clear(&catalogue->shapes);
    table_clear(&catalogue->wordings);
    arrfree(catalogue->layouts);
}
