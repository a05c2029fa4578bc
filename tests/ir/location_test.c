// Locations through inlining, as far as the error that a user reads.
#include "ir/fold/build.h"
#include "ir/passes.h"

#include <criterion/criterion.h>
#include <string.h>

static bool locate(void *context, const IrLocation *location, SourcePosition *position) {
    (void)context;
    *position = (SourcePosition){.file = "Shop.cs", .method = location->origin, .line = location->offset, .column = 1};
    return strcmp(position->method, "Library") != 0;
}

// A function that calls `callee`, inlined, or else checks its parameter.
static IrFunction *define(IrModule *module, const char *name, uint32_t line, IrFunction *callee) {
    IrFunction *function = ir_create_function(module, module->arena, name, IR_VOID, (IrType[]){IR_BOOL}, 1);
    IrBuilder builder = ir_build_at_end(ir_add_block(function));
    builder.location = ir_create_location(module->arena, name, line);
    IrValue *parameter = ir_parameter(function, 0);
    IrValue *call = callee ? ir_emit_call(&builder, callee, &parameter) : NULL;
    if (!callee) ir_emit_check(&builder, parameter, 0);
    ir_emit_return(&builder, NULL);
    if (call) ir_inline_call(call);
    return function;
}

Test(locations, lead_from_the_users_line_to_the_kernel) {
    Arena arena = {0};
    IrModule module = {.arena = &arena, .locate = locate};
    IrFunction *helper = define(&module, "Helper", 20, define(&module, "Library", 99, NULL));
    const IrFunction *kernel = ir_copy_function(define(&module, "Price", 10, helper), &arena);

    Diagnostics diagnostics = {.arena = &arena};
    ir_report_error(&module, &diagnostics, DIAGNOSTIC_RECURSION, kernel->entry->first->location, "%s", "too deep");
    cr_expect_str_eq(diagnostics.text.items, "Shop.cs(20,1): error C2S0101: too deep\n"
                                             "Shop.cs(10,1): note: called from kernel Price\n");
    arena_free(&arena);
}
