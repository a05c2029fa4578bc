// system.h for Windows.
#include "runtime-vulkan/system.h"
#include "support/wide_windows.h"

#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <volk.h>

#define SECOND (1000 * MILLISECONDS)

enum { TIMER_TICK = 100, HIGH_RESOLUTION_TIMER = 2 }; // nanoseconds; a flag that older headers lack

_Static_assert(sizeof(Lock) == sizeof(SRWLOCK) && sizeof(Condition) == sizeof(CONDITION_VARIABLE), "system.h is wrong");

void lock_create(Lock *lock) { InitializeSRWLock((SRWLOCK *)lock); }
void lock_destroy(Lock *lock) { (void)lock; }
bool lock_try(Lock *lock) { return TryAcquireSRWLockExclusive((SRWLOCK *)lock); }
void lock_wait(Lock *lock) { AcquireSRWLockExclusive((SRWLOCK *)lock); }
void lock_drop(Lock *lock) { ReleaseSRWLockExclusive((SRWLOCK *)lock); }

void condition_create(Condition *condition) { InitializeConditionVariable((CONDITION_VARIABLE *)condition); }
void condition_destroy(Condition *condition) { (void)condition; }
void condition_wake_all(Condition *condition) { WakeAllConditionVariable((CONDITION_VARIABLE *)condition); }

static DWORD to_milliseconds(uint64_t time) { return (DWORD)smaller(divide_up(time, MILLISECONDS), INFINITE - 1); }

bool condition_wait(Condition *condition, Lock *lock, uint64_t timeout) {
    return SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)lock,
                                     timeout ? to_milliseconds(timeout) : INFINITE, 0);
}

typedef struct ThreadStart {
    void *(*body)(void *);
    void *argument;
} ThreadStart;

static unsigned __stdcall run_thread(void *pointer) {
    ThreadStart start = *(ThreadStart *)pointer;
    free(pointer);
    start.body(start.argument);
    return 0;
}

bool thread_start(Thread *thread, void *(*body)(void *), void *argument) {
    ThreadStart *start = malloc(sizeof *start);
    if (!start) return false;
    *start = (ThreadStart){body, argument};
    *thread = (HANDLE)_beginthreadex(NULL, 0, run_thread, start, 0, NULL);
    if (!*thread) free(start);
    return *thread != NULL;
}

void thread_join(Thread thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

// Sleep alone would take up to 16 ms, however little is asked for.
void thread_sleep(uint64_t time) {
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, HIGH_RESOLUTION_TIMER, TIMER_ALL_ACCESS);
    LARGE_INTEGER from_now = {.QuadPart = -(LONGLONG)divide_up(time, TIMER_TICK)};
    if (timer && SetWaitableTimer(timer, &from_now, 0, NULL, NULL, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep(to_milliseconds(time));
    if (timer) CloseHandle(timer);
}

uint64_t system_now(void) {
    LARGE_INTEGER counter, frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)counter.QuadPart, per_second = (uint64_t)frequency.QuadPart;
    return ticks / per_second * SECOND + ticks % per_second * SECOND / per_second;
}

uint32_t system_core_count(void) {
    DWORD_PTR allowed = 0, all = 0;
    // The mask is 0 for a process that spans several groups of 64 cores.
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed)
        return (uint32_t)__builtin_popcountll(allowed);
    return (uint32_t)larger(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

static BOOL CALLBACK initialize_volk(INIT_ONCE *once, void *parameter, void **context) {
    (void)once, (void)parameter, (void)context;
    (void)volkInitialize();
    return TRUE;
}

bool system_load_vulkan(void) {
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    InitOnceExecuteOnce(&once, initialize_volk, NULL, NULL);
    return vkCreateInstance != NULL;
}

void system_cache_directory(char path[SYSTEM_PATH_SIZE]) {
    wchar_t wide[SYSTEM_PATH_SIZE];
    DWORD wide_length = GetEnvironmentVariableW(L"LOCALAPPDATA", wide, SYSTEM_PATH_SIZE);
    char *parent = wide_length && wide_length < SYSTEM_PATH_SIZE ? wide_to_text(wide) : NULL;
    int length = parent ? snprintf(path, SYSTEM_PATH_SIZE, "%s\\cil2spv", parent) : 0;
    if (length <= 0 || length >= SYSTEM_PATH_SIZE) *path = 0;
    free(parent);
}

void *system_read_file(const char *path, size_t largest, size_t *size) {
    HANDLE file = wide_open_file(path, GENERIC_READ, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE) return NULL;
    LARGE_INTEGER length;
    *size = GetFileSizeEx(file, &length) ? (size_t)length.QuadPart : 0;
    void *bytes = *size && *size <= largest ? malloc(*size) : NULL;
    bool is_read = bytes && wide_read_file(file, bytes, *size);
    CloseHandle(file);
    if (is_read) return bytes;
    free(bytes);
    return NULL;
}

void system_replace_file(const char *path, const void *bytes, size_t size) {
    char temporary[SYSTEM_PATH_SIZE];
    // No two running threads of the machine have the same id.
    if (snprintf(temporary, sizeof temporary, "%s.%lu", path, GetCurrentThreadId()) >= (int)sizeof temporary) return;
    for (char *separator = temporary; (separator = strpbrk(separator + 1, "\\/"));) {
        char letter = *separator;
        *separator = 0;
        wide_create_directory(temporary);
        *separator = letter;
    }
    HANDLE file = wide_open_file(temporary, GENERIC_WRITE, CREATE_ALWAYS);
    if (file == INVALID_HANDLE_VALUE) return;
    bool written = wide_write_file(file, bytes, size);
    if (!CloseHandle(file) || !written || !wide_move_file(temporary, path)) wide_delete_file(temporary);
}
