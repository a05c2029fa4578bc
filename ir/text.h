// The IR's text form, which parses back. A semicolon starts a comment.
//
//   fault 0 "System.IndexOutOfRangeException" "" tag 1
//   data 0 "01ff"
//   pure function "twice"(i32) i32
//   function "example"(ptr, i32) void {
//   b0:
//     %0 = ult bool param.i32:1, i32:16
//     check[0] %0
//     jump -> b1
//   b1: from b0, b1 merge b2 latch b1
//     %1 = phi i32 i32:0, %2
//     %2 = call i32 "twice" %1
//     store[4] param.ptr:0, %2
//     branch %0 -> b1, b2
//   b2: from b1
//     return
//   }
//
// A value is `%name = op[imm] type operands`; an imm of 0 may be left out. A constant is `type:number`, and another
// floating value `op.type:imm`. `from` gives the order of the predecessors, and is needed only before phis. Locations
// are not part of the text.
#pragma once

#include "ir/ir.h"

// The function, after the faults, data and declarations of callees that it uses. Blocks and values are renumbered.
const char *ir_print_function(const IrFunction *function, Arena *arena);

// Adds the text's faults and data to the module, and makes its functions in the module's arena. A function is declared
// or defined before it is called. Returns the last one, or NULL after setting `error`.
IrFunction *ir_parse_text(IrModule *module, const char *text, const char **error);
