// system.h for Linux.
#define _GNU_SOURCE
#include "runtime-vulkan/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <volk.h>

#define SECOND (1000 * MILLISECONDS)

static struct timespec to_timespec(uint64_t time) {
    return (struct timespec){(time_t)(time / SECOND), (long)(time % SECOND)};
}

void lock_create(Lock *lock) { *lock = (Lock)PTHREAD_MUTEX_INITIALIZER; }
void lock_destroy(Lock *lock) { pthread_mutex_destroy(lock); }
bool lock_try(Lock *lock) { return pthread_mutex_trylock(lock) == 0; }
void lock_wait(Lock *lock) { pthread_mutex_lock(lock); }
void lock_drop(Lock *lock) { pthread_mutex_unlock(lock); }

void condition_create(Condition *condition) { *condition = (Condition)PTHREAD_COND_INITIALIZER; }
void condition_destroy(Condition *condition) { pthread_cond_destroy(condition); }
void condition_wake_all(Condition *condition) { pthread_cond_broadcast(condition); }

bool condition_wait(Condition *condition, Lock *lock, uint64_t timeout) {
    if (!timeout) return pthread_cond_wait(condition, lock) == 0;
    // A jump of the wall clock only moves the timeout, which no caller depends on.
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline = to_timespec((uint64_t)deadline.tv_sec * SECOND + (uint64_t)deadline.tv_nsec + timeout);
    return pthread_cond_timedwait(condition, lock, &deadline) != ETIMEDOUT;
}

// The program's own threads keep receiving its signals.
bool thread_start(Thread *thread, void *(*body)(void *), void *argument) {
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = pthread_create(thread, NULL, body, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void thread_join(Thread thread) { pthread_join(thread, NULL); }

void thread_sleep(uint64_t time) {
    struct timespec length = to_timespec(time);
    nanosleep(&length, NULL);
}

uint64_t system_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

uint32_t system_core_count(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0) return (uint32_t)CPU_COUNT(&cores);
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

static void initialize_volk(void) { (void)volkInitialize(); }

bool system_load_vulkan(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize_volk);
    return vkCreateInstance != NULL;
}

void system_cache_directory(char path[SYSTEM_PATH_SIZE]) {
    const char *cache = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    int length = 0;
    if (cache && *cache == '/')
        length = snprintf(path, SYSTEM_PATH_SIZE, "%s/cil2spv", cache);
    else if (home && *home == '/')
        length = snprintf(path, SYSTEM_PATH_SIZE, "%s/.cache/cil2spv", home);
    if (length <= 0 || length >= SYSTEM_PATH_SIZE) *path = 0;
}

void *system_read_file(const char *path, size_t largest, size_t *size) {
    FILE *file = fopen(path, "rbe");
    if (!file) return NULL;
    struct stat status;
    void *bytes = NULL;
    if (fstat(fileno(file), &status) == 0 && status.st_size > 0 && (size_t)status.st_size <= largest)
        bytes = malloc((size_t)status.st_size);
    if (bytes) *size = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    return bytes;
}

void system_replace_file(const char *path, const void *bytes, size_t size) {
    char temporary[SYSTEM_PATH_SIZE];
    if (snprintf(temporary, sizeof temporary, "%s.XXXXXX", path) >= (int)sizeof temporary) return;
    for (char *slash = strchr(temporary + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(temporary, 0700);
        *slash = '/';
    }
    int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0) return;
    bool written = write(file, bytes, size) == (ssize_t)size;
    if (close(file) != 0 || !written || rename(temporary, path) != 0) unlink(temporary);
}
