// Seeded random numbers, the same on every machine.
#pragma once

#include <stdint.h>

// SplitMix64, which suits any state, neighbouring seeds included.
static inline uint64_t test_random(uint64_t *state) {
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static inline uint32_t test_random_below(uint64_t *state, uint32_t limit) {
    return (uint32_t)(test_random(state) % limit);
}
