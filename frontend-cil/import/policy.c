// Decides which methods are replaced by the library's device code, and which cannot run on a device at all.
#include "frontend-cil/import/importer.h"

#include <string.h>

typedef struct Barred {
    const char *prefix; // of a framework type's name; a final '$' matches its end
    DiagnosticCode code;
} Barred;

// Code that reaches these would be refused further in anyway, but after more work and with a poorer message.
static const Barred BARRED[] = {
    {"System.Threading.Interlocked$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"Interop", DIAGNOSTIC_NEEDS_SYSTEM},
    {"Microsoft.Win32.", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.Console$", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.Diagnostics.", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.Environment$", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.IO.", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.Net.", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.Runtime.CompilerServices.Async", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.Runtime.InteropServices.Marshal$", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.Runtime.InteropServices.NativeMemory$", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.Security.", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.Threading.", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.TimeZoneInfo$", DIAGNOSTIC_NEEDS_SYSTEM},
    {"System.Activator$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.AppContext", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Buffers.ArrayPool`1$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Buffers.SearchValues`1$", DIAGNOSTIC_NEEDS_RUNTIME}, // its classes are made for the host's processor
    {"System.Collections.Concurrent.", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Delegate$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Enum$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.GC$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Globalization.CompareInfo$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Globalization.CultureData$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Globalization.CultureInfo$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Globalization.DateTimeFormatInfo$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Lazy`1$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Linq.Expressions.", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.MulticastDelegate$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Reflection.", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Runtime.CompilerServices.CallSite", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Runtime.CompilerServices.MethodTable$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Runtime.CompilerServices.Raw", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Runtime.CompilerServices.RuntimeHelpers$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Runtime.InteropServices.GCHandle", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.RuntimeType", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Text.Encoding$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Text.UTF8Encoding", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Text.RegularExpressions.", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Type$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.ValueType$", DIAGNOSTIC_NEEDS_RUNTIME},
    {"System.Text.StringBuilder", DIAGNOSTIC_BUILDS_STRING},
};

static const Barred *find_barred(const CilType *type) {
    if (!type->assembly || !type->assembly->is_framework) return NULL;
    // Despite its namespace, this is plain code that reads a file format.
    if (!strcmp(type->assembly->name, "System.Reflection.Metadata")) return NULL;
    for (const Barred *row = BARRED; row < BARRED + COUNT_OF(BARRED); row++) {
        size_t length = strcspn(row->prefix, "$");
        if (strncmp(type->name, row->prefix, length) == 0 && !(row->prefix[length] && type->name[length])) return row;
    }
    return NULL;
}

static CilProblem explain(CilImporter *importer, DiagnosticCode code, const char *subject) {
    const char *reason = "needs the .NET runtime, which a kernel cannot reach";
    if (code == DIAGNOSTIC_NEEDS_SYSTEM) reason = "needs the operating system, which a kernel cannot reach";
    if (code == DIAGNOSTIC_BUILDS_STRING)
        reason = "builds a string, which a kernel cannot; store the values, and format them after the launch";
    if (code == DIAGNOSTIC_USES_EXCEPTION)
        reason = "reads an exception, which in a kernel can only be thrown and caught by its type";
    return cil_problem(importer, code, "%s %s", subject, reason);
}

// They lie in the namespaces below that of the vectors, such as X86 and Arm.
bool cil_is_processor_instruction(const CilMethod *method) {
    static const char prefix[] = "System.Runtime.Intrinsics.";
    const char *name = method->owner->name;
    return !strncmp(name, prefix, strlen(prefix)) && strchr(name + strlen(prefix), '.');
}

CilProblem cil_runtime_problem(CilImporter *importer, CilMethod *method) {
    if (cil_is_processor_instruction(method))
        return cil_problem(importer, DIAGNOSTIC_NEEDS_RUNTIME,
                           "%s is an instruction of the host's processor; put it under a test of IsSupported, "
                           "which is false in a kernel",
                           cil_display_method(method));
    return explain(importer, DIAGNOSTIC_NEEDS_RUNTIME, cil_display_method(method));
}

CilProblem cil_string_problem(CilImporter *importer, CilMethod *method) {
    return explain(importer, DIAGNOSTIC_BUILDS_STRING, cil_display_method(method));
}

CilProblem cil_recursion_problem(CilImporter *importer, CilMethod *method) {
    return cil_problem(importer, DIAGNOSTIC_RECURSION,
                       "%s is recursive, which a kernel cannot be; use a loop, with a stackalloc for a stack",
                       cil_display_method(method));
}

// A generic method that returns its type argument may just be handing a string on.
static bool builds_string(const CilMethod *method) {
    if (!cil_is_named(method->result, "System.String") || !method->owner->assembly->is_framework) return false;
    if (cil_is_named(method->owner, "System.Globalization.NumberFormatInfo")) return false;
    if (method->arguments.count == 0 && method->owner->arguments.count == 0) return true;
    return cil_is_named(method->owner, "System.String") || strcmp(method->name, "ToString") == 0;
}

// Some barred types have members that are plain code.
static bool is_exempt(const CilMethod *method) {
    if (cil_is_named(method->owner, "System.Runtime.InteropServices.NativeMemory"))
        return !strcmp(method->name, "Clear") || !strcmp(method->name, "Copy") || !strcmp(method->name, "Fill");
    if (cil_is_named(method->owner, "System.Net.IPAddress")) return strstr(method->name, "Order") != NULL;
    return cil_is_named(method->owner, "System.Threading.Interlocked") && method->has_body;
}

// What the method's type and signature show, which holds for its overrides too.
static CilProblem judge_declaration(CilImporter *importer, CilMethod *method) {
    const Barred *barred = is_exempt(method) ? NULL : find_barred(method->owner);
    if (!method->is_static && cil_is_exception(method->owner))
        return explain(importer, DIAGNOSTIC_USES_EXCEPTION, cil_display_method(method));
    if (barred) return explain(importer, barred->code, cil_display_method(method));
    return builds_string(method) ? cil_string_problem(importer, method) : (CilProblem){0};
}

bool cil_is_refused_in_every_override(CilImporter *importer, CilMethod *method) {
    return judge_declaration(importer, method).text != NULL;
}

static bool is_async(CilMethod *method) {
    if (method->is_runtime_async) return true;
    return !method->owner->assembly->is_framework &&
           cil_method_attribute(method, "System.Runtime.CompilerServices.AsyncStateMachineAttribute");
}

static bool starts_with_any(const char *name, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!strncmp(name, prefixes[i], strlen(prefixes[i]))) return true;
    return false;
}

static bool collects_elements(const CilMethod *method) {
    static const char *const steps[] = {"AggregateBy", "Chunk",        "CountBy",   "Distinct", "Except",
                                        "Group",       "Intersect",    "Join",      "LeftJoin", "Order",
                                        "Reverse",     "RightJoin",    "Shuffle",   "SkipLast", "TakeLast",
                                        "ThenBy",      "ToDictionary", "ToHashSet", "ToLookup", "Union"};
    return cil_is_named(method->owner, "System.Linq.Enumerable") &&
           starts_with_any(method->name, steps, COUNT_OF(steps));
}

CilProblem cil_judge_users_call(CilImporter *importer, CilMethod *method) {
    static const char *const types[] = {"Cil2Spv.GpuBuffer", "Cil2Spv.GpuDevice", "Cil2Spv.GpuMatrix",
                                        "Cil2Spv.GpuQuery"};
    bool drives_devices =
        method->owner->assembly == importer->library &&
        (cil_is_named(method->owner, "Cil2Spv.Gpu") || starts_with_any(method->owner->name, types, COUNT_OF(types)));
    if (!drives_devices || strchr(method->owner->name, '+')) return (CilProblem){0};
    return cil_problem(importer, DIAGNOSTIC_NEEDS_SYSTEM,
                       "%s is for the host, and cannot be called in a kernel; call it before or after the launch",
                       cil_display_method(method));
}

CilProblem cil_judge_method(CilImporter *importer, CilMethod *method) {
    CilProblem problem = judge_declaration(importer, method);
    if (problem.text) return problem;
    if (collects_elements(method))
        return cil_problem(
            importer, DIAGNOSTIC_ALLOCATION_SIZE,
            "%s collects its elements, in memory whose size is not a constant; use a loop, or a stackalloc",
            cil_display_method(method));
    if (is_async(method))
        return cil_problem(importer, DIAGNOSTIC_NEEDS_SYSTEM, "%s is async, which code in a kernel cannot be",
                           cil_display_method(method));
    if (method->is_synchronized || (!method->has_body && !method->owner->assembly->is_framework))
        return explain(importer, DIAGNOSTIC_NEEDS_SYSTEM, cil_display_method(method));
    if (!method->has_body || method->is_vararg) return cil_runtime_problem(importer, method);
    return (CilProblem){0};
}

CilProblem cil_judge_field(CilImporter *importer, CilField *field) {
    const Barred *barred = find_barred(field->owner);
    DiagnosticCode code = barred ? barred->code : DIAGNOSTIC_NEEDS_RUNTIME;
    if (!field->is_static && cil_is_exception(field->owner))
        code = DIAGNOSTIC_USES_EXCEPTION;
    else if (field->is_static && cil_field_attribute(field, "System.ThreadStaticAttribute"))
        code = DIAGNOSTIC_NEEDS_SYSTEM;
    else if (!barred &&
             !(field->is_static && !field->is_readonly && !field->data && field->owner->assembly->is_framework))
        return (CilProblem){0};
    return explain(importer, code, arena_format(importer->arena, "%s.%s", cil_display_type(field->owner), field->name));
}

CilMethod *cil_find_device_method(CilImporter *importer, const char *type, const char *name, CilType *parameter) {
    CilType *owner = importer->library ? cil_find_type(importer->library, type) : NULL;
    CilMethodList methods = owner ? cil_find_methods(owner, name) : (CilMethodList){0};
    for (uint32_t i = 0; i < methods.count; i++) {
        CilMethod *method = methods.items[i];
        if (!parameter || (method->parameters.count && method->parameters.items[0] == parameter)) return method;
    }
    return NULL;
}
