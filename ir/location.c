// Turns locations into the user's source positions.
#include "ir/ir.h"

const IrLocation *ir_create_location(Arena *arena, const void *origin, uint32_t offset) {
    IrLocation *location = ARENA_NEW(arena, IrLocation);
    location->origin = origin;
    location->offset = offset;
    return location;
}

static IrTrace trace_outwards(const IrModule *module, Arena *arena, const IrLocation *location, bool stops_at_line) {
    IrTrace trace = {0};
    if (!location || !module->locate) return trace;
    VEC(const IrLocation *) pending = {0};
    VEC_PUSH(arena, pending, location);
    while (pending.count) {
        const IrLocation *next = VEC_POP(pending);
        SourcePosition position = {0};
        if (next->inner) {
            VEC_PUSH(arena, pending, next->outer);
            VEC_PUSH(arena, pending, next->inner);
        } else if (module->locate(module->context, next, &position)) {
            VEC_PUSH(arena, trace, position);
            if (stops_at_line && position.line) break;
        }
    }
    // A method without symbols, or one that a compiler wrote, is best found by the line that calls it.
    uint32_t first = 0;
    while (first < trace.count && !trace.items[first].line) first++;
    if (first == trace.count) return trace;
    return (IrTrace){.items = trace.items + first, .count = trace.count - first};
}

IrTrace ir_trace_location(const IrModule *module, Arena *arena, const IrLocation *location) {
    return trace_outwards(module, arena, location, false);
}

bool ir_find_position(const IrModule *module, const IrLocation *location, SourcePosition *position) {
    Arena scratch = {0};
    IrTrace trace = trace_outwards(module, &scratch, location, true);
    if (trace.count) *position = trace.items[0];
    arena_free(&scratch);
    return trace.count > 0;
}

void ir_report_error(const IrModule *module, Diagnostics *diagnostics, DiagnosticCode code, const IrLocation *location,
                     const char *format, ...) {
    Arena scratch = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_format_list(&scratch, format, arguments);
    va_end(arguments);
    IrTrace trace = ir_trace_location(module, &scratch, location);
    diagnostics_add_error(diagnostics, code, trace.count ? trace.items[0] : (SourcePosition){0}, "%s", message);
    for (uint32_t i = 1; i < trace.count; i++) {
        const char *method = trace.items[i].method;
        diagnostics_add_note(diagnostics, trace.items[i], "called from %s%s", i + 1 == trace.count ? "kernel " : "",
                             method ? method : "here");
    }
    arena_free(&scratch);
}
