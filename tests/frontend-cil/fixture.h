// What the tests of the metadata reader and the type system share: the assemblies of oracle/ and library/, and scratch
// copies of them to damage. Criterion gives each test a process of its own.
#pragma once

#include "frontend-cil/metadata/image.h"
#include "frontend-cil/types/program.h"
#include "tests/common/files.h"

#include <criterion/criterion.h>
#include <string.h>

#define ORACLE_ANSWERS TEST_BUILD_DIR "/oracle"
#define ORACLE_DIRECTORY TEST_BUILD_DIR "/dotnet/bin/MetadataOracle/release"
#define ORACLE_ASSEMBLY ORACLE_DIRECTORY "/MetadataOracle.dll"
#define ORACLE_SYMBOLS ORACLE_DIRECTORY "/MetadataOracle.pdb"
#define ORACLE_REFERENCE_ASSEMBLY TEST_BUILD_DIR "/dotnet/obj/MetadataOracle/release/ref/MetadataOracle.dll"
#define LIBRARY_ASSEMBLY ORACLE_DIRECTORY "/StandardLibrary.dll"

typedef struct Fixture {
    Arena arena;
    Diagnostics diagnostics;
    CilProgram *program;
    const char *scratch; // made on first use
} Fixture;

// Closes the program that was open. `reference` may be NULL. Returns NULL after an error, which is in `diagnostics`.
CilProgram *fixture_try_open(Fixture *fixture, const char *path, const char *reference);
CilProgram *fixture_open(Fixture *fixture, const char *path, const char *reference);
// Frees everything, and removes the scratch directory.
void fixture_close(Fixture *fixture);

FileCopy fixture_read(Fixture *fixture, const char *path);
// Returns the path of the file in the scratch directory.
const char *fixture_write(Fixture *fixture, const char *name, FileCopy copy);

// These assert that the main assembly has such a thing.
CilType *fixture_type(Fixture *fixture, const char *name);
CilMethod *fixture_method(Fixture *fixture, const char *type, const char *name);
