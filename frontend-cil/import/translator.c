// Walks a method's IL block by block, and translates the instructions that direct control.
#include "frontend-cil/import/translator.h"

#include <string.h>

void cil_give_up(CilTranslator *translator, CilProblem problem) {
    if (!translator->problem.text) translator->problem = problem;
}

void cil_reject_il(CilTranslator *translator, const char *reason) {
    const char *name = translator->method ? cil_display_method(translator->method) : "the kernel";
    cil_give_up(translator,
                cil_problem(translator->importer, DIAGNOSTIC_INVALID_IL, "the IL of %s is invalid: %s", name, reason));
}

void cil_begin_function(CilTranslator *translator, CilImporter *importer, IrFunction *function, CilMethod *method,
                        CilAssemblySet *assemblies, Arena *scratch) {
    *translator = (CilTranslator){.importer = importer,
                                  .program = importer->program,
                                  .scratch = scratch,
                                  .assemblies = assemblies,
                                  .method = method,
                                  .builder = ir_build_at_end(ir_add_block(function))};
    IrBlock *start = ir_add_block(function);
    ir_emit_jump(&translator->builder, start);
    translator->variables_end = function->entry->last;
    translator->builder.block = start;
}

void cil_push_parameters(CilTranslator *translator, CilMethod *method) {
    IrFunction *function = translator->builder.function;
    uint32_t position = 0;
    if (!method->is_static) cil_push(translator, ir_parameter(function, position++));
    for (uint32_t i = 0; i < method->parameters.count; i++) {
        CilType *type = method->parameters.items[i];
        CilType *structure = type->kind == CIL_STRUCT ? type : NULL;
        cil_push_operand(translator, (CilOperand){.value = ir_parameter(function, position++), .structure = structure});
    }
}

static void end_with_problem(CilTranslator *translator) {
    IrBuilder *builder = &translator->builder;
    if (builder->block) cil_end_with_refusal(translator->importer, builder, translator->problem);
    builder->block = NULL;
    translator->problem = (CilProblem){0};
}

void cil_end_function(CilTranslator *translator, CilType *result) {
    IrBuilder *builder = &translator->builder;
    IrValue *value = NULL;
    if (result->kind == CIL_STRUCT) {
        IrValue *address = ir_parameter(builder->function, builder->function->parameter_count - 1);
        cil_store(translator, result, address, cil_pop(translator));
    } else if (result->kind != CIL_VOID) {
        value = cil_narrow(translator, cil_pop_as(translator, cil_ir_type(result)), result->kind);
    }
    if (translator->problem.text) {
        end_with_problem(translator);
        return;
    }
    ir_emit_return(builder, value);
    builder->block = NULL;
}

static CilLeader *add_leader(CilTranslator *translator, uint32_t offset, uint32_t edges) {
    CilLeader **leader = &translator->leaders[offset];
    if (!*leader) *leader = ARENA_NEW(translator->scratch, CilLeader);
    (*leader)->edge_count += edges;
    return *leader;
}

// ECMA-335 III.1.7.2, II.19: blocks and clauses start and end between instructions.
static bool keeps_instructions_whole(const CilTranslator *translator, const bool *is_boundary) {
    const CilBody *body = translator->body;
    for (uint32_t offset = 0; offset < body->size; offset++)
        if (translator->leaders[offset] && !is_boundary[offset]) return false;
    for (uint32_t i = 0; i < body->clause_count; i++) {
        const CilClause *clause = &body->clauses[i];
        if (!is_boundary[clause->try_start] || !is_boundary[clause->try_end] || !is_boundary[clause->handler_end])
            return false;
    }
    return true;
}

// Finds where blocks start, and how many edges lead to each.
static bool find_leaders(CilTranslator *translator) {
    const CilBody *body = translator->body;
    translator->leaders = ARENA_ARRAY(translator->scratch, CilLeader *, body->size + 1);
    translator->is_pending = ARENA_ARRAY(translator->scratch, uint8_t, body->size + 1);
    uint8_t *falls_into = ARENA_ARRAY(translator->scratch, uint8_t, body->size + 1);
    bool *is_boundary = ARENA_ARRAY(translator->scratch, bool, body->size + 1);
    is_boundary[0] = true;
    add_leader(translator, 0, 1);
    CilInstruction instruction = {0};
    for (uint32_t offset = 0; offset < body->size; offset = instruction.next) {
        if (!cil_decode_instruction(body->code, body->size, offset, &instruction)) return false;
        CilFlow flow = instruction.flow;
        if (flow == CIL_FLOW_JUMP || flow == CIL_FLOW_BRANCH) add_leader(translator, (uint32_t)instruction.operand, 1);
        for (uint32_t i = 0; flow == CIL_FLOW_SWITCH && i < instruction.operand; i++)
            add_leader(translator, cil_switch_target(&instruction, i), 2);
        // The default of a switch is reached from several tests.
        if (flow >= CIL_FLOW_JUMP) add_leader(translator, instruction.next, flow == CIL_FLOW_SWITCH);
        falls_into[instruction.next] = flow != CIL_FLOW_JUMP && flow != CIL_FLOW_END;
        is_boundary[instruction.next] = true;
    }
    for (const CilClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++) {
        add_leader(translator, clause->try_start, 0);
        add_leader(translator, clause->handler_start, 2);
        if (clause->kind == CIL_FILTER) add_leader(translator, clause->filter_start, 2);
    }
    for (uint32_t offset = 0; offset < body->size; offset++)
        if (translator->leaders[offset]) translator->leaders[offset]->edge_count += falls_into[offset];
    return body->size > 0 && !falls_into[body->size] && keeps_instructions_whole(translator, is_boundary);
}

static void queue_leader(CilTranslator *translator, uint32_t offset) {
    CilLeader *leader = translator->leaders[offset];
    leader->block = ir_add_block(translator->builder.function);
    leader->depth = translator->stack.count;
    leader->stack = arena_copy(translator->scratch, translator->stack.items, leader->depth * sizeof(CilOperand));
    leader->types = ARENA_ARRAY(translator->scratch, IrType, leader->depth);
    for (uint32_t i = 0; leader->edge_count > 1 && i < leader->depth; i++) {
        CilOperand *entry = &leader->stack[i];
        leader->types[i] = entry->value->type;
        entry->value =
            cil_add_variable(translator, entry->structure ? cil_use_layout(translator, entry->structure)->size : 8);
    }
    translator->is_pending[offset] = 1;
    if (offset < translator->lowest_pending) translator->lowest_pending = offset;
}

// The stack has one type for both floats, and the CLR lets an int32 meet a native int (III.1.8.1.3). The wider wins.
static void widen_entry(CilTranslator *translator, CilLeader *leader, uint32_t position, IrType wide) {
    IrBuilder kept = translator->builder;
    IrValue *variable = leader->stack[position].value;
    IrType narrow = leader->types[position];
    VEC_EACH (from, leader->block->predecessors) {
        translator->builder = ir_build_before((*from)->last);
        IrValue *value = ir_emit_load(&translator->builder, narrow, variable, ir_type_size(narrow));
        ir_emit_store(&translator->builder, variable, cil_coerce(translator, value, wide), ir_type_size(wide));
    }
    translator->builder = kept;
    leader->types[position] = wide;
}

static void pass_entry(CilTranslator *translator, CilLeader *leader, uint32_t position) {
    CilOperand entry = translator->stack.items[position], variable = leader->stack[position];
    if (variable.structure) {
        cil_store(translator, variable.structure, variable.value, entry);
        return;
    }
    if (variable.array != entry.array) leader->stack[position].array = NULL;
    if (variable.declared != entry.declared) leader->stack[position].declared = NULL;
    IrType *type = &leader->types[position];
    // A null pointer arrives as a native integer.
    if (*type == IR_I64 && entry.value->type == IR_PTR && !leader->is_translated) *type = IR_PTR;
    if (!entry.structure && !leader->is_translated && ir_type_size(entry.value->type) > ir_type_size(*type))
        widen_entry(translator, leader, position, entry.value->type);
    if (entry.structure || ir_type_size(entry.value->type) > ir_type_size(*type))
        cil_reject_il(translator, "the stack differs between two ways to an instruction");
    ir_emit_store(&translator->builder, variable.value, cil_coerce(translator, entry.value, *type),
                  ir_type_size(*type));
}

IrBlock *cil_edge_to(CilTranslator *translator, uint32_t offset) {
    CilLeader *leader = translator->leaders[offset];
    if (!leader->block) queue_leader(translator, offset);
    if (leader->depth != translator->stack.count)
        cil_reject_il(translator, "the stack's depth differs between two ways to an instruction");
    else if (leader->edge_count > 1)
        for (uint32_t i = 0; i < leader->depth; i++) pass_entry(translator, leader, i);
    return leader->block;
}

void cil_jump_to(CilTranslator *translator, uint32_t offset) {
    IrBlock *target = cil_edge_to(translator, offset);
    if (translator->problem.text) return;
    ir_emit_jump(&translator->builder, target);
    translator->builder.block = NULL;
}

// Goes to `offset` if the condition holds, and continues in a new block if not.
static void branch_to(CilTranslator *translator, IrValue *condition, uint32_t offset) {
    IrBuilder *builder = &translator->builder;
    if (condition->op == IR_CONST) {
        if (condition->imm) cil_jump_to(translator, offset);
        return;
    }
    IrBlock *taken = ir_add_block(builder->function), *rest = ir_add_block(builder->function);
    ir_emit_branch(builder, condition, taken, rest);
    builder->block = taken;
    cil_jump_to(translator, offset);
    if (translator->problem.text) end_with_problem(translator);
    builder->block = rest;
}

// A binary search for the case among those from `first` up to `end`.
static void translate_cases(CilTranslator *translator, IrValue *index, uint32_t first, uint32_t end) {
    const CilInstruction *instruction = &translator->instruction;
    IrBuilder *builder = &translator->builder;
    uint32_t same = first + 1;
    while (same < end && cil_switch_target(instruction, same) == cil_switch_target(instruction, first)) same++;
    if (same == end) {
        cil_jump_to(translator, cil_switch_target(instruction, first));
        if (translator->problem.text) end_with_problem(translator);
        return;
    }
    uint32_t middle = first + (end - first) / 2 > same ? first + (end - first) / 2 : same;
    IrBlock *low = ir_add_block(builder->function), *high = ir_add_block(builder->function);
    ir_emit_branch(builder, ir_emit_immediate(builder, IR_ULT, index, middle), low, high);
    builder->block = low;
    translate_cases(translator, index, first, middle);
    builder->block = high;
    translate_cases(translator, index, middle, end);
}

static void translate_switch(CilTranslator *translator) {
    uint32_t count = (uint32_t)translator->instruction.operand;
    IrValue *index = cil_pop_integer(translator);
    IrValue *end = ir_constant(translator->builder.function, index->type, count);
    IrValue *is_default = ir_emit_binary(&translator->builder, IR_ULE, end, index);
    if (count == 0) return;
    branch_to(translator, is_default, translator->instruction.next);
    if (translator->builder.block && !translator->problem.text) translate_cases(translator, index, 0, count);
}

static bool translate_control(CilTranslator *translator) {
    const CilInstruction *instruction = &translator->instruction;
    if (instruction->flow == CIL_FLOW_BRANCH)
        branch_to(translator, cil_pop_condition(translator, instruction->opcode), (uint32_t)instruction->operand);
    else if (instruction->opcode == CIL_OP_BR)
        cil_jump_to(translator, (uint32_t)instruction->operand);
    else if (instruction->opcode == CIL_OP_SWITCH)
        translate_switch(translator);
    else if (instruction->opcode == CIL_OP_RET)
        cil_end_function(translator, translator->method->result);
    else if (instruction->opcode == CIL_OP_CONSTRAINED)
        translator->constrained = cil_type_operand(translator);
    else if (instruction->opcode == CIL_OP_VOLATILE)
        translator->is_volatile = true;
    else if (instruction->opcode == CIL_OP_READONLY)
        translator->is_readonly = true;
    else
        return instruction->flow == CIL_FLOW_PREFIX || instruction->opcode == CIL_OP_NOP ||
               instruction->opcode == CIL_OP_BREAK;
    return true;
}

static void translate_instruction(CilTranslator *translator) {
    const CilInstruction *instruction = &translator->instruction;
    translator->builder.location =
        ir_create_location(translator->importer->arena, translator->method, instruction->offset);
    cil_note_expression_start(translator);
    cil_validate_operands(translator);
    if (translator->problem.text) return;
    if (!cil_translate_access(translator) && !cil_translate_call(translator) && !translate_control(translator) &&
        !cil_translate_arithmetic(translator) && !cil_translate_conversion(translator) &&
        !cil_translate_object(translator) && !cil_translate_array(translator) && !cil_translate_handling(translator))
        cil_give_up(translator,
                    cil_problem(translator->importer, DIAGNOSTIC_UNSUPPORTED_INSTRUCTION,
                                "the instruction %s cannot run in a kernel", cil_opcode_name(instruction->opcode)));
    if (instruction->flow != CIL_FLOW_PREFIX) {
        translator->constrained = NULL;
        translator->is_volatile = translator->is_readonly = false;
    }
}

static void translate_block(CilTranslator *translator, uint32_t offset) {
    CilLeader *leader = translator->leaders[offset];
    leader->is_translated = true;
    translator->builder.block = leader->block;
    translator->stack.count = 0;
    for (uint32_t i = 0; i < leader->depth; i++) {
        CilOperand entry = leader->stack[i];
        if (leader->edge_count > 1 && entry.structure)
            entry = cil_load(translator, entry.structure, entry.value);
        else if (leader->edge_count > 1)
            entry.value =
                ir_emit_load(&translator->builder, leader->types[i], entry.value, ir_type_size(leader->types[i]));
        cil_push_operand(translator, entry);
    }
    VEC_EACH (local, leader->dead_locals) cil_clear_local(translator, *local);
    const CilBody *body = translator->body;
    while (translator->builder.block && !translator->problem.text) {
        (void)cil_decode_instruction(body->code, body->size, offset, &translator->instruction);
        translate_instruction(translator);
        offset = translator->instruction.next;
        if (translator->builder.block && !translator->problem.text && offset < body->size &&
            translator->leaders[offset])
            cil_jump_to(translator, offset);
    }
    if (translator->problem.text) end_with_problem(translator);
}

static void add_variables(CilTranslator *translator) {
    CilMethod *method = translator->method;
    cil_push_parameters(translator, method);
    CilType *this_type = method->owner->kind == CIL_CLASS ? method->owner : cil_byref_type(method->owner);
    for (uint32_t i = 0; i < translator->stack.count; i++) {
        bool is_this = i == 0 && !method->is_static;
        CilType *type = is_this ? this_type : method->parameters.items[i - !method->is_static];
        CilOperand entry = translator->stack.items[i];
        IrValue *address = entry.structure ? entry.value : cil_spill(translator, type, entry);
        VEC_PUSH(translator->scratch, translator->arguments, (CilVariable){type, address});
    }
    translator->stack.count = 0;
    for (uint32_t i = 0; i < translator->body->locals.count; i++)
        VEC_PUSH(translator->scratch, translator->locals, (CilVariable){translator->body->locals.items[i], NULL});
}

void cil_translate_body(CilTranslator *translator) {
    CilMethod *method = translator->method;
    cil_use_type(translator, method->owner);
    translator->builder.location = ir_create_location(translator->importer->arena, method, 0);
    const CilBody *body = translator->body = cil_method_body(method);
    if (!body)
        cil_give_up(translator, translator->program->problem);
    else if (!find_leaders(translator))
        cil_reject_il(translator,
                      "an instruction is unknown or cut short, or a branch or handler misses an instruction");
    else
        add_variables(translator);
    if (!body || translator->problem.text) {
        end_with_problem(translator);
        return;
    }
    translator->regions = ARENA_ARRAY(translator->scratch, CilRegion, body->clause_count);
    cil_find_dead_locals(translator);
    cil_jump_to(translator, 0);
    // The lowest offset goes first, so that all forward edges into a block are known when it starts.
    for (uint8_t *marks = translator->is_pending, *found = NULL;
         (found = memchr(marks + translator->lowest_pending, 1, body->size - translator->lowest_pending));) {
        uint32_t offset = (uint32_t)(found - marks);
        *found = 0;
        translator->lowest_pending = offset + 1;
        translate_block(translator, offset);
    }
    cil_finish_handlers(translator);
    cil_remove_unevaluated(translator);
}
