// Mutations that know the input's format, so that most of them get past the first checks.
#pragma once

#include "frontend-cil/metadata/image.h"
#include "tests/common/random.h"

// An input while it is changed in place.
typedef struct Mutation {
    uint8_t *bytes;
    size_t size, capacity;
    uint64_t random;
} Mutation;

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

// Below `limit`; 0 if that is.
static inline uint32_t mutation_choose(Mutation *mutation, size_t limit) {
    return limit ? (uint32_t)(test_random(&mutation->random) % limit) : 0;
}

static inline uint8_t *mutation_writable(Mutation *mutation, const uint8_t *place) {
    return mutation->bytes + (place - mutation->bytes);
}

static inline void mutation_write(Mutation *mutation, const uint8_t *place, size_t size, uint64_t value) {
    for (size_t i = 0; i < size; i++) mutation_writable(mutation, place)[i] = (uint8_t)(value >> 8 * i);
}

// One of libFuzzer's own mutations, within a part of the input.
void mutate_region(Mutation *mutation, Cursor region);
// The same for all of the input from `start` on, whose size may change.
void mutate_rest(Mutation *mutation, size_t start);

void mutate_metadata(Mutation *mutation, const CilImage *image);
void mutate_signatures(Mutation *mutation, const CilImage *image);
void mutate_symbols(Mutation *mutation, const CilImage *image);
void mutate_il(Mutation *mutation, const CilImage *image);
void mutate_module(Mutation *mutation);
