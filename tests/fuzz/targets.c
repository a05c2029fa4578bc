#include "tests/fuzz/fuzz.h"

#include "support/arena.h"

#include <string.h>

const FuzzTarget *fuzz_find_target(const char *name) {
    // The first two differ in what mutate.c changes.
    static const FuzzTarget targets[] = {{"metadata", fuzz_metadata}, {"signatures", fuzz_metadata},
                                         {"il", fuzz_compiler},       {"pdb", fuzz_symbols},
                                         {"ir", fuzz_ir_text},        {"module", fuzz_module}};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (!strcmp(targets[i].name, name)) return &targets[i];
    return NULL;
}
