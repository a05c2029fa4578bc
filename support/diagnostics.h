// Coded errors in MSBuild's form. They are collected as text, which the command prints.
#pragma once

#include "support/map.h"
#include "support/vector.h"

#include <stdbool.h>

typedef enum DiagnosticCode {
#define DIAGNOSTIC(name, number) DIAGNOSTIC_##name = (number),
#include "support/diagnostics.def"
#undef DIAGNOSTIC
} DiagnosticCode;

// A place in the user's program. Without symbols `line` is 0, `file` is the assembly, and `method` says where.
typedef struct SourcePosition {
    const char *file;   // NULL for an error that concerns no file
    const char *method; // as C# spells it, such as "Pricing.Value"; may be NULL
    uint32_t line, column, il_offset;
} SourcePosition;

// A zeroed Diagnostics with an arena is ready for use.
typedef struct Diagnostics {
    Arena *arena;
    Text text;
    uint32_t error_count; // repeats included, so a caller can tell whether its own work failed
    Map reported;
    bool repeating;
} Diagnostics;

// Adds an error, unless the same one stands at the same place already.
void diagnostics_add_error(Diagnostics *diagnostics, DiagnosticCode code, SourcePosition at, const char *format, ...)
    PRINTF_LIKE(4, 5);
// Adds a note to the latest error. The notes of a repeated error are dropped with it.
void diagnostics_add_note(Diagnostics *diagnostics, SourcePosition at, const char *format, ...) PRINTF_LIKE(3, 4);
