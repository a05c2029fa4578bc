// Damages assemblies and symbols at seeded random places, and asks everything of them.
#include "tests/common/random.h"
#include "tests/frontend-cil/explore.h"
#include "tests/frontend-cil/fixture.h"

#include <stdlib.h>

enum { ROUNDS = 150 };

// Returns whether the assembly could be opened.
static bool explore_assembly(const char *path) {
    Fixture fixture = {0};
    CilProgram *program = fixture_try_open(&fixture, path, LIBRARY_ASSEMBLY);
    cr_assert_eq(fixture.diagnostics.error_count, program ? 0 : 1);
    if (program) explore_program(program);
    fixture_close(&fixture);
    return program != NULL;
}

// Small changes keep indices in range, and so reach further than random bytes.
static void damage(FileCopy copy, size_t start, size_t size, uint32_t count, uint64_t *seed) {
    while (count--) {
        uint8_t *byte = &copy.bytes[start + test_random(seed) % size];
        uint64_t choice = test_random(seed);
        *byte = (uint8_t)(choice % 2 ? choice >> 8 : *byte + (choice >> 8) % 17 - 8);
    }
}

static void damage_and_explore(const char *original, uint32_t changes, uint64_t seed) {
    Fixture files = {0};
    FileCopy sound = fixture_read(&files, original), copy = fixture_read(&files, original);
    CilImage image;
    cr_assert_null(cil_read_image(sound.bytes, sound.size, &image));
    const CilMetadata *metadata = &image.metadata;
    const uint8_t *tables = metadata->rows[TABLE_MODULE];
    const Cursor regions[] = {image.file, metadata->blobs,
                              cursor_over(tables, (size_t)(metadata->rows[TABLE_COUNT - 1] - tables))};
    uint32_t opened = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        Cursor region = regions[round % COUNT_OF(regions)];
        memcpy(copy.bytes, sound.bytes, sound.size);
        damage(copy, (size_t)(region.at - sound.bytes), region.left, changes, &seed);
        opened += explore_assembly(fixture_write(&files, "Damaged.dll", copy));
    }
    cr_expect_gt(opened, ROUNDS / 2);
    fixture_close(&files);
}

Test(mutation, library, .timeout = 300) { damage_and_explore(LIBRARY_ASSEMBLY, 12, 1); }
Test(mutation, zoo, .timeout = 300) { damage_and_explore(ORACLE_ASSEMBLY, 200, 2); }

Test(mutation, symbols, .timeout = 300) {
    Fixture files = {0};
    const char *path = fixture_write(&files, "Zoo.dll", fixture_read(&files, ORACLE_ASSEMBLY));
    uint64_t seed = 3;
    for (uint32_t round = 0; round < ROUNDS / 5; round++) {
        FileCopy copy = fixture_read(&files, ORACLE_SYMBOLS);
        damage(copy, 0, copy.size, 100, &seed);
        fixture_write(&files, "Zoo.pdb", copy);
        cr_assert(explore_assembly(path));
    }
    fixture_close(&files);
}

// On the heap, unlike in a mapped file, the sanitizer sees a read of one byte too many.
Test(mutation, every_truncation_is_refused) {
    Fixture files = {0};
    FileCopy whole = fixture_read(&files, LIBRARY_ASSEMBLY);
    for (size_t size = 1; size < whole.size; size++) {
        uint8_t *bytes = malloc(size);
        bool is_refused = bytes && cil_read_image(memcpy(bytes, whole.bytes, size), size, &(CilImage){0});
        free(bytes);
        if (!is_refused) cr_assert_fail("a truncated file is taken for an assembly");
    }
    fixture_close(&files);
}
