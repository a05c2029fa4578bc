// Writes kernels over arrays, as the front end would: a grid of `height` rows of `width` elements in each buffer, a
// check before every access, and a sum of what a work item reads that it stores into its own element of buffer 2.
#pragma once

#include "tests/backend-spirv/harness.h"

typedef enum ArrayRead {
    READ_OWN,
    READ_NEIGHBOUR,         // unprotected, so it faults unless the launch keeps off the edges
    READ_CLAMPED,           // a window of neighbours, in loops of a constant length, with weights at the buffer's end
    READ_IF_INSIDE,         // a neighbour, under a test of the indices
    READ_UNLESS_AT_END,     // both neighbours in the row, unless the column equals the first or the last
    READ_SELECTED,          // the element before, or the first
    READ_PRODUCT,           // along a row of one buffer and a column of the other
    READ_ROW,               // along a row of the transposed grid
    READ_TRANSPOSED,        // rows and columns exchanged
    READ_GRID,              // with a check for each axis, and a 64-bit index
    READ_DIVIDED,           // at the index divided by an argument
    READ_MASKED,            // where the sum so far says
    READ_GATHERED,          // the same, with nothing that bounds it for the compiler
    READ_THROUGH_OWN_STORE, // a loop that keeps its sum in the output
    READ_IF_ODD_SUM,        // under tests of the data, in a loop
    READ_COUNT
} ArrayRead;

typedef enum ArrayWrite { WRITE_ALWAYS, WRITE_IF_INSIDE, WRITE_IF_ODD_SUM, WRITE_COUNT } ArrayWrite;

typedef struct ArrayKernel {
    uint32_t rank; // 1 or 2
    uint32_t width, height;
    uint32_t field_size, field_count; // of an element
    uint32_t margin;                  // rows and columns on each side that the launch leaves out
    int32_t origin;                   // the index of column 0
    uint32_t steps, divisor;
    uint32_t missing[BUFFER_COUNT]; // elements that each buffer's length is short of
    ArrayRead reads[3];
    uint32_t read_count;
    ArrayWrite write;
    uint64_t seed; // for the offsets of neighbours
} ArrayKernel;

// Returns a parsed kernel with its launch.
TestKernel *test_create_array_kernel(ArrayKernel shape);
