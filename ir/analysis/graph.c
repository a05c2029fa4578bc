// Dominators by the Semi-NCA algorithm (Georgiadis, "Linear-time algorithms for dominators", 2005).
#include "ir/analysis/graph.h"

// A reached node, by its number in the depth-first search, from 1.
typedef struct Visit {
    uint32_t node, edge; // `edge` is the next one to follow
    uint32_t parent, ancestor, semi, label;
} Visit;

IrGraph ir_create_graph(Arena *arena, uint32_t node_count) {
    IrGraph graph = {.arena = arena,
                     .node_count = node_count,
                     .first_out = ARENA_ARRAY(arena, uint32_t, node_count),
                     .first_in = ARENA_ARRAY(arena, uint32_t, node_count)};
    VEC_RESERVE(arena, graph.edges, 2 * (size_t)node_count);
    VEC_PUSH(arena, graph.edges, (IrGraphEdge){0});
    return graph;
}

void ir_add_graph_edge(IrGraph *graph, uint32_t from, uint32_t to) {
    IrGraphEdge edge = {from, to, graph->first_out[from], graph->first_in[to]};
    graph->first_out[from] = graph->first_in[to] = graph->edges.count;
    VEC_PUSH(graph->arena, graph->edges, edge);
}

static uint32_t search(const IrGraph *graph, Visit *visits, uint32_t *numbers) {
    uint32_t count = numbers[0] = 1;
    visits[1] = (Visit){.edge = graph->first_out[0], .semi = 1, .label = 1};
    for (uint32_t current = 1; current;) {
        if (!visits[current].edge) {
            current = visits[current].parent;
            continue;
        }
        const IrGraphEdge *edge = &graph->edges.items[visits[current].edge];
        visits[current].edge = edge->next_out;
        if (numbers[edge->to]) continue;
        numbers[edge->to] = ++count;
        visits[count] = (Visit){edge->to, graph->first_out[edge->to], current, current, count, count};
        current = count;
    }
    return count;
}

// The least semidominator on the way up from `start`, among the visits after `limit`. Compresses that path.
static uint32_t find_least_semi(Visit *visits, uint32_t start, uint32_t limit, uint32_t *path) {
    uint32_t length = 0;
    for (uint32_t at = start; visits[at].ancestor > limit; at = visits[at].ancestor) path[length++] = at;
    while (length) {
        Visit *visit = &visits[path[--length]];
        const Visit *above = &visits[visit->ancestor];
        if (above->label < visit->label) visit->label = above->label;
        visit->ancestor = above->ancestor;
    }
    return visits[start].label;
}

uint32_t *ir_find_graph_dominators(const IrGraph *graph) {
    Visit *visits = ARENA_ARRAY(graph->arena, Visit, graph->node_count + 1);
    uint32_t *numbers = ARENA_ARRAY(graph->arena, uint32_t, graph->node_count);
    uint32_t *result = ARENA_ARRAY(graph->arena, uint32_t, graph->node_count);
    uint32_t count = search(graph, visits, numbers);
    for (uint32_t current = count; current > 1; current--) {
        Visit *visit = &visits[current];
        for (uint32_t edge = graph->first_in[visit->node]; edge; edge = graph->edges.items[edge].next_in) {
            uint32_t source = numbers[graph->edges.items[edge].from];
            if (!source) continue;
            uint32_t semi = source <= current ? source : find_least_semi(visits, source, current, result);
            if (semi < visit->semi) visit->semi = semi;
        }
        visit->label = visit->semi;
    }
    for (uint32_t node = 0; node < graph->node_count; node++) result[node] = IR_NO_NODE;
    for (uint32_t current = 2; current <= count; current++) {
        Visit *visit = &visits[current];
        while (visit->parent > visit->semi) visit->parent = visits[visit->parent].parent;
        result[visit->node] = visits[visit->parent].node;
    }
    return result;
}
