// The fuzz targets. Each takes any bytes, and ends the process if the product mishandles them. docs/testing.md says
// how to run them.
#pragma once

#include "tests/common/require.h"

#include <stddef.h>
#include <stdint.h>

typedef struct FuzzTarget {
    const char *name;
    void (*run)(const uint8_t *bytes, size_t size);
} FuzzTarget;

// NULL if there is none of that name.
const FuzzTarget *fuzz_find_target(const char *name);

// The size of the assembly that the bytes start with.
size_t fuzz_measure_assembly(const uint8_t *bytes, size_t size);

void fuzz_metadata(const uint8_t *bytes, size_t size);
void fuzz_symbols(const uint8_t *bytes, size_t size);
void fuzz_compiler(const uint8_t *bytes, size_t size);
void fuzz_ir_text(const uint8_t *bytes, size_t size);
void fuzz_module(const uint8_t *bytes, size_t size);
