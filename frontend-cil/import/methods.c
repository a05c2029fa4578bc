// Defines methods bottom-up: each is translated and simplified, so that dead calls vanish before their callees are
// looked at, and then takes in the finished bodies of the callees that remain.
//
// Down a long chain of calls, that would copy the innermost method once for each level. So the first call of a method
// that has been copied much is postponed, and the kernel takes it in. A method that is called again takes in what it
// has postponed, since all its callers gain from what then folds away.
#include "frontend-cil/import/translator.h"
#include "ir/passes.h"

enum {
    MAX_RAW_VALUES = MAX_FUNCTION_VALUES * 3 / 2, // right after inlining
    WORK_PER_METHOD = 100,                        // for loading it, however small it is
    OPERANDS_PER_VALUE = 4,                       // of a phi, which counts as several values if it has more
    // A method is postponed if it is this large, and its size times the square of its height is above the second.
    SMALLEST_POSTPONED = 256,
    MOST_COPYING = 1 << 17,
};

IrValueList cil_list_calls(const IrFunction *function, Arena *arena) {
    IrValueList calls = {0};
    IR_EACH_BLOCK (block, function)
        IR_EACH_VALUE (value, block)
            if (cil_callee_of(value)) VEC_PUSH(arena, calls, value);
    return calls;
}

void cil_refuse_call(CilImporter *importer, IrValue *call, CilProblem problem) {
    call->callee = cil_declare_refusal(importer, problem, call->type, call->callee->is_pure)->function;
    call->operand_count = 0;
}

static uint32_t measure_function(const IrFunction *function) {
    uint32_t size = ir_count_values(function);
    IR_EACH_BLOCK (block, function) {
        if (block->predecessors.count <= OPERANDS_PER_VALUE) continue;
        IR_EACH_PHI (phi, block) size += phi->operand_count / OPERANDS_PER_VALUE;
    }
    return size;
}

// Returns whether the unit has room for the callee.
static bool make_room(CilUnit *unit, const CilCallee *callee, uint32_t size) {
    unit->size += size;
    unit->is_too_large |= callee->state == METHOD_TOO_LARGE || unit->size > MAX_RAW_VALUES;
    return !unit->is_too_large;
}

static void inline_body(IrValue *call, const CilCallee *callee) {
    call->callee = callee->function;
    ir_inline_call(call);
}

static void take_in_postponed(CilUnit *unit) {
    while (unit->has_postponed && !unit->is_too_large) {
        unit->has_postponed = false;
        Arena scratch = {0};
        IrValueList calls = cil_list_calls(unit->function, &scratch);
        VEC_EACH (call, calls) {
            const CilCallee *callee = cil_callee_of(*call)->postponed;
            if (!callee || !make_room(unit, callee, callee->size)) continue;
            unit->has_postponed |= callee->has_postponed;
            inline_body(*call, callee);
        }
        arena_free(&scratch);
    }
}

static void complete_method(CilCallee *callee, CilUnit *unit);

static void complete_postponed(CilImporter *importer, CilCallee *callee) {
    Arena draft = {0};
    CilUnit unit = {.importer = importer,
                    .function = ir_copy_function(callee->function, &draft),
                    .assemblies = callee->assemblies,
                    .initialized = callee->initialized,
                    .size = callee->size,
                    .height = callee->height,
                    .has_cleanup = callee->has_cleanup,
                    .has_postponed = true,
                    .takes_in_all = true};
    callee->state = METHOD_IN_PROGRESS;
    importer->call_depth++;
    take_in_postponed(&unit);
    complete_method(callee, &unit);
    importer->call_depth--;
    arena_free(&draft);
}

static bool is_worth_postponing(const CilImporter *importer, const CilCallee *callee) {
    return !callee->is_called && callee->size >= SMALLEST_POSTPONED &&
           (uint64_t)callee->size * callee->height * callee->height > MOST_COPYING &&
           !cil_is_library_code(importer, callee->method->owner->assembly);
}

static void add_initialized(CilUnit *unit, CilType *type) {
    VEC_EACH (known, unit->initialized)
        if (*known == type) return;
    VEC_PUSH(unit->importer->arena, unit->initialized, type);
}

// The CLR runs a static constructor before the first call into its class, and it may set the statics of others.
static void note_static_constructors(CilUnit *unit, const CilCallee *callee) {
    CilType *owner = callee->method->owner;
    VEC_EACH (type, callee->initialized) add_initialized(unit, *type);
    if (owner->is_initialized_by_calls && !cil_is_library_code(unit->importer, owner->assembly) &&
        cil_find_methods(owner, ".cctor").count)
        add_initialized(unit, owner);
}

static void link_method(CilUnit *unit, IrValue *call, CilCallee *callee) {
    CilImporter *importer = unit->importer;
    cil_define_method(importer, callee);
    if (callee->is_called && callee->has_postponed && callee->state == METHOD_DEFINED)
        complete_postponed(importer, callee);
    bool postpones = !unit->takes_in_all && is_worth_postponing(importer, callee);
    callee->is_called = true;
    if (!make_room(unit, callee, postpones ? 0 : callee->size)) return;
    VEC_EACH (assembly, callee->assemblies) cil_add_assembly(importer, &unit->assemblies, *assembly);
    note_static_constructors(unit, callee);
    const IrLocation *filter =
        callee->has_cleanup && call->op == IR_INVOKE ? cil_find_urgent_filter(importer, call->location) : NULL;
    if (filter) {
        call->location = filter;
        cil_refuse_call(importer, call, cil_filter_problem(importer));
        return;
    }
    unit->has_cleanup |= callee->has_cleanup;
    unit->has_postponed |= postpones || callee->has_postponed;
    if (postpones) {
        CilCallee *later = cil_declare_like(importer, CALLEE_POSTPONED, callee->method);
        later->postponed = callee;
        call->callee = later->function;
        return;
    }
    if (callee->height > unit->height) unit->height = callee->height;
    inline_body(call, callee);
}

void cil_inline_callee(CilUnit *unit, IrValue *call, CilCallee *callee) {
    CilImporter *importer = unit->importer;
    if (callee->kind == CALLEE_REFUSAL) {
        cil_refuse_call(importer, call, callee->problem);
    } else if (callee->state == METHOD_IN_PROGRESS) {
        cil_refuse_call(importer, call, cil_recursion_problem(importer, callee->method));
    } else if (importer->call_depth >= MAX_CALL_DEPTH) {
        cil_refuse_call(importer, call,
                        cil_problem(importer, DIAGNOSTIC_TOO_LARGE,
                                    "calls nest more than %d deep; a generic method may be calling itself with ever "
                                    "larger type arguments",
                                    MAX_CALL_DEPTH));
    } else {
        link_method(unit, call, callee);
    }
}

static bool link_calls(CilUnit *unit) {
    Arena scratch = {0};
    IrValueList calls = cil_list_calls(unit->function, &scratch);
    unit->size = measure_function(unit->function);
    unit->importer->work += unit->size;
    unit->is_too_large |= unit->size > MAX_FUNCTION_VALUES || unit->function->excess || unit->importer->work > MAX_WORK;
    bool changed = false;
    VEC_EACH (call, calls) {
        if (unit->is_too_large) break;
        if (!(*call)->block || (*call)->block->removed || cil_callee_of(*call)->postponed) continue;
        changed |= (unit->is_library && cil_stop_at_refusal(unit, *call)) || cil_link_evident(unit, *call);
    }
    arena_free(&scratch);
    if (unit->takes_in_all) take_in_postponed(unit);
    return changed && !unit->is_too_large;
}

void cil_complete_unit(CilUnit *unit) {
    do ir_simplify(unit->function);
    while (link_calls(unit));
}

// A string that is built counts, unless the method prints.
static bool may_be_refused(IrValueList calls) {
    bool builds = false, prints = false;
    VEC_EACH (call, calls) {
        const CilCallee *callee = cil_callee_of(*call);
        if (callee->kind == CALLEE_REFUSAL || (callee->postponed && callee->postponed->has_refusals)) return true;
        builds |= callee->kind == CALLEE_TEXT;
        prints |= callee->kind == CALLEE_TEXT && !callee->function->is_pure;
    }
    return builds && !prints;
}

// Completes the unit, and keeps it as the callee's body.
static void complete_method(CilCallee *callee, CilUnit *unit) {
    CilImporter *importer = unit->importer;
    unit->is_library = cil_is_library_code(importer, callee->method->owner->assembly);
    if (!unit->is_too_large) cil_complete_unit(unit);
    callee->state = unit->is_too_large ? METHOD_TOO_LARGE : METHOD_DEFINED;
    callee->assemblies = unit->assemblies;
    callee->initialized = unit->initialized;
    callee->size = unit->size;
    callee->height = unit->height + !unit->is_library;
    callee->has_cleanup = unit->has_cleanup;
    callee->has_postponed = unit->has_postponed;
    Arena scratch = {0};
    callee->has_refusals = may_be_refused(cil_list_calls(unit->function, &scratch));
    arena_free(&scratch);
    if (unit->is_library && callee->has_refusals && !unit->is_too_large)
        callee->problem = cil_find_certain_problem(importer, unit->function);
    if (!unit->is_too_large) callee->function = ir_copy_function(unit->function, importer->arena);
    callee->function->owner = callee;
}

void cil_define_function(CilImporter *importer, CilCallee *callee, CilTranslation *translate, const void *subject) {
    callee->state = METHOD_IN_PROGRESS;
    importer->call_depth++;
    importer->work += WORK_PER_METHOD;
    Arena scratch = {0}, draft = {0};
    const IrFunction *declared = callee->function;
    CilUnit unit = {.importer = importer};
    unit.function = ir_create_function(&importer->module, &draft, declared->name, declared->result,
                                       declared->parameters, declared->parameter_count);
    CilTranslator translator;
    cil_begin_function(&translator, importer, unit.function, callee->method, &unit.assemblies, &scratch);
    translate(&translator, subject);
    unit.has_cleanup = translator.has_cleanup;
    arena_free(&scratch);
    complete_method(callee, &unit);
    importer->call_depth--;
    arena_free(&draft);
}

static void translate_method(CilTranslator *translator, const void *subject) {
    (void)subject;
    cil_translate_body(translator);
}

void cil_define_method(CilImporter *importer, CilCallee *callee) {
    if (callee->state == METHOD_DECLARED) cil_define_function(importer, callee, translate_method, NULL);
}
