// The intermediate representation: typed SSA on a control-flow graph. It has only scalars. Aggregates and variables
// start as `alloc` memory, which ir_promote_memory splits into values. operations.def lists the operations.
//
// Values keep no list of their uses. ir_replace_value leaves a forwarding pointer that ir_operand follows.
#pragma once

#include "support/diagnostics.h"

typedef enum IrType { IR_VOID, IR_BOOL, IR_I32, IR_I64, IR_F32, IR_F64, IR_PTR, IR_TYPE_COUNT } IrType;

typedef enum IrProperty {
    IR_FLOATING = 1 << 0, // stands in no block
    IR_PURE = 1 << 1,     // depends on its operands alone, and may run anywhere
    IR_PARTIAL = 1 << 2,  // like pure, but undefined for some operands, so it stays behind its checks
    IR_COMMUTES = 1 << 3,
    IR_COMPARES = 1 << 4,
    IR_CONVERTS = 1 << 5,
    IR_READS = 1 << 6,
    IR_WRITES = 1 << 7,
    IR_THROWS = 1 << 8,
    IR_ENDS_BLOCK = 1 << 9,
    IR_CONVERGES = 1 << 10, // which work items reach it together matters, so no new condition may stand around it
} IrProperty;

typedef enum IrOp {
#define IR_OP(name, text, operands, properties) IR_##name,
#include "ir/operations.def"
#undef IR_OP
    IR_OP_COUNT
} IrOp;

// All are sequentially consistent for their location.
typedef enum IrAtomic {
    IR_ATOMIC_LOAD, // ignores its operand
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE,
    IR_ATOMIC_ADD,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_SMIN,
    IR_ATOMIC_SMAX,
    IR_ATOMIC_FADD, // of the floats with these bits
} IrAtomic;

// The imm of a device_load, device_store or device_atomic.
typedef union IrDeviceAccess {
    struct {
        uint8_t size, alignment; // in bytes; the alignment is at least the size
        uint8_t atomic;          // an IrAtomic
        bool is_ordered;         // barriers and fences apply to it
        bool is_unread;          // nothing uses what the atomic gives
    };
    uint64_t imm;
} IrDeviceAccess;

// A ptr is null, a device address, or a marked value whose top bits 01 no device address has:
//   01 | root (14 bits) | tag (16 bits) | offset (32 bits)
// The root tells the allocs of a kernel apart, from 1. Root 0 marks handles, which are compared but never followed.
#define IR_MARK (UINT64_C(1) << 62)
#define IR_HANDLE(tag, number) (IR_MARK | (uint64_t)(tag) << 32 | (uint64_t)(number))

// Where a value comes from: an offset in a source method, or, after inlining, code at `inner` called from `outer`.
// Copies of a function share their locations, so inlining puts those in the module's arena.
typedef struct IrLocation {
    const void *origin; // the front end's method; NULL if inner and outer are set
    uint32_t offset;
    const struct IrLocation *inner, *outer;
} IrLocation;

typedef struct IrBlock IrBlock;
typedef struct IrFunction IrFunction;

typedef struct IrValue {
    IrOp op;
    IrType type;
    uint32_t id; // below its function's value_count, for side tables
    uint32_t operand_count, operand_capacity;
    uint8_t zero_bits; // how many top bits of an argument are known to be 0
    // Marks an alloc that holds one variable which SSA form would have made too costly. It is only loaded and stored
    // whole, and written before it is read. Those that arise after memory is lowered reach the back end.
    bool is_variable;
    struct IrValue **operands; // read them with ir_operand
    uint64_t imm;
    IrFunction *callee;
    const IrLocation *location; // may be NULL
    IrBlock *block;             // NULL if floating or removed
    struct IrValue *previous, *next;
    struct IrValue *replacement;
} IrValue;

struct IrBlock {
    uint32_t id; // below its function's block_count
    IrFunction *function;
    IrValue *first, *last;  // the last is the terminator
    IrBlock *successors[2]; // distinct
    uint32_t successor_count;
    uint32_t edge_hints[2]; // its likely index among each successor's predecessors
    uint32_t value_count;
    bool removed;
    VEC(IrBlock *) predecessors;
    IrBlock *previous, *next;
    // Set by ir_structurize: where a selection or loop that starts here ends, and a loop's one latch.
    IrBlock *merge, *latch;
};

// Something that can be thrown.
typedef struct IrFault {
    const char *exception, *message; // as in c2s_site
    uint32_t tag;
} IrFault;

typedef struct IrData {
    const uint8_t *bytes;
    uint32_t size;
} IrData;

// What computes IR_FDIV, IR_FSQRT and IR_FMA exactly from the device's own instructions. A coarse f32 is zero or at
// least 2^-64 in magnitude.
typedef enum IrRoutine {
    IR_ROUTINE_DIVIDE,
    IR_ROUTINE_DIVIDE_BY_STEADY, // also takes 1 / divisor, or NaN unless |divisor| is from 2^-40 to 2^40
    IR_ROUTINE_RECIPROCAL,
    IR_ROUTINE_SQRT,
    IR_ROUTINE_SQRT_OF_COARSE,
    IR_ROUTINE_SQRT_UNDER_CONDITION, // for a branch that most iterations may skip
    IR_ROUTINE_INVERSE_SQRT,         // 1 / sqrt(x), rounded twice
    IR_ROUTINE_INVERSE_SQRT_OF_COARSE,
    IR_ROUTINE_FMA,
    IR_ROUTINE_COUNT
} IrRoutine;

// What the functions of one compilation share.
typedef struct IrModule {
    Arena *arena;
    VEC(IrFault) faults;
    VEC(IrData) data;
    // Describes a location that has an origin. Returns false for library code, which messages pass over. May be NULL.
    bool (*locate)(void *context, const IrLocation *location, SourcePosition *position);
    // Returns a pure function without calls, checks or memory. If this is NULL, or returns NULL, a more general routine
    // or the device's instruction is used.
    const IrFunction *(*find_routine)(void *context, IrRoutine routine, IrType type);
    void *context;
    bool hides_source; // modules name no source file or line
} IrModule;

struct IrFunction {
    IrModule *module;
    Arena *arena; // holds its blocks and values
    const char *name;
    IrType result;
    const IrType *parameters;
    uint32_t parameter_count;
    bool is_pure; // calls to it count as IR_PURE
    bool may_have_allocs;
    // If set, a pass has stopped at a limit and left the code wrong, so it must be refused. Completes "The kernel has".
    const char *excess;
    void *owner;           // for whoever declared it
    IrBlock *entry, *last; // NULL in a declaration. The entry has no predecessors.
    uint32_t value_count, block_count;
    IrBlock *spare_blocks;
    uint32_t spare_block_count;
    Map floating;
    VEC(const IrLocation *) hoisted_checks; // that a test before their loop stands in for; copies do not keep these
};

typedef VEC(IrValue *) IrValueList;

#define IR_EACH_BLOCK(block, function) for (IrBlock *block = (function)->entry; block; block = block->next)
// The body may remove or replace `value`, and insert before it.
#define IR_EACH_VALUE(value, block)                                                                                    \
    for (IrValue *value = (block)->first, *value##_next = NULL; value && (value##_next = value->next, true);           \
         value = value##_next)
#define IR_EACH_PHI(phi, block)                                                                                        \
    for (IrValue *phi = (block)->first, *phi##_next = NULL;                                                            \
         phi && phi->op == IR_PHI && (phi##_next = phi->next, true); phi = phi##_next)

// ---- Types and operations

uint32_t ir_type_size(IrType type);

static inline bool ir_is_integer(IrType type) { return type == IR_I32 || type == IR_I64; }
static inline bool ir_is_float(IrType type) { return type == IR_F32 || type == IR_F64; }
static inline IrType ir_integer_of_size(uint32_t size) { return size > 4 ? IR_I64 : IR_I32; }

const char *ir_type_name(IrType type);
const char *ir_op_name(IrOp op);
// The number of operands, or -1 if it varies.
int ir_op_operand_count(IrOp op);

static inline unsigned ir_op_properties(IrOp op) {
    static const uint16_t table[IR_OP_COUNT] = {
#define IR_OP(name, text, operands, properties) properties,
#include "ir/operations.def"
#undef IR_OP
    };
    return table[op];
}

// Whether the value has any of these IrProperty bits.
static inline bool ir_has_property(const IrValue *value, unsigned properties) {
    bool is_pure_call = value->op == IR_CALL && value->callee && value->callee->is_pure;
    return ((is_pure_call ? (unsigned)IR_PURE : ir_op_properties(value->op)) & properties) != 0;
}

// Whether it is a load, store or atomic before lowering. The address is its first operand.
static inline bool ir_is_access(const IrValue *value) {
    return value->op == IR_LOAD || value->op == IR_STORE || value->op == IR_ATOMIC;
}

// ---- Functions and blocks

// Makes a declaration, in `arena`, with a copy of `parameters`. Its first block makes it a definition.
IrFunction *ir_create_function(IrModule *module, Arena *arena, const char *name, IrType result,
                               const IrType *parameters, uint32_t parameter_count);
// A copy with dense ids and nothing that was removed. Its name is a copy too.
IrFunction *ir_copy_function(const IrFunction *function, Arena *arena);
// Adds an empty block at the end.
IrBlock *ir_add_block(IrFunction *function);
// Moves `first` and all that follows it, with the block's successors, to a new block. The old one is left unterminated.
IrBlock *ir_split_block(IrValue *first);
// Removes the block's terminator and its outgoing edges, with their phi operands.
void ir_remove_terminator(IrBlock *block);
uint32_t ir_predecessor_index(const IrBlock *block, const IrBlock *predecessor);
// Adds an edge at the end of both lists. The terminator and the phis of `to` are the caller's to keep right.
void ir_add_edge(IrBlock *from, IrBlock *to);
// Removes the edge to a successor, with its phi operands; the last predecessor takes its place. A branch becomes a
// jump.
void ir_remove_edge(IrBlock *from, IrBlock *to);
// Puts a new block, which only jumps, on the edge. It takes the place of `from` among the predecessors of `to`.
IrBlock *ir_split_edge(IrBlock *from, IrBlock *to);
// Makes the edge lead to `target`, which must not be a successor yet. The phis of `to` lose their operands for it.
// `from` becomes the last predecessor of `target`, whose phis are the caller's to extend.
void ir_redirect_edge(IrBlock *from, IrBlock *to, IrBlock *target);
// Makes `block` the source of the edges that leave `from`, in the same places. Terminators are left as they are.
void ir_move_successors(IrBlock *from, IrBlock *block);
// Makes the edges that reach `from` reach `block`, which has none, in the same order. It becomes the entry if `from`
// is.
void ir_move_predecessors(IrBlock *from, IrBlock *block);
// Exchanges the two successors; the terminator is left as it is.
void ir_swap_successors(IrBlock *block);
// Removes a block with its values and outgoing edges. Its predecessors must be gone, or about to go. `next` stays
// valid.
void ir_remove_block(IrBlock *block);
// Changes the order of the function's list, which means only that the entry is first. NULL makes the block the entry.
void ir_move_block_after(IrBlock *block, IrBlock *previous);
// The number of values that stand in blocks.
uint32_t ir_count_values(const IrFunction *function);
// The first value with this operation that stands in a block, or NULL.
const IrValue *ir_find_value(const IrFunction *function, IrOp op);

// ---- Values

static inline IrValue *ir_resolve(IrValue *value) {
    IrValue *final = value;
    while (final->replacement) final = final->replacement;
    for (IrValue *next = NULL; value != final; value = next) {
        next = value->replacement;
        value->replacement = final;
    }
    return final;
}

static inline IrValue *ir_operand(const IrValue *value, uint32_t index) {
    return value->operands[index] = ir_resolve(value->operands[index]);
}

IrValue *ir_floating(IrFunction *function, IrOp op, IrType type, uint64_t imm);
// Keeps as many bits as the type has.
IrValue *ir_constant(IrFunction *function, IrType type, uint64_t bits);
IrValue *ir_float_constant(IrFunction *function, IrType type, double number);
IrValue *ir_parameter(IrFunction *function, uint32_t position);
// An integer constant, sign-extended.
int64_t ir_signed_value(const IrValue *constant);
// Makes a value that stands nowhere yet, with a copy of `operands`.
IrValue *ir_create_value(IrFunction *function, IrOp op, IrType type, uint64_t imm, IrValue *const *operands,
                         uint32_t count);
// Puts a value before `before`, or at the end of the block if that is NULL. It leaves the block that it was in.
void ir_place_value(IrValue *value, IrBlock *block, IrValue *before);
// The block's first value that is no phi.
IrValue *ir_first_after_phis(const IrBlock *block);
// Removes a value from its block. Its uses must be gone, or about to go.
void ir_remove_value(IrValue *value);
// Removes `value`, and makes its uses those of `replacement`.
void ir_replace_value(IrValue *value, IrValue *replacement);
// Adds a phi without operands; give it one for each predecessor, in their order.
IrValue *ir_add_phi(IrBlock *block, IrType type);
void ir_add_phi_operand(IrValue *phi, IrValue *operand);

// ---- Locations

const IrLocation *ir_create_location(Arena *arena, const void *origin, uint32_t offset);
typedef VEC(SourcePosition) IrTrace;
// The user's own positions within `location`, innermost first.
IrTrace ir_trace_location(const IrModule *module, Arena *arena, const IrLocation *location);
// The first of those, without looking at the rest. Returns false if there is none.
bool ir_find_position(const IrModule *module, const IrLocation *location, SourcePosition *position);
// Reports an error at the user's innermost line, with a note for each call on the way from the kernel.
void ir_report_error(const IrModule *module, Diagnostics *diagnostics, DiagnosticCode code, const IrLocation *location,
                     const char *format, ...) PRINTF_LIKE(5, 6);
