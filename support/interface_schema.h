// Describes the fields of c2s_interface and its rows, so that encoding, decoding, range checks and JSON agree.
#pragma once

#include "support/interface.h"

#include <string.h>

typedef enum SchemaKind {
    SCHEMA_END,
    SCHEMA_NUMBER,     // uint32_t
    SCHEMA_ENUMERATOR, // uint32_t, an index into `names`
    SCHEMA_INDEX,      // uint32_t, C2S_NONE or below the interface's count at `count_offset`
    SCHEMA_AXES,       // uint32_t[3]
    SCHEMA_INTEGER,    // int64_t
    SCHEMA_GUID,       // uint8_t[16]
    SCHEMA_TEXT,       // const char *
    SCHEMA_ROWS,       // a pointer to as many rows as the count at `count_offset` says; bytes if `row` is NULL
} SchemaKind;

typedef struct SchemaField {
    SchemaKind kind;
    const char *name;
    size_t offset, size; // within the struct; for rows, `size` is that of one row
    size_t count_offset;
    const struct SchemaField *row;
    const char *const *names;
    size_t name_count;
} SchemaField;

// The fields of c2s_interface, in the order of the encoding.
const SchemaField *interface_schema(void);

static inline uint32_t schema_number(const void *record, size_t offset) {
    uint32_t number = 0;
    memcpy(&number, (const char *)record + offset, sizeof number);
    return number;
}

static inline const char *schema_pointer(const void *record, size_t offset) {
    const char *pointer = NULL;
    memcpy(&pointer, (const char *)record + offset, sizeof pointer);
    return pointer;
}
