// Gives each work item an object of the library's WorkItemRandom in place of each System.Random that a path reaches.
// Its stream follows from a seed that the host draws for the launch, and from the work item's indices.
#include "frontend-cil/import/host.h"

typedef struct Randoms {
    CilHost *host;
    Arena *scratch;
    Map objects; // by path
} Randoms;

static IrValue *create_random(CilHost *host, CilMethod *start, uint32_t path) {
    CilImporter *importer = host->importer;
    IrBuilder builder = ir_build_before(host->unit.function->entry->first);
    builder.location = host->kernel->location;
    IrValue *size = ir_constant(builder.function, IR_I64, cil_object_layout(start->owner)->size);
    IrValue *object = ir_emit_alloc(&builder, size, cil_type_tag(importer, start->owner));
    // A use that inlining brings to light later gets an object of its own, which must not repeat the numbers.
    IrValue *seed = ir_emit_immediate(&builder, IR_ADD, cil_path_argument(host, C2S_ARGUMENT_SEED, IR_I64, path, 0),
                                      host->random_count++);
    ir_emit_call(&builder, cil_declare_method(importer, start)->function, (IrValue *[]){object, seed});
    return object;
}

static bool substitute(Randoms *randoms, IrValue *user, uint32_t index) {
    CilHost *host = randoms->host;
    uint32_t path = cil_path_of(host, ir_operand(user, index));
    if (path == C2S_NONE || !cil_is_named(host->paths.items[path].type, "System.Random")) return false;
    CilMethod *start = cil_find_device_method(host->importer, "Cil2Spv.Device.WorkItemRandom", "Start", NULL);
    if (!start) return false;
    void **slot = map_insert(randoms->scratch, &randoms->objects, &path, sizeof path);
    if (!*slot) *slot = create_random(host, start, path);
    IrValue *object = *slot;
    const CilCallee *callee = cil_callee_of(user);
    // These two stand behind a check for null.
    if (!callee || index != 0 || (callee->kind != CALLEE_VIRTUAL && callee->kind != CALLEE_FIELD)) {
        IrBuilder builder = ir_build_before(object->next);
        IrValue *present = cil_path_argument(host, C2S_ARGUMENT_PRESENT, IR_I32, path, 0);
        object = ir_emit_ternary(&builder, IR_SELECT, ir_emit_immediate(&builder, IR_NE, present, 0), object,
                                 ir_constant(builder.function, IR_PTR, 0));
    }
    user->operands[index] = object;
    return true;
}

bool cil_link_randoms(CilHost *host) {
    Arena scratch = {0};
    Randoms randoms = {.host = host, .scratch = &scratch};
    bool changed = false;
    IR_EACH_BLOCK (block, host->unit.function)
        IR_EACH_VALUE (value, block)
            for (uint32_t i = 0; i < value->operand_count; i++) changed |= substitute(&randoms, value, i);
    arena_free(&scratch);
    return changed;
}
