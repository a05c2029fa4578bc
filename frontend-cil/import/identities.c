// Tests whether two references are one object. Some objects of a kernel lack the identity that the CLR gives them: a
// literal or a Type is never the host's, a delegate is not cached as C# caches it, and exceptions of one type and
// message are one value. A test that may meet these fails the build.
#include "frontend-cil/import/host.h"
#include "frontend-cil/import/translator.h"

static bool is_null(const IrValue *value) { return value->op == IR_CONST && value->imm == 0; }

static bool is_delegate(CilType *type) {
    return cil_is_delegate(type) || cil_is_named(type, "System.Delegate") ||
           cil_is_named(type, "System.MulticastDelegate");
}

static bool may_lack_identity(CilType *declared) {
    return declared &&
           (is_delegate(declared) || cil_is_instance(cil_core_type(declared->program, "System.String"), declared));
}

static bool has_identity(const CilOperand *operand) {
    return operand->value->type != IR_PTR || operand->array || is_null(operand->value) ||
           (operand->declared && !may_lack_identity(operand->declared) &&
            !cil_is_named(operand->declared, "System.Type"));
}

// The framework compares references only as a shortcut, before it compares the contents.
IrValue *cil_pop_identity_test(CilTranslator *translator) {
    if (translator->stack.count < 2 || !translator->body ||
        cil_is_library_code(translator->importer, translator->method->owner->assembly))
        return NULL;
    const CilOperand *right = &VEC_LAST(translator->stack), *left = right - 1;
    if (has_identity(left) || has_identity(right) ||
        !(may_lack_identity(left->declared) || may_lack_identity(right->declared)))
        return NULL;
    IrValue *second = cil_pop(translator).value, *first = cil_pop(translator).value;
    return cil_ask(translator->importer, &translator->builder, (CilCallee){.kind = CALLEE_IS_SAME}, first, second);
}

IrValue *cil_answer_evident_identity(IrValue *call) {
    if (!is_null(ir_operand(call, 0)) && !is_null(ir_operand(call, 1))) return NULL;
    IrBuilder builder = ir_build_before(call);
    return ir_emit_binary(&builder, IR_EQ, ir_operand(call, 0), ir_operand(call, 1));
}

// Why an object of this type that the kernel made may be `other` on the CLR and not here, or the reverse; else NULL.
static const char *find_doubt(CilHost *host, const IrPointsTo *points_to, CilType *type, IrValue *other) {
    bool is_string = cil_is_named(type, "System.String");
    if (!is_string && !is_delegate(type) && !cil_is_named(type, "System.RuntimeType")) return NULL;
    CilType *declared = cil_declared_type(host, other);
    CilOrigins origins = cil_find_origins(host, points_to, other, type);
    bool may_be_hosted = origins.paths.count || (origins.is_numbered && (!declared || cil_is_instance(type, declared)));
    if (is_delegate(type))
        return may_be_hosted || origins.tags.count ? "whether two delegates are the same object depends on the .NET "
                                                     "runtime; compare an index or an enum"
                                                   : NULL;
    if (!may_be_hosted) return NULL;
    return is_string ? "whether a string of the host is the same object as a literal depends on the .NET runtime; "
                       "compare them as strings"
                     : CIL_HOSTED_TYPE_PROBLEM;
}

static IrValue *answer_identity(CilHost *host, const IrPointsTo *points_to, IrValue *call) {
    CilImporter *importer = host->importer;
    IrBuilder builder = ir_build_before(call);
    for (uint32_t side = 0; side < 2; side++) {
        CilTagSet tags = cil_find_origins(host, points_to, ir_operand(call, side), NULL).tags;
        VEC_EACH (tag, tags) {
            const char *doubt = find_doubt(host, points_to, importer->tags.items[*tag].type, ir_operand(call, !side));
            if (!doubt) continue;
            CilProblem problem = {DIAGNOSTIC_NEEDS_RUNTIME, doubt};
            return ir_emit_call(&builder, cil_declare_refusal(importer, problem, IR_BOOL, true)->function, NULL);
        }
    }
    return ir_emit_binary(&builder, IR_EQ, ir_operand(call, 0), ir_operand(call, 1));
}

bool cil_settle_identities(CilHost *host) {
    Arena scratch = {0};
    IrValueList calls = cil_list_calls(host->unit.function, &scratch);
    const IrPointsTo *points_to = NULL;
    VEC_EACH (call, calls) {
        if (cil_callee_of(*call)->kind != CALLEE_IS_SAME) continue;
        if (!points_to) points_to = ir_find_points_to(host->unit.function, &scratch);
        ir_replace_value(*call, answer_identity(host, points_to, *call));
    }
    arena_free(&scratch);
    return points_to != NULL;
}

bool cil_may_confuse_exceptions(const IrPointsTo *points_to, const IrValue *test) {
    if ((test->op != IR_EQ && test->op != IR_NE) || ir_operand(test, 0)->type != IR_PTR) return false;
    IrRootSet lefts = ir_roots_of(points_to, ir_operand(test, 0)), rights = ir_roots_of(points_to, ir_operand(test, 1));
    VEC_EACH (left, lefts) {
        const IrValue *root = points_to->roots.items[*left].value;
        if (!root || root->op != IR_EXCEPTION) continue;
        VEC_EACH (right, rights)
            if (*right == *left) return true;
    }
    return false;
}
