// Opens the program, finds its kernels, compiles each in an arena of its own, and delivers the results. Every kernel is
// tried, so that one run reports every error, unless some are far too large.
#include "cli/pipeline.h"

#include "backend-spirv/backend.h"
#include "cli/explain.h"
#include "cli/output.h"
#include "frontend-cil/frontend.h"
#include "ir/analysis/verify.h"
#include "ir/text.h"
#include "support/interface.h"

#include <stdlib.h>
#include <string.h>

typedef struct Pipeline {
    const CliOptions *options;
    Diagnostics *diagnostics;
    Arena *arena;
    CilImporter *importer;
    CilModuleList modules;
    Map vector_kernels; // the file names of those that depend on the size of Vector<T>
    Text printed;
    bool has_given_up; // lowering has met a limit, which takes too long to be waited for again
} Pipeline;

static bool verify_after(Pipeline *pipeline, const IrKernel *kernel, const IrFunction *function, const char *stage) {
    const char *fault = pipeline->options->verify ? ir_verify_function(function, kernel->arena) : NULL;
    if (fault)
        ir_report_error(kernel->function->module, pipeline->diagnostics, DIAGNOSTIC_INVALID_MODULE, kernel->location,
                        "the IR of %s is wrong after %s: %s", kernel->name, stage, fault);
    return !fault;
}

static void keep_module(Pipeline *pipeline, const CilKernel *source, const SpirvModule *module) {
    Arena *arena = pipeline->arena;
    size_t size = module->word_count * sizeof *module->words;
    VEC_PUSH(arena, pipeline->modules,
             (CilModule){.file_name = source->file_name,
                         .key = arena_format(arena, "%s", module->interface->key),
                         .words = arena_copy(arena, module->words, size),
                         .size = size});
}

static void print_listing(Pipeline *pipeline, const CilKernel *source, const char *listing) {
    text_append(pipeline->arena, &pipeline->printed, "; %s\n%s\n", source->file_name, listing);
}

// The general variant comes first.
static const char *print_variants(IrVariants variants, Arena *arena) {
    Text text = {0};
    text_append(arena, &text, "%s", ir_print_function(VEC_LAST(variants.list).function, arena));
    for (uint32_t index = 0; index + 1 < variants.list.count; index++) {
        const IrVariant *variant = &variants.list.items[index];
        text_append(arena, &text, "; variant%u: %u x %u work items, %u guards\n%s", index, variant->items[1],
                    variant->items[0], variant->guards.count, ir_print_function(variant->function, arena));
    }
    return text.items;
}

static void compile_kernel(Pipeline *pipeline, const CilKernel *source, Arena *arena) {
    const CliOptions *options = pipeline->options;
    IrKernel *kernel = cil_import_kernel(pipeline->importer, source, arena);
    if (!kernel || !verify_after(pipeline, kernel, kernel->function, "importing")) return;
    if (cil_uses_host_vectors(kernel))
        map_add(pipeline->arena, &pipeline->vector_kernels, source->file_name, strlen(source->file_name));
    IrVariants variants = options->optimize ? ir_make_variants(kernel, options->merge_always) : ir_keep_general(kernel);
    VEC_EACH (variant, variants.list) {
        if (!verify_after(pipeline, kernel, variant->function, "optimising")) return;
    }
    if (options->print == CLI_PRINT_IR) {
        print_listing(pipeline, source, print_variants(variants, arena));
        return;
    }
    CliExplanation *explanation =
        options->print == CLI_PRINT_EXPLANATION ? cli_start_explanation(kernel, variants) : NULL;
    SpirvModule module;
    SpirvOptions spirv = {.debug_info = options->debug_info, .checks_all = options->verify};
    if (!spirv_compile_kernel(kernel, variants, spirv, pipeline->diagnostics, &module)) {
        pipeline->has_given_up = kernel->function->excess != NULL;
        return;
    }
    if (options->print == CLI_PRINT_SPVASM) print_listing(pipeline, source, spirv_disassemble(arena, &module));
    if (explanation)
        text_append(pipeline->arena, &pipeline->printed, "%s: %s\n", source->file_name,
                    cli_finish_explanation(explanation));
    keep_module(pipeline, source, &module);
}

static bool is_named(const CilKernel *kernel, const char *name) {
    return !strcmp(kernel->name, name) || !strcmp(kernel->file_name, name);
}

static CilKernelList select_kernels(Pipeline *pipeline, CilKernelList kernels) {
    NameList names = pipeline->options->kernels;
    if (!names.count) return kernels;
    CilKernelList selected = {0};
    bool *matched = ARENA_ARRAY(pipeline->arena, bool, names.count);
    VEC_EACH (kernel, kernels) {
        bool wanted = false;
        for (uint32_t i = 0; i < names.count; i++)
            if (is_named(kernel, names.items[i])) wanted = matched[i] = true;
        if (wanted) VEC_PUSH(pipeline->arena, selected, *kernel);
    }
    for (uint32_t i = 0; i < names.count; i++)
        if (!matched[i])
            diagnostics_add_error(pipeline->diagnostics, DIAGNOSTIC_NO_SUCH_KERNEL,
                                  (SourcePosition){.file = pipeline->options->assembly},
                                  "no kernel is named '%s'; --list prints the names", names.items[i]);
    return selected;
}

static void compile_kernels(Pipeline *pipeline, CilProgram *program, CilKernelList kernels) {
    if (kernels.count) pipeline->importer = cil_create_importer(program, pipeline->diagnostics);
    if (kernels.count && pipeline->options->no_source) cil_hide_source(pipeline->importer);
    VEC_EACH (kernel, kernels) {
        if (pipeline->has_given_up) break;
        Arena arena = {0};
        compile_kernel(pipeline, kernel, &arena);
        arena_free(&arena);
    }
}

static CilProgram *open_program(Pipeline *pipeline) {
    const CliOptions *options = pipeline->options;
    return cil_open_program(pipeline->arena, pipeline->diagnostics, options->assembly, options->references.items,
                            options->references.count);
}

static void compile_for_narrow_vectors(Pipeline *pipeline) {
    CilProgram *program =
        pipeline->vector_kernels.count && !pipeline->diagnostics->error_count ? open_program(pipeline) : NULL;
    if (!program) return;
    program->has_narrow_vectors = true;
    CilKernelList kernels = cil_find_kernels(program, pipeline->diagnostics), selected = {0};
    VEC_EACH (kernel, kernels) {
        if (!map_find(&pipeline->vector_kernels, kernel->file_name, strlen(kernel->file_name))) continue;
        kernel->file_name = arena_format(pipeline->arena, "%s" CIL_NARROW_VECTORS, kernel->file_name);
        VEC_PUSH(pipeline->arena, selected, *kernel);
    }
    compile_kernels(pipeline, program, selected);
    cil_close_program(program);
}

static void list_kernels(Pipeline *pipeline, CilKernelList kernels) {
    VEC_EACH (kernel, kernels) text_append(pipeline->arena, &pipeline->printed, "%s\n", kernel->file_name);
}

static void print_interfaces(Pipeline *pipeline, FILE *output) {
    (void)fputs("[\n", output);
    VEC_EACH (module, pipeline->modules) {
        c2s_interface *interface = NULL;
        const char *reason = "out of memory";
        if (interface_read(module->words, module->size / sizeof *module->words, &interface, &reason) !=
            INTERFACE_READ) {
            diagnostics_add_error(pipeline->diagnostics, DIAGNOSTIC_INVALID_MODULE, (SourcePosition){0},
                                  "cannot read back the interface of %s: %s", module->file_name, reason);
            return;
        }
        if (module != pipeline->modules.items) (void)fputs(",\n", output);
        interface_write_json(interface, output);
        free(interface);
    }
    (void)fputs("]\n", output);
}

void cli_run_pipeline(const CliOptions *options, Diagnostics *diagnostics, FILE *output) {
    Pipeline pipeline = {.options = options, .diagnostics = diagnostics, .arena = diagnostics->arena};
    CilProgram *program = open_program(&pipeline);
    if (!program) return;
    CilKernelList kernels = select_kernels(&pipeline, cil_find_kernels(program, diagnostics));
    if (options->print == CLI_PRINT_LIST)
        list_kernels(&pipeline, kernels);
    else
        compile_kernels(&pipeline, program, kernels);
    compile_for_narrow_vectors(&pipeline);
    if (!diagnostics->error_count) {
        if (pipeline.printed.count) (void)fputs(pipeline.printed.items, output);
        if (options->print == CLI_PRINT_INTERFACE) print_interfaces(&pipeline, output);
        cli_write_output(options, program, pipeline.modules, diagnostics);
    }
    cil_close_program(program);
}
