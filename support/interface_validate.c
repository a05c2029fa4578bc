// Checks an interface, so that whoever reads it can follow its indices and trust its sizes.
#include "support/interface_schema.h"

enum { LARGEST_GROUP_AXIS = 1 << 16, LARGEST_GROUP = 1 << 24, LARGEST_ALIGNMENT = 256 };

static bool is_power_of_two(uint32_t number) { return number && !(number & (number - 1)); }

static bool fits(uint32_t first, uint32_t count, uint32_t total) { return (uint64_t)first + count <= total; }

static bool fields_are_valid(const c2s_interface *interface, const SchemaField *fields, const void *record) {
    for (const SchemaField *field = fields; field->kind != SCHEMA_END; field++) {
        if (field->kind == SCHEMA_TEXT && !schema_pointer(record, field->offset)) return false;
        if (field->kind == SCHEMA_ENUMERATOR && schema_number(record, field->offset) >= field->name_count) return false;
        if (field->kind == SCHEMA_INDEX) {
            uint32_t index = schema_number(record, field->offset);
            if (index != C2S_NONE && index >= schema_number(interface, field->count_offset)) return false;
        }
        for (size_t i = 0; field->row && i < schema_number(record, field->count_offset); i++)
            if (!fields_are_valid(interface, field->row, schema_pointer(record, field->offset) + i * field->size))
                return false;
    }
    return true;
}

static bool shape_is_valid(const c2s_interface *interface) {
    if (interface->rank < 1 || interface->rank > 3) return false;
    for (uint32_t axis = 0; axis < interface->rank; axis++)
        if (interface->index_sizes[axis] != 4 && interface->index_sizes[axis] != 8) return false;
    return interface->block_size % 4 == 0 && interface->push_size <= C2S_PUSH_CONSTANT_SIZE &&
           (interface->push_size == interface->block_size ||
            (interface->push_size < interface->block_size && interface->push_size % 16 == 0));
}

static bool path_is_valid(const c2s_path *path, uint32_t index) {
    return path->parent < index || (path->parent == C2S_NONE && path->kind != C2S_PATH_FIELD);
}

static bool buffer_is_valid(const c2s_interface *interface, const c2s_buffer *buffer) {
    bool has_path = buffer->kind == C2S_BUFFER_ELEMENTS || buffer->kind == C2S_BUFFER_VARIABLE;
    return (!has_path || buffer->path < interface->path_count) && is_power_of_two(buffer->alignment) &&
           buffer->alignment <= LARGEST_ALIGNMENT &&
           fits(buffer->first_access, buffer->access_count, interface->access_count);
}

static bool argument_is_valid(const c2s_interface *interface, const c2s_argument *argument) {
    uint32_t room = argument->kind > C2S_ARGUMENT_ADDRESS ? interface->push_size : interface->block_size;
    if (!is_power_of_two(argument->size) || argument->size > 8 || argument->offset % argument->size ||
        !fits(argument->offset, argument->size, room))
        return false;
    if (argument->kind < C2S_ARGUMENT_ADDRESS) return argument->source < interface->path_count;
    if (argument->kind == C2S_ARGUMENT_ADDRESS)
        return argument->source < interface->buffer_count && argument->size == 8;
    return argument->kind < C2S_ARGUMENT_FAULT_RECORD ? argument->source < 3 : argument->size == 8;
}

static bool expression_is_valid(const c2s_interface *interface, const c2s_expression *expression, uint32_t index) {
    switch (expression->kind) {
    case C2S_EXPRESSION_CONSTANT: return true;
    case C2S_EXPRESSION_ARGUMENT: return (uint64_t)expression->value < interface->argument_count;
    case C2S_EXPRESSION_INDEX: return (uint64_t)expression->value < 3;
    case C2S_EXPRESSION_INT32:
    case C2S_EXPRESSION_NONNEGATIVE: return expression->a < index;
    default: return expression->a < index && expression->b < index;
    }
}

static bool guard_is_valid(const c2s_interface *interface, const c2s_guard *guard) {
    switch (guard->kind) {
    case C2S_GUARD_LESS: return guard->a < interface->expression_count && guard->b < interface->expression_count;
    case C2S_GUARD_ALIGNED: return guard->a < interface->buffer_count && guard->b > 0;
    case C2S_GUARD_DISJOINT: return guard->a < interface->buffer_count && guard->b < interface->buffer_count;
    case C2S_GUARD_MULTIPLE: return guard->a < interface->expression_count && guard->b > 0;
    default: return guard->a < interface->rank && guard->b > 0;
    }
}

static bool variant_is_valid(const c2s_interface *interface, const c2s_variant *variant) {
    uint64_t items = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t group = variant->group_size[axis], per_group = variant->items_per_group[axis];
        if (!group || group > LARGEST_GROUP_AXIS || !per_group || per_group > LARGEST_GROUP) return false;
        items *= per_group;
        if (items > LARGEST_GROUP) return false;
    }
    uint32_t width = interface->variants[0].group_size[0];
    if (interface->flags & C2S_KERNEL_LOOSE_GROUPS &&
        (variant->group_size[0] != width || variant->items_per_group[0] % width))
        return false;
    return fits(variant->first_guard, variant->guard_count, interface->guard_count);
}

const char *interface_validate(const c2s_interface *interface) {
    if (!fields_are_valid(interface, interface_schema(), interface))
        return "its interface has a missing text, an unknown kind or an index out of range";
    if (!shape_is_valid(interface)) return "its interface has a wrong rank, index size or block size";
    for (uint32_t i = 0; i < interface->path_count; i++)
        if (!path_is_valid(&interface->paths[i], i)) return "its interface has a path that does not follow its parent";
    for (uint32_t i = 0; i < interface->buffer_count; i++)
        if (!buffer_is_valid(interface, &interface->buffers[i])) return "its interface has a wrong buffer";
    for (uint32_t i = 0; i < interface->argument_count; i++)
        if (!argument_is_valid(interface, &interface->arguments[i])) return "its interface has a wrong argument";
    for (uint32_t i = 0; i < interface->expression_count; i++)
        if (!expression_is_valid(interface, &interface->expressions[i], i))
            return "its interface has a wrong expression";
    for (uint32_t i = 0; i < interface->guard_count; i++)
        if (!guard_is_valid(interface, &interface->guards[i])) return "its interface has a wrong guard";
    for (uint32_t i = 0; i < interface->variant_count; i++)
        if (!variant_is_valid(interface, &interface->variants[i])) return "its interface has a wrong variant";
    for (uint32_t i = 0; i < interface->binding_count; i++)
        if (interface->bindings[i].path == C2S_NONE) return "its interface has a binding without a path";
    if (!interface->variant_count || interface->variants[interface->variant_count - 1].guard_count)
        return "its interface has no variant without guards";
    return NULL;
}
