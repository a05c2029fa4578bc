// Joins neighbouring accesses to device memory into one of 4, 8 or 16 bytes, where the first is aligned to that. It is
// the last pass that looks at values, because a wide load is no scalar.
#include "ir/analysis/bundles.h"
#include "ir/fold/build.h"
#include "ir/lower/lower.h"
#include "ir/passes.h"

enum { WORD_SIZE = 4, MOST_WORDS = 4 };

static uint32_t known_alignment(void *context, const IrValue *access) {
    (void)context;
    return (IrDeviceAccess){.imm = access->imm}.alignment;
}

static uint64_t describe(const IrBundle *bundle) {
    IrDeviceAccess access = {.imm = 0};
    access.size = access.alignment = (uint8_t)bundle->size;
    return access.imm;
}

// Sets the builder before the first or the last member, and returns the bundle's address there.
static IrValue *start_at(const IrBundle *bundle, bool last, IrBuilder *builder) {
    const IrBundleMember *chosen = bundle->members;
    for (uint32_t index = 1; index < bundle->count; index++) {
        if ((bundle->members[index].position > chosen->position) == last) chosen = &bundle->members[index];
    }
    *builder = ir_build_before(chosen->access);
    return ir_emit_immediate(builder, IR_OFFSET, ir_operand(chosen->access, 0),
                             bundle->members->offset - chosen->offset);
}

static IrValue *mask_to(IrBuilder *builder, IrValue *bits, uint32_t size) {
    return size < WORD_SIZE ? ir_emit_immediate(builder, IR_AND, bits, (1 << 8 * size) - 1) : bits;
}

static IrValue *extract(IrBuilder *builder, IrValue *const *words, uint32_t offset, uint32_t size) {
    IrValue *low = words[offset / WORD_SIZE];
    if (size <= WORD_SIZE)
        return mask_to(builder, ir_emit_immediate(builder, IR_LSHR, low, (int64_t)(offset % WORD_SIZE) * 8), size);
    IrValue *high = ir_emit_convert(builder, IR_ZEXT, IR_I64, words[offset / WORD_SIZE + 1]);
    high = ir_emit_immediate(builder, IR_SHL, high, 32);
    return ir_emit_binary(builder, IR_OR, ir_emit_convert(builder, IR_ZEXT, IR_I64, low), high);
}

static void join_loads(const IrBundle *bundle) {
    IrBuilder builder;
    IrValue *address = start_at(bundle, false, &builder);
    bool is_wide = bundle->size > WORD_SIZE;
    IrValue *load = ir_emit(&builder, is_wide ? IR_WIDE_LOAD : IR_DEVICE_LOAD, IR_I32, describe(bundle), &address, 1);
    IrValue *words[MOST_WORDS] = {load};
    for (uint32_t word = 0; is_wide && word < bundle->size / WORD_SIZE; word++)
        words[word] = ir_emit(&builder, IR_WORD, IR_I32, word, &load, 1);
    for (const IrBundleMember *member = bundle->members; member < bundle->members + bundle->count; member++) {
        builder = ir_build_before(member->access);
        uint32_t offset = (uint32_t)(member->offset - bundle->members->offset);
        ir_replace_value(member->access, extract(&builder, words, offset, member->size));
    }
}

static void insert(IrBuilder *builder, IrValue **words, uint32_t offset, const IrBundleMember *member) {
    IrValue **word = &words[offset / WORD_SIZE];
    IrValue *bits = ir_operand(member->access, 1);
    if (member->size > WORD_SIZE)
        word[1] = ir_emit_convert(builder, IR_NARROW, IR_I32, ir_emit_immediate(builder, IR_LSHR, bits, 32));
    bits = mask_to(builder, ir_emit_convert(builder, IR_NARROW, IR_I32, bits), member->size);
    bits = ir_emit_immediate(builder, IR_SHL, bits, (int64_t)(offset % WORD_SIZE) * 8);
    *word = *word ? ir_emit_binary(builder, IR_OR, *word, bits) : bits;
}

static void join_stores(const IrBundle *bundle) {
    IrBuilder builder;
    IrValue *operands[1 + MOST_WORDS] = {start_at(bundle, true, &builder)};
    for (const IrBundleMember *member = bundle->members; member < bundle->members + bundle->count; member++)
        insert(&builder, operands + 1, (uint32_t)(member->offset - bundle->members->offset), member);
    IrOp op = bundle->size > WORD_SIZE ? IR_WIDE_STORE : IR_DEVICE_STORE;
    ir_emit(&builder, op, IR_VOID, describe(bundle), operands, 1 + bundle->size / WORD_SIZE);
    for (uint32_t index = 0; index < bundle->count; index++) ir_remove_value(bundle->members[index].access);
}

void ir_widen_accesses(IrLowering *lowering) {
    Arena scratch = {0};
    IrKernel *kernel = lowering->kernel;
    IR_EACH_BLOCK (block, lowering->function) {
        IrBundles bundles = ir_find_bundles(block, known_alignment, NULL, &scratch);
        VEC_EACH (bundle, bundles) {
            const IrValue *first = bundle->members->access;
            bool is_load = first->op == IR_DEVICE_LOAD;
            ir_remark(kernel, IR_REMARK_WIDENED, first->location,
                      arena_format(kernel->arena, "%u %s become one of %u bytes", bundle->count,
                                   is_load ? "loads" : "stores", bundle->size));
            (is_load ? join_loads : join_stores)(bundle);
        }
    }
    arena_free(&scratch);
    ir_remove_dead_values(lowering->function);
}
