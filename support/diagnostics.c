#include "support/diagnostics.h"

#include <string.h>

static char *format_line(Arena *arena, SourcePosition at, const char *severity, const char *message) {
    const char *file = at.file ? at.file : "cil2spv";
    char *line = NULL;
    if (at.line)
        line = arena_format(arena, "%s(%u,%u): %s: %s", file, at.line, at.column, severity, message);
    else if (at.method)
        line = arena_format(arena, "%s: %s: %s (in %s at IL_%04x)", file, severity, message, at.method, at.il_offset);
    else
        line = arena_format(arena, "%s: %s: %s", file, severity, message);
    // Names come from the input, and must not start a line of their own.
    for (char *letter = line; *letter; letter++)
        if ((unsigned char)*letter < ' ') *letter = '?';
    return line;
}

void diagnostics_add_error(Diagnostics *diagnostics, DiagnosticCode code, SourcePosition at, const char *format, ...) {
    Arena *arena = diagnostics->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_format_list(arena, format, arguments);
    va_end(arguments);
    char *line = format_line(arena, at, arena_format(arena, "error C2S%04d", (int)code), message);
    void **seen = map_insert(arena, &diagnostics->reported, line, strlen(line));
    diagnostics->error_count++;
    diagnostics->repeating = *seen != NULL;
    *seen = line;
    if (!diagnostics->repeating) text_append(arena, &diagnostics->text, "%s\n", line);
}

void diagnostics_add_note(Diagnostics *diagnostics, SourcePosition at, const char *format, ...) {
    if (diagnostics->repeating) return;
    Arena *arena = diagnostics->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_format_list(arena, format, arguments);
    va_end(arguments);
    text_append(arena, &diagnostics->text, "%s\n", format_line(arena, at, "note", message));
}
