// Runs IR on the host, and traps on everything that the IR leaves undefined. It is the oracle for passes.
#pragma once

#include "ir/ir.h"

typedef enum IrOutcome { IR_RETURNED, IR_THREW, IR_TRAPPED, IR_OUT_OF_STEPS } IrOutcome;

typedef struct IrResult {
    IrOutcome outcome;
    uint64_t value;             // if it returned
    uint32_t fault;             // if it threw: index in the module's faults
    const IrLocation *location; // of the throw or the trap
    const char *trap;           // what was undefined
} IrResult;

typedef struct IrRegion {
    uint8_t *bytes;
    uint64_t size;
    bool read_only;
} IrRegion;

// A zeroed machine with an arena is ready for use. It may run many functions, or one many times.
typedef struct IrMachine {
    Arena *arena;
    const uint64_t *arguments; // what IR_ARGUMENT gives
    uint32_t argument_count;
    uint64_t index[3];   // what IR_INDEX gives
    uint32_t traits;     // a bit for each c2s_trait that holds
    uint64_t step_limit; // values executed in one run; 0 for no limit
    // If set, sees each value but phis, terminators and constants before the interpreter does, floating ones at each
    // use. Returns true if it has executed it. It may set `trap`.
    bool (*hook)(struct IrMachine *machine, const IrValue *value, const uint64_t *operands, uint64_t *result);
    void *context;
    const char *trap;
    uint64_t steps; // of the last run
    VEC(IrRegion) regions;
    Map data_addresses;
    struct IrRun *run;
} IrMachine;

// Gives host memory a device address that is aligned to 16 and has 32 upper bits of its own. Nothing is copied.
uint64_t ir_map_memory(IrMachine *machine, void *bytes, uint64_t size);
// Where these mapped bytes are on the host. If they are not all mapped, sets the trap and returns NULL.
uint8_t *ir_access_memory(IrMachine *machine, uint64_t address, uint64_t size, bool writes);

// `parameters` holds the bits of each; it may be NULL if there are none.
IrResult ir_interpret(IrMachine *machine, const IrFunction *function, const uint64_t *parameters);
