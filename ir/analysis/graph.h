// Directed graphs on dense numbers, and their dominators.
#pragma once

#include "support/vector.h"

#define IR_NO_NODE UINT32_MAX

typedef struct IrGraphEdge {
    uint32_t from, to;
    uint32_t next_out, next_in; // the next edge with the same source, and the next with the same target
} IrGraphEdge;

// Node 0 is the root. Edges are numbered from 1, and 0 ends a list.
typedef struct IrGraph {
    Arena *arena;
    uint32_t node_count;
    uint32_t *first_out, *first_in;
    VEC(IrGraphEdge) edges;
} IrGraph;

IrGraph ir_create_graph(Arena *arena, uint32_t node_count);
void ir_add_graph_edge(IrGraph *graph, uint32_t from, uint32_t to);
// Each node's immediate dominator; IR_NO_NODE for the root and for what it does not reach.
uint32_t *ir_find_graph_dominators(const IrGraph *graph);
