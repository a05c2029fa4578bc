// What libFuzzer calls. The environment variable FUZZ_TARGET names the target.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/libfuzzer/mutate.h"

#include <stdlib.h>
#include <string.h>

static const FuzzTarget *find_target(void) {
    const char *name = getenv("FUZZ_TARGET"); // NOLINT(concurrency-mt-unsafe)
    const FuzzTarget *target = name ? fuzz_find_target(name) : NULL;
    test_require(target, "FUZZ_TARGET names no target");
    return target;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    find_target()->run(bytes, size);
    return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter)
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed) {
    Mutation mutation = {bytes, size, capacity, seed};
    const char *name = find_target()->name;
    CilImage image;
    if (!strcmp(name, "module"))
        mutate_module(&mutation);
    else if (cil_read_image(bytes, size, &image))
        mutate_rest(&mutation, 0);
    else if (!strcmp(name, "il"))
        mutate_il(&mutation, &image);
    else if (!strcmp(name, "pdb"))
        mutate_symbols(&mutation, &image);
    else if (!strcmp(name, "signatures"))
        mutate_signatures(&mutation, &image);
    else
        mutate_metadata(&mutation, &image);
    return mutation.size;
}
