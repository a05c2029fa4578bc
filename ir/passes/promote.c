// Finds the allocs whose every use is known, and replaces their accesses by values.
#include "ir/evaluate.h"
#include "ir/passes/slices.h"
#include "ir/passes/steps.h"

typedef struct Allocation {
    const IrValue *alloc;
    bool escapes, is_read, is_indexed;
    IrAccessList accesses; // those at constant offsets within it
    IrSliceList slices;
    IrValueList nesting_stores; // those that put the address of an alloc into it
} Allocation;

// Where a value points, if it is an alloc or an offset from one.
typedef struct Place {
    Allocation *allocation;
    uint64_t offset;
    bool is_variable;
} Place;

typedef struct Promoter {
    Arena scratch;
    IrSsaBuilder ssa;
    uint32_t value_count; // before any were added
    Place **places;       // by value id
    VEC(Allocation *) allocations;
} Promoter;

static IrAccess describe_access(const IrValue *value, const Place *place) {
    if (value->op == IR_ATOMIC) return (IrAccess){place->offset, ir_type_size(value->type), value->type, true};
    const IrValue *data = value->op == IR_LOAD ? value : ir_operand(value, 1);
    return (IrAccess){place->offset, (uint32_t)value->imm, data->op == IR_CONST ? IR_VOID : data->type, data == value};
}

static bool is_within(const Allocation *allocation, IrAccess access) {
    uint64_t size = ir_operand(allocation->alloc, 0)->imm;
    return access.offset <= size && access.size <= size - access.offset;
}

static bool can_remove(const Allocation *allocation) {
    return !allocation->escapes && !(allocation->is_read && allocation->is_indexed);
}

static void trace_pointer(Promoter *promoter, const IrValue *value) {
    Place place = {0};
    if (value->op == IR_ALLOC) {
        place.allocation = ARENA_NEW(&promoter->scratch, Allocation);
        bool stays_if_read = ir_operand(value, 0)->op != IR_CONST || value->is_variable;
        *place.allocation = (Allocation){.alloc = value, .is_indexed = stays_if_read};
        VEC_PUSH(&promoter->scratch, promoter->allocations, place.allocation);
    } else if (value->op == IR_OFFSET && promoter->places[ir_operand(value, 0)->id]) {
        place = *promoter->places[ir_operand(value, 0)->id];
        place.is_variable |= ir_operand(value, 1)->op != IR_CONST;
        place.offset += ir_operand(value, 1)->imm;
    }
    if (place.allocation) promoter->places[value->id] = arena_copy(&promoter->scratch, &place, sizeof place);
}

static void note_uses(Promoter *promoter, IrValue *value) {
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const Place *place = promoter->places[ir_operand(value, i)->id];
        if (!place || value->op == IR_OFFSET) continue;
        Allocation *allocation = place->allocation;
        const Place *container = value->op == IR_STORE && i == 1 ? promoter->places[ir_operand(value, 0)->id] : NULL;
        if (container) {
            VEC_PUSH(&promoter->scratch, container->allocation->nesting_stores, value);
            continue;
        }
        if (i > 0 || !ir_is_access(value)) {
            allocation->escapes = true;
            continue;
        }
        allocation->is_read |= value->op != IR_STORE;
        allocation->is_indexed |= place->is_variable;
        IrAccess access = describe_access(value, place);
        if (!allocation->is_indexed && !allocation->escapes && is_within(allocation, access))
            VEC_PUSH(&promoter->scratch, allocation->accesses, access);
    }
}

static bool is_observed(const Allocation *allocation, IrAccess access) {
    return allocation->is_read && is_within(allocation, access) && ir_is_any_slice_read(allocation->slices, access);
}

// An address that is stored in another alloc escapes, unless that store goes away unread. So objects that point at each
// other go together.
static void spread_escapes(Promoter *promoter) {
    VEC(Allocation *) pending = {0};
    VEC_EACH (allocation, promoter->allocations) VEC_PUSH(&promoter->scratch, pending, *allocation);
    while (pending.count) {
        const Allocation *container = VEC_POP(pending);
        VEC_EACH (store, container->nesting_stores) {
            Allocation *stored = promoter->places[ir_operand(*store, 1)->id]->allocation;
            IrAccess access = describe_access(*store, promoter->places[ir_operand(*store, 0)->id]);
            if (stored->escapes || (can_remove(container) && !is_observed(container, access))) continue;
            stored->escapes = true;
            VEC_PUSH(&promoter->scratch, pending, stored);
        }
    }
}

// Returns whether any alloc can go.
static bool survey(Promoter *promoter, IrBlockList order) {
    VEC_EACH (block, order)
        IR_EACH_VALUE (value, *block) trace_pointer(promoter, value);
    VEC_EACH (block, order)
        IR_EACH_VALUE (value, *block) note_uses(promoter, value);
    VEC_EACH (item, promoter->allocations) {
        Allocation *allocation = *item;
        if (can_remove(allocation) && allocation->is_read)
            allocation->slices = ir_cut_slices(allocation->accesses, &promoter->scratch);
    }
    spread_escapes(promoter);
    VEC_EACH (allocation, promoter->allocations)
        if (can_remove(*allocation)) return true;
    return false;
}

static void rewrite_access(Promoter *promoter, IrValue *value, const Place *place) {
    const Allocation *allocation = place->allocation;
    IrBuilder builder = ir_build_before(value);
    IrAccess access = describe_access(value, place);
    bool matters = is_observed(allocation, access);
    IrValue *result = NULL;
    if (value->op != IR_STORE)
        result = matters ? ir_read_slices(&promoter->ssa, &builder, allocation->slices, access)
                         : ir_constant(builder.function, value->type, 0);
    if (value->op != IR_LOAD && matters)
        ir_write_slices(&promoter->ssa, &builder, allocation->slices, access,
                        result ? ir_emit_atomic_result(&builder, value, result) : ir_operand(value, 1));
    if (result) ir_replace_value(value, result);
    ir_remove_value(value);
}

static const Place *find_removable_place(const Promoter *promoter, const IrValue *pointer) {
    const Place *place = pointer->id < promoter->value_count ? promoter->places[pointer->id] : NULL;
    return place && can_remove(place->allocation) ? place : NULL;
}

// A pointer that is loaded from a promoted alloc was stored there, so it escapes: no access changes its place
// meanwhile.
static void rewrite_value(Promoter *promoter, IrValue *value) {
    const Place *place = find_removable_place(promoter, ir_is_access(value) ? ir_operand(value, 0) : value);
    if (!place) return;
    if (ir_is_access(value)) {
        rewrite_access(promoter, value, place);
        return;
    }
    if (value->op == IR_ALLOC) {
        VEC_EACH (slice, place->allocation->slices)
            if (slice->is_read)
                ir_write_variable(&promoter->ssa, &slice->variable, value->block,
                                  ir_constant(promoter->ssa.function, slice->variable.type, 0));
    }
    ir_remove_value(value);
}

bool ir_promote_allocs(IrFunction *function, bool favours_references) {
    if (!function->may_have_allocs) return false;
    bool changed = ir_remove_unreachable_blocks(function);
    function->may_have_allocs = false;
    Promoter promoter = {.value_count = function->value_count};
    promoter.places = ARENA_ARRAY(&promoter.scratch, Place *, function->value_count);
    if (survey(&promoter, ir_order_blocks(function, &promoter.scratch))) {
        IrDominators dominators = ir_find_dominators(function, &promoter.scratch);
        promoter.ssa = (IrSsaBuilder){.function = function,
                                      .dominators = &dominators,
                                      .scratch = &promoter.scratch,
                                      .favours_references = favours_references};
        for (uint32_t position = 0; position < dominators.count; position++)
            IR_EACH_VALUE (value, dominators.preorder[position]) rewrite_value(&promoter, value);
        VEC_EACH (allocation, promoter.allocations)
            VEC_EACH (slice, (*allocation)->slices) ir_finish_variable(&promoter.ssa, &slice->variable);
        changed = true;
    }
    VEC_EACH (allocation, promoter.allocations) function->may_have_allocs |= !can_remove(*allocation);
    arena_free(&promoter.scratch);
    return changed;
}

bool ir_promote_memory(IrFunction *function) { return ir_promote_allocs(function, true); }
