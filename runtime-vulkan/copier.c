// A large copy is cut into grains, which the caller and the threads claim one at a time. The threads start with the
// first large copy, poll briefly for the next one, and then sleep.
#include "runtime-vulkan/copier.h"

#include <string.h>

#define GRAIN (64 * KIB)
#define SHARED_FROM (4 * GRAIN)
#define UNCACHED_FROM (4 * MIB)
#define POLLING_TIME (200 * MICROSECONDS)

// Equal bytes go to a dummy, which is quicker than a branch that the processor cannot predict.
static void merge_bytes(char *to, const char *from, const char *snapshot, size_t size) {
    char dummy[8];
    for (size_t at = 0; at < size; at++) (from[at] != snapshot[at] ? to : dummy)[at] = from[at];
}

static void merge_changes(char *to, const char *from, const char *snapshot, size_t size) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    size_t at = 0;
    for (; size - at >= 8; at += 8) {
        uint64_t word = 0;
        uint64_t before = 0;
        memcpy(&word, from + at, 8);
        memcpy(&before, snapshot + at, 8);
        uint64_t changes = word ^ before;
        bool has_equal_byte = (changes - ones) & ~changes & ones << 7;
        if (!has_equal_byte)
            memcpy(to + at, &word, 8);
        else if (changes)
            merge_bytes(to + at, from + at, snapshot + at, 8);
    }
    merge_bytes(to + at, from + at, snapshot + at, size - at);
}

static void copy_part(const Copy *copy, uint64_t start, uint64_t size) {
    if (copy->snapshot)
        merge_changes(copy->to + start, copy->from + start, copy->snapshot + start, size);
    else if (copy->size >= UNCACHED_FROM)
        system_copy_uncached(copy->to + start, copy->from + start, size);
    else
        memcpy(copy->to + start, copy->from + start, size);
}

// The copy cannot end while a claimed grain is unfinished, so it is safe to read after a claim.
static bool copy_grain(Copier *copier) {
    if (copier->unclaimed <= 0) return false;
    int_fast64_t left = copier->unclaimed--;
    if (left <= 0) return false;
    const Copy *copy = &copier->copy;
    uint64_t start = (divide_up(copy->size, GRAIN) - (uint64_t)left) * GRAIN;
    copy_part(copy, start, smaller(GRAIN, copy->size - start));
    copier->unfinished--;
    return true;
}

static void *help(void *argument) {
    Copier *copier = argument;
    while (!copier->is_stopping) {
        for (uint64_t busy_at = system_now(); system_now() - busy_at < POLLING_TIME; thread_pause())
            if (copy_grain(copier)) busy_at = system_now();
        lock_take(&copier->sleep_lock);
        copier->sleepers++;
        if (copier->unclaimed <= 0 && !copier->is_stopping) condition_wait(&copier->wake, &copier->sleep_lock, 0);
        copier->sleepers--;
        lock_drop(&copier->sleep_lock);
    }
    return NULL;
}

static void wake_threads(Copier *copier) {
    lock_take(&copier->sleep_lock);
    lock_drop(&copier->sleep_lock);
    condition_wake_all(&copier->wake);
}

static void start_threads(Copier *copier, uint64_t grains) {
    while (copier->thread_count < smaller(copier->wanted_threads, grains / 2)) {
        if (thread_start(&copier->threads[copier->thread_count], help, copier))
            copier->thread_count++;
        else
            copier->wanted_threads = copier->thread_count;
    }
}

void copier_run(Copier *copier, Copy copy) {
    if (copy.size < SHARED_FROM || !lock_try(&copier->in_use)) {
        if (copy.size) copy_part(&copy, 0, copy.size);
        return;
    }
    uint64_t grains = divide_up(copy.size, GRAIN);
    copier->copy = copy;
    copier->unfinished = (int_fast64_t)grains;
    copier->unclaimed = (int_fast64_t)grains;
    if (copier->sleepers) wake_threads(copier);
    start_threads(copier, grains);
    while (copy_grain(copier)) continue;
    // A thread that holds the last grain may have lost its core.
    for (uint64_t start = system_now(); copier->unfinished; thread_pause())
        if (system_now() - start > POLLING_TIME) thread_sleep(POLLING_TIME / 4);
    lock_drop(&copier->in_use);
}

void copier_create(Copier *copier) {
    lock_create(&copier->in_use);
    lock_create(&copier->sleep_lock);
    condition_create(&copier->wake);
    copier->wanted_threads = (uint32_t)smaller(MOST_COPIER_THREADS, larger(system_core_count() * 3 / 4, 1) - 1);
}

void copier_destroy(Copier *copier) {
    copier->is_stopping = true;
    wake_threads(copier);
    for (uint32_t i = 0; i < copier->thread_count; i++) thread_join(copier->threads[i]);
    condition_destroy(&copier->wake);
    lock_destroy(&copier->sleep_lock);
    lock_destroy(&copier->in_use);
}
