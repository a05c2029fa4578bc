// Replacing files atomically, directories, and paths.
#include "support/file.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Arena arena;
static const char *directory;

static void make_directory(void) {
    directory = mkdtemp(arena_format(&arena, "%s", TEST_BUILD_DIR "/größe test-XXXXXX"));
    cr_assert_not_null(directory);
}

// Fails if a test, or a failed write, has left something behind.
static void remove_directory(void) {
    cr_expect_eq(rmdir(directory), 0);
    arena_free(&arena);
}

TestSuite(file, .init = make_directory, .fini = remove_directory);

static const char *replace(const char *path, const void *bytes, size_t size) {
    const char *temporary = NULL, *reason = file_stage(&arena, path, bytes, size, &temporary);
    return reason ? reason : file_commit(temporary, path);
}

Test(file, replacing_keeps_permissions_and_earlier_mappings) {
    const char *path = file_join(&arena, directory, "data");
    MappedFile before, after;
    struct stat status;
    cr_assert(!replace(path, "old", 3) && !chmod(path, 0750) && !file_map(path, &before));
    cr_assert(!replace(path, "newer", 5) && !file_map(path, &after) && !stat(path, &status));
    cr_expect(before.size == 3 && !memcmp(before.bytes, "old", 3));
    cr_expect(after.size == 5 && !memcmp(after.bytes, "newer", 5));
    cr_expect_eq(status.st_mode & 0777, 0750);
    file_unmap(&before);
    file_unmap(&after);
    cr_expect(!file_remove(path) && !file_exists(path) && !file_remove(path));
}

Test(file, only_regular_files_are_read_or_replaced) {
    const char *pipe_path = file_join(&arena, directory, "pipe");
    MappedFile file;
    cr_assert_eq(mkfifo(pipe_path, 0600), 0);
    cr_expect_str_eq(file_map(pipe_path, &file), "it is not a regular file");
    cr_expect_str_eq(file_map(directory, &file), "it is a directory");
    cr_expect_str_eq(replace(pipe_path, "", 0), "it is not a regular file");
    cr_expect_str_eq(file_make_directories(file_join(&arena, pipe_path, "below")), "a file stands in the way");
    cr_expect_not_null(replace(file_join(&arena, directory, "absent/data"), "", 0));
    cr_expect_null(file_remove(pipe_path));
}

Test(file, directories_are_made_and_listed_in_order) {
    static const char *const made[] = {"b/inner", "b", "a"};
    for (size_t i = 0; i < COUNT_OF(made); i++)
        cr_assert_null(file_make_directories(file_join(&arena, directory, made[i])));
    NameList names = {0};
    cr_assert_null(file_list_directory(&arena, directory, &names));
    cr_expect(names.count == 2 && !strcmp(names.items[0], "a") && !strcmp(names.items[1], "b"));
    cr_expect_str_eq(file_real_path(&arena, file_join(&arena, directory, "b/..")), file_real_path(&arena, directory));
    for (size_t i = 0; i < COUNT_OF(made); i++) cr_expect_eq(rmdir(file_join(&arena, directory, made[i])), 0);
}

Test(file, paths_are_taken_apart) {
    cr_expect_str_eq(file_parent(&arena, "App.dll"), ".");
    cr_expect_str_eq(file_parent(&arena, "/App.dll"), "/");
    cr_expect_str_eq(file_join(&arena, "bin/", "App.dll"), "bin/App.dll");
    cr_expect_str_eq(file_without_extension(&arena, "net10.0/My.App.dll"), "net10.0/My.App");
    cr_expect_str_eq(file_without_extension(&arena, "net10.0/App"), "net10.0/App");
}
