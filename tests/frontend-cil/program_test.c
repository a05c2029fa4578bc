// What the oracle cannot ask: names for people, attributes, constant tables, interning and limits.
#include "tests/frontend-cil/fixture.h"

static Fixture fixture;

static void open_oracle(void) { fixture_open(&fixture, ORACLE_ASSEMBLY, NULL); }
static void close_oracle(void) { fixture_close(&fixture); }

TestSuite(program, .init = open_oracle, .fini = close_oracle);

#define TYPES(...) ((CilTypeList){(CilType *[]){__VA_ARGS__}, sizeof((CilType *[]){__VA_ARGS__}) / sizeof(CilType *)})

static CilType *core(const char *name) { return cil_core_type(fixture.program, name); }
static CilType *primitive(CilKind kind) { return cil_primitive_type(fixture.program, kind); }

static bool has_method_shown_as(const char *display) {
    CilTypeList types = cil_list_types(fixture.program->main);
    for (uint32_t i = 0; i < types.count; i++) {
        CilMethodList methods = cil_list_methods(types.items[i]);
        for (uint32_t j = 0; j < methods.count; j++)
            if (!strcmp(cil_display_method(methods.items[j]), display)) return true;
    }
    return false;
}

Test(program, equal_things_are_one_pointer) {
    CilType *list = core("System.Collections.Generic.List`1"), *integer = primitive(CIL_I4);
    CilType *integers = cil_instantiate_type(list, TYPES(integer));
    cr_expect_eq(integer, cil_find_type(cil_find_assembly(fixture.program, "mscorlib"), "System.Int32"));
    cr_expect_eq(integers, cil_substitute_type(list, TYPES(integer), (CilTypeList){0}));
    cr_expect_eq(cil_instantiate_type(list, list->arguments), list);
    cr_expect_neq(cil_array_type(integer, 0), cil_array_type(integer, 1));
    cr_expect(list->is_open && !integers->is_open);

    CilMethod *convert = cil_find_methods(integers, "ConvertAll").items[0];
    CilMethod *closed = cil_instantiate_method(convert, TYPES(primitive(CIL_R4)));
    cr_expect(convert->is_open && !closed->is_open);
    cr_expect_eq(closed, cil_substitute_method(closed->definition, TYPES(integer), TYPES(primitive(CIL_R4))));
    cr_expect_null(cil_instantiate_method(convert, TYPES(integer, integer)));
}

Test(program, types_are_shown_as_csharp_spells_them) {
    CilType *real = primitive(CIL_R4), *text = core("System.String");
    CilType *pair = cil_instantiate_type(core("System.ValueTuple`2"), TYPES(real, text));
    cr_expect_str_eq(cil_display_type(cil_array_type(cil_array_type(real, 2), 0)), "float[][,]");
    cr_expect_str_eq(cil_display_type(cil_instantiate_type(core("System.Nullable`1"), TYPES(pair))),
                     "(float, string)?");
    cr_expect_str_eq(cil_display_type(cil_byref_type(core("System.Span`1"))), "ref Span<T>");
    CilType *inner = cil_instantiate_type(fixture_type(&fixture, "Zoo.Outer`1+Inner`1"), TYPES(real, text));
    cr_expect_str_eq(cil_display_type(inner), "Outer<float>.Inner<string>");
    CilTypeList types = cil_list_types(fixture.program->main);
    bool has_file_local = false;
    for (uint32_t i = 0; i < types.count; i++) has_file_local |= !strcmp(cil_display_type(types.items[i]), "Hidden");
    cr_expect(has_file_local);
}

Test(program, generated_methods_go_by_their_source) {
    static const char *const expected[] = {"Code.Capture<T>", "Code.Capture.lambda", "Code.Capture.Local", "Code.Code",
                                           "Program.Main",    "Program.Main.Write",  "Program.Main.lambda"};
    for (size_t i = 0; i < COUNT_OF(expected); i++) cr_expect(has_method_shown_as(expected[i]), "%s", expected[i]);
}

Test(program, attribute_arguments_are_decoded) {
    const CilAttribute *mark = cil_type_attribute(fixture_type(&fixture, "Zoo.Code"), "Zoo.MarkAttribute");
    cr_assert(mark && mark->count == 7);
    const CilAttributeValue *values = mark->values;
    cr_expect(!*values[0].name && values[0].number == -5);
    cr_expect_str_eq(values[1].text, "größe");
    cr_expect_str_eq(values[2].name, "Sizes");
    cr_expect(values[2].item_count == 2 && values[2].items[0].number == 16 && values[2].items[1].number == 8);
    cr_expect_eq(values[3].number, 1);
    cr_expect_eq(values[4].number, -2, "an enum of another assembly");
    cr_expect_str_eq(values[5].text, "Zoo.Empty");
    cr_assert_eq(values[6].item_count, 2);
    cr_expect_str_eq(values[6].items[1].text, "x");
}

Test(program, members_and_parameters_have_attributes) {
    CilField *counter = cil_list_fields(fixture_type(&fixture, "Zoo.Code")).items[0];
    cr_expect_eq(counter->type, primitive(CIL_I4), "volatile is dropped");
    cr_expect_eq(cil_field_attribute(counter, "Zoo.GenericMarkAttribute`1")->values[0].number, INT64_C(1) << 40);
    CilMethod *marked = fixture_method(&fixture, "Zoo.Code", "Marked");
    cr_expect_null(cil_method_attribute(marked, "Zoo.MarkAttribute")->values[1].text);
    cr_expect_null(cil_method_attribute(marked, "MarkAttribute"));
    cr_expect_null(cil_parameter_attribute(marked, 0, "Zoo.MarkAttribute"));
    cr_expect_eq(cil_parameter_attribute(marked, 1, "Zoo.MarkAttribute")->values[0].number, 2);
    cr_expect_str_eq(cil_parameter_name(marked, 1), "marked");
    cr_expect_str_eq(cil_parameter_name(marked, 2), "");
}

Test(program, constant_tables_have_their_bytes) {
    const int32_t table[] = {10, 20, 30};
    CilFieldList fields = cil_list_fields(fixture_type(&fixture, "<PrivateImplementationDetails>"));
    uint32_t matches = 0;
    for (uint32_t i = 0; i < fields.count; i++)
        matches += fields.items[i]->data && cil_value_layout(fields.items[i]->type)->size == sizeof table &&
                   !memcmp(fields.items[i]->data, table, sizeof table);
    cr_expect_eq(matches, 1);
}

Test(program, layouts_describe_what_they_hold) {
    const CilLayout *three =
        cil_value_layout(cil_instantiate_type(fixture_type(&fixture, "Zoo.Three`1"), TYPES(primitive(CIL_I2))));
    cr_expect(three->repeat == 3 && three->fields.count == 1 && three->alignment == 2 && !three->has_references);
    cr_expect(cil_value_layout(cil_instantiate_type(core("System.Span`1"), TYPES(primitive(CIL_I2))))->has_references);
    cr_expect(cil_value_layout(fixture_type(&fixture, "Zoo.Union"))->is_explicit);
    CilType *day = core("System.DayOfWeek");
    cr_expect(day->is_enum && day->kind == CIL_I4 && !cil_value_layout(day)->fields.count);
}

Test(program, static_interface_methods_are_dispatched) {
    CilMethod *required = fixture_method(&fixture, "Zoo.Dispatch+IStatic", "Required");
    CilMethod *optional = fixture_method(&fixture, "Zoo.Dispatch+IStatic", "Optional");
    CilType *plain = fixture_type(&fixture, "Zoo.Dispatch+Static");
    CilType *below = fixture_type(&fixture, "Zoo.Dispatch+BelowStatic");
    cr_expect_eq(cil_find_implementation(below, required)->owner, plain);
    cr_expect_eq(cil_find_implementation(below, optional)->owner, below);
    cr_expect_eq(cil_find_implementation(plain, optional), optional);
    cr_expect_null(cil_find_implementation(primitive(CIL_I4), required));
    cr_expect_eq(fixture.program->problem.code, DIAGNOSTIC_UNKNOWN_TARGET);
}

Test(program, arrays_implement_the_list_interfaces) {
    CilType *real = primitive(CIL_R4);
    CilType *list = cil_instantiate_type(core("System.Collections.Generic.IReadOnlyList`1"), TYPES(real));
    CilMethod *indexer = cil_find_methods(list, "get_Item").items[0];
    cr_expect_str_eq(cil_method_key(cil_find_implementation(cil_array_type(real, 0), indexer)),
                     "System.SZArrayHelper::get_Item[System.Single](System.Int32)");
    cr_expect_null(cil_find_implementation(cil_array_type(real, 2), indexer));
}

Test(program, generic_nesting_ends_at_a_limit) {
    CilType *deep = primitive(CIL_I4), *wide = deep;
    uint32_t depth = 0, doublings = 0;
    for (; !deep->problem.text && depth < 1000; depth++)
        deep = cil_instantiate_type(core("System.ValueTuple`1"), TYPES(deep));
    for (; !wide->problem.text && doublings < 1000; doublings++)
        wide = cil_instantiate_type(core("System.ValueTuple`2"), TYPES(wide, wide));
    cr_expect_eq(depth, 65);
    cr_expect_eq(doublings, 12);
    cr_expect_eq(cil_array_type(deep, 0)->problem.code, DIAGNOSTIC_TOO_LARGE);
}

Test(program, huge_structs_have_a_problem) {
    CilType *type = primitive(CIL_R8);
    for (int i = 0; i < 40; i++) type = cil_instantiate_type(fixture_type(&fixture, "Zoo.Three`1"), TYPES(type));
    cr_expect_eq(cil_value_layout(type)->fields.count, 0);
    cr_expect_eq(type->problem.code, DIAGNOSTIC_TOO_LARGE);
}
