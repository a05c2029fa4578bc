// The targets that take an assembly, which may have its PDB after its last section.
//
// The linker sends file_map here. The input is served from the heap, where the sanitizer sees a read of one byte too
// many; other files stay mapped, so that the framework's pages are faulted in once.
#include "cli/command.h"
#include "frontend-cil/embed/roots.h"
#include "frontend-cil/metadata/symbols.h"
#include "tests/frontend-cil/explore.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

#define INPUT_ASSEMBLY "no such directory/Input.dll"
#define INPUT_SYMBOLS "no such directory/Input.pdb"
#define LIBRARY TEST_BUILD_DIR "/fuzz/library"

static struct {
    MappedFile assembly, symbols;
    Arena arena;
    Map mapped;
} files;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
const char *__real_file_map(const char *path, MappedFile *file);

const char *__wrap_file_map(const char *path, MappedFile *file) {
    const MappedFile *known = !strcmp(path, INPUT_ASSEMBLY)  ? &files.assembly
                              : !strcmp(path, INPUT_SYMBOLS) ? &files.symbols
                                                             : map_find(&files.mapped, path, strlen(path));
    if (known) {
        *file = *known;
        return NULL;
    }
    const char *reason = __real_file_map(path, file);
    if (!reason)
        *map_insert(&files.arena, &files.mapped, path, strlen(path)) = arena_copy(&files.arena, file, sizeof *file);
    return reason;
}

void __wrap_file_unmap(MappedFile *file) { *file = (MappedFile){0}; }
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

size_t fuzz_measure_assembly(const uint8_t *bytes, size_t size) {
    CilImage image;
    if (cil_read_image(bytes, size, &image)) return size;
    const CilSection *last = &image.sections[image.section_count - 1];
    return (size_t)last->raw_offset + last->raw_size;
}

static void serve_input(Arena *arena, const uint8_t *bytes, size_t size) {
    size_t split = fuzz_measure_assembly(bytes, size);
    files.assembly = (MappedFile){arena_copy(arena, bytes, split), split};
    files.symbols = (MappedFile){arena_copy(arena, bytes + split, size - split), size - split};
}

// Codes from C2S0900 on blame the compiler. Only the first code of a line counts, since names may look like one.
static bool blames_input(const char *errors) {
    const char *code = strstr(errors, ": error C2S0");
    for (const char *next = code; next; next = strstr(next + strcspn(next, "\n"), ": error C2S0"))
        if (next[strlen(": error C2S0")] == '9') return false;
    return code != NULL;
}

// The command must succeed in silence, or fail with a code that blames the input.
static void run_command(char *form, char *option) {
    char *arguments[] = {"cil2spv", INPUT_ASSEMBLY, "-r", (LIBRARY), "--emit", form, option}, *printed, *errors;
    size_t printed_size = 0, errors_size = 0;
    FILE *output = open_memstream(&printed, &printed_size), *error_output = open_memstream(&errors, &errors_size);
    test_require(output && error_output && !setenv("CIL2SPV_VERIFY", "1", 0), "out of memory"); // NOLINT(concurrency-*)
    int status = cli_run_command(COUNT_OF(arguments), arguments, output, error_output);
    test_require(!fclose(output) && !fclose(error_output), "out of memory");
    bool is_refused = status == CLI_BAD_INPUT && blames_input(errors);
    test_require(is_refused || (status == CLI_SUCCESS && !errors_size), errors);
    free(printed);
    free(errors);
}

// What is embedded must come back.
static void embed_and_read(Arena *arena, const CilImage *image) {
    static const uint32_t words[] = {1, 2, 3};
    CilModule module = {.file_name = "", .key = "key", .words = words, .size = sizeof words};
    Cursor patched;
    if (cil_embed_modules(arena, image, (CilModuleList){&module, 1, 1}, &patched)) return;
    CilImage result;
    test_require(!cil_read_image(patched.at, patched.left, &result), "embedding spoils the assembly");
    CilModuleList found = cil_read_modules(arena, &result);
    test_require(found.count == 1 && !strcmp(found.items[0].key, module.key), "an embedded module is lost");
}

void fuzz_metadata(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    serve_input(&arena, bytes, size);
    Diagnostics diagnostics = {.arena = &arena};
    CilProgram *program = cil_open_program(&arena, &diagnostics, INPUT_ASSEMBLY, &(const char *){LIBRARY}, 1);
    test_require(diagnostics.error_count == !program, "opening fails without an error, or succeeds with one");
    if (program) {
        const CilImage *image = cil_assembly_image(program->main);
        explore_program(program);
        embed_and_read(&arena, image);
        CilModuleList modules = cil_read_modules(&arena, image);
        if (modules.count) (void)cil_list_roots(program, modules);
        cil_close_program(program);
        run_command("ir", "-O0");
    }
    arena_free(&arena);
}

void fuzz_compiler(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    serve_input(&arena, bytes, size);
    run_command("interface", "-g");
    arena_free(&arena);
}

static void read_every_line(CilSymbols *symbols) {
    // Rows that do not exist are asked for too.
    for (uint32_t row = 0; row <= symbols->metadata.row_counts[TABLE_METHOD_DEBUG] + 1; row++) {
        CilSequencePointList points = cil_read_sequence_points(symbols, row);
        VEC_EACH (point, points)
            test_require(strlen(point->file) < UINT16_MAX &&
                             (point == points.items || point[-1].il_offset < point->il_offset),
                         "a sequence point is out of order, or its file's name is endless");
    }
}

void fuzz_symbols(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    serve_input(&arena, bytes, size);
    CilImage image;
    if (!cil_read_image(files.assembly.bytes, files.assembly.size, &image)) {
        CilSymbols *symbols = cil_open_symbols(&arena, &image, INPUT_ASSEMBLY);
        read_every_line(symbols);
        cil_close_symbols(symbols);
    }
    arena_free(&arena);
}
