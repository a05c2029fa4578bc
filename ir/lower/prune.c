// The code keeps arguments alive, addresses keep buffers, buffers keep accesses and their expressions, and so on down
// to the paths. Each table is then packed in place, in its old order.
#include "ir/lower/lower.h"

#include <string.h>

// For each entry of a table: first whether it is used, and after packing its new index or C2S_NONE.
typedef struct Usage {
    uint32_t *arguments, *buffers, *paths, *expressions;
} Usage;

static void mark(uint32_t *table, uint32_t index) {
    if (index != C2S_NONE) table[index] = true;
}

static void renumber(const uint32_t *table, uint32_t *index) {
    if (*index != C2S_NONE) *index = table[*index];
}

static uint32_t pack(void *items, uint32_t count, size_t item_size, uint32_t *table) {
    uint32_t kept = 0;
    for (uint32_t index = 0; index < count; index++) {
        if (table[index]) memmove((char *)items + kept * item_size, (char *)items + index * item_size, item_size);
        table[index] = table[index] ? kept++ : C2S_NONE;
    }
    return kept;
}

#define PACK(vector, table) ((vector).count = pack((vector).items, (vector).count, sizeof *(vector).items, (table)))

static bool has_operands(const c2s_expression *expression) { return expression->kind > C2S_EXPRESSION_INDEX; }

static bool has_second_operand(const c2s_expression *expression) {
    return has_operands(expression) && expression->kind < C2S_EXPRESSION_INT32;
}

static bool has_path(const c2s_buffer *buffer) {
    return buffer->kind == C2S_BUFFER_ELEMENTS || buffer->kind == C2S_BUFFER_VARIABLE;
}

static bool has_parent(const c2s_path *path) { return path->kind == C2S_PATH_TARGET || path->kind == C2S_PATH_FIELD; }

static void mark_code(const IrLowering *lowering, const IrFunction *function, const Usage *usage) {
    IR_EACH_BLOCK (block, function) {
        IR_EACH_VALUE (value, block) {
            for (uint32_t index = 0; index < value->operand_count; index++) {
                const IrValue *operand = ir_operand(value, index);
                if (operand->op != IR_ARGUMENT) continue;
                mark(usage->arguments, (uint32_t)operand->imm);
                const c2s_argument *argument = &lowering->kernel->arguments.items[operand->imm];
                if (argument->kind == C2S_ARGUMENT_ADDRESS) mark(usage->buffers, argument->source);
            }
        }
    }
}

// The tables that a guard's two numbers are indices into; NULL for a plain number.
static void find_guard_tables(const c2s_guard *guard, const Usage *usage, uint32_t *tables[2]) {
    bool of_buffers = guard->kind == C2S_GUARD_ALIGNED || guard->kind == C2S_GUARD_DISJOINT;
    tables[0] = of_buffers ? usage->buffers : guard->kind == C2S_GUARD_WHOLE ? NULL : usage->expressions;
    tables[1] = guard->kind == C2S_GUARD_LESS || guard->kind == C2S_GUARD_DISJOINT ? tables[0] : NULL;
}

// The guards' expressions go after the summary's.
static void join_expressions(IrLowering *lowering) {
    uint32_t first = lowering->summary.expressions.count;
    VEC_EACH (expression, lowering->variants.expressions) {
        if (has_operands(expression)) expression->a += first;
        if (has_second_operand(expression)) expression->b += first;
        VEC_PUSH(lowering->arena, lowering->summary.expressions, *expression);
    }
    VEC_EACH (variant, lowering->variants.list) {
        VEC_EACH (guard, variant->guards) {
            if (guard->kind == C2S_GUARD_LESS || guard->kind == C2S_GUARD_MULTIPLE) guard->a += first;
            if (guard->kind == C2S_GUARD_LESS) guard->b += first;
        }
    }
}

static void visit_guards(const IrLowering *lowering, const Usage *usage, bool renumbers) {
    VEC_EACH (variant, lowering->variants.list) {
        VEC_EACH (guard, variant->guards) {
            uint32_t *tables[2];
            uint32_t *indices[] = {&guard->a, &guard->b};
            find_guard_tables(guard, usage, tables);
            for (uint32_t side = 0; side < 2; side++) {
                if (tables[side] && renumbers) renumber(tables[side], indices[side]);
                if (tables[side] && !renumbers) mark(tables[side], *indices[side]);
            }
        }
    }
}

static void keep_accesses(IrLowering *lowering, const Usage *usage) {
    IrAccesses *summary = &lowering->summary;
    uint32_t kept = 0;
    VEC_EACH (buffer, lowering->kernel->buffers) {
        uint32_t first = buffer->first_access;
        buffer->first_access = kept;
        for (uint32_t index = 0; index < buffer->access_count; index++) {
            mark(usage->expressions, summary->accesses.items[first + index].offset);
            summary->accesses.items[kept++] = summary->accesses.items[first + index];
        }
    }
    summary->accesses.count = kept;
    for (uint32_t index = summary->expressions.count; index-- > 0;) {
        const c2s_expression *expression = &summary->expressions.items[index];
        if (!usage->expressions[index]) continue;
        if (has_operands(expression)) mark(usage->expressions, expression->a);
        if (has_second_operand(expression)) mark(usage->expressions, expression->b);
        if (expression->kind == C2S_EXPRESSION_ARGUMENT) mark(usage->arguments, (uint32_t)expression->value);
    }
}

static void mark_paths(const IrKernel *kernel, const Usage *usage) {
    VEC_EACH (argument, kernel->arguments) {
        if (argument->kind < C2S_ARGUMENT_ADDRESS) mark(usage->paths, argument->source);
    }
    VEC_EACH (buffer, kernel->buffers) {
        if (has_path(buffer)) mark(usage->paths, buffer->path);
    }
    VEC_EACH (binding, kernel->bindings) mark(usage->paths, binding->path);
    for (uint32_t index = kernel->paths.count; index-- > 0;) {
        const c2s_path *path = &kernel->paths.items[index];
        if (usage->paths[index] && has_parent(path)) mark(usage->paths, path->parent);
    }
}

static void renumber_all(IrLowering *lowering, const Usage *usage) {
    IrKernel *kernel = lowering->kernel;
    VEC_EACH (argument, kernel->arguments) {
        if (argument->kind < C2S_ARGUMENT_ADDRESS) renumber(usage->paths, &argument->source);
        if (argument->kind == C2S_ARGUMENT_ADDRESS) renumber(usage->buffers, &argument->source);
    }
    VEC_EACH (buffer, kernel->buffers) {
        if (has_path(buffer)) renumber(usage->paths, &buffer->path);
    }
    VEC_EACH (binding, kernel->bindings) renumber(usage->paths, &binding->path);
    VEC_EACH (path, kernel->paths) {
        if (has_parent(path)) renumber(usage->paths, &path->parent);
    }
    VEC_EACH (access, lowering->summary.accesses) renumber(usage->expressions, &access->offset);
    VEC_EACH (expression, lowering->summary.expressions) {
        if (has_operands(expression)) renumber(usage->expressions, &expression->a);
        if (has_second_operand(expression)) renumber(usage->expressions, &expression->b);
        if (expression->kind == C2S_EXPRESSION_ARGUMENT) expression->value = usage->arguments[expression->value];
    }
}

const uint32_t *ir_prune_interface(IrLowering *lowering) {
    IrKernel *kernel = lowering->kernel;
    join_expressions(lowering);
    Usage usage = {
        .arguments = ARENA_ARRAY(lowering->arena, uint32_t, kernel->arguments.count),
        .buffers = ARENA_ARRAY(lowering->arena, uint32_t, kernel->buffers.count),
        .paths = ARENA_ARRAY(lowering->arena, uint32_t, kernel->paths.count),
        .expressions = ARENA_ARRAY(lowering->arena, uint32_t, lowering->summary.expressions.count),
    };
    VEC_EACH (variant, lowering->variants.list) mark_code(lowering, variant->function, &usage);
    visit_guards(lowering, &usage, false);
    PACK(kernel->buffers, usage.buffers);
    keep_accesses(lowering, &usage);
    PACK(lowering->summary.expressions, usage.expressions);
    PACK(kernel->arguments, usage.arguments);
    mark_paths(kernel, &usage);
    PACK(kernel->paths, usage.paths);
    renumber_all(lowering, &usage);
    visit_guards(lowering, &usage, true);
    return usage.arguments;
}
