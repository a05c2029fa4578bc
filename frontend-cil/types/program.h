// The program as the CLR would see it: assemblies, and types, fields and methods with their generic arguments filled
// in. Everything is loaded on demand and interned, so equal things are the same pointer.
//
// A function that can fail on bad or missing input returns NULL or false, and leaves the reason in `problem`. A type
// that cannot be loaded is still a type, with a problem of its own, so that the members around it stay usable.
#pragma once

#include "support/diagnostics.h"

typedef struct CilProgram CilProgram;
typedef struct CilType CilType;
typedef struct CilMethod CilMethod;

typedef struct CilProblem {
    DiagnosticCode code;
    const char *text; // NULL if there is none
} CilProblem;

typedef struct CilAssembly {
    CilProgram *program;
    const char *name, *path;
    const char *full_name; // with version, culture and public key token left out where the CLR can do without
    uint8_t mvid[16];
    bool is_framework;
    struct CilAssemblyState *state;
} CilAssembly;

typedef enum CilKind {
    CIL_VOID,
    CIL_BOOL,
    CIL_CHAR,
    CIL_I1,
    CIL_U1,
    CIL_I2,
    CIL_U2,
    CIL_I4,
    CIL_U4,
    CIL_I8,
    CIL_U8,
    CIL_NINT,
    CIL_NUINT,
    CIL_R4,
    CIL_R8,
    CIL_STRUCT,
    CIL_CLASS, // also interfaces, delegates, object and string
    CIL_ARRAY,
    CIL_BYREF,
    CIL_POINTER,   // also a function pointer, which points to void and has a signature
    CIL_PARAMETER, // a generic parameter, in a definition that has not been instantiated
} CilKind;

typedef struct CilTypeList {
    CilType **items;
    uint32_t count;
} CilTypeList;

struct CilType {
    CilProgram *program;
    CilKind kind; // an enum has the kind of its underlying type
    uint32_t id;  // dense, in order of creation
    // Of the definition, with namespace and enclosing types, and without arguments: "System.Span`1",
    // "Shop.Outer+Inner".
    // "" for arrays, byrefs and pointers.
    const char *name;
    CilAssembly *assembly; // NULL for arrays, byrefs, pointers and parameters
    uint32_t token;
    CilTypeList arguments; // of an instance of a generic type; its definition has its own parameters here
    CilType *definition;   // of an instance of a generic type; else the type itself
    CilType *element;      // of an array, byref or pointer
    uint32_t rank;         // of an array; 0 for T[]
    CilTypeList signature; // of a function pointer: its result, then its parameters
    bool is_unmanaged;     // of a function pointer
    bool is_enum, is_interface, is_abstract, is_sealed;
    bool is_initialized_by_calls; // it is not `beforefieldinit`
    bool is_open;                 // mentions a generic parameter
    bool is_method_parameter;
    uint32_t position; // of a generic parameter, among those of its type or method
    CilProblem problem;
    struct CilTypeState *state;
    void *import; // the importer's
};

typedef struct CilField {
    CilType *owner, *type;
    const char *name;
    uint32_t token;
    uint32_t offset; // of an instance field, once its owner is laid out; in a class, from the first field of its bases
    bool is_static, is_readonly;
    const uint8_t *data; // of a field with an RVA: as many bytes as its type has
} CilField;

typedef struct CilFieldList {
    CilField **items;
    uint32_t count;
} CilFieldList;

// The CLR's own layout on 64-bit processors, as Unsafe.SizeOf sees it. For a class, that of its fields.
typedef struct CilLayout {
    uint32_t size, alignment;
    CilFieldList fields; // the instance fields that the type itself declares
    uint32_t repeat;     // the length of an [InlineArray], else 1
    bool has_references; // object references or byrefs, at any depth
    bool is_explicit;
} CilLayout;

struct CilMethod {
    CilType *owner;
    const char *name;
    uint32_t token;        // of the definition; 0 for the Get, Set, Address and .ctor that array types are given
    CilTypeList arguments; // of an instance of a generic method; its definition has its own parameters here
    CilMethod *definition; // the same method, with neither its own nor its owner's generic parameters filled in
    CilType *result;
    CilTypeList parameters; // without `this`
    bool is_static, is_virtual, is_final, is_abstract, is_public, is_synchronized, is_vararg;
    bool is_runtime_async; // its IL awaits by calls, and returns a task's result in place of the task
    bool has_body;         // false for abstract, P/Invoke, internal-call and runtime methods
    bool is_open;          // it or its owner mentions a generic parameter
    struct CilMethodState *state;
    void *import; // the importer's
};

typedef struct CilMethodList {
    CilMethod **items;
    uint32_t count;
} CilMethodList;

typedef enum CilClauseKind { CIL_CATCH = 0, CIL_FILTER = 1, CIL_FINALLY = 2, CIL_FAULT = 4 } CilClauseKind;

typedef struct CilClause {
    CilClauseKind kind;
    uint32_t try_start, try_end, handler_start, handler_end, filter_start; // all within the code
    CilType *caught;
} CilClause;

typedef struct CilBody {
    const uint8_t *code;
    uint32_t size, max_stack;
    CilTypeList locals;
    const CilClause *clauses; // inner ones first; never NULL
    uint32_t clause_count;
} CilBody;

// A custom attribute's argument. Integers and bools are in `number`; strings and type names in `text`.
typedef struct CilAttributeValue {
    const char *name; // "" for a positional argument
    int64_t number;
    const char *text;
    const struct CilAttributeValue *items; // of an array
    uint32_t item_count;
} CilAttributeValue;

typedef struct CilAttribute {
    const CilAttributeValue *values;
    uint32_t count;
} CilAttribute;

struct CilProgram {
    Arena *arena;
    CilAssembly *main;
    CilProblem problem;
    bool has_narrow_vectors; // Vector<T> has 16 bytes rather than 32; set it before any type is laid out
    struct CilProgramState *state;
};

// ---- Assemblies

// Opens the assembly at `path`. References are sought in `references` (files or directories), beside the assembly, and
// in the installed shared framework that it targets; reference assemblies are passed over. Returns NULL after an error.
CilProgram *cil_open_program(Arena *arena, Diagnostics *diagnostics, const char *path, const char *const *references,
                             uint32_t reference_count);
void cil_close_program(CilProgram *program);
CilAssembly *cil_find_assembly(CilProgram *program, const char *name);
// The assemblies that this one names and that can be opened, the framework's left out.
uint32_t cil_list_references(CilAssembly *assembly, CilAssembly ***references);
// The tables of its file (frontend-cil/metadata/image.h), for quick scans.
const struct CilImage *cil_assembly_image(const CilAssembly *assembly);
// Every type that the assembly defines, generic ones as their open definitions.
CilTypeList cil_list_types(CilAssembly *assembly);
// The generic types that its code names with all their arguments.
CilTypeList cil_list_instances(CilAssembly *assembly);
// Whether it refers to a type of another assembly by this name, in any namespace.
bool cil_mentions_type(const CilAssembly *assembly, const char *simple_name);

// ---- Types

// By CilType.name, following forwarders. A generic type comes as its open definition.
CilType *cil_find_type(CilAssembly *assembly, const char *name);
// From System.Private.CoreLib. Never NULL.
CilType *cil_core_type(CilProgram *program, const char *name);
CilType *cil_primitive_type(CilProgram *program, CilKind kind);
CilType *cil_instantiate_type(CilType *definition, CilTypeList arguments);
CilType *cil_array_type(CilType *element, uint32_t rank);
CilType *cil_byref_type(CilType *element);
// Replaces the generic parameters of types and of methods in `type`.
CilType *cil_substitute_type(CilType *type, CilTypeList type_arguments, CilTypeList method_arguments);
// NULL for object and interfaces; System.Array for arrays.
CilType *cil_base_type(CilType *type);
bool cil_is_delegate(CilType *type);
// The interfaces that the type names, and those that they name in turn; not those of its bases.
CilTypeList cil_list_interfaces(CilType *type);
// Whether an object whose exact type is `type` (boxed, for a value type) is a `target`, as isinst decides it.
bool cil_is_instance(CilType *type, CilType *target);
// Also for primitives, references and pointers, which have no fields; for a class, see cil_object_layout. Never NULL:
// a failure leaves a problem in the type.
const CilLayout *cil_value_layout(CilType *type);
const CilLayout *cil_object_layout(CilType *type);

// ---- Members

// Those that the type itself declares, static ones too. Generic methods come as their open definitions.
CilFieldList cil_list_fields(CilType *type);
CilMethodList cil_list_methods(CilType *type);
// The declared methods with this name. It does not load the others.
CilMethodList cil_find_methods(CilType *type, const char *name);
// The method with this MethodDef token, as its open definition.
CilMethod *cil_method_definition(CilAssembly *assembly, uint32_t token);
CilMethod *cil_instantiate_method(CilMethod *definition, CilTypeList arguments);
// Replaces the generic parameters in the method's owner and in its arguments.
CilMethod *cil_substitute_method(CilMethod *method, CilTypeList type_arguments, CilTypeList method_arguments);
// What a virtual, interface or static abstract `method` runs for an object or type argument of exact type `type`:
// overrides, explicit and default implementations, variance and generic methods included.
CilMethod *cil_find_implementation(CilType *type, CilMethod *method);
const CilBody *cil_method_body(CilMethod *method);
// "" if it has none.
const char *cil_parameter_name(CilMethod *method, uint32_t position);

// ---- Tokens in the body of `context`, with its generic arguments applied

typedef enum CilTokenKind { CIL_TOKEN_INVALID, CIL_TOKEN_TYPE, CIL_TOKEN_FIELD, CIL_TOKEN_METHOD } CilTokenKind;

CilTokenKind cil_classify_token(CilMethod *context, uint32_t token);
CilType *cil_resolve_type(CilMethod *context, uint32_t token);
CilField *cil_resolve_field(CilMethod *context, uint32_t token);
CilMethod *cil_resolve_method(CilMethod *context, uint32_t token);
// What a calli calls, as the method Invoke of a CIL_FUNCTION_POINTER: the pointer is its `this`.
#define CIL_FUNCTION_POINTER "System.RuntimeMethodHandle"
CilMethod *cil_resolve_call_site(CilMethod *context, uint32_t token);
// Little-endian UTF-16 at any alignment; `length` counts code units.
const uint8_t *cil_resolve_string(CilMethod *context, uint32_t token, uint32_t *length);

// ---- Custom attributes, by the CilType.name of the attribute. NULL if there is none.

const CilAttribute *cil_type_attribute(CilType *type, const char *name);
const CilAttribute *cil_field_attribute(CilField *field, const char *name);
const CilAttribute *cil_method_attribute(CilMethod *method, const char *name);
const CilAttribute *cil_parameter_attribute(CilMethod *method, uint32_t position, const char *name);

// ---- Names and source lines. Each string is computed once.

// As System.Type.ToString() gives it.
const char *cil_type_name(CilType *type);
// As System.Type.GetType accepts it, with simple assembly names.
const char *cil_qualified_type_name(CilType *type);
// As C# spells it, without namespaces: "List<int>", "float[,]".
const char *cil_display_type(CilType *type);
// "Pricing.Value", "Kernels.Square<int>"; a lambda or local function goes by the method that holds it:
// "Portfolio.AccrueAll.lambda", "Program.Main.Scaled".
const char *cil_display_method(CilMethod *method);
// c2s_interface.key.
const char *cil_method_key(CilMethod *method);
// Whether it has no code of the user's: an auto-property's accessor, or what the PDB gives no line, as a record's
// Equals.
bool cil_is_generated(CilMethod *method);
// Whether C# made it for an iterator or an async method.
bool cil_is_state_machine(const CilType *type);
// The statement around an IL offset, by the portable PDB; without one, the assembly, the method and the offset.
SourcePosition cil_source_position(CilMethod *method, uint32_t il_offset);
