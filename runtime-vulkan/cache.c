// Each entry is a file: its bytes, then a checksum of the key and those bytes, because drivers trust what they are
// given. A key picks one of a fixed number of file names, so the directory stays bounded without any bookkeeping.
#include "runtime-vulkan/pipelines.h"
#include "support/interface.h"

#include <stdlib.h>
#include <string.h>

#define LARGEST_ENTRY (16 * MIB)

enum { FILE_COUNT = 2048, CHECKSUM_SIZE = sizeof(uint64_t) };

static bool find_path(const char *directory, uint64_t key, char path[SYSTEM_PATH_SIZE]) {
    return *directory && snprintf(path, SYSTEM_PATH_SIZE, "%s/pipeline-%03x", directory, (unsigned)(key % FILE_COUNT)) <
                             SYSTEM_PATH_SIZE;
}

void *cache_read(const char *directory, uint64_t key, size_t *size) {
    char path[SYSTEM_PATH_SIZE];
    size_t file_size = 0;
    char *bytes =
        find_path(directory, key, path) ? system_read_file(path, LARGEST_ENTRY + CHECKSUM_SIZE, &file_size) : NULL;
    if (bytes && file_size > CHECKSUM_SIZE) {
        uint64_t checksum = interface_checksum(key, bytes, file_size - CHECKSUM_SIZE);
        if (!memcmp(&checksum, bytes + file_size - CHECKSUM_SIZE, CHECKSUM_SIZE)) {
            *size = file_size - CHECKSUM_SIZE;
            return bytes;
        }
    }
    free(bytes);
    return NULL;
}

void cache_write(const char *directory, uint64_t key, const void *bytes, size_t size) {
    char path[SYSTEM_PATH_SIZE];
    char *entry = size <= LARGEST_ENTRY && find_path(directory, key, path) ? malloc(size + CHECKSUM_SIZE) : NULL;
    if (!entry) return;
    uint64_t checksum = interface_checksum(key, bytes, size);
    memcpy(entry, bytes, size);
    memcpy(entry + size, &checksum, CHECKSUM_SIZE);
    system_replace_file(path, entry, size + CHECKSUM_SIZE);
    free(entry);
}
