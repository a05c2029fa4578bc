// Every file is first written under a temporary name, and only then are all moved into place, so a full disk changes
// nothing and a kill leaves no half-written file.
//
// A hidden record in the directory lists the modules that came from this assembly. Only those are ever removed, so the
// directory can hold other files, and the modules of other assemblies.
#include "cli/output.h"

#include "frontend-cil/embed/roots.h"
#include "support/interface.h"

#include <stdlib.h>
#include <string.h>

typedef struct StagedFile {
    const char *path, *temporary;
} StagedFile;

typedef struct Output {
    Arena *arena;
    Diagnostics *diagnostics;
    VEC(StagedFile) staged;
    NameList stale;
    bool failed;
} Output;

static void report(Output *output, const char *path, const char *action, const char *reason) {
    if (!reason) return;
    diagnostics_add_error(output->diagnostics, DIAGNOSTIC_UNWRITABLE_FILE, (SourcePosition){.file = path},
                          "cannot %s: %s", action, reason);
    output->failed = true;
}

// A file that would not change is left alone, and keeps its time.
static void stage(Output *output, const char *path, const void *bytes, size_t size) {
    MappedFile old;
    bool same = !file_map(path, &old) && old.size == size && (!size || !memcmp(old.bytes, bytes, size));
    file_unmap(&old);
    if (same || output->failed) return;
    StagedFile file = {.path = path};
    report(output, path, "write the file", file_stage(output->arena, path, bytes, size, &file.temporary));
    if (!output->failed) VEC_PUSH(output->arena, output->staged, file);
}

static bool is_module(const char *path) {
    MappedFile file;
    c2s_interface *interface = NULL;
    const char *reason = file_map(path, &file);
    bool readable = !reason && file.size &&
                    interface_read((const uint32_t *)(const void *)file.bytes, file.size / sizeof(uint32_t), &interface,
                                   &reason) == INTERFACE_READ;
    free(interface);
    file_unmap(&file);
    return readable;
}

// The entries of the directory that the record names. Nothing in the record itself is used as a path.
static NameList read_record(Output *output, const char *directory, const char *record_path, Map *recorded) {
    Arena *arena = output->arena;
    NameList entries = {0}, names = {0};
    MappedFile file;
    if (file_map(record_path, &file) || !file.size) return names;
    char *text = arena_copy_text(arena, (const char *)file.bytes, file.size);
    file_unmap(&file);
    for (char *end; (end = strchr(text, '\n')); text = end + 1)
        *map_insert(arena, recorded, text, (size_t)(end - text)) = text;
    report(output, directory, "list the directory", file_list_directory(arena, directory, &entries));
    VEC_EACH (entry, entries)
        if (map_find(recorded, *entry, strlen(*entry))) VEC_PUSH(arena, names, *entry);
    return names;
}

static void stage_directory(Output *output, const CliOptions *options, CilModuleList modules) {
    Arena *arena = output->arena;
    const char *directory = options->directory;
    const char *record_path =
        file_join(arena, directory, arena_format(arena, ".%s.modules", file_name(options->assembly)));
    if (!modules.count && !file_exists(record_path)) return;
    report(output, directory, "make the directory", file_make_directories(directory));
    Map recorded = {0}, current = {0};
    NameList earlier = read_record(output, directory, record_path, &recorded);
    Text record = {0};
    VEC_EACH (module, modules) {
        char *name = arena_format(arena, "%s.spv", module->file_name);
        const char *path = file_join(arena, directory, name);
        if (file_exists(path) && !map_find(&recorded, name, strlen(name)) && !is_module(path))
            report(output, path, "write the file", "something that cil2spv did not write has this name");
        stage(output, path, module->words, module->size);
        *map_insert(arena, &current, name, strlen(name)) = name;
        text_append(arena, &record, "%s\n", name);
    }
    VEC_EACH (name, earlier) {
        const char *path = file_join(arena, directory, *name);
        if (map_find(&current, *name, strlen(*name))) continue;
        if (options->kernels.count)
            text_append(arena, &record, "%s\n", *name);
        else if (is_module(path))
            VEC_PUSH(arena, output->stale, path);
    }
    stage(output, record_path, record.items, record.count);
}

static void stage_assembly(Output *output, CilProgram *program, const char *path, CilModuleList modules) {
    Cursor patched;
    report(output, path, "embed the modules",
           cil_embed_modules(output->arena, cil_assembly_image(program->main), modules, &patched));
    // A link to the assembly stays a link.
    const char *real_path = file_real_path(output->arena, path);
    if (!output->failed) stage(output, real_path ? real_path : path, patched.at, patched.left);
}

static void stage_roots(Output *output, const char *prefix, CilRoots roots) {
    stage(output, arena_format(output->arena, "%s.descriptor.xml", prefix), roots.descriptor.items,
          roots.descriptor.count);
    stage(output, arena_format(output->arena, "%s.rd.xml", prefix), roots.directives.items, roots.directives.count);
}

void cli_write_output(const CliOptions *options, CilProgram *program, CilModuleList modules, Diagnostics *diagnostics) {
    Output output = {.arena = diagnostics->arena, .diagnostics = diagnostics};
    if (options->embed) stage_assembly(&output, program, options->assembly, modules);
    if (options->directory && !output.failed) stage_directory(&output, options, modules);
    if (options->roots && !output.failed) stage_roots(&output, options->roots, cil_list_roots(program, modules));
    // Stale modules go while the old record still names them.
    VEC_EACH (path, output.stale)
        if (!output.failed) report(&output, *path, "remove the file", file_remove(*path));
    VEC_EACH (file, output.staged) {
        if (output.failed)
            (void)file_remove(file->temporary);
        else
            report(&output, file->path, "write the file", file_commit(file->temporary, file->path));
    }
}
