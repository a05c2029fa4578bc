// Finding and opening assemblies, the framework and symbols.
#include "tests/frontend-cil/fixture.h"

#include <stdlib.h>

static Fixture fixture;

static void close_fixture(void) { fixture_close(&fixture); }

TestSuite(assemblies, .fini = close_fixture);

static void expect_refusal(const char *path, const char *reference, const char *code, const char *reason) {
    cr_assert_null(fixture_try_open(&fixture, path, reference));
    const char *text = fixture.diagnostics.text.items;
    cr_expect(strstr(text, path) == text && strstr(text, code) && strstr(text, reason), "%s", text);
    cr_expect_str_eq(strchr(text, '\n'), "\n", "more than one line: %s", text);
}

static const char *copy_file(const char *path, const char *name) {
    return fixture_write(&fixture, name, fixture_read(&fixture, path));
}

static const char *find_framework_file(const char *assembly) {
    return cil_find_assembly(fixture_open(&fixture, LIBRARY_ASSEMBLY, NULL), assembly)->path;
}

Test(assemblies, a_file_that_is_no_assembly_gets_one_line) {
    expect_refusal(ORACLE_ANSWERS "/absent.dll", NULL, "C2S0001", "No such file");
    expect_refusal(ORACLE_ANSWERS, NULL, "C2S0001", "directory");
    expect_refusal(fixture_write(&fixture, "empty.dll", (FileCopy){0}), NULL, "C2S0002", "empty");
    expect_refusal(file_find_program(&fixture.arena, "dotnet"), NULL, "C2S0002", "not a .NET assembly");
    expect_refusal(ORACLE_SYMBOLS, NULL, "C2S0002", "not a .NET assembly");
    expect_refusal(ORACLE_REFERENCE_ASSEMBLY, NULL, "C2S0002", "reference assembly");
    expect_refusal(LIBRARY_ASSEMBLY, "absent", "C2S0001", "the reference absent does not exist");

    FileCopy copy = fixture_read(&fixture, LIBRARY_ASSEMBLY);
    CilImage image;
    cr_assert_null(cil_read_image(copy.bytes, copy.size, &image));
    memset(copy.bytes + image.directories_offset + CIL_DIRECTORY_CLI * sizeof(CilDirectory), 0, sizeof(CilDirectory));
    expect_refusal(fixture_write(&fixture, "native.dll", copy), NULL, "C2S0002", "native");
    copy.size--;
    expect_refusal(fixture_write(&fixture, "short.dll", copy), NULL, "C2S0002", "truncated");
}

Test(assemblies, references_leave_out_the_framework) {
    CilProgram *program = fixture_open(&fixture, ORACLE_ASSEMBLY, NULL);
    CilAssembly **references = NULL;
    cr_assert_eq(cil_list_references(program->main, &references), 1);
    cr_expect_str_eq(references[0]->name, "StandardLibrary");
    cr_expect_eq(cil_list_references(references[0], &references), 0);
    cr_expect(!program->main->is_framework && cil_find_assembly(program, "netstandard")->is_framework);
}

Test(assemblies, a_missing_reference_spoils_only_what_needs_it) {
    CilProgram *program = fixture_open(&fixture, copy_file(ORACLE_ASSEMBLY, "Alone.dll"), NULL);
    CilMethod *guarded = fixture_method(&fixture, "Zoo.Code", "Guarded");
    cr_expect_null(guarded->parameters.items[0]->problem.text);
    cr_expect_eq(guarded->parameters.items[1]->problem.code, DIAGNOSTIC_MISSING_REFERENCE);
    cr_expect(strstr(guarded->parameters.items[2]->problem.text, "StandardLibrary"));
    cr_expect_not_null(cil_method_body(guarded));
    CilType *holder = fixture_type(&fixture, "Zoo.Union");
    cr_expect(!cil_value_layout(holder)->fields.count && holder->problem.code == DIAGNOSTIC_MISSING_REFERENCE);
    cr_expect_eq(cil_value_layout(fixture_type(&fixture, "Zoo.OddSize"))->size, 13);
    cr_expect_null(cil_find_assembly(program, "StandardLibrary"));
}

Test(assemblies, references_are_found_by_file_or_directory) {
    const char *main = copy_file(ORACLE_ASSEMBLY, "Alone.dll");
    const char *references[] = {ORACLE_DIRECTORY, LIBRARY_ASSEMBLY, copy_file(LIBRARY_ASSEMBLY, "other/Renamed.dll")};
    for (size_t i = 0; i < COUNT_OF(references); i++)
        cr_expect(cil_find_assembly(fixture_open(&fixture, main, references[i]), "StandardLibrary"), "%zu", i);
}

Test(assemblies, reference_assemblies_are_passed_over) {
    CilProgram *program = fixture_open(&fixture, LIBRARY_ASSEMBLY, ORACLE_REFERENCE_ASSEMBLY);
    cr_expect_str_eq(cil_find_assembly(program, "MetadataOracle")->path, ORACLE_ASSEMBLY);
    program = fixture_open(&fixture, copy_file(LIBRARY_ASSEMBLY, "Alone.dll"), ORACLE_REFERENCE_ASSEMBLY);
    cr_expect_null(cil_find_assembly(program, "MetadataOracle"));
    cr_expect(strstr(program->problem.text, "reference assembly"));
}

Test(assemblies, a_self_contained_folder_holds_the_framework_and_more) {
    const char *core = copy_file(find_framework_file("System.Private.CoreLib"), "System.Private.CoreLib.dll");
    copy_file(find_framework_file("System.Runtime"), "System.Runtime.dll");
    copy_file(LIBRARY_ASSEMBLY, "StandardLibrary.dll");
    CilProgram *program = fixture_open(&fixture, copy_file(ORACLE_ASSEMBLY, "App.dll"), NULL);
    cr_expect_str_eq(cil_primitive_type(program, CIL_I4)->assembly->path, core);
    cr_expect(cil_find_assembly(program, "System.Runtime")->is_framework);
    cr_expect_not(cil_find_assembly(program, "StandardLibrary")->is_framework);
}

Test(assemblies, the_framework_wins_over_a_local_copy) {
    const char *shared = find_framework_file("System.Memory");
    copy_file(shared, "System.Memory.dll");
    CilProgram *program = fixture_open(&fixture, copy_file(LIBRARY_ASSEMBLY, "Library.dll"), NULL);
    cr_expect_str_eq(cil_find_assembly(program, "System.Memory")->path, shared);
}

// Each stand-in is empty, so the error names the one that was chosen.
Test(assemblies, the_highest_patch_of_the_targeted_version_is_chosen) {
    static const char *const versions[] = {"9.0.30", "10.0.9", "10.0.10-rc.1", "10.0.10", "11.0.0", "junk"};
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        fixture_write(
            &fixture,
            arena_format(&fixture.arena, "shared/Microsoft.NETCore.App/%s/System.Private.CoreLib.dll", versions[i]),
            (FileCopy){0});
    cr_assert_eq(setenv("DOTNET_ROOT", fixture.scratch, 1), 0);
    expect_refusal(ORACLE_ASSEMBLY, NULL, "C2S0003", "/10.0.10/");
    expect_refusal(LIBRARY_ASSEMBLY, NULL, "C2S0003", "/10.0.10/");
}

static SourcePosition locate_in_copy(const char *path) {
    fixture_open(&fixture, path, NULL);
    return cil_source_position(fixture_method(&fixture, "Zoo.Code", "Guarded"), 3);
}

Test(assemblies, symbols_count_only_if_they_match) {
    const char *main = copy_file(ORACLE_ASSEMBLY, "Renamed.dll");
    SourcePosition bare = locate_in_copy(main);
    cr_expect(!bare.line && bare.il_offset == 3);
    cr_expect_str_eq(bare.file, main);
    cr_expect_str_eq(bare.method, "Code.Guarded");

    FileCopy symbols = fixture_read(&fixture, ORACLE_SYMBOLS);
    fixture_write(&fixture, "MetadataOracle.pdb", symbols);
    cr_expect_str_eq(file_name(locate_in_copy(main).file), "ZooCode.cs");

    CilMetadata metadata;
    cr_assert_null(cil_read_metadata(cursor_over(symbols.bytes, symbols.size), &metadata));
    symbols.bytes[metadata.pdb_id - symbols.bytes + 19] ^= 1;
    fixture_write(&fixture, "MetadataOracle.pdb", symbols);
    cr_expect_eq(locate_in_copy(main).line, 0);
}
