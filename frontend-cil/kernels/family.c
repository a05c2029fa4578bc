// Gathers the pieces into which a compiler has split a method. Only those pieces can touch the fields of its closures,
// so a field that they store once is as good as a local that is assigned once.
#include "frontend-cil/kernels/search.h"

#include <string.h>

typedef struct Key {
    const void *owner;
    uintptr_t number;
} Key;

typedef struct Gathering {
    Search *search;
    Family *family;
    Map seen; // methods, types and captured fields
    VEC(CilMethod *) pending;
} Gathering;

void kernel_report_problem(Search *search, SourcePosition at) {
    CilProblem problem = search->program->problem;
    diagnostics_add_error(search->diagnostics, problem.code, at, "%s", problem.text);
}

SourcePosition kernel_locate(CilMethod *method, uint32_t offset) {
    return cil_source_position(method->definition, offset);
}

void kernel_report_limit(Search *search, CilMethod *method, uint32_t offset, const char *what, int limit) {
    if (kernel_is_in_library(method) && search->user_site.caller) {
        method = search->user_site.caller;
        offset = search->user_site.use->offset;
    }
    if (!search->exhausted)
        diagnostics_add_error(search->diagnostics, DIAGNOSTIC_TOO_LARGE, kernel_locate(method, offset),
                              "this leads to kernels with more than %d %s; split a long query, and do not let a method "
                              "that calls itself grow its type arguments or wrap its delegates",
                              limit, what);
    search->exhausted = true;
}

static bool fits_budget(CilTypeList types, uint32_t *budget) {
    for (uint32_t i = 0; i < types.count; i++) {
        CilType *type = types.items[i];
        if (!*budget) return false;
        --*budget;
        if (!fits_budget(type->element ? (CilTypeList){&type->element, 1} : type->arguments, budget)) return false;
    }
    return true;
}

static bool are_small(CilTypeList types) {
    for (uint32_t i = 0; i < types.count; i++)
        if (!fits_budget((CilTypeList){&types.items[i], 1}, &(uint32_t){KERNEL_TYPE_SIZE_LIMIT})) return false;
    return true;
}

bool kernel_allow_expansion(Search *search, const Site *site) {
    uint32_t offset = site->use->offset;
    if (!are_small(site->type->arguments) || (site->callee && !are_small(site->callee->arguments)))
        kernel_report_limit(search, site->caller, offset, "types within one type argument", KERNEL_TYPE_SIZE_LIMIT);
    if (++search->expansions > KERNEL_EXPANSION_LIMIT)
        kernel_report_limit(search, site->caller, offset, "calls on the way", KERNEL_EXPANSION_LIMIT);
    return !search->exhausted;
}

bool kernel_is_in_library(const CilMethod *method) {
    return method->owner->assembly && !strcmp(method->owner->assembly->name, KERNEL_LIBRARY);
}

const Summary *kernel_find_summary(Search *search, const CilMethod *method) {
    const CilAssembly *assembly = method->owner->assembly;
    void **entry = map_insert(search->arena, &search->summaries, &(Key){assembly, method->token}, sizeof(Key));
    if (!*entry)
        *entry = (void *)kernel_summarize(search->arena, kernel_find_indexed(&search->index, assembly), method->token);
    return *entry;
}

bool kernel_has_summary(const Search *search, const CilAssembly *assembly, uint32_t token) {
    return map_find(&search->summaries, &(Key){assembly, token}, sizeof(Key));
}

const Source *kernel_read_captured(const Family *family, const void *field_or_constructor, uint32_t position) {
    return map_find(&family->variables, &(Key){field_or_constructor, position}, sizeof(Key));
}

static bool is_null(const Origin *origin) { return origin && origin->kind == ORIGIN_NULL; }

// Every use of one method group fills the same cache.
static bool is_same_function(const Source *left, const Source *right) {
    const Origin *first = left->origin, *second = right->origin;
    return first && second && first->kind == ORIGIN_DELEGATE && second->kind == ORIGIN_DELEGATE &&
           first->function->kind == ORIGIN_FUNCTION && second->function->kind == ORIGIN_FUNCTION &&
           cil_resolve_method(left->method, first->function->number) ==
               cil_resolve_method(right->method, second->function->number);
}

static void add_escape(Gathering *gathering, Source source) {
    if (source.origin && !kernel_is_in_library(source.method))
        VEC_PUSH(gathering->search->arena, gathering->family->escapes, source);
}

// State machines clear their variables when they are done with them, so null does not count.
static void add_store(Gathering *gathering, Key variable, Source source) {
    Arena *arena = gathering->search->arena;
    void **entry = map_insert(arena, &gathering->family->variables, &variable, sizeof variable);
    Source *known = *entry;
    if (!known || is_null(known->origin)) {
        *entry = arena_copy(arena, &source, sizeof source);
    } else if (!is_null(source.origin) && !is_same_function(known, &source)) {
        add_escape(gathering, *known);
        add_escape(gathering, source);
        known->origin = NULL;
    }
}

static bool is_first_sight(Gathering *gathering, void *thing) {
    return map_add(gathering->search->arena, &gathering->seen, (const void *)&thing, sizeof thing);
}

static void add_member(Gathering *gathering, const Site *site, CilMethod *method) {
    if (is_first_sight(gathering, method) && kernel_allow_expansion(gathering->search, site))
        VEC_PUSH(gathering->search->arena, gathering->pending, method);
}

// MoveNext, and Invoke in F#, are called from elsewhere.
static void add_virtual_members(Gathering *gathering, const Site *site) {
    if (!(kernel_type_marks(&gathering->search->index, site->type) & MARK_GENERATED)) return;
    if (!is_first_sight(gathering, site->type)) return;
    CilMethodList methods = cil_list_methods(site->type);
    for (uint32_t i = 0; i < methods.count; i++)
        if (methods.items[i]->is_virtual) add_member(gathering, site, methods.items[i]);
}

static void add_field_use(Gathering *gathering, const Site *site, CilField *field) {
    const Use *use = site->use;
    bool is_delegate = cil_is_delegate(field->type);
    if (!is_delegate && !kernel_is_query_type(field->type)) return;
    if (use->opcode == CIL_OP_STFLD || use->opcode == CIL_OP_STSFLD)
        add_store(gathering, (Key){field, 0}, (Source){site->caller, use->operands[0]});
    else if (use->opcode == CIL_OP_LDFLDA || use->opcode == CIL_OP_LDSFLDA)
        add_store(gathering, (Key){field, 0}, (Source){site->caller, NULL});
    else if (is_delegate && use->opcode == CIL_OP_LDFLD && strncmp(field->name, "<>9__", 5) != 0 &&
             is_first_sight(gathering, field))
        VEC_PUSH(gathering->search->arena, gathering->family->captures, field);
}

// F# passes captured values to the closure's constructor.
static void add_method_use(Gathering *gathering, const Site *site) {
    add_member(gathering, site, site->callee);
    for (uint32_t i = 0; site->use->opcode == CIL_OP_NEWOBJ && i < site->use->operand_count; i++)
        add_store(gathering, (Key){site->callee, i}, (Source){site->caller, site->use->operands[i]});
}

static bool resolve_site(Site *site, CilField **field) {
    uint32_t token = site->use->token;
    switch (cil_classify_token(site->caller, token)) {
    case CIL_TOKEN_METHOD:
        site->callee = cil_resolve_method(site->caller, token);
        site->type = site->callee ? site->callee->owner : NULL;
        break;
    case CIL_TOKEN_FIELD:
        *field = cil_resolve_field(site->caller, token);
        site->type = *field ? (*field)->owner : NULL;
        break;
    default: site->type = cil_resolve_type(site->caller, token); break;
    }
    return site->type;
}

// A query stays in sight in a variable, and in the hands of the library.
static void add_escaping_operands(Gathering *gathering, const Site *site, const CilField *field) {
    const Use *use = site->use;
    if (field && kernel_type_marks(&gathering->search->index, field->owner) & MARK_GENERATED &&
        kernel_is_query_type(field->type) && strcmp(field->name, "<>2__current") != 0)
        return;
    bool is_followed = site->callee && kernel_is_in_library(site->callee);
    if (!is_followed) add_escape(gathering, (Source){site->caller, use->receiver});
    for (uint32_t i = 0; i < use->operand_count; i++)
        if (!is_followed || i >= site->callee->parameters.count ||
            !kernel_is_query_type(site->callee->parameters.items[i]))
            add_escape(gathering, (Source){site->caller, use->operands[i]});
}

static void add_use(Gathering *gathering, CilMethod *member, const Use *use) {
    Search *search = gathering->search;
    Site site = {.caller = member, .use = use};
    CilField *field = NULL;
    if (!resolve_site(&site, &field)) {
        // Every assembly that the index covers is open, so what is missing only shares a name with something in one.
        if (search->program->problem.code != DIAGNOSTIC_MISSING_REFERENCE)
            kernel_report_problem(search, kernel_locate(member, use->offset));
        return;
    }
    uint32_t marks = kernel_token_marks(kernel_find_indexed(&search->index, member->owner->assembly), use->token);
    if (marks & MARK_LEADS) VEC_PUSH(search->arena, gathering->family->sites, site);
    add_escaping_operands(gathering, &site, field);
    if (!(marks & MARK_GENERATED)) return;
    if (field) add_field_use(gathering, &site, field);
    if (site.callee) add_method_use(gathering, &site);
    add_virtual_members(gathering, &site);
}

const Family *kernel_find_family(Search *search, CilMethod *root) {
    void **entry = map_insert(search->arena, &search->families, (const void *)&root, sizeof(CilMethod *));
    if (*entry) return *entry;
    Gathering gathering = {.search = search, .family = ARENA_NEW(search->arena, Family)};
    *entry = gathering.family;
    gathering.family->root = root;
    (void)is_first_sight(&gathering, root);
    VEC_PUSH(search->arena, gathering.pending, root);
    for (uint32_t i = 0; i < gathering.pending.count && !search->exhausted; i++) {
        CilMethod *member = gathering.pending.items[i];
        const Summary *summary = kernel_find_summary(search, member);
        if (summary->is_damaged)
            diagnostics_add_error(search->diagnostics, DIAGNOSTIC_INVALID_IL, kernel_locate(member, 0),
                                  "the IL of %s is damaged", cil_display_method(member));
        VEC_EACH (use, summary->uses) add_use(&gathering, member, use);
        VEC_EACH (origin, summary->escapes) add_escape(&gathering, (Source){member, *origin});
    }
    return gathering.family;
}
