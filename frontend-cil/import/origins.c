// Works out which objects a reference may stand for, and which types the host's objects may have.
#include "frontend-cil/import/host.h"

#include <string.h>

#define GENERIC "System.Collections.Generic."
#define ORDINAL_COMPARER GENERIC "NonRandomizedStringEqualityComparer+OrdinalComparer"

static bool has_tag(CilTagSet tags, uint32_t tag) {
    VEC_EACH (member, tags)
        if (*member == tag) return true;
    return false;
}

static void add_tag(CilHost *host, CilTagSet *tags, uint32_t tag) {
    if (!has_tag(*tags, tag)) VEC_PUSH(host->arena, *tags, tag);
}

static bool is_concrete(const CilType *type) {
    return type->kind != CIL_CLASS || (!type->is_abstract && !type->is_interface);
}

static void add_own(CilHost *host, CilOrigins *origins, uint32_t tag, CilType *bound) {
    CilType *type = tag < host->importer->tags.count ? host->importer->tags.items[tag].type : NULL;
    if (type && (!bound || cil_is_instance(type, bound))) add_tag(host, &origins->tags, tag);
}

// Whether one object can be of both types.
static bool may_overlap(CilType *a, CilType *b) {
    if (cil_is_instance(a, b) || cil_is_instance(b, a)) return true;
    return (a->is_interface && !cil_is_exact(b)) || (b->is_interface && !cil_is_exact(a));
}

// What is caught may have been thrown anywhere.
static void add_exceptions(CilHost *host, CilOrigins *origins, CilType *bound) {
    VEC_EACH (fault, host->importer->module.faults) add_own(host, origins, fault->tag, bound);
}

CilOrigins cil_find_origins(CilHost *host, const IrPointsTo *points_to, IrValue *object, CilType *bound) {
    CilOrigins origins = {0};
    IrRootSet roots = ir_roots_of(points_to, object);
    VEC_EACH (index, roots) {
        const IrValue *value = points_to->roots.items[*index].value;
        uint32_t path = value ? cil_path_of(host, value) : C2S_NONE;
        if (!value)
            origins.is_numbered = true;
        else if (path != C2S_NONE && (!bound || may_overlap(host->paths.items[path].type, bound)))
            VEC_PUSH(host->arena, origins.paths, path);
        else if (value->op == IR_CAUGHT)
            add_exceptions(host, &origins, bound);
        else
            add_own(host, &origins, cil_evident_tag(host->importer, value), bound);
    }
    return origins;
}

// An iterator changes as it is read, so the host's cannot serve work items.
static void add_classes(CilImporter *importer, CilTypeList types) {
    for (uint32_t i = 0; i < types.count; i++) {
        CilType *type = types.items[i];
        bool may_be_hosted = is_concrete(type) && !cil_is_state_machine(type);
        // A list that the program names may stand behind a covariant interface.
        bool is_list = cil_is_named(type, CIL_LIST);
        if (may_be_hosted && type->assembly && (!type->assembly->is_framework || is_list))
            VEC_PUSH(importer->arena, importer->classes, type);
    }
}

// The types of the program and of the libraries that it references.
static void list_classes(CilImporter *importer) {
    CilAssemblySet assemblies = {0};
    cil_add_assembly(importer, &assemblies, importer->program->main);
    bool has_wrappers = false, has_sets = false;
    for (uint32_t next = 0; next < assemblies.count; next++) {
        CilAssembly **references = NULL;
        uint32_t count = cil_list_references(assemblies.items[next], &references);
        for (uint32_t i = 0; i < count; i++) cil_add_assembly(importer, &assemblies, references[i]);
        add_classes(importer, cil_list_types(assemblies.items[next]));
        add_classes(importer, cil_list_instances(assemblies.items[next]));
        has_wrappers |= assemblies.items[next] != importer->library &&
                        cil_mentions_type(assemblies.items[next], "ReadOnlyCollection`1");
        has_sets |=
            assemblies.items[next] != importer->library && cil_mentions_type(assemblies.items[next], "HashSet`1");
    }
    // A wrapper doubles the targets of each call, so only a program that uses them pays for that.
    if (has_wrappers)
        VEC_PUSH(importer->arena, importer->classes, cil_core_type(importer->program, CIL_READ_ONLY_COLLECTION));
    if (has_sets) VEC_PUSH(importer->arena, importer->classes, cil_core_type(importer->program, GENERIC "HashSet`1"));
    static const char *const collections[] = {CIL_LIST, GENERIC "Dictionary`2"};
    for (size_t i = 0; i < COUNT_OF(collections); i++)
        VEC_PUSH(importer->arena, importer->classes, cil_core_type(importer->program, collections[i]));
}

static uint32_t add_type(CilHost *host, CilType *type, uint32_t dispatched) {
    uint32_t tag = cil_type_tag(host->importer, type);
    cil_add_assembly(host->importer, &host->unit.assemblies, type->assembly);
    VEC_EACH (known, host->kernel->types) {
        if (known->id != tag) continue;
        known->dispatched |= dispatched;
        return tag;
    }
    VEC_PUSH(host->arena, host->kernel->types, (c2s_type){cil_type_name(type), tag, dispatched});
    return tag;
}

void cil_list_needed_type(CilHost *host, CilType *type) {
    const char *name = cil_qualified_type_name(type);
    VEC_EACH (known, host->kernel->types)
        if (known->name == name && !known->id) return;
    VEC_PUSH(host->arena, host->kernel->types, (c2s_type){.name = name});
}

// Any library may implement an interface of the framework, mostly for purposes of its own and in ways that no device
// can run. Only the program's own implementations of those count.
static bool is_candidate(const CilHost *host, const CilType *type, const CilType *bound) {
    return !bound->assembly || !bound->assembly->is_framework || type->assembly->is_framework ||
           type->assembly == host->importer->program->main || type->assembly == host->source->method->owner->assembly;
}

// The comparers that the framework's collections choose for themselves. The one for plain objects may need the
// runtime, so it counts only if there is no other.
static void add_default_comparers(CilHost *host, CilTagSet *tags, CilType *bound) {
    CilProgram *program = host->importer->program;
    bool found = tags->count, equates = cil_is_named(bound, GENERIC "IEqualityComparer`1");
    if (!equates && !cil_is_named(bound, GENERIC "IComparer`1")) return;
    CilType *key = bound->arguments.items[0];
    if (cil_is_named(key, "System.String")) { // their default order is a culture's
        if (equates) add_tag(host, tags, add_type(host, cil_core_type(program, ORDINAL_COMPARER), 0));
        return;
    }
    CilType *ability = cil_core_type(program, equates ? "System.IEquatable`1" : "System.IComparable`1");
    bool is_able = cil_is_instance(key, cil_instantiate_type(ability, bound->arguments));
    if (equates ? !cil_is_reference(key) || (!is_able && found) : !is_able) return;
    CilType *comparer = cil_core_type(program, !equates  ? GENERIC "GenericComparer`1"
                                               : is_able ? GENERIC "GenericEqualityComparer`1"
                                                         : GENERIC "ObjectEqualityComparer`1");
    add_tag(host, tags, add_type(host, cil_instantiate_type(comparer, bound->arguments), 0));
}

bool cil_is_device_only(const CilHost *host, const CilType *type) {
    return type->assembly && type->assembly == host->importer->library && type->arguments.count &&
           !strncmp(type->name, "Cil2Spv.Device.", strlen("Cil2Spv.Device."));
}

static void add_known_tags(CilHost *host, CilTagSet *tags, CilType *bound, uint32_t dispatched) {
    CilImporter *importer = host->importer;
    uint32_t own_tag = add_type(host, bound, cil_is_exact(bound) ? 0 : dispatched);
    if (is_concrete(bound)) add_tag(host, tags, own_tag);
    if (cil_is_exact(bound)) return;
    bool has_elements = bound->is_interface && bound->arguments.count == 1;
    if (has_elements) {
        CilType *array = cil_array_type(bound->arguments.items[0], 0);
        if (cil_is_instance(array, bound)) add_tag(host, tags, add_type(host, array, 0));
        if (array->element->kind < CIL_STRUCT && cil_is_instance(array->element, bound))
            add_tag(host, tags, add_type(host, array->element, 0));
    }
    if (importer->classes.count == 0) list_classes(importer);
    VEC_EACH (class, importer->classes) {
        CilType *type = *class;
        if (!is_candidate(host, type, bound)) continue;
        // A generic class is known with the arguments of the type that it is used as.
        if (type->is_open && type->arguments.count == bound->arguments.count)
            type = cil_instantiate_type(type, bound->arguments);
        if (type->is_open || type->problem.text) continue;
        if (cil_is_instance(type, bound)) add_tag(host, tags, add_type(host, type, 0));
        // Arrays are covariant. A list's own array counts, as the host refuses any unknown object of the bound's type.
        CilType *element = cil_is_named(type, CIL_LIST) ? type->arguments.items[0] : type;
        if (has_elements && cil_is_reference(element) && cil_is_instance(element, bound->arguments.items[0]) &&
            cil_is_instance(cil_array_type(element, 0), bound))
            add_tag(host, tags, add_type(host, cil_array_type(element, 0), 0));
    }
    add_default_comparers(host, tags, bound);
}

void cil_add_host_tags(CilHost *host, CilTagSet *tags, CilType *bound) {
    add_known_tags(host, tags, bound, C2S_TYPE_CALLED);
}

void cil_add_tested_tags(CilHost *host, CilTagSet *tags, const CilCallee *test) {
    CilProgram *program = host->importer->program;
    CilType *tested = test->type;
    if (cil_is_device_only(host, tested)) return;
    if (test->number == TEST_EXACT) {
        add_tag(host, tags, add_type(host, tested, 0));
        return;
    }
    add_known_tags(host, tags, tested, C2S_TYPE_TESTED);
    // Even if no class is known the test must stay, so that the host sees the objects and refuses unknown ones.
    add_tag(host, tags, cil_type_tag(host->importer, tested));
    for (CilKind kind = CIL_BOOL; kind <= CIL_STRUCT; kind++) {
        CilType *type = kind < CIL_STRUCT ? cil_primitive_type(program, kind) : cil_core_type(program, "System.String");
        if (cil_is_instance(type, tested)) add_tag(host, tags, add_type(host, type, 0));
    }
    // The host does not refuse what the kernel names for another reason.
    VEC_EACH (known, host->kernel->types) {
        CilType *type = host->importer->tags.items[known->id].type;
        if (known->id && is_concrete(type) && cil_is_instance(type, tested)) add_tag(host, tags, known->id);
    }
}

void cil_forget_uncallable_types(CilHost *host) {
    CilTagSet bounds = {0};
    VEC_EACH (known, host->kernel->types)
        if (known->dispatched & C2S_TYPE_CALLED) add_tag(host, &bounds, known->id);
    VEC_EACH (tag, bounds) {
        CilType *bound = host->importer->tags.items[*tag].type;
        CilTagSet receivers = {0};
        cil_add_host_tags(host, &receivers, bound);
        uint32_t kept = 0;
        VEC_EACH (known, host->kernel->types) {
            CilType *type = host->importer->tags.items[known->id].type;
            if (!known->id || !is_concrete(type) || !cil_is_instance(type, bound) || has_tag(receivers, known->id))
                host->kernel->types.items[kept++] = *known;
        }
        host->kernel->types.count = kept;
    }
}

void cil_add_unboxed_tags(CilHost *host, CilTagSet *tags, CilType *type) {
    add_tag(host, tags, add_type(host, cil_primitive_type(type->program, type->kind), 0));
    VEC_EACH (known, host->kernel->types)
        if (known->id && host->importer->tags.items[known->id].type->kind == type->kind) add_tag(host, tags, known->id);
}

void cil_name_types(CilHost *host, CilTagSet tags) {
    VEC_EACH (tag, tags) add_type(host, host->importer->tags.items[*tag].type, 0);
    IR_EACH_BLOCK (block, host->unit.function) {
        IR_EACH_VALUE (value, block) {
            for (uint32_t i = 0; i < value->operand_count; i++) {
                CilType *named = cil_handle_type(host->importer, ir_operand(value, i));
                if (named) add_type(host, named, 0);
            }
        }
    }
}

// The object in a choice between it and null, which is what a type test gives.
static IrValue *skip_null_choice(IrValue *value) {
    uint32_t first = value->op == IR_SELECT;
    if ((value->op != IR_SELECT && value->op != IR_PHI) || value->operand_count != first + 2) return value;
    for (uint32_t side = 0; side < 2; side++) {
        const IrValue *other = ir_operand(value, first + !side);
        if (other->op == IR_CONST && other->imm == 0) return ir_operand(value, first + side);
    }
    return value;
}

static CilType *find_declared_type(const CilHost *host, IrValue *object, uint32_t depth) {
    object = skip_null_choice(object);
    if (object->op != IR_LOAD || depth > MAX_ARRAY_RANK) return NULL;
    IrValue *address = ir_operand(object, 0);
    while (address->op == IR_OFFSET) address = ir_operand(address, 0);
    const CilCallee *question = cil_callee_of(address);
    uint32_t buffer = cil_buffer_of(host, address);
    CilType *type = question && question->field ? question->field->type : NULL;
    if (question && question->kind == CALLEE_ARRAY_PART) {
        CilType *array = find_declared_type(host, ir_operand(address, 0), depth + 1);
        type = array && array->kind == CIL_ARRAY ? array->element : question->type;
    } else if (buffer != C2S_NONE && host->kernel->buffers.items[buffer].kind == C2S_BUFFER_ELEMENTS) {
        type = cil_element_of(host->paths.items[host->kernel->buffers.items[buffer].path].type);
    } else if (buffer != C2S_NONE && host->kernel->buffers.items[buffer].kind == C2S_BUFFER_COLUMN) {
        type = host->buffer_fields.items[buffer]->type;
    }
    return type && cil_is_reference(type) ? type : NULL;
}

CilType *cil_declared_type(const CilHost *host, IrValue *object) { return find_declared_type(host, object, 0); }
