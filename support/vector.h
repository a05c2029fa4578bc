// Growable arrays in an arena. A zeroed vector is empty; growing moves the items.
#pragma once

#include "support/arena.h"

#include <stdint.h>

#define VEC(Type)                                                                                                      \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

// Returns storage that holds the first `count` items and has room for `extra` more.
void *vector_reserve(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t extra, size_t item_size);

#define VEC_RESERVE(arena, vector, extra)                                                                              \
    ((vector).items =                                                                                                  \
         vector_reserve((arena), (vector).items, (vector).count, &(vector).capacity, (extra), sizeof *(vector).items))

// The item is evaluated first, so computing it may itself push to the vector.
#define VEC_PUSH(arena, vector, ...)                                                                                   \
    do {                                                                                                               \
        __typeof__(*(vector).items) pushed_ = (__VA_ARGS__);                                                           \
        if ((vector).count == (vector).capacity) VEC_RESERVE(arena, vector, 1);                                        \
        (vector).items[(vector).count++] = pushed_;                                                                    \
    } while (0)

#define VEC_POP(vector) ((vector).items[--(vector).count])
#define VEC_LAST(vector) ((vector).items[(vector).count - 1])

// Visits a pointer to each item. The vector must not grow meanwhile.
#define VEC_EACH(item, vector)                                                                                         \
    for (__typeof__(&*(vector).items) item = (vector).items; item && item < (vector).items + (vector).count; item++)

// Text under construction; `items` is zero-terminated once anything has been appended.
typedef VEC(char) Text;

void text_append(Arena *arena, Text *text, const char *format, ...) PRINTF_LIKE(3, 4);
