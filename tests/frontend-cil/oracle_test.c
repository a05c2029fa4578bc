// Answers the questions on the sheets that oracle/ writes, and compares with what .NET said.
#include "frontend-cil/metadata/instruction.h"
#include "tests/frontend-cil/fixture.h"

#include <stdlib.h>

enum { FIELD_LIMIT = 32, REPORT_LIMIT = 20 };

typedef struct Exam {
    Fixture fixture;
    CilAssembly *assembly;
    VEC(CilType *) types;
    char **operands;
    uint32_t operand_count;
    Text answer;
} Exam;

#define SAY(exam, ...) text_append(&(exam)->fixture.arena, &(exam)->answer, __VA_ARGS__)

static uint32_t number_at(const Exam *exam, uint32_t position) {
    return (uint32_t)strtoul(exam->operands[position], NULL, 10);
}

static CilType *type_at(const Exam *exam, uint32_t position) { return exam->types.items[number_at(exam, position)]; }

static void *require(const Exam *exam, const void *result) {
    if (!result) cr_assert_fail("%s: %s", exam->operands[0], exam->fixture.program->problem.text);
    return (void *)result;
}

static CilMethod *method_at(const Exam *exam, uint32_t position) {
    return require(exam, cil_method_definition(exam->assembly, number_at(exam, position)));
}

static void say_types(Exam *exam, CilTypeList types) {
    SAY(exam, "(");
    for (uint32_t i = 0; i < types.count; i++) SAY(exam, i ? ",%s" : "%s", cil_type_name(types.items[i]));
    SAY(exam, ")");
}

// ---- Tables, bodies and lines

static void answer_assembly(Exam *exam) {
    exam->assembly = require(exam, cil_find_assembly(exam->fixture.program, exam->operands[0]));
    for (size_t i = 0; i < sizeof exam->assembly->mvid; i++) SAY(exam, "%02X", exam->assembly->mvid[i]);
}

static void answer_table(Exam *exam) {
    const CilMetadata *metadata = &cil_assembly_image(exam->assembly)->metadata;
    SAY(exam, "%u %u", metadata->row_counts[number_at(exam, 0)], metadata->row_sizes[number_at(exam, 0)]);
}

static void answer_resource(Exam *exam) {
    const CilImage *image = cil_assembly_image(exam->assembly);
    Cursor content = cil_read_resource(image, number_at(exam, 0));
    SAY(exam, "%s %zu %u", cil_read_string(&image->metadata, MANIFEST_RESOURCE_NAME, number_at(exam, 0)), content.left,
        cursor_peek_u8(content));
}

static void answer_fields(Exam *exam) {
    CilFieldList fields = cil_list_fields(require(exam, cil_find_type(exam->assembly, exam->operands[0])));
    for (uint32_t i = 0; i < fields.count; i++)
        SAY(exam, " %s %s;", cil_type_name(fields.items[i]->type), fields.items[i]->name);
}

static void answer_signature(Exam *exam) {
    const CilMethod *method = method_at(exam, 0);
    SAY(exam, "%s %s", cil_type_name(method->result), method->name);
    say_types(exam, method->parameters);
}

static void answer_body(Exam *exam) {
    const CilBody *body = require(exam, cil_method_body(method_at(exam, 0)));
    CilInstruction instruction = {0};
    while (cil_decode_instruction(body->code, body->size, instruction.next, &instruction)) continue;
    SAY(exam, "%u %u ", instruction.next, body->max_stack);
    say_types(exam, body->locals);
    for (const CilClause *clause = body->clauses; clause && clause < body->clauses + body->clause_count; clause++) {
        SAY(exam, " %d:%u+%u,%u+%u,", (int)clause->kind, clause->try_start, clause->try_end - clause->try_start,
            clause->handler_start, clause->handler_end - clause->handler_start);
        if (clause->caught)
            SAY(exam, "%s", cil_type_name(clause->caught));
        else
            SAY(exam, "%u", clause->filter_start);
    }
}

static void answer_line(Exam *exam) {
    SourcePosition position = cil_source_position(method_at(exam, 0), number_at(exam, 1));
    SAY(exam, "%s(%u,%u)", position.file, position.line, position.column);
}

static void answer_opcode(Exam *exam) {
    static const char *const flows[] = {"next", "prefix", "jump", "branch", "switch", "end"};
    uint32_t encoding = number_at(exam, 0);
    const uint8_t code[16] = {(uint8_t)(encoding >> 8), (uint8_t)encoding};
    CilInstruction instruction;
    cr_assert(cil_decode_instruction(code, sizeof code, encoding <= 0xFF, &instruction));
    SAY(exam, "%s %u %d %d %s", cil_opcode_name((CilOpcode)encoding), instruction.next - instruction.offset,
        instruction.pops, instruction.pushes, flows[instruction.flow]);
}

static void answer_token(Exam *exam) {
    CilMethod *context = method_at(exam, 0);
    uint32_t token = number_at(exam, 1), length = 0;
    if (cil_token_table(token) == TABLE_USER_STRING) {
        const uint8_t *text = require(exam, cil_resolve_string(context, token, &length));
        for (uint32_t i = 0; i < length && i < 8; i++) SAY(exam, "%02X%02X", text[2 * i + 1], text[2 * i]);
    } else if (cil_classify_token(context, token) == CIL_TOKEN_TYPE) {
        SAY(exam, "%s", cil_type_name(require(exam, cil_resolve_type(context, token))));
    } else if (cil_classify_token(context, token) == CIL_TOKEN_FIELD) {
        const CilField *field = require(exam, cil_resolve_field(context, token));
        SAY(exam, "%s %s::%s", cil_type_name(field->type), cil_type_name(field->owner), field->name);
    } else {
        CilMethod *method = require(exam, cil_resolve_method(context, token));
        SAY(exam, "%s %u", cil_method_key(method), cil_token_row(method->token));
    }
}

// ---- Types

static void number_type(Exam *exam, CilType *type) {
    VEC_PUSH(&exam->fixture.arena, exam->types, require(exam, type));
    SAY(exam, "%s", cil_type_name(type));
}

static void answer_find(Exam *exam) {
    CilAssembly *assembly = require(exam, cil_find_assembly(exam->fixture.program, exam->operands[0]));
    number_type(exam, cil_find_type(assembly, exam->operands[1]));
}

static void answer_array(Exam *exam) { number_type(exam, cil_array_type(type_at(exam, 0), number_at(exam, 1))); }

static void answer_instantiate(Exam *exam) {
    CilType *arguments[FIELD_LIMIT];
    for (uint32_t i = 1; i < exam->operand_count; i++) arguments[i - 1] = type_at(exam, i);
    number_type(exam, cil_instantiate_type(type_at(exam, 0), (CilTypeList){arguments, exam->operand_count - 1}));
}

static void answer_qualified(Exam *exam) { SAY(exam, "%s", cil_qualified_type_name(type_at(exam, 0))); }
static void answer_size(Exam *exam) { SAY(exam, "%u", cil_value_layout(type_at(exam, 0))->size); }
static void answer_is(Exam *exam) { SAY(exam, "%d", cil_is_instance(type_at(exam, 0), type_at(exam, 1))); }

static void answer_offsets(Exam *exam) {
    CilType *type = type_at(exam, 0);
    CilFieldList fields = cil_object_layout(type)->fields;
    for (uint32_t i = 0; i < fields.count; i++) SAY(exam, " %s@%u", fields.items[i]->name, fields.items[i]->offset);
    if (type->problem.text) SAY(exam, "%s", type->problem.text);
}

static CilMethod *find_implementation(const Exam *exam) {
    const CilType *owner = type_at(exam, 1);
    CilMethod *method = require(exam, cil_method_definition(owner->assembly, number_at(exam, 2)));
    return cil_find_implementation(type_at(exam, 0), cil_substitute_method(method, owner->arguments, (CilTypeList){0}));
}

static void answer_implement(Exam *exam) {
    CilMethod *found = find_implementation(exam);
    if (found)
        SAY(exam, "%s::%s %u", cil_type_name(found->owner), found->name, found->token);
    else
        SAY(exam, "%s", exam->fixture.program->problem.text);
}

static void answer_call(Exam *exam) {
    const CilMethod *found = find_implementation(exam);
    SAY(exam, "%u", found ? found->token : 0);
}

// ---- Sheets

static void answer_question(Exam *exam, const char *question) {
#define QUESTION(name)                                                                                                 \
    { #name, answer_##name }
    static const struct {
        const char *name;
        void (*answer)(Exam *);
    } questions[] = {QUESTION(assembly),  QUESTION(table),    QUESTION(resource), QUESTION(fields),
                     QUESTION(signature), QUESTION(body),     QUESTION(line),     QUESTION(opcode),
                     QUESTION(token),     QUESTION(find),     QUESTION(array),    QUESTION(instantiate),
                     QUESTION(qualified), QUESTION(size),     QUESTION(is),       QUESTION(offsets),
                     QUESTION(call),      QUESTION(implement)};
    exam->answer.count = 0;
    SAY(exam, "%s", "");
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        if (!strcmp(questions[i].name, question)) questions[i].answer(exam);
}

// Cuts the line at `*rest` into fields, and moves to the next line.
static uint32_t split_line(char **rest, char **fields) {
    uint32_t count = 0;
    for (char separator = '\t'; separator == '\t' && count < FIELD_LIMIT;) {
        fields[count++] = *rest;
        while (**rest != '\t' && **rest != '\n') ++*rest;
        separator = **rest;
        *(*rest)++ = 0;
    }
    return count;
}

static void sit_exam(const char *sheet, uint32_t least_questions) {
    Exam exam = {0};
    fixture_open(&exam.fixture, ORACLE_ASSEMBLY, ORACLE_ANSWERS);
    FileCopy text = fixture_read(&exam.fixture, file_join(&exam.fixture.arena, ORACLE_ANSWERS, sheet));
    uint32_t line = 0, wrong = 0;
    for (char *rest = (char *)text.bytes; rest < (char *)text.bytes + text.size;) {
        char *fields[FIELD_LIMIT] = {0};
        uint32_t count = split_line(&rest, fields);
        exam.operands = fields + 1;
        exam.operand_count = count - 2;
        answer_question(&exam, fields[0]);
        line++;
        if (strcmp(exam.answer.items, fields[count - 1]) != 0 && wrong++ < REPORT_LIMIT)
            cr_expect_fail("%s:%u: %s\n .NET: %s\n ours: %s", sheet, line, fields[0], fields[count - 1],
                           exam.answer.items);
    }
    cr_expect_eq(wrong, 0, "%u of %u answers differ", wrong, line);
    cr_expect_geq(line, least_questions);
    fixture_close(&exam.fixture);
}

Test(oracle, tables_signatures_and_bodies) { sit_exam("tables.txt", 50000); }
Test(oracle, source_lines) { sit_exam("lines.txt", 500); }
Test(oracle, opcodes) { sit_exam("opcodes.txt", 218); }
Test(oracle, tokens) { sit_exam("tokens.txt", 20000); }
Test(oracle, layouts_and_names) { sit_exam("layouts.txt", 20000); }
Test(oracle, casts) { sit_exam("casts.txt", 20000); }
Test(oracle, dispatch) { sit_exam("dispatch.txt", 10000); }
