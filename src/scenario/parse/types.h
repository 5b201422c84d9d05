/* types.h: C's types, and their sizes on the scenario's target. */
#pragma once

#include "scenario/preprocess/symbols.h"

typedef struct Node Node;
typedef struct Type Type;

typedef enum {
    TYPE_VOID,
    TYPE_INTEGER,
    TYPE_BOOL,
    TYPE_REAL,
    TYPE_ENUM,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_UNION,
    TYPE_FUNCTION,
    TYPE_UNSEEN, /* Named, but declared in a header that heapreel does not have. */
} TypeKind;

/* Of a struct or union; or an enum's constant, which has only a name. */
typedef struct {
    Symbol name; /* S_NONE for an anonymous one. */
    Type *type;
    const Node *bits;
} Member;

typedef struct {
    uint64_t size_bytes, align_bytes;
    Symbol unknown; /* The type or name on which the size depends unseen; else S_NONE. */
} TypeLayout;

enum { LENGTH_OPEN = -1 };

struct Type {
    TypeKind kind;
    bool is_unsigned;
    uint8_t bytes[TARGET_COUNT]; /* Of a scalar. */
    Symbol name;
    Type *base;    /* What it points at, holds or returns. */
    Type *pointer; /* The pointer to it, once there is one. */
    const Node *length_node;
    int64_t length;  /* Of an array: length_node's value at the last declaration, or LENGTH_OPEN. */
    Member *members; /* stb_ds array; NULL until the body has been seen. */
    uint32_t pack_bytes; /* The most that a member is aligned to; 0 for no limit. */
    bool overaligned;    /* An attribute moves its members in a way that is not modelled. */
    TypeLayout layout;   /* Remembered for `layout_target`, which is a TargetId + 1. */
    uint8_t layout_target;
};

typedef enum {
    BASIC_VOID,
    BASIC_BOOL,
    BASIC_FLOAT,
    BASIC_DOUBLE,
    BASIC_LONG_DOUBLE,
    /* Each of these is followed by its unsigned twin. */
    BASIC_CHAR,
    BASIC_SHORT = BASIC_CHAR + 2,
    BASIC_INT = BASIC_SHORT + 2,
    BASIC_LONG = BASIC_INT + 2,
    BASIC_INT32 = BASIC_LONG + 2,
    BASIC_INT64 = BASIC_INT32 + 2,
    BASIC_WORD = BASIC_INT64 + 2,
    BASIC_PORT = BASIC_WORD + 2, /* BaseType_t. */
    BASIC_COUNT = BASIC_PORT + 2,
    BASIC_SIZE = BASIC_WORD + 1,
} BasicType;

typedef struct {
    Type basic[BASIC_COUNT];
    Type **made;
} Types;

/* Also gives names such as uint8_t and size_t their meaning. */
void types_init(Types *types, Symbols *symbols);
void types_destroy(Types *types);

Type *type_make(Types *types, TypeKind kind, Type *base);
Type *type_pointer_to(Types *types, Type *base);

/* These accept NULL, the type of what was never declared. */
#define type_is(type, wanted) ((type) != NULL && (type)->kind == (wanted))
#define type_is_record(type) (type_is(type, TYPE_STRUCT) || type_is(type, TYPE_UNION))
static inline Type *type_pointee(const Type *type) {
    return type_is(type, TYPE_POINTER) || type_is(type, TYPE_ARRAY) ? type->base : NULL;
}
Type *type_of_member(const Type *record, Symbol name);
TypeLayout type_layout(Program *program, Type *type);
/* How far apart its elements lie: its size, or 1 where that is unknown. */
int64_t type_stride(Program *program, Type *type);
