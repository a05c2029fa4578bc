// Finds room for the objects that outlive an iteration of their loop, such as the best hit so far. A kernel has no
// heap, but such an object can be held only by so many values and words of memory. With one more slot than that, some
// slot is always free, and the allocation takes the first that no holder points into. An object that may hold its own
// kind, as in a linked list, has no such bound and is left alone.
#include "ir/analysis/dominators.h"
#include "ir/fold/build.h"
#include "ir/lower/lower.h"

enum { MOST_HOLDERS = 63, LARGEST_OBJECT = 1024, WORD = 8, MOST_VALUES_IN_ALL_ROUNDS = 4000000 };

typedef struct Holders {
    IrValueList values, allocs;
    uint64_t count; // of the values, and of the words in the allocs
} Holders;

// What may point into a root.
typedef struct Pointers {
    IrValueList holders, stores; // phis and loads; stores of such a pointer
    bool escapes;
} Pointers;

typedef struct Recycling {
    IrFunction *function;
    IrPointsTo *points_to;
    IrDominators dominators;
    Pointers *pointers; // by root
    bool is_stale;      // an alloc that others may be kept in has been replaced
} Recycling;

static uint64_t size_of(const IrValue *alloc) {
    return ir_operand(alloc, 0)->op == IR_CONST ? ir_operand(alloc, 0)->imm : UINT32_MAX;
}

static Pointers *pointers_into(const Recycling *recycling, const IrValue *alloc) {
    return &recycling->pointers[ir_roots_of(recycling->points_to, alloc).items[0]];
}

static void note_pointer(const Recycling *recycling, IrValue *user, const IrValue *pointer) {
    if (pointer->type != IR_PTR && pointer->type != IR_I64) return;
    IrRootSet roots = ir_roots_of(recycling->points_to, pointer);
    VEC_EACH (root, roots) {
        Pointers *pointers = &recycling->pointers[*root];
        IrValueList *list = user == pointer ? &pointers->holders : &pointers->stores;
        VEC_PUSH(recycling->points_to->arena, *list, user);
    }
}

static bool comes_before(const Recycling *recycling, const IrValue *value, const IrValue *site) {
    if (value->block != site->block) return ir_dominates(&recycling->dominators, value->block, site->block);
    while (value && value != site) value = value->next;
    return value;
}

// Adds the memory that `alloc` may be stored in. Returns false if that is not all allocs which stay in their iteration.
static bool add_keepers(const Recycling *recycling, const IrValue *alloc, IrValueList *keepers) {
    VEC_EACH (store, pointers_into(recycling, alloc)->stores) {
        IrRootSet roots = ir_roots_of(recycling->points_to, ir_operand(*store, 0));
        VEC_EACH (index, roots) {
            const IrRoot *root = &recycling->points_to->roots.items[*index];
            if (root->kind == IR_ROOT_HANDLE) continue;
            if (root->kind != IR_ROOT_ALLOC || recycling->pointers[*index].escapes) return false;
            bool is_new = true;
            VEC_EACH (known, *keepers) is_new &= *known != root->value;
            if (is_new) VEC_PUSH(recycling->points_to->arena, *keepers, root->value);
        }
    }
    return true;
}

// Only a value that comes before the alloc can be alive there, and any other operation has such an operand.
static bool find_holders(const Recycling *recycling, const IrValue *alloc, Holders *holders) {
    if (size_of(alloc) > LARGEST_OBJECT || !add_keepers(recycling, alloc, &holders->allocs)) return false;
    // A holder also outlives its iteration if what keeps it does.
    IrValueList keepers = {0};
    VEC_EACH (memory, holders->allocs) {
        VEC_PUSH(recycling->points_to->arena, keepers, *memory);
        holders->count += size_of(*memory) / WORD;
    }
    for (uint32_t next = 0; next < keepers.count; next++) {
        const IrValue *keeper = keepers.items[next];
        if (keeper->block != recycling->function->entry && !add_keepers(recycling, keeper, &keepers)) return false;
    }
    VEC_EACH (value, pointers_into(recycling, alloc)->holders)
        if (comes_before(recycling, *value, alloc)) VEC_PUSH(recycling->points_to->arena, holders->values, *value);
    holders->count += holders->values.count;
    return holders->count <= MOST_HOLDERS;
}

static IrValue *allocate_at_entry(const IrValue *model, uint64_t size) {
    IrBuilder builder = ir_build_before(model->block->function->entry->first);
    builder.location = model->location;
    return ir_emit_alloc(&builder, ir_constant(builder.function, IR_I64, size), (uint32_t)model->imm);
}

// The memory must have whole words.
static void replace_by_cleared(IrValue *alloc, IrValue *memory) {
    IrBuilder builder = ir_build_before(alloc);
    for (uint64_t offset = 0; offset < size_of(alloc); offset += WORD)
        ir_emit_store(&builder, ir_emit_immediate(&builder, IR_OFFSET, memory, (int64_t)offset),
                      ir_constant(builder.function, IR_I64, 0), WORD);
    ir_replace_value(alloc, memory);
}

// A bit for the slot that the holder points into; none if it points elsewhere.
static IrValue *emit_slot_bit(IrBuilder *builder, IrValue *pool, uint32_t shift, IrValue *holder) {
    IrValue *distance = ir_emit_binary(builder, IR_SUB, ir_emit_convert(builder, IR_BITCAST, IR_I64, holder),
                                       ir_emit_convert(builder, IR_BITCAST, IR_I64, pool));
    IrValue *is_inside = ir_emit_binary(builder, IR_ULT, distance, ir_operand(pool, 0));
    IrValue *slot = ir_emit_immediate(builder, IR_LSHR, ir_emit_convert(builder, IR_NARROW, IR_I32, distance), shift);
    slot = ir_emit_immediate(builder, IR_AND, slot, MOST_HOLDERS);
    IrValue *bit = ir_emit_binary(builder, IR_SHL, ir_constant(builder->function, IR_I64, 1), slot);
    return ir_emit_ternary(builder, IR_SELECT, is_inside, bit, ir_constant(builder->function, IR_I64, 0));
}

static IrValue *emit_first_clear_bit(IrBuilder *builder, IrValue *bits) {
    IrValue *clear = ir_emit_immediate(builder, IR_XOR, bits, -1),
            *upper = ir_emit_immediate(builder, IR_LSHR, clear, 32);
    IrValue *low = ir_emit_unary(builder, IR_CTZ, ir_emit_convert(builder, IR_NARROW, IR_I32, clear));
    IrValue *high = ir_emit_unary(builder, IR_CTZ, ir_emit_convert(builder, IR_NARROW, IR_I32, upper));
    return ir_emit_ternary(builder, IR_SELECT, ir_emit_immediate(builder, IR_ULT, low, 32), low,
                           ir_emit_immediate(builder, IR_ADD, high, 32));
}

static void recycle(Recycling *recycling, IrValue *alloc, Holders holders) {
    IrBuilder builder = ir_build_before(alloc);
    VEC_EACH (memory, holders.allocs) {
        // One instance at a time is alive, so it can be the same each time, and is then always there to be searched.
        if (!comes_before(recycling, *memory, alloc)) {
            replace_by_cleared(*memory, allocate_at_entry(*memory, (size_of(*memory) + WORD - 1) / WORD * WORD));
            recycling->is_stale = true;
        }
        IrValue *start = ir_resolve(*memory);
        for (uint64_t offset = 0; offset + WORD <= size_of(*memory); offset += WORD) {
            IrValue *address = ir_emit_immediate(&builder, IR_OFFSET, start, (int64_t)offset);
            VEC_PUSH(recycling->points_to->arena, holders.values, ir_emit_load(&builder, IR_I64, address, WORD));
        }
    }
    // A slot has room past its object, where a pointer to the object's end lies.
    uint32_t shift = 4;
    while (UINT64_C(1) << shift <= size_of(alloc)) shift++;
    IrValue *pool = allocate_at_entry(alloc, (holders.count + 1) << shift),
            *taken = ir_constant(builder.function, IR_I64, 0);
    VEC_EACH (holder, holders.values)
        taken = ir_emit_binary(&builder, IR_OR, taken, emit_slot_bit(&builder, pool, shift, *holder));
    IrValue *slot = emit_first_clear_bit(&builder, taken);
    IrValue *distance = ir_emit_immediate(&builder, IR_SHL, ir_emit_convert(&builder, IR_ZEXT, IR_I64, slot), shift);
    replace_by_cleared(alloc, ir_emit_binary(&builder, IR_OFFSET, pool, distance));
}

// An object that holds another gets its slots a round earlier, since they are the other's holders.
static bool recycle_round(IrFunction *function, IrPointsTo *points_to) {
    IrEscapes escapes = ir_find_escapes(points_to);
    if (!escapes.count) return false;
    Recycling recycling = {.function = function,
                           .points_to = points_to,
                           .dominators = ir_find_dominators(function, points_to->arena),
                           .pointers = ARENA_ARRAY(points_to->arena, Pointers, points_to->roots.count)};
    VEC_EACH (escape, escapes) pointers_into(&recycling, escape->alloc)->escapes = true;
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) {
            if (value->op == IR_PHI || value->op == IR_LOAD || value->op == IR_ATOMIC)
                note_pointer(&recycling, value, value);
            if (value->op == IR_STORE || value->op == IR_ATOMIC) note_pointer(&recycling, value, ir_operand(value, 1));
        }
    }
    bool changed = false;
    VEC_EACH (escape, escapes) {
        Holders holders = {0};
        if (recycling.is_stale || !find_holders(&recycling, escape->alloc, &holders)) continue;
        recycle(&recycling, (IrValue *)escape->alloc, holders);
        changed = true;
    }
    return changed;
}

IrPointsTo *ir_recycle_allocs(IrFunction *function, Arena *arena) {
    for (uint64_t work = 0;; work += function->value_count) {
        IrPointsTo *points_to = ir_find_points_to(function, arena);
        if (work > MOST_VALUES_IN_ALL_ROUNDS)
            function->excess = "too many objects that are kept in other objects from one iteration of a loop to the "
                               "next; use structs, or split the kernel";
        if (function->excess || !function->may_have_allocs || !recycle_round(function, points_to)) return points_to;
        arena_free(arena);
    }
}
