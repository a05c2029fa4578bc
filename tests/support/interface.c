// Interfaces in modules: the round trip, damage, validation and JSON.
#include "support/interface.h"

#include <criterion/criterion.h>
#include <spirv-tools/libspirv.h>
#include <stdlib.h>
#include <string.h>

static const char empty_kernel[] =
    "OpCapability Shader\n OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %main \"main\"\n OpExecutionMode %main LocalSize 1 1 1\n"
    "OpName %main \"main\"\n %void = OpTypeVoid\n %type = OpTypeFunction %void\n"
    "%main = OpFunction %void None %type\n %start = OpLabel\n OpReturn\n OpFunctionEnd\n";

// One row of each table, and the interface that points to them.
typedef struct Sample {
    c2s_interface interface;
    c2s_path path;
    c2s_buffer buffer;
    c2s_access access;
    c2s_type type;
    c2s_argument argument;
    c2s_expression expression;
    c2s_guard guard;
    c2s_variant variant;
    c2s_site site;
    c2s_need need;
    c2s_dependency dependency;
    c2s_binding binding;
} Sample;

static void make_sample(Sample *sample) {
    *sample = (Sample){
        .path = {"x", "System.Int32[]", "", C2S_PATH_PARAMETER, C2S_NONE, 3, 0},
        .buffer = {"", "", "System.Int32", C2S_BUFFER_ELEMENTS, 0, 4, 4, 0, 1},
        .access = {C2S_ACCESS_READ, 0, 4},
        .type = {"Shape", 1, 1},
        .argument = {C2S_ARGUMENT_ADDRESS, 0, 0, 8, 8},
        .expression = {INT64_MIN, C2S_EXPRESSION_CONSTANT, 0, 0},
        .guard = {C2S_GUARD_ALIGNED, 0, 16},
        .variant = {"main", {64, 2, 1}, {256, 2, 1}, 0, 0},
        .site = {"System.Exception", "\"\\\n\xC3\xA9\xFF", "A.cs", "A.F", 12, 34},
        .need = {"A.cs", 13, C2S_FEATURE_STORAGE16},
        .dependency = {"A", {0xAB, [15] = 1}},
        .binding = {"A::G()", 0},
    };
    sample->interface = (c2s_interface){
        .name = "A.F",
        .key = "A::F(System.Int32)",
        .rank = 2,
        .index_sizes = {4, 8},
        .block_size = 32,
        .push_size = 16,
        .paths = &sample->path,
        .path_count = 1,
        .buffers = &sample->buffer,
        .buffer_count = 1,
        .accesses = &sample->access,
        .access_count = 1,
        .types = &sample->type,
        .type_count = 1,
        .arguments = &sample->argument,
        .argument_count = 1,
        .expressions = &sample->expression,
        .expression_count = 1,
        .guards = &sample->guard,
        .guard_count = 1,
        .variants = &sample->variant,
        .variant_count = 1,
        .sites = &sample->site,
        .site_count = 1,
        .needs = &sample->need,
        .need_count = 1,
        .dependencies = &sample->dependency,
        .dependency_count = 1,
        .bindings = &sample->binding,
        .binding_count = 1,
        .constants = (const uint8_t *)"\0\xFE",
        .constant_size = 2,
    };
}

static uint32_t *make_module(const c2s_interface *interface, size_t *word_count) {
    spv_context tools = spvContextCreate(SPV_ENV_VULKAN_1_2);
    spv_binary binary = NULL;
    cr_assert_eq(spvTextToBinary(tools, empty_kernel, strlen(empty_kernel), &binary, NULL), SPV_SUCCESS);
    uint32_t *words = interface_attach(interface, binary->code, binary->wordCount, word_count);
    cr_assert_eq(spvValidateBinary(tools, words, *word_count, NULL), SPV_SUCCESS);
    spvBinaryDestroy(binary);
    spvContextDestroy(tools);
    return words;
}

static char *print_json(const c2s_interface *interface) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    interface_write_json(interface, file);
    fclose(file);
    return text;
}

static const char *find_refusal(const uint32_t *words, size_t word_count) {
    c2s_interface *interface = NULL;
    const char *reason = NULL;
    InterfaceResult result = interface_read(words, word_count, &interface, &reason);
    free(interface);
    return result == INTERFACE_REFUSED ? reason : NULL;
}

Test(interface, survives_the_round_trip_at_any_size) {
    enum { LARGEST = 300001 };
    uint8_t *constants = malloc(LARGEST);
    for (uint32_t i = 0; i < LARGEST; i++) constants[i] = (uint8_t)(i % 251);
    const uint32_t sizes[] = {0, 1, 2, 3, LARGEST};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        Sample sample;
        make_sample(&sample);
        sample.interface.constants = constants;
        sample.interface.constant_size = sizes[i];
        size_t word_count = 0;
        uint32_t *words = make_module(&sample.interface, &word_count);
        c2s_interface *decoded = NULL;
        cr_assert_eq(interface_read(words, word_count, &decoded, &(const char *){NULL}), INTERFACE_READ);
        free(words);
        char *before = print_json(&sample.interface);
        char *after = print_json(decoded);
        cr_assert(!strcmp(before, after));
        free(before);
        free(after);
        free(decoded);
    }
    free(constants);
}

Test(interface, every_truncation_and_every_flipped_bit_is_refused) {
    Sample sample;
    make_sample(&sample);
    size_t word_count = 0;
    uint32_t *words = make_module(&sample.interface, &word_count);
    size_t accepted = 0;
    for (size_t count = 0; count < word_count; count++) accepted += !find_refusal(words, count);
    for (size_t bit = 0; bit < 32 * word_count; bit++) {
        words[bit / 32] ^= 1U << bit % 32;
        accepted += !find_refusal(words, word_count);
        words[bit / 32] ^= 1U << bit % 32;
    }
    cr_assert(!accepted && !find_refusal(words, word_count));

    char *seal = (char *)words;
    while (memcmp(seal, "format 0", 8) != 0) seal++;
    seal[8] = '9';
    cr_assert(strstr(find_refusal(words, word_count), "another format version"));
    free(words);
}

Test(interface, numbers_out_of_range_are_refused) {
    Sample sample;
    const struct {
        uint32_t *field, value;
    } changes[] = {
        {&sample.interface.rank, 3},
        {&sample.interface.push_size, 12},
        {&sample.interface.block_size, 8},
        {&sample.interface.variant_count, 0},
        {&sample.path.parent, 0},
        {&sample.path.kind, C2S_PATH_FIELD},
        {&sample.path.kind, 99},
        {&sample.buffer.path, C2S_NONE},
        {&sample.buffer.alignment, 3},
        {&sample.buffer.first_access, UINT32_MAX},
        {&sample.access.offset, 1},
        {&sample.argument.source, 1},
        {&sample.argument.offset, 32},
        {&sample.argument.offset, 4},
        {&sample.argument.size, 0},
        {&sample.expression.kind, C2S_EXPRESSION_ADD},
        {&sample.expression.kind, C2S_EXPRESSION_INDEX},
        {&sample.expression.kind, C2S_EXPRESSION_ARGUMENT},
        {&sample.guard.b, 0},
        {&sample.guard.kind, C2S_GUARD_LESS},
        {&sample.variant.guard_count, 1},
        {&sample.variant.items_per_group[2], 0},
        {&sample.need.feature, C2S_FEATURE_COUNT},
        {&sample.binding.path, C2S_NONE},
    };
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++) {
        make_sample(&sample);
        *changes[i].field = changes[i].value;
        size_t word_count = 0;
        uint32_t *words = make_module(&sample.interface, &word_count);
        cr_assert(find_refusal(words, word_count), "change %zu", i);
        free(words);
    }
}

Test(interface, json_names_kinds_and_escapes_texts) {
    Sample sample;
    make_sample(&sample);
    char *json = print_json(&sample.interface);
    const char *const expected[] = {
        "{\n  \"format\": 1,\n  \"name\": \"A.F\",\n",
        "{\"kind\": \"parameter\", \"name\": \"x\", \"type\": \"System.Int32[]\", \"owner\": \"\", \"parent\": null,",
        "\"value\": -9223372036854775808,",
        "\"group_size\": [64, 2, 1],",
        "\"message\": \"\\\"\\\\\\u000a\xC3\xA9\\ufffd\",",
        "\"mvid\": \"ab000000000000000000000000000001\"}\n  ],",
        "\"constants\": \"00fe\"\n}\n",
    };
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) cr_assert(strstr(json, expected[i]), "%s", json);
    free(json);
}
