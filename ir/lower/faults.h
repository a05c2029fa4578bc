// What the three files that lower faults share.
#pragma once

#include "ir/analysis/loops.h"
#include "ir/lower/lower.h"
#include "ir/lower/slots.h"

// In place of a site's number, for a loop.
#define IR_NO_SITE 0U
#define IR_MANY_SITES UINT32_MAX

typedef struct IrFaultPass {
    IrLowering *lowering;
    Arena *scratch;
    IrSlot ok;     // true until the work item's first fault
    IrSlot site;   // of that fault; while there is none, of the next check
    IrBlock *exit; // where every work item ends
    IrDominators dominators;
    IrLoops loops;
    uint32_t *loop_sites; // by loop: the one site of all the checks in it
} IrFaultPass;

// Makes this the site of a fault, unless there has been one.
void ir_announce_site(const IrFaultPass *pass, IrBuilder *builder, IrValue *site);
// Makes each loop end soon after a fault, and announces the site of a loop that has only one.
void ir_leave_loops_on_fault(const IrFaultPass *pass);
// Fills the exit block.
void ir_report_faults(const IrFaultPass *pass);
