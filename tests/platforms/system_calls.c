// Tries what the runtime asks of the system and a kernel on lavapipe does not reach: the cache's files, and timed
// waits.
#include "runtime-vulkan/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool keeps_files(void) {
    char directory[SYSTEM_PATH_SIZE], path[2 * SYSTEM_PATH_SIZE];
    system_cache_directory(directory);
    snprintf(path, sizeof path, "%s/%0200d/%0200d/entry", directory, 1, 2);
    if (!*directory) return false;
    system_replace_file(path, "old", 3);
    system_replace_file(path, "\r\n\x1A\n", 4);
    size_t size = 0;
    char *bytes = system_read_file(path, 4, &size);
    bool is_same = bytes && size == 4 && !memcmp(bytes, "\r\n\x1A\n", 4);
    free(bytes);
    return is_same && !system_read_file(path, 3, &size);
}

// A timer may end a little early by this clock, so only half of the time is required.
static bool waits(void) {
    Lock lock;
    Condition condition;
    lock_create(&lock);
    condition_create(&condition);
    lock_take(&lock);
    uint64_t start = system_now();
    while (condition_wait(&condition, &lock, 40 * MILLISECONDS)) {
    }
    uint64_t woken = system_now();
    bool is_held = !lock_try(&lock);
    lock_drop(&lock);
    thread_sleep(40 * MILLISECONDS);
    return is_held && woken - start >= 20 * MILLISECONDS && system_now() - woken >= 20 * MILLISECONDS;
}

int main(void) {
    printf("files %d, waits %d, cores %d\n", keeps_files(), waits(), system_core_count() > 0);
    return 0;
}
