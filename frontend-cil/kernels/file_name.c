// Turns a kernel's name into a file name: "Kernels.Pair<int, float[]>" becomes "Kernels.Pair-int-float__". Only
// letters, digits, '.', '_' and '-' get through, so no name can leave its directory or pass for an option.
#include "frontend-cil/kernels/search.h"

#include <ctype.h>
#include <string.h>

enum { LENGTH_LIMIT = 120 }; // in bytes, well within every file system's limit

// The length of the well-formed UTF-8 sequence, beyond ASCII, that starts here; or 0.
static size_t measure_character(const unsigned char *text) {
    if (text[0] < 0xC2 || text[0] > 0xF4) return 0;
    size_t length = 2U + (text[0] >= 0xE0) + (text[0] >= 0xF0);
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xC0U) != 0x80) return 0;
    return length;
}

// Windows takes these for devices, whatever follows the first dot.
static bool is_reserved(const char *folded) {
    static const char *const stems[] = {"con", "prn", "aux", "nul", "com", "lpt"};
    size_t length = strcspn(folded, ".");
    if (length != 3 && (length != 4 || !isdigit((unsigned char)folded[3]))) return false;
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (!strncmp(folded, stems[i], 3)) return true;
    return false;
}

static char *keep_safe_characters(Arena *arena, const char *name) {
    char *safe = ARENA_ARRAY(arena, char, LENGTH_LIMIT + 5);
    size_t length = 0;
    for (const unsigned char *next = (const unsigned char *)name; *next && length < LENGTH_LIMIT; next++) {
        size_t size = measure_character(next);
        if (size) {
            memcpy(safe + length, next, size);
            length += size;
            next += size - 1;
        } else if (*next < 0x80 && (isalnum(*next) || (*next == '.' && length))) {
            safe[length++] = (char)*next;
        } else if (*next != '>' && *next != ' ') {
            safe[length] = length && (*next == '<' || *next == ',') ? '-' : '_';
            length++;
        }
    }
    if (!length) safe[0] = '_';
    return safe;
}

// Names that a file system might confuse come out equal, and so do some others.
static char *fold_name(Arena *arena, const char *name) {
    char *folded = arena_format(arena, "%s", name);
    for (char *letter = folded; *letter; letter++)
        *letter = (char)((unsigned char)*letter < 0x80 ? tolower((unsigned char)*letter) : '?');
    return folded;
}

static uint32_t *find_count(Arena *arena, Map *taken, const char *name) {
    const char *folded = fold_name(arena, name);
    void **entry = map_insert(arena, taken, folded, strlen(folded));
    if (!*entry) *entry = ARENA_NEW(arena, uint32_t);
    return *entry;
}

const char *kernel_choose_file_name(Arena *arena, Map *taken, const char *name) {
    const char *stem = keep_safe_characters(arena, name);
    if (is_reserved(fold_name(arena, stem))) stem = arena_format(arena, "_%s", stem);
    uint32_t *count = find_count(arena, taken, stem);
    if (!(*count)++) return stem;
    for (;; ++*count) {
        const char *numbered = arena_format(arena, "%s-%u", stem, *count);
        if (!(*find_count(arena, taken, numbered))++) return numbered;
    }
}
