// Finds the installed shared frameworks: <root>/shared/<framework>/<version>.
#include "frontend-cil/types/loader.h"

#include <stdlib.h>
#include <string.h>

// Before .NET 5, the version of System.Runtime did not follow the runtime's.
enum { DEFAULT_MAJOR_VERSION = 10, FIRST_UNIFIED_VERSION = 5, VERSION_PART_BITS = 20 };

static const char runtime_name[] = "Microsoft.NETCore.App";

typedef struct Version {
    const char *directory; // NULL for no version at all
    uint32_t major;
    uint64_t rest; // minor, patch, and last a bit that puts a release above its previews
} Version;

static Version parse_version(const char *directory) {
    const char *rest = file_name(directory);
    uint64_t parts[3];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char *end = NULL;
        parts[i] = strtoul(rest, &end, 10);
        bool is_last = i + 1 == COUNT_OF(parts);
        if (end == rest || parts[i] >> VERSION_PART_BITS || (!is_last && *end != '.')) return (Version){0};
        rest = is_last ? end : end + 1;
    }
    return (Version){directory, (uint32_t)parts[0], (parts[1] << VERSION_PART_BITS | parts[2]) << 1 | (*rest != '-')};
}

// The highest patch of the lowest major version that is at least `major`. It holds `required_file`, if that is given.
static Version choose_version(Arena *arena, const char *framework, uint32_t major, const char *required_file) {
    NameList names = {0};
    Version best = {0};
    (void)file_list_directory(arena, framework, &names);
    VEC_EACH (name, names) {
        Version version = parse_version(file_join(arena, framework, *name));
        if (!version.directory || version.major < major) continue;
        if (required_file && !file_exists(file_join(arena, version.directory, required_file))) continue;
        if (!best.directory || version.major < best.major || (version.major == best.major && version.rest >= best.rest))
            best = version;
    }
    return best;
}

static uint32_t read_target_version(const CilMetadata *metadata) {
    for (uint32_t row = 1; row <= metadata->row_counts[TABLE_ASSEMBLY_REF]; row++) {
        uint32_t major = cil_read_column(metadata, ASSEMBLY_REF_MAJOR, row);
        if (major >= FIRST_UNIFIED_VERSION &&
            !strcmp(cil_read_string(metadata, ASSEMBLY_REF_NAME, row), "System.Runtime"))
            return major;
    }
    return DEFAULT_MAJOR_VERSION;
}

const char *cil_find_framework(CilAssembly *main, uint32_t *major_version) {
    Arena *arena = main->program->arena;
    uint32_t major = *major_version = read_target_version(cil_metadata(main));
    NameList roots = {0};
    Version best = {0};
    file_list_dotnet_roots(arena, &roots);
    for (uint32_t i = 0; i < roots.count && best.major != major; i++) {
        const char *framework = file_join(arena, file_join(arena, roots.items[i], "shared"), runtime_name);
        Version version = choose_version(arena, framework, major, "System.Private.CoreLib.dll");
        if (version.directory && (!best.directory || version.major < best.major)) best = version;
    }
    return best.directory;
}

void cil_list_sibling_frameworks(Arena *arena, const char *directory, NameList *directories) {
    const char *framework = file_parent(arena, directory), *shared = file_parent(arena, framework);
    Version own = parse_version(directory);
    NameList names = {0};
    if (!own.directory || strcmp(file_name(framework), runtime_name) != 0) return;
    (void)file_list_directory(arena, shared, &names);
    VEC_EACH (name, names) {
        if (!strcmp(*name, runtime_name)) continue;
        Version version = choose_version(arena, file_join(arena, shared, *name), own.major, NULL);
        if (version.directory && version.major == own.major) VEC_PUSH(arena, *directories, version.directory);
    }
}

bool cil_has_framework_key(const CilAssembly *assembly) {
    // The last eight bytes of each public key that signs a part of .NET, with the key's token.
    static const uint64_t endings[] = {
        UINT64_C(0x0000000000000004), // b77a5c561934e089
        UINT64_C(0xA95D0508C3F52B65), // 31bf3856ad364e35
        UINT64_C(0xAB373B125C30B485), // 7cec85d7bea7798e
        UINT64_C(0xBBD22A879D1C8907), // adb9793829ddae60
        UINT64_C(0x93D25A4D3493C06D), // b03f5f7f11d50a3a
        UINT64_C(0xCB382BD2BED9051D), // cc7b13ffcd2ddd51
    };
    Cursor key = cil_read_blob(cil_metadata(assembly), ASSEMBLY_PUBLIC_KEY, 1);
    cursor_skip(&key, key.left - sizeof *endings);
    uint64_t ending = cursor_read_integer(&key, sizeof *endings);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (ending == endings[i]) return true;
    return false;
}
