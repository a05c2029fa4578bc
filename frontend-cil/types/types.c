// Makes and interns types. Making one reads only its own row: bases, members and layout wait until they are asked for,
// so types that refer to each other cause no recursion.
#include "frontend-cil/types/loader.h"

#include <string.h>

static const char *const primitive_names[CIL_STRUCT] = {
    "System.Void",   "System.Boolean", "System.Char",    "System.SByte",  "System.Byte",
    "System.Int16",  "System.UInt16",  "System.Int32",   "System.UInt32", "System.Int64",
    "System.UInt64", "System.IntPtr",  "System.UIntPtr", "System.Single", "System.Double",
};

static CilType *create_type(CilProgram *program, CilType model) {
    CilType *type = arena_copy(program->arena, &model, sizeof model);
    type->program = program;
    type->id = program->state->type_count++;
    if (!type->definition) type->definition = type;
    type->state = ARENA_NEW(program->arena, CilTypeState);
    type->state->weight = 1;
    type->state->load_problem = type->problem;
    return type;
}

void cil_fail_type(CilType *type, DiagnosticCode code, const char *reason) {
    CilProgram *program = type->program;
    if (!type->problem.text)
        type->problem = (CilProblem){code, arena_format(program->arena, "type %s %s", cil_display_type(type), reason)};
    program->problem = type->problem;
}

CilType *cil_unloadable_type(CilAssembly *assembly, const char *name, CilKind kind) {
    CilProgram *program = assembly->program;
    if (!name) name = "?";
    const char *key = arena_format(program->arena, "%d %s %s", (int)kind, name, program->problem.text);
    void **known = map_insert(program->arena, &program->state->unloadable_types, key, strlen(key));
    if (!*known)
        *known = create_type(program, (CilType){.kind = kind,
                                                .name = arena_copy_text(program->arena, name, strlen(name)),
                                                .assembly = assembly,
                                                .problem = program->problem});
    return *known;
}

bool cil_is_core_type(const CilType *type, const char *name) {
    return type->assembly == type->program->state->core && !strcmp(type->name, name);
}

void **cil_intern(CilProgram *program, Map *map, const void *head, uintptr_t detail, CilTypeList list) {
    CilProgramState *state = program->state;
    state->key.count = 0;
    VEC_PUSH(program->arena, state->key, (uintptr_t)head);
    VEC_PUSH(program->arena, state->key, detail);
    for (uint32_t i = 0; i < list.count; i++) VEC_PUSH(program->arena, state->key, (uintptr_t)list.items[i]);
    return map_insert(program->arena, map, state->key.items, state->key.count * sizeof *state->key.items);
}

// ---- Definitions

static CilType *create_parameter(CilProgram *program, const char *name, uint32_t token, uint32_t position,
                                 bool of_method) {
    return create_type(program, (CilType){.kind = CIL_PARAMETER,
                                          .name = name,
                                          .token = token,
                                          .position = position,
                                          .is_method_parameter = of_method,
                                          .is_open = true});
}

CilType *cil_positional_parameter(CilProgram *program, uint32_t position) {
    void **known = cil_intern(program, &program->state->types, NULL, position, (CilTypeList){0});
    if (!*known) *known = create_parameter(program, arena_format(program->arena, "!!%u", position), 0, position, true);
    return *known;
}

// II.22.20
CilTypeList cil_define_parameters(CilAssembly *assembly, uint32_t owner) {
    const CilMetadata *metadata = cil_metadata(assembly);
    CilRows rows = cil_find_rows(metadata, GENERIC_PARAM_OWNER, owner);
    if (rows.first == rows.end) return (CilTypeList){0};
    CilTypeList list = {ARENA_ARRAY(assembly->program->arena, CilType *, rows.end - rows.first), 0};
    for (uint32_t row = rows.first; row < rows.end; row++, list.count++)
        list.items[list.count] = create_parameter(assembly->program, cil_read_string(metadata, GENERIC_PARAM_NAME, row),
                                                  cil_make_token(TABLE_GENERIC_PARAM, row), list.count,
                                                  cil_token_table(owner) == TABLE_METHOD_DEF);
    return list;
}

static bool extends_core_type(const CilType *type, const char *base_name) {
    uint32_t base = cil_read_column(cil_metadata(type->assembly), TYPE_DEF_EXTENDS, cil_token_row(type->token));
    const char *name = cil_name_type_token(type->assembly, base);
    if (!name || strcmp(name, base_name) != 0) return false;
    // If the base cannot be found, its name is the best evidence.
    CilAssembly *home = cil_locate_type(type->assembly, base).assembly;
    return !home || home == type->program->state->core;
}

// II.14.3: the type of the one instance field.
static CilKind read_underlying_kind(CilType *type) {
    const CilMetadata *metadata = cil_metadata(type->assembly);
    CilRows rows = cil_member_rows(type, TABLE_FIELD);
    uint32_t row = rows.first;
    while (row < rows.end && cil_read_column(metadata, FIELD_FLAGS, row) & MEMBER_STATIC) row++;
    CilKind kind = cil_element_kind(cil_peek_field_element(cil_read_blob(metadata, FIELD_SIGNATURE, row)));
    if (row < rows.end && kind != CIL_VOID && kind != CIL_STRUCT) return kind;
    cil_fail_damaged(type->assembly, "enum");
    type->problem = type->state->load_problem = type->program->problem;
    return CIL_I4;
}

// II.13
static void classify_definition(CilType *type) {
    if (type->is_interface || cil_is_core_type(type, "System.Enum")) return;
    type->is_enum = extends_core_type(type, "System.Enum");
    if (type->is_enum) type->kind = read_underlying_kind(type);
    if (!extends_core_type(type, "System.ValueType")) return;
    type->kind = CIL_VOID;
    while (type->kind < CIL_STRUCT && !cil_is_core_type(type, primitive_names[type->kind])) type->kind++;
}

CilType *cil_define_type(CilAssembly *assembly, uint32_t row) {
    uint32_t token = cil_make_token(TABLE_TYPE_DEF, row);
    const char *name = cil_name_type_token(assembly, token);
    if (!name) {
        cil_fail_damaged(assembly, "type definition");
        return cil_unloadable_type(assembly, NULL, CIL_CLASS);
    }
    CilType **known = &CIL_ENSURE_ROWS(assembly, assembly->state->definitions, TABLE_TYPE_DEF)[row];
    if (*known) return *known;
    uint32_t flags = cil_read_column(cil_metadata(assembly), TYPE_DEF_FLAGS, row);
    CilTypeList parameters = cil_define_parameters(assembly, token);
    CilType *type = *known =
        create_type(assembly->program, (CilType){.kind = CIL_CLASS,
                                                 .name = name,
                                                 .assembly = assembly,
                                                 .token = token,
                                                 .arguments = parameters,
                                                 .is_interface = flags & TYPE_INTERFACE,
                                                 .is_abstract = flags & TYPE_ABSTRACT,
                                                 .is_sealed = flags & TYPE_SEALED,
                                                 .is_initialized_by_calls = !(flags & TYPE_BEFORE_FIELD_INIT),
                                                 .is_open = parameters.count > 0});
    type->state->weight += parameters.count;
    type->state->depth = parameters.count > 0;
    classify_definition(type);
    return type;
}

CilType *cil_primitive_type(CilProgram *program, CilKind kind) {
    if (kind >= CIL_STRUCT) return cil_core_type(program, "System.Object");
    CilType **known = &program->state->primitives[kind];
    if (!*known) *known = cil_core_type(program, primitive_names[kind]);
    return *known;
}

// ---- Constructed types

// Interns the type that `model` describes, built of `parts`.
static CilType *construct_type(CilProgram *program, CilType model, CilTypeList parts) {
    CilProgramState *state = program->state;
    uintptr_t variety = model.signature.count ? 1U + model.is_unmanaged : model.rank;
    void **known = cil_intern(program, &state->types, model.definition, variety << 8 | model.kind, parts);
    if (*known) return *known;
    uint64_t weight = 1;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < parts.count; i++) {
        const CilType *part = parts.items[i];
        weight += part->state->weight;
        if (part->state->depth >= depth) depth = part->state->depth + 1;
        if (!model.problem.text) model.problem = part->state->load_problem;
        model.is_open |= part->is_open;
    }
    if (depth > CIL_DEPTH_LIMIT || weight > CIL_WEIGHT_LIMIT || state->type_count > CIL_TYPE_LIMIT) {
        cil_fail(program, DIAGNOSTIC_TOO_LARGE,
                 "generic types expand too far: the limits are %d levels, %d types within one, and %d in all",
                 CIL_DEPTH_LIMIT, CIL_WEIGHT_LIMIT, CIL_TYPE_LIMIT);
        return *known = cil_unloadable_type(program->main, NULL, CIL_CLASS);
    }
    if (model.definition)
        model.arguments =
            (CilTypeList){arena_copy(program->arena, parts.items, parts.count * sizeof(CilType *)), parts.count};
    CilType *type = *known = create_type(program, model);
    type->state->weight = (uint32_t)weight;
    type->state->depth = depth;
    return type;
}

bool cil_lists_equal(CilTypeList left, CilTypeList right) {
    return left.count == right.count &&
           (!left.count || !memcmp(left.items, right.items, left.count * sizeof(CilType *)));
}

CilType *cil_instantiate_type(CilType *definition, CilTypeList arguments) {
    definition = definition->definition;
    if (cil_lists_equal(definition->arguments, arguments)) return definition;
    CilProblem problem = definition->state->load_problem;
    if (arguments.count != definition->arguments.count && !problem.text) {
        cil_fail(definition->program, DIAGNOSTIC_BAD_ASSEMBLY, "type %s takes %u generic arguments, but is given %u",
                 definition->name, definition->arguments.count, arguments.count);
        return cil_unloadable_type(definition->program->main, definition->name, CIL_CLASS);
    }
    return construct_type(definition->program,
                          (CilType){.kind = definition->kind,
                                    .name = definition->name,
                                    .assembly = definition->assembly,
                                    .token = definition->token,
                                    .definition = definition,
                                    .is_enum = definition->is_enum,
                                    .is_interface = definition->is_interface,
                                    .is_abstract = definition->is_abstract,
                                    .is_sealed = definition->is_sealed,
                                    .is_initialized_by_calls = definition->is_initialized_by_calls,
                                    .problem = problem},
                          arguments);
}

static CilType *wrap_type(CilType *element, CilKind kind, uint32_t rank) {
    CilType model = {.kind = kind, .name = "", .element = element, .rank = rank, .is_sealed = kind == CIL_ARRAY};
    return construct_type(element->program, model, (CilTypeList){&element, 1});
}

CilType *cil_array_type(CilType *element, uint32_t rank) { return wrap_type(element, CIL_ARRAY, rank); }
CilType *cil_byref_type(CilType *element) { return wrap_type(element, CIL_BYREF, 0); }
CilType *cil_pointer_type(CilType *element) { return wrap_type(element, CIL_POINTER, 0); }

CilType *cil_function_pointer_type(CilTypeList signature, bool is_unmanaged) {
    CilProgram *program = signature.items[0]->program;
    CilType model = {.kind = CIL_POINTER,
                     .name = "",
                     .element = cil_primitive_type(program, CIL_VOID),
                     .signature = signature,
                     .is_unmanaged = is_unmanaged};
    return construct_type(program, model, signature);
}

CilTypeList cil_substitute_list(CilTypeList list, CilTypeList type_arguments, CilTypeList method_arguments) {
    CilTypeList result = list;
    for (uint32_t i = 0; i < list.count; i++) {
        CilType *item = cil_substitute_type(list.items[i], type_arguments, method_arguments);
        if (item == list.items[i]) continue;
        if (result.items == list.items)
            result.items = arena_copy(item->program->arena, list.items, list.count * sizeof(CilType *));
        result.items[i] = item;
    }
    return result;
}

CilType *cil_substitute_type(CilType *type, CilTypeList type_arguments, CilTypeList method_arguments) {
    if (!type->is_open) return type;
    if (type->kind == CIL_PARAMETER) {
        CilTypeList arguments = type->is_method_parameter ? method_arguments : type_arguments;
        return type->position < arguments.count ? arguments.items[type->position] : type;
    }
    if (type->signature.count)
        return cil_function_pointer_type(cil_substitute_list(type->signature, type_arguments, method_arguments),
                                         type->is_unmanaged);
    if (type->element)
        return wrap_type(cil_substitute_type(type->element, type_arguments, method_arguments), type->kind, type->rank);
    return cil_instantiate_type(type, cil_substitute_list(type->arguments, type_arguments, method_arguments));
}
