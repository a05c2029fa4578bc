// Reads the text form that text.h describes. It checks the syntax only; ir_verify_function checks the rest.
#include "ir/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DECLARATIONS = 1 << 20 };

typedef struct Label {
    IrBlock *block;
    bool is_defined;
    VEC(IrBlock *) from;
} Label;

// After an error it is at the end of the text, so that every loop ends.
typedef struct Parser {
    IrModule *module;
    Arena scratch;
    const char *at, *error;
    uint32_t line;
    Map functions;
    IrFunction *function;
    Map value_names, label_names;
    IrValueList awaited; // stand-ins for values that were used before their definitions
    VEC(Label *) labels;
} Parser;

static void fail(Parser *parser, const char *message) {
    if (!parser->error) parser->error = arena_format(parser->module->arena, "line %u: %s", parser->line, message);
    parser->at = "";
}

static char peek(Parser *parser) {
    parser->at += strspn(parser->at, " \t\r");
    if (*parser->at == ';') parser->at += strcspn(parser->at, "\n");
    return *parser->at;
}

static bool is_word_character(char character) { return isalnum((unsigned char)character) || character == '_'; }

static bool accept(Parser *parser, const char *token) {
    size_t length = strlen(token);
    if (!peek(parser) || strncmp(parser->at, token, length) != 0) return false;
    if (is_word_character(*token) && is_word_character(parser->at[length])) return false;
    parser->at += length;
    return true;
}

static void expect(Parser *parser, const char *token) {
    if (!accept(parser, token)) fail(parser, arena_format(&parser->scratch, "expected '%s'", token));
}

static bool is_at_line_end(Parser *parser) { return peek(parser) == '\n' || !*parser->at; }

static void end_line(Parser *parser) {
    if (!is_at_line_end(parser)) fail(parser, "expected the end of the line");
    while (accept(parser, "\n")) parser->line++;
}

static const char *parse_word(Parser *parser) {
    peek(parser);
    const char *start = parser->at;
    while (is_word_character(*parser->at)) parser->at++;
    const char *word = arena_copy_text(&parser->scratch, start, (size_t)(parser->at - start));
    if (!*word) fail(parser, "expected a name");
    return word;
}

static void end_number(Parser *parser, const char *end) {
    if (end == parser->at)
        fail(parser, "expected a number");
    else
        parser->at = end;
}

static uint64_t parse_integer(Parser *parser) {
    char *end = NULL;
    if (is_at_line_end(parser)) fail(parser, "expected a number");
    uint64_t number = strtoull(parser->at, &end, 0);
    end_number(parser, end);
    return number;
}

static char parse_byte(Parser *parser) {
    if (!isxdigit((unsigned char)parser->at[0]) || !isxdigit((unsigned char)parser->at[1])) {
        fail(parser, "expected two hexadecimal digits");
        return 0;
    }
    const char digits[] = {parser->at[0], parser->at[1], 0};
    parser->at += 2;
    return (char)strtol(digits, NULL, 16);
}

static Text parse_string(Parser *parser, bool is_hexadecimal) {
    Text text = {0};
    expect(parser, "\"");
    while (*parser->at && *parser->at != '"' && *parser->at != '\n') {
        bool is_escape = *parser->at == '\\';
        parser->at += is_escape;
        if (is_escape || is_hexadecimal)
            VEC_PUSH(parser->module->arena, text, parse_byte(parser));
        else
            VEC_PUSH(parser->module->arena, text, *parser->at++);
    }
    expect(parser, "\"");
    VEC_PUSH(parser->module->arena, text, 0);
    text.count--;
    return text;
}

static IrType parse_type(Parser *parser) {
    for (IrType type = IR_VOID; type < IR_TYPE_COUNT; type++)
        if (accept(parser, ir_type_name(type))) return type;
    fail(parser, "expected a type");
    return IR_VOID;
}

static IrOp find_op(const char *name) {
    IrOp op = IR_CONST;
    while (op < IR_OP_COUNT && strcmp(name, ir_op_name(op)) != 0) op++;
    return op;
}

static IrValue *parse_constant(Parser *parser) {
    IrType type = parse_type(parser);
    expect(parser, ":");
    if ((type != IR_F32 && type != IR_F64) || strncmp(parser->at, "0x", 2) == 0)
        return ir_constant(parser->function, type, parse_integer(parser));
    char *end = NULL;
    double number = strtod(parser->at, &end);
    end_number(parser, end);
    return ir_float_constant(parser->function, type, number);
}

// The named value, or a stand-in for it.
static IrValue *parse_value_name(Parser *parser) {
    const char *name = parse_word(parser);
    void **slot = map_insert(&parser->scratch, &parser->value_names, name, strlen(name));
    if (!*slot) {
        *slot = ARENA_NEW(parser->module->arena, IrValue);
        VEC_PUSH(&parser->scratch, parser->awaited, (IrValue *)*slot);
    }
    return *slot;
}

static IrValue *parse_operand(Parser *parser) {
    if (accept(parser, "%")) return parse_value_name(parser);
    for (IrOp op = IR_PARAM; op < IR_OP_COUNT; op++) {
        if (!(ir_op_properties(op) & IR_FLOATING) || !accept(parser, ir_op_name(op))) continue;
        expect(parser, ".");
        IrType type = parse_type(parser);
        expect(parser, ":");
        return ir_floating(parser->function, op, type, parse_integer(parser));
    }
    return parse_constant(parser);
}

static Label *find_label(Parser *parser, const char *name) {
    void **slot = map_insert(&parser->scratch, &parser->label_names, name, strlen(name));
    if (!*slot) {
        Label *label = *slot = ARENA_NEW(&parser->scratch, Label);
        label->block = ir_add_block(parser->function);
        VEC_PUSH(&parser->scratch, parser->labels, label);
    }
    return *slot;
}

static IrBlock *parse_block_name(Parser *parser) { return find_label(parser, parse_word(parser))->block; }

static IrBlock *parse_block_header(Parser *parser, const char *name, IrBlock *previous) {
    Label *label = find_label(parser, name);
    if (label->is_defined) fail(parser, "the block is defined twice");
    label->is_defined = true;
    ir_move_block_after(label->block, previous);
    for (bool more = accept(parser, "from"); more; more = accept(parser, ","))
        VEC_PUSH(&parser->scratch, label->from, parse_block_name(parser));
    if (accept(parser, "merge")) label->block->merge = parse_block_name(parser);
    if (accept(parser, "latch")) label->block->latch = parse_block_name(parser);
    return label->block;
}

static IrValue *parse_operation(Parser *parser, IrBlock *block, IrOp op, bool has_result) {
    uint64_t imm = 0;
    if (accept(parser, "[")) {
        imm = parse_integer(parser);
        expect(parser, "]");
    }
    IrType type = has_result ? parse_type(parser) : IR_VOID;
    IrFunction *callee = NULL;
    if (op == IR_CALL || op == IR_INVOKE) {
        Text name = parse_string(parser, false);
        callee = map_find(&parser->functions, name.items, name.count);
        if (!callee) fail(parser, "the function is not declared");
    }
    IrValueList operands = {0};
    for (bool more = !is_at_line_end(parser) && peek(parser) != '-'; more; more = accept(parser, ","))
        VEC_PUSH(&parser->scratch, operands, parse_operand(parser));
    IrValue *value = ir_create_value(parser->function, op, type, imm, operands.items, operands.count);
    value->callee = callee;
    ir_place_value(value, block, NULL);
    for (bool more = accept(parser, "->"); more; more = accept(parser, ",")) {
        if (block->successor_count == 2)
            fail(parser, "the block has too many successors");
        else
            ir_add_edge(block, parse_block_name(parser));
    }
    return value;
}

// Returns the block that the next line belongs to.
static IrBlock *parse_line(Parser *parser, IrBlock *block) {
    IrValue *named = accept(parser, "%") ? parse_value_name(parser) : NULL;
    if (named) expect(parser, "=");
    const char *word = parse_word(parser);
    if (!named && accept(parser, ":")) return parse_block_header(parser, word, block);
    IrOp op = find_op(word);
    if (!block || op == IR_OP_COUNT) {
        fail(parser, block ? "there is no such operation" : "expected a block");
        return block;
    }
    if (named && named->replacement) fail(parser, "the value is defined twice");
    IrValue *value = parse_operation(parser, block, op, named != NULL);
    if (named) named->replacement = value;
    return block;
}

static void parse_body(Parser *parser) {
    parser->value_names = parser->label_names = (Map){0};
    parser->awaited.count = parser->labels.count = 0;
    end_line(parser);
    for (IrBlock *block = NULL; peek(parser) && peek(parser) != '}'; end_line(parser))
        block = parse_line(parser, block);
    expect(parser, "}");
    VEC_EACH (value, parser->awaited)
        if (!(*value)->replacement) fail(parser, "a value of this function is never defined");
    VEC_EACH (item, parser->labels) {
        const Label *label = *item;
        if (!label->is_defined) fail(parser, "a block of this function is never defined");
        if (label->from.count == label->block->predecessors.count)
            for (uint32_t i = 0; i < label->from.count; i++) label->block->predecessors.items[i] = label->from.items[i];
        else if (label->from.count)
            fail(parser, "a 'from' of this function does not match the edges");
    }
}

static void parse_function(Parser *parser) {
    bool is_pure = accept(parser, "pure");
    expect(parser, "function");
    Text name = parse_string(parser, false);
    VEC(IrType) parameters = {0};
    expect(parser, "(");
    for (bool more = peek(parser) != ')'; more; more = accept(parser, ","))
        VEC_PUSH(&parser->scratch, parameters, parse_type(parser));
    expect(parser, ")");
    parser->function = ir_create_function(parser->module, parser->module->arena, name.items, parse_type(parser),
                                          parameters.items, parameters.count);
    parser->function->is_pure = is_pure;
    *map_insert(&parser->scratch, &parser->functions, name.items, name.count) = parser->function;
    if (accept(parser, "{")) parse_body(parser);
}

static uint32_t parse_declared_index(Parser *parser) {
    uint64_t index = parse_integer(parser);
    if (index < MOST_DECLARATIONS) return (uint32_t)index;
    fail(parser, "the number is too large");
    return 0;
}

static void parse_fault(Parser *parser) {
    IrModule *module = parser->module;
    uint32_t index = parse_declared_index(parser);
    while (module->faults.count <= index) VEC_PUSH(module->arena, module->faults, (IrFault){"", "", 0});
    IrFault *fault = &module->faults.items[index];
    fault->exception = parse_string(parser, false).items;
    fault->message = parse_string(parser, false).items;
    expect(parser, "tag");
    fault->tag = (uint32_t)parse_integer(parser);
}

static void parse_data(Parser *parser) {
    IrModule *module = parser->module;
    uint32_t index = parse_declared_index(parser);
    while (module->data.count <= index) VEC_PUSH(module->arena, module->data, (IrData){0});
    Text bytes = parse_string(parser, true);
    module->data.items[index] = (IrData){(const uint8_t *)bytes.items, bytes.count};
}

IrFunction *ir_parse_text(IrModule *module, const char *text, const char **error) {
    Parser parser = {.module = module, .at = text, .line = 1};
    if (is_at_line_end(&parser)) end_line(&parser);
    for (; peek(&parser); end_line(&parser)) {
        if (accept(&parser, "fault"))
            parse_fault(&parser);
        else if (accept(&parser, "data"))
            parse_data(&parser);
        else
            parse_function(&parser);
    }
    if (!parser.function) fail(&parser, "expected a function");
    arena_free(&parser.scratch);
    *error = parser.error;
    return parser.error ? NULL : parser.function;
}
