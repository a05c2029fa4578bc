// Copies host memory on several threads, because one core moves a fraction of what the bus can.
#pragma once

#include "runtime-vulkan/system.h"

#include <stdatomic.h>

typedef struct Copy {
    char *to;
    const char *from;
    const char *snapshot; // unless it is NULL, only the bytes in which `from` differs from it are written
    uint64_t size;
} Copy;

enum { MOST_COPIER_THREADS = 11 };

typedef struct Copier {
    Lock in_use; // held by the caller whose copy the threads are helping with
    Copy copy;
    atomic_int_fast64_t unclaimed, unfinished; // grains of the copy
    Lock sleep_lock;
    Condition wake;
    atomic_uint sleepers;
    atomic_bool is_stopping;
    Thread threads[MOST_COPIER_THREADS];
    uint32_t thread_count, wanted_threads;
} Copier;

void copier_create(Copier *copier);
void copier_destroy(Copier *copier);
// Has finished when it returns. Call it without the device's lock.
void copier_run(Copier *copier, Copy copy);
