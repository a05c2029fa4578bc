// What one method's body does with the tokens that the index has marked, and where their operands come from. A summary
// speaks in tokens, so it serves every instantiation of its method.
#pragma once

#include "frontend-cil/kernels/index.h"

typedef enum OriginKind {
    ORIGIN_NULL,
    ORIGIN_ARGUMENT, // `number` counts `this`
    ORIGIN_LOCAL,
    ORIGIN_FIELD,    // `number` is a token here and below
    ORIGIN_CACHE,    // a field in which the compiler keeps one lambda's or method group's delegate
    ORIGIN_RESULT,   // of a call
    ORIGIN_OBJECT,   // from newobj
    ORIGIN_FUNCTION, // from ldftn
    ORIGIN_VIRTUAL,  // from ldvirtftn
    ORIGIN_DELEGATE, // from newobj, with `receiver` and `function`
} OriginKind;

// Where a value on the stack came from. NULL stands for anywhere else.
typedef struct Origin {
    OriginKind kind;
    uint32_t number, offset;
    uint32_t cache; // the token of the cache that this value was put in, or 0
    uint32_t use;   // for a result, the number of its call among the uses, from 1; or 0
    const struct Origin *receiver, *function;
} Origin;

typedef struct Use {
    CilOpcode opcode;
    uint32_t offset, token;
    uint32_t constraint; // the token of a constrained. prefix, or 0
    // A call's arguments without `this`, or the value that is stored in a field.
    const Origin **operands;
    uint32_t operand_count;
    const Origin *receiver; // a call's `this`
} Use;

typedef struct Summary {
    VEC(Use) uses;
    const Origin *result; // if the method returns in just one place
    // The results, and the loads of variables, that go anywhere but into a use or a local with one value.
    VEC(const Origin *) escapes;
    Map variables;
    struct Entrance *entrances; // by offset
    bool is_damaged;
} Summary;

// A method without a body has an empty summary.
const Summary *kernel_summarize(Arena *arena, const IndexedAssembly *assembly, uint32_t method_token);
// For a local, the value that it holds at this load, if just one is possible; else NULL. For an argument, itself,
// unless the method changes it.
const Origin *kernel_read_variable(const Summary *summary, const Origin *load);
