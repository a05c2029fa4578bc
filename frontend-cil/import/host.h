// Completes a kernel against the host's data, which cil2spv_interface.h describes.
//
// A host object that a fixed path reaches is a C2S_ARGUMENT_REFERENCE. The address of one of its fields starts as that
// of a "place", a C2S_BUFFER_VARIABLE, and what is only read from there becomes arguments in turn, so that most
// kernels need no objects on the device. Other objects are numbers into columns.
#pragma once

#include "frontend-cil/import/importer.h"
#include "ir/analysis/points_to.h"

// What the front end knows of a c2s_path.
typedef struct CilPath {
    CilType *type;
    CilField *field;           // of a static or field path
    bool is_present;           // never null
    const CilBinding *binding; // of a delegate
    const CilBinding *scope;   // the bindings of the delegates below it
    uint32_t scope_count;
} CilPath;

typedef struct CilHost {
    CilUnit unit;
    CilImporter *importer;
    Arena *arena;
    IrKernel *kernel;
    const CilKernel *source;
    VEC(CilPath) paths;
    VEC(CilField *) buffer_fields; // by buffer: the field of a place or column
    Map path_numbers, buffer_numbers, literals;
    uint32_t case_count;   // of all virtual calls
    uint32_t random_count; // of the objects that stand in for the host's Randoms
} CilHost;

// ---- paths.c

uint32_t cil_add_parameter_path(CilHost *host, uint32_t position);
// The target of the delegate at `parent`, or with C2S_NONE of the launched one.
uint32_t cil_add_target_path(CilHost *host, uint32_t parent);
// `parent` is C2S_NONE for a static.
uint32_t cil_add_field_path(CilHost *host, uint32_t parent, CilField *field);
IrValue *cil_path_argument(CilHost *host, c2s_argument_kind kind, IrType type, uint32_t path, uint32_t detail);
static inline IrValue *cil_path_reference(CilHost *host, uint32_t path) {
    return cil_path_argument(host, C2S_ARGUMENT_REFERENCE, IR_PTR, path, 0);
}
// The path of a C2S_ARGUMENT_REFERENCE, or C2S_NONE for other values.
uint32_t cil_path_of(const CilHost *host, const IrValue *value);
// The buffer of a C2S_ARGUMENT_ADDRESS, or C2S_NONE for other values.
uint32_t cil_buffer_of(const CilHost *host, const IrValue *value);
// The address of a buffer that holds `element`s. It is added if new; `path` and `field` are as its kind needs.
IrValue *cil_buffer_address(CilHost *host, c2s_buffer_kind kind, uint32_t path, CilField *field, CilType *element);
// The element type of an array, string or GpuBuffer; else NULL.
CilType *cil_element_of(CilType *type);
// The answer to a question about the array, string or GpuBuffer at a path.
IrValue *cil_answer_at_path(CilHost *host, const CilCallee *question, uint32_t path);
// What stands for the address of a field of the host that no kernel can use; NULL for other fields.
IrValue *cil_refuse_host_field(CilHost *host, IrBuilder *builder, const CilCallee *question);
// Answers what paths and options decide. Returns whether it changed something.
bool cil_link_paths(CilHost *host);

// ---- places.c

// Turns loads from places into arguments: those of references, and once `is_final` also of values that the kernel
// never writes. Returns whether it changed something.
bool cil_flatten_places(CilHost *host, bool is_final);
// Moves the places that are left in objects into their columns.
void cil_place_in_columns(CilHost *host);
IrValue *cil_column_address(CilHost *host, IrBuilder *builder, CilField *field, IrValue *object);
// The address of element number `object` in a buffer.
IrValue *cil_numbered_address(IrBuilder *builder, IrValue *buffer, IrValue *object, uint32_t size);

// ---- neighbours.c

// Sets `type` in each question for a field whose address an access takes beyond that field.
void cil_mark_straying_addresses(CilHost *host);
// Guards the accesses that may or may not stay in their field.
void cil_check_field_addresses(CilHost *host);
// Another field that the kernel uses, and that shares bytes with this one of a class; else NULL.
const CilField *cil_find_overlapping_field(const CilHost *host, const CilField *field);

// ---- origins.c

#define CIL_READ_ONLY_COLLECTION "System.Collections.ObjectModel.ReadOnlyCollection`1"

// Where an object may come from.
typedef struct CilOrigins {
    CilTagSet tags;      // of the kernel's own objects
    VEC(uint32_t) paths; // of host objects
    bool is_numbered;    // it may be a host object that no path reaches
} CilOrigins;

// Leaves out what cannot be a `bound`, unless that is NULL.
CilOrigins cil_find_origins(CilHost *host, const IrPointsTo *points_to, IrValue *object, CilType *bound);
// Adds the tags of the types that a host object of type `bound` may have, and makes the host refuse any other.
void cil_add_host_tags(CilHost *host, CilTagSet *tags, CilType *bound);
// Likewise for a type test, which also knows the boxed primitives and strings.
void cil_add_tested_tags(CilHost *host, CilTagSet *tags, const CilCallee *test);
// Makes the host refuse the types that the kernel names, but that some virtual call has no case for.
void cil_forget_uncallable_types(CilHost *host);
// Whether the type is a generic one of the library's device code, such as a step of a query. The host has none of
// these.
bool cil_is_device_only(const CilHost *host, const CilType *type);
// Adds the primitive, and the enums that the kernel tells apart, that unbox as this integer or enum.
void cil_add_unboxed_tags(CilHost *host, CilTagSet *tags, CilType *type);
// Makes the host use the kernel's tags for these types, and for each whose System.Type the kernel holds.
void cil_name_types(CilHost *host, CilTagSet tags);
// Lists a type that the host must find by its name and initialize.
void cil_list_needed_type(CilHost *host, CilType *type);
// The type of the field or element that the reference was loaded from; NULL if that is not evident.
CilType *cil_declared_type(const CilHost *host, IrValue *object);

// ---- dispatch.c

// Puts tests for the receivers found so far before each virtual call. Returns whether there were new ones.
bool cil_dispatch_calls(CilHost *host);
// Removes the virtual calls that are left behind those tests.
bool cil_close_dispatches(CilHost *host);

// ---- literals.c

// Gives literals their objects, and exceptions whose message is not constant none.
bool cil_settle_constants(CilHost *host);

// ---- identities.c

#define CIL_HOSTED_TYPE_PROBLEM                                                                                        \
    "an object of the host may be a Type, which a kernel cannot use; test it before the launch, or use a type "        \
    "parameter"

// Answers or refuses each CALLEE_IS_SAME. Returns whether there was one.
bool cil_settle_identities(CilHost *host);
// Whether the value compares references that may be two exceptions of one type and message.
bool cil_may_confuse_exceptions(const IrPointsTo *points_to, const IrValue *test);

// ---- answers.c

// Whether an object that is not null is the host's.
IrValue *cil_is_hosted(IrBuilder *builder, IrValue *object);
// Answers questions about objects of uncertain origin; with `locals_only`, just those that cannot be the host's.
bool cil_answer_questions(CilHost *host, bool locals_only);
// Answers whether objects of the host unbox as an integer or an enum. By then the kernel must name no further enums.
bool cil_answer_unboxings(CilHost *host);

// ---- list_versions.c, randoms.c and text.c. Each returns whether it changed something.

bool cil_link_list_versions(CilHost *host);
bool cil_link_randoms(CilHost *host);
bool cil_link_text(CilHost *host);

// ---- groups.c

// Notes whether the kernel uses Workgroup, and answers what it asks about its group. Returns whether it had asked.
bool cil_link_group(CilHost *host);
void cil_enforce_group_rules(CilHost *host, CilReport *report, const IrPointsTo *points_to);

// ---- null_pointers.c

// Returns false if a handler may see one of these checks, so that the kernel needs `checks_pointers`.
bool cil_check_null_pointers(CilHost *host);

// ---- kept_references.c

void cil_drop_kept_references(CilHost *host);

// ---- rules.c

// Reports the refusals that are left, and what else the finished function must not do.
void cil_enforce_rules(CilHost *host, CilReport *report);
