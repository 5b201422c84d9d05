/* dwarf.c: libdw's own look-up by address needs a table that Keil and IAR do not write, and takes
 * functions that the linker discarded for code at address 0. So this makes its own index. */
#include "firmware/dwarf.h"

#include "base/arrays.h"
#include "base/bisect.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

enum { MAX_NESTING = 32 };

typedef struct {
    uint64_t address, end; /* A variable's end is not used. */
    Dwarf_Die die;
} Described;

struct DwarfFile {
    Dwarf *dwarf;
    Described *functions, *variables; /* In address order. */
    struct {
        char *key;
        Dwarf_Die value;
    } * types;
};

#define for_each_child(child, parent)                                                              \
    for (int more_ = dwarf_child(parent, &(child)); more_ == 0;                                    \
         more_ = dwarf_siblingof(&(child), &(child)))

static uint64_t number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) ? UNKNOWN : value;
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static uint64_t size_of(Dwarf_Die *type) {
    Dwarf_Word size_bytes;
    return dwarf_aggregate_size(type, &size_bytes) ? UNKNOWN : size_bytes;
}

/* The operand of a location that is one such operation; else UNKNOWN. */
static uint64_t operand_of(Dwarf_Die *die, unsigned name, unsigned operation) {
    Dwarf_Attribute attribute;
    Dwarf_Op *first;
    size_t count;
    return dwarf_attr(die, name, &attribute) && !dwarf_getlocation(&attribute, &first, &count) &&
                   count == 1 && first->atom == operation
               ? first->number
               : UNKNOWN;
}

/* libdw turns a plain number into this operation too. A union's members have neither. */
static uint64_t offset_of(Dwarf_Die *member) {
    return dwarf_hasattr(member, DW_AT_data_member_location)
               ? operand_of(member, DW_AT_data_member_location, DW_OP_plus_uconst)
               : 0;
}

static void index_function(DwarfFile *file, Dwarf_Die *die) {
    Dwarf_Addr base, address, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &address, &end)) > 0;)
        arrput(file->functions, ((Described){address, end, *die}));
}

static void index_type(DwarfFile *file, Dwarf_Die *die) {
    const char *name = dwarf_diename(die);
    if (name && shgeti(file->types, name) < 0 && size_of(die) != UNKNOWN)
        shput(file->types, name, *die);
}

static void index_children(DwarfFile *file, Dwarf_Die *parent, int depth) {
    Dwarf_Die die;
    for_each_child(die, parent) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            index_function(file, &die);
        if (tag == DW_TAG_typedef || tag == DW_TAG_structure_type || tag == DW_TAG_union_type)
            index_type(file, &die);
        uint64_t address =
            tag == DW_TAG_variable ? operand_of(&die, DW_AT_location, DW_OP_addr) : UNKNOWN;
        if (address != UNKNOWN)
            arrput(file->variables, ((Described){address, address, die}));
        if (depth < MAX_NESTING &&
            (tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block))
            index_children(file, &die, depth + 1);
    }
}

static int compare_addresses(const void *left, const void *right) {
    return COMPARE(((const Described *)left)->address, ((const Described *)right)->address);
}

DwarfFile *dwarf_file_open(Elf *elf) {
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf)
        return NULL;
    DwarfFile *file = memory_zeroed(1, sizeof *file);
    file->dwarf = dwarf;
    Dwarf_Die top;
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL);)
        if (top.addr)
            index_children(file, &top, 0);
    arrsort(file->functions, compare_addresses);
    arrsort(file->variables, compare_addresses);
    return file;
}

void dwarf_file_close(DwarfFile *file) {
    if (!file)
        return;
    arrfree(file->functions);
    arrfree(file->variables);
    shfree(file->types);
    dwarf_end(file->dwarf);
    free(file);
}

static const char *path_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die top;
    Dwarf_Files *files;
    return !dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) &&
                   dwarf_cu_die(attribute.cu, &top, NULL, NULL, NULL, NULL, NULL, NULL) &&
                   !dwarf_getsrcfiles(&top, &files, NULL)
               ? dwarf_filesrc(files, index, NULL, NULL)
               : NULL;
}

static bool starts_in(Dwarf_Die *function, const char *path, uint64_t first, uint64_t last) {
    uint64_t line = number_of(function, DW_AT_decl_line);
    const char *own = line >= first && line <= last ? path_of(function, DW_AT_decl_file) : NULL;
    return own && strcmp(own, path) == 0;
}

/* The rows of discarded functions start at address 0, and so mix with those of real code that lies
 * that low. A row is theirs if its line is not in the scope's own text. */
static bool is_discarded_row(DwarfFile *file, Dwarf_Die *scope, uint64_t address,
                             const CodePlace *row) {
    uint64_t first_line = number_of(scope, DW_AT_decl_line);
    for_each (function, file->functions) {
        if (function->address > 1)
            break;
        if (function->end >= address && function->die.cu == scope->cu &&
            (!starts_in(scope, row->path, 0, row->line) ||
             starts_in(&function->die, row->path, first_line + 1, row->line)))
            return true;
    }
    return false;
}

static uint64_t row_address(Dwarf_Lines *rows, size_t index) {
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
    return address;
}

static CodePlace find_line(DwarfFile *file, const Described *function, Dwarf_Die *scope,
                           uint64_t address) {
    Dwarf_Die top;
    Dwarf_Lines *rows;
    size_t count, at = 0;
    if (!dwarf_diecu(scope, &top, NULL, NULL) || dwarf_getsrclines(&top, &rows, &count))
        return (CodePlace){0};
    LOWER_BOUND(at, count, row_address(rows, at) <= address);
    while (at-- && row_address(rows, at) >= function->address) {
        Dwarf_Line *row = dwarf_onesrcline(rows, at);
        bool is_end = true;
        int line = 0;
        dwarf_lineendsequence(row, &is_end);
        dwarf_lineno(row, &line);
        CodePlace place = {.path = dwarf_linesrc(row, NULL, NULL), .line = (uint32_t)line};
        if (!is_end && place.path && !is_discarded_row(file, scope, row_address(rows, at), &place))
            return place;
    }
    return (CodePlace){0};
}

/* Appends the inlined calls that hold the address, outermost first. */
static void find_inlined(Dwarf_Die *parent, uint64_t address, int depth, Dwarf_Die **scopes) {
    Dwarf_Die die;
    for_each_child(die, parent) {
        int tag = dwarf_tag(&die);
        if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
            dwarf_haspc(&die, address) != 1)
            continue;
        if (tag == DW_TAG_inlined_subroutine)
            arrput(*scopes, die);
        if (depth < MAX_NESTING)
            find_inlined(&die, address, depth + 1, scopes);
        return;
    }
}

size_t dwarf_file_places(DwarfFile *file, uint64_t address, uint64_t function_address,
                         CodePlace places[MAX_CODE_PLACES]) {
    size_t at = 0, count = 0;
    if (file)
        LOWER_BOUND(at, arrlenu(file->functions), file->functions[at].address <= address);
    const Described *function = at ? &file->functions[at - 1] : NULL;
    if (!function || address >= function->end || (function->address <= 1 && function_address))
        return 0;
    Dwarf_Die *scopes = NULL, outermost = function->die;
    arrput(scopes, outermost);
    find_inlined(&outermost, address, 0, &scopes);
    CodePlace place = find_line(file, function, &arrlast(scopes), address);
    while (arrlen(scopes) && count < MAX_CODE_PLACES) {
        Dwarf_Die scope = arrpop(scopes);
        place.function = dwarf_diename(&scope);
        places[count++] = place;
        uint64_t line = number_of(&scope, DW_AT_call_line);
        place = (CodePlace){.path = path_of(&scope, DW_AT_call_file),
                            .line = line == UNKNOWN ? 0 : (uint32_t)line};
    }
    arrfree(scopes);
    return count;
}

uint64_t dwarf_file_type_size(DwarfFile *file, const char *type) {
    ptrdiff_t at = file ? shgeti(file->types, type) : -1;
    Dwarf_Die whole;
    if (at < 0 || dwarf_peel_type(&file->types[at].value, &whole) != 0)
        return UNKNOWN;
    return size_of(&whole);
}

typedef struct {
    Dwarf *dwarf;
    const char *name, *text;
    struct {
        Dwarf_Word key;
    } * imported; /* Units share the tables of the headers that they include. */
    int depth;
} MacroSearch;

static int visit_macro(Dwarf_Macro *macro, void *context) {
    MacroSearch *search = context;
    unsigned operation = 0;
    const char *text;
    Dwarf_Word offset;
    dwarf_macro_opcode(macro, &operation);
    size_t length = strlen(search->name);
    if (operation == DW_MACRO_import && search->depth < MAX_NESTING &&
        !dwarf_macro_param1(macro, &offset) && hmgeti(search->imported, offset) < 0) {
        hmputs(search->imported, ((__typeof__(*search->imported)){offset}));
        search->depth++;
        dwarf_getmacros_off(search->dwarf, offset, visit_macro, search, DWARF_GETMACROS_START);
        search->depth--;
    } else if ((operation == DW_MACRO_define || operation == DW_MACRO_define_strp) &&
               !dwarf_macro_param2(macro, NULL, &text) && text &&
               strncmp(text, search->name, length) == 0 && text[length] == ' ') {
        search->text = text + length + 1;
    }
    return search->text ? DWARF_CB_ABORT : DWARF_CB_OK;
}

const char *dwarf_file_macro(DwarfFile *file, const char *name) {
    MacroSearch search = {file ? file->dwarf : NULL, name};
    Dwarf_Die top;
    for (Dwarf_CU *unit = NULL; file && !search.text &&
                                !dwarf_get_units(file->dwarf, unit, &unit, NULL, NULL, &top, NULL);)
        if (top.addr)
            dwarf_getmacros(&top, visit_macro, &search, DWARF_GETMACROS_START);
    hmfree(search.imported);
    return search.text;
}

/* These two step `type` and `offset` into the part that holds the offset, and spell the step. */
static bool enter_element(Dwarf_Die *type, uint64_t *offset, Phrase *spelling) {
    Dwarf_Die array = *type, dimension;
    uint64_t stride_bytes = size_of(&array);
    for_each_child(dimension, &array) {
        uint64_t count = number_of(&dimension, DW_AT_count);
        if (count == UNKNOWN)
            count = number_of(&dimension, DW_AT_upper_bound) + 1;
        if (stride_bytes == UNKNOWN || !count || stride_bytes < count)
            return false;
        stride_bytes /= count;
        format_append(spelling->text, sizeof spelling->text, "[%llu]",
                      (unsigned long long)(*offset / stride_bytes));
        *offset %= stride_bytes;
    }
    return type_of(&array, type);
}

static bool enter_member(Dwarf_Die *type, uint64_t *offset, Phrase *spelling) {
    Dwarf_Die member, inner;
    for_each_child(member, type) {
        int tag = dwarf_tag(&member);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&member, DW_AT_declaration) || !type_of(&member, &inner) ||
            !region_holds((Region){offset_of(&member), size_of(&inner)}, *offset))
            continue;
        if (dwarf_diename(&member))
            format_append(spelling->text, sizeof spelling->text, ".%s", dwarf_diename(&member));
        *offset -= offset_of(&member);
        *type = inner;
        return true;
    }
    return false;
}

bool dwarf_file_variable(DwarfFile *file, uint64_t address, uint64_t offset, Phrase *spelling) {
    size_t at = 0, count = file ? arrlenu(file->variables) : 0;
    LOWER_BOUND(at, count, file->variables[at].address < address);
    Dwarf_Die type, *die = at < count ? &file->variables[at].die : NULL;
    if (!die || file->variables[at].address != address || !dwarf_diename(die) ||
        !type_of(die, &type))
        return false;
    *spelling = format_phrase("%s", dwarf_diename(die));
    for (int depth = 0; depth < MAX_NESTING; depth++) {
        int tag = dwarf_tag(&type);
        bool has_members = tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
        if (tag == DW_TAG_array_type ? !enter_element(&type, &offset, spelling)
                                     : !has_members || !enter_member(&type, &offset, spelling))
            break;
    }
    return true;
}
