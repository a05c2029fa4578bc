// Replaces branches around a few cheap values by selects and logic. All the shapes come down to one: a branch leads to
// an arm and to a target, and the arm leads to that target too. The arm's values then move up, and the two edges into
// the target become one.
#include "ir/passes/steps.h"

enum { LONGEST_ARM = 8, MOST_SELECTS = 16 };

static bool is_cheap(const IrValue *value) {
    if (value->op == IR_CALL || value->op == IR_FDIV || value->op == IR_FSQRT || value->op == IR_FMA) return false;
    return ir_can_speculate(value);
}

static bool is_arm(const IrBlock *block) {
    if (block->predecessors.count != 1 || (block->last->op != IR_JUMP && block->last->op != IR_BRANCH)) return false;
    uint32_t length = 0;
    for (const IrValue *value = block->first; value != block->last; value = value->next)
        if (!is_cheap(value) || ++length > LONGEST_ARM) return false;
    return true;
}

// A choice between pointers into what may be different allocs stays a phi, which threading may yet resolve.
static bool can_select(IrValue *a, IrValue *b) {
    if (a->type != IR_PTR) return true;
    const IrValue *bases[] = {ir_pointer_base(a), ir_pointer_base(b)};
    if (bases[0] == bases[1]) return true;
    for (uint32_t side = 0; side < 2; side++)
        if (bases[side]->op != IR_CONST && bases[side]->op != IR_ARGUMENT) return false;
    return true;
}

static bool can_merge_edges(const IrBlock *target, const IrBlock *first, const IrBlock *second) {
    uint32_t selects = 0;
    IR_EACH_PHI (phi, target) {
        IrValue *a = ir_phi_operand_from(phi, first);
        IrValue *b = ir_phi_operand_from(phi, second);
        if (a != b && (++selects > MOST_SELECTS || !can_select(a, b))) return false;
    }
    return true;
}

static void hoist_values(IrBlock *arm, IrBlock *block) {
    while (arm->first != arm->last) ir_place_value(arm->first, block, block->last);
}

// Gives the edge from `kept` the operands of both edges. `sources` are by the side of the branch in `block`.
static void select_operands(IrBlock *block, IrBlock *target, IrBlock *const sources[2], const IrBlock *kept) {
    IrBuilder builder = ir_build_before(block->last);
    IR_EACH_PHI (phi, target) {
        phi->operands[ir_predecessor_index(target, kept)] =
            ir_emit_ternary(&builder, IR_SELECT, ir_operand(block->last, 0), ir_phi_operand_from(phi, sources[0]),
                            ir_phi_operand_from(phi, sources[1]));
    }
}

static bool flatten_diamond(IrBlock *block) {
    IrBlock *arms[] = {block->successors[0], block->successors[1]};
    IrBlock *target = arms[0]->successors[0];
    if (arms[0]->last->op != IR_JUMP || arms[1]->last->op != IR_JUMP || arms[1]->successors[0] != target) return false;
    if (!is_arm(arms[0]) || !is_arm(arms[1]) || !can_merge_edges(target, arms[0], arms[1])) return false;
    hoist_values(arms[0], block);
    hoist_values(arms[1], block);
    select_operands(block, target, arms, arms[0]);
    ir_remove_edge(block, arms[1]);
    ir_remove_block(arms[1]);
    return true;
}

// The arm's branch leaves for the other successor only if the block's own would have entered the arm.
static void combine_conditions(IrBlock *block, uint32_t side, const IrBlock *target) {
    IrBlock *arm = block->successors[side];
    IrBuilder builder = ir_build_before(block->last);
    bool target_is_first = arm->successors[0] == target;
    IrValue *condition = ir_operand(block->last, 0);
    if (target_is_first == (side == 0)) condition = ir_emit_unary(&builder, IR_NOT, condition);
    arm->last->operands[0] =
        ir_emit_binary(&builder, target_is_first ? IR_OR : IR_AND, condition, ir_operand(arm->last, 0));
}

static bool flatten_triangle(IrBlock *block, uint32_t side) {
    IrBlock *arm = block->successors[side];
    IrBlock *target = block->successors[1 - side];
    if (!ir_has_successor(arm, target) || !is_arm(arm) || !can_merge_edges(target, block, arm)) return false;
    hoist_values(arm, block);
    select_operands(block, target, (IrBlock *[]){side == 0 ? arm : block, side == 0 ? block : arm}, arm);
    if (arm->last->op == IR_BRANCH) combine_conditions(block, side, target);
    ir_remove_edge(block, target);
    return true;
}

bool ir_flatten_branch(IrBlock *block) {
    return flatten_diamond(block) || flatten_triangle(block, 0) || flatten_triangle(block, 1);
}
