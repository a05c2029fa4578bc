// Bounded little-endian reads. A read past the end yields zeros and marks the cursor as failed, so a parser can read a
// whole structure and test once.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Cursor {
    const uint8_t *at;
    size_t left;
    bool failed;
} Cursor;

static inline Cursor cursor_over(const uint8_t *bytes, size_t size) { return (Cursor){bytes, size, false}; }
static inline Cursor cursor_failed(void) { return (Cursor){NULL, 0, true}; }

// Returns the next `size` bytes, and moves past them.
static inline Cursor cursor_take(Cursor *cursor, uint64_t size) {
    if (cursor->failed || size > cursor->left) return *cursor = cursor_failed();
    Cursor taken = cursor_over(cursor->at, size);
    if (size) cursor->at += size;
    cursor->left -= size;
    return taken;
}

static inline void cursor_skip(Cursor *cursor, uint64_t size) { (void)cursor_take(cursor, size); }

// All from `offset` on.
static inline Cursor cursor_from(Cursor cursor, uint64_t offset) {
    cursor_skip(&cursor, offset);
    return cursor;
}

static inline Cursor cursor_slice(Cursor cursor, uint64_t offset, uint64_t size) {
    cursor_skip(&cursor, offset);
    return cursor_take(&cursor, size);
}

static inline uint64_t cursor_read_integer(Cursor *cursor, unsigned size) {
    Cursor bytes = cursor_take(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.left; i++) value |= (uint64_t)bytes.at[i] << (8 * i);
    return value;
}

// `size` is 1 to 8.
static inline int64_t cursor_read_signed(Cursor *cursor, unsigned size) {
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (int64_t)((cursor_read_integer(cursor, size) ^ sign) - sign);
}

static inline uint32_t cursor_read_u8(Cursor *cursor) { return (uint32_t)cursor_read_integer(cursor, 1); }
static inline uint32_t cursor_read_u16(Cursor *cursor) { return (uint32_t)cursor_read_integer(cursor, 2); }
static inline uint32_t cursor_read_u32(Cursor *cursor) { return (uint32_t)cursor_read_integer(cursor, 4); }
static inline uint32_t cursor_peek_u8(Cursor cursor) { return cursor_read_u8(&cursor); }

// II.23.2
static inline uint32_t cursor_read_compressed(Cursor *cursor) {
    uint32_t value = cursor_read_u8(cursor);
    if (value < 0x80) return value;
    if (value < 0xC0) return (value & 0x3FU) << 8 | cursor_read_u8(cursor);
    if (value >= 0xE0) *cursor = cursor_failed();
    value &= 0x1FU;
    for (int i = 0; i < 3; i++) value = value << 8 | cursor_read_u8(cursor);
    return cursor->failed ? 0 : value;
}

// II.23.2: the sign is rotated into the lowest bit.
static inline int32_t cursor_read_compressed_signed(Cursor *cursor) {
    uint32_t first = cursor_peek_u8(*cursor), value = cursor_read_compressed(cursor);
    int32_t sign = first < 0x80 ? 0x40 : first < 0xC0 ? 0x2000 : 0x10000000;
    return (int32_t)(value >> 1) - (value & 1U ? sign : 0);
}
