// Damages assemblies and symbols at seeded random places, and asks everything of them. Each question must get an
// answer or a problem; the sanitizers watch for the rest.
#include "frontend-cil/metadata/instruction.h"
#include "tests/frontend-cil/fixture.h"

#include <stdlib.h>

enum { ROUNDS = 150 };

static uint32_t next_random(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 33);
}

// Criterion's assertions are too slow to pass by the million.
static void check(bool holds, const char *what) {
    if (!holds) cr_assert_fail("%s", what);
}

static void explore_token(CilMethod *method, uint32_t token) {
    CilProgram *program = method->owner->program;
    program->problem.text = NULL;
    CilTokenKind kind = cil_classify_token(method, token);
    CilMethod *callee = kind == CIL_TOKEN_METHOD ? cil_resolve_method(method, token) : NULL;
    bool is_resolved = callee || (kind == CIL_TOKEN_FIELD && cil_resolve_field(method, token)) ||
                       (kind == CIL_TOKEN_TYPE && cil_resolve_type(method, token));
    check(is_resolved || program->problem.text, "a token fails without a problem");
    if (callee) check(cil_find_implementation(method->owner, callee) || program->problem.text, "no implementation");
}

static void explore_method(CilMethod *method) {
    check(cil_method_key(method) && cil_display_method(method) && cil_parameter_name(method, 0), "a nameless method");
    (void)cil_method_attribute(method, "Zoo.MarkAttribute");
    (void)cil_find_implementation(method->owner, method);
    check(cil_source_position(method, 5).file != NULL, "a position without a file");
    const CilBody *body = cil_method_body(method);
    for (uint32_t i = 0; body && i < body->clause_count; i++)
        check(body->clauses[i].try_end <= body->size && body->clauses[i].handler_end <= body->size, "a stray clause");
    for (CilInstruction step = {0}; body && cil_decode_instruction(body->code, body->size, step.next, &step);)
        if (step.operand >> 24) explore_token(method, (uint32_t)step.operand);
}

static void explore_type(CilType *type, CilType *other) {
    check(cil_type_name(type) && cil_qualified_type_name(type) && cil_display_type(type), "a nameless type");
    (void)cil_type_attribute(type, "Zoo.MarkAttribute");
    (void)cil_is_instance(type, other);
    const CilLayout *layout = cil_object_layout(type);
    for (uint32_t i = 0; i < layout->fields.count; i++)
        check(layout->fields.items[i]->offset + cil_value_layout(layout->fields.items[i]->type)->size <= layout->size,
              "a field outside its type");
    (void)cil_list_fields(type);
    CilMethodList methods = cil_list_methods(type);
    for (uint32_t i = 0; i < methods.count; i++) explore_method(methods.items[i]);
    CilTypeList interfaces = cil_list_interfaces(type);
    for (uint32_t i = 0; i < interfaces.count; i++) {
        methods = cil_list_methods(interfaces.items[i]);
        for (uint32_t j = 0; j < methods.count; j++) (void)cil_find_implementation(type, methods.items[j]);
    }
}

// Returns whether the assembly could be opened.
static bool explore_assembly(const char *path) {
    Fixture fixture = {0};
    CilProgram *program = fixture_try_open(&fixture, path, LIBRARY_ASSEMBLY);
    cr_assert_eq(fixture.diagnostics.error_count, program ? 0 : 1);
    CilTypeList types = program ? cil_list_types(program->main) : (CilTypeList){0};
    for (uint32_t i = 0; i < types.count; i++) {
        CilType *type = types.items[i], *other = types.items[i / 2];
        explore_type(type, other);
        if (type->arguments.count == 1) explore_type(cil_instantiate_type(type, (CilTypeList){&other, 1}), type);
    }
    fixture_close(&fixture);
    return program != NULL;
}

// Small changes keep indices in range, and so reach further than random bytes.
static void damage(Copy copy, size_t start, size_t size, uint32_t count, uint64_t *seed) {
    while (count--) {
        uint8_t *byte = &copy.bytes[start + next_random(seed) % size];
        uint32_t choice = next_random(seed);
        *byte = (uint8_t)(choice % 2 ? choice >> 8 : *byte + (choice >> 8) % 17 - 8);
    }
}

static void damage_and_explore(const char *original, uint32_t changes, uint64_t seed) {
    Fixture files = {0};
    Copy sound = fixture_read(&files, original), copy = fixture_read(&files, original);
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
        Copy copy = fixture_read(&files, ORACLE_SYMBOLS);
        damage(copy, 0, copy.size, 100, &seed);
        fixture_write(&files, "Zoo.pdb", copy);
        cr_assert(explore_assembly(path));
    }
    fixture_close(&files);
}

// On the heap, unlike in a mapped file, the sanitizer sees a read of one byte too many.
Test(mutation, every_truncation_is_refused) {
    Fixture files = {0};
    Copy whole = fixture_read(&files, LIBRARY_ASSEMBLY);
    for (size_t size = 1; size < whole.size; size++) {
        uint8_t *bytes = malloc(size);
        bool is_refused = bytes && cil_read_image(memcpy(bytes, whole.bytes, size), size, &(CilImage){0});
        free(bytes);
        check(is_refused, "a truncated file is taken for an assembly");
    }
    fixture_close(&files);
}
