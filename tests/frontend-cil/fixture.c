#include "tests/frontend-cil/fixture.h"

#include <stdlib.h>

CilProgram *fixture_try_open(Fixture *fixture, const char *path, const char *reference) {
    cil_close_program(fixture->program);
    fixture->diagnostics = (Diagnostics){.arena = &fixture->arena};
    fixture->program = cil_open_program(&fixture->arena, &fixture->diagnostics, path, &reference, reference != NULL);
    return fixture->program;
}

CilProgram *fixture_open(Fixture *fixture, const char *path, const char *reference) {
    CilProgram *program = fixture_try_open(fixture, path, reference);
    cr_assert_not_null(program, "%s", fixture->diagnostics.text.items);
    return program;
}

void fixture_close(Fixture *fixture) {
    cil_close_program(fixture->program);
    if (fixture->scratch) test_remove_tree(&fixture->arena, fixture->scratch);
    arena_free(&fixture->arena);
    *fixture = (Fixture){0};
}

FileCopy fixture_read(Fixture *fixture, const char *path) { return test_read_file(&fixture->arena, path); }

const char *fixture_write(Fixture *fixture, const char *name, FileCopy copy) {
    Arena *arena = &fixture->arena;
    if (!fixture->scratch) fixture->scratch = mkdtemp(arena_format(arena, "%s", TEST_BUILD_DIR "/größe test-XXXXXX"));
    cr_assert_not_null(fixture->scratch);
    const char *path = file_join(arena, fixture->scratch, name);
    cr_assert_null(file_make_directories(file_parent(arena, path)));
    test_write_file(arena, path, copy.bytes, copy.size);
    return path;
}

CilType *fixture_type(Fixture *fixture, const char *name) {
    CilType *type = cil_find_type(fixture->program->main, name);
    cr_assert_not_null(type, "%s: %s", name, fixture->program->problem.text);
    return type;
}

CilMethod *fixture_method(Fixture *fixture, const char *type, const char *name) {
    CilMethodList methods = cil_find_methods(fixture_type(fixture, type), name);
    cr_assert_gt(methods.count, 0, "%s has no %s", type, name);
    return methods.items[0];
}
