// Finds the device code that stands in for a framework method. ReplacesAttribute.cs gives the rules.
#include "frontend-cil/import/importer.h"

#include <string.h>

typedef VEC(CilType *) StandIns;

static void add_stand_in(CilImporter *importer, const char *name, CilType *stand_in) {
    if (!name) return;
    void **slot = map_insert(importer->arena, &importer->replacements, name, strlen(name));
    if (!*slot) *slot = ARENA_NEW(importer->arena, StandIns);
    VEC_PUSH(importer->arena, *(StandIns *)*slot, stand_in);
}

static void index_stand_ins(CilImporter *importer) {
    importer->has_replacements = true;
    CilTypeList types = importer->library ? cil_list_types(importer->library) : (CilTypeList){0};
    for (uint32_t i = 0; i < types.count; i++) {
        if (strncmp(types.items[i]->name, "Cil2Spv.Device.", strlen("Cil2Spv.Device.")) != 0) continue;
        const CilAttribute *attribute = cil_type_attribute(types.items[i], "Cil2Spv.Device.ReplacesAttribute");
        for (uint32_t j = 0; attribute && attribute->count && j < attribute->values[0].item_count; j++)
            add_stand_in(importer, attribute->values[0].items[j].text, types.items[i]);
    }
}

static bool stands_in(const CilMethod *candidate, const CilMethod *method) {
    uint32_t skipped = !method->is_static;
    if (candidate->parameters.count != method->parameters.count + skipped || candidate->result != method->result)
        return false;
    if (skipped && candidate->parameters.items[0] !=
                       (cil_is_reference(method->owner) ? method->owner : cil_byref_type(method->owner)))
        return false;
    for (uint32_t i = 0; i < method->parameters.count; i++)
        if (candidate->parameters.items[i + skipped] != method->parameters.items[i]) return false;
    return true;
}

static const char *name_stand_in(const CilMethod *method) {
    if (!strcmp(method->name, ".ctor")) return "Constructor";
    const char *dot = strrchr(method->name, '.');
    return dot && !strcmp(dot, ".GetEnumerator") ? dot + 1 : method->name;
}

static CilMethod *find_in(CilType *stand_in, CilMethod *method) {
    CilTypeList arguments =
        method->owner->arguments.count ? method->owner->arguments : (CilTypeList){&method->owner, 1};
    if (stand_in->arguments.count && stand_in->arguments.count != arguments.count) return NULL;
    if (stand_in->arguments.count) stand_in = cil_instantiate_type(stand_in, arguments);
    CilMethodList candidates = cil_find_methods(stand_in, name_stand_in(method));
    for (uint32_t i = 0; i < candidates.count; i++) {
        CilMethod *candidate = candidates.items[i];
        if (!candidate->is_public || !candidate->is_static) continue;
        if (candidate->arguments.count && candidate->arguments.count != method->arguments.count) continue;
        if (candidate->arguments.count) candidate = cil_instantiate_method(candidate, method->arguments);
        if (candidate && stands_in(candidate, method)) return candidate;
    }
    return NULL;
}

CilMethod *cil_find_replacement(CilImporter *importer, CilMethod *method) {
    if (!cil_is_library_code(importer, method->owner->assembly)) return NULL;
    if (!importer->has_replacements) index_stand_ins(importer);
    const StandIns *stand_ins = map_find(&importer->replacements, method->owner->name, strlen(method->owner->name));
    for (uint32_t i = 0; stand_ins && i < stand_ins->count; i++) {
        CilMethod *replacement = find_in(stand_ins->items[i], method);
        if (replacement) return replacement;
    }
    return NULL;
}
