// The tables and heaps of ECMA-335 II.24, for assemblies and portable PDBs alike; tables.def is their schema. Nothing
// is copied, and every read is bounded: what lies out of range reads as 0, "" or a failed cursor.
#pragma once

#include "frontend-cil/metadata/cursor.h"

// TABLE_TYPE_DEF: also the top byte of a token.
typedef enum CilTable {
#define TABLE(name, number) TABLE_##name = (number),
#define COLUMN(table, name, kind)
#include "frontend-cil/metadata/tables.def"
#undef TABLE
#undef COLUMN
    TABLE_COUNT = 64,
    TABLE_USER_STRING = 0x70, // only in tokens
} CilTable;

// TYPE_DEF_NAME, MEMBER_REF_SIGNATURE
typedef enum CilColumn {
#define TABLE(name, number)
#define COLUMN(table, name, kind) table##_##name,
#include "frontend-cil/metadata/tables.def"
#undef TABLE
#undef COLUMN
    COLUMN_COUNT
} CilColumn;

typedef struct CilMetadata {
    Cursor strings, blobs, guids, user_strings;
    const uint8_t *pdb_id;            // 20 bytes in a portable PDB, else NULL
    uint32_t row_counts[TABLE_COUNT]; // rows are numbered from 1
    uint32_t row_sizes[TABLE_COUNT];
    const uint8_t *rows[TABLE_COUNT];
    uint8_t column_offsets[COLUMN_COUNT], column_sizes[COLUMN_COUNT];
} CilMetadata;

// From `first` up to, but not including, `end`.
typedef struct CilRows {
    uint32_t first, end;
} CilRows;

static inline uint32_t cil_make_token(CilTable table, uint32_t row) { return (uint32_t)table << 24 | row; }
static inline CilTable cil_token_table(uint32_t token) { return (CilTable)(token >> 24); }
static inline uint32_t cil_token_row(uint32_t token) { return token & 0xFFFFFFU; }

// Reads the metadata root at the start of `bytes`. Returns NULL, or what is wrong.
const char *cil_read_metadata(Cursor bytes, CilMetadata *metadata);
// Whether the token names a row that exists.
bool cil_has_row(const CilMetadata *metadata, uint32_t token);

// A coded index comes as a token, or as 0 if it is null or invalid; a plain index as a row number.
uint32_t cil_read_column(const CilMetadata *metadata, CilColumn column, uint32_t row);
const char *cil_read_string(const CilMetadata *metadata, CilColumn column, uint32_t row);
Cursor cil_read_blob(const CilMetadata *metadata, CilColumn column, uint32_t row);
// 16 bytes, or NULL.
const uint8_t *cil_read_guid(const CilMetadata *metadata, CilColumn column, uint32_t row);
// The entry at an offset into `blobs` or `user_strings`.
Cursor cil_read_heap_entry(Cursor heap, uint32_t offset);
// The column's bytes in the file, or NULL; there are column_sizes[column] of them.
const uint8_t *cil_locate_column(const CilMetadata *metadata, CilColumn column, uint32_t row);

// The rows that `row` owns through a list column, such as TYPE_DEF_METHODS.
CilRows cil_read_list(const CilMetadata *metadata, CilColumn column, uint32_t row);
// The row whose list holds row `member`, or 0.
uint32_t cil_find_list_owner(const CilMetadata *metadata, CilColumn column, uint32_t member);
// The rows that hold `value`, as cil_read_column gives it, in the column that their table is sorted by.
CilRows cil_find_rows(const CilMetadata *metadata, CilColumn column, uint32_t value);
// The first of those, or 0.
uint32_t cil_find_row(const CilMetadata *metadata, CilColumn column, uint32_t value);
