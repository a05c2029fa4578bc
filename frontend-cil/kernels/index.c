// Chooses the assemblies to index, and marks what their tables alone tell.
#include "frontend-cil/kernels/index.h"

#include "frontend-cil/metadata/codes.h"

#include <string.h>

const IndexedAssembly *kernel_find_indexed(const KernelIndex *index, const CilAssembly *assembly) {
    VEC_EACH (indexed, index->assemblies)
        if (indexed->assembly == assembly) return indexed;
    return NULL;
}

static uint8_t *locate_marks(const IndexedAssembly *assembly, uint32_t token) {
    uint32_t table = token >> 24, row = cil_token_row(token);
    if (!assembly || table >= TABLE_COUNT || !assembly->marks[table]) return NULL;
    return row && row <= assembly->image->metadata.row_counts[table] ? &assembly->marks[table][row] : NULL;
}

uint32_t kernel_token_marks(const IndexedAssembly *assembly, uint32_t token) {
    const uint8_t *marks = locate_marks(assembly, token);
    return marks ? *marks : 0;
}

static void add_marks(IndexedAssembly *assembly, uint32_t token, uint32_t added) {
    uint8_t *marks = locate_marks(assembly, token);
    if (marks) *marks |= (uint8_t)added;
}

uint32_t kernel_method_marks(const KernelIndex *index, const CilMethod *method) {
    return kernel_token_marks(kernel_find_indexed(index, method->owner->assembly), method->token);
}

uint32_t kernel_type_marks(const KernelIndex *index, const CilType *type) {
    return kernel_token_marks(kernel_find_indexed(index, type->assembly), type->token);
}

uint32_t kernel_used_token(const CilInstruction *instruction) {
    switch (instruction->opcode) {
    case CIL_OP_CALL:
    case CIL_OP_CALLVIRT:
    case CIL_OP_NEWOBJ:
    case CIL_OP_LDFTN:
    case CIL_OP_LDVIRTFTN:
    case CIL_OP_LDFLD:
    case CIL_OP_LDFLDA:
    case CIL_OP_STFLD:
    case CIL_OP_LDSFLD:
    case CIL_OP_LDSFLDA:
    case CIL_OP_STSFLD:
    case CIL_OP_INITOBJ:
    case CIL_OP_BOX:
    case CIL_OP_CONSTRAINED:
    case CIL_OP_LDTOKEN: return (uint32_t)instruction->operand;
    default: return 0;
    }
}

// II.23.2.12, II.23.2.8
uint32_t kernel_read_generic_definition(Cursor signature) {
    if (cursor_read_u8(&signature) != ELEMENT_GENERIC_INSTANCE) return 0;
    uint32_t element = cursor_read_u8(&signature), coded = cursor_read_compressed(&signature);
    if ((element != ELEMENT_CLASS && element != ELEMENT_VALUE_TYPE) || coded & 2U) return 0;
    return cil_make_token(coded & 1U ? TABLE_TYPE_REF : TABLE_TYPE_DEF, cil_token_row(coded >> 2));
}

const char *kernel_simple_type_name(const CilMetadata *metadata, uint32_t token) {
    if (cil_token_table(token) == TABLE_TYPE_SPEC)
        token = kernel_read_generic_definition(cil_read_blob(metadata, TYPE_SPEC_SIGNATURE, cil_token_row(token)));
    if (cil_token_table(token) == TABLE_TYPE_DEF) return cil_read_string(metadata, TYPE_DEF_NAME, cil_token_row(token));
    return cil_token_table(token) == TABLE_TYPE_REF ? cil_read_string(metadata, TYPE_REF_NAME, cil_token_row(token))
                                                    : "";
}

// C# has "<>c", "<>c__DisplayClass0_0", "<>O" and "<Main>d__0"; F# has "main@12".
static uint32_t mark_type_name(const char *name) {
    bool is_closure = !strncmp(name, "<>c", 3) || !strncmp(name, "<>O", 3) || strchr(name, '@');
    return is_closure || (name[0] == '<' && strstr(name, ">d")) ? MARK_GENERATED : 0;
}

static uint32_t mark_method_name(const char *name) {
    return name[0] == '<' && (strstr(name, ">b__") || strstr(name, ">g__")) ? MARK_GENERATED : 0;
}

static void mark_definitions(IndexedAssembly *assembly) {
    const CilMetadata *metadata = &assembly->image->metadata;
    for (uint32_t type = 1; type <= metadata->row_counts[TABLE_TYPE_DEF]; type++) {
        uint32_t generated = mark_type_name(cil_read_string(metadata, TYPE_DEF_NAME, type));
        add_marks(assembly, cil_make_token(TABLE_TYPE_DEF, type), generated);
        CilRows fields = cil_read_list(metadata, TYPE_DEF_FIELDS, type);
        for (uint32_t row = fields.first; generated && row < fields.end; row++)
            add_marks(assembly, cil_make_token(TABLE_FIELD, row), generated);
        CilRows methods = cil_read_list(metadata, TYPE_DEF_METHODS, type);
        for (uint32_t row = methods.first; row < methods.end && row <= metadata->row_counts[TABLE_METHOD_DEF]; row++) {
            uint32_t marks = generated | mark_method_name(cil_read_string(metadata, METHOD_DEF_NAME, row));
            if (cil_read_column(metadata, METHOD_DEF_FLAGS, row) & METHOD_VIRTUAL) marks |= MARK_VIRTUAL;
            add_marks(assembly, cil_make_token(TABLE_METHOD_DEF, row), marks);
            assembly->method_owners[row] = type;
        }
    }
    for (uint32_t row = 1; row <= metadata->row_counts[TABLE_GENERIC_PARAM]; row++)
        add_marks(assembly, cil_read_column(metadata, GENERIC_PARAM_OWNER, row), MARK_GENERIC);
    for (uint32_t row = 1; row <= metadata->row_counts[TABLE_METHOD_IMPL]; row++)
        add_marks(assembly, cil_read_column(metadata, METHOD_IMPL_BODY, row), MARK_VIRTUAL);
}

static void mark_references(IndexedAssembly *assembly) {
    const CilMetadata *metadata = &assembly->image->metadata;
    for (uint32_t row = 1; row <= metadata->row_counts[TABLE_MEMBER_REF]; row++) {
        const char *owner = kernel_simple_type_name(metadata, cil_read_column(metadata, MEMBER_REF_CLASS, row));
        add_marks(assembly, cil_make_token(TABLE_MEMBER_REF, row),
                  mark_type_name(owner) | mark_method_name(cil_read_string(metadata, MEMBER_REF_NAME, row)));
    }
    for (uint32_t row = 1; row <= metadata->row_counts[TABLE_METHOD_SPEC]; row++)
        add_marks(assembly, cil_make_token(TABLE_METHOD_SPEC, row),
                  kernel_token_marks(assembly, cil_read_column(metadata, METHOD_SPEC_METHOD, row)) & MARK_GENERATED);
}

static const char *name_attribute(const IndexedAssembly *assembly, uint32_t constructor) {
    const CilMetadata *metadata = &assembly->image->metadata;
    if (!locate_marks(assembly, constructor)) return "";
    uint32_t row = cil_token_row(constructor);
    if (cil_token_table(constructor) == TABLE_METHOD_DEF)
        return cil_read_string(metadata, TYPE_DEF_NAME, assembly->method_owners[row]);
    return kernel_simple_type_name(metadata, cil_read_column(metadata, MEMBER_REF_CLASS, row));
}

static bool is_attribute(const char *simple_name, const char *full_name) {
    return !strcmp(simple_name, strrchr(full_name, '.') + 1);
}

static void mark_attributes(IndexedAssembly *assembly) {
    const CilMetadata *metadata = &assembly->image->metadata;
    for (uint32_t row = 1; row <= metadata->row_counts[TABLE_CUSTOM_ATTRIBUTE]; row++) {
        uint32_t parent = cil_read_column(metadata, CUSTOM_ATTRIBUTE_PARENT, row);
        CilTable table = cil_token_table(parent);
        if (table != TABLE_METHOD_DEF && table != TABLE_PARAM) continue;
        const char *name = name_attribute(assembly, cil_read_column(metadata, CUSTOM_ATTRIBUTE_CONSTRUCTOR, row));
        if (is_attribute(name, KERNEL_LAUNCHER_ATTRIBUTE)) add_marks(assembly, parent, MARK_LAUNCHER);
        if (is_attribute(name, KERNEL_FUSION_ATTRIBUTE)) add_marks(assembly, parent, MARK_TAKES_DELEGATES);
        if (!is_attribute(name, KERNEL_ATTRIBUTE)) continue;
        if (table == TABLE_METHOD_DEF) {
            add_marks(assembly, parent, MARK_KERNEL);
        } else {
            uint32_t method = cil_find_list_owner(metadata, METHOD_DEF_PARAMS, cil_token_row(parent));
            add_marks(assembly, cil_make_token(TABLE_METHOD_DEF, method), MARK_TAKES_DELEGATES);
        }
    }
}

static void mark_declarations(Arena *arena, IndexedAssembly *assembly) {
    static const CilTable tables[] = {TABLE_TYPE_REF,   TABLE_TYPE_DEF,  TABLE_FIELD,      TABLE_METHOD_DEF,
                                      TABLE_MEMBER_REF, TABLE_TYPE_SPEC, TABLE_METHOD_SPEC};
    const uint32_t *counts = assembly->image->metadata.row_counts;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        assembly->marks[tables[i]] = ARENA_ARRAY(arena, uint8_t, (size_t)counts[tables[i]] + 1);
    assembly->method_owners = ARENA_ARRAY(arena, uint32_t, (size_t)counts[TABLE_METHOD_DEF] + 1);
    mark_definitions(assembly);
    mark_references(assembly);
    mark_attributes(assembly);
}

static bool names_library(const CilMetadata *metadata) {
    for (uint32_t row = 1; row <= metadata->row_counts[TABLE_ASSEMBLY_REF]; row++)
        if (!strcmp(cil_read_string(metadata, ASSEMBLY_REF_NAME, row), KERNEL_LIBRARY)) return true;
    return false;
}

typedef struct Dependency {
    CilAssembly *assembly;
    VEC(struct Dependency *) users;
    bool needs_library;
} Dependency;

typedef VEC(Dependency *) DependencyList;

static Dependency *add_dependency(Arena *arena, Map *known, DependencyList *list, CilAssembly *assembly) {
    void **entry = map_insert(arena, known, (const void *)&assembly, sizeof(CilAssembly *));
    if (*entry) return *entry;
    Dependency *dependency = *entry = ARENA_NEW(arena, Dependency);
    dependency->assembly = assembly;
    VEC_PUSH(arena, *list, dependency);
    return dependency;
}

// A program that uses only a library of kernels does not name ours itself.
static DependencyList list_dependencies(CilProgram *program) {
    Arena *arena = program->arena;
    Map known = {0};
    DependencyList all = {0}, pending = {0};
    add_dependency(arena, &known, &all, program->main);
    for (uint32_t i = 0; i < all.count; i++) {
        Dependency *user = all.items[i];
        bool is_library = !strcmp(user->assembly->name, KERNEL_LIBRARY);
        if (is_library || names_library(&cil_assembly_image(user->assembly)->metadata)) VEC_PUSH(arena, pending, user);
        if (is_library) continue; // it uses only the framework, whose files would be opened for nothing
        CilAssembly **references = NULL;
        uint32_t count = cil_list_references(user->assembly, &references);
        for (uint32_t j = 0; j < count; j++) {
            Dependency *used = add_dependency(arena, &known, &all, references[j]);
            VEC_PUSH(arena, used->users, user);
        }
    }
    while (pending.count) {
        Dependency *used = VEC_POP(pending);
        if (used->needs_library) continue;
        used->needs_library = true;
        VEC_EACH (user, used->users) VEC_PUSH(arena, pending, *user);
    }
    return all;
}

KernelIndex kernel_build_index(CilProgram *program, Diagnostics *diagnostics) {
    KernelIndex index = {0};
    DependencyList dependencies = list_dependencies(program);
    if (!dependencies.count || !dependencies.items[0]->needs_library) return index;
    if (!cil_find_assembly(program, KERNEL_LIBRARY)) {
        diagnostics_add_error(diagnostics, program->problem.code, (SourcePosition){.file = program->main->path}, "%s",
                              program->problem.text);
        return index;
    }
    VEC_EACH (dependency, dependencies) {
        if (!(*dependency)->needs_library) continue;
        CilAssembly *assembly = (*dependency)->assembly;
        IndexedAssembly indexed = {.assembly = assembly, .image = cil_assembly_image(assembly)};
        mark_declarations(program->arena, &indexed);
        VEC_PUSH(program->arena, index.assemblies, indexed);
    }
    kernel_spread_marks(&index);
    return index;
}
