// The search for kernels. It starts at each method of the main assembly that the index points to, and follows calls
// into the methods whose kernels depend on their caller, with the type arguments and delegates of each call.
#pragma once

#include "frontend-cil/frontend.h"
#include "frontend-cil/kernels/summary.h"

// Limits on what generic code and delegates may expand to.
enum { KERNEL_TYPE_SIZE_LIMIT = 60, KERNEL_DELEGATE_SIZE_LIMIT = 200, KERNEL_EXPANSION_LIMIT = 200000 };

// A use in one instantiation of its method.
typedef struct Site {
    CilMethod *caller;
    const Use *use;
    CilMethod *callee; // NULL if the token names a field or a type
    CilType *type;     // the type that the token names, or the owner of its member
} Site;

// A value in the body of `method`.
typedef struct Source {
    CilMethod *method;
    const Origin *origin;
} Source;

// A method as its author wrote it: with its lambdas, local functions and state machine, whose fields are its variables.
typedef struct Family {
    CilMethod *root;
    VEC(Site) sites;
    VEC(CilField *) captures; // the variables of delegate type that it reads
    Map variables;            // read through kernel_read_captured
    VEC(Source) escapes;      // values that it loses sight of, outside the library
} Family;

typedef enum DelegateState {
    DELEGATE_KNOWN,
    DELEGATE_PENDING, // null, or waiting for a caller's delegates or type arguments
    DELEGATE_UNKNOWN,
} DelegateState;

// What a delegate calls.
typedef struct Delegate {
    DelegateState state;
    const char *problem; // why it is unknown
    CilMethod *target;
    const CilBinding *bindings;
    uint32_t binding_count;
    uint32_t size;        // of the tree of targets
    const char *identity; // equal for equal trees
    bool is_new;          // no library has seen it whole, so its kernels belong in the main assembly
    // For the reader of a query: whether it has no steps, and whether one is a filter.
    bool is_stored, filters;
} Delegate;

// One call of a family's root.
typedef struct Frame {
    const Family *family;
    const Delegate *arguments; // by parameter, and then `this`; NULL if the caller is not known
    struct Frame *outer;       // for a local function, the frame whose variables it sees
    Map values;                // of those variables
    const Site *entry;         // the latest call on the way here that is not the library's
    const CilMethod *applied;  // a member whose first argument is `applied_to`
    const Delegate *applied_to;
} Frame;

typedef struct Search {
    CilProgram *program;
    Arena *arena;
    Diagnostics *diagnostics;
    KernelIndex index;
    Map summaries, families;
    const Frame *frame; // that is being walked
    Site user_site;     // the latest call outside the library that was traced
    uint32_t expansions, step_depth;
    bool exhausted; // a limit was passed, and the search is over
    CilKernelList kernels;
    Map kernel_identities, file_names;
    Map keyed_methods; // by key
    Map library_keys;  // filled by held.c
} Search;

// ---- family.c

const Summary *kernel_find_summary(Search *search, const CilMethod *method);
// Whether the method's body has been looked at, in any instantiation.
bool kernel_has_summary(const Search *search, const CilAssembly *assembly, uint32_t token);
const Family *kernel_find_family(Search *search, CilMethod *root);
// The one value of a closure's field (with `position` 0), or of a parameter of a closure's constructor. NULL if it is
// never set; without an origin if it has several.
const Source *kernel_read_captured(const Family *family, const void *field_or_constructor, uint32_t position);
// Counts one more expansion, at this site. Returns false, after reporting it once, past a limit.
bool kernel_allow_expansion(Search *search, const Site *site);
// The same in every instantiation, so that a fault of generic code is reported once.
SourcePosition kernel_locate(CilMethod *method, uint32_t offset);
void kernel_report_limit(Search *search, CilMethod *method, uint32_t offset, const char *what, int limit);
// Reports program->problem.
void kernel_report_problem(Search *search, SourcePosition at);
bool kernel_is_in_library(const CilMethod *method);

// ---- delegates.c

// Whether a delegate passed for this parameter is device code.
bool kernel_takes_delegate(const Search *search, CilMethod *method, uint32_t position);
Delegate kernel_trace_delegate(Search *search, Frame *frame, Source source);
// The delegates and queries that a call passes, as in Frame. All else is pending, also what is reported as unknown.
Delegate *kernel_trace_arguments(Search *search, Frame *frame, const Site *site);
const Family *kernel_find_outermost_family(const Frame *frame);
// Adds `bound` to the bindings of `delegate`, which must have room. Either can be pending.
void kernel_bind_delegate(Search *search, Delegate *delegate, CilBinding place, const Delegate *bound);
// A delegate that has no bindings yet, and room for `capacity`.
Delegate kernel_create_delegate(Search *search, CilMethod *target, uint32_t capacity);
// Whether the token means something else in this instantiation than the method's own assembly could know.
bool kernel_depends_on_instance(CilMethod *context, uint32_t token);

// ---- chains.c

// Mirrors the library's enum.
typedef enum FusionRole {
    ROLE_FOLLOWED,
    ROLE_STORES,
    ROLE_READS_STORED,
    ROLE_MAPS, // from here on, the body is not looked at
    ROLE_FILTERS,
    ROLE_NUMBERS,
    ROLE_LAUNCHES,
} FusionRole;

bool kernel_is_query_type(const CilType *type);
FusionRole kernel_read_role(const Search *search, CilMethod *method);
// The query's method with this role; NULL only in a damaged library.
CilMethod *kernel_find_role(const Search *search, CilType *query, FusionRole role);
// The reader of a query of this type. It is never unknown.
Delegate kernel_trace_query(Search *search, Frame *frame, Source source, CilType *type);
// Whether the value is the result of a step, which is then filled in with its reader.
bool kernel_trace_escaped(Search *search, Frame *frame, Source source, Site *step, Delegate *reader);
// What the first argument of a query's method returns when it is given the query's reader.
Delegate kernel_apply_to_query(Search *search, const Frame *frame, const Site *site, const Delegate *arguments);

// ---- declare.c

// Reports what is wrong with a method that has [GpuKernel] on it or on a parameter. Adds it to the kernels if it is one
// that needs no type arguments or delegates.
void kernel_declare_method(Search *search, CilMethod *method);
// Adds a named kernel, with the delegates that a launcher passes to it.
void kernel_add_named(Search *search, const Delegate *code);
// Adds the kernel that For or its like launches.
void kernel_add_launched(Search *search, const Delegate *body);
// The number of index parameters that a named kernel declares; 0 if that is out of range.
uint32_t kernel_read_rank(CilMethod *method);

// ---- launcher.c

// The kernel that a generated launcher runs, with its type arguments; or NULL.
CilMethod *kernel_find_launched_method(Search *search, CilMethod *launcher);

// ---- held.c

// Whether the library was built with this kernel's module.
bool kernel_is_held(Search *search, const CilKernel *kernel);
// Whether the library never makes this call, because its own kernels serve these type arguments.
bool kernel_is_never_called(CilMethod *method);

// ---- file_name.c

// A name that no earlier kernel has, whatever a file system makes of case.
const char *kernel_choose_file_name(Arena *arena, Map *taken, const char *name);
