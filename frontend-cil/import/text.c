// Turns the strings that a kernel builds into pieces of its output, once all else is resolved.
//
// Until then a built string is a tree of pure calls, which vanishes if only an exception's message needs it. Each tree
// is written out where it is printed, so work items that do not print use no room. A phi or select of such strings
// gets a twin that holds the numbers of their pieces. Any other use of a built string is refused.
#include "frontend-cil/import/host.h"

// What a twin tells of a string: its piece, or whether it is null.
typedef enum Aspect { ASPECT_PIECE, ASPECT_IS_NULL, ASPECT_COUNT } Aspect;

typedef struct Twin {
    IrValue *phi;
    Aspect aspect;
    bool is_object;
} Twin;

// A value whose aspect is wanted. With `is_object` it may also be a box.
typedef struct Step {
    IrValue *value;
    bool is_object;
} Step;

typedef struct TextPass {
    CilHost *host;
    Arena *scratch;
    uint32_t value_count;
    bool *is_built;                // by id: it may be a built string
    IrValue **twins[ASPECT_COUNT]; // by the id of a phi
    VEC(Twin) unfilled;
    IrFunction *add_node, *add_string, *add_object, *stored;
} TextPass;

static bool is_marker(const IrValue *value, CilTextMarker marker) {
    const CilCallee *callee = cil_callee_of(value);
    return callee && callee->kind == CALLEE_TEXT && callee->number == marker;
}

static bool is_built(const TextPass *pass, const IrValue *value) {
    return value->id < pass->value_count && pass->is_built[value->id];
}

static void find_built_strings(TextPass *pass) {
    for (bool grew = true; grew;) {
        grew = false;
        IR_EACH_BLOCK (block, pass->host->unit.function) {
            IR_EACH_VALUE (value, block) {
                bool builds = is_marker(value, TEXT_NODE) || is_marker(value, TEXT_OF);
                for (uint32_t i = 0; (value->op == IR_PHI || value->op == IR_SELECT) && i < value->operand_count; i++)
                    builds |= is_built(pass, ir_operand(value, i));
                grew |= builds && !pass->is_built[value->id];
                pass->is_built[value->id] = builds;
            }
        }
    }
}

static IrValue *twin_of(TextPass *pass, Step step, Aspect aspect) {
    IrValue **twin = &pass->twins[aspect][step.value->id];
    if (!*twin) {
        *twin = ir_add_phi(step.value->block, aspect == ASPECT_PIECE ? IR_I32 : IR_BOOL);
        VEC_PUSH(pass->scratch, pass->unfilled, (Twin){step.value, aspect, step.is_object});
    }
    return *twin;
}

// The strings that a step's aspect is made from. Returns their number.
static uint32_t list_parts(const TextPass *pass, Step step, Aspect aspect, Step parts[2]) {
    const IrValue *value = step.value;
    if (!is_built(pass, value) || value->op == IR_PHI || (value->op != IR_SELECT && aspect == ASPECT_IS_NULL)) return 0;
    if (is_marker(value, TEXT_OF)) {
        parts[0] = (Step){ir_operand(value, 0), true};
        return 1;
    }
    for (uint32_t i = 0; i < 2; i++)
        parts[i] = (Step){ir_operand(value, i + 1), step.is_object && value->op == IR_SELECT};
    return 2;
}

static IrValue *emit_step(TextPass *pass, IrBuilder *builder, Step step, Aspect aspect, IrValue *const parts[2]) {
    IrValue *value = step.value;
    if (!is_built(pass, value)) {
        if (aspect == ASPECT_IS_NULL)
            return ir_emit_binary(builder, IR_EQ, value, ir_constant(builder->function, IR_PTR, 0));
        return ir_emit_call(builder, step.is_object ? pass->add_object : pass->add_string, &value);
    }
    if (value->op == IR_PHI) return twin_of(pass, step, aspect);
    if (value->op == IR_SELECT) return ir_emit_ternary(builder, IR_SELECT, ir_operand(value, 0), parts[0], parts[1]);
    if (aspect == ASPECT_IS_NULL) return ir_constant(builder->function, IR_BOOL, false);
    if (is_marker(value, TEXT_OF)) return parts[0];
    return ir_emit_call(builder, pass->add_node,
                        (IrValue *[]){ir_operand(value, 0), parts[0], parts[1], ir_operand(value, 3)});
}

static IrValue *emit_aspect(TextPass *pass, IrBuilder builder, Step root, Aspect aspect) {
    Arena scratch = {0};
    Map done = {0};
    VEC(Step) pending = {0};
    VEC_PUSH(&scratch, pending, root);
    IrValue *result = NULL;
    while (pending.count) {
        Step step = pending.items[pending.count - 1], parts[2];
        IrValue *emitted[2] = {0};
        uint32_t depth = pending.count, count = list_parts(pass, step, aspect, parts);
        for (uint32_t i = 0; i < count; i++) {
            emitted[i] = map_find(&done, &parts[i].value->id, sizeof(uint32_t));
            if (!emitted[i]) VEC_PUSH(&scratch, pending, parts[i]);
        }
        if (pending.count > depth) continue;
        void **slot = map_insert(&scratch, &done, &step.value->id, sizeof(uint32_t));
        if (!*slot) *slot = emit_step(pass, &builder, step, aspect, emitted);
        result = *slot;
        pending.count--;
    }
    arena_free(&scratch);
    return result;
}

// Pieces are written on the edges, so only by the work items that take them.
static void fill_twin(TextPass *pass, Twin twin) {
    IrBlock *block = twin.phi->block;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        IrBlock *from = block->predecessors.items[i];
        if (from->successor_count > 1) from = ir_split_edge(from, block);
        IrValue *string = ir_operand(twin.phi, i);
        IrBuilder builder = ir_build_before(from->last);
        if (string->location) builder.location = string->location;
        IrValue *aspect = emit_aspect(pass, builder, (Step){string, twin.is_object}, twin.aspect);
        ir_add_phi_operand(pass->twins[twin.aspect][twin.phi->id], aspect);
    }
}

static IrValue *describe_place(CilHost *host, IrBuilder *builder, const IrLocation *location) {
    IrTrace trace = ir_trace_location(&host->importer->module, host->arena, location);
    const char *place = trace.count && trace.items[0].line && !host->importer->module.hides_source
                            ? arena_format(host->arena, "at %s:line %u", trace.items[0].file, trace.items[0].line)
                            : arena_format(host->arena, "in kernel %s", host->kernel->name);
    return cil_ask_bytes(host->importer, builder, place);
}

// The call stays, as it may have become an invoke.
static void expand_store(TextPass *pass, IrValue *call) {
    IrBuilder builder = ir_build_before(call);
    IrValue *string = ir_operand(call, 0);
    if (is_marker(call, TEXT_STORE_PLACE)) string = describe_place(pass->host, &builder, call->location);
    call->operands[0] = emit_aspect(pass, builder, (Step){string, false}, ASPECT_PIECE);
    call->callee = pass->stored;
}

static bool expand_null_test(TextPass *pass, IrValue *test) {
    for (uint32_t side = 0; side < 2 && (test->op == IR_EQ || test->op == IR_NE); side++) {
        const IrValue *other = ir_operand(test, !side);
        if (!is_built(pass, ir_operand(test, side)) || other->op != IR_CONST || other->imm != 0) continue;
        IrBuilder builder = ir_build_before(test);
        IrValue *is_null = emit_aspect(pass, builder, (Step){ir_operand(test, side), false}, ASPECT_IS_NULL);
        ir_replace_value(test, test->op == IR_EQ ? is_null : ir_emit_unary(&builder, IR_NOT, is_null));
        return true;
    }
    return false;
}

static IrFunction *find_writer(CilImporter *importer, const char *name) {
    return cil_declare_method(importer, cil_find_device_method(importer, "Cil2Spv.Device.Output", name, NULL))
        ->function;
}

// Tests go first: they may show that a print is never reached, or needs no phi.
static bool expand(TextPass *pass, IrValueList markers) {
    bool changed = false;
    IR_EACH_BLOCK (block, pass->host->unit.function)
        IR_EACH_VALUE (value, block) changed |= expand_null_test(pass, value);
    bool had_tests = changed;
    VEC_EACH (call, markers) {
        if (had_tests || (*call)->callee->is_pure) continue;
        expand_store(pass, *call);
        changed = true;
    }
    while (pass->unfilled.count) fill_twin(pass, VEC_POP(pass->unfilled));
    return changed;
}

bool cil_link_text(CilHost *host) {
    CilImporter *importer = host->importer;
    Arena scratch = {0};
    IrValueList calls = cil_list_calls(host->unit.function, &scratch), markers = {0};
    VEC_EACH (call, calls)
        if (cil_callee_of(*call)->kind == CALLEE_TEXT) VEC_PUSH(&scratch, markers, *call);
    bool has_markers = markers.count > 0;
    if (has_markers) {
        uint32_t count = host->unit.function->value_count;
        TextPass pass = {.host = host,
                         .scratch = &scratch,
                         .value_count = count,
                         .is_built = ARENA_ARRAY(&scratch, bool, count),
                         .twins = {ARENA_ARRAY(&scratch, IrValue *, count), ARENA_ARRAY(&scratch, IrValue *, count)},
                         .add_node = find_writer(importer, "AddNode"),
                         .add_string = find_writer(importer, "AddString"),
                         .add_object = find_writer(importer, "AddObject"),
                         .stored = find_writer(importer, "Stored")};
        find_built_strings(&pass);
        if (expand(&pass, markers)) markers.count = 0;
    }
    VEC_EACH (call, markers)
        cil_refuse_call(importer, *call,
                        cil_problem(importer, DIAGNOSTIC_BUILDS_STRING,
                                    "this builds a string, which a kernel can only print; store the values, and "
                                    "format them after the launch"));
    arena_free(&scratch);
    return has_markers;
}
