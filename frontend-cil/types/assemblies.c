// Opens a program's assemblies, each at most once, and finds a referenced one by its name.
#include "frontend-cil/types/loader.h"

#include <ctype.h>
#include <string.h>

static const char core_name[] = "System.Private.CoreLib";

void *cil_fail(CilProgram *program, DiagnosticCode code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    program->problem = (CilProblem){code, arena_format_list(program->arena, format, arguments)};
    va_end(arguments);
    return NULL;
}

void *cil_fail_damaged(CilAssembly *assembly, const char *what) {
    return cil_fail(assembly->program, DIAGNOSTIC_BAD_ASSEMBLY, "%s is damaged: it holds an invalid %s",
                    file_name(assembly->path), what);
}

// The CLR compares assembly names without regard to case.
static const char *fold_case(Arena *arena, const char *name) {
    char *folded = arena_copy_text(arena, name, strlen(name));
    for (char *letter = folded; *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
    return folded;
}

// Returns NULL, or why the mapped file is of no use.
static const char *read_assembly(CilAssembly *assembly) {
    CilAssemblyState *state = assembly->state;
    const CilMetadata *metadata = cil_metadata(assembly);
    const char *reason = cil_read_image(state->file.bytes, state->file.size, &state->image);
    if (reason) return reason;
    if (!metadata->row_counts[TABLE_ASSEMBLY]) return "it is a module without an assembly manifest";
    const uint8_t *mvid = cil_read_guid(metadata, MODULE_MVID, 1);
    assembly->name = cil_read_string(metadata, ASSEMBLY_NAME, 1);
    if (!mvid || !*assembly->name) return "its metadata is damaged";
    memcpy(assembly->mvid, mvid, sizeof assembly->mvid);
    assembly->full_name = cil_escape_name(assembly->program->arena, assembly->name, "\\,=\"'");
    if (cil_find_attribute_row(assembly, cil_make_token(TABLE_ASSEMBLY, 1),
                               "System.Runtime.CompilerServices.ReferenceAssemblyAttribute"))
        return "it is a reference assembly, which holds no code";
    return NULL;
}

// Never NULL: see `unusable`.
static CilAssembly *open_file(CilProgram *program, const char *path) {
    void **known = map_insert(program->arena, &program->state->assemblies_by_path, path, strlen(path));
    if (*known) return *known;
    CilAssembly *assembly = *known = ARENA_NEW(program->arena, CilAssembly);
    CilAssemblyState *state = ARENA_NEW(program->arena, CilAssemblyState);
    *assembly = (CilAssembly){.program = program, .name = "", .path = path, .state = state};
    VEC_PUSH(program->arena, program->state->opened, assembly);
    state->unusable = file_map(path, &state->file);
    state->is_mapped = !state->unusable;
    if (state->is_mapped) state->unusable = read_assembly(assembly);
    return assembly;
}

typedef struct Search {
    CilProgram *program;
    const char *name, *folded_name;
    CilAssembly *passed_over; // the first file of the right name that was of no use
} Search;

static bool has_name(const Search *search, const char *name) {
    return strlen(name) == strlen(search->name) &&
           !strcmp(fold_case(search->program->arena, name), search->folded_name);
}

static CilAssembly *try_file(Search *search, const char *path) {
    if (!file_exists(path)) return NULL;
    CilAssembly *assembly = open_file(search->program, path);
    if (!assembly->state->unusable) return has_name(search, assembly->name) ? assembly : NULL;
    if (!search->passed_over) search->passed_over = assembly;
    return NULL;
}

static CilAssembly *try_directories(Search *search, NameList directories) {
    static const char *const extensions[] = {"dll", "exe"};
    Arena *arena = search->program->arena;
    // A name with a separator would lead out of the directory.
    if (file_name(search->name) != search->name) return NULL;
    VEC_EACH (directory, directories)
        for (size_t i = 0; i < COUNT_OF(extensions); i++) {
            const char *name = arena_format(arena, "%s.%s", search->name, extensions[i]);
            CilAssembly *found = try_file(search, file_join(arena, *directory, name));
            if (found) return found;
        }
    return NULL;
}

static CilAssembly *try_references(Search *search) {
    CilProgramState *state = search->program->state;
    VEC_EACH (path, state->reference_files) {
        if (!has_name(search, file_without_extension(search->program->arena, file_name(*path)))) continue;
        CilAssembly *found = try_file(search, *path);
        if (found) return found;
    }
    return try_directories(search, state->directories);
}

// Opens every file, so it comes last.
static CilAssembly *try_renamed_references(Search *search) {
    VEC_EACH (path, search->program->state->reference_files) {
        CilAssembly *assembly = open_file(search->program, *path);
        if (!assembly->state->unusable && has_name(search, assembly->name)) return assembly;
    }
    return NULL;
}

static CilAssembly *try_frameworks(Search *search) {
    CilProgramState *state = search->program->state;
    CilAssembly *found = try_directories(search, state->framework_directories);
    if (!found && !state->has_listed_frameworks) {
        state->has_listed_frameworks = true;
        cil_list_sibling_frameworks(search->program->arena, state->framework_directories.items[0],
                                    &state->framework_directories);
        found = try_directories(search, state->framework_directories);
    }
    // The folder of a self-contained application holds its own assemblies too.
    if (found) found->is_framework = cil_has_framework_key(found);
    return found;
}

static uint64_t read_version(const CilAssembly *assembly) {
    uint64_t version = 0;
    for (CilColumn part = ASSEMBLY_MAJOR; part <= ASSEMBLY_REVISION; part++)
        version = version << 16 | cil_read_column(cil_metadata(assembly), part, 1);
    return version;
}

static CilAssembly *search_assembly(Search *search) {
    CilAssembly *local = try_references(search);
    if (local && !cil_has_framework_key(local)) return local;
    // Like the CLR's host, prefer the framework to a package's copy, such as System.Memory, unless that is newer.
    CilAssembly *shared = try_frameworks(search);
    if (shared && (!local || read_version(shared) >= read_version(local))) return shared;
    return local ? local : try_renamed_references(search);
}

typedef struct Finding {
    CilAssembly *assembly;
    CilProblem problem;
} Finding;

static Finding *find_by_name(CilProgram *program, const char *folded_name) {
    void **known = map_insert(program->arena, &program->state->assemblies_by_name, folded_name, strlen(folded_name));
    if (!*known) *known = ARENA_NEW(program->arena, Finding);
    return *known;
}

CilAssembly *cil_find_assembly(CilProgram *program, const char *name) {
    Search search = {program, name, fold_case(program->arena, name), NULL};
    Finding *finding = find_by_name(program, search.folded_name);
    if (!finding->assembly && !finding->problem.text) finding->assembly = search_assembly(&search);
    if (finding->assembly) return finding->assembly;
    if (finding->problem.text)
        program->problem = finding->problem;
    else if (search.passed_over)
        cil_fail(program, DIAGNOSTIC_MISSING_REFERENCE, "assembly %s cannot be read from %s: %s; give its path with -r",
                 name, search.passed_over->path, search.passed_over->state->unusable);
    else
        cil_fail(program, DIAGNOSTIC_MISSING_REFERENCE, "assembly %s was not found; give its path with -r", name);
    finding->problem = program->problem;
    return NULL;
}

static bool open_main(CilProgram *program, const char *path) {
    CilAssembly *main = program->main = open_file(program, path);
    const CilAssemblyState *state = main->state;
    if (state->unusable) {
        cil_fail(program, state->is_mapped ? DIAGNOSTIC_BAD_ASSEMBLY : DIAGNOSTIC_UNREADABLE_FILE,
                 "cannot read the assembly: %s", state->unusable);
        return false;
    }
    find_by_name(program, fold_case(program->arena, main->name))->assembly = main;
    return true;
}

static bool add_references(CilProgram *program, const char *const *references, uint32_t count) {
    Arena *arena = program->arena;
    for (uint32_t i = 0; i < count; i++) {
        const char *path = arena_copy_text(arena, references[i], strlen(references[i]));
        if (file_is_directory(path))
            VEC_PUSH(arena, program->state->directories, path);
        else if (file_exists(path))
            VEC_PUSH(arena, program->state->reference_files, path);
        else
            return cil_fail(program, DIAGNOSTIC_UNREADABLE_FILE, "the reference %s does not exist", path);
    }
    VEC_PUSH(arena, program->state->directories, file_parent(arena, program->main->path));
    return true;
}

static bool open_core(CilProgram *program) {
    Arena *arena = program->arena;
    CilProgramState *state = program->state;
    Search search = {program, core_name, fold_case(arena, core_name), NULL};
    CilAssembly *core = has_name(&search, program->main->name) ? program->main : try_references(&search);
    uint32_t major_version = 0;
    const char *directory = core ? file_parent(arena, core->path) : cil_find_framework(program->main, &major_version);
    if (!directory)
        return cil_fail(program, DIAGNOSTIC_MISSING_REFERENCE,
                        "the .NET %u runtime was not found; install it, set DOTNET_ROOT, or give its directory with -r",
                        major_version);
    VEC_PUSH(arena, state->framework_directories, directory);
    if (core) find_by_name(program, search.folded_name)->assembly = core;
    state->core = cil_find_assembly(program, core_name);
    if (state->core) state->core->is_framework = true;
    return state->core != NULL;
}

CilProgram *cil_open_program(Arena *arena, Diagnostics *diagnostics, const char *path, const char *const *references,
                             uint32_t reference_count) {
    CilProgram *program = ARENA_NEW(arena, CilProgram);
    *program = (CilProgram){.arena = arena, .state = ARENA_NEW(arena, CilProgramState)};
    if (open_main(program, arena_copy_text(arena, path, strlen(path))) &&
        add_references(program, references, reference_count) && open_core(program)) {
        program->problem = (CilProblem){0};
        return program;
    }
    diagnostics_add_error(diagnostics, program->problem.code, (SourcePosition){.file = path}, "%s",
                          program->problem.text);
    cil_close_program(program);
    return NULL;
}

void cil_close_program(CilProgram *program) {
    if (!program) return;
    VEC_EACH (assembly, program->state->opened) {
        if ((*assembly)->state->symbols) cil_close_symbols((*assembly)->state->symbols);
        file_unmap(&(*assembly)->state->file);
    }
}

uint32_t cil_list_references(CilAssembly *assembly, CilAssembly ***references) {
    CilProgram *program = assembly->program;
    const CilMetadata *metadata = cil_metadata(assembly);
    VEC(CilAssembly *) found = {0};
    Map listed = {0};
    for (uint32_t row = 1; row <= metadata->row_counts[TABLE_ASSEMBLY_REF]; row++) {
        CilAssembly *named = cil_find_assembly(program, cil_read_string(metadata, ASSEMBLY_REF_NAME, row));
        if (!named || named->is_framework || named == assembly) continue;
        void **entry = map_insert(program->arena, &listed, named->name, strlen(named->name));
        if (!*entry) VEC_PUSH(program->arena, found, named);
        *entry = named;
    }
    *references = found.items;
    return found.count;
}

const CilImage *cil_assembly_image(const CilAssembly *assembly) { return &assembly->state->image; }
