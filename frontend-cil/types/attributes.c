// Finds custom attributes by name, which opens no other assembly, and decodes their arguments (II.23.3).
#include "frontend-cil/types/loader.h"

#include <string.h>

enum { PROLOG = 1, NULL_STRING = 0xFF, TAG_TYPE = 0x50, TAG_BOXED = 0x51, TAG_ENUM = 0x55, NESTING_LIMIT = 16 };

typedef struct Decoder {
    CilAssembly *assembly;
    Cursor blob;
} Decoder;

// "" if the constructor belongs to nothing that has a name.
static const char *name_attribute_type(CilAssembly *assembly, uint32_t constructor) {
    const CilMetadata *metadata = cil_metadata(assembly);
    uint32_t row = cil_token_row(constructor);
    uint32_t owner = cil_token_table(constructor) == TABLE_MEMBER_REF
                         ? cil_read_column(metadata, MEMBER_REF_CLASS, row)
                         : cil_make_token(TABLE_TYPE_DEF, cil_find_list_owner(metadata, TYPE_DEF_METHODS, row));
    if (cil_token_table(owner) == TABLE_TYPE_SPEC) {
        // A generic attribute: its definition follows two codes.
        Cursor blob = cursor_from(cil_read_blob(metadata, TYPE_SPEC_SIGNATURE, cil_token_row(owner)), 2);
        owner = cil_read_encoded_token(&blob);
    }
    const char *name = cil_name_type_token(assembly, owner);
    return name ? name : "";
}

uint32_t cil_find_attribute_row(CilAssembly *assembly, uint32_t parent, const char *name) {
    const CilMetadata *metadata = cil_metadata(assembly);
    CilRows rows = cil_find_rows(metadata, CUSTOM_ATTRIBUTE_PARENT, parent);
    for (uint32_t row = rows.first; row < rows.end; row++)
        if (!strcmp(name_attribute_type(assembly, cil_read_column(metadata, CUSTOM_ATTRIBUTE_CONSTRUCTOR, row)), name))
            return row;
    return 0;
}

static char *read_text(Decoder *decoder) {
    if (cursor_peek_u8(decoder->blob) == NULL_STRING) {
        cursor_skip(&decoder->blob, 1);
        return NULL;
    }
    uint32_t size = cursor_read_compressed(&decoder->blob);
    Cursor text = cursor_take(&decoder->blob, size);
    return arena_copy_text(decoder->assembly->program->arena, (const char *)text.at, text.left);
}

// "Name, Assembly, Version=...". Without an assembly, it is this one or the core library.
static CilType *read_enum_type(Decoder *decoder) {
    CilProgram *program = decoder->assembly->program;
    char *name = read_text(decoder), *comma = name ? strchr(name, ',') : NULL;
    if (!name) return NULL;
    if (!comma) {
        CilType *own = cil_find_type(decoder->assembly, name);
        return own ? own : cil_find_type(program->state->core, name);
    }
    *comma++ = 0;
    comma += strspn(comma, " ");
    comma[strcspn(comma, ",")] = 0;
    CilAssembly *assembly = cil_find_assembly(program, comma);
    return assembly ? cil_find_type(assembly, name) : NULL;
}

// FieldOrPropType
static CilType *read_tagged_type(Decoder *decoder) {
    CilProgram *program = decoder->assembly->program;
    uint32_t tag = cursor_read_u8(&decoder->blob);
    bool is_array = tag == ELEMENT_VECTOR;
    if (is_array) tag = cursor_read_u8(&decoder->blob);
    CilType *type = tag == TAG_ENUM   ? read_enum_type(decoder)
                    : tag == TAG_TYPE ? cil_core_type(program, "System.Type")
                                      : cil_element_type(program, tag == TAG_BOXED ? ELEMENT_OBJECT : tag);
    return type && is_array ? cil_array_type(type, 0) : type;
}

static bool read_value(Decoder *decoder, CilType *type, uint32_t depth, CilAttributeValue *value);

static bool read_array(Decoder *decoder, CilType *element, uint32_t depth, CilAttributeValue *value) {
    uint32_t count = cursor_read_u32(&decoder->blob);
    if (count == UINT32_MAX) return true; // null
    if (count > decoder->blob.left) return false;
    CilAttributeValue *items = ARENA_ARRAY(element->program->arena, CilAttributeValue, count);
    value->items = items;
    value->item_count = count;
    for (uint32_t i = 0; i < count; i++)
        if (!read_value(decoder, element, depth, &items[i])) return false;
    return true;
}

// A floating-point number comes as its bits.
static bool read_value(Decoder *decoder, CilType *type, uint32_t depth, CilAttributeValue *value) {
    value->name = "";
    if (!type || depth > NESTING_LIMIT || decoder->blob.failed) return false;
    if (type->kind == CIL_ARRAY) return read_array(decoder, type->element, depth + 1, value);
    if (cil_is_core_type(type, "System.Object"))
        return read_value(decoder, read_tagged_type(decoder), depth + 1, value);
    if (cil_is_core_type(type, "System.String") || cil_is_core_type(type, "System.Type")) {
        value->text = read_text(decoder);
        return true;
    }
    if (type->kind == CIL_VOID || type->kind >= CIL_STRUCT) return false;
    uint32_t size = cil_value_layout(type)->size;
    bool is_signed = type->kind == CIL_I1 || type->kind == CIL_I2 || type->kind == CIL_I4;
    value->number =
        is_signed ? cursor_read_signed(&decoder->blob, size) : (int64_t)cursor_read_integer(&decoder->blob, size);
    return true;
}

static const CilAttribute *read_arguments(Decoder *decoder, CilTypeList parameters) {
    Arena *arena = decoder->assembly->program->arena;
    VEC(CilAttributeValue) values = {0};
    // The whole blob may be left out where there is nothing to say.
    if (!decoder->blob.failed && !decoder->blob.left && !parameters.count) return ARENA_NEW(arena, CilAttribute);
    if (cursor_read_u16(&decoder->blob) != PROLOG) return NULL;
    for (uint32_t i = 0; i < parameters.count; i++) {
        VEC_PUSH(arena, values, (CilAttributeValue){0});
        if (!read_value(decoder, parameters.items[i], 0, &VEC_LAST(values))) return NULL;
    }
    for (uint32_t count = cursor_read_u16(&decoder->blob); count; count--) {
        cursor_skip(&decoder->blob, 1); // field or property
        CilType *type = read_tagged_type(decoder);
        const char *name = read_text(decoder);
        VEC_PUSH(arena, values, (CilAttributeValue){0});
        if (!name || !read_value(decoder, type, 0, &VEC_LAST(values))) return NULL;
        VEC_LAST(values).name = name;
    }
    if (decoder->blob.failed) return NULL;
    return arena_copy(arena, &(CilAttribute){values.items, values.count}, sizeof(CilAttribute));
}

// From the reference's own signature, so that the attribute's assembly need not be there.
static bool read_constructor_parameters(CilAssembly *assembly, uint32_t constructor, CilTypeList *parameters) {
    const CilMetadata *metadata = cil_metadata(assembly);
    uint32_t row = cil_token_row(constructor);
    bool is_reference = cil_token_table(constructor) == TABLE_MEMBER_REF;
    uint32_t parent = is_reference ? cil_read_column(metadata, MEMBER_REF_CLASS, row) : 0;
    CilScope scope = {.assembly = assembly};
    const CilType *generic = cil_token_table(parent) == TABLE_TYPE_SPEC ? cil_read_type_token(scope, parent) : NULL;
    if (generic) scope.type_arguments = generic->arguments;
    CilSignature signature;
    Cursor blob = cil_read_blob(metadata, is_reference ? MEMBER_REF_SIGNATURE : METHOD_DEF_SIGNATURE, row);
    if (!cil_read_signature(scope, blob, &signature)) return false;
    *parameters = signature.parameters;
    return true;
}

static const CilAttribute *find_attribute(CilAssembly *assembly, uint32_t parent, const char *name) {
    uint32_t row = assembly && cil_token_row(parent) ? cil_find_attribute_row(assembly, parent, name) : 0;
    if (!row) return NULL;
    const CilMetadata *metadata = cil_metadata(assembly);
    Decoder decoder = {assembly, cil_read_blob(metadata, CUSTOM_ATTRIBUTE_VALUE, row)};
    CilTypeList parameters;
    const CilAttribute *attribute = NULL;
    if (read_constructor_parameters(assembly, cil_read_column(metadata, CUSTOM_ATTRIBUTE_CONSTRUCTOR, row),
                                    &parameters))
        attribute = read_arguments(&decoder, parameters);
    return attribute ? attribute : cil_fail_damaged(assembly, "custom attribute");
}

const CilAttribute *cil_type_attribute(CilType *type, const char *name) {
    return find_attribute(type->assembly, type->token, name);
}

const CilAttribute *cil_field_attribute(CilField *field, const char *name) {
    return find_attribute(field->owner->assembly, field->token, name);
}

const CilAttribute *cil_method_attribute(CilMethod *method, const char *name) {
    return find_attribute(method->owner->assembly, method->token, name);
}

const CilAttribute *cil_parameter_attribute(CilMethod *method, uint32_t position, const char *name) {
    uint32_t parent = cil_make_token(TABLE_PARAM, cil_find_parameter_row(method, position));
    return find_attribute(method->owner->assembly, parent, name);
}
