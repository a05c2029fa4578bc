// Each value, and the contents of each root, is a node of a graph along whose edges roots flow. A load or store adds
// edges whenever its address gains a root, so each root crosses each edge once.
#include "ir/analysis/points_to.h"

#include "ir/analysis/loops.h"

#include <string.h>

enum { UNKNOWN_ROOT = 0, MOST_STEPS = 10000000 };

typedef VEC(uint32_t) NodeList;

typedef struct IrFlowNode {
    IrRootSet roots;
    NodeList targets, sources;
    VEC(IrValue *) accesses; // that have this value as their address
    bool is_seeded;
    bool reaches_alloc, reaches_other; // of an access
} IrFlowNode;

typedef struct Arrival {
    uint32_t node, root;
} Arrival;

typedef struct Solver {
    IrPointsTo *result;
    Arena *arena;
    VEC(Arrival) work;
    VEC(IrValue *) casts; // from integers to pointers
    Map faults;           // the root of each
    uint64_t steps;
} Solver;

// All memory but the allocs shares the contents of the unknown root.
static uint32_t contents_node(const IrPointsTo *points_to, uint32_t root) {
    return points_to->value_count + (points_to->roots.items[root].kind == IR_ROOT_ALLOC ? root : UNKNOWN_ROOT);
}

static void add_root(Solver *solver, uint32_t node, uint32_t root) {
    IrRootSet *set = &solver->result->nodes[node].roots;
    uint32_t low = 0;
    if (++solver->steps > MOST_STEPS) return;
    for (uint32_t high = set->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (set->items[middle] == root) return;
        if (set->items[middle] < root) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    VEC_PUSH(solver->arena, *set, root);
    memmove(set->items + low + 1, set->items + low, (set->count - 1 - low) * sizeof root);
    set->items[low] = root;
    VEC_PUSH(solver->arena, solver->work, (Arrival){node, root});
}

static void add_edge(Solver *solver, uint32_t from, uint32_t to) {
    IrFlowNode *nodes = solver->result->nodes;
    if (from == to || ++solver->steps > MOST_STEPS) return;
    VEC_PUSH(solver->arena, nodes[from].targets, to);
    VEC_PUSH(solver->arena, nodes[to].sources, from);
    VEC_EACH (root, nodes[from].roots) add_root(solver, to, *root);
}

static IrRootKind root_kind(const IrValue *value) {
    switch (value->op) {
    case IR_ALLOC: return IR_ROOT_ALLOC;
    case IR_SHARED: return IR_ROOT_SHARED;
    case IR_DATA: return IR_ROOT_DATA;
    case IR_EXCEPTION:
    case IR_CAUGHT: return IR_ROOT_HANDLE;
    case IR_ARGUMENT:
    case IR_PARAM: return value->type == IR_PTR ? IR_ROOT_ARGUMENT : IR_ROOT_UNKNOWN;
    case IR_CONST: {
        bool is_copied_handle = value->type == IR_I64 && value->imm >> 48 == IR_MARK >> 48 && value->imm != IR_MARK;
        return (value->type == IR_PTR && value->imm != 0) || is_copied_handle ? IR_ROOT_HANDLE : IR_ROOT_UNKNOWN;
    }
    default: return IR_ROOT_UNKNOWN;
    }
}

static void seed_root(Solver *solver, IrValue *value) {
    IrPointsTo *result = solver->result;
    IrRootKind kind = root_kind(value);
    if (kind == IR_ROOT_UNKNOWN || result->nodes[value->id].is_seeded) return;
    result->nodes[value->id].is_seeded = true;
    uint32_t root = result->roots.count;
    if (value->op == IR_EXCEPTION)
        root = map_number(solver->arena, &solver->faults, &value->imm, sizeof value->imm, root);
    if (root == result->roots.count) VEC_PUSH(solver->arena, result->roots, (IrRoot){.kind = kind, .value = value});
    add_root(solver, value->id, root);
}

// How many leading operands hand their roots to the result. Halves of pointers are only ever cut and joined.
static uint32_t count_carried_operands(const IrValue *value) {
    switch (value->op) {
    case IR_PHI:
    case IR_SELECT:
    case IR_AND:
    case IR_OR: return value->type == IR_BOOL ? 0 : value->operand_count;
    case IR_OFFSET: return ir_operand(value, 0)->op == IR_CONST ? 2 : 1; // null plus an address is that address
    case IR_BITCAST:
    case IR_ZEXT:
    case IR_NARROW:
    case IR_SHL:
    case IR_LSHR: return 1;
    case IR_CALL:
    case IR_INVOKE: return value->callee->is_pure && value->type == IR_PTR && value->operand_count > 0;
    case IR_SEXT: return 0;
    default: return value->type == IR_I64 && ir_has_property(value, IR_PURE | IR_PARTIAL) ? value->operand_count : 0;
    }
}

static void add_constraints(Solver *solver, IrValue *value) {
    uint32_t carried = count_carried_operands(value);
    seed_root(solver, value);
    for (uint32_t index = 0; index < value->operand_count; index++) {
        IrValue *operand = ir_operand(value, index);
        seed_root(solver, operand);
        if (index < carried) add_edge(solver, operand->id, value->id);
    }
    bool is_call = value->op == IR_CALL || value->op == IR_INVOKE;
    if (ir_is_access(value) || (is_call && carried)) {
        VEC_PUSH(solver->arena, solver->result->nodes[ir_operand(value, 0)->id].accesses, value);
    }
    if (value->op == IR_BITCAST && value->type == IR_PTR) VEC_PUSH(solver->arena, solver->casts, value);
}

static void connect_access(Solver *solver, const IrValue *access, uint32_t root_index) {
    IrRoot *root = &solver->result->roots.items[root_index];
    uint32_t contents = contents_node(solver->result, root_index);
    if (root->kind == IR_ROOT_HANDLE && access->op != IR_STORE && access->op != IR_ATOMIC) return; // holds nothing
    bool writes = access->op == IR_STORE || (access->op == IR_ATOMIC && access->imm != IR_ATOMIC_LOAD);
    root->is_read |= access->op == IR_LOAD || access->op == IR_ATOMIC;
    root->is_written |= writes;
    IrFlowNode *node = &solver->result->nodes[access->id];
    bool is_alloc = root->kind == IR_ROOT_ALLOC;
    if (!is_alloc && node->reaches_other) return;
    solver->result->alloc_choices += is_alloc && node->reaches_alloc;
    *(is_alloc ? &node->reaches_alloc : &node->reaches_other) = true;
    if (access->op != IR_STORE) {
        add_edge(solver, contents, access->id);
        if (!is_alloc && ir_type_size(access->type) == 8 && access->type != IR_F64)
            add_root(solver, access->id, UNKNOWN_ROOT);
    }
    if (writes) add_edge(solver, ir_operand(access, 1)->id, contents);
}

static void solve(Solver *solver) {
    while (solver->work.count && solver->steps <= MOST_STEPS) {
        Arrival arrival = VEC_POP(solver->work);
        IrFlowNode *node = &solver->result->nodes[arrival.node];
        VEC_EACH (access, node->accesses) connect_access(solver, *access, arrival.root);
        VEC_EACH (target, node->targets) add_root(solver, *target, arrival.root);
    }
}

IrPointsTo *ir_find_points_to(IrFunction *function, Arena *arena) {
    IrPointsTo *result = ARENA_NEW(arena, IrPointsTo);
    *result = (IrPointsTo){.arena = arena, .function = function, .value_count = function->value_count};
    result->nodes = ARENA_ARRAY(arena, IrFlowNode, 2 * (size_t)function->value_count + 1);
    VEC_PUSH(arena, result->roots, (IrRoot){.kind = IR_ROOT_UNKNOWN});

    Solver solver = {.result = result, .arena = arena};
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) add_constraints(&solver, value);
    }
    solve(&solver);
    VEC_EACH (cast, solver.casts) {
        if (result->nodes[(*cast)->id].roots.count == 0) add_root(&solver, (*cast)->id, UNKNOWN_ROOT);
    }
    solve(&solver);
    if (solver.steps > MOST_STEPS)
        function->excess = "too many references that may each lead to many variables or objects; use indices into an "
                           "array in place of references, or split the kernel";
    return result;
}

IrRootSet ir_roots_of(const IrPointsTo *points_to, const IrValue *value) {
    return value->id < points_to->value_count ? points_to->nodes[value->id].roots : (IrRootSet){0};
}

// ---- Escapes

typedef struct EscapeSearch {
    IrPointsTo *points_to;
    IrLoops loops;
    bool *feeds_pointer; // by node; the roots of other nodes come only from sharing an alloc with a pointer
    bool *has_escaped;   // by root
    IrEscapes escapes;
} EscapeSearch;

static bool *find_pointer_sources(const IrPointsTo *points_to) {
    bool *marked = ARENA_ARRAY(points_to->arena, bool, points_to->value_count + points_to->roots.count);
    NodeList work = {0};
    IR_EACH_BLOCK (block, points_to->function) {
        IR_EACH_VALUE (value, block) {
            if (value->type == IR_PTR) VEC_PUSH(points_to->arena, work, value->id);
        }
    }
    while (work.count) {
        uint32_t node = VEC_POP(work);
        if (marked[node]) continue;
        marked[node] = true;
        VEC_EACH (source, points_to->nodes[node].sources) VEC_PUSH(points_to->arena, work, *source);
    }
    return marked;
}

// Whether a store writes to memory that is older than the current iteration of the loop.
static bool stores_outside(const EscapeSearch *search, const IrValue *store, const IrLoop *loop) {
    const IrPointsTo *points_to = search->points_to;
    IrRootSet targets = ir_roots_of(points_to, ir_operand(store, 0));
    VEC_EACH (target, targets) {
        const IrRoot *root = &points_to->roots.items[*target];
        if (!search->feeds_pointer[contents_node(points_to, *target)]) continue;
        if (root->kind != IR_ROOT_ALLOC || !ir_loop_contains(&search->loops, loop, root->value->block)) return true;
    }
    return false;
}

static void find_escapes_through(EscapeSearch *search, const IrValue *value) {
    const IrLoop *own_loop = search->loops.innermost[value->block->id];
    bool is_carried = value->op == IR_PHI && own_loop->header == value->block;
    if (!is_carried && value->op != IR_STORE && value->op != IR_ATOMIC) return;
    const IrValue *pointer = is_carried ? value : ir_operand(value, 1);
    if (!search->feeds_pointer[pointer->id]) return;

    IrRootSet roots = ir_roots_of(search->points_to, pointer);
    VEC_EACH (index, roots) {
        const IrRoot *root = &search->points_to->roots.items[*index];
        if (root->kind != IR_ROOT_ALLOC || search->has_escaped[*index]) continue;
        const IrLoop *loop = own_loop;
        while (loop && !ir_loop_contains(&search->loops, loop, root->value->block)) loop = loop->parent;
        if (!loop || !(is_carried ? loop == own_loop : stores_outside(search, value, loop))) continue;
        search->has_escaped[*index] = true;
        VEC_PUSH(search->points_to->arena, search->escapes, (IrEscape){root->value, value});
    }
}

IrEscapes ir_find_escapes(IrPointsTo *points_to) {
    IrDominators dominators = ir_find_dominators(points_to->function, points_to->arena);
    EscapeSearch search = {
        .points_to = points_to,
        .loops = ir_find_loops(points_to->function, &dominators, points_to->arena),
        .feeds_pointer = find_pointer_sources(points_to),
        .has_escaped = ARENA_ARRAY(points_to->arena, bool, points_to->roots.count),
    };
    IR_EACH_BLOCK (block, points_to->function) {
        if (!search.loops.innermost[block->id]) continue;
        IR_EACH_VALUE (value, block) find_escapes_through(&search, value);
    }
    return search.escapes;
}
