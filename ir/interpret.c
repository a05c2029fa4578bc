// Mapped memory is found by the upper half of an address. Each alloc site gets a root, and each time it runs, the next
// range of offsets under that root, so that a pointer to an earlier instance stays valid.
#include "ir/interpret.h"

#include "ir/evaluate.h"

#include <string.h>

enum { DEEPEST_CALL = 256, MOST_ROOTS = (1 << 14) - 1, GAP = 32, LARGEST_ALLOC = 1 << 26 };

typedef struct Instance {
    uint64_t start;
    IrRegion region;
} Instance;

typedef struct Site {
    uint64_t address; // of the next instance
    VEC(Instance) instances;
} Site;

typedef struct IrRun {
    Arena arena;
    VEC(Site *) sites; // by root, less 1
    Map sites_by_value;
    VEC(IrResult) exceptions; // by the number in their handles
    Map exception_handles;
    uint32_t depth;
} IrRun;

typedef struct Frame {
    IrMachine *machine;
    const IrFunction *function;
    const uint64_t *parameters;
    Arena arena;
    uint64_t *values; // by id
    VEC(uint64_t) operands;
    uint64_t exception; // the one under way
    const IrValue *current;
} Frame;

static IrOutcome trap(IrMachine *machine, const char *reason) {
    machine->trap = reason;
    return IR_TRAPPED;
}

uint64_t ir_map_memory(IrMachine *machine, void *bytes, uint64_t size) {
    VEC_PUSH(machine->arena, machine->regions, (IrRegion){.bytes = bytes, .size = size});
    return (uint64_t)machine->regions.count << 32;
}

static const IrRegion *find_instance(const IrRun *run, uint64_t address, uint64_t *offset) {
    uint64_t root = address >> 48 & MOST_ROOTS;
    if (!run || root == 0 || root > run->sites.count) return NULL;
    const Site *site = run->sites.items[root - 1];
    uint32_t low = 0;
    for (uint32_t high = site->instances.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(site->instances.items[middle].start <= address ? &low : &high) = middle;
    }
    *offset = address - site->instances.items[low].start;
    return &site->instances.items[low].region;
}

uint8_t *ir_access_memory(IrMachine *machine, uint64_t address, uint64_t size, bool writes) {
    uint64_t offset = address & UINT32_MAX;
    const IrRegion *region = NULL;
    if (address >> 62 == 1)
        region = find_instance(machine->run, address, &offset);
    else if ((address >> 32) - 1 < machine->regions.count)
        region = &machine->regions.items[(address >> 32) - 1];
    if (!region || offset > region->size || size > region->size - offset)
        trap(machine, "an access out of bounds");
    else if (writes && region->read_only)
        trap(machine, "a store to constant data");
    else
        return region->bytes + offset;
    return NULL;
}

static uint64_t find_data(IrMachine *machine, const IrData *data, uint64_t index) {
    void **slot = map_insert(machine->arena, &machine->data_addresses, &index, sizeof index);
    if (!*slot) {
        uint64_t address = ir_map_memory(machine, arena_copy(machine->arena, data->bytes, data->size), data->size);
        VEC_LAST(machine->regions).read_only = true;
        *slot = arena_copy(machine->arena, &address, sizeof address);
    }
    return *(const uint64_t *)*slot;
}

static uint64_t read_floating(Frame *frame, const IrValue *value) {
    IrMachine *machine = frame->machine;
    uint64_t result = 0;
    if (machine->hook && machine->hook(machine, value, NULL, &result)) return result;
    if (value->op == IR_PARAM) return frame->parameters[value->imm];
    if (value->op == IR_ARGUMENT && value->imm < machine->argument_count) return machine->arguments[value->imm];
    if (value->op == IR_DATA) return find_data(machine, &frame->function->module->data.items[value->imm], value->imm);
    if (value->op == IR_INDEX && value->imm < COUNT_OF(machine->index)) return machine->index[value->imm];
    if (value->op == IR_TRAIT) return machine->traits >> value->imm;
    trap(machine, "a value that the host has not supplied");
    return 0;
}

static uint64_t read_value(Frame *frame, const IrValue *value) {
    if (value->block) return frame->values[value->id];
    return value->op == IR_CONST ? value->imm : read_floating(frame, value) & ir_type_mask(value->type);
}

static IrOutcome allocate(IrMachine *machine, const IrValue *alloc, uint64_t size, uint64_t *address) {
    IrRun *run = machine->run;
    const uintptr_t key = (uintptr_t)alloc;
    Site *site = map_find(&run->sites_by_value, &key, sizeof key);
    if (size > LARGEST_ALLOC) return trap(machine, "an alloc that is too large");
    if (!site) {
        if (run->sites.count == MOST_ROOTS) return IR_OUT_OF_STEPS;
        site = *map_insert(&run->arena, &run->sites_by_value, &key, sizeof key) = ARENA_NEW(&run->arena, Site);
        VEC_PUSH(&run->arena, run->sites, site);
        site->address = (uint64_t)run->sites.count << 48 | IR_HANDLE(alloc->imm, 0);
    }
    if ((site->address & UINT32_MAX) + size > INT32_MAX) return IR_OUT_OF_STEPS;
    *address = site->address;
    site->address += (size + GAP) & ~UINT64_C(15);
    VEC_PUSH(&run->arena, site->instances, (Instance){*address, {arena_allocate(&run->arena, 1, size), size, false}});
    return IR_RETURNED;
}

static uint64_t make_exception(const Frame *frame, const IrValue *value) {
    IrRun *run = frame->machine->run;
    const uint64_t key[] = {value->imm, (uintptr_t)value->location};
    void **slot = map_insert(&run->arena, &run->exception_handles, key, sizeof key);
    if (!*slot) {
        uint64_t handle = IR_HANDLE(frame->function->module->faults.items[value->imm].tag, run->exceptions.count);
        *slot = arena_copy(&run->arena, &handle, sizeof handle);
        VEC_PUSH(&run->arena, run->exceptions,
                 (IrResult){.outcome = IR_THREW, .fault = (uint32_t)value->imm, .location = value->location});
    }
    return *(const uint64_t *)*slot;
}

// The host is little-endian, as devices are.
static IrOutcome access(IrMachine *machine, const IrValue *value, const uint64_t *operands, uint64_t *result) {
    uint64_t size = value->op == IR_ATOMIC ? ir_type_size(value->type) : value->imm;
    bool writes = value->op == IR_STORE || (value->op == IR_ATOMIC && value->imm != IR_ATOMIC_LOAD);
    uint8_t *bytes = ir_access_memory(machine, operands[0], size, writes);
    if (!bytes) return IR_TRAPPED;
    uint64_t stored = operands[1];
    if (value->op != IR_STORE) memcpy(result, bytes, size);
    if (value->op == IR_ATOMIC) {
        if (operands[0] % size) return trap(machine, "a misaligned atomic");
        stored = ir_evaluate_atomic((IrAtomic)value->imm, value->type, *result, operands[1], operands[2]);
    }
    if (writes) memcpy(bytes, &stored, size);
    return IR_RETURNED;
}

static IrOutcome run_function(Frame *frame, uint64_t *result);

static IrOutcome call(Frame *caller, const IrFunction *callee, const uint64_t *arguments, uint64_t *result) {
    IrMachine *machine = caller->machine;
    if (!callee->entry) return trap(machine, "a call to a declaration");
    if (machine->run->depth == DEEPEST_CALL) return IR_OUT_OF_STEPS;
    Frame frame = {.machine = machine, .function = callee, .parameters = arguments};
    frame.values = ARENA_ARRAY(&frame.arena, uint64_t, callee->value_count);
    machine->run->depth++;
    IrOutcome outcome = run_function(&frame, result);
    machine->run->depth--;
    caller->exception = frame.exception;
    caller->current = frame.current;
    arena_free(&frame.arena);
    return outcome;
}

// IR_RETURNED stands for a value that ran to its end.
static IrOutcome execute(Frame *frame, const IrValue *value, const uint64_t *operands, uint64_t *result) {
    IrMachine *machine = frame->machine;
    switch (value->op) {
    case IR_ALLOC: return allocate(machine, value, operands[0], result);
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: return access(machine, value, operands, result);
    case IR_FENCE: return IR_RETURNED;
    case IR_CHECK:
        if (operands[0]) return IR_RETURNED;
        frame->exception = make_exception(frame, value);
        return IR_THREW;
    case IR_THROW: frame->exception = operands[0]; return IR_THREW;
    case IR_EXCEPTION: *result = make_exception(frame, value); return IR_RETURNED;
    case IR_CAUGHT: *result = frame->exception; return IR_RETURNED;
    case IR_CALL:
    case IR_INVOKE: return call(frame, value->callee, operands, result);
    case IR_JUMP:
    case IR_BRANCH:
    case IR_RETURN: *result = operands[0]; return IR_RETURNED;
    default: break;
    }
    if (value->operand_count && ir_evaluate(value->op, value->type, value->operands[0]->type, operands, result))
        return IR_RETURNED;
    return trap(machine, arena_format(machine->arena, "an undefined %s", ir_op_name(value->op)));
}

static IrOutcome step(Frame *frame, const IrValue *value) {
    IrMachine *machine = frame->machine;
    frame->current = value;
    if (++machine->steps > machine->step_limit && machine->step_limit) return IR_OUT_OF_STEPS;
    frame->operands.count = 0;
    VEC_RESERVE(&frame->arena, frame->operands, (size_t)value->operand_count + 3);
    uint64_t *operands = memset(frame->operands.items, 0, 3 * sizeof(uint64_t));
    for (uint32_t i = 0; i < value->operand_count; i++) operands[i] = read_value(frame, ir_operand(value, i));
    uint64_t result = 0;
    bool is_hooked = machine->hook && !machine->trap && !ir_has_property(value, IR_ENDS_BLOCK) &&
                     machine->hook(machine, value, operands, &result);
    if (machine->trap) return IR_TRAPPED;
    IrOutcome outcome = is_hooked ? IR_RETURNED : execute(frame, value, operands, &result);
    frame->values[value->id] = result & ir_type_mask(value->type);
    return outcome;
}

// All phis read their operands before any of them changes.
static void cross_edge(Frame *frame, const IrBlock *from, const IrBlock *to) {
    uint32_t index = ir_predecessor_index(to, from);
    frame->operands.count = 0;
    IR_EACH_PHI (phi, to) VEC_PUSH(&frame->arena, frame->operands, read_value(frame, ir_operand(phi, index)));
    const IrValue *phi = to->first;
    for (uint32_t i = 0; i < frame->operands.count; i++, phi = phi->next)
        frame->values[phi->id] = frame->operands.items[i];
}

static IrOutcome run_function(Frame *frame, uint64_t *result) {
    for (const IrValue *value = frame->function->entry->first;;) {
        IrOutcome outcome = step(frame, value);
        bool is_caught = outcome == IR_THREW && value->op == IR_INVOKE;
        if (outcome != IR_RETURNED && !is_caught) return outcome;
        if (value->op == IR_RETURN) {
            *result = frame->values[value->id];
            return IR_RETURNED;
        }
        if (value->next) {
            value = value->next;
            continue;
        }
        const IrBlock *next = value->block->successors[value->op == IR_BRANCH ? !frame->values[value->id] : is_caught];
        cross_edge(frame, value->block, next);
        value = ir_first_after_phis(next);
    }
}

IrResult ir_interpret(IrMachine *machine, const IrFunction *function, const uint64_t *parameters) {
    IrRun run = {0};
    Frame host = {.machine = machine};
    machine->run = &run;
    machine->trap = NULL;
    machine->steps = 0;
    IrResult result = {0};
    result.outcome = call(&host, function, parameters, &result.value);
    if (result.outcome == IR_THREW) {
        uint32_t number = (uint32_t)host.exception;
        if (host.exception >> 48 == IR_MARK >> 48 && number < run.exceptions.count)
            result = run.exceptions.items[number];
        else
            result.outcome = trap(machine, "a throw of something that is no exception");
    }
    if (result.outcome == IR_TRAPPED) {
        result.trap = machine->trap;
        result.location = host.current ? host.current->location : NULL;
    }
    machine->run = NULL;
    arena_free(&run.arena);
    return result;
}
