// Translates one method's CIL to IR (ECMA-335 III). The code is naive: variables and struct temporaries are allocs, and
// calls go to declarations. Only what a constant condition lets through is translated.
#pragma once

#include "frontend-cil/import/importer.h"
#include "frontend-cil/metadata/instruction.h"

// An entry of the evaluation stack. Small integers are i32, native ones i64, and references and pointers ptr.
typedef struct CilOperand {
    IrValue *value;
    CilType *structure; // if set, `value` is the address of a copy that belongs to this entry
    CilType *array;     // the type that the IL gives this entry, if that is an array type and known
    CilType *declared;  // likewise for a class or interface
    CilField *token;    // of a RuntimeFieldHandle
    IrValue *named;     // the System.Type in a RuntimeTypeHandle
} CilOperand;

typedef struct CilVariable {
    CilType *type;
    IrValue *address;
} CilVariable;

// What is known where a block of IL starts.
typedef struct CilLeader {
    IrBlock *block;    // NULL until something leads here
    CilOperand *stack; // the entries themselves if there is one way here, else variables that hold them
    IrType *types;
    uint32_t depth, edge_count;
    VEC(uint32_t) dead_locals; // to be cleared here
    bool is_translated;
} CilLeader;

typedef struct CilRegion {
    IrBlock *landing;  // decides what becomes of an exception from the try block
    IrBlock *finished; // where a finally handler ends
    IrBlock *declined; // where a filter that does not hold, or throws, ends
    IrValue *exception, *selector;
    VEC(IrBlock *) continuations; // of a finally handler, by the selector's value
} CilRegion;

typedef struct CilTranslator {
    CilImporter *importer;
    CilProgram *program;
    Arena *scratch;
    CilAssemblySet *assemblies;
    CilMethod *method;
    const CilBody *body;    // NULL in a function that has no IL
    IrBuilder builder;      // its block is NULL once control has left it
    IrValue *variables_end; // the entry block's jump, before which variables are made
    VEC(CilOperand) stack;
    VEC(CilVariable) arguments, locals;
    CilLeader **leaders;     // by offset
    uint8_t *is_pending;     // likewise: 1 where a block waits. Deep loops search this once for each level.
    uint32_t lowest_pending; // no block before this offset waits to be translated
    CilRegion *regions;      // by clause
    CilInstruction instruction;
    CilType *constrained;
    bool is_volatile, is_readonly;
    bool has_cleanup;      // an exception may run a finally handler
    VEC(uint32_t) starts;  // by depth of the stack: the last offset at which it was so deep
    uint32_t open_strings; // interpolations, which empty the stack within an expression
    bool *is_unevaluated;  // by offset: computes an argument of an exception's constructor; NULL if none does
    CilProblem problem;    // ends the translation of the current block
} CilTranslator;

// Pass `method` as NULL for a kernel's entry.
void cil_begin_function(CilTranslator *translator, CilImporter *importer, IrFunction *function, CilMethod *method,
                        CilAssemblySet *assemblies, Arena *scratch);
// Pushes the parameters of a function that is called as `method` is.
void cil_push_parameters(CilTranslator *translator, CilMethod *method);
// Returns what is on the stack, if the block is still open, or ends it with the problem that arose.
void cil_end_function(CilTranslator *translator, CilType *result);
void cil_translate_body(CilTranslator *translator);
// The block at an IL offset, to which the stack is passed along. Call it before ending the current block.
IrBlock *cil_edge_to(CilTranslator *translator, uint32_t offset);
// Ends the block with a jump there, unless the translator has failed.
void cil_jump_to(CilTranslator *translator, uint32_t offset);
void cil_give_up(CilTranslator *translator, CilProblem problem);
void cil_reject_il(CilTranslator *translator, const char *reason);

// ---- validity.c

// Call before each instruction.
void cil_validate_operands(CilTranslator *translator);
// For an instruction that names a method. Returns false after failing.
bool cil_validate_arguments(CilTranslator *translator, CilMethod *method);

// ---- operands.c

static inline bool cil_is_float(IrType type) { return type == IR_F32 || type == IR_F64; }
CilOperand cil_pop(CilTranslator *translator);
// Pops a scalar and gives it this type, as the CLR does where it stores or passes one.
IrValue *cil_pop_as(CilTranslator *translator, IrType type);
// An i32 or an i64.
IrValue *cil_pop_integer(CilTranslator *translator);
IrValue *cil_coerce(CilTranslator *translator, IrValue *value, IrType type);
// A bool is pushed as an i32.
void cil_push(CilTranslator *translator, IrValue *value);
void cil_push_operand(CilTranslator *translator, CilOperand operand);
IrValue *cil_int32(CilTranslator *translator, int64_t number);
IrValue *cil_int64(CilTranslator *translator, int64_t number);
IrValue *cil_null(CilTranslator *translator);
IrValue *cil_is_null(CilTranslator *translator, IrValue *reference);
IrValue *cil_narrow(CilTranslator *translator, IrValue *value, CilKind kind);
// The type's layout. Notes the assemblies that it rests on, and fails if it has none.
const CilLayout *cil_use_layout(CilTranslator *translator, CilType *type);
void cil_use_type(CilTranslator *translator, CilType *type);
// Zeroed memory that lasts as long as the function, or that is new each time this place is reached.
IrValue *cil_add_variable(CilTranslator *translator, uint32_t size);
IrValue *cil_add_temporary(CilTranslator *translator, CilType *type);
CilOperand cil_load(CilTranslator *translator, CilType *type, IrValue *address);
void cil_store(CilTranslator *translator, CilType *type, IrValue *address, CilOperand operand);
// The address of a copy of the operand.
IrValue *cil_spill(CilTranslator *translator, CilType *type, CilOperand operand);

// ---- copies.c

// A scalar within a struct.
typedef struct CilLeaf {
    uint32_t offset, size;
    IrType type;
} CilLeaf;

typedef VEC(CilLeaf) CilLeaves;

// Lists the scalars that make up a value of the type. Returns false if there are more than `limit`.
bool cil_list_leaves(Arena *arena, CilType *type, uint32_t limit, CilLeaves *leaves);
void cil_copy_leaves(CilTranslator *translator, CilLeaves leaves, IrValue *to, IrValue *from);
// Zeroes the value if `from` is NULL.
void cil_copy_value(CilTranslator *translator, CilType *type, IrValue *to, IrValue *from);
// `size` is an i64, and a multiple of `unit`.
void cil_copy_bytes(CilTranslator *translator, IrValue *to, IrValue *from, IrValue *size, uint32_t unit);
// cpblk and initblk, with their operands on the stack.
void cil_translate_block_copy(CilTranslator *translator);
void cil_translate_block_fill(CilTranslator *translator);

// ---- The instructions, by family. Each returns false if the current one is not of its family.

bool cil_translate_arithmetic(CilTranslator *translator);
bool cil_translate_conversion(CilTranslator *translator);
bool cil_translate_access(CilTranslator *translator);
bool cil_translate_object(CilTranslator *translator);
bool cil_translate_array(CilTranslator *translator);
bool cil_translate_call(CilTranslator *translator);
bool cil_translate_handling(CilTranslator *translator);

// ---- accesses.c

// Gives the variable its memory at its first use, so that one of a type that cannot be loaded does no harm unused.
CilVariable cil_use_variable(CilTranslator *translator, CilVariable *variable);
// These two are atomic while `is_volatile` is set.
void cil_push_from(CilTranslator *translator, CilType *type, IrValue *address);
void cil_store_to(CilTranslator *translator, CilType *type, IrValue *address, CilOperand operand);
// On 32 or 64 bits, whatever the operand's type. Returns the old value. `comparand` may be NULL.
IrValue *cil_emit_atomic(CilTranslator *translator, IrAtomic atomic, IrValue *address, IrValue *operand,
                         IrValue *comparand);
// The type that an ldind, stind, ldelem or stelem names in its opcode; NULL for other instructions.
CilType *cil_implied_type(CilTranslator *translator);

// ---- arithmetic.c

// Pops the operands of a conditional branch or comparison, and returns the bool.
IrValue *cil_pop_condition(CilTranslator *translator, CilOpcode opcode);

// ---- handlers.c

// Throws the named exception of the core library unless the condition holds.
void cil_check(CilTranslator *translator, IrValue *holds, const char *exception);
void cil_check_reference(CilTranslator *translator, IrValue *reference);
// Calls a function that may throw.
IrValue *cil_emit_call(CilTranslator *translator, IrFunction *callee, IrValue *const *arguments);
// Ends the handlers, once all ways into them are known.
void cil_finish_handlers(CilTranslator *translator);

// ---- filters.c

// As far as the finally handlers of its own method decide it.
bool cil_filter_can_run_late(CilTranslator *translator, const CilClause *filter);
const IrLocation *cil_locate_filter(CilImporter *importer, const CilMethod *method, const CilClause *filter);

// ---- variables.c. Variables are numbered: the locals, and then the arguments.

typedef VEC(CilInstruction) CilInstructionList;
enum { USE_READ = 1, USE_WRITE = 2, USE_ADDRESS = 4 };

CilInstructionList cil_list_instructions(Arena *arena, const CilBody *body, uint32_t start, uint32_t end);
// C2S_NONE if the instruction names no variable.
uint32_t cil_variable_of(const CilMethod *method, const CilBody *body, const CilInstruction *instruction);
// By variable, its USE bits in this code.
uint8_t *cil_find_uses(Arena *arena, const CilMethod *method, const CilBody *body, CilInstructionList code);
// Fills the leaders' `dead_locals`.
void cil_find_dead_locals(CilTranslator *translator);
void cil_clear_local(CilTranslator *translator, uint32_t local);

// ---- null_pointers.c

// Pops an address that is about to be followed.
IrValue *cil_pop_address(CilTranslator *translator);
void cil_check_address(CilTranslator *translator, IrValue *address);

// ---- exceptions.c

// newobj of an exception: the constructor does not run.
void cil_create_exception(CilTranslator *translator, CilMethod *constructor);
// Call before each instruction.
void cil_note_expression_start(CilTranslator *translator);
void cil_remove_unevaluated(CilTranslator *translator);

// ---- objects.c

// NULL, with the translator failed, if the token is bad.
CilType *cil_type_operand(CilTranslator *translator);
IrValue *cil_allocate_object(CilTranslator *translator, CilTag tag, uint32_t size);
IrValue *cil_box(CilTranslator *translator, CilType *type, CilOperand operand);
// The address of the value in a box.
IrValue *cil_unbox(CilTranslator *translator, IrValue *box, CilType *type);
IrValue *cil_is_instance_of(CilTranslator *translator, IrValue *object, CilType *type);

// ---- arrays.c

IrValue *cil_make_empty_array(CilTranslator *translator, CilType *type);
IrValue *cil_array_part(CilTranslator *translator, IrValue *array, uint32_t part);
IrValue *cil_array_data(CilTranslator *translator, IrValue *array, CilType *element);
// The index is an i32 or i64 that is known not to be negative.
IrValue *cil_element_address(CilTranslator *translator, IrValue *data, CilType *element, IrValue *index);
void cil_check_index(CilTranslator *translator, IrValue *index, IrValue *length);
// Pops a reference and checks it for null.
IrValue *cil_pop_reference(CilTranslator *translator);
// Pops an index and an array or string, checks both, and returns the element's address.
IrValue *cil_pop_element(CilTranslator *translator, CilType *element);
// Calls one of the methods that the CLR gives to array types.
void cil_call_array_method(CilTranslator *translator, CilMethod *method);

// ---- calls.c

// Calls the method with the arguments on the stack, and pushes its result.
void cil_call_method(CilTranslator *translator, CilMethod *method);
void cil_call_virtual(CilTranslator *translator, CilMethod *method, CilType *receiver);
// The first argument is the address of a `type`, as after the `constrained.` prefix.
void cil_call_constrained(CilTranslator *translator, CilMethod *method, CilType *type);
// Calls the method that cil_find_device_method finds.
void cil_call_device_method(CilTranslator *translator, const char *type, const char *name, CilType *parameter);
// newobj.
void cil_construct(CilTranslator *translator, CilMethod *constructor);

// ---- intrinsics_text.c

// Text.Describe, for the object on the stack, which has exactly this type.
void cil_describe_object(CilTranslator *translator, CilType *type);
// Translates a call of a value's ToString as text for the host to format. Returns false for other methods.
bool cil_format_value(CilTranslator *translator, CilMethod *method);

// ---- intrinsics.c

// Pushes a Span<T> or ReadOnlySpan<T>.
void cil_push_span(CilTranslator *translator, CilType *span, IrValue *data, IrValue *length);
// Translates a call of the method in place. Returns false if it is no intrinsic.
bool cil_expand_intrinsic(CilTranslator *translator, CilMethod *method);
