// Looks at all phis together, as a graph in which values flow from operands to phis, and from a root to all others.
// A phi that another value dominates in that graph can only ever hold that value.
#include "ir/analysis/graph.h"
#include "ir/passes/steps.h"

typedef struct PhiGraph {
    IrFunction *function;
    Arena *scratch;
    IrValueList values; // by node: the root's NULL, then the phis, then their other operands
    uint32_t phi_end;
    uint32_t *nodes; // by value id
    IrGraph graph;
} PhiGraph;

static void add_node(PhiGraph *phis, IrValue *value) {
    if (phis->nodes[value->id]) return;
    phis->nodes[value->id] = phis->values.count;
    VEC_PUSH(phis->scratch, phis->values, value);
}

static void build_graph(PhiGraph *phis) {
    phis->nodes = ARENA_ARRAY(phis->scratch, uint32_t, phis->function->value_count);
    phis->phi_end = phis->values.count;
    for (uint32_t node = 1; node < phis->phi_end; node++) phis->nodes[phis->values.items[node]->id] = node;
    for (uint32_t node = 1; node < phis->phi_end; node++) {
        const IrValue *phi = phis->values.items[node];
        for (uint32_t i = 0; i < phi->operand_count; i++) add_node(phis, ir_operand(phi, i));
    }
    phis->graph = ir_create_graph(phis->scratch, phis->values.count);
    for (uint32_t node = 1; node < phis->phi_end; node++) {
        const IrValue *phi = phis->values.items[node];
        for (uint32_t i = 0; i < phi->operand_count; i++)
            ir_add_graph_edge(&phis->graph, phis->nodes[phi->operands[i]->id], node);
    }
    for (uint32_t node = phis->phi_end; node < phis->values.count; node++) ir_add_graph_edge(&phis->graph, 0, node);
}

static bool remove_redundant(const PhiGraph *phis) {
    const uint32_t *dominators = ir_find_graph_dominators(&phis->graph);
    bool changed = false;
    for (uint32_t node = 1; node < phis->phi_end; node++) {
        if (dominators[node] == 0 || dominators[node] == IR_NO_NODE) continue;
        ir_replace_value(phis->values.items[node], phis->values.items[dominators[node]]);
        changed = true;
    }
    return changed;
}

// Marks, by node, the values that are no truth values, and the phis that they flow into.
static bool *find_numbers(const PhiGraph *phis) {
    bool *is_number = ARENA_ARRAY(phis->scratch, bool, phis->values.count);
    uint32_t *pending = ARENA_ARRAY(phis->scratch, uint32_t, phis->values.count);
    uint32_t count = 0;
    for (uint32_t node = phis->phi_end; node < phis->values.count; node++) {
        is_number[node] = !ir_as_bool(phis->function, phis->values.items[node]);
        if (is_number[node]) pending[count++] = node;
    }
    while (count) {
        uint32_t edge = phis->graph.first_out[pending[--count]];
        for (; edge; edge = phis->graph.edges.items[edge].next_out) {
            uint32_t user = phis->graph.edges.items[edge].to;
            if (!is_number[user]) pending[count++] = user;
            is_number[user] = true;
        }
    }
    return is_number;
}

static bool narrow_truth_values(const PhiGraph *phis) {
    const bool *is_number = find_numbers(phis);
    IrValueList narrowed = {0};
    for (uint32_t node = 1; node < phis->phi_end; node++) {
        IrValue *wide = phis->values.items[node];
        if (is_number[node] || !ir_is_integer(wide->type)) continue;
        IrValue *phi = ir_create_value(phis->function, IR_PHI, IR_BOOL, 0, wide->operands, wide->operand_count);
        ir_place_value(phi, wide->block, wide);
        IrBuilder builder = ir_build_before(ir_first_after_phis(wide->block));
        if (builder.before->op == IR_CAUGHT) builder.before = builder.before->next;
        ir_replace_value(wide, ir_emit(&builder, IR_ZEXT, wide->type, 0, &phi, 1));
        VEC_PUSH(phis->scratch, narrowed, phi);
    }
    VEC_EACH (phi, narrowed)
        for (uint32_t i = 0; i < (*phi)->operand_count; i++)
            (*phi)->operands[i] = ir_as_bool(phis->function, ir_operand(*phi, i));
    return narrowed.count > 0;
}

bool ir_fold_phis(IrFunction *function, IrBlockList blocks, Arena *scratch) {
    PhiGraph phis = {.function = function, .scratch = scratch};
    VEC_PUSH(scratch, phis.values, NULL);
    VEC_EACH (block, blocks)
        IR_EACH_PHI (phi, *block) VEC_PUSH(scratch, phis.values, phi);
    if (phis.values.count == 1) return false;
    build_graph(&phis);
    return remove_redundant(&phis) || narrow_truth_values(&phis);
}
