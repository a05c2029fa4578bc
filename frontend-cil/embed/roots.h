// Tells the trimmer and NativeAOT what to keep of the things that modules name, which the library finds by reflection.
#pragma once

#include "frontend-cil/embed/embed.h"
#include "frontend-cil/types/program.h"

typedef struct CilRoots {
    Text descriptor; // in the trimmer's format, which NativeAOT reads too
    Text directives; // rd.xml, for instances of generic types, which a descriptor cannot name
} CilRoots;

// For `modules`, which belong to the main assembly, and for those embedded in all that it refers to.
CilRoots cil_list_roots(CilProgram *program, CilModuleList modules);
