// The back end's pipeline, and its use of SPIRV-Tools.
#include "backend-spirv/backend.h"

#include "backend-spirv/emit.h"
#include "ir/analysis/verify.h"
#include "ir/lower/structurize.h"
#include "support/interface.h"

#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

enum {
    // The universal limits (SPIR-V 2.17) that grow with a kernel. The entry points list all global variables, so the
    // last covers those too.
    MOST_IDS = 0x3ffffe,
    MOST_LOCAL_VARIABLES = 524287,
    MOST_WORDS = 0xffff,
    // The validator's time grows with the number of blocks times the size of the module.
    MOST_VALIDATED_BLOCKS = 2000,
    MOST_VALIDATED_WORDS = 1 << 18,
};

static void describe_variants(const IrLowering *lowering, c2s_interface *interface) {
    uint32_t count = lowering->variants.list.count;
    c2s_variant *variants = ARENA_ARRAY(lowering->arena, c2s_variant, count);
    IrGuards guards = {0};
    for (uint32_t index = 0; index < count; index++) {
        const IrVariant *variant = &lowering->variants.list.items[index];
        variants[index] = (c2s_variant){.entry_point = spirv_entry_point_name(lowering, index),
                                        .first_guard = guards.count,
                                        .guard_count = variant->guards.count};
        ir_count_invocations(lowering, variant, variants[index].group_size);
        for (uint32_t axis = 0; axis < 3; axis++)
            variants[index].items_per_group[axis] = variants[index].group_size[axis] * variant->items[axis];
        VEC_EACH (guard, variant->guards) VEC_PUSH(lowering->arena, guards, *guard);
    }
    interface->variants = variants;
    interface->variant_count = count;
    interface->guards = guards.items;
    interface->guard_count = guards.count;
}

static const c2s_need *describe_needs(const SpirvWriter *writer) {
    const IrKernel *kernel = writer->lowering->kernel;
    SourcePosition whole = ir_user_position(kernel, NULL);
    c2s_need *needs = ARENA_ARRAY(kernel->arena, c2s_need, writer->needs.count);
    for (uint32_t index = 0; index < writer->needs.count; index++) {
        const c2s_need *need = &writer->needs.items[index];
        needs[index] = need->file ? *need : (c2s_need){whole.file, whole.line, need->feature};
    }
    return needs;
}

// Each array is counted to a multiple of 8 bytes, for the padding that a driver may put between them.
static uint32_t measure_shared_memory(const IrLowering *lowering) {
    uint32_t size = 0;
    VEC_EACH (array, lowering->shared_arrays) size += array->size ? (array->size + 7) / 8 * 8 : 8;
    return size;
}

static const c2s_interface *describe_kernel(const SpirvWriter *writer) {
    const IrLowering *lowering = writer->lowering;
    const IrKernel *kernel = lowering->kernel;
    c2s_interface *interface = ARENA_NEW(kernel->arena, c2s_interface);
    *interface = (c2s_interface){
        .name = kernel->name,
        .key = kernel->key,
        .paths = kernel->paths.items,
        .path_count = kernel->paths.count,
        .buffers = kernel->buffers.items,
        .buffer_count = kernel->buffers.count,
        .accesses = lowering->summary.accesses.items,
        .access_count = lowering->summary.accesses.count,
        .types = kernel->types.items,
        .type_count = kernel->types.count,
        .arguments = kernel->arguments.items,
        .argument_count = kernel->arguments.count,
        .expressions = lowering->summary.expressions.items,
        .expression_count = lowering->summary.expressions.count,
        .sites = lowering->sites.items,
        .site_count = lowering->sites.count,
        .needs = describe_needs(writer),
        .need_count = writer->needs.count,
        .dependencies = kernel->dependencies.items,
        .dependency_count = kernel->dependencies.count,
        .bindings = kernel->bindings.items,
        .binding_count = kernel->bindings.count,
        .constants = lowering->constants.items,
        .constant_size = lowering->constants.count,
        .flags = kernel->flags,
        .rank = kernel->rank,
        .index_sizes = {kernel->index_sizes[0], kernel->index_sizes[1], kernel->index_sizes[2]},
        .shared_size = measure_shared_memory(lowering),
        .block_size = lowering->block_size,
        .push_size = lowering->push_size,
    };
    describe_variants(lowering, interface);
    return interface;
}

// These two return NULL, or what is wrong.
static const char *attach_interface(Arena *arena, SpirvWords code, SpirvModule *module) {
    const char *problem = interface_validate(module->interface);
    if (problem) return problem;
    uint32_t *words = interface_attach(module->interface, code.items, code.count, &module->word_count);
    if (!words) return "there is no memory for its interface";
    module->words = arena_copy(arena, words, module->word_count * sizeof *words);
    free(words);
    return NULL;
}

static const char *validate(Arena *arena, const SpirvModule *module) {
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_2);
    spv_diagnostic diagnostic = NULL;
    const char *problem = NULL;
    spv_validator_options options = spvValidatorOptionsCreate();
    spvValidatorOptionsSetFriendlyNames(options, false); // making them takes a quarter of its time
    spv_const_binary_t binary = {module->words, module->word_count};
    if (spvValidateWithOptions(context, options, &binary, &diagnostic) != SPV_SUCCESS) {
        const char *message = diagnostic ? diagnostic->error : "the validator gives no reason";
        problem = arena_copy_text(arena, message, strcspn(message, "\n"));
    }
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(options);
    spvContextDestroy(context);
    return problem;
}

static const char *verify(const IrFunction *function, Arena *arena) {
    const char *problem = ir_verify_function(function, arena);
    return problem ? problem : ir_verify_structure(function);
}

static const char *verify_all(const IrLowering *lowering) {
    const char *problem = NULL;
    VEC_EACH (variant, lowering->variants.list)
        if (!problem) problem = verify(variant->function, lowering->arena);
    VEC_EACH (routine, lowering->routines)
        if (!problem) problem = verify(*routine, lowering->arena);
    return problem;
}

// Our own verifiers stand in for the validator where that would take most of the time.
static const char *find_flaw(const IrLowering *lowering, SpirvOptions options, const SpirvModule *module) {
    uint32_t block_count = 0;
    IR_EACH_BLOCK (block, lowering->kernel->function) block_count++;
    bool is_large = block_count > MOST_VALIDATED_BLOCKS || module->word_count > MOST_VALIDATED_WORDS;
    const char *problem = is_large || options.checks_all ? verify_all(lowering) : NULL;
    return problem || (is_large && !options.checks_all) ? problem : validate(lowering->arena, module);
}

static bool is_within(const IrKernel *kernel, Diagnostics *diagnostics, uint32_t count, uint32_t limit,
                      const char *things) {
    if (count > limit)
        ir_report_error(kernel->function->module, diagnostics, DIAGNOSTIC_TOO_LARGE, kernel->location,
                        "kernel %s has %u %s, and the limit of SPIR-V is %u; split it", kernel->name, count, things,
                        limit);
    return count <= limit;
}

static bool write_module(SpirvWriter *writer, SpirvOptions options, Diagnostics *diagnostics, SpirvModule *module) {
    const IrKernel *kernel = writer->lowering->kernel;
    SpirvWords code = spirv_emit_module(writer);
    if (!is_within(kernel, diagnostics, writer->last_id, MOST_IDS, "values") ||
        !is_within(kernel, diagnostics, writer->variable_count, MOST_LOCAL_VARIABLES, "variables") ||
        !is_within(kernel, diagnostics, writer->longest_instruction, MOST_WORDS, "words in one instruction"))
        return false;
    module->interface = describe_kernel(writer);
    const char *problem = attach_interface(kernel->arena, code, module);
    if (!problem) problem = find_flaw(writer->lowering, options, module);
    if (problem) {
        ir_report_error(kernel->function->module, diagnostics, DIAGNOSTIC_INVALID_MODULE, kernel->location,
                        "cil2spv made an invalid module for kernel %s, which is a bug in cil2spv: %s", kernel->name,
                        problem);
    }
    return !problem;
}

bool spirv_compile_kernel(IrKernel *kernel, IrVariants variants, SpirvOptions options, Diagnostics *diagnostics,
                          SpirvModule *module) {
    *module = (SpirvModule){0};
    IrLowering lowering;
    if (!ir_lower_kernel(kernel, variants, diagnostics, &lowering)) return false;

    Arena scratch = {0};
    SpirvWriter writer = {
        .arena = &scratch,
        .lowering = &lowering,
        .is_strict = !(kernel->flags & C2S_KERNEL_FAST_MATH),
        .has_debug_info = options.debug_info,
    };
    bool succeeded = write_module(&writer, options, diagnostics, module);
    arena_free(&scratch);
    return succeeded;
}

const char *spirv_disassemble(Arena *arena, const SpirvModule *module) {
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_2);
    uint32_t options = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_text text = NULL;
    spvBinaryToText(context, module->words, module->word_count, options, &text, NULL);
    const char *copy = text ? arena_copy_text(arena, text->str, text->length) : "";
    spvTextDestroy(text);
    spvContextDestroy(context);
    return copy;
}
