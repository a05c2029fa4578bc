// Runs the differential tester's kernels in the IR interpreter, before and after ir_optimize.
//
// Usage: interpret ASSEMBLY REFERENCE... A line of input is a kernel's number, the number of a method in it, and a row
// of data, all in hexadecimal. It gets two lines of output: each the row that the kernel left, or what went wrong.
#include "ir/interpret.h"
#include "frontend-cil/frontend.h"
#include "ir/analysis/verify.h"
#include "ir/passes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROW_LENGTH = 8, STEP_LIMIT = 50000000 };

typedef struct Request {
    uint64_t kernel, method, row[ROW_LENGTH];
} Request;

typedef struct Subject {
    Arena arena;
    uint64_t number;
    IrKernel *kernel;
    IrFunction *optimized;
} Subject;

static bool read_request(Request *request) {
    char line[512];
    if (!fgets(line, sizeof line, stdin)) return false;
    char *next = line;
    request->kernel = strtoull(next, &next, 16);
    request->method = strtoull(next, &next, 16);
    for (size_t i = 0; i < ROW_LENGTH; i++) request->row[i] = strtoull(next, &next, 16);
    return true;
}

static bool is_well_formed(const IrFunction *function, Arena *arena, const char *when) {
    const char *broken = ir_verify_function(function, arena);
    if (broken) fprintf(stderr, "invalid IR %s: %s\n", when, broken);
    return !broken;
}

// Kernel n is the lambda in class Kernel<n>.
static bool load_subject(Subject *subject, CilImporter *importer, CilKernelList kernels, uint64_t number) {
    arena_free(&subject->arena);
    *subject = (Subject){.number = number};
    const char *prefix = arena_format(&subject->arena, "Kernel%" PRIu64 "+", number);
    for (size_t i = 0; i < kernels.count; i++)
        if (strncmp(kernels.items[i].method->owner->name, prefix, strlen(prefix)) == 0)
            subject->kernel = cil_import_kernel(importer, &kernels.items[i], &subject->arena);
    if (!subject->kernel || !is_well_formed(subject->kernel->function, &subject->arena, "as imported")) return false;
    subject->optimized = ir_copy_function(subject->kernel->function, &subject->arena);
    ir_optimize(subject->optimized);
    return is_well_formed(subject->optimized, &subject->arena, "after ir_optimize");
}

// The lambda captures one array and one int.
static uint64_t argument_value(c2s_argument argument, uint64_t method, uint64_t row_address) {
    switch (argument.kind) {
    case C2S_ARGUMENT_VALUE: return method;
    case C2S_ARGUMENT_LENGTH: return ROW_LENGTH;
    case C2S_ARGUMENT_PRESENT: return 1;
    case C2S_ARGUMENT_ADDRESS: return row_address;
    default: return 0;
    }
}

// The base library reads a few statics, such as decimal.One, and only the CLR has their values.
static bool trap_on_static(IrMachine *machine, const IrValue *value, const uint64_t *operands, uint64_t *result) {
    (void)operands;
    if (value->op != IR_ARGUMENT) return false;
    const IrKernel *kernel = machine->context;
    c2s_argument argument = kernel->arguments.items[value->imm];
    uint32_t path =
        argument.kind == C2S_ARGUMENT_ADDRESS ? kernel->buffers.items[argument.source].path : argument.source;
    while (path != C2S_NONE && kernel->paths.items[path].kind != C2S_PATH_STATIC)
        path = kernel->paths.items[path].parent;
    if (path != C2S_NONE) machine->trap = "it reads a static";
    *result = machine->arguments[value->imm];
    return true;
}

static void print_outcome(IrKernel *kernel, const IrFunction *function, Request request) {
    Arena arena = {0};
    uint64_t *arguments = ARENA_ARRAY(&arena, uint64_t, kernel->arguments.count);
    IrMachine machine = {.arena = &arena,
                         .arguments = arguments,
                         .argument_count = (uint32_t)kernel->arguments.count,
                         .step_limit = STEP_LIMIT,
                         .hook = trap_on_static,
                         .context = kernel};
    uint64_t address = ir_map_memory(&machine, request.row, sizeof request.row);
    for (uint32_t i = 0; i < machine.argument_count; i++)
        arguments[i] = argument_value(kernel->arguments.items[i], request.method, address);

    IrResult result = ir_interpret(&machine, function, NULL);
    if (result.outcome == IR_RETURNED) {
        for (size_t i = 0; i < ROW_LENGTH; i++) printf("%s%" PRIx64, i ? " " : "", request.row[i]);
        putchar('\n');
    } else if (result.outcome == IR_THREW) {
        const char *exception = function->module->faults.items[result.fault].exception;
        printf("%.*s\n", (int)strcspn(exception, ","), exception);
    } else {
        printf("a trap: %s\n", result.outcome == IR_TRAPPED ? result.trap : "it does not end");
    }
    arena_free(&arena);
}

static bool answer_requests(CilProgram *program, Diagnostics *diagnostics) {
    CilKernelList kernels = cil_find_kernels(program, diagnostics);
    CilImporter *importer = cil_create_importer(program, diagnostics);
    Subject subject = {0};
    bool loaded = true;
    for (Request request; read_request(&request);) {
        if (!subject.kernel || subject.number != request.kernel)
            loaded = load_subject(&subject, importer, kernels, request.kernel);
        if (!loaded) break;
        print_outcome(subject.kernel, subject.kernel->function, request);
        print_outcome(subject.kernel, subject.optimized, request);
    }
    arena_free(&subject.arena);
    return loaded;
}

int main(int count, char **arguments) {
    if (count < 2) {
        fputs("usage: interpret ASSEMBLY REFERENCE... < REQUESTS\n", stderr);
        return 2;
    }
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    CilProgram *program =
        cil_open_program(&arena, &diagnostics, arguments[1], (const char *const *)arguments + 2, (uint32_t)count - 2);
    bool answered = program && answer_requests(program, &diagnostics);
    if (diagnostics.text.count > 0) fwrite(diagnostics.text.items, 1, diagnostics.text.count, stderr);
    if (program) cil_close_program(program);
    arena_free(&arena);
    return answered ? 0 : 1;
}
