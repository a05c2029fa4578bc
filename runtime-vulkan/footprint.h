// Which bytes of host memory a box of work items touches, and how, according to the kernel's access summaries.
// Every Interval here holds host addresses.
#pragma once

#include "runtime-vulkan/job.h"

// Host spans that overlap. They keep their distances on the device, so that aliases stay aliases.
typedef struct AliasGroup {
    uint64_t anchor; // the host address that must be aligned on the device
} AliasGroup;

typedef enum PieceFlag {
    PIECE_READ = 1,
    PIECE_WRITTEN = 2, // some of its bytes may be written
    PIECE_FILLED = 4,  // all of them are, unless a work item faults
} PieceFlag;

// Bytes that are all treated alike.
typedef struct Piece {
    Interval bytes;
    uint32_t flags;
} Piece;

// What is touched in one group.
typedef struct Region {
    Interval touched, written; // the hulls of its pieces
    const Piece *pieces;       // in order, and disjoint
    size_t piece_count;
    double traffic; // bytes accessed, if each work item makes each access once
    bool is_atomic;
    bool is_repeated;  // a loop may make an access again, so the traffic has no bound
    bool is_irregular; // neighbouring work items may touch bytes that are far apart
} Region;

typedef struct Footprint {
    Region *regions; // by group
    Piece *pieces;
} Footprint;

// A job's groups, and working memory for measuring footprints.
typedef struct Survey {
    Job *job;
    AliasGroup *groups;
    uint32_t group_count;
    uint32_t *group_of; // by buffer; C2S_NONE for all but host spans with bytes
    struct Pattern *patterns;
    struct Edge *edges;
    size_t pattern_count, edge_count;
} Survey;

// Memory comes from the job, and footprint_create returns false if there is none.
c2s_status survey_start(Survey *survey, Job *job, c2s_error *error);
bool footprint_create(Survey *survey, Footprint *footprint);
void footprint_measure(Survey *survey, const Box *box, Footprint *footprint);

static inline uint64_t footprint_size(const Survey *survey, const Footprint *footprint) {
    uint64_t bytes = 0;
    for (uint32_t group = 0; group < survey->group_count; group++)
        bytes += interval_size(footprint->regions[group].touched);
    return bytes;
}

// Whether neither writes what the other touches.
static inline bool regions_are_independent(const Region *a, const Region *b) {
    return !intervals_overlap(a->written, b->touched) && !intervals_overlap(b->written, a->touched);
}
