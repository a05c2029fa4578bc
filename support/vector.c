#include "support/vector.h"

#include <stdio.h>
#include <string.h>

void *vector_reserve(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t extra, size_t item_size) {
    if (items && extra <= *capacity - count) return items;
    size_t wanted = 2 * (size_t)count + extra + 1;
    void *grown = arena_allocate(arena, wanted <= UINT32_MAX ? wanted : SIZE_MAX, item_size);
    *capacity = (uint32_t)wanted;
    return items ? memcpy(grown, items, count * item_size) : grown;
}

void text_append(Arena *arena, Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    VEC_RESERVE(arena, *text, length + 1);
    va_start(arguments, format);
    (void)vsnprintf(text->items + text->count, length + 1, format, arguments);
    va_end(arguments);
    text->count += (uint32_t)length;
}
