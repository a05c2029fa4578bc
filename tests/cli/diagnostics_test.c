// Each line of the Errors fixture that ends in a comment such as "// C2S0104" must get that error, once, and no other
// line any. A line that ends in "// note" must be named by a note.
#include "backend-spirv/backend.h"
#include "frontend-cil/frontend.h"
#include "frontend-cil/metadata/image.h"
#include "tests/cli/harness.h"

CLI_SUITE(diagnostics);

static NameList split_lines(const char *text) {
    NameList lines = {0};
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        VEC_PUSH(test_arena(), lines, arena_copy_text(test_arena(), text, (size_t)(end - text)));
    return lines;
}

static unsigned count_reports(NameList reports, const char *place, const char *kind) {
    unsigned count = 0;
    VEC_EACH (report, reports) count += strstr(*report, place) && strstr(*report, kind);
    return count;
}

// Returns the number of errors that the file expects.
static unsigned check_source(NameList reports, const char *name) {
    const char *path = source_path(arena_format(test_arena(), "tests/cli/fixtures/Errors/%s", name));
    NameList lines = split_lines((const char *)read_file(path).at);
    unsigned expected = 0;
    for (uint32_t i = 0; i < lines.count; i++) {
        const char *place = arena_format(test_arena(), "/%s(%u,", name, i + 1);
        const char *code = strstr(lines.items[i], " // C2S");
        unsigned errors = count_reports(reports, place, "): error ");
        cr_expect_eq(errors, code != NULL, "%s(%u) has %u errors", name, i + 1, errors);
        if (code)
            cr_expect_eq(count_reports(reports, place, arena_format(test_arena(), "error %s:", code + 4)), 1,
                         "%s(%u) lacks %s", name, i + 1, code + 4);
        if (strstr(lines.items[i], " // note"))
            cr_expect_gt(count_reports(reports, place, "): note: "), 0, "%s(%u) has no note", name, i + 1);
        expected += code != NULL;
    }
    return expected;
}

Test(diagnostics, every_error_stands_once_at_its_line) {
    Outcome outcome = RUN(copy_fixture("Errors"));
    NameList reports = split_lines(outcome.errors);
    unsigned expected = check_source(reports, "Declarations.cs") + check_source(reports, "Bodies.cs") +
                        check_source(reports, "Groups.cs") + check_source(reports, "Objects.cs");
    cr_assert_eq(count_reports(reports, "", "error C2S"), expected, "%s", outcome.errors);
    cr_assert_eq(outcome.status, CLI_BAD_INPUT);
    cr_assert_not(file_exists("Cli.Errors.spv"));
}

static NameList report_on_kernel(Outcome outcome, const char *kernel) {
    NameList lines = split_lines(outcome.errors), found = {0};
    for (uint32_t i = 0; i < lines.count; i++) {
        if (strstr(lines.items[i], "error C2S")) found.count = 0;
        VEC_PUSH(test_arena(), found, lines.items[i]);
        if (strstr(lines.items[i], arena_format(test_arena(), "called from kernel %s", kernel))) return found;
    }
    cr_assert_fail("nothing leads to %s in: %s", kernel, outcome.errors);
    return found;
}

Test(diagnostics, notes_lead_back_to_the_kernel) {
    const char *assembly = copy_fixture("Errors");
    NameList lines = report_on_kernel(RUN(assembly), "Bodies.ReadsFile");
    cr_assert_eq(lines.count, 3);
    cr_assert(strstr(lines.items[0], "error C2S0104: File.ReadAllText needs the operating system"), "%s",
              lines.items[0]);
    cr_assert(strstr(lines.items[1], "note: called from Bodies.Middle"), "%s", lines.items[1]);
    NameList joined = report_on_kernel(RUN(assembly, "--one-line"), "Bodies.ReadsFile");
    cr_assert_str_eq(joined.items[0],
                     arena_format(test_arena(), "%s <- %s <- %s", lines.items[0], lines.items[1], lines.items[2]));
}

Test(diagnostics, without_symbols_errors_name_the_method_and_offset) {
    const char *assembly = copy_fixture("Errors");
    cr_assert_null(file_remove("Cli.Errors.pdb"));
    NameList lines = report_on_kernel(RUN(assembly), "Bodies.ReadsFile");
    cr_assert(strstr(lines.items[0], "Cli.Errors.dll: error C2S0104") &&
                  strstr(lines.items[0], "(in Bodies.Inner at IL_"),
              "%s", lines.items[0]);
}

Test(diagnostics, endless_instantiation_is_cut_short) {
    expect_one_error(RUN(copy_fixture("Endless"), "-o", "out"), "error C2S0201");
}

Test(diagnostics, damaged_code_is_reported) {
    const char *assembly = copy_fixture("Sample");
    Diagnostics diagnostics = {.arena = test_arena()};
    CilProgram *program = cil_open_program(test_arena(), &diagnostics, assembly, NULL, 0);
    CilMethod *kernel = cil_find_methods(cil_find_type(program->main, "Kernels"), "Twice").items[0];
    ptrdiff_t offset = cil_method_body(kernel)->code - cil_assembly_image(program->main)->file.at;
    cil_close_program(program);
    Cursor file = read_file(assembly);
    ((uint8_t *)file.at)[offset] = 0xEE; // no opcode
    write_file(assembly, file.at, file.left);
    expect_one_error(RUN(assembly), "error C2S0006");
}

// No input can give this error, so the test breaks the IR.
Test(diagnostics, an_invalid_module_is_refused) {
    Diagnostics diagnostics = {.arena = test_arena()};
    CilProgram *program = cil_open_program(test_arena(), &diagnostics, copy_fixture("Sample"), NULL, 0);
    CilKernelList kernels = cil_find_kernels(program, &diagnostics);
    IrKernel *kernel = cil_import_kernel(cil_create_importer(program, &diagnostics), kernels.items, test_arena());
    IR_EACH_BLOCK (block, kernel->function)
        IR_EACH_VALUE (value, block)
            if (value->op == IR_STORE) ir_operand(value, 1)->op = IR_FMUL;
    SpirvModule module;
    cr_assert_not(spirv_compile_kernel(kernel, ir_keep_general(kernel), (SpirvOptions){0}, &diagnostics, &module));
    cr_assert(strstr(diagnostics.text.items, "error C2S0901"), "%s", diagnostics.text.items);
    cil_close_program(program);
}

Test(diagnostics, every_code_is_documented) {
    const int codes[] = {
#define DIAGNOSTIC(name, number) number,
#include "support/diagnostics.def"
#undef DIAGNOSTIC
    };
    const char *manual = (const char *)read_file(source_path("docs/diagnostics.md")).at;
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        cr_expect_eq(count_occurrences(manual, arena_format(test_arena(), "\n| C2S%04d |", codes[i])), 1, "C2S%04d",
                     codes[i]);
}
