// What a compiled kernel takes and needs. The compiler writes this description into each module, and the runtime
// reads it back. docs/module-format.md gives its encoding.
//
// Types are named as System.Type.ToString() names them: "Shop.Outer+Inner`1[System.Int32]", "System.Single[]".
// Axis 0 is the kernel's last index, which varies fastest. No string is NULL. Fields that hold an enumerator are
// uint32_t, so that other languages can mirror these structs.
#ifndef CIL2SPV_INTERFACE_H
#define CIL2SPV_INTERFACE_H

#include <stdint.h>

#define C2S_FORMAT_VERSION 1U
#define C2S_NONE UINT32_MAX         // in place of an index
#define C2S_PUSH_CONSTANT_SIZE 128U // what every Vulkan device offers

// ---- Paths: how the host reaches each thing that the kernel uses. A parent precedes its children.

typedef enum c2s_path_kind {
    C2S_PATH_PARAMETER, // parameter number `position`, not counting the indices
    C2S_PATH_TARGET,    // the target of the launched delegate, or with a parent, of the delegate at that path
    C2S_PATH_STATIC,    // static field `name` of `owner`, after its static constructor has run
    C2S_PATH_FIELD,     // field `name`, declared by `owner`, of the object or struct at `parent`
} c2s_path_kind;

// Below a null reference, or an object that is no `owner`, a path yields zeros: the kernel tests before it uses them.
typedef struct c2s_path {
    const char *name, *type;
    const char *owner; // for a static, assembly-qualified, as System.Type.GetType accepts it
    uint32_t kind, parent, position;
    uint32_t size; // of the value in the CLR's layout, for the host to verify; 0 for references and spans
} c2s_path;

// ---- Buffers: memory that the kernel addresses.
//
// Objects that no fixed path reaches, or whose fields the kernel writes, travel in columns. The host numbers the
// objects of each family from 0: a family is a topmost class below System.Object with all its subclasses; all arrays,
// strings and GpuBuffers together are one more. It finds them from the C2S_ARGUMENT_REFERENCE arguments, through the
// references in buffers. There and in those arguments, a reference is 0 for null and otherwise C2S_REFERENCE(its type's
// id, its number).

#define C2S_REFERENCE(type_id, number) (UINT64_C(1) << 62 | (uint64_t)(type_id) << 32 | (uint64_t)(number))

typedef enum c2s_buffer_kind {
    C2S_BUFFER_ELEMENTS, // of the array, span, string or GpuBuffer at `path`
    C2S_BUFFER_VARIABLE, // the static field at `path`, as one element
    C2S_BUFFER_COLUMN,   // field `name` of every `owner`, by number; without a name, the value in its box
    C2S_BUFFER_HEADERS,  // a c2s_array_header for every array, string and GpuBuffer, by number
    // The elements of every array or string whose elements have `element_size` bytes, each array aligned to 16.
    // Elements that are or hold references go to the second kind of pool, all others to the first.
    C2S_BUFFER_POOL,
    C2S_BUFFER_REFERENCE_POOL,
    C2S_BUFFER_DEVICE_POOL, // empty; its accesses stand for those to every numbered GpuBuffer
} c2s_buffer_kind;

typedef struct c2s_array_header {
    uint64_t start;  // a byte offset into its pool, if that exists; for a GpuBuffer, its device address
    uint64_t length; // in elements
    uint32_t rank, dimensions[5];
} c2s_array_header;

typedef enum c2s_access_flag {
    C2S_ACCESS_READ = 1,
    C2S_ACCESS_WRITE = 2,
    C2S_ACCESS_ATOMIC = 4,     // comes with both of the above
    C2S_ACCESS_EVERY_ITEM = 8, // unless it faults, every work item makes the access, at an offset affine in the indices
    C2S_ACCESS_ONCE = 16,      // it stands in no loop, so no work item makes it twice
} c2s_access_flag;

// The kernel touches `size` bytes at a byte offset within the range of expression `offset`; anywhere if C2S_NONE.
typedef struct c2s_access {
    uint32_t flags, offset, size;
} c2s_access;

typedef struct c2s_buffer {
    const char *owner, *name, *element_type;
    uint32_t kind, path;
    uint32_t element_size;
    uint32_t alignment;                  // that the kernel assumes of the address
    uint32_t first_access, access_count; // together these cover all that the kernel does with the buffer
} c2s_buffer;

// A type that the kernel tells apart from others; any other has id 0. An object of another type that derives from or
// implements a `dispatched` one cannot be handled, and the host must refuse the launch. A type that the kernel
// prints, or whose static constructor must run before a launch, is listed too: with id 0 and its assembly-qualified
// name.
typedef struct c2s_type {
    const char *name;
    uint32_t id, dispatched;
} c2s_type;

// An enum that is not listed takes an id from the range of its underlying type. These ranges follow each other in the
// order sbyte, byte, short, ushort, int, uint, long, ulong.
enum { C2S_FIRST_ENUM_ID = 0xF000, C2S_ENUM_IDS = 512 };

// The bits of `dispatched`. A type that is only tested for, and that every array has, refuses no array: those that the
// kernel does not name get ids from C2S_FIRST_ARRAY_ID up to the enums'.
enum { C2S_TYPE_CALLED = 1, C2S_TYPE_TESTED = 2, C2S_FIRST_ARRAY_ID = 0xE000 };

// ---- Arguments: the block of bytes that a launch passes.

typedef enum c2s_argument_kind {
    // Filled in by the caller:
    C2S_ARGUMENT_VALUE,     // `size` bytes, from byte `detail` on, of the value at path `source`
    C2S_ARGUMENT_LENGTH,    // the number of elements at path `source`; 0 for null
    C2S_ARGUMENT_DIMENSION, // GetLength(`detail`) of the array at path `source`; 0 for null
    C2S_ARGUMENT_PRESENT,   // one byte: 1 if the reference at path `source` is not null, else 0
    C2S_ARGUMENT_REFERENCE, // the reference at path `source`
    C2S_ARGUMENT_SEED,      // 8 bytes, newly drawn for each launch from the System.Random at path `source`
    // Filled in by the runtime:
    C2S_ARGUMENT_ADDRESS,      // of element 0 of buffer `source`
    C2S_ARGUMENT_FIRST,        // the first index of this dispatch on axis `source`, cut to `size` bytes
    C2S_ARGUMENT_COUNT,        // the work items of this dispatch on axis `source`; their product is below 2^32 - 1
    C2S_ARGUMENT_ORIGIN,       // the first index of the whole launch on axis `source`
    C2S_ARGUMENT_EXTENT,       // the work items of the whole launch on axis `source`
    C2S_ARGUMENT_FAULT_RECORD, // the address of this dispatch's c2s_fault_record
    C2S_ARGUMENT_CONSTANTS,    // the address of a copy of `constants`, aligned to 16 bytes
    C2S_ARGUMENT_SPILL,        // the address of a copy of the block from byte `push_size` on, aligned to 16 bytes
    C2S_ARGUMENT_OUTPUT,       // the address of the device's c2s_output, aligned to 16 bytes
    C2S_ARGUMENT_DISPATCH,     // a number that grows with each dispatch on the device
    // An invocation's position on the slowest axis is XORed with the low word, and the high word is added. So 0 runs
    // the dispatch forwards, and all ones below its number of invocations on that axis run it backwards. A variant may
    // ignore this.
    C2S_ARGUMENT_TURN,
} c2s_argument_kind;

// `size` is 1, 2, 4 or 8, and divides `offset`. Kinds after C2S_ARGUMENT_ADDRESS lie below `push_size`.
typedef struct c2s_argument {
    uint32_t kind, source, detail, offset, size;
} c2s_argument;

// ---- Expressions: integers that depend on a launch. Each evaluates to a range, in 64-bit interval arithmetic where
// overflow gives the unbounded range. Operands `a` and `b` are earlier expressions.

typedef enum c2s_expression_kind {
    C2S_EXPRESSION_CONSTANT, // `value`
    C2S_EXPRESSION_ARGUMENT, // argument number `value`: signed if its size is 4 or 8, else unsigned
    C2S_EXPRESSION_INDEX,    // every index on axis `value`
    C2S_EXPRESSION_ADD,
    C2S_EXPRESSION_SUBTRACT,
    C2S_EXPRESSION_MULTIPLY,
    C2S_EXPRESSION_DIVIDE, // towards zero; unbounded unless b is positive
    C2S_EXPRESSION_MINIMUM,
    C2S_EXPRESSION_MAXIMUM,
    C2S_EXPRESSION_HULL,        // the smallest range that holds a and b
    C2S_EXPRESSION_EXCEPT,      // a, less an end that equals b, if b is one number and a is more than one
    C2S_EXPRESSION_INT32,       // a if all of it fits an int32_t, else unbounded
    C2S_EXPRESSION_NONNEGATIVE, // a if none of it is negative, else unbounded
} c2s_expression_kind;

typedef struct c2s_expression {
    int64_t value;
    uint32_t kind, a, b;
} c2s_expression;

// ---- Variants: entry points that compute the same. A launch runs the first whose guards hold; the last has none.

typedef enum c2s_guard_kind {
    C2S_GUARD_LESS,     // expressions a and b are bounded, and all of a is less than all of b
    C2S_GUARD_ALIGNED,  // the address of buffer a is a multiple of b
    C2S_GUARD_DISJOINT, // buffers a and b share no byte
    C2S_GUARD_MULTIPLE, // expression a is one number, and a multiple of b
    // The dispatch has at least b work items on axis a. The variant gets a multiple of b of them, and the rest are a
    // dispatch of their own. It must not fault.
    C2S_GUARD_WHOLE,
} c2s_guard_kind;

typedef struct c2s_guard {
    uint32_t kind, a, b;
} c2s_guard;

typedef struct c2s_variant {
    const char *entry_point;
    uint32_t group_size[3];      // invocations, by axis
    uint32_t items_per_group[3]; // work items, by axis
    uint32_t first_guard, guard_count;
} c2s_variant;

// ---- Faults

// A place where the kernel can throw. Sites are numbered from 1: number n is sites[n - 1].
typedef struct c2s_site {
    const char *exception; // assembly-qualified
    const char *message;   // the thrower's constant text, or ""
    const char *file, *method;
    uint32_t line, il_offset; // line is 0 without symbols
} c2s_site;

// A work item's number within its dispatch is (z * count[1] + y) * count[0] + x, with x, y, z counted from the first.
// With C2S_KERNEL_WHOLE_GROUPS, groups are numbered in that way, and so are the work items of each in turn.
typedef struct c2s_fault_record {
    uint32_t zeros[4]; // what a work item reads after its fault, in place of memory; the record is aligned to 16
    uint32_t faulted;  // starts as 0, and is set to 1 with any fault
    // Starts as all ones; the lowest work item that failed at each site number. Number 0 stands for a driver that cut
    // a loop short, and outranks the others.
    uint32_t lowest_item[];
} c2s_fault_record;

// ---- Output: what kernels print. Pieces follow this header, as docs/module-format.md describes them.

typedef struct c2s_output {
    uint32_t used, capacity; // in words, with the header's; `used` may run past the capacity
    uint32_t lost;           // prints that did not fit
    uint32_t reserved;
} c2s_output;

// ---- Devices

typedef enum c2s_feature {
    C2S_FEATURE_FLOAT64,
    C2S_FEATURE_STORAGE8,
    C2S_FEATURE_STORAGE16,
    C2S_FEATURE_ATOMICS64,
    C2S_FEATURE_SHARED_ATOMICS64,
    C2S_FEATURE_SUBGROUPS,    // votes, ballots, shuffles and arithmetic, in subgroups of at most 64
    C2S_FEATURE_MEMORY_MODEL, // Vulkan's, for barriers and fences that order accesses to buffers
    C2S_FEATURE_COUNT
} c2s_feature;

// An optional feature that the kernel uses, and the first line that does.
typedef struct c2s_need {
    const char *file;
    uint32_t line, feature;
} c2s_need;

// What a driver is known to do. Each is the id of a boolean specialization constant that defaults to false.
typedef enum c2s_trait {
    C2S_TRAIT_CUTS_LOOPS,     // silently ends loops after a total number of iterations
    C2S_TRAIT_EXACT_DIVIDE32, // OpFDiv rounds correctly, for all operands
    C2S_TRAIT_EXACT_DIVIDE64,
    C2S_TRAIT_EXACT_SQRT32, // Sqrt rounds correctly, for all operands
    C2S_TRAIT_EXACT_SQRT64,
    C2S_TRAIT_FUSED_FMA32, // Fma rounds once
    C2S_TRAIT_FUSED_FMA64,
    C2S_TRAIT_LAVAPIPE,       // miscompiles some valid code, which modules then avoid
    C2S_TRAIT_FLUSHING_FMA32, // Fma flushes the subnormals that other arithmetic keeps
    // One Newton step takes InverseSqrt to the rounded root. It and Log2 give IEEE 754's infinities, zeros and NaN.
    C2S_TRAIT_FINE_ESTIMATES32,
    C2S_TRAIT_EXACT_ABS,    // FAbs is right for zeros, subnormals, infinities and NaN
    C2S_TRAIT_ADDS_FLOAT32, // has OpAtomicFAddEXT on buffers; where not, the runtime takes it out of the module
    C2S_TRAIT_ADDS_FLOAT64,
    C2S_TRAIT_COUNT
} c2s_trait;

#define C2S_SUBGROUP_SIZE_ID 32U // the specialization constant that holds the size of subgroups
// The specialization constant with this id plus an argument's index, where it exists and is not 0, stands for that
// argument, which is the length of a loop.
#define C2S_LOOP_LENGTH_ID 64U
#define C2S_MOST_LOOP_LENGTHS 4U

// ---- The whole

// An assembly whose code or layout went into the module; the shared framework is not listed.
typedef struct c2s_dependency {
    const char *assembly;
    uint8_t mvid[16];
} c2s_dependency;

// The module serves only launches in which the delegate at `path` calls the method with this key.
typedef struct c2s_binding {
    const char *key;
    uint32_t path;
} c2s_binding;

typedef enum c2s_kernel_flag {
    C2S_KERNEL_FAST_MATH = 1,
    C2S_KERNEL_UNCHECKED = 2,
    C2S_KERNEL_WHOLE_GROUPS = 4, // each extent must be a multiple of the group's size
    C2S_KERNEL_LOOSE_GROUPS = 8, // groups mean nothing to the kernel, so a small device may halve them on axis 0
} c2s_kernel_flag;

typedef struct c2s_interface {
    const char *name; // for people: "Kernels.Saxpy"
    // The method: declaring type, "::", name, type arguments in brackets if any, parameter types in parentheses. Lists
    // are joined by commas: "Kernels::Square[System.Int32](System.Int32,System.Span`1[System.Int32])".
    const char *key;
    const c2s_path *paths;
    const c2s_buffer *buffers;
    const c2s_access *accesses;
    const c2s_type *types;
    const c2s_argument *arguments;
    const c2s_expression *expressions;
    const c2s_guard *guards;
    const c2s_variant *variants;
    const c2s_site *sites;
    const c2s_need *needs;
    const c2s_dependency *dependencies;
    const c2s_binding *bindings;
    const uint8_t *constants;
    uint32_t path_count, buffer_count, access_count, type_count, argument_count, expression_count, guard_count;
    uint32_t variant_count, site_count, need_count, dependency_count, binding_count, constant_size;
    uint32_t flags, rank;
    uint32_t index_sizes[3]; // by axis: 4 or 8
    uint32_t shared_size;    // bytes of workgroup memory
    uint32_t block_size;     // of the argument block, a multiple of 4
    uint32_t push_size;      // its first part, which travels as push constants; a multiple of 16 if more follows
} c2s_interface;

#endif
