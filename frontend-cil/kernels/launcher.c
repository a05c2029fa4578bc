// Finds the kernel behind a generated launcher. Its attribute gives only a name, which overloads share; the kernel,
// with its type arguments, is the one that the launcher makes a delegate of.
#include "frontend-cil/kernels/search.h"

#include <string.h>

CilMethod *kernel_find_launched_method(Search *search, CilMethod *launcher) {
    const CilAttribute *attribute = cil_method_attribute(launcher, KERNEL_LAUNCHER_ATTRIBUTE);
    if (!attribute || attribute->count < 2 || !attribute->values[1].text) return NULL;
    const char *name = attribute->values[1].text;
    const CilBody *body = launcher->has_body ? cil_method_body(launcher) : NULL;
    for (CilInstruction instruction = {0}; body && instruction.next < body->size;) {
        if (!cil_decode_instruction(body->code, body->size, instruction.next, &instruction)) break;
        if (instruction.opcode != CIL_OP_LDFTN && instruction.opcode != CIL_OP_CALL) continue;
        CilMethod *method = cil_resolve_method(launcher, (uint32_t)instruction.operand);
        if (method && !strcmp(method->name, name) && cil_method_attribute(method, KERNEL_ATTRIBUTE)) return method;
    }
    diagnostics_add_error(search->diagnostics, DIAGNOSTIC_KERNEL_SIGNATURE, cil_source_position(launcher, 0),
                          "launcher %s does not call a kernel named %s", cil_display_method(launcher), name);
    return NULL;
}
