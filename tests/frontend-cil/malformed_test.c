// Assemblies with cycles, false sizes and forms that C# never gives, made by changing single cells.
#include "tests/frontend-cil/fixture.h"

static Fixture fixture;
static FileCopy copy;
static CilImage image;

static void read_assembly(const char *path) {
    fixture_open(&fixture, path, NULL);
    copy = fixture_read(&fixture, path);
    cr_assert_null(cil_read_image(copy.bytes, copy.size, &image));
}

static void read_library(void) { read_assembly(LIBRARY_ASSEMBLY); }
static void close_fixture(void) { fixture_close(&fixture); }

TestSuite(malformed, .init = read_library, .fini = close_fixture);

static uint32_t row_of(const char *type) { return cil_token_row(fixture_type(&fixture, type)->token); }
static uint8_t *writable(const uint8_t *bytes) { return copy.bytes + (bytes - copy.bytes); }
static void open_copy(void) { fixture_open(&fixture, fixture_write(&fixture, "Damaged.dll", copy), NULL); }

static void write_cell(CilColumn column, uint32_t row, uint32_t cell) {
    uint8_t *bytes = writable(cil_locate_column(&image.metadata, column, row));
    for (uint32_t i = 0; i < image.metadata.column_sizes[column]; i++) bytes[i] = (uint8_t)(cell >> 8 * i);
}

static void expect_problem(const char *name, const char *reason) {
    CilType *type = fixture_type(&fixture, name);
    cr_expect_eq(cil_object_layout(type)->fields.count, 0);
    cr_assert_not_null(type->problem.text);
    cr_expect(strstr(type->problem.text, reason), "%s", type->problem.text);
}

Test(malformed, bases_in_a_cycle) {
    write_cell(TYPE_DEF_EXTENDS, row_of("Library.Middle"), row_of("Library.Leaf") << 2);
    open_copy();
    expect_problem("Library.Leaf", "derives from itself");
    cr_expect_not(cil_is_instance(fixture_type(&fixture, "Library.Leaf"), fixture_type(&fixture, "Library.Line")));
}

Test(malformed, a_type_nested_in_itself) {
    uint32_t inner = row_of("Library.Base`1+Inner`1");
    write_cell(NESTED_CLASS_ENCLOSING, cil_find_row(&image.metadata, NESTED_CLASS_NESTED, inner), inner);
    open_copy();
    cr_expect_eq(cil_list_types(fixture.program->main).items[inner - 1]->problem.code, DIAGNOSTIC_BAD_ASSEMBLY);
}

Test(malformed, a_type_reference_scoped_by_itself) {
    uint32_t row = 1;
    while (strcmp(cil_read_string(&image.metadata, TYPE_REF_NAME, row), "DateTime") != 0) row++;
    write_cell(TYPE_REF_SCOPE, row, row << 2 | 3);
    open_copy();
    expect_problem("Library.Line", "damaged");
}

Test(malformed, a_struct_within_itself) {
    uint32_t line = cil_read_list(&image.metadata, TYPE_DEF_FIELDS, row_of("Library.Line")).first;
    uint32_t point = cil_read_list(&image.metadata, TYPE_DEF_FIELDS, row_of("Library.Point")).first;
    write_cell(FIELD_SIGNATURE, point, cil_read_column(&image.metadata, FIELD_SIGNATURE, line));
    open_copy();
    expect_problem("Library.Line", "contains itself");
}

Test(malformed, a_type_spec_that_names_itself) {
    // Each begins with GENERICINST, then CLASS or VALUETYPE, then the definition.
    for (uint32_t row = 1; row <= image.metadata.row_counts[TABLE_TYPE_SPEC]; row++) {
        Cursor blob = cil_read_blob(&image.metadata, TYPE_SPEC_SIGNATURE, row);
        if (blob.left > 2) writable(blob.at)[2] = (uint8_t)(row << 2 | 2);
    }
    open_copy();
    expect_problem("Library.Middle", "damaged");
}

Test(malformed, a_body_that_runs_past_the_file) {
    uint32_t row = cil_token_row(fixture_method(&fixture, "Library.Leaf", "Sum")->token);
    uint8_t *header = writable(cil_read_at_rva(&image, cil_read_column(&image.metadata, METHOD_DEF_RVA, row)).at);
    memset(header + 4, 0xFF, 4);
    open_copy();
    cr_expect_null(cil_method_body(fixture_method(&fixture, "Library.Leaf", "Sum")));
    cr_expect_eq(fixture.program->problem.code, DIAGNOSTIC_INVALID_IL);
}

Test(malformed, a_declared_size_of_4_gib) {
    read_assembly(ORACLE_ASSEMBLY);
    write_cell(CLASS_LAYOUT_SIZE, cil_find_row(&image.metadata, CLASS_LAYOUT_PARENT, row_of("Zoo.OddSize")),
               UINT32_MAX);
    open_copy();
    expect_problem("Zoo.OddSize", "larger than");
}

Test(malformed, forwarders_in_a_cycle) {
    read_assembly(cil_find_assembly(fixture.program, "netstandard")->path);
    uint32_t own_name = cil_read_column(&image.metadata, ASSEMBLY_NAME, 1);
    for (uint32_t row = 1; row <= image.metadata.row_counts[TABLE_ASSEMBLY_REF]; row++)
        write_cell(ASSEMBLY_REF_NAME, row, own_name);
    open_copy();
    cr_expect_null(cil_find_type(fixture.program->main, "System.Int32"));
    cr_expect(strstr(fixture.program->problem.text, "forwarder"));
}

Test(malformed, unsorted_tables_are_refused) {
    read_assembly(ORACLE_ASSEMBLY);
    write_cell(NESTED_CLASS_NESTED, 1, image.metadata.row_counts[TABLE_TYPE_DEF]);
    const uint8_t *counts = image.metadata.rows[TABLE_MODULE];
    for (uint32_t table = 0; table < TABLE_COUNT; table++) counts -= image.metadata.row_counts[table] ? 4 : 0;
    memset(writable(counts - 8), 0, 8); // the mask of sorted tables
    cr_expect(strstr(cil_read_image(copy.bytes, copy.size, &image), "unsorted"));
}

Test(malformed, a_size_of_clauses_that_leaves_out_their_header) {
    read_assembly(ORACLE_ASSEMBLY);
    CilMethod *method = fixture_method(&fixture, "Zoo.Code", "Guarded");
    uint32_t count = cil_method_body(method)->clause_count;
    CilRawBody raw;
    cr_assert(cil_read_raw_body(&image, cil_token_row(method->token), &raw));
    writable(raw.sections.at)[1] -= 4;
    open_copy();
    cr_expect_eq(cil_method_body(fixture_method(&fixture, "Zoo.Code", "Guarded"))->clause_count, count);
}

// As when MoreCovariant was built before Covariant had its override.
Test(malformed, a_covariant_override_of_an_older_slot_fills_the_newer_too) {
    read_assembly(ORACLE_ASSEMBLY);
    uint32_t root = cil_token_row(fixture_method(&fixture, "Zoo.Dispatch+Root", "Run")->token);
    write_cell(METHOD_IMPL_DECLARATION,
               cil_find_row(&image.metadata, METHOD_IMPL_CLASS, row_of("Zoo.Dispatch+MoreCovariant")), root << 1);
    open_copy();
    CilMethod *newest = fixture_method(&fixture, "Zoo.Dispatch+MoreCovariant", "Run");
    cr_expect_eq(cil_find_implementation(newest->owner, fixture_method(&fixture, "Zoo.Dispatch+Covariant", "Run")),
                 newest);
}

Test(malformed, signatures_that_the_grammar_forbids) {
    // A field of type void, void[], ref int[], and one with a method's signature.
    static const uint8_t forbidden[][4] = {{6, 1}, {6, 0x1D, 1}, {6, 0x1D, 0x10, 8}, {0, 0, 8}};
    uint32_t row = cil_read_list(&image.metadata, TYPE_DEF_FIELDS, row_of("Library.Base`1+Inner`1")).first;
    for (size_t i = 0; i < COUNT_OF(forbidden); i++) {
        memcpy(writable(cil_read_blob(&image.metadata, FIELD_SIGNATURE, row).at), forbidden[i], sizeof *forbidden);
        open_copy();
        CilFieldList fields = cil_list_fields(fixture_type(&fixture, "Library.Base`1+Inner`1"));
        cr_expect_eq(fields.items[0]->type->problem.code, DIAGNOSTIC_BAD_ASSEMBLY, "%zu", i);
    }
}

Test(malformed, tokens_of_the_wrong_kind) {
    CilMethod *context = fixture_method(&fixture, "Library.Leaf", "Sum");
    static const uint32_t tokens[] = {0, 0x02000000, 0x02FFFFFF, 0x06FFFFFF, 0x0AFFFFFF, 0x2BFFFFFF, 0x70FFFFFF, ~0U};
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        cr_expect_eq(cil_classify_token(context, tokens[i]), CIL_TOKEN_INVALID);
        cr_expect_null(cil_resolve_type(context, tokens[i]));
        cr_expect_null(cil_resolve_field(context, tokens[i]));
        cr_expect_null(cil_resolve_method(context, tokens[i]));
        cr_expect_null(cil_resolve_string(context, tokens[i], &(uint32_t){0}));
    }
    cr_expect_null(cil_resolve_field(context, context->token));
}
