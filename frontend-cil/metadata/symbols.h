// Source lines from an assembly's portable PDB.
#pragma once

#include "frontend-cil/metadata/image.h"
#include "support/file.h"

typedef struct CilSymbols {
    Arena *arena;
    MappedFile file;
    CilMetadata metadata; // empty without symbols
    const char **documents;
} CilSymbols;

typedef struct CilSequencePoint {
    const char *file;
    uint32_t il_offset, line, column;
} CilSequencePoint;

typedef VEC(CilSequencePoint) CilSequencePointList;

// Opens the PDB that is embedded in the image or lies beside `assembly_path`. One that is missing, damaged or from
// another build gives symbols without any points.
CilSymbols *cil_open_symbols(Arena *arena, const CilImage *image, const char *assembly_path);
void cil_close_symbols(CilSymbols *symbols);
// The visible points of a MethodDef row, by rising offset.
CilSequencePointList cil_read_sequence_points(CilSymbols *symbols, uint32_t row);
