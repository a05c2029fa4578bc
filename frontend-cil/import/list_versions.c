// A List counts its changes, so that an enumerator can throw after one. Work items that share a list of the host would
// race for that counter, so each keeps its own, for the lists that it enumerates: every place that starts an
// enumeration has a variable with its list and that list's count. The tests fold away unless a loop over one list sets
// the elements of a list of the same type.
#include "frontend-cil/import/host.h"
#include "ir/analysis/dominators.h"

#include <string.h>

enum { WATCH_SIZE = 16, COUNT_OFFSET = 8 };

typedef struct Watch {
    const IrValue *start;
    IrValue *variable;
} Watch;

typedef VEC(Watch) Watches;

bool cil_is_list_version(const CilField *field) {
    return strcmp(field->name, "_version") == 0 && cil_is_named(field->owner, CIL_LIST);
}

// The question that gives the access its address, if that is a list's version which is still to be settled.
static const CilCallee *find_question(const IrValue *access) {
    const CilCallee *question = ir_is_access(access) ? cil_callee_of(ir_operand(access, 0)) : NULL;
    bool is_open = question && question->kind == CALLEE_FIELD &&
                   (question->number == VERSION_FIRST || question->number == VERSION_AGAIN);
    return is_open ? question : NULL;
}

static IrValue *count_address(IrBuilder *builder, const Watch *watch) {
    return ir_emit_immediate(builder, IR_OFFSET, watch->variable, COUNT_OFFSET);
}

static IrValue *holds_list(IrBuilder *builder, const Watch *watch, IrValue *list) {
    return ir_emit_binary(builder, IR_EQ, ir_emit_load(builder, IR_PTR, watch->variable, 8), list);
}

// The first watch that has the list decides, so what an inner loop does to its own watch leaves the answer alone.
static IrValue *read_count(IrBuilder *builder, Watches watches, IrValue *list) {
    IrValue *count = ir_constant(builder->function, IR_I32, 0);
    for (uint32_t i = watches.count; i-- > 0;) {
        IrValue *holds = holds_list(builder, &watches.items[i], list);
        IrValue *own = ir_emit_load(builder, IR_I32, count_address(builder, &watches.items[i]), 4);
        count = ir_emit_ternary(builder, IR_SELECT, holds, own, count);
    }
    return count;
}

static void count_change(IrBuilder *builder, Watches watches, IrValue *list) {
    VEC_EACH (watch, watches) {
        IrValue *address = count_address(builder, watch), *count = ir_emit_load(builder, IR_I32, address, 4);
        IrValue *holds = holds_list(builder, watch, list), *next = ir_emit_immediate(builder, IR_ADD, count, 1);
        ir_emit_store(builder, address, ir_emit_ternary(builder, IR_SELECT, holds, next, count), 4);
    }
}

static void start_watch(IrBuilder *builder, Watches watches, const IrValue *start, IrValue *list, bool may_be_own) {
    if (may_be_own)
        list = ir_emit_ternary(builder, IR_SELECT, cil_is_hosted(builder, list), list,
                               ir_constant(builder->function, IR_PTR, 0));
    VEC_EACH (watch, watches) {
        if (watch->start != start) continue;
        IrValue *count = read_count(builder, watches, list);
        ir_emit_store(builder, count_address(builder, watch), count, 4);
        ir_emit_store(builder, watch->variable, list, 8);
    }
}

// A list that the kernel made has a counter of its own, which is accessed as well.
static void settle(CilHost *host, const IrPointsTo *points_to, Watches watches, IrValue *access) {
    CilCallee own = {.kind = CALLEE_FIELD, .field = find_question(access)->field};
    own.number = access->op == IR_STORE ? VERSION_OWN_STORE : VERSION_OWN_LOAD;
    IrValue *list = ir_operand(ir_operand(access, 0), 0);
    bool may_be_own = cil_find_origins(host, points_to, list, own.field->owner).tags.count;
    IrBuilder builder = ir_build_before(access);
    IrValue *address = may_be_own ? cil_ask(host->importer, &builder, own, list, NULL) : NULL;
    if (access->op == IR_STORE) {
        count_change(&builder, watches, list);
        if (address) ir_emit_store(&builder, address, ir_operand(access, 1), 4);
        ir_remove_value(access);
        return;
    }
    start_watch(&builder, watches, access, list, may_be_own);
    IrValue *count = read_count(&builder, watches, list);
    if (address) count = ir_emit_binary(&builder, IR_ADD, count, ir_emit_load(&builder, IR_I32, address, 4));
    ir_replace_value(access, count);
}

// Settles the accesses to lists of one type.
static void settle_all(CilHost *host, const IrPointsTo *points_to, IrValueList accesses, const CilField *field) {
    IrValueList chosen = {0};
    bool is_changed = false;
    VEC_EACH (access, accesses) {
        if (!(*access)->block || find_question(*access)->field != field) continue;
        VEC_PUSH(points_to->arena, chosen, *access);
        is_changed |= (*access)->op == IR_STORE;
    }
    Watches watches = {0};
    IrBuilder entry = ir_build_before(host->unit.function->entry->first);
    VEC_EACH (access, chosen) {
        if (!is_changed || find_question(*access)->number != VERSION_FIRST) continue;
        IrValue *variable = ir_emit_alloc(&entry, ir_constant(entry.function, IR_I64, WATCH_SIZE), 0);
        VEC_PUSH(points_to->arena, watches, (Watch){*access, variable});
    }
    VEC_EACH (access, chosen) settle(host, points_to, watches, *access);
}

bool cil_link_list_versions(CilHost *host) {
    Arena scratch = {0};
    IrValueList accesses = {0};
    IrBlockList order = ir_order_blocks(host->unit.function, &scratch);
    VEC_EACH (block, order)
        IR_EACH_VALUE (value, *block)
            if (find_question(value)) VEC_PUSH(&scratch, accesses, value);
    const IrPointsTo *points_to = accesses.count ? ir_find_points_to(host->unit.function, &scratch) : NULL;
    VEC_EACH (access, accesses)
        if ((*access)->block) settle_all(host, points_to, accesses, find_question(*access)->field);
    arena_free(&scratch);
    return points_to != NULL;
}
