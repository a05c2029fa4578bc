// Lays out fields as CoreCLR does on 64-bit processors. ECMA-335 (II.10.1.2, II.10.7) fixes only explicit layout and
// the order of sequential layout; the rest is the runtime's own, and the tests compare it with the runtime.
#include "frontend-cil/types/loader.h"

enum { POINTER_SIZE = 8, NO_PACKING = 128, SIZE_LIMIT = INT32_MAX };

typedef struct Builder {
    CilType *type;
    CilLayout *layout;
    uint64_t start, end; // of the type's own fields
    uint32_t packing, declared_size;
} Builder;

static uint64_t align_up(uint64_t offset, uint32_t alignment) {
    return (offset + alignment - 1) & ~((uint64_t)alignment - 1);
}
static uint32_t smaller(uint32_t left, uint32_t right) { return left < right ? left : right; }
static uint32_t larger(uint32_t left, uint32_t right) { return left > right ? left : right; }

// Of anything but a struct.
static const CilLayout *find_scalar_layout(CilKind kind) {
    static const CilLayout one = {1, 1, .repeat = 1}, two = {2, 2, .repeat = 1}, four = {4, 4, .repeat = 1},
                           eight = {8, 8, .repeat = 1}, reference = {8, 8, .repeat = 1, .has_references = true};
    switch (kind) {
    case CIL_VOID:
    case CIL_BOOL:
    case CIL_I1:
    case CIL_U1: return &one;
    case CIL_CHAR:
    case CIL_I2:
    case CIL_U2: return &two;
    case CIL_I4:
    case CIL_U4:
    case CIL_R4: return &four;
    case CIL_CLASS:
    case CIL_ARRAY:
    case CIL_BYREF: return &reference;
    default: return &eight;
    }
}

static bool holds_objects(const CilType *type) {
    return cil_is_reference_type(type) || (type->kind == CIL_STRUCT && type->state->has_object_references);
}

static void place_field(Builder *builder, CilField *field, uint64_t offset) {
    uint64_t end = offset + cil_value_layout(field->type)->size;
    field->offset = (uint32_t)offset;
    if (end > builder->end) builder->end = end;
}

// ---- Sequential and explicit layout

// II.22.16
static bool read_explicit_offset(const Builder *builder, const CilField *field, uint64_t *offset) {
    const CilMetadata *metadata = cil_metadata(builder->type->assembly);
    uint32_t row = cil_find_row(metadata, FIELD_LAYOUT_FIELD, cil_token_row(field->token));
    *offset = builder->start + cil_read_column(metadata, FIELD_LAYOUT_OFFSET, row);
    return row && (!cil_value_layout(field->type)->has_references || *offset % POINTER_SIZE == 0);
}

static void place_as_declared(Builder *builder) {
    CilLayout *layout = builder->layout;
    for (uint32_t i = 0; i < layout->fields.count; i++) {
        CilField *field = layout->fields.items[i];
        uint32_t alignment = smaller(cil_value_layout(field->type)->alignment, builder->packing);
        uint64_t offset = align_up(builder->end, alignment);
        if (layout->is_explicit && !read_explicit_offset(builder, field, &offset))
            cil_fail_type(builder->type, DIAGNOSTIC_BAD_ASSEMBLY, "has a field without a valid offset");
        place_field(builder, field, offset);
        layout->alignment = larger(layout->alignment, alignment);
    }
    if (!builder->declared_size)
        builder->end = align_up(builder->end, layout->alignment);
    else if (builder->start + builder->declared_size > builder->end)
        builder->end = builder->start + builder->declared_size;
    if (builder->type->state->has_object_references) {
        layout->alignment = POINTER_SIZE;
        builder->end = align_up(builder->end, POINTER_SIZE);
    }
}

// ---- Automatic layout: object references, then the other scalars by falling size, then structs

// The first field from `position` on that is a scalar of this size, and an object reference or not.
static uint32_t find_scalar(CilFieldList fields, uint32_t position, uint32_t size, bool is_object) {
    for (; position < fields.count; position++) {
        const CilType *type = fields.items[position]->type;
        if (type->kind != CIL_STRUCT && find_scalar_layout(type->kind)->size == size &&
            cil_is_reference_type(type) == is_object)
            break;
    }
    return position;
}

// Small fields fill the gap after a base class, if larger ones follow. `next` is by size: the first field not placed.
static void fill_gap(Builder *builder, uint32_t *next) {
    CilFieldList fields = builder->layout->fields;
    uint32_t largest = POINTER_SIZE;
    if (find_scalar(fields, 0, POINTER_SIZE, true) == fields.count)
        while (largest > 1 && next[largest] == fields.count) largest /= 2;
    for (uint32_t size = 1; size < largest; size *= 2) {
        if (builder->end % ((uint64_t)size * 2) == 0) continue;
        while (size && next[size] == fields.count) size /= 2;
        if (!size) return;
        place_field(builder, fields.items[next[size]], align_up(builder->end, size));
        next[size] = find_scalar(fields, next[size] + 1, size, false);
    }
}

static void place_scalars(Builder *builder, uint32_t first, uint32_t size, bool are_objects) {
    CilFieldList fields = builder->layout->fields;
    for (uint32_t i = first; i < fields.count; i = find_scalar(fields, i + 1, size, are_objects))
        place_field(builder, fields.items[i], align_up(builder->end, size));
}

static void place_automatically(Builder *builder) {
    CilLayout *layout = builder->layout;
    uint32_t next[POINTER_SIZE + 1] = {0};
    for (uint32_t size = 1; size <= POINTER_SIZE; size *= 2) next[size] = find_scalar(layout->fields, 0, size, false);
    fill_gap(builder, next);
    place_scalars(builder, find_scalar(layout->fields, 0, POINTER_SIZE, true), POINTER_SIZE, true);
    for (uint32_t size = POINTER_SIZE; size; size /= 2) place_scalars(builder, next[size], size, false);
    for (uint32_t i = 0; i < layout->fields.count; i++) {
        CilField *field = layout->fields.items[i];
        // Any scalar, however small, counts as a pointer does.
        uint32_t alignment = field->type->kind == CIL_STRUCT ? cil_value_layout(field->type)->alignment : POINTER_SIZE;
        if (field->type->kind == CIL_STRUCT) place_field(builder, field, align_up(builder->end, alignment));
        layout->alignment = larger(layout->alignment, alignment);
    }
    if (builder->type->kind != CIL_STRUCT) return;
    if (builder->end <= POINTER_SIZE)
        for (layout->alignment = 1; layout->alignment < builder->end;) layout->alignment *= 2;
    else if (builder->type->state->has_object_references)
        layout->alignment = POINTER_SIZE;
    builder->end = align_up(builder->end, layout->alignment);
}

// ---- A whole type

static void lay_out(CilType *type, uint32_t depth);

// Lays out a field's struct or a base, and takes on its problem and its references.
static bool include_part(CilType *type, CilType *part, uint32_t depth) {
    if (part->state->layout_progress == LAYOUT_BEGUN || depth > 2 * CIL_BASE_LIMIT) {
        cil_fail_type(type, DIAGNOSTIC_BAD_ASSEMBLY, "contains itself, or structs that nest too deeply");
        return false;
    }
    lay_out(part, depth + 1);
    if (!type->problem.text) type->problem = part->problem;
    if (part->state->has_odd_alignment && type->kind == CIL_STRUCT)
        cil_fail_type(type, DIAGNOSTIC_HOST_DATA, "holds an inline array that the CLR misaligns; drop LayoutKind.Auto");
    type->state->layout.has_references |= part->state->layout.has_references;
    type->state->has_object_references |= part->state->has_object_references;
    return !type->problem.text;
}

static bool include_field(CilType *type, CilType *field_type, uint32_t depth) {
    // A type that expands without end is no longer known to be a struct.
    if (field_type->kind == CIL_STRUCT || (!field_type->token && field_type->problem.code == DIAGNOSTIC_TOO_LARGE))
        return include_part(type, field_type, depth);
    if (field_type->kind == CIL_PARAMETER || field_type->kind == CIL_VOID) {
        cil_fail_type(type, DIAGNOSTIC_BAD_ASSEMBLY, "has a field of no definite size");
        return false;
    }
    type->state->layout.has_references |= find_scalar_layout(field_type->kind)->has_references;
    type->state->has_object_references |= holds_objects(field_type);
    return true;
}

static bool gather_fields(CilType *type, uint32_t depth) {
    CilFieldList *fields = &type->state->layout.fields;
    CilRows rows = cil_member_rows(type, TABLE_FIELD);
    fields->items = ARENA_ARRAY(type->program->arena, CilField *, rows.end - rows.first);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        if (cil_read_column(cil_metadata(type->assembly), FIELD_FLAGS, row) & MEMBER_STATIC) continue;
        CilField *field = fields->items[fields->count++] = cil_load_field(type, row);
        if (!include_field(type, field->type, depth)) return false;
    }
    return true;
}

// II.22.8
static bool read_class_layout(Builder *builder) {
    const CilMetadata *metadata = cil_metadata(builder->type->assembly);
    uint32_t row = cil_find_row(metadata, CLASS_LAYOUT_PARENT, cil_token_row(builder->type->token));
    uint32_t packing = cil_read_column(metadata, CLASS_LAYOUT_PACKING, row);
    builder->packing = packing ? packing : NO_PACKING;
    builder->declared_size = cil_read_column(metadata, CLASS_LAYOUT_SIZE, row);
    if (packing <= NO_PACKING && !(packing & (packing - 1))) return true;
    cil_fail_type(builder->type, DIAGNOSTIC_BAD_ASSEMBLY, "has an invalid packing");
    return false;
}

// The runtime aligns these as the processor's registers, whatever their fields. 0 for any other type.
static uint32_t find_special_alignment(const CilType *type) {
    static const struct {
        const char *name;
        uint32_t alignment;
    } specials[] = {{"System.Int128", 16},
                    {"System.UInt128", 16},
                    {"System.Runtime.Intrinsics.Vector128`1", 16},
                    {"System.Runtime.Intrinsics.Vector256`1", 32},
                    {"System.Runtime.Intrinsics.Vector512`1", 64}};
    for (size_t i = 0; i < COUNT_OF(specials); i++)
        if (cil_is_core_type(type, specials[i].name)) return specials[i].alignment;
    return 0;
}

static void repeat_inline_array(Builder *builder, bool is_automatic) {
    static const char name[] = "System.Runtime.CompilerServices.InlineArrayAttribute";
    CilType *type = builder->type;
    if (!cil_find_attribute_row(type->assembly, type->token, name)) return;
    const CilAttribute *attribute = cil_type_attribute(type, name);
    int64_t length = attribute && attribute->count ? attribute->values[0].number : 0;
    if (length < 1 || length > SIZE_LIMIT || builder->layout->fields.count != 1 || builder->layout->is_explicit) {
        cil_fail_type(type, DIAGNOSTIC_BAD_ASSEMBLY, "is not a valid inline array");
    } else if (builder->end <= SIZE_LIMIT) {
        CilLayout *layout = builder->layout;
        // Automatic layout aligns a small struct by its size, and that is now the size of the whole array.
        bool aligns_by_size = is_automatic && builder->end <= POINTER_SIZE;
        layout->repeat = (uint32_t)length;
        builder->end *= (uint64_t)length;
        if (!aligns_by_size) return;
        uint32_t alignment = builder->end < POINTER_SIZE ? (uint32_t)builder->end : POINTER_SIZE;
        type->state->has_odd_alignment = alignment & (alignment - 1);
        if (!type->state->has_odd_alignment) layout->alignment = alignment;
    }
}

static void build_layout(CilType *type, uint32_t depth) {
    CilLayout *layout = &type->state->layout;
    CilType *base = type->kind == CIL_STRUCT ? NULL : cil_base_type(type);
    Builder builder = {.type = type, .layout = layout};
    if ((base && !include_part(type, base, depth)) || !gather_fields(type, depth) || !read_class_layout(&builder))
        return;
    if (base) {
        builder.start = builder.end = base->state->layout.size;
        layout->alignment = smaller(base->state->layout.alignment, builder.packing);
    }
    uint32_t flags = cil_read_column(cil_metadata(type->assembly), TYPE_DEF_FLAGS, cil_token_row(type->token));
    layout->is_explicit = flags & TYPE_EXPLICIT;
    bool is_automatic = !layout->is_explicit && (!(flags & TYPE_SEQUENTIAL) || type->state->has_object_references);
    if (is_automatic)
        place_automatically(&builder);
    else
        place_as_declared(&builder);
    if (type->kind == CIL_STRUCT) {
        if (!builder.end) builder.end = 1;
        layout->alignment = larger(layout->alignment, find_special_alignment(type));
        repeat_inline_array(&builder, is_automatic);
    }
    if (builder.end > SIZE_LIMIT) cil_fail_type(type, DIAGNOSTIC_TOO_LARGE, "is larger than 2 GiB");
    if (cil_is_core_type(type, "System.Numerics.Vector`1")) builder.end = type->program->has_narrow_vectors ? 16 : 32;
    layout->size = (uint32_t)builder.end;
}

static void lay_out(CilType *type, uint32_t depth) {
    CilTypeState *state = type->state;
    if (state->layout_progress != LAYOUT_NOT_BEGUN) return;
    state->layout_progress = LAYOUT_BEGUN;
    state->layout = (CilLayout){.alignment = 1, .repeat = 1};
    if (type->assembly && !type->problem.text) build_layout(type, depth);
    // A failed layout has no fields, so that a walk over it ends.
    if (type->problem.text) state->layout = (CilLayout){.size = 1, .alignment = 1, .repeat = 1};
    state->layout_progress = LAYOUT_DONE;
}

const CilLayout *cil_object_layout(CilType *type) {
    lay_out(type, 0);
    if (type->problem.text) type->program->problem = type->problem;
    return &type->state->layout;
}

const CilLayout *cil_value_layout(CilType *type) {
    return type->kind == CIL_STRUCT ? cil_object_layout(type) : find_scalar_layout(type->kind);
}
