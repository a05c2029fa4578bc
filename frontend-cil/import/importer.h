// What the importer keeps for a whole compilation: each method as a simplified IR function with its callees inlined,
// and the questions that only a caller, or the kernel, can answer.
//
// Such a question, like where a field of this object lies or what this delegate calls, is a call to a declaration.
// link.c answers it once inlining has shown what the object is. Code that cannot run on a device is a call to a
// declaration too, and becomes an error only if it is still there at the end.
#pragma once

#include "frontend-cil/frontend.h"
#include "ir/fold/build.h"

enum {
    MAX_CALL_DEPTH = 200,
    MAX_FUNCTION_VALUES = 400000, // once it is simplified
    MAX_WORK = 3000000,           // values simplified for one kernel, in all methods and rounds
    MAX_TAGS = 0xFFFF,
    MAX_ARRAY_RANK = sizeof((c2s_array_header *)0)->dimensions / sizeof(uint32_t),
};

// The exact type of an object, as the tag of its references. A delegate has a tag for each method that it may call.
typedef struct CilTag {
    CilType *type;
    CilMethod *target;
    bool is_virtual;  // the delegate finds its target's override when it is called
    bool is_constant; // the delegate is a handle, and calls its method on `object`
    uint64_t object;
} CilTag;

typedef enum CilCalleeKind {
    CALLEE_METHOD,      // `method`
    CALLEE_POSTPONED,   // the method in `postponed`, which is not inlined yet; methods.c says why
    CALLEE_REFUSAL,     // stands for what cannot run, for the reason in `problem`
    CALLEE_VIRTUAL,     // the override of `method` for its first argument, or that delegate's target
    CALLEE_FIELD,       // the address of `field` in an object, or of the value in a box; `number` is a CilVersionUse
    CALLEE_STATIC,      // the address of the static `field`
    CALLEE_ARRAY_PART,  // `number` is a CilArrayPart; `type` is the element type of ARRAY_DATA
    CALLEE_BUFFER_DATA, // the address of the `type` elements of a GpuBuffer
    CALLEE_IS_INSTANCE, // whether an object passes the CilTypeTest in `number` for `type`
    CALLEE_ACCEPTS,     // whether an array of references may hold an object
    CALLEE_IS_SAME,     // whether two references are one object, where identities.c has doubts
    CALLEE_TYPE_OF,     // an object's System.Type
    CALLEE_TYPE_HASH,   // the hash code of a System.Type
    CALLEE_DELEGATE_TARGET, // the object that a delegate calls its method on
    CALLEE_LITERAL,         // the string with `number` characters at `text`; it may name `type`, for printing
    CALLEE_EXCEPTION,       // a new exception of `type`, with its argument as the message if that is a literal
    CALLEE_FAST_MATH,       // whether the kernel has that option
    CALLEE_WORK_ITEM,       // `number` is a CilWorkItemPart
    CALLEE_TEXT,            // builds or prints a string; `number` is a CilTextMarker
} CilCalleeKind;

// Arrays, strings and GpuBuffers have these. One made by the kernel is a c2s_array_header that points to its elements.
typedef enum CilArrayPart { ARRAY_DATA, ARRAY_LENGTH, ARRAY_LONG_LENGTH, ARRAY_RANK, ARRAY_DIMENSION } CilArrayPart;

// The members of the library's classes WorkItem, whose first three are the axes, and Text.
typedef enum CilWorkItemPart { ITEM_X, ITEM_Y, ITEM_Z, ITEM_OUTPUT, ITEM_DISPATCH } CilWorkItemPart;
typedef enum CilTextMarker { TEXT_NODE, TEXT_OF, TEXT_STORE, TEXT_STORE_PLACE } CilTextMarker;

// How a List's count of its changes is accessed, which list_versions.c settles. Other fields have the first.
typedef enum CilVersionUse {
    VERSION_NONE,
    VERSION_FIRST, // where an enumeration may start
    VERSION_AGAIN,
    VERSION_OWN_LOAD, // once settled: only a list that the kernel made has the field
    VERSION_OWN_STORE,
} CilVersionUse;

// Unboxing also takes an enum for its underlying type, and the reverse.
typedef enum CilTypeTest { TEST_INSTANCE, TEST_UNBOXES, TEST_EXACT } CilTypeTest;

typedef VEC(CilAssembly *) CilAssemblySet;
typedef VEC(CilType *) CilTypeSet;
typedef VEC(uint32_t) CilTagSet;

// The `owner` of each IrFunction that the importer makes.
typedef struct CilCallee {
    CilCalleeKind kind;
    IrFunction *function;
    CilMethod *method;
    CilMethod *target; // what a thunk, which is called like `method`, calls
    CilField *field;
    CilType *type; // for CALLEE_VIRTUAL, what the receiver is known to be
    uint32_t number;
    const uint8_t *text;
    CilProblem problem; // also of a library's method that is refused whatever its arguments are
    CilTagSet tried;    // of a virtual call: the receivers that a test before it has taken care of
    enum { METHOD_DECLARED, METHOD_IN_PROGRESS, METHOD_DEFINED, METHOD_TOO_LARGE } state;
    uint32_t size, height; // of a defined method; the second counts the user's methods that are nested in its body
    bool is_called, has_postponed, has_refusals;
    bool has_cleanup; // an exception may run a finally handler in it
    struct CilCallee *postponed;
    struct CilCallee *checked; // the same method for `checks_pointers`
    CilAssemblySet assemblies; // whose code or layout a defined method rests on
    CilTypeSet initialized;    // whose static constructors its calls set off
} CilCallee;

struct CilImporter {
    CilProgram *program;
    Arena *arena;
    Diagnostics *diagnostics;
    IrModule module;
    CilAssembly *library;    // Cil2Spv, which holds the device code; NULL if it is missing
    VEC(CilTag) tags;        // tag 0 is that of null
    VEC(bool) bounds_faults; // by fault: whether the Unchecked option drops it
    Map tag_numbers, fault_numbers, data_numbers, questions, literals, intrinsics, replacements, thunks;
    VEC(CilType *) classes; // that host objects may have; filled when first needed
    bool has_replacements;
    bool checks_pointers; // methods test each address for null as they follow it; null_pointers.c says when
    uint32_t call_depth;
    uint32_t work;        // on the kernel at hand
    uint32_t wasted_work; // on those that were too large
};

// ---- importer.c

uint32_t cil_intern_tag(CilImporter *importer, CilTag tag);
static inline uint32_t cil_type_tag(CilImporter *importer, CilType *type) {
    return cil_intern_tag(importer, (CilTag){.type = type});
}
uint32_t cil_intern_fault(CilImporter *importer, CilType *exception, const char *message, bool is_bounds);
// The address of a constant copy of these bytes.
IrValue *cil_constant_data(CilImporter *importer, IrFunction *function, const uint8_t *bytes, uint32_t size);
// Whether this assembly's code is not the user's.
bool cil_is_library_code(const CilImporter *importer, const CilAssembly *assembly);
// Likewise for the innermost method at a location; also true if there is none.
bool cil_is_library_location(const CilImporter *importer, const IrLocation *location);
void cil_add_assembly(CilImporter *importer, CilAssemblySet *set, CilAssembly *assembly);
static inline bool cil_is_reference(const CilType *type) { return type->kind == CIL_CLASS || type->kind == CIL_ARRAY; }
// Whether the type or its definition has this CilType.name. A user's namesake of a library's type does not count, but
// what the C# compiler generates does.
bool cil_is_named(const CilType *type, const char *name);

static inline uint32_t cil_count_arguments(const CilMethod *method) {
    return method->parameters.count + !method->is_static;
}
static inline bool cil_clause_covers(const CilClause *clause, uint32_t offset) {
    return offset >= clause->try_start && offset < clause->try_end;
}
static inline bool cil_clause_cleans_up(const CilClause *clause) {
    return clause->kind == CIL_FINALLY || clause->kind == CIL_FAULT;
}
// The widest word, up to 8 bytes, that the layout's alignment allows and its size is made of.
uint32_t cil_natural_alignment(const CilLayout *layout);
// Whether an object of this static type has exactly that type.
bool cil_is_exact(const CilType *type);
bool cil_is_exception(CilType *type);

// ---- callees.c

// How a value of this type is held in IR. A struct is held by the address of a copy.
IrType cil_ir_type(const CilType *type);
// Declares a function that is called as `method` is: `this`, the parameters, and last the address for a struct result.
CilCallee *cil_declare_like(CilImporter *importer, CilCalleeKind kind, CilMethod *method);
CilCallee *cil_declare_method(CilImporter *importer, CilMethod *method);
CilCallee *cil_declare_virtual(CilImporter *importer, CilMethod *method, CilType *receiver);
// A pure refusal is harmless if its result goes unused.
CilCallee *cil_declare_refusal(CilImporter *importer, CilProblem problem, IrType result, bool is_pure);
// Emits a pure call that asks what the kind, field, type and number of `question` say, about these objects.
IrValue *cil_ask(CilImporter *importer, IrBuilder *builder, CilCallee question, IrValue *first, IrValue *second);
IrValue *cil_ask_literal(CilImporter *importer, IrBuilder *builder, const uint8_t *text, uint32_t length);
// NULL if the value is no call.
CilCallee *cil_callee_of(const IrValue *value);
// The text of a string literal in UTF-8, or NULL if the value is none.
const char *cil_literal_text(CilImporter *importer, const IrValue *value);
CilProblem cil_problem(CilImporter *importer, DiagnosticCode code, const char *format, ...) PRINTF_LIKE(3, 4);

// ---- methods.c

// A function that is being completed.
typedef struct CilUnit {
    CilImporter *importer;
    IrFunction *function;
    CilAssemblySet assemblies;
    CilTypeSet initialized;
    uint32_t size;   // an upper bound on its values
    uint32_t height; // the greatest of the callees that it has taken in
    bool is_library, is_too_large, has_cleanup, has_postponed;
    bool takes_in_all; // it leaves no call postponed
} CilUnit;

// Gives a method its body, with all that can be resolved in it inlined.
void cil_define_method(CilImporter *importer, CilCallee *callee);
// Likewise for a function without IL, whose body `translate` writes.
struct CilTranslator;
typedef void CilTranslation(struct CilTranslator *translator, const void *subject);
void cil_define_function(CilImporter *importer, CilCallee *callee, CilTranslation *translate, const void *subject);
// Inlines a method or thunk at the call, or leaves a refusal there.
void cil_inline_callee(CilUnit *unit, IrValue *call, CilCallee *callee);
// Turns the call into one to a refusal.
void cil_refuse_call(CilImporter *importer, IrValue *call, CilProblem problem);
// Lists the calls and invokes of a function, in `arena`.
IrValueList cil_list_calls(const IrFunction *function, Arena *arena);
// Simplifies, inlines and answers what is evident, until nothing more is.
void cil_complete_unit(CilUnit *unit);

// ---- refusals.c

// The function returns from there, so that what its caller does next is still judged.
void cil_end_with_refusal(CilImporter *importer, IrBuilder *builder, CilProblem problem);
// The problem of a refusal, if every way through the function meets one.
CilProblem cil_find_certain_problem(const CilImporter *importer, const IrFunction *function);
// If the call is certain to be refused, makes the function return there. Returns whether that changed something.
bool cil_stop_at_refusal(CilUnit *unit, IrValue *call);

// ---- link.c

// The tag of an object whose type is evident, or C2S_NONE.
uint32_t cil_evident_tag(CilImporter *importer, const IrValue *object);
// Answers the call's question, or inlines its target, if the operands show what the object is. Returns whether it did.
bool cil_link_evident(CilUnit *unit, IrValue *call);
// The answer to a question about an object that the kernel made.
IrValue *cil_answer_locally(IrBuilder *builder, const CilCallee *question, IrValue *object);
bool cil_passes_test(CilImporter *importer, const CilCallee *question, uint32_t tag);
// The answer to a question that the exact type of the object decides; NULL for other questions.
IrValue *cil_answer_by_tag(CilImporter *importer, IrBuilder *builder, const IrValue *call, uint32_t tag);
// Whether an object with this tag can reach the virtual call.
bool cil_may_receive(CilImporter *importer, const CilCallee *call, uint32_t tag);
// What a virtual call runs for a receiver with this tag.
CilCallee *cil_find_target(CilImporter *importer, CilMethod *method, uint32_t tag);
// Inlines the target of a virtual call, unless that would never end.
void cil_inline_target(CilUnit *unit, IrValue *call, CilCallee *target);
IrValue *cil_type_handle(CilImporter *importer, IrFunction *function, CilType *type);
// NULL if the value is no constant System.Type.
CilType *cil_handle_type(CilImporter *importer, const IrValue *value);

// ---- identities.c

// If the two entries on top of the stack may lack the CLR's identity, asks whether they are one object; else NULL.
IrValue *cil_pop_identity_test(struct CilTranslator *translator);
// The answer to that question if one of them is null; else NULL.
IrValue *cil_answer_evident_identity(IrValue *call);

// ---- intrinsics_text.c

// A literal with a character for each byte.
IrValue *cil_ask_bytes(CilImporter *importer, IrBuilder *builder, const char *bytes);
// Whether a virtual call to this method stands for Text.Describe.
bool cil_is_description(const CilMethod *method);

// ---- list_versions.c

#define CIL_LIST "System.Collections.Generic.List`1"
bool cil_is_list_version(const CilField *field);

// ---- filters.c

// The place of a filter around the call that must run before any finally handler in the callee, or NULL.
const IrLocation *cil_find_urgent_filter(CilImporter *importer, const IrLocation *call);
CilProblem cil_filter_problem(CilImporter *importer);

// ---- replacements.c

// The method that stands in for this one in kernels, or NULL.
CilMethod *cil_find_replacement(CilImporter *importer, CilMethod *method);

// ---- policy.c

// A method of the library's device code that takes `parameter` first, unless that is NULL. NULL if there is none.
CilMethod *cil_find_device_method(CilImporter *importer, const char *type, const char *name, CilType *parameter);
// Why the method cannot run on a device, if its name or declaration shows that.
CilProblem cil_judge_method(CilImporter *importer, CilMethod *method);
// Why the user's code, or a virtual call, cannot reach a method that the library's own kernels may.
CilProblem cil_judge_users_call(CilImporter *importer, CilMethod *method);
// Whether a virtual method, such as ToString, is refused whatever its receiver is.
bool cil_is_refused_in_every_override(CilImporter *importer, CilMethod *method);
bool cil_is_processor_instruction(const CilMethod *method);
CilProblem cil_runtime_problem(CilImporter *importer, CilMethod *method);
CilProblem cil_string_problem(CilImporter *importer, CilMethod *method);
CilProblem cil_recursion_problem(CilImporter *importer, CilMethod *method);
CilProblem cil_judge_field(CilImporter *importer, CilField *field);

// ---- report.c

// The errors of one kernel.
typedef struct CilReport {
    Arena *arena;
    const IrLocation *kernel; // for problems without a location
    Map calls;
    bool has_errors;
} CilReport;

void cil_report_problem(CilImporter *importer, CilReport *report, const IrLocation *location, CilProblem problem);
// The calls that lead to a location, innermost first.
typedef VEC(const IrLocation *) CilFrames;
CilFrames cil_list_frames(Arena *arena, const IrLocation *location);
// How often the method occurs among the calls that lead to this location.
uint32_t cil_count_frames(const IrLocation *location, const CilMethod *method);
