// The POSIX implementation of file.h.
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for realpath

#include "support/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *describe_error(void) { return strerror(errno); } // NOLINT(concurrency-mt-unsafe)

static const char *map_descriptor(int descriptor, MappedFile *file) {
    struct stat status;
    if (fstat(descriptor, &status)) return describe_error();
    if (S_ISDIR(status.st_mode)) return "it is a directory";
    if (!S_ISREG(status.st_mode)) return "it is not a regular file";
    if (!status.st_size) return NULL;
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED) return describe_error();
    *file = (MappedFile){bytes, (size_t)status.st_size};
    return NULL;
}

const char *file_map(const char *path, MappedFile *file) {
    *file = (MappedFile){0};
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return describe_error();
    const char *reason = map_descriptor(descriptor, file);
    (void)close(descriptor);
    return reason;
}

void file_unmap(MappedFile *file) {
    if (file->bytes) (void)munmap((void *)file->bytes, file->size);
    *file = (MappedFile){0};
}

static const char *write_all(int descriptor, const char *bytes, size_t size) {
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return describe_error();
        bytes += written;
        size -= (size_t)written;
    }
    return NULL;
}

// The name is short, so that it fits wherever the final one does. Files staged together start from different numbers.
static int create_temporary(Arena *arena, const char *final_path, const char **path) {
    const char *directory = file_parent(arena, final_path);
    unsigned number = 0;
    for (const char *letter = final_path; *letter; letter++) number = number * 31 + (unsigned char)*letter;
    for (;; number++) {
        *path = arena_format(arena, "%s/.cil2spv-%ld-%u.tmp", directory, (long)getpid(), number);
        int descriptor = open(*path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0 || errno != EEXIST) return descriptor;
    }
}

const char *file_stage(Arena *arena, const char *path, const void *bytes, size_t size, const char **temporary) {
    struct stat old;
    bool exists = !stat(path, &old);
    if (exists && !S_ISREG(old.st_mode)) return "it is not a regular file";
    int descriptor = create_temporary(arena, path, temporary);
    if (descriptor < 0) return describe_error();
    // Some file systems have no permissions to keep.
    if (exists) (void)fchmod(descriptor, old.st_mode & 0777U);
    const char *reason = write_all(descriptor, bytes, size);
    if (close(descriptor) && !reason) reason = describe_error();
    if (reason) (void)unlink(*temporary);
    return reason;
}

const char *file_commit(const char *temporary, const char *path) {
    const char *reason = rename(temporary, path) ? describe_error() : NULL;
    if (reason) (void)unlink(temporary);
    return reason;
}

const char *file_replace(const char *path, const void *bytes, size_t size) {
    Arena arena = {0};
    const char *temporary = NULL;
    const char *reason = file_stage(&arena, path, bytes, size, &temporary);
    if (!reason) reason = file_commit(temporary, path);
    arena_free(&arena);
    return reason;
}

const char *file_remove(const char *path) { return unlink(path) && errno != ENOENT ? describe_error() : NULL; }

static const char *make_directory(const char *path) {
    if (!mkdir(path, 0777)) return NULL;
    const char *reason = errno == EEXIST ? "a file stands in the way" : describe_error();
    return file_is_directory(path) ? NULL : reason;
}

const char *file_make_directories(const char *path) {
    Arena arena = {0};
    const char *reason = NULL;
    for (size_t length = 1; !reason && length < strlen(path); length++)
        if (path[length] == '/') reason = make_directory(arena_copy_text(&arena, path, length));
    arena_free(&arena);
    return reason ? reason : make_directory(path);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *file_list_directory(Arena *arena, const char *path, NameList *names) {
    DIR *directory = opendir(path);
    if (!directory) return describe_error();
    uint32_t first = names->count;
    for (const struct dirent *entry; (entry = readdir(directory));) // NOLINT(concurrency-mt-unsafe)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            VEC_PUSH(arena, *names, arena_copy_text(arena, entry->d_name, strlen(entry->d_name)));
    (void)closedir(directory);
    if (names->count > first) qsort(names->items + first, names->count - first, sizeof *names->items, compare_names);
    return NULL;
}

bool file_exists(const char *path) { return !access(path, F_OK); }

bool file_is_directory(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

char *file_real_path(Arena *arena, const char *path) {
    char *resolved = realpath(path, NULL);
    char *copy = resolved ? arena_copy_text(arena, resolved, strlen(resolved)) : NULL;
    free(resolved);
    return copy;
}

static const char *read_variable(const char *name) {
    const char *value = getenv(name); // NOLINT(concurrency-mt-unsafe)
    return value ? value : "";
}

char *file_find_program(Arena *arena, const char *name) {
    for (const char *rest = read_variable("PATH"); *rest;) {
        size_t length = strcspn(rest, ":");
        const char *path = file_join(arena, arena_copy_text(arena, rest, length), name);
        if (length && !access(path, X_OK) && !file_is_directory(path)) return file_real_path(arena, path);
        rest += length + (rest[length] == ':');
    }
    return NULL;
}

void file_list_dotnet_roots(Arena *arena, NameList *roots) {
    static const char *const usual[] = {"/usr/share/dotnet", "/usr/lib/dotnet", "/usr/lib64/dotnet",
                                        "/usr/local/share/dotnet", "/opt/dotnet"};
    const char *chosen = read_variable("DOTNET_ROOT"), *home = read_variable("HOME");
    const char *program = file_find_program(arena, "dotnet");
    if (*chosen) VEC_PUSH(arena, *roots, chosen);
    if (program) VEC_PUSH(arena, *roots, file_parent(arena, program));
    for (size_t i = 0; i < COUNT_OF(usual); i++) VEC_PUSH(arena, *roots, usual[i]);
    if (*home) VEC_PUSH(arena, *roots, file_join(arena, home, ".dotnet"));
}

char *file_join(Arena *arena, const char *directory, const char *name) {
    return arena_format(arena, "%s%s%s", directory, *file_name(directory) ? "/" : "", name);
}

char *file_parent(Arena *arena, const char *path) {
    size_t length = (size_t)(file_name(path) - path);
    return length ? arena_copy_text(arena, path, length > 1 ? length - 1 : 1) : arena_copy_text(arena, ".", 1);
}

const char *file_name(const char *path) {
    const char *separator = strrchr(path, '/');
    return separator ? separator + 1 : path;
}

char *file_without_extension(Arena *arena, const char *path) {
    const char *dot = strrchr(file_name(path), '.');
    return arena_copy_text(arena, path, dot ? (size_t)(dot - path) : strlen(path));
}
