// Reports a kernel's problems, each at the user's own line.
#include "frontend-cil/import/importer.h"
CilFrames cil_list_frames(Arena *arena, const IrLocation *location) {
    CilFrames frames = {0}, pending = {0};
    VEC_PUSH(arena, pending, location);
    while (pending.count) {
        const IrLocation *next = VEC_POP(pending);
        if (next && next->origin) {
            VEC_PUSH(arena, frames, next);
        } else if (next) {
            VEC_PUSH(arena, pending, next->outer);
            VEC_PUSH(arena, pending, next->inner);
        }
    }
    return frames;
}

uint32_t cil_count_frames(const IrLocation *location, const CilMethod *method) {
    Arena scratch = {0};
    CilFrames frames = cil_list_frames(&scratch, location);
    uint32_t count = 0;
    VEC_EACH (frame, frames) count += (*frame)->origin == method;
    arena_free(&scratch);
    return count;
}

// The innermost frame that has a line, else the innermost that is the user's.
static uint32_t find_user_frame(CilImporter *importer, CilFrames frames) {
    uint32_t found = frames.count;
    for (uint32_t i = 0; i < frames.count; i++) {
        SourcePosition position;
        if (!importer->module.locate(importer, frames.items[i], &position)) continue;
        if (position.line) return i;
        if (found == frames.count) found = i;
    }
    return found;
}

void cil_report_problem(CilImporter *importer, CilReport *report, const IrLocation *location, CilProblem problem) {
    CilFrames frames = cil_list_frames(report->arena, location);
    uint32_t user = find_user_frame(importer, frames);
    // What goes wrong in the library's own kernel after one error follows from it.
    if (user == frames.count && report->has_errors) return;
    report->has_errors = true;
    if (user == 0 || user >= frames.count) {
        ir_report_error(&importer->module, importer->diagnostics, problem.code,
                        user < frames.count ? location : report->kernel, "%s", problem.text);
        return;
    }
    // One call into a library is one mistake, however much of the library cannot run.
    const uintptr_t key[] = {(uintptr_t)frames.items[user]->origin, frames.items[user]->offset};
    if (!map_add(report->arena, &report->calls, key, sizeof key)) return;
    // The names of the stand-ins that build strings would tell the user nothing.
    if (problem.code == DIAGNOSTIC_BUILDS_STRING &&
        ((const CilMethod *)frames.items[user - 1]->origin)->owner->assembly == importer->library) {
        ir_report_error(&importer->module, importer->diagnostics, problem.code, location, "%s", problem.text);
        return;
    }
    CilMethod *called = (CilMethod *)frames.items[user - 1]->origin;
    // Nor would those of the iterators inside System.Linq.
    if (problem.code == DIAGNOSTIC_UNKNOWN_TARGET && cil_is_named(called->owner, "System.Linq.Enumerable"))
        problem.text = "its source, steps or functions are not all known when the kernel is built; use a loop";
    ir_report_error(&importer->module, importer->diagnostics, problem.code, location, "%s cannot run in a kernel: %s",
                    cil_display_method(called), problem.text);
}
