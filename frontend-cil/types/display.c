// Spells types and methods as C# does, for people. What the C# compiler generated goes by the source that caused it.
#include "frontend-cil/types/loader.h"

#include <string.h>

static const char *find_keyword(const CilType *type) {
    static const char *const keywords[CIL_STRUCT] = {"void",  "bool",   "char",  "sbyte", "byte",
                                                     "short", "ushort", "int",   "uint",  "long",
                                                     "ulong", "nint",   "nuint", "float", "double"};
    if (type->kind < CIL_STRUCT && !type->is_enum) return keywords[type->kind];
    if (cil_is_core_type(type, "System.Object")) return "object";
    if (cil_is_core_type(type, "System.String")) return "string";
    return cil_is_core_type(type, "System.Decimal") ? "decimal" : NULL;
}

// Appends arguments `first` up to `end`, between two brackets.
static void append_arguments(Arena *arena, Text *text, CilTypeList list, uint32_t first, uint32_t end,
                             const char *brackets) {
    if (first >= end) return;
    text_append(arena, text, "%c", brackets[0]);
    for (uint32_t i = first; i < end; i++)
        text_append(arena, text, i > first ? ", %s" : "%s", cil_display_type(list.items[i]));
    text_append(arena, text, "%c", brackets[1]);
}

// NULL for a type that is not nested.
static CilType *find_enclosing(const CilType *type) {
    uint32_t row = type->assembly ? cil_enclosing_row(cil_metadata(type->assembly), cil_token_row(type->token)) : 0;
    return row ? cil_define_type(type->assembly, row) : NULL;
}

static const char *read_simple_name(const CilType *type) {
    if (!type->assembly || !type->token) {
        const char *dot = strrchr(type->name, '.');
        return dot ? dot + 1 : type->name;
    }
    const char *name = cil_read_string(cil_metadata(type->assembly), TYPE_DEF_NAME, cil_token_row(type->token));
    // A file-local type is "<File>F<checksum>__Name".
    const char *checksum = *name == '<' ? strstr(name, ">F") : NULL, *own = checksum ? strstr(checksum, "__") : NULL;
    return own ? own + 2 : name;
}

static void append_simple_name(Arena *arena, Text *text, const CilType *type) {
    const char *name = read_simple_name(type);
    text_append(arena, text, "%.*s", (int)strcspn(name, "`"), name);
}

// A nested type repeats the parameters of the types around it, and `arguments` begins with theirs.
static void append_nested(Arena *arena, Text *text, const CilType *type, CilTypeList arguments) {
    const CilType *outer = find_enclosing(type);
    if (outer) {
        append_nested(arena, text, outer, arguments);
        text_append(arena, text, ".");
    }
    append_simple_name(arena, text, type);
    uint32_t end = type->arguments.count < arguments.count ? type->arguments.count : arguments.count;
    append_arguments(arena, text, arguments, outer ? outer->arguments.count : 0, end, "<>");
}

// C# puts the outermost brackets first: an int[][,] holds int[,].
static void append_array(Arena *arena, Text *text, CilType *array) {
    CilType *innermost = array;
    while (innermost->kind == CIL_ARRAY) innermost = innermost->element;
    text_append(arena, text, "%s", cil_display_type(innermost));
    for (; array != innermost; array = array->element) {
        text_append(arena, text, "[");
        for (uint32_t i = 1; i < array->rank; i++) text_append(arena, text, ",");
        text_append(arena, text, "]");
    }
}

// C# puts the result last.
static void append_function_pointer(Arena *arena, Text *text, const CilType *type) {
    text_append(arena, text, type->is_unmanaged ? "delegate* unmanaged<" : "delegate*<");
    for (uint32_t i = 1; i < type->signature.count; i++)
        text_append(arena, text, "%s, ", cil_display_type(type->signature.items[i]));
    text_append(arena, text, "%s>", cil_display_type(type->signature.items[0]));
}

static bool is_short_tuple(const CilType *type) {
    static const char prefix[] = "System.ValueTuple`";
    return type->arguments.count >= 2 && type->arguments.count <= 7 && !strncmp(type->name, prefix, strlen(prefix));
}

const char *cil_display_type(CilType *type) {
    if (type->state->display_name) return type->state->display_name;
    Arena *arena = type->program->arena;
    const char *keyword = find_keyword(type);
    Text text = {0};
    if (keyword)
        text_append(arena, &text, "%s", keyword);
    else if (type->kind == CIL_ARRAY)
        append_array(arena, &text, type);
    else if (type->signature.count)
        append_function_pointer(arena, &text, type);
    else if (type->element)
        text_append(arena, &text, type->kind == CIL_BYREF ? "ref %s" : "%s*", cil_display_type(type->element));
    else if (type->arguments.count == 1 && cil_is_core_type(type, "System.Nullable`1"))
        text_append(arena, &text, "%s?", cil_display_type(type->arguments.items[0]));
    else if (is_short_tuple(type))
        append_arguments(arena, &text, type->arguments, 0, type->arguments.count, "()");
    else
        append_nested(arena, &text, type, type->arguments);
    return type->state->display_name = text.items;
}

// The '>' that closes the '<' at the start of a generated name, or NULL.
static const char *find_closing(const char *name, size_t length) {
    size_t depth = 0;
    for (size_t i = 0; *name == '<' && i < length; i++) {
        depth += name[i] == '<';
        if (name[i] == '>' && !--depth) return name + i;
    }
    return NULL;
}

// "<M>b__0" is a lambda in M, "<M>g__F|0" its local function F, "<M>d__0" its state machine; "<Main>$" is Main.
static void append_method_name(Arena *arena, Text *text, const CilType *owner, const char *name, size_t length,
                               uint32_t depth) {
    const char *closing = depth < CIL_DEPTH_LIMIT ? find_closing(name, length) : NULL;
    if (closing) {
        append_method_name(arena, text, owner, name + 1, (size_t)(closing - name) - 1, depth + 1);
        if (!strncmp(closing, ">b__", 4)) text_append(arena, text, ".lambda");
        if (!strncmp(closing, ">g__", 4))
            text_append(arena, text, ".%.*s", (int)strcspn(closing + 4, "|"), closing + 4);
    } else if (!strncmp(name, ".ctor", 5) || !strncmp(name, ".cctor", 6)) {
        text_append(arena, text, ".");
        append_simple_name(arena, text, owner);
    } else if (length) {
        size_t prefix = length > 4 && (!strncmp(name, "get_", 4) || !strncmp(name, "set_", 4)) ? 4 : 0;
        text_append(arena, text, ".%.*s", (int)(length - prefix), name + prefix);
    }
}

// That of a local function has no number: "<<M>g__F|0>d".
bool cil_is_state_machine(const CilType *type) {
    const char *closing = strrchr(type->name, '>');
    return closing && closing[1] == 'd' && (!closing[2] || closing[2] == '_' || closing[2] == '`');
}

const char *cil_display_method(CilMethod *method) {
    if (method->state->display_name) return method->state->display_name;
    Arena *arena = method->owner->program->arena;
    const char *name = method->name;
    CilType *owner = method->owner;
    if (cil_is_state_machine(owner)) name = read_simple_name(owner);
    for (CilType *outer; *read_simple_name(owner) == '<' && (outer = find_enclosing(owner));) owner = outer;
    Text text = {0};
    if (owner == method->owner)
        text_append(arena, &text, "%s", cil_display_type(owner));
    else
        append_nested(arena, &text, owner, method->owner->arguments);
    if (owner->kind == CIL_ARRAY && *name == '.') name++;
    append_method_name(arena, &text, owner, name, strlen(name), 0);
    append_arguments(arena, &text, method->arguments, 0, method->arguments.count, "<>");
    return method->state->display_name = text.items;
}
