// Each alloc becomes an array of words, and its address a marked constant. An access is split into pieces that are
// aligned, for each kind of memory that its pointer may point into; if there are several, the pointer's root bits
// choose among them. An index into an array is clamped, so it is safe even after a fault.
#include "ir/analysis/alignment.h"
#include "ir/edit.h"
#include "ir/lower/shared.h"

#include <assert.h>

enum { WORD_SIZE = 4, STRAIGHT_CLEAR_WORDS = 64, CLEAR_STEP_WORDS = 16 };

// Where an access goes: an array, or else device memory.
#define DEVICE_MEMORY UINT32_MAX

typedef struct Access {
    IrValue *value;
    IrRootSet roots;
    uint32_t alignment;
} Access;

typedef struct Storage {
    uint32_t number; // in a pointer's root bits
    uint32_t array;
    bool is_shared;
} Storage;

typedef struct MemoryPass {
    IrLowering *lowering;
    const IrPointsTo *points_to;
    Storage *storage; // by root
    bool *is_used;    // by value id
} MemoryPass;

static IrValue *word_constant(const IrBuilder *builder, uint64_t bits) {
    return ir_constant(builder->function, IR_I32, bits);
}

static IrValue *address_bits(IrBuilder *builder, IrValue *address, uint32_t shift) {
    IrValue *bits = ir_emit_convert(builder, IR_BITCAST, IR_I64, address);
    return ir_emit_convert(builder, IR_NARROW, IR_I32, ir_emit_immediate(builder, IR_LSHR, bits, shift));
}

// ---- Aligned pieces

typedef struct Piece {
    uint32_t array;
    IrValue *address;
    IrDeviceAccess access;
    bool is_shared;
} Piece;

static IrSharedBytes shared_bytes(const MemoryPass *pass, const Piece *piece) {
    return (IrSharedBytes){pass->lowering, piece->array, piece->address, piece->access.size, piece->access.alignment};
}

static IrValue *word_index(const MemoryPass *pass, IrBuilder *builder, const Piece *piece) {
    IrValue *index = ir_emit_immediate(builder, IR_LSHR, address_bits(builder, piece->address, 0), 2);
    return ir_emit_immediate(builder, IR_UMIN, index, pass->lowering->local_words.items[piece->array] - 1);
}

static IrValue *shift_in_word(IrBuilder *builder, const Piece *piece) {
    if (piece->access.alignment >= WORD_SIZE) return word_constant(builder, 0);
    IrValue *byte = ir_emit_immediate(builder, IR_AND, address_bits(builder, piece->address, 0), WORD_SIZE - 1);
    return ir_emit_immediate(builder, IR_SHL, byte, 3);
}

static IrValue *mask_of(const IrBuilder *builder, const Piece *piece) {
    return word_constant(builder, (UINT64_C(1) << 8 * piece->access.size) - 1);
}

static IrValue *load_piece(const MemoryPass *pass, IrBuilder *builder, const Piece *piece) {
    if (piece->is_shared) return ir_load_shared(builder, shared_bytes(pass, piece));
    if (piece->array == DEVICE_MEMORY) {
        IrType type = ir_integer_of_size(piece->access.size);
        return ir_emit(builder, IR_DEVICE_LOAD, type, piece->access.imm, &piece->address, 1);
    }
    IrValue *index = word_index(pass, builder, piece);
    IrValue *word = ir_emit(builder, IR_LOCAL_LOAD, IR_I32, piece->array, &index, 1);
    if (piece->access.size == WORD_SIZE) return word;
    IrValue *shifted = ir_emit_binary(builder, IR_LSHR, word, shift_in_word(builder, piece));
    return ir_emit_binary(builder, IR_AND, shifted, mask_of(builder, piece));
}

static void store_piece(const MemoryPass *pass, IrBuilder *builder, const Piece *piece, IrValue *bits) {
    if (piece->is_shared) {
        ir_store_shared(builder, shared_bytes(pass, piece), bits);
        return;
    }
    if (piece->array == DEVICE_MEMORY) {
        ir_emit(builder, IR_DEVICE_STORE, IR_VOID, piece->access.imm, (IrValue *[]){piece->address, bits}, 2);
        return;
    }
    IrValue *index = word_index(pass, builder, piece);
    if (piece->access.size < WORD_SIZE) {
        IrValue *old = ir_emit(builder, IR_LOCAL_LOAD, IR_I32, piece->array, &index, 1);
        IrValue *shift = shift_in_word(builder, piece);
        IrValue *difference = ir_emit_binary(builder, IR_XOR, old, ir_emit_binary(builder, IR_SHL, bits, shift));
        IrValue *mask = ir_emit_binary(builder, IR_SHL, mask_of(builder, piece), shift);
        bits = ir_emit_binary(builder, IR_XOR, old, ir_emit_binary(builder, IR_AND, difference, mask));
    }
    ir_emit(builder, IR_LOCAL_STORE, IR_VOID, piece->array, (IrValue *[]){index, bits}, 2);
}

// ---- Whole accesses, as integers

static Piece cut_piece(const MemoryPass *pass, IrBuilder *builder, const Piece *whole, uint32_t offset) {
    Piece piece = *whole;
    uint8_t widest = whole->array == DEVICE_MEMORY ? whole->access.alignment : WORD_SIZE;
    if (whole->is_shared) widest = pass->lowering->shared_arrays.items[whole->array].unit;
    if (widest > whole->access.alignment) widest = whole->access.alignment;
    if (piece.access.size > widest) piece.access.size = piece.access.alignment = widest;
    piece.address = ir_emit_immediate(builder, IR_OFFSET, whole->address, offset);
    return piece;
}

static IrValue *load_bits(const MemoryPass *pass, IrBuilder *builder, const Piece *whole) {
    IrType type = ir_integer_of_size(whole->access.size);
    IrValue *bits = ir_constant(builder->function, type, 0);
    for (uint32_t offset = 0; offset < whole->access.size;) {
        Piece piece = cut_piece(pass, builder, whole, offset);
        IrValue *part = ir_emit_convert(builder, IR_ZEXT, type, load_piece(pass, builder, &piece));
        bits = ir_emit_binary(builder, IR_OR, bits, ir_emit_immediate(builder, IR_SHL, part, 8 * (int64_t)offset));
        offset += piece.access.size;
    }
    return bits;
}

static void store_bits(const MemoryPass *pass, IrBuilder *builder, const Piece *whole, IrValue *bits) {
    for (uint32_t offset = 0; offset < whole->access.size;) {
        Piece piece = cut_piece(pass, builder, whole, offset);
        IrValue *part = ir_emit_immediate(builder, IR_LSHR, bits, 8 * (int64_t)offset);
        part = ir_emit_convert(builder, IR_NARROW, ir_integer_of_size(piece.access.size), part);
        store_piece(pass, builder, &piece, part);
        offset += piece.access.size;
    }
}

static IrValue *lower_atomic(const MemoryPass *pass, IrBuilder *builder, const IrValue *atomic, Piece *whole) {
    whole->access.alignment = whole->access.size; // the CLR needs that too
    if (whole->is_shared) return ir_lower_shared_atomic(builder, shared_bytes(pass, whole), atomic);
    if (whole->array == DEVICE_MEMORY) {
        whole->access.atomic = (uint8_t)atomic->imm;
        whole->access.is_unread = !pass->is_used[atomic->id];
        if (atomic->imm == IR_ATOMIC_FADD) return ir_lower_float_add(builder, whole->access, atomic);
        return ir_emit(builder, IR_DEVICE_ATOMIC, atomic->type, whole->access.imm, atomic->operands,
                       atomic->operand_count);
    }
    IrValue *old = load_bits(pass, builder, whole);
    store_bits(pass, builder, whole, ir_emit_atomic_result(builder, atomic, old));
    return old;
}

// Returns NULL for a store.
static IrValue *lower_in(const MemoryPass *pass, IrBuilder *builder, const IrValue *value, Piece whole) {
    if (value->op == IR_ATOMIC) return lower_atomic(pass, builder, value, &whole);
    if (value->op == IR_LOAD)
        return ir_emit_convert(builder, IR_BITCAST, value->type, load_bits(pass, builder, &whole));
    IrValue *stored = ir_operand(value, 1);
    store_bits(pass, builder, &whole,
               ir_emit_convert(builder, IR_BITCAST, ir_integer_of_size(whole.access.size), stored));
    return NULL;
}

// ---- Roots

static bool is_array_root(const IrRoot *root) { return root->kind == IR_ROOT_ALLOC || root->kind == IR_ROOT_SHARED; }

static bool is_device_root(const MemoryPass *pass, const IrRoot *root) {
    if (root->kind != IR_ROOT_ARGUMENT) return root->kind == IR_ROOT_UNKNOWN || root->kind == IR_ROOT_DATA;
    return pass->lowering->kernel->arguments.items[root->value->imm].kind != C2S_ARGUMENT_REFERENCE;
}

static IrValue *points_into(IrBuilder *builder, IrValue *address, Storage storage) {
    if (storage.array == DEVICE_MEMORY) return ir_emit_immediate(builder, IR_NE, address_bits(builder, address, 62), 1);
    int64_t expected = (int64_t)(IR_MARK >> IR_ROOT_SHIFT | storage.number);
    return ir_emit_immediate(builder, IR_EQ, address_bits(builder, address, IR_ROOT_SHIFT), expected);
}

static void lower_access(const MemoryPass *pass, const Access *access) {
    IrValue *value = access->value;
    Piece whole = {.address = ir_operand(value, 0), .access.imm = 0};
    whole.access.size = (uint8_t)(value->op == IR_ATOMIC ? ir_type_size(value->type) : value->imm);
    whole.access.alignment = (uint8_t)access->alignment;

    VEC(Storage) places = {0};
    bool reaches_device = false;
    VEC_EACH (index, access->roots) {
        const IrRoot *root = &pass->points_to->roots.items[*index];
        if (is_array_root(root)) VEC_PUSH(pass->points_to->arena, places, pass->storage[*index]);
        if (!is_device_root(pass, root)) continue;
        reaches_device = true;
        whole.access.is_ordered |= pass->lowering->orders_device_memory && root->kind != IR_ROOT_DATA;
    }
    if (reaches_device) VEC_PUSH(pass->points_to->arena, places, (Storage){.array = DEVICE_MEMORY});

    IrBuilder builder = ir_build_before(value);
    IrValue *result = value->type == IR_VOID ? NULL : ir_constant(builder.function, value->type, 0);
    VEC_EACH (place, places) {
        whole.array = place->array;
        whole.is_shared = place->is_shared;
        if (places.count == 1) {
            result = lower_in(pass, &builder, value, whole);
            break;
        }
        IrValue *is_here = points_into(&builder, whole.address, *place);
        // Device memory comes last, and is read without a branch.
        if (place->array == DEVICE_MEMORY && value->op == IR_LOAD) {
            IrValue *zeros = ir_launch_argument(pass->lowering, IR_PTR, C2S_ARGUMENT_FAULT_RECORD, 0);
            whole.address = ir_emit_ternary(&builder, IR_SELECT, is_here, whole.address, zeros);
            result = ir_emit_ternary(&builder, IR_SELECT, is_here, lower_in(pass, &builder, value, whole), result);
            break;
        }
        IrBuilder inside = ir_build_conditional(&builder, is_here);
        IrValue *found = lower_in(pass, &inside, value, whole);
        if (found) result = ir_join_conditional(&builder, found, result);
    }
    if (result) {
        ir_replace_value(value, result);
    } else {
        ir_remove_value(value);
    }
}

// ---- Allocs

static void clear_words(IrBuilder *builder, uint32_t array, IrValue *first, uint32_t count) {
    for (uint32_t word = 0; word < count; word++) {
        IrValue *operands[] = {ir_emit_immediate(builder, IR_ADD, first, word), word_constant(builder, 0)};
        ir_emit(builder, IR_LOCAL_STORE, IR_VOID, array, operands, 2);
    }
}

static void clear_array(IrValue *alloc, uint32_t array, uint32_t words) {
    IrBuilder builder = ir_build_before(alloc);
    uint32_t looped = words > STRAIGHT_CLEAR_WORDS ? words - words % CLEAR_STEP_WORDS : 0;
    clear_words(&builder, array, word_constant(&builder, looped), words - looped);
    if (!looped) return;

    IrLoopBuilder loop = ir_build_loop(&builder, word_constant(&builder, 0));
    clear_words(&loop.body, array, loop.phi, CLEAR_STEP_WORDS);
    IrValue *next = ir_emit_immediate(&loop.body, IR_ADD, loop.phi, CLEAR_STEP_WORDS);
    ir_close_loop(&builder, &loop, next, ir_emit_immediate(&loop.body, IR_SLT, next, looped));
}

static void lower_alloc(const MemoryPass *pass, const Access *access) {
    IrValue *alloc = access->value;
    Storage storage = pass->storage[access->roots.items[0]];
    if (pass->points_to->roots.items[access->roots.items[0]].is_read) {
        clear_array(alloc, storage.array, pass->lowering->local_words.items[storage.array]);
    }
    uint64_t address = IR_HANDLE(alloc->imm, 0) | (uint64_t)storage.number << IR_ROOT_SHIFT;
    ir_replace_value(alloc, ir_constant(pass->lowering->function, IR_PTR, address));
}

static bool assign_storage(MemoryPass *pass, Diagnostics *diagnostics) {
    IrLowering *lowering = pass->lowering;
    uint64_t total = 0;
    uint32_t count = 0;
    const IrValue *largest = NULL;
    for (uint32_t index = 0; index < pass->points_to->roots.count; index++) {
        const IrRoot *root = &pass->points_to->roots.items[index];
        if (!is_array_root(root)) continue;
        const IrValue *size = ir_operand(root->value, 0);
        assert(size->op == IR_CONST);
        if (!largest || (root->kind == IR_ROOT_ALLOC && size->imm > ir_operand(largest, 0)->imm)) largest = root->value;
        if (root->kind == IR_ROOT_SHARED) {
            pass->storage[index] = (Storage){++count, lowering->shared_arrays.count, true};
            IrSharedArray array = {(uint32_t)size->imm, sizeof(uint64_t), root->value->imm && root->is_read};
            if (root->is_read || root->is_written) VEC_PUSH(lowering->arena, lowering->shared_arrays, array);
            continue;
        }
        pass->storage[index] = (Storage){++count, lowering->local_words.count, false};
        if (!root->is_read && !root->is_written) continue;
        uint64_t bytes = size->imm > UINT32_MAX ? UINT32_MAX : size->imm;
        uint32_t words = bytes ? (uint32_t)((bytes + WORD_SIZE - 1) / WORD_SIZE) : 1;
        VEC_PUSH(lowering->arena, lowering->local_words, words);
        total += (uint64_t)words * WORD_SIZE;
    }
    if (!largest || (total <= IR_MAX_LOCAL_BYTES && count <= IR_MAX_LOCAL_ROOTS)) return true;
    ir_report_error(lowering->function->module, diagnostics, DIAGNOSTIC_TOO_MUCH_MEMORY,
                    largest->location ? largest->location : lowering->kernel->location,
                    "a work item needs %llu bytes of its own in %u allocation%s, of which this is the largest; the "
                    "limit is %d bytes in %d allocations, so keep large data in a buffer",
                    (unsigned long long)total, count, count == 1 ? "" : "s", IR_MAX_LOCAL_BYTES, IR_MAX_LOCAL_ROOTS);
    return false;
}

// Shared elements have 8 bytes where all accesses are of that kind, or where an atomic needs it.
static void choose_units(const MemoryPass *pass, const Access *accesses, uint32_t count, bool for_atomics) {
    for (const Access *access = accesses; count--; access++) {
        const IrValue *value = access->value;
        if (value->op == IR_ALLOC) continue;
        uint64_t size = value->op == IR_ATOMIC ? ir_type_size(value->type) : value->imm;
        bool is_wide = size > WORD_SIZE && (access->alignment > WORD_SIZE || value->op == IR_ATOMIC);
        if (for_atomics ? !is_wide || value->op != IR_ATOMIC : is_wide) continue;
        VEC_EACH (root, access->roots) {
            Storage storage = pass->storage[*root];
            if (storage.is_shared) pass->lowering->shared_arrays.items[storage.array].unit = is_wide ? 8 : WORD_SIZE;
        }
    }
}

// Last, as an index is easier to find from a `shared` than from its address.
static void replace_shared_roots(const MemoryPass *pass) {
    for (uint32_t index = 0; index < pass->points_to->roots.count; index++) {
        if (!pass->storage[index].is_shared) continue;
        uint64_t address = IR_MARK | (uint64_t)pass->storage[index].number << IR_ROOT_SHIFT;
        ir_replace_value(pass->points_to->roots.items[index].value,
                         ir_constant(pass->lowering->function, IR_PTR, address));
    }
}

bool ir_lower_memory(IrLowering *lowering, const IrPointsTo *points_to, Diagnostics *diagnostics) {
    Arena *scratch = points_to->arena;
    MemoryPass pass = {lowering, points_to, ARENA_ARRAY(scratch, Storage, points_to->roots.count),
                       ARENA_ARRAY(scratch, bool, lowering->function->value_count)};
    if (!assign_storage(&pass, diagnostics)) return false;

    // The analyses are read before anything changes.
    const IrAlignment *alignment = ir_find_alignment(lowering->kernel, points_to, scratch);
    VEC(Access) accesses = {0};
    IR_EACH_BLOCK (block, lowering->function) {
        IR_EACH_VALUE (value, block) {
            for (uint32_t index = 0; index < value->operand_count; index++) {
                pass.is_used[ir_operand(value, index)->id] = true;
            }
            if (value->op != IR_ALLOC && !ir_is_access(value)) continue;
            const IrValue *address = value->op == IR_ALLOC ? value : ir_operand(value, 0);
            Access access = {value, ir_roots_of(points_to, address), ir_alignment_of(alignment, address)};
            VEC_PUSH(scratch, accesses, access);
        }
    }
    choose_units(&pass, accesses.items, accesses.count, false);
    choose_units(&pass, accesses.items, accesses.count, true);
    while (accesses.count && ir_has_room(lowering)) {
        const Access *access = &VEC_POP(accesses);
        (access->value->op == IR_ALLOC ? lower_alloc : lower_access)(&pass, access);
    }
    replace_shared_roots(&pass);
    return true;
}
