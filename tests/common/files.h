// Whole files, for Criterion tests. A failure fails the test.
#pragma once

#include "support/file.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

// A file's bytes, to be changed. A zero follows them.
typedef struct FileCopy {
    uint8_t *bytes;
    size_t size;
} FileCopy;

static inline FileCopy test_read_file(Arena *arena, const char *path) {
    MappedFile file;
    const char *reason = file_map(path, &file);
    cr_assert_null(reason, "%s: %s", path, reason);
    FileCopy copy = {arena_allocate(arena, file.size + 1, 1), file.size};
    if (file.size) memcpy(copy.bytes, file.bytes, file.size);
    file_unmap(&file);
    return copy;
}

static inline void test_write_file(Arena *arena, const char *path, const void *bytes, size_t size) {
    const char *temporary = NULL, *reason = file_stage(arena, path, bytes, size, &temporary);
    if (!reason) reason = file_commit(temporary, path);
    cr_assert_null(reason, "%s: %s", path, reason);
}

static inline void test_remove_tree(Arena *arena, const char *path) {
    if (!unlink(path)) return;
    NameList names = {0};
    cr_assert_null(file_list_directory(arena, path, &names), "%s", path);
    VEC_EACH (name, names) test_remove_tree(arena, file_join(arena, path, *name));
    cr_assert_eq(rmdir(path), 0, "%s", path);
}
