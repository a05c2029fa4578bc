// Mutations of an assembly's tables and heaps, of its PDB, and of a module's interface.
#include "tests/fuzz/libfuzzer/mutate.h"

#include "support/arena.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { TRIES = 200, HEADERS_SIZE = 512, CLI_HEADER_SIZE = 72, LAST_ELEMENT_TYPE = 0x20 };

void mutate_region(Mutation *mutation, Cursor region) {
    if (region.left) (void)LLVMFuzzerMutate(mutation_writable(mutation, region.at), region.left, region.left);
}

void mutate_rest(Mutation *mutation, size_t start) {
    if (start < mutation->capacity)
        mutation->size =
            start + LLVMFuzzerMutate(mutation->bytes + start, mutation->size - start, mutation->capacity - start);
}

static uint32_t choose_row(Mutation *mutation, const CilMetadata *metadata, CilColumn column) {
    uint32_t count = 0;
    while (cil_locate_column(metadata, column, count + 1)) count++;
    return 1 + mutation_choose(mutation, count);
}

// Gives a cell another row's value, or one near its own.
static void mutate_cell(Mutation *mutation, const CilMetadata *metadata, CilColumn column) {
    const uint8_t *cell = cil_locate_column(metadata, column, choose_row(mutation, metadata, column));
    const uint8_t *other = cil_locate_column(metadata, column, choose_row(mutation, metadata, column));
    if (!cell) return;
    unsigned size = metadata->column_sizes[column];
    uint64_t own = cursor_read_integer(&(Cursor){cell, size, false}, size);
    const uint64_t values[] = {
        cursor_read_integer(&(Cursor){other, size, false}, size), own + mutation_choose(mutation, 33) - 16,
        own ^ UINT64_C(1) << mutation_choose(mutation, 8 * (size_t)size), (uint64_t)mutation_choose(mutation, 64) - 1};
    mutation_write(mutation, cell, size, values[mutation_choose(mutation, COUNT_OF(values))]);
}

static void mutate_any_cell(Mutation *mutation, const CilMetadata *metadata) {
    CilColumn column = MODULE_NAME;
    for (uint32_t i = 0; i < TRIES && (!i || !cil_locate_column(metadata, column, 1)); i++)
        column = (CilColumn)mutation_choose(mutation, COLUMN_COUNT);
    mutate_cell(mutation, metadata, column);
}

void mutate_metadata(Mutation *mutation, const CilImage *image) {
    const Cursor regions[] = {image->file,
                              cursor_slice(image->file, 0, HEADERS_SIZE),
                              cursor_slice(image->file, image->cli_header_offset, CLI_HEADER_SIZE),
                              cil_read_directory(image, image->resources),
                              image->metadata.strings,
                              image->metadata.user_strings};
    uint32_t choice = mutation_choose(mutation, 3 * COUNT_OF(regions));
    if (!choice)
        mutate_rest(mutation, 0);
    else if (choice < COUNT_OF(regions))
        mutate_region(mutation, regions[choice]);
    else
        mutate_any_cell(mutation, &image->metadata);
}

void mutate_signatures(Mutation *mutation, const CilImage *image) {
    static const CilColumn columns[] = {FIELD_SIGNATURE,          METHOD_DEF_SIGNATURE, MEMBER_REF_SIGNATURE,
                                        STANDALONE_SIG_SIGNATURE, TYPE_SPEC_SIGNATURE,  METHOD_SPEC_INSTANTIATION,
                                        CUSTOM_ATTRIBUTE_VALUE};
    const CilMetadata *metadata = &image->metadata;
    CilColumn column = columns[mutation_choose(mutation, COUNT_OF(columns))];
    Cursor blob = cil_read_blob(metadata, column, choose_row(mutation, metadata, column));
    uint32_t choice = mutation_choose(mutation, 8);
    if (!choice || !blob.left)
        mutate_region(mutation, metadata->blobs);
    else if (choice == 1)
        mutate_cell(mutation, metadata, column);
    else if (choice <= 3)
        mutate_region(mutation, blob);
    else
        mutation_write(mutation, blob.at + mutation_choose(mutation, blob.left), 1,
                       mutation_choose(mutation, LAST_ELEMENT_TYPE + 1));
}

void mutate_symbols(Mutation *mutation, const CilImage *image) {
    size_t start = fuzz_measure_assembly(mutation->bytes, mutation->size);
    CilMetadata symbols;
    uint32_t choice = mutation_choose(mutation, 8);
    if (!choice)
        mutate_region(mutation, cil_read_directory(image, image->directories[CIL_DIRECTORY_DEBUG]));
    else if (choice == 1 || start == mutation->size)
        mutate_region(mutation, cil_read_at_rva(image, image->directories[CIL_DIRECTORY_DEBUG].rva));
    else if (choice <= 3 || cil_read_metadata(cursor_from(image->file, start), &symbols))
        mutate_rest(mutation, start);
    else if (choice == 4)
        mutate_any_cell(mutation, &symbols);
    else
        mutate_region(mutation, symbols.blobs);
}

// ---- A module's interface, which is hexadecimal text after this prefix, in an instruction of its own

static const char interface_prefix[] = "cil2spv data ", hex_digits[] = "0123456789abcdef";

enum { WORD_SIZE = 4, PREFIX_SIZE = sizeof interface_prefix - 1, LARGEST_INTERFACE = 8192, MOST_GROWTH = 64 };

static uint8_t *find_interface(const Mutation *mutation) {
    for (size_t start = 0; start + WORD_SIZE + PREFIX_SIZE <= mutation->size; start += WORD_SIZE)
        if (!memcmp(mutation->bytes + start + WORD_SIZE, interface_prefix, PREFIX_SIZE)) return mutation->bytes + start;
    return NULL;
}

// Any byte gives some value.
static unsigned read_digit(uint8_t digit) { return digit >= 'a' ? digit - 'a' + 10U : digit % 16U; }

// Mutates the interface as bytes, and makes its instruction anew.
static bool mutate_interface(Mutation *mutation) {
    uint8_t *instruction = find_interface(mutation);
    if (!instruction) return false;
    uint8_t *word_count = instruction + 2, *text = instruction + WORD_SIZE + PREFIX_SIZE;
    size_t old_size = WORD_SIZE * (size_t)(word_count[0] | word_count[1] << 8);
    size_t available = (size_t)(mutation->bytes + mutation->size - instruction);
    if (old_size > available || old_size > LARGEST_INTERFACE) return false;

    uint8_t data[LARGEST_INTERFACE];
    size_t count = 0;
    for (const uint8_t *pair = text; pair + 1 < instruction + old_size && *pair; pair += 2)
        data[count++] = (uint8_t)(16 * read_digit(pair[0]) + read_digit(pair[1]));
    count = LLVMFuzzerMutate(data, count, count + MOST_GROWTH);

    // The text ends with a zero, and fills whole words.
    size_t size = WORD_SIZE * (2 + (PREFIX_SIZE + 2 * count) / WORD_SIZE);
    if (mutation->size - old_size + size > mutation->capacity) return false;
    memmove(instruction + size, instruction + old_size, available - old_size);
    memset(text, 0, (size_t)(instruction + size - text));
    for (size_t i = 0; i < count; i++) {
        text[2 * i] = (uint8_t)hex_digits[data[i] / 16];
        text[2 * i + 1] = (uint8_t)hex_digits[data[i] % 16];
    }
    mutation_write(mutation, word_count, 2, size / WORD_SIZE);
    mutation->size += size - old_size;
    return true;
}

void mutate_module(Mutation *mutation) {
    if (!mutation_choose(mutation, 3) || !mutate_interface(mutation)) mutate_rest(mutation, 0);
}
