// Puts compiled modules into an assembly, as the content of its manifest resource "Cil2Spv.Modules".
#pragma once

#include "frontend-cil/metadata/image.h"
#include "support/map.h"
#include "support/vector.h"

typedef struct CilModule {
    const char *file_name; // CilKernel.file_name
    const char *key;       // c2s_interface.key
    const uint32_t *words;
    size_t size; // in bytes
} CilModule;

typedef VEC(CilModule) CilModuleList;

// The ManifestResource row that holds the modules, or 0.
uint32_t cil_find_module_resource(const CilImage *image);

// The modules that the assembly holds, without file names. A damaged resource gives fewer.
CilModuleList cil_read_modules(Arena *arena, const CilImage *image);
// Adds the key of each of those to `keys`.
void cil_list_module_keys(Arena *arena, const CilImage *image, Map *keys);

// Gives the bytes of the assembly with these modules in place of any earlier ones. Tokens, the MVID and the PDB stay
// valid. Returns NULL, or why the assembly cannot take them.
const char *cil_embed_modules(Arena *arena, const CilImage *image, CilModuleList modules, Cursor *patched);
