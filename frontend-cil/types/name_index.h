// A hash index over rows that are named in the file. It keeps no keys: the caller compares the names of a chain.
#pragma once

#include "support/arena.h"

#include <stdint.h>

// Items are numbered from 1, and 0 ends a chain. A zeroed index has not been built.
typedef struct NameIndex {
    uint32_t *heads, *next;
    uint32_t bucket_count;
} NameIndex;

static inline NameIndex name_index_create(Arena *arena, uint32_t item_count) {
    uint32_t bucket_count = 1;
    while (bucket_count < item_count) bucket_count *= 2;
    return (NameIndex){ARENA_ARRAY(arena, uint32_t, bucket_count), ARENA_ARRAY(arena, uint32_t, item_count + 1),
                       bucket_count};
}

// Where the chain for a name begins. `scope` keeps equal names of different owners apart.
static inline uint32_t *name_index_chain(const NameIndex *index, const char *name, uint32_t scope) {
    uint32_t hash = scope;
    for (; *name; name++) hash = hash * 33 + (uint8_t)*name;
    return &index->heads[(hash * UINT64_C(0x9E3779B97F4A7C15)) >> 32 & (index->bucket_count - 1)];
}

// The item goes to the front of its chain.
static inline void name_index_add(NameIndex *index, const char *name, uint32_t scope, uint32_t item) {
    uint32_t *head = name_index_chain(index, name, scope);
    index->next[item] = *head;
    *head = item;
}
