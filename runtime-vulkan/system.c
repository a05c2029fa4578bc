// The parts of system.h that depend only on the processor, and volk's code.
#include "runtime-vulkan/system.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define VOLK_IMPLEMENTATION
#include <volk.h>

// Locks are held for microseconds, which is less than it takes to sleep and be woken.
void lock_take(Lock *lock) {
    for (int attempt = 0; attempt < 200; attempt++) {
        if (lock_try(lock)) return;
        thread_pause();
    }
    lock_wait(lock);
}

void thread_pause(void) {
#if defined(__SSE2__)
    _mm_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb"); // most Arm cores pass over "yield" at once
#endif
}

void system_copy_uncached(void *to, const void *from, size_t size) {
    char *target = to;
    const char *source = from;
    size_t done = 0;
#ifdef __SSE2__
    done = smaller(size, -(uintptr_t)target % 64);
    memcpy(target, source, done);
    for (; size - done >= 64; done += 64)
        for (size_t at = done; at < done + 64; at += 16)
            _mm_stream_si128((__m128i *)(target + at), _mm_loadu_si128((const __m128i *)(source + at)));
    _mm_sfence();
#endif
    memcpy(target + done, source + done, size - done);
}
