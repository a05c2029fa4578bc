// Resolves the tokens in a method's body.
#include "frontend-cil/types/loader.h"

#include <string.h>

CilScope cil_method_scope(const CilMethod *method) {
    // The methods of arrays have no tokens, but a caller's mistake should not be fatal.
    CilAssembly *assembly = method->token ? method->owner->assembly : method->owner->program->main;
    return (CilScope){assembly, method->owner->arguments, method->arguments, false};
}

static bool is_field_reference(const CilMetadata *metadata, uint32_t row) {
    return cursor_peek_u8(cil_read_blob(metadata, MEMBER_REF_SIGNATURE, row)) == SIGNATURE_FIELD;
}

static CilTokenKind classify_token(const CilMetadata *metadata, uint32_t token) {
    if (!cil_has_row(metadata, token)) return CIL_TOKEN_INVALID;
    switch (cil_token_table(token)) {
    case TABLE_TYPE_DEF:
    case TABLE_TYPE_REF:
    case TABLE_TYPE_SPEC: return CIL_TOKEN_TYPE;
    case TABLE_FIELD: return CIL_TOKEN_FIELD;
    case TABLE_METHOD_DEF:
    case TABLE_METHOD_SPEC: return CIL_TOKEN_METHOD;
    case TABLE_MEMBER_REF:
        return is_field_reference(metadata, cil_token_row(token)) ? CIL_TOKEN_FIELD : CIL_TOKEN_METHOD;
    default: return CIL_TOKEN_INVALID;
    }
}

CilTokenKind cil_classify_token(CilMethod *context, uint32_t token) {
    CilAssembly *assembly = cil_method_scope(context).assembly;
    CilTokenKind kind = classify_token(cil_metadata(assembly), token);
    if (kind == CIL_TOKEN_INVALID) cil_fail_damaged(assembly, "token");
    return kind;
}

CilType *cil_resolve_type(CilMethod *context, uint32_t token) {
    return cil_read_type_token(cil_method_scope(context), token);
}

CilTypeList cil_list_instances(CilAssembly *assembly) {
    uint32_t count = cil_metadata(assembly)->row_counts[TABLE_TYPE_SPEC];
    CilTypeList types = {ARENA_ARRAY(assembly->program->arena, CilType *, count), 0};
    for (uint32_t row = 1; row <= count; row++) {
        CilType *type = cil_read_type_token((CilScope){.assembly = assembly}, cil_make_token(TABLE_TYPE_SPEC, row));
        if (type && !type->is_open && type->arguments.count) types.items[types.count++] = type;
    }
    return types;
}

bool cil_mentions_type(const CilAssembly *assembly, const char *simple_name) {
    const CilMetadata *metadata = cil_metadata(assembly);
    for (uint32_t row = 1; row <= metadata->row_counts[TABLE_TYPE_REF]; row++)
        if (strcmp(cil_read_string(metadata, TYPE_REF_NAME, row), simple_name) == 0) return true;
    return false;
}

const char *cil_name_method_token(const CilMetadata *metadata, uint32_t token) {
    CilColumn column = cil_token_table(token) == TABLE_METHOD_DEF ? METHOD_DEF_NAME : MEMBER_REF_NAME;
    return cil_read_string(metadata, column, cil_token_row(token));
}

// II.22.25. The search is in the open definition, where M(T) and M(int) still differ.
static bool search_member(CilAssembly *assembly, uint32_t row, CilType *definition, CilMemberReference *found) {
    CilProgram *program = assembly->program;
    const CilMetadata *metadata = cil_metadata(assembly);
    const char *name = cil_read_string(metadata, MEMBER_REF_NAME, row);
    CilScope scope = {.assembly = assembly, .type_arguments = definition->arguments, .by_position = true};
    CilSignature signature = {0};
    if (!definition->state->load_problem.text &&
        !cil_read_signature(scope, cil_read_blob(metadata, MEMBER_REF_SIGNATURE, row), &signature))
        return false;
    CilTable table = is_field_reference(metadata, row) ? TABLE_FIELD : TABLE_METHOD_DEF;
    for (CilType *owner = definition; owner; owner = strcmp(name, ".ctor") ? cil_base_type(owner) : NULL) {
        if (owner->definition->state->load_problem.text) {
            program->problem = owner->problem;
            return false;
        }
        uint32_t member = cil_match_member(owner, name, &signature, 0, 0);
        if (!member) continue;
        *found = (CilMemberReference){definition, owner, cil_make_token(table, member)};
        return true;
    }
    return cil_fail(program, DIAGNOSTIC_MISSING_REFERENCE,
                    "%s has no member %s like the one that %s was built against; are the assemblies of one build?",
                    cil_display_type(definition), name, assembly->name);
}

// Returns the type that declares the member that a MemberRef names within `parent`, or NULL.
static CilType *resolve_reference(CilAssembly *assembly, uint32_t row, CilType *parent, uint32_t *member_row) {
    CilMemberReference *known = &CIL_ENSURE_ROWS(assembly, assembly->state->member_references, TABLE_MEMBER_REF)[row];
    if (known->definition != parent->definition && !search_member(assembly, row, parent->definition, known))
        return NULL;
    *member_row = cil_token_row(known->token);
    if (known->owner == parent->definition) return parent;
    CilType *owner = cil_substitute_type(known->owner, parent->arguments, (CilTypeList){0});
    if (owner->token) return owner;
    assembly->program->problem = owner->problem;
    return NULL;
}

CilField *cil_resolve_field(CilMethod *context, uint32_t token) {
    CilScope scope = cil_method_scope(context);
    const CilMetadata *metadata = cil_metadata(scope.assembly);
    if (classify_token(metadata, token) != CIL_TOKEN_FIELD) return cil_fail_damaged(scope.assembly, "field token");
    uint32_t row = cil_token_row(token);
    CilType *owner = NULL;
    if (cil_token_table(token) == TABLE_FIELD) {
        owner = cil_declaring_type(scope.assembly, token);
    } else {
        CilType *parent = cil_read_type_token(scope, cil_read_column(metadata, MEMBER_REF_CLASS, row));
        owner = parent ? resolve_reference(scope.assembly, row, parent, &row) : NULL;
    }
    return owner ? cil_load_field(owner, row) : NULL;
}

CilMethod *cil_read_method_token(CilScope scope, uint32_t token) {
    const CilMetadata *metadata = cil_metadata(scope.assembly);
    if (cil_token_table(token) != TABLE_MEMBER_REF || classify_token(metadata, token) != CIL_TOKEN_METHOD)
        return cil_method_definition(scope.assembly, token);
    uint32_t row = cil_token_row(token), parent_token = cil_read_column(metadata, MEMBER_REF_CLASS, row);
    // The call site of a vararg method.
    if (cil_token_table(parent_token) == TABLE_METHOD_DEF) return cil_method_definition(scope.assembly, parent_token);
    CilType *parent = cil_read_type_token(scope, parent_token);
    if (!parent) return NULL;
    if (parent->kind == CIL_ARRAY) {
        uint32_t count = cil_count_parameters(cil_read_blob(metadata, MEMBER_REF_SIGNATURE, row));
        CilMethod *given = cil_find_array_method(parent, cil_name_method_token(metadata, token), count);
        if (given) return given;
    }
    CilType *owner = resolve_reference(scope.assembly, row, parent, &row);
    return owner ? cil_load_method(owner, row) : NULL;
}

// II.22.29
CilMethod *cil_resolve_method(CilMethod *context, uint32_t token) {
    CilScope scope = cil_method_scope(context);
    if (cil_token_table(token) != TABLE_METHOD_SPEC) return cil_read_method_token(scope, token);
    const CilMetadata *metadata = cil_metadata(scope.assembly);
    uint32_t row = cil_token_row(token);
    CilMethod *generic = cil_read_method_token(scope, cil_read_column(metadata, METHOD_SPEC_METHOD, row));
    Cursor blob = cil_read_blob(metadata, METHOD_SPEC_INSTANTIATION, row);
    CilTypeList arguments;
    if (!generic || !cil_read_type_list(scope, blob, SIGNATURE_INSTANTIATION, &arguments)) return NULL;
    return cil_instantiate_method(generic, arguments);
}

// II.24.2.4: a flag byte follows the text.
const uint8_t *cil_resolve_string(CilMethod *context, uint32_t token, uint32_t *length) {
    CilAssembly *assembly = cil_method_scope(context).assembly;
    Cursor text = cil_read_heap_entry(cil_metadata(assembly)->user_strings, cil_token_row(token));
    *length = (uint32_t)(text.left / 2);
    if (cil_token_table(token) != TABLE_USER_STRING || text.failed) return cil_fail_damaged(assembly, "string token");
    return text.at;
}
