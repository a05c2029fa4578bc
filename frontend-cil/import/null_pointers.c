// The CLR throws when code follows a null pointer or Unsafe.NullRef. A check before every access would keep variables
// from being promoted, so checks are added last, and only where code follows what may have been null.
// A handler could not catch those. So if such an access lies within a user's try block, the kernel is imported again,
// from methods that check every address.
#include "frontend-cil/import/host.h"
#include "frontend-cil/import/translator.h"
#include "ir/analysis/dominators.h"

// As on the CLR, an address this low is null plus an offset.
enum { NULL_RANGE = 1 << 16 };

static const char NULL_REFERENCE[] = "System.NullReferenceException";

// Testing the pointer before its offsets lets all accesses through it share one check. Null itself may be moved by a
// whole address, though.
static IrValue *find_base(IrValue *address) {
    while (address->op == IR_OFFSET && ir_operand(address, 0)->op != IR_CONST) address = ir_operand(address, 0);
    return address;
}

static IrValue *is_above_null(IrBuilder *builder, IrValue *address) {
    return ir_emit_binary(builder, IR_ULE, ir_constant(builder->function, IR_PTR, NULL_RANGE), find_base(address));
}

void cil_check_address(CilTranslator *translator, IrValue *address) {
    if (translator->importer->checks_pointers)
        cil_check(translator, is_above_null(&translator->builder, address), NULL_REFERENCE);
}

IrValue *cil_pop_address(CilTranslator *translator) {
    IrValue *address = cil_pop_as(translator, IR_PTR);
    cil_check_address(translator, address);
    return address;
}

static bool is_in_try_block(const CilImporter *importer, const IrLocation *location, Arena *arena) {
    CilFrames frames = cil_list_frames(arena, location);
    VEC_EACH (frame, frames) {
        if (cil_is_library_location(importer, *frame)) continue;
        const CilBody *body = cil_method_body((CilMethod *)(*frame)->origin);
        for (uint32_t i = 0; body && i < body->clause_count; i++)
            if (cil_clause_covers(&body->clauses[i], (*frame)->offset)) return true;
    }
    return false;
}

static bool may_be_null(const bool *marks, const IrValue *value) {
    return value->type == IR_PTR && (value->op == IR_CONST ? value->imm < NULL_RANGE : marks[value->id]);
}

// Whether the load may find a pointer that a variable or an object holds. An array's own, to its elements, is no null.
static bool reads_kept_pointer(const CilHost *host, const IrPointsTo *points_to, const IrValue *load) {
    IrRootSet roots = ir_roots_of(points_to, ir_operand(load, 0));
    VEC_EACH (index, roots) {
        const IrRoot *root = &points_to->roots.items[*index];
        CilType *type = root->kind == IR_ROOT_ALLOC ? host->importer->tags.items[root->value->imm].type : NULL;
        if (root->kind == IR_ROOT_ALLOC && (!type || !cil_element_of(type))) return true;
    }
    return false;
}

static bool *mark_nulls(const CilHost *host, const IrDominators *dominators, Arena *arena) {
    IrFunction *function = host->unit.function;
    bool *marks = ARENA_ARRAY(arena, bool, function->value_count);
    const IrPointsTo *points_to = NULL;
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) {
            if (value->type != IR_PTR) continue;
            if (value->op == IR_LOAD && !points_to) points_to = ir_find_points_to(function, arena);
            marks[value->id] =
                value->op == IR_BITCAST || (value->op == IR_LOAD && reads_kept_pointer(host, points_to, value));
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t position = 0; position < dominators->count; position++) {
            IR_EACH_VALUE (value, dominators->order[position]) {
                if (value->op != IR_OFFSET && value->op != IR_SELECT && value->op != IR_PHI) continue;
                for (uint32_t i = 0; !marks[value->id] && i < value->operand_count; i++)
                    if (may_be_null(marks, ir_operand(value, i))) changed = marks[value->id] = true;
            }
        }
    }
    return marks;
}

typedef struct Guards {
    IrDominators dominators;
    const IrBlock **blocks; // by pointer: the last block seen in which it is known not to be null
} Guards;

static bool is_guarded(const Guards *guards, const IrValue *pointer, const IrBlock *block) {
    return guards->blocks[pointer->id] && ir_dominates(&guards->dominators, guards->blocks[pointer->id], block);
}

// Notes that the condition has this outcome in the block from here on.
static void note_outcome(Guards *guards, const IrValue *condition, bool outcome, const IrBlock *block) {
    if (condition->op != (outcome ? IR_NE : IR_EQ)) return;
    const IrValue *pointer = ir_operand(condition, 0), *other = ir_operand(condition, 1);
    if (other->op == IR_CONST && other->imm == 0 && !is_guarded(guards, pointer, block))
        guards->blocks[pointer->id] = block;
}

// The accesses that may follow null. Those to objects are behind tests of their own.
static IrValueList find_doubtful_accesses(const CilHost *host, Arena *arena) {
    IrFunction *function = host->unit.function;
    Guards guards = {ir_find_dominators(function, arena), ARENA_ARRAY(arena, const IrBlock *, function->value_count)};
    const bool *marks = mark_nulls(host, &guards.dominators, arena);
    IrValueList accesses = {0};
    for (uint32_t position = 0; position < guards.dominators.count; position++) {
        const IrBlock *block = guards.dominators.preorder[position];
        const IrBlock *before = block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
        if (before && before->last->op == IR_BRANCH)
            note_outcome(&guards, ir_operand(before->last, 0), before->successors[0] == block, block);
        IR_EACH_VALUE (value, block) {
            if (value->op == IR_CHECK) note_outcome(&guards, ir_operand(value, 0), true, block);
            IrValue *address = ir_is_access(value) ? ir_operand(value, 0) : NULL;
            if (address && may_be_null(marks, address) && !is_guarded(&guards, find_base(address), block))
                VEC_PUSH(arena, accesses, value);
        }
    }
    return accesses;
}

bool cil_check_null_pointers(CilHost *host) {
    CilImporter *importer = host->importer;
    Arena scratch = {0};
    IrValueList accesses = find_doubtful_accesses(host, &scratch);
    CilType *exception = cil_core_type(importer->program, NULL_REFERENCE);
    bool may_be_caught = false;
    VEC_EACH (access, accesses) {
        may_be_caught = may_be_caught || is_in_try_block(importer, (*access)->location, &scratch);
        IrBuilder builder = ir_build_before(*access);
        ir_emit_check(&builder, is_above_null(&builder, ir_operand(*access, 0)),
                      cil_intern_fault(importer, exception, "", false));
    }
    arena_free(&scratch);
    return !may_be_caught;
}
